{{- if or .Values.queues .Values.settings }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "troupe.metadata" (dict "root" . "component" "scheduler" "name" "yunikorn-defaults") | nindent 2 }}
data:
  {{- range $key, $value := .Values.settings }}
  {{- /* toJson, as a large number would otherwise get an exponent. */}}
  {{ quote $key }}: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
  {{- end }}
  {{- with .Values.queues }}
  {{- $group := get $.Values.settings "service.policyGroup" | default "queues" }}
  {{ printf "%v.yaml" $group | quote }}: {{ kindIs "string" . | ternary . (toYaml .) | quote }}
  {{- end }}
{{- end }}
