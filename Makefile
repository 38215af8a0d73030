# Each target installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-real test-llama lint check

run: .venv/installed
	$(BIN)/webtui

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4

# Needs Debian's nginx, tinyproxy, searx and documentation packages: see docs/development.md.
test-real: .venv/installed-dev
	$(BIN)/pytest -m real

test-llama: .venv/installed-dev
	scripts/llama.sh $(BIN)/pytest -m llama

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint test

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/installed
