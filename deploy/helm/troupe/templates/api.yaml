{{- $api := .Values.api | default dict }}
{{- $reader := dict "root" . "component" "scheduler" "name" (printf "%s-reader" .Release.Name) }}
{{- $authority := dict "root" . "component" "scheduler" "name" (printf "%s-api-authority" .Release.Name) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "troupe.clusterMetadata" $reader | nindent 2 }}
rules:
  - {nonResourceURLs: [/ws/v1/*, /troupe/v1/*], verbs: [get]}
  - {nonResourceURLs: [/ws/v1/validate-conf, /troupe/v1/what-if], verbs: [post]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ $authority.name | quote }}], verbs: [get]}

{{- with $api.readers }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "troupe.clusterMetadata" $reader | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $reader.name | quote }}}
subjects: {{ toJson . }}
{{- end }}

{{- $caBundle := dig "certificate" "authority" "" $api | b64enc }}
{{- if not (dig "certificate" "existingSecret" "" $api) }}
{{- $service := printf "%s.%s" .Release.Name .Release.Namespace }}
{{- $hosts := list (print $service ".svc") (print $service ".svc.cluster.local") $service .Release.Name "localhost" "127.0.0.1" }}
{{- $secret := include "troupe.certificate" (dict "root" . "component" "scheduler" "name" (printf "%s-api" .Release.Name) "hosts" $hosts) }}
{{- $caBundle = get (fromYaml $secret).data "ca.crt" }}
---
{{ $secret }}
---
# Readers need the authority's certificate, and must not read the Secret, which also has the private key.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "troupe.metadata" $authority | nindent 2 }}
data:
  ca.crt: {{ b64dec $caBundle | quote }}
{{- end }}

{{- if and (dig "register" true $api) $caBundle }}
{{- /* The commands find an install by this name. */}}
{{- $group := printf "%s.%s.scheduler.troupe" .Release.Name .Release.Namespace }}
{{- $caller := dict "root" . "component" "scheduler" "name" (printf "%s-caller" .Release.Name) }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  {{- include "troupe.clusterMetadata" (dict "root" . "component" "scheduler" "name" (print "v1." $group)) | nindent 2 }}
spec:
  group: {{ $group }}
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {namespace: {{ quote .Release.Namespace }}, name: {{ quote .Release.Name }}, port: 9443}
  caBundle: {{ $caBundle }}
---
# This only lets a request through to Troupe, which decides what its user may see.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "troupe.clusterMetadata" $caller | nindent 2 }}
rules:
  - {apiGroups: [{{ $group }}], resources: [trouperoutes], verbs: [get, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "troupe.clusterMetadata" $caller | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $caller.name | quote }}}
subjects: [{kind: Group, name: "system:authenticated"}]
{{- end }}
