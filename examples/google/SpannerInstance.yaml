apiVersion: moorline.dev/v1alpha1
kind: SpannerInstance
metadata:
  name: main
spec:
  config: regional-us-central1
  displayName: Main instance
  processingUnits: 100
  labels: {team: shop}
