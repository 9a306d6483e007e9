{{- /* Helm never upgrades a chart's crds/ folder. They are read as data, so that a description may hold braces. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
---
{{ $.Files.Get $path | fromYaml | toYaml }}
{{- end }}
{{- end }}
