{{- $ingress := .Values.ingress | default dict }}
{{- if $ingress.enabled }}
{{- $host := required "ingress.host must name the host of the Ingress" $ingress.host }}
{{- /* For ingress-nginx. The backend speaks TLS, streams events, and takes bodies of up to 16 MiB. */}}
{{- $annotations := dict "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS" "nginx.ingress.kubernetes.io/proxy-buffering" "off" "nginx.ingress.kubernetes.io/proxy-body-size" "16m" }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "troupe.metadata" (dict "root" . "component" "scheduler" "name" .Release.Name) | nindent 2 }}
  annotations: {{ mergeOverwrite $annotations ($ingress.annotations | default dict) | toJson }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with $ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          # The port that needs a token, even with api.open.
          - {path: /, pathType: Prefix, backend: {service: {name: {{ quote .Release.Name }}, port: {name: https}}}}
{{- end }}
