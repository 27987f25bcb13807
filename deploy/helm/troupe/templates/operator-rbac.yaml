{{- $part := dict "root" . "component" "scheduler" "name" (printf "%s-operator" .Release.Name) -}}
# Together, these two let an operator hold, release, promote and cancel any application.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "troupe.metadata" $part | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [troupe-acts], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "troupe.clusterMetadata" $part | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, delete]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, delete]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [get, delete]}

{{- with .Values.operators }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "troupe.metadata" $part | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $part.name | quote }}}
subjects: {{ toJson . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "troupe.clusterMetadata" $part | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $part.name | quote }}}
subjects: {{ toJson . }}
{{- end }}
