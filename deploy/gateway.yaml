# The gateway's config in the Compose set-up.
version: 1
policy: /policy/starter.yaml
metrics_port: 9090
store: redis://valkey:6379
audit: {path: "-"}
