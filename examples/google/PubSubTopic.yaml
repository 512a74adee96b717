apiVersion: moorline.dev/v1alpha1
kind: PubSubTopic
metadata:
  name: orders
spec:
  messageRetentionDuration: 24h
  labels: {team: shop}
