"""What `make bench` runs. docs/performance.md has the method and the figures.

- A **workload** is a request and the reply that the upstream gives it.
- A **server** is a process that is measured: the upstream, or a proxy in front of it.
- A **part** is a module with a `measure` function, which prints one table.
"""
