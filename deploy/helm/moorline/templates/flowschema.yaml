{{- /* An upgrade with --reuse-values may have no flowSchema. */}}
{{- if (.Values.flowSchema).enabled }}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: {{ include "moorline.clusterwide" . }}
  labels: {{- include "moorline.labels" . | nindent 4 }}
spec:
  # That of the built-in workload-leader-election, which covers only the accounts of kube-system.
  matchingPrecedence: 200
  priorityLevelConfiguration: {name: leader-election}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {name: {{ include "moorline.serviceAccount" . }}, namespace: {{ .Release.Namespace }}}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          namespaces: [{{ .Release.Namespace | quote }}]
          verbs: [get, create, update]
{{- end }}
