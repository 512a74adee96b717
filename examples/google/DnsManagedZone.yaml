apiVersion: moorline.dev/v1alpha1
kind: ComputeNetwork
metadata:
  name: private
spec: {}
---
apiVersion: moorline.dev/v1alpha1
kind: DnsManagedZone
metadata:
  name: internal
spec:
  dnsName: internal.example.com.
  description: Names within the network
  visibility: private
  privateVisibilityConfig:
    networks: [{networkUrlRef: {name: private}}]
  labels: {team: shop}
