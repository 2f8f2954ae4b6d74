apiVersion: v1
kind: ConfigMap
metadata: {name: tool-gateway-config}
data:
  gateway.yaml: |
    version: 1
    policy: /policy
    metrics_port: 9090
    store: redis://tool-gateway-valkey:6379
    audit: {path: "-"}
    # Streams with 200 KB requests take about 0.25 MB each, and the pod's memory limit is 1Gi.
    caps: {concurrent_requests: 2500}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: tool-gateway-policy}
data:
  settings.yaml: |
    version: 1
    default: allow
  secrets.yaml: |
    version: 1
    rules:
      - {id: secrets, deny: "*", input: {"**": {secret: true}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tool-gateway}
spec:
  replicas: 3
  selector:
    matchLabels: {app: tool-gateway}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: tool-gateway}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      automountServiceAccountToken: false
      # The Service's name would otherwise set TOOL_GATEWAY_PORT to an address.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 620
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: tool-gateway}
      containers:
        - name: gateway
          image: registry.example.com/tool-gateway:1.0.0
          args: [serve, --config, /config/gateway.yaml]
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Traffic goes on arriving until every node has heard that the pod is going.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            # No subPath: such a mount never sees a change.
            - {name: policy, mountPath: /policy, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: tool-gateway-config}}
        - {name: policy, configMap: {name: tool-gateway-policy}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata: {name: tool-gateway}
spec:
  selector: {app: tool-gateway}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: tool-gateway}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tool-gateway}
