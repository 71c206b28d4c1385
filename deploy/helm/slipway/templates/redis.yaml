{{- $self := dict "root" . "name" "redis" "port" 6379 "size" .Values.redis.volumeSize }}
{{- $name := printf "%s-redis" .Release.Name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
data:
  password: {{ lookup "v1" "Secret" .Release.Namespace $name | dig "data" "password" (randAlphaNum 32 | b64enc) }}
---
{{ include "slipway.service" $self }}
---
{{ include "slipway.claim" $self }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "slipway.labels" $self | nindent 6 }}
  template:
    metadata:
      labels: {{- include "slipway.labels" $self | nindent 8 }}
    spec:
      {{- include "slipway.podSecurity" . | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: redis
          image: {{ .Values.redis.image }}
          imagePullPolicy: IfNotPresent
          # An acknowledged call must survive a crash.
          command: [redis-server, --dir, /data, --appendonly, "yes", --appendfsync, always, --save, ""]
          args: [--maxmemory-policy, noeviction, --requirepass, $(REDIS_PASSWORD)]
          {{- include "slipway.containerSecurity" . | nindent 10 }}
          env: {{- include "slipway.redisPassword" . | nindent 12 }}
          resources: { requests: { cpu: 50m, memory: 128Mi } }
          readinessProbe:
            # While Redis loads its data, redis-cli prints an error and still exits 0.
            exec: { command: [sh, -c, "REDISCLI_AUTH=$REDIS_PASSWORD redis-cli ping | grep -q PONG"] }
            periodSeconds: 3
            timeoutSeconds: 10
          volumeMounts: [{ name: data, mountPath: /data }]
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: {{ $name }} }
