apiVersion: moorline.dev/v1alpha1
kind: ComputeNetwork
metadata:
  name: web
spec: {}
---
apiVersion: moorline.dev/v1alpha1
kind: ComputeFirewall
metadata:
  name: web-from-office
spec:
  networkRef: {name: web}
  allowed:
    - {IPProtocol: tcp, ports: [443, 8080-8089]}
  sourceRanges: [203.0.113.0/24]
  targetTags: [web]
