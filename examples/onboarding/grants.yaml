# Each is made once its resource and the account exist, and is revoked before the account is deleted.
apiVersion: moorline.dev/v1alpha1
kind: SpannerDatabaseIamMember
metadata:
  name: shipping-uses-parcels
spec:
  databaseRef: {name: parcels}
  role: roles/spanner.databaseUser
  memberRef: {name: shipping}
---
apiVersion: moorline.dev/v1alpha1
kind: GoogleIamMember
metadata:
  name: shipping-writes-labels
spec:
  resourceRef: {kind: StorageBucket, name: labels}
  role: roles/storage.objectUser
  memberRef: {name: shipping}
---
apiVersion: moorline.dev/v1alpha1
kind: GoogleIamMember
metadata:
  name: shipping-publishes
spec:
  resourceRef: {kind: PubSubTopic, name: shipments}
  role: roles/pubsub.publisher
  memberRef: {name: shipping}
---
apiVersion: moorline.dev/v1alpha1
kind: GoogleIamMember
metadata:
  name: shipping-reads-carrier-key
spec:
  resourceRef: {kind: SecretManagerSecret, name: carrier-key}
  role: roles/secretmanager.secretAccessor
  memberRef: {name: shipping}
---
apiVersion: moorline.dev/v1alpha1
kind: GoogleIamMember
metadata:
  name: shipping-runs-composer
spec:
  resource: //cloudresourcemanager.googleapis.com/projects/strict-shipping
  role: roles/composer.worker
  memberRef: {name: shipping}
