apiVersion: moorline.dev/v1alpha1
kind: ComputeNetwork
metadata:
  name: pipelines
spec: {}
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeSubnetwork
metadata:
  name: pipelines
spec:
  networkRef: {name: pipelines}
  ipCidrRange: 10.2.0.0/24
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeNetworkAttachment
metadata:
  name: pipelines
spec:
  description: For Composer
  connectionPreference: ACCEPT_MANUAL
  subnetworkRefs: [{name: pipelines}]
