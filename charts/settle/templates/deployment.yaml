{{- $clusterName := required "clusterName is required, as in --set clusterName=prod. It goes into the owner tag and generated name of every AWS resource: two clusters with one name act as one owner, and a cluster rebuilt under another name does not know its resources." .Values.clusterName }}
{{- if and .Values.aws.roleArn .Values.aws.credentialsSecret }}
{{- fail "set aws.roleArn or aws.credentialsSecret, not both: the Secret's keys would be used and the role ignored" }}
{{- end }}
{{- $global := .Values.global | default dict -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "settle.metadata" (dict "root" .) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- /* Kubernetes' defaults are spelled out: server-side apply removes only fields that it set, and Recreate allows no rollingUpdate. */}}
  {{- $strategy := merge (deepCopy (.Values.strategy | default dict)) (dict "type" "RollingUpdate") }}
  {{- if eq $strategy.type "RollingUpdate" }}
  {{- $_ := set $strategy "rollingUpdate" (mergeOverwrite (dict "maxSurge" "25%" "maxUnavailable" "25%") ($strategy.rollingUpdate | default dict)) }}
  {{- end }}
  strategy:
    {{- toYaml $strategy | nindent 4 }}
  selector:
    matchLabels:
      {{- include "settle.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "settle.selector" . | fromYaml) (.Values.podLabels | default dict) (include "settle.labels" . | fromYaml) | toYaml | nindent 8 }}
      {{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
      {{- /* EKS reads the role only when a pod is created, so a new role needs new pods. */}}
      {{- if or .Values.aws.roleArn .Values.serviceAccount.annotations }}
      {{- $_ := set $annotations "checksum/identity" (list .Values.aws.roleArn .Values.serviceAccount.annotations | toJson | sha256sum) }}
      {{- end }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "settle.serviceAccountName" . | quote }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        {{- merge (dict "runAsNonRoot" true) (.Values.podSecurityContext | default dict) (dict "seccompProfile" (dict "type" "RuntimeDefault")) | toYaml | nindent 8 }}
      containers:
        - name: settle
          {{- with .Values.image }}
          image: {{ empty .digest | ternary (printf "%s:%s" .repository (.tag | default $.Chart.AppVersion)) (printf "%s@%s" .repository .digest) | quote }}
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - run
            - --leader-elect
            - --lease-name={{ include "settle.fullname" . }}
            - --lease-namespace={{ .Release.Namespace }}
            - --listen={{ .Values.listen.host }}:{{ .Values.listen.port }}
            - --log-format={{ .Values.logFormat }}
            - --resync={{ .Values.resync }}
            - --propagation-window={{ .Values.propagationWindow }}
            - --concurrency={{ .Values.concurrency }}
            {{- range .Values.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- range $key, $value := .Values.defaultTags }}
            - {{ printf "--default-tag=%s=%s" $key $value | quote }}
            {{- end }}
            {{- range .Values.requireBaselines }}
            - --require-baseline={{ . }}
            {{- end }}
            {{- with .Values.eventQueue }}
            - --event-queue={{ . }}
            {{- end }}
            {{- if .Values.allowAdoption }}
            - --allow-adoption
            {{- end }}
            {{- if .Values.requireAccountRef }}
            - --require-account-ref
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: SETTLE_CLUSTER_NAME
              value: {{ quote $clusterName }}
            {{- with .Values.aws.region }}
            - name: AWS_REGION
              value: {{ quote . }}
            {{- end }}
            {{- if not .Values.aws.useNodeRole }}
            - name: AWS_EC2_METADATA_DISABLED
              value: "true"
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.aws.credentialsSecret }}
          envFrom:
            - secretRef:
                name: {{ quote . }}
          {{- end }}
          ports:
            - name: metrics
              containerPort: {{ .Values.listen.port }}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- $restricted := dict "allowPrivilegeEscalation" false "readOnlyRootFilesystem" true "capabilities" (dict "drop" (list "ALL")) }}
            {{- mergeOverwrite $restricted (.Values.securityContext | default dict) | toYaml | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          {{- with .Values.extraVolumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with .Values.extraVolumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- $pullSecrets := list }}
      {{- range concat (.Values.imagePullSecrets | default list) ($global.imagePullSecrets | default list) }}
      {{- /* Parent charts give these as names, or as Kubernetes does. */}}
      {{- if kindIs "string" . }}{{ $pullSecrets = append $pullSecrets . }}{{ else }}{{ $pullSecrets = append $pullSecrets .name }}{{ end }}
      {{- end }}
      {{- /* Server-side apply refuses a name that is listed twice. */}}
      {{- with uniq $pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- with .Values.priorityClassName | default $global.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if and (gt (int .Values.replicas) 1) (not .Values.topologySpreadConstraints) }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "settle.selector" $ | nindent 14 }}
        {{- end }}
      {{- end }}
