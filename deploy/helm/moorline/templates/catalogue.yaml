{{- /* Templates, since crds/ can neither be chosen from nor upgraded. Each has annotations that keep it from deletion. */}}
{{- if has "google" .Values.families }}
{{- $files := .Subcharts.catalogue.Files }}
{{- $chosen := .Values.googleServices | default list }}
{{- range $path, $_ := $files.Glob "services/*/*.yaml" }}
{{- if or (has "all" $chosen) (has (base (dir $path)) $chosen) }}
{{- $crd := $files.Get $path | fromYaml }}
---
apiVersion: {{ $crd.apiVersion }}
kind: {{ $crd.kind }}
metadata: {{- toYaml $crd.metadata | nindent 2 }}
spec: {{ toRawJson $crd.spec }}
{{- end }}
{{- end }}
{{- end }}
