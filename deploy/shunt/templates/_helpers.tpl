{{- define "shunt.selector" -}}
app.kubernetes.io/name: shunt
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "shunt.metadata" -}}
name: {{ .Release.Name | quote }}
labels:
  {{- include "shunt.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}
