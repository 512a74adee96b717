apiVersion: moorline.dev/v1alpha1
kind: KafkaTopic
metadata:
  name: payments
spec:
  partitions: 6
  replicationFactor: 1
  config:
    cleanup.policy: compact
    retention.ms: 604800000
