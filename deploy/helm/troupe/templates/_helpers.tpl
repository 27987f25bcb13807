{{/* A part is a dictionary of `root` (the chart's context), `component` and `name`. */}}

{{/* `helm upgrade --reuse-values` leaves out the values that the older chart lacked, so templates repeat those defaults. */}}
{{- define "troupe.guardsIdentity" -}}
{{ dig "guardIdentity" true .Values.admission | ternary "true" "" }}
{{- end }}

{{- define "troupe.runsWebhook" -}}
{{ .Values.admission.enabled | ternary "true" (include "troupe.guardsIdentity" .) }}
{{- end }}

{{/* `schedulerName` is one name or a list. This is always a list, in JSON. */}}
{{- define "troupe.schedulerNames" -}}
{{ kindIs "string" .Values.schedulerName | ternary (list .Values.schedulerName) .Values.schedulerName | toJson }}
{{- end }}

{{- define "troupe.schedulerUser" -}}
system:serviceaccount:{{ .Release.Namespace }}:{{ .Release.Name }}
{{- end }}

{{- define "troupe.selector" -}}
app.kubernetes.io/name: troupe
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{- define "troupe.clusterMetadata" -}}
name: {{ .name | quote }}
labels:
  {{- include "troupe.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{- define "troupe.metadata" -}}
namespace: {{ .root.Release.Namespace | quote }}
{{ include "troupe.clusterMetadata" . }}
{{- end }}

{{/* The part's ServiceAccount, bound to the ClusterRole and the Role of its name. */}}
{{- define "troupe.account" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
{{- range $kind, $metadata := dict "ClusterRole" "troupe.clusterMetadata" "Role" "troupe.metadata" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- include $metadata $ | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $.name | quote }}}
subjects: [{kind: ServiceAccount, name: {{ $.name | quote }}, namespace: {{ $.root.Release.Namespace | quote }}}]
{{- end }}
{{- end }}

{{/*
A Deployment's spec, but for its pods. Several replicas are replaced one by one, as an extra pod could wait for ever behind
a quota or an anti-affinity rule. A lone replica goes only when its successor is ready, unless that needs its volume.
*/}}
{{- define "troupe.rollout" -}}
{{- $replicas := int (get .root.Values .component).replicas -}}
replicas: {{ $replicas }}
strategy:
  rollingUpdate: {{ or (gt $replicas 1) .hasVolume | empty | not | ternary "{maxUnavailable: 1, maxSurge: 0}" "{maxUnavailable: 0, maxSurge: 1}" }}
selector:
  matchLabels:
    {{- include "troupe.selector" . | nindent 4 }}
{{- end }}

{{- define "troupe.pod" -}}
schedulerName: default-scheduler
serviceAccountName: {{ .name | quote }}
enableServiceLinks: false
priorityClassName: {{ .root.Values.priorityClassName | default .root.Release.Name | quote }}
{{- /* The user is the image's, or the one that OpenShift assigns. */}}
{{- $restricted := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") }}
{{- if and .hasVolume (not (.root.Capabilities.APIVersions.Has "security.openshift.io/v1")) }}
{{- $_ := set $restricted "fsGroup" 65532 }}
{{- $_ = set $restricted "fsGroupChangePolicy" "OnRootMismatch" }}
{{- end }}
securityContext: {{ mergeOverwrite $restricted (.root.Values.podSecurityContext | default dict) | toJson }}
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "troupe.selector" . | nindent 8 }}
{{- range $field, $value := pick .root.Values "nodeSelector" "tolerations" "affinity" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "troupe.container" -}}
{{- $image := .root.Values.image -}}
name: {{ .component }}
image: {{ printf "%s:%s" $image.repository ($image.tag | default .root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
resources: {{ toJson (get .root.Values .component).resources }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "troupe.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "troupe.selector" . | nindent 6 }}
{{- end }}

{{/*
The Secret of the part's name, with a certificate for the part's `hosts` and its authority's certificate. The one in the
cluster is kept while the first host stays the same. Each call may make a new one, so call it once and read it with fromYaml.
*/}}
{{- define "troupe.certificate" -}}
{{- $kept := lookup "v1" "Secret" .root.Release.Namespace .name }}
{{- $files := $kept.data }}
{{- if ne (first .hosts) (dig "metadata" "annotations" "troupe/host" "" $kept) }}
{{- $addresses := list }}
{{- $names := list }}
{{- range .hosts }}
{{- if regexMatch "^[0-9.]+$|:" . }}
{{- $addresses = append $addresses . }}
{{- else }}
{{- $names = append $names . }}
{{- end }}
{{- end }}
{{- $signer := genCA "troupe-authority" 3650 }}
{{- $signed := genSignedCert (printf "troupe-%s" .component) $addresses $names 3650 $signer }}
{{- $files = dict "ca.crt" (b64enc $signer.Cert) "tls.crt" (b64enc $signed.Cert) "tls.key" (b64enc $signed.Key) }}
{{- end -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
  annotations:
    troupe/host: {{ first .hosts | quote }}
type: kubernetes.io/tls
data:
  {{- toYaml $files | nindent 2 }}
{{- end }}
