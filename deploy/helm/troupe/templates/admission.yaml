{{- if include "troupe.runsWebhook" . }}
{{- $part := dict "root" . "component" "admission" "name" (printf "%s-admission" .Release.Name) -}}
{{ include "troupe.account" $part }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "troupe.clusterMetadata" $part | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "troupe.metadata" $part | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
---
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
    spec:
      {{- include "troupe.pod" $part | nindent 6 }}
      containers:
        - {{- include "troupe.container" $part | nindent 10 }}
          args:
            - admission
            - --namespace={{ .Release.Namespace }}
            {{- range include "troupe.schedulerNames" . | fromJsonArray }}
            - {{ printf "--scheduler-name=%s" . | quote }}
            {{- end }}
            - --scheduler-account={{ include "troupe.schedulerUser" . }}
            - --listen=:9089
            - --cert=/etc/troupe/tls/tls.crt
            - --key=/etc/troupe/tls/tls.key
          ports: [{name: https, containerPort: 9089}]
          volumeMounts: [{name: tls, mountPath: /etc/troupe/tls, readOnly: true}]
          startupProbe:
            httpGet: {path: /health, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /health, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /health, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          # It answers until the API server has learnt that the pod is going.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
      volumes:
        - name: tls
          secret:
            secretName: {{ .Values.admission.certificate.existingSecret | default $part.name | quote }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "troupe.metadata" $part | nindent 2 }}
spec:
  selector:
    {{- include "troupe.selector" $part | nindent 4 }}
  ports: [{name: https, port: 443, targetPort: https}]
---
{{ include "troupe.budget" $part }}
{{- end }}
