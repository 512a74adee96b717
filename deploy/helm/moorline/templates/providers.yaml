{{- $kinds := (include "moorline.resources" . | fromJson).providerKinds }}
{{- range $family := .Values.families }}
{{- range $name, $spec := get $.Values.providers $family }}
{{- /* An older CRD would prune a limit, and the rule would then allow more than it says. */}}
{{- $crdName := printf "%ss.moorline.dev" (get $kinds $family | lower) }}
{{- range $rule := $spec.access }}
  {{- range $field := without (keys $rule) "namespaces" "namespaceSelector" "resourcePrefixes" }}
    {{- range dig "spec" "versions" list (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $crdName) }}
      {{- if not (dig "schema" "openAPIV3Schema" "properties" "spec" "properties" "access" "items" "properties" $field "" .) }}
        {{- fail (printf "providers.%s.%s has a rule with %s, which the installed CRD %s would drop. Check its spelling, and first run: helm show crds CHART | kubectl apply --server-side --force-conflicts -f -" $family $name $field $crdName) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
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
