apiVersion: v1
kind: Service
metadata:
  {{- include "shunt.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  ports:
    - { name: api, port: {{ .Values.service.port }}, targetPort: api }
  selector:
    {{- include "shunt.selector" . | nindent 4 }}
