apiVersion: 1
providers:
  - {name: Tool Gateway, type: file, options: {path: /var/lib/grafana/dashboards}}
