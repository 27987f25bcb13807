{{- $settings := .Values.settings | default dict | deepCopy }}
{{- $key := "admissionController.filtering.bypassSchedulers" }}
{{- range .Values.admission.bypassSchedulers }}
{{- if has . (include "troupe.schedulerNames" $ | fromJsonArray) }}
{{- fail (printf "admission.bypassSchedulers: %s is Troupe's own schedulerName" .) }}
{{- end }}
{{- $_ := set $settings $key (list (get $settings $key) (printf "^%s$" (regexQuoteMeta .)) | compact | join ",") }}
{{- end }}
{{- if or .Values.queues $settings }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "troupe.metadata" (dict "root" . "component" "scheduler" "name" "yunikorn-defaults") | nindent 2 }}
data:
  {{- range $key, $value := $settings }}
  {{- /* toJson, as a large number would otherwise get an exponent. */}}
  {{ quote $key }}: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
  {{- end }}
  {{- with .Values.queues }}
  {{- $group := get $.Values.settings "service.policyGroup" | default "queues" }}
  {{ printf "%v.yaml" $group | quote }}: {{ kindIs "string" . | ternary . (toYaml .) | quote }}
  {{- end }}
{{- end }}
