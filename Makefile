PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: setup prolog run lint test test-slow lock

setup: prolog .venv/.installed

prolog:
	@if command -v swipl >/dev/null; then :; \
	elif command -v apt-get >/dev/null; then \
	  echo "SWI-Prolog is missing. Installing swi-prolog-nox with apt-get."; \
	  $(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq swi-prolog-nox; \
	elif command -v brew >/dev/null; then \
	  echo "SWI-Prolog is missing. Installing swi-prolog with Homebrew."; \
	  brew install swi-prolog; \
	else \
	  echo "Install SWI-Prolog 9 or later (https://www.swi-prolog.org/download/stable),"; \
	  echo "put swipl on your PATH, and run make again."; exit 1; \
	fi

# Debian's Python cannot make an environment until python3-venv is installed.
.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gelog needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { \
	  echo "Python's venv module is missing. Installing python3-venv with apt-get."; \
	  $(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq python3-venv; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.lock | .venv/bin/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[all]'
	$(BIN)/python -m compileall -q gelog
	@touch $@

.venv/.dev: .venv/.installed
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	@touch $@

run: setup
	$(BIN)/gelog run configs/krk.yaml

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test: setup lint
	$(BIN)/pytest --numprocesses auto -q

test-slow: setup .venv/.dev
	$(BIN)/pytest -m slow --numprocesses auto -q

lock: .venv/.dev
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
	  --no-header --no-annotate --quiet --output-file requirements.lock
