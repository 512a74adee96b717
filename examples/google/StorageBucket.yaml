apiVersion: moorline.dev/v1alpha1
kind: StorageBucket
metadata:
  name: receipts
spec:
  name: acme-shop-receipts
  location: us-central1
  iamConfiguration:
    publicAccessPrevention: enforced
    uniformBucketLevelAccess: {enabled: true}
  versioning: {enabled: true}
  labels: {team: shop}
