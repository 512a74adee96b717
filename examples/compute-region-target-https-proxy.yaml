apiVersion: moorline.dev/v1alpha1
kind: ComputeRegionTargetHttpsProxy
metadata:
  name: shop
spec:
  urlMap: shop
  certificateManagerCertificates: [shop-example-com]
  sslPolicy: modern
