{{- /* Named by family, not by release: two releases of one family would lock each other out, so Helm must refuse that. */}}
{{- range $family := .Values.families }}
{{- $resources := include "moorline.resources" (dict "Files" $.Files "Subcharts" $.Subcharts "Values" (dict "families" (list $family))) | fromJson }}
{{- $settings := $.Values.admissionPolicies }}
{{- $policies := dict }}
{{- $users := prepend $settings.restoreUsers (printf "system:serviceaccount:%s:%s" $.Release.Namespace (include "moorline.serviceAccount" $)) }}
{{- $isTrusted := printf "request.userInfo.username in %s || request.userInfo.groups.exists(group, group in %s)" (toJson $users) (toJson $settings.restoreGroups) }}

{{- if $settings.preventDeletion }}
{{- /* A terminating namespace gets through, or the objects after this one would never be deleted. The finalizer then holds. */}}
{{- $_ := set $policies "prevent-deletion" (dict
  "operation" "DELETE"
  "resources" $resources.managed
  "expression" "oldObject.spec.?deletionPolicy.orValue('') != 'Prevent' || has(namespaceObject.metadata.deletionTimestamp)"
  "message" "deletionPolicy is Prevent; set it to Delete or Orphan first") }}
{{- end }}

{{- if $settings.protectStatus }}
{{- $_ := set $policies "protect-status" (dict
  "operation" "UPDATE"
  "resources" $resources.statuses
  "expression" $isTrusted
  "message" "status records what Moorline may revoke, so only the operator writes it; list restore tools in the Helm value admissionPolicies.restoreUsers") }}
{{- end }}

{{- if and (dig "protectDeadlines" true $settings) $resources.expiring }}
{{- $holds := "has(oldObject.status) && has(oldObject.status.expiresAt) && has(oldObject.status.claimed)" }}
{{- $removes := "'moorline.dev/finalizer' in oldObject.metadata.?finalizers.orValue([]) && !('moorline.dev/finalizer' in object.metadata.?finalizers.orValue([]))" }}
{{- $_ := set $policies "protect-deadlines" (dict
  "operation" "UPDATE"
  "resources" $resources.expiring
  "expression" (printf "!(%s && %s) || %s" $holds $removes $isTrusted)
  "message" "this object has grants that must be revoked at its expiresAt, so only the operator removes its finalizer; delete the object to revoke them now") }}
{{- end }}

{{- range $suffix, $policy := $policies }}
{{- $name := printf "moorline-%s-%s" $family $suffix }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "moorline.labels" $ | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [moorline.dev]
        apiVersions: ["*"]
        operations: [{{ $policy.operation }}]
        resources: {{ toJson $policy.resources }}
  validations:
    - expression: {{ quote $policy.expression }}
      message: {{ quote $policy.message }}
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "moorline.labels" $ | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
{{- end }}
