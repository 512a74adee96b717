apiVersion: moorline.dev/v1alpha1
kind: IamCustomRole
metadata:
  name: order-publisher
spec:
  name: orderPublisher
  title: Order publisher
  stage: GA
  includedPermissions: [pubsub.topics.get, pubsub.topics.publish]
