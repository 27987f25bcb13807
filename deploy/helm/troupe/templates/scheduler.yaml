{{- $part := dict "root" . "component" "scheduler" "name" .Release.Name -}}
{{- $api := .Values.api | default dict -}}
{{- $history := .Values.history | default dict -}}
{{- $ldap := .Values.ldap | default dict -}}
{{- $volume := $history.volume | default dict -}}
{{- $hasVolume := or $volume.enabled $volume.existingClaim -}}
{{- if and $hasVolume $history.databaseSecret }}
{{- fail "history: give a databaseSecret or a volume, not both" }}
{{- end }}
{{- if and $hasVolume (gt (int .Values.scheduler.replicas) 1) }}
{{- fail "history.volume needs scheduler.replicas: 1, as each replica would have only a part of the history; or use history.databaseSecret" }}
{{- end }}
{{- if and (gt (int .Values.scheduler.replicas) 1) (regexMatch "--history[= ][^p]" (join " " .Values.scheduler.extraArgs)) }}
{{- fail "scheduler.extraArgs: a --history file would split the history between the replicas; use history.databaseSecret" }}
{{- end }}
{{- $_ := set $part "hasVolume" $hasVolume -}}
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
            {{- with (.Values.canary | default dict).nodeSelector }}
            - {{ printf "--node-selector=%s" . | quote }}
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
            {{- if $hasVolume }}
            - --history=/var/lib/troupe/history.db
            {{- end }}
            {{- if or $hasVolume $history.databaseSecret }}
            - --history-retention={{ $history.retention | default "90d" }}
            - --usage-retention={{ $history.usageRetention | default "400d" }}
            {{- end }}
            {{- range .Values.scheduler.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            {{- with $history.databaseSecret }}
            - name: TROUPE_HISTORY
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: {{ $history.databaseSecretKey | default "uri" | quote }}}
            {{- end }}
          ports: [{name: http, containerPort: 9080}, {name: https, containerPort: 9443}]
          volumeMounts:
            - {name: tls, mountPath: /etc/troupe/tls, readOnly: true}
            {{- if $hasVolume }}
            - {name: history, mountPath: /var/lib/troupe}
            {{- end }}
            {{- if $ldap.secret }}
            - {name: ldap, mountPath: /run/secrets/ldap, readOnly: true}
            {{- end }}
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
        {{- with $ldap.secret }}
        - name: ldap
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- if $hasVolume }}
        - name: history
          persistentVolumeClaim:
            claimName: {{ $volume.existingClaim | default (printf "%s-history" .Release.Name) | quote }}
        {{- end }}
{{- if and $hasVolume (not $volume.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "troupe.metadata" (dict "root" . "component" "scheduler" "name" (printf "%s-history" .Release.Name)) | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: {{ $volume.size | default "10Gi" | quote }}}}
  {{- with $volume.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
{{- end }}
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
