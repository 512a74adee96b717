apiVersion: moorline.dev/v1alpha1
kind: ServiceUsageService
metadata:
  name: vision.googleapis.com
spec: {}
