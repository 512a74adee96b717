apiVersion: moorline.dev/v1alpha1
kind: ComputeNetwork
metadata:
  name: data
spec: {}
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeSubnetwork
metadata:
  name: data
spec:
  networkRef: {name: data}
  ipCidrRange: 10.0.0.0/20
  privateIpGoogleAccess: true
