apiVersion: moorline.dev/v1alpha1
kind: KafkaQuota
metadata:
  name: checkout
spec:
  user: checkout
  producerByteRate: 10485760
  requestPercentage: 50
