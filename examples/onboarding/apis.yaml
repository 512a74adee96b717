# The service shipping, in a project of its own. The files can be applied in any order.
# An API stays on when its object is deleted.
apiVersion: moorline.dev/v1alpha1
kind: ServiceUsageService
metadata:
  name: composer.googleapis.com
spec:
  project: strict-shipping
---
apiVersion: moorline.dev/v1alpha1
kind: ServiceUsageService
metadata:
  name: compute.googleapis.com
spec:
  project: strict-shipping
---
apiVersion: moorline.dev/v1alpha1
kind: ServiceUsageService
metadata:
  name: iam.googleapis.com
spec:
  project: strict-shipping
---
apiVersion: moorline.dev/v1alpha1
kind: ServiceUsageService
metadata:
  name: pubsub.googleapis.com
spec:
  project: strict-shipping
---
apiVersion: moorline.dev/v1alpha1
kind: ServiceUsageService
metadata:
  name: secretmanager.googleapis.com
spec:
  project: strict-shipping
---
apiVersion: moorline.dev/v1alpha1
kind: ServiceUsageService
metadata:
  name: spanner.googleapis.com
spec:
  project: strict-shipping
---
apiVersion: moorline.dev/v1alpha1
kind: ServiceUsageService
metadata:
  name: storage.googleapis.com
spec:
  project: strict-shipping
