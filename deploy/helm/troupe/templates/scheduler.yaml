{{- $part := dict "root" . "component" "scheduler" "name" .Release.Name -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "troupe.metadata" $part | nindent 2 }}
spec:
  {{- include "troupe.rollout" $part | nindent 2 }}
  template:
    metadata:
      labels:
        {{- include "troupe.selector" $part | nindent 8 }}
      annotations: {{ toJson .Values.scheduler.podAnnotations }}
    spec:
      {{- include "troupe.pod" $part | nindent 6 }}
      containers:
        - {{- include "troupe.container" $part | nindent 10 }}
          args:
            - kube
            - --namespace={{ .Release.Namespace }}
            - {{ printf "--scheduler-name=%s" .Values.schedulerName | quote }}
            - --http=0.0.0.0:9080
            - --workers={{ .Values.scheduler.workers }}
            - --leader-elect
            - --lease-name={{ $part.name }}
            {{- range .Values.scheduler.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports: [{name: http, containerPort: 9080}]
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
---
apiVersion: v1
kind: Service
metadata:
  {{- include "troupe.metadata" $part | nindent 2 }}
spec:
  selector:
    {{- include "troupe.selector" $part | nindent 4 }}
  ports: [{name: http, port: 9080, targetPort: http}]
---
{{ include "troupe.budget" $part }}
