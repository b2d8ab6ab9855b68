apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "shunt.metadata" . | nindent 2 }}
automountServiceAccountToken: false
{{- if .Values.agentPods.enabled }}
{{- $namespace := required "set agentPods.namespace" .Values.agentPods.namespace }}
{{- if eq $namespace .Release.Namespace }}
{{- fail "agentPods.namespace must differ from the servers', or they could enter each other" }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "shunt.metadata" . | nindent 2 }}
  namespace: {{ quote $namespace }}
rules:
  - { apiGroups: [""], resources: [pods], verbs: [create, get, list, delete] }
  # A WebSocket starts with a GET.
  - { apiGroups: [""], resources: [pods/exec], verbs: [create, get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "shunt.metadata" . | nindent 2 }}
  namespace: {{ quote $namespace }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name | quote }} }
subjects:
  - { kind: ServiceAccount, name: {{ .Release.Name | quote }}, namespace: {{ .Release.Namespace | quote }} }
{{- if not .Values.agentPods.network }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "shunt.metadata" . | nindent 2 }}
  namespace: {{ quote $namespace }}
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/managed-by: shunt }
  policyTypes: [Ingress, Egress]
{{- end }}
{{- end }}
