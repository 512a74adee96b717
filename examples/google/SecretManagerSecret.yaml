apiVersion: moorline.dev/v1alpha1
kind: SecretManagerSecret
metadata:
  name: payment-api-key
spec:
  replication: {automatic: {}}
  labels: {team: shop}
