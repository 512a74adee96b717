apiVersion: moorline.dev/v1alpha1
kind: ComputeNetwork
metadata:
  name: main
spec:
  autoCreateSubnetworks: false
  routingConfig: {routingMode: GLOBAL}
