apiVersion: moorline.dev/v1alpha1
kind: ComputeInstanceTemplateLookup
metadata:
  name: newest-web
spec:
  filter: name eq web-.*
  mostRecent: true
  writeOutputsTo: {configMap: web-template}
