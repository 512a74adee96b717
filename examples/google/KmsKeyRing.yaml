apiVersion: moorline.dev/v1alpha1
kind: KmsKeyRing
metadata:
  name: shop
spec:
  location: us-central1
