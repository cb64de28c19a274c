PYTHON ?= python3
BIN := .venv/bin
NODE_BIN := node_modules/.bin

.PHONY: run demo test bench load chaos kubernetes lint format lint-programs lock

run: .venv/run-installed
	@exec $(BIN)/bureau up

demo: .venv/run-installed
	@exec $(BIN)/bureau demo

test: .venv/dev-installed
	@sh tests/install-tools.sh
	$(BIN)/python -m pytest -n 3 --dist worksteal

bench: .venv/dev-installed
	@sh tests/install-tools.sh
	@$(BIN)/python -m loadtest.bench $(ONLY)

load: .venv/dev-installed
	@sh tests/install-tools.sh
	@$(BIN)/python -m loadtest.local

chaos: .venv/dev-installed
	@sh tests/install-tools.sh
	@$(BIN)/python -m loadtest.chaos

kubernetes: .venv/dev-installed
	@$(BIN)/python -m loadtest.kubernetes

lint: .venv/dev-installed node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NODE_BIN)/biome check --error-on-warnings
	$(NODE_BIN)/tsc
	luacheck --quiet hub
	$(NODE_BIN)/stylua --check hub

format: .venv/dev-installed node_modules/.installed
	$(BIN)/ruff check --select I --fix --quiet .
	$(BIN)/ruff format .
	$(NODE_BIN)/biome check --write --linter-enabled=false
	$(NODE_BIN)/stylua hub

lint-programs:
	@sh tests/install-tools.sh lint

node_modules/.installed: package.json | lint-programs
	npm install --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/run-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable .
	@touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/run-installed
