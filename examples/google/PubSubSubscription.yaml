apiVersion: moorline.dev/v1alpha1
kind: PubSubTopic
metadata:
  name: payments
spec: {}
---
apiVersion: moorline.dev/v1alpha1
kind: PubSubSubscription
metadata:
  name: payments-to-ledger
spec:
  topicRef: {name: payments}
  ackDeadlineSeconds: 30
  expirationPolicy: {}
  labels: {team: shop}
