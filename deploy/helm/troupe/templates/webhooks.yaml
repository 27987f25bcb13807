{{- /* The certificate and the webhooks share a file, as both need the authority that is made while it is rendered. */}}
{{- if include "troupe.runsWebhook" . }}
{{- $admission := .Values.admission }}
{{- $given := $admission.certificate }}
{{- if ne (len (compact (list $given.authority $given.certManagerCertificate))) ($given.existingSecret | empty | ternary 0 1) }}
{{- fail "admission.certificate: existingSecret goes with exactly one of authority and certManagerCertificate" }}
{{- end }}
{{- $part := dict "root" . "component" "admission" "name" (printf "%s-admission" .Release.Name) "authority" (b64enc $given.authority) }}
{{- $exempt := append $admission.exemptNamespaces .Release.Namespace | uniq | toJson }}
{{- $schedulerNames := include "troupe.schedulerNames" . }}
{{- $byScheduler := printf "request.userInfo.username == %q" (include "troupe.schedulerUser" .) }}
{{- $byController := include "troupe.cel.byController" . }}

{{- if not $given.existingSecret }}
{{- $host := printf "%s.%s.svc" $part.name .Release.Namespace }}
{{- with $admission.url }}
{{- $host = (urlParse .).hostname }}
{{- end }}
{{- $secret := include "troupe.certificate" (merge (dict "hosts" (list $host)) $part) }}
{{- $_ := set $part "authority" (get (fromYaml $secret).data "ca.crt") }}
{{ $secret }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "troupe.webhookMetadata" $part | nindent 2 }}
webhooks:
  {{- if $admission.enabled }}
  - {{- include "troupe.webhook" (list $part "mutate" "/mutate" $admission.failurePolicy) | nindent 4 }}
    # Troupe's own pods must start while it is down.
    namespaceSelector:
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: {{ $exempt }}}]
    # Bindings and updates of pods matter only if they touch the user, so binds and kubelets do not wait for the webhook.
    matchConditions:
      {{- include "troupe.notBypassed" . | nindent 6 }}
      - name: update-of-user
        expression: >-
          request.kind.kind != 'Pod' || request.operation != 'UPDATE' || {{ include "troupe.cel.claimChanges" . }}
      - name: binding-with-user
        expression: >-
          request.kind.kind != 'Binding' || {{ include "troupe.cel.hasClaim" "object" }}
    rules:
      - {{ include "troupe.rule" (list "CREATE UPDATE" "" "pods") }}
      - {{ include "troupe.rule" (list "UPDATE" "" "pods/status") }}
      - {{ include "troupe.rule" (list "CREATE" "" "pods/binding bindings") }}
      {{- include "troupe.workloadRules" . | nindent 6 }}
  {{- end }}
  {{- if include "troupe.guardsIdentity" . }}
  # Records the user of Troupe's pods and templates wherever /mutate, which also does that, is not called.
  - {{- include "troupe.webhook" (list $part "stamp" "/stamp" $admission.failurePolicy) | nindent 4 }}
    reinvocationPolicy: IfNeeded
    {{- if $admission.enabled }}
    namespaceSelector:
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: {{ $exempt }}}]
    {{- end }}
    matchConditions:
      - name: troupes-pod
        expression: >-
          request.kind.kind != 'Pod' || object.spec.schedulerName in {{ $schedulerNames }} && !({{ $byScheduler }})
      - name: new-template
        expression: >-
          request.kind.kind == 'Pod' || {{ include "troupe.cel.templateIsNew" . }}
      {{- include "troupe.notBypassed" . | nindent 6 }}
      - name: troupes-template
        expression: >-
          request.kind.kind == 'Pod' ||
          {{ include "troupe.cel.template" "object" }}.?spec.?schedulerName.orValue('') in {{ $schedulerNames }} ||
          {{ include "troupe.cel.templateHasOrHadClaim" . }}
    rules:
      - {{ include "troupe.rule" (list "CREATE" "" "pods") }}
      {{- include "troupe.workloadRules" . | nindent 6 }}
  # Undoes a change to an admission record. While that is not possible, the guard below refuses the change.
  - {{- include "troupe.webhook" (list $part "keep-record" "/stamp" "Ignore") | nindent 4 }}
    reinvocationPolicy: IfNeeded
    matchConditions:
      - name: changes-record
        expression: >-
          {{ include "troupe.cel.recordChanges" . }}
    rules:
      - {{ include "troupe.rule" (list "UPDATE" "" "pods") }}
      - {{ include "troupe.rule" (list "UPDATE" "" "pods/status") }}
      - {{ include "troupe.rule" (list "CREATE" "" "pods/binding bindings") }}
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "troupe.webhookMetadata" $part | nindent 2 }}
webhooks:
  {{- if $admission.enabled }}
  - {{- include "troupe.webhook" (list $part "validate-conf" "/validate-conf" $admission.failurePolicy) | nindent 4 }}
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
    matchConditions:
      - name: troupe-configuration
        expression: object.metadata.name in ['yunikorn-configs', 'yunikorn-defaults']
    rules:
      - {{ include "troupe.rule" (list "CREATE UPDATE" "" "configmaps") }}
  {{- end }}
  {{- if include "troupe.guardsIdentity" . }}
  # The guards fail closed in every namespace, and see an object after all other webhooks have changed it. Their
  # conditions pass over each request that claims no user, so such a request never depends on them.
  - {{- include "troupe.webhook" (list $part "pod-user" "/validate-user" "Fail") | nindent 4 }}
    matchConditions:
      - name: troupes-pod
        expression: >-
          object.spec.schedulerName in {{ $schedulerNames }}
      - name: claims-user
        expression: >-
          oldObject != null ? {{ include "troupe.cel.claimChanges" . }} :
          {{ include "troupe.cel.hasClaim" "object" }} && !({{ $byScheduler }} || {{ $byController }})
    rules:
      - {{ include "troupe.rule" (list "CREATE UPDATE" "" "pods") }}
      - {{ include "troupe.rule" (list "UPDATE" "" "pods/*") }}
  # The API server copies a binding's annotations and labels to the pod.
  - {{- include "troupe.webhook" (list $part "binding-user" "/validate-user" "Fail") | nindent 4 }}
    matchConditions:
      - name: claims-user
        expression: >-
          {{ include "troupe.cel.hasClaim" "object" }}
    rules:
      - {{ include "troupe.rule" (list "CREATE" "" "pods/binding bindings") }}
  # After a restart, a running pod's admission record gives its application's queue and user.
  - {{- include "troupe.webhook" (list $part "record" "/validate-user" "Fail") | nindent 4 }}
    matchConditions:
      - name: changes-record
        expression: >-
          {{ include "troupe.cel.recordChanges" . }}
    rules:
      - {{ include "troupe.rule" (list "UPDATE" "" "pods") }}
      - {{ include "troupe.rule" (list "UPDATE" "" "pods/*") }}
      - {{ include "troupe.rule" (list "CREATE" "" "pods/binding bindings") }}
  # A template counts whichever scheduler it names, unless that is bypassed, as any webhook may later route its
  # pods to Troupe.
  - {{- include "troupe.webhook" (list $part "template-user" "/validate-user" "Fail") | nindent 4 }}
    matchConditions:
      {{- include "troupe.notBypassed" . | nindent 6 }}
      - name: not-by-controller
        expression: >-
          !{{ $byController }}
      - name: new-template
        expression: >-
          {{ include "troupe.cel.templateIsNew" . }}
      - name: claims-user
        expression: >-
          {{ include "troupe.cel.templateHasOrHadClaim" . }}
    rules:
      {{- include "troupe.workloadRules" . | nindent 6 }}
  # A StatefulSet makes pods from its revisions. Their data has no schema, so a claim may be anywhere in it.
  - {{- include "troupe.webhook" (list $part "revision-user" "/validate-user" "Fail") | nindent 4 }}
    matchConditions:
      - name: not-by-controller
        expression: >-
          !{{ $byController }}
      - name: claims-user
        expression: >-
          '%s'.format([object.?data.orValue('')]).contains('yunikorn.apache.org/user')
    rules:
      - {{ include "troupe.rule" (list "CREATE" "apps" "controllerrevisions") }}
  {{- end }}
{{- end }}
