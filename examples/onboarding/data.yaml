# These kinds hold data, so by default their resources outlive the objects.
apiVersion: moorline.dev/v1alpha1
kind: SpannerInstance
metadata:
  name: shipping
spec:
  project: strict-shipping
  config: regional-us-central1
  processingUnits: 100
---
apiVersion: moorline.dev/v1alpha1
kind: SpannerDatabase
metadata:
  name: parcels
spec:
  instanceRef: {name: shipping}
  extraStatements:
    - CREATE TABLE Parcels (Id STRING(36) NOT NULL, Address STRING(MAX)) PRIMARY KEY (Id)
---
apiVersion: moorline.dev/v1alpha1
kind: StorageBucket
metadata:
  name: labels
spec:
  project: strict-shipping
  name: strict-shipping-labels
  location: us-central1
  iamConfiguration:
    publicAccessPrevention: enforced
    uniformBucketLevelAccess: {enabled: true}
---
apiVersion: moorline.dev/v1alpha1
kind: PubSubTopic
metadata:
  name: shipments
spec:
  project: strict-shipping
  messageRetentionDuration: 24h
---
apiVersion: moorline.dev/v1alpha1
kind: SecretManagerSecret
metadata:
  name: carrier-key
spec:
  project: strict-shipping
  replication: {automatic: {}}
