{{- $name := printf "%s-metrics" (include "moorline.fullname" .) }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "moorline.labels" . | nindent 4 }}
spec:
  selector: {{- include "moorline.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.metrics.port }}, targetPort: http}
{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace }}
  labels: {{- merge (include "moorline.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "moorline.selector" $ | nindent 6 }}
  endpoints:
    - {port: http, interval: {{ quote .interval }}}
{{- end }}
{{- end }}
{{- with .Values.metrics.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "moorline.fullname" $ }}-dashboard
  namespace: {{ $.Release.Namespace }}
  labels: {{- merge (include "moorline.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
data:
  moorline.json: | {{- $.Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
{{- end }}
