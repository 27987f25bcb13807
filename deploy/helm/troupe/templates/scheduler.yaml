{{- $part := dict "root" . "component" "scheduler" "name" .Release.Name -}}
{{- $api := .Values.api | default dict -}}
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
            {{- range include "troupe.schedulerNames" . | fromJsonArray }}
            - {{ printf "--scheduler-name=%s" . | quote }}
            {{- end }}
            {{- if $api.open }}
            - --http=:9080
            {{- else }}
            # From outside the pod, only `kubectl port-forward` reaches loopback.
            - --http=127.0.0.1:9080
            - --probes=[$(POD_IP)]:9080
            {{- end }}
            - --api=:9443
            - --api-cert=/etc/troupe/tls/tls.crt
            - --api-key=/etc/troupe/tls/tls.key
            - --workers={{ .Values.scheduler.workers }}
            - --leader-elect
            - --lease-name={{ $part.name }}
            {{- range .Values.scheduler.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
          ports: [{name: http, containerPort: 9080}, {name: https, containerPort: 9443}]
          volumeMounts: [{name: tls, mountPath: /etc/troupe/tls, readOnly: true}]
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
      volumes:
        - name: tls
          secret:
            secretName: {{ dig "certificate" "existingSecret" "" $api | default (printf "%s-api" .Release.Name) | quote }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "troupe.metadata" $part | nindent 2 }}
spec:
  selector:
    {{- include "troupe.selector" $part | nindent 4 }}
  ports: [{name: http, port: 9080, targetPort: http}, {name: https, port: 9443, targetPort: https}]
---
{{ include "troupe.budget" $part }}
