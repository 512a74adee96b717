apiVersion: moorline.dev/v1alpha1
kind: ComputeNetwork
metadata:
  name: edge
spec: {}
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeRouter
metadata:
  name: edge
spec:
  networkRef: {name: edge}
  description: To the data centre
  bgp: {asn: 64514}
