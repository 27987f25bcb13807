{{- /* The certificate and the webhooks share a file, as both need the authority that is made while it is rendered. */}}

{{- define "troupe.webhookMetadata" -}}
{{ include "troupe.clusterMetadata" . }}
{{- with .root.Values.admission.certificate.certManagerCertificate }}
annotations:
  cert-manager.io/inject-ca-from: {{ printf "%s/%s" $.root.Release.Namespace . | quote }}
{{- end }}
{{- end }}

{{- define "troupe.webhook" -}}
{{- $admission := .root.Values.admission -}}
name: {{ .path }}.admission.troupe
admissionReviewVersions: [v1]
sideEffects: None
failurePolicy: {{ $admission.failurePolicy }}
timeoutSeconds: {{ $admission.timeoutSeconds }}
clientConfig:
  {{- if $admission.url }}
  url: {{ printf "%s/%s" (trimSuffix "/" $admission.url) .path | quote }}
  {{- else }}
  service: {namespace: {{ .root.Release.Namespace | quote }}, name: {{ .name | quote }}, path: /{{ .path }}}
  {{- end }}
  {{- with .authority }}
  caBundle: {{ . }}
  {{- end }}
{{- end }}

{{- /* A rule, from its operations, API group and resources. */}}
{{- define "troupe.rule" -}}
{{ dict "operations" (splitList " " (index . 0)) "apiGroups" (list (index . 1)) "apiVersions" (list "v1")
        "resources" (splitList " " (index . 2)) "scope" "Namespaced" | toJson }}
{{- end }}

{{- if .Values.admission.enabled }}
{{- $part := dict "root" . "component" "admission" "name" (printf "%s-admission" .Release.Name) }}
{{- $given := .Values.admission.certificate }}
{{- if ne (len (compact (list $given.authority $given.certManagerCertificate))) ($given.existingSecret | empty | ternary 0 1) }}
{{- fail "admission.certificate: existingSecret goes with exactly one of authority and certManagerCertificate" }}
{{- end }}
{{- $authority := b64enc $given.authority }}

{{- if not $given.existingSecret }}
{{- $host := printf "%s.%s.svc" $part.name .Release.Namespace }}
{{- with .Values.admission.url }}
{{- $host = (urlParse .).hostname }}
{{- end }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace $part.name }}
{{- $files := $kept.data }}
{{- if ne $host (dig "metadata" "annotations" "troupe/host" "" $kept) }}
{{- $addresses := regexMatch "^[0-9.]+$|:" $host | ternary (list $host) list }}
{{- $signer := genCA "troupe-authority" 3650 }}
{{- $signed := genSignedCert "troupe-admission" $addresses (empty $addresses | ternary (list $host) list) 3650 $signer }}
{{- $files = dict "ca.crt" (b64enc $signer.Cert) "tls.crt" (b64enc $signed.Cert) "tls.key" (b64enc $signed.Key) }}
{{- end }}
{{- $authority = get $files "ca.crt" }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "troupe.metadata" $part | nindent 2 }}
  annotations:
    troupe/host: {{ quote $host }}
type: kubernetes.io/tls
data:
  {{- toYaml $files | nindent 2 }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "troupe.webhookMetadata" $part | nindent 2 }}
webhooks:
  - {{- include "troupe.webhook" (merge (dict "path" "mutate" "authority" $authority) $part) | nindent 4 }}
    # Troupe's own pods must start while it is down.
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ append .Values.admission.exemptNamespaces .Release.Namespace | uniq | toJson }}
    # Bindings and updates of pods matter only if they touch the user, so binds and kubelets do not wait for the webhook.
    matchConditions:
      - name: update-of-user
        expression: >-
          request.kind.kind != 'Pod' || request.operation != 'UPDATE' ||
          object.metadata.?annotations[?'yunikorn.apache.org/user.info'] !=
          oldObject.metadata.?annotations[?'yunikorn.apache.org/user.info']
      - name: binding-with-user
        expression: >-
          request.kind.kind != 'Binding' || object.metadata.?annotations[?'yunikorn.apache.org/user.info'].hasValue()
    rules:
      - {{ include "troupe.rule" (list "CREATE UPDATE" "" "pods replicationcontrollers") }}
      - {{ include "troupe.rule" (list "UPDATE" "" "pods/status") }}
      - {{ include "troupe.rule" (list "CREATE" "" "pods/binding bindings") }}
      - {{ include "troupe.rule" (list "CREATE UPDATE" "apps" "deployments replicasets statefulsets daemonsets") }}
      - {{ include "troupe.rule" (list "CREATE UPDATE" "batch" "jobs cronjobs") }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "troupe.webhookMetadata" $part | nindent 2 }}
webhooks:
  - {{- include "troupe.webhook" (merge (dict "path" "validate-conf" "authority" $authority) $part) | nindent 4 }}
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
    matchConditions:
      - name: troupe-configuration
        expression: object.metadata.name in ['yunikorn-configs', 'yunikorn-defaults']
    rules:
      - {{ include "troupe.rule" (list "CREATE UPDATE" "" "configmaps") }}
{{- end }}
