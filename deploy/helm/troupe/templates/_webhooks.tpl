{{- define "troupe.webhookMetadata" -}}
{{ include "troupe.clusterMetadata" . }}
annotations:
  # AKS would otherwise edit the namespace selectors, and the next upgrade would conflict with its edit.
  admissions.enforcer/disabled: "true"
  {{- with .root.Values.admission.certificate.certManagerCertificate }}
  cert-manager.io/inject-ca-from: {{ printf "%s/%s" $.root.Release.Namespace . | quote }}
  {{- end }}
{{- end }}

{{/* What all webhooks share, from a part with an `authority`, the webhook's name, its path and its failure policy. */}}
{{- define "troupe.webhook" -}}
{{- $part := index . 0 }}
{{- $path := index . 2 }}
{{- $admission := $part.root.Values.admission -}}
name: {{ index . 1 }}.admission.troupe
admissionReviewVersions: [v1]
sideEffects: None
failurePolicy: {{ index . 3 }}
timeoutSeconds: {{ $admission.timeoutSeconds }}
clientConfig:
  {{- if $admission.url }}
  url: {{ print (trimSuffix "/" $admission.url) $path | quote }}
  {{- else }}
  service: {namespace: {{ $part.root.Release.Namespace | quote }}, name: {{ $part.name | quote }}, path: {{ $path }}}
  {{- end }}
  {{- with $part.authority }}
  caBundle: {{ . }}
  {{- end }}
{{- end }}

{{/* A rule, from its operations, API group and resources. */}}
{{- define "troupe.rule" -}}
{{ dict "operations" (splitList " " (index . 0)) "apiGroups" (list (index . 1)) "apiVersions" (list "v1")
        "resources" (splitList " " (index . 2)) "scope" "Namespaced" | toJson }}
{{- end }}

{{- define "troupe.workloadRules" -}}
- {{ include "troupe.rule" (list "CREATE UPDATE" "" "replicationcontrollers") }}
- {{ include "troupe.rule" (list "CREATE UPDATE" "apps" "deployments replicasets statefulsets daemonsets") }}
- {{ include "troupe.rule" (list "CREATE UPDATE" "batch" "jobs cronjobs") }}
{{- end }}

{{/* The rest are CEL expressions. Those that take an argument take another expression. */}}

{{/* A workload's pod template. A CronJob keeps it one level deeper, and a ReplicationController may have none. */}}
{{- define "troupe.cel.template" -}}
{{ . }}.spec.?jobTemplate.orValue({{ . }}).spec.?template.orValue({})
{{- end }}

{{/* The two places in which a pod, a template or a binding can name its user, as a list of optional values. */}}
{{- define "troupe.cel.claims" -}}
[{{ . }}.?metadata.?annotations[?'yunikorn.apache.org/user.info'], {{ . }}.?metadata.?labels[?'yunikorn.apache.org/username']]
{{- end }}

{{- define "troupe.cel.hasClaim" -}}
{{ include "troupe.cel.claims" . }}.exists(claim, claim.hasValue())
{{- end }}

{{- define "troupe.cel.claimChanges" -}}
{{ include "troupe.cel.claims" "object" }} != {{ include "troupe.cel.claims" "oldObject" }}
{{- end }}

{{/* The admission record of a pod or a binding, or the empty string. */}}
{{- define "troupe.cel.record" -}}
{{ . }}.?metadata.?annotations[?'troupe/admission'].orValue('')
{{- end }}

{{/*
Whether an update of one of Troupe's pods changes its admission record, or another than the scheduler binds a pod with
a record. A record begins with its scheduler's name, so the bindings of a second installation do not count.
*/}}
{{- define "troupe.cel.recordChanges" -}}
{{- $names := include "troupe.schedulerNames" . }}
{{- $record := include "troupe.cel.record" "object" -}}
request.kind.kind == 'Binding' ? request.userInfo.username != {{ include "troupe.schedulerUser" . | quote }} && {{ "" -}}
{{ $names }}.exists(name, {{ $record }}.startsWith('{"scheduler":"' + name + '",')) : {{ "" -}}
{{ $record }} != {{ include "troupe.cel.record" "oldObject" }} && object.spec.schedulerName in {{ $names }}
{{- end }}

{{/* A condition that passes over the pods and workloads of `admission.bypassSchedulers`, if there are any. */}}
{{- define "troupe.notBypassed" -}}
{{- with .Values.admission.bypassSchedulers -}}
- name: not-bypassed
  expression: >-
    request.kind.kind == 'Binding' || !((request.kind.kind == 'Pod' ? object : {{ include "troupe.cel.template" "object" }})
    .?spec.?schedulerName.orValue('') in {{ toJson . }})
{{- end }}
{{- end }}

{{- define "troupe.cel.templateIsNew" -}}
oldObject == null || {{ include "troupe.cel.template" "object" }} != {{ include "troupe.cel.template" "oldObject" }}
{{- end }}

{{- define "troupe.cel.templateHasOrHadClaim" -}}
{{ include "troupe.cel.hasClaim" (include "troupe.cel.template" "object") }} || {{ "" -}}
oldObject != null && {{ include "troupe.cel.hasClaim" (include "troupe.cel.template" "oldObject") }}
{{- end }}

{{/* The controllers that the webhook trusts by default. If the settings say otherwise, only the webhook can tell. */}}
{{- define "troupe.cel.byController" -}}
{{- $prefix := "admissionController.accessControl." }}
{{- if pick (.Values.settings | default dict) (print $prefix "systemUsers") (print $prefix "trustControllers") -}}
false
{{- else -}}
request.userInfo.username.matches('^system:serviceaccount:kube-system:|^system:kube-controller-manager$')
{{- end }}
{{- end }}
