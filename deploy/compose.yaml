# The gateway on 127.0.0.1:8080, Prometheus on 9090 and Grafana on 3000.
name: tool-gateway
services:
  gateway:
    build: ..
    command: [serve, --config, /etc/gateway.yaml]
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - ./gateway.yaml:/etc/gateway.yaml:ro
      # A folder, not a file: a mounted file would not follow an editor that saves by renaming.
      - ../policies:/policy:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 610s
    depends_on: [valkey]
    restart: unless-stopped

  valkey:
    image: valkey/valkey:8-alpine
    command: [valkey-server, --appendonly, "yes"]
    volumes: ["counters:/data"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    command: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "metrics:/prometheus"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /var/lib/grafana/dashboards/dashboard.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboard.json:/var/lib/grafana/dashboards/dashboard.json:ro
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  counters: {}
  metrics: {}
