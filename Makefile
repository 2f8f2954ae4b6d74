# Every target sets up what it needs, inside this folder.
PYTHON ?= python3
UV := .tools/bin/uv
RUN := $(UV) run --quiet --locked
SERVERS := $(CURDIR)/.tools/servers
export PATH := $(PATH):$(SERVERS)/bin

.PHONY: run demo test test-clients lint schema

run: $(UV)
	$(RUN) --no-dev tool-gateway serve $(ARGS)

demo: $(UV)
	$(RUN) --no-dev tool-gateway demo

test: $(UV)
	@{ command -v valkey-server || command -v redis-server; } >/dev/null || ! command -v micromamba >/dev/null \
		|| micromamba create --quiet --yes --prefix "$(SERVERS)" --channel conda-forge valkey-server || true
	$(RUN) --all-extras pytest -n auto --ignore tests/clients $(ARGS)

# Agent frameworks and Claude Code against the gateway. Needs Node.js 20 or later.
test-clients: $(UV)
	npm ci --prefix tests/clients
	$(RUN) --all-extras --group clients pytest -n auto tests/clients $(ARGS)

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) --all-extras mypy
	$(RUN) lint-imports

schema: $(UV)
	$(RUN) python -m gateway.policy.json_schema > docs/policy.schema.json

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.13,<0.14"
