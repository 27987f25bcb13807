{{/* A part is a dictionary of `root` (the chart's context), `component` and `name`. */}}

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

{{/* A Deployment's spec, but for its pods. An old pod goes only when a new one is ready. */}}
{{- define "troupe.rollout" -}}
replicas: {{ (get .root.Values .component).replicas }}
strategy:
  rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
selector:
  matchLabels:
    {{- include "troupe.selector" . | nindent 4 }}
{{- end }}

{{- define "troupe.pod" -}}
schedulerName: default-scheduler
serviceAccountName: {{ .name | quote }}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "troupe.selector" . | nindent 8 }}
{{- range $field, $value := pick .root.Values "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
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
