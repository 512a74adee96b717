apiVersion: moorline.dev/v1alpha1
kind: ComputeNetwork
metadata:
  name: internal
spec: {}
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeSubnetwork
metadata:
  name: internal
spec:
  networkRef: {name: internal}
  ipCidrRange: 10.1.0.0/24
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeAddress
metadata:
  name: gateway
spec:
  addressType: INTERNAL
  subnetworkRef: {name: internal}
  labels: {team: shop}
