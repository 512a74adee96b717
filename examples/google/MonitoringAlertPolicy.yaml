apiVersion: moorline.dev/v1alpha1
kind: MonitoringAlertPolicy
metadata:
  name: backlog
spec:
  displayName: Orders are piling up
  combiner: OR
  conditions:
    - displayName: More than 1000 undelivered
      conditionThreshold:
        filter: resource.type = "pubsub_subscription" AND metric.type = "pubsub.googleapis.com/subscription/num_undelivered_messages"
        comparison: COMPARISON_GT
        thresholdValue: 1000
        duration: 5m
  userLabels: {team: shop}
