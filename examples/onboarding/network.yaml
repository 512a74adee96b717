apiVersion: moorline.dev/v1alpha1
kind: ComputeNetwork
metadata:
  name: shipping
spec:
  project: strict-shipping
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeSubnetwork
metadata:
  name: shipping
spec:
  project: strict-shipping
  networkRef: {name: shipping}
  ipCidrRange: 10.8.0.0/24
  privateIpGoogleAccess: true
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeNetworkAttachment
metadata:
  name: shipping
spec:
  project: strict-shipping
  connectionPreference: ACCEPT_MANUAL
  subnetworkRefs: [{name: shipping}]
