apiVersion: moorline.dev/v1alpha1
kind: ComputeNetwork
metadata:
  name: office
spec: {}
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeRouter
metadata:
  name: office
spec:
  networkRef: {name: office}
  bgp: {asn: 64515}
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeRouterInterface
metadata:
  name: tunnel-0
spec:
  routerRef: {name: office}
  ipRange: 169.254.1.1/30
