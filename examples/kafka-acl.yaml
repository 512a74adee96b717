apiVersion: moorline.dev/v1alpha1
kind: KafkaAcl
metadata:
  name: checkout-writes-orders
spec:
  principal: User:checkout
  operations: [Write, Describe]
  resourceType: Topic
  resourceName: orders
