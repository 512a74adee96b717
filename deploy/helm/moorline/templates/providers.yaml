{{- $kinds := (include "moorline.resources" . | fromJson).providerKinds }}
{{- range $family := .Values.families }}
{{- range $name, $spec := get $.Values.providers $family }}
---
apiVersion: moorline.dev/v1alpha1
kind: {{ get $kinds $family }}
metadata:
  name: {{ quote $name }}
  labels: {{- include "moorline.labels" $ | nindent 4 }}
  # Objects cannot clean up without their provider, and a Kafka provider remembers which cluster is its own.
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false,SkipDryRunOnMissingResource=true
spec: {{- toYaml $spec | nindent 2 }}
{{- end }}
{{- end }}
