global: {scrape_interval: 15s, evaluation_interval: 15s}
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: tool-gateway
    static_configs:
      - targets: ["gateway:9090"]
