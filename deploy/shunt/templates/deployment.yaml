{{- $scheme := ternary "http" "https" (empty .Values.tlsSecret) }}
{{- $service := printf "%s.%s" .Release.Name .Release.Namespace }}
{{- $hosts := list .Release.Name $service (print $service ".svc") (print $service ".svc.cluster.local") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "shunt.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels:
      {{- include "shunt.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "shunt.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      automountServiceAccountToken: {{ .Values.agentPods.enabled }}
      # They would bring variables such as SHUNT_PORT.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.graceSeconds 30 }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "shunt.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: shunt
          image: {{ required "set image to where the cluster can pull shunt" .Values.image | quote }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          args:
            - serve
            - --host=0.0.0.0
            - --advertise={{ $scheme }}://$(POD_IP):8765
            - --log=json
            - --grace={{ int .Values.graceSeconds }}
            {{- range concat $hosts .Values.allowedHosts }}
            - {{ print "--allow-host=" . | quote }}
            {{- end }}
            {{- with .Values.webhook }}
            - {{ print "--webhook=" . | quote }}
            {{- end }}
            {{- if .Values.tlsSecret }}
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          envFrom:
            - secretRef:
                name: {{ required "set secret to the name of a Secret" .Values.secret | quote }}
          env:
            - name: POD_IP
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
            - { name: HOME, value: /tmp }
            {{- /* Without these two a server would start, and keep its state to itself. */}}
            {{- range list "SHUNT_TOKEN" "SHUNT_STATE" }}
            - name: {{ . }}
              valueFrom: { secretKeyRef: { name: {{ quote $.Values.secret }}, key: {{ . }} } }
            {{- end }}
          ports:
            - { name: api, containerPort: 8765 }
          startupProbe:
            httpGet: { path: /v1/health, port: api, scheme: {{ upper $scheme }} }
            periodSeconds: 1
            failureThreshold: 600
          livenessProbe:
            httpGet: { path: /v1/health, port: api, scheme: {{ upper $scheme }} }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /v1/ready, port: api, scheme: {{ upper $scheme }} }
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # Until every node has taken the pod out of the Service.
            preStop: { sleep: { seconds: 3 } }
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.tlsSecret }}
            - { name: tls, mountPath: /tls, readOnly: true }
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- with .Values.tlsSecret }}
        - { name: tls, secret: { secretName: {{ quote . }} } }
        {{- end }}
