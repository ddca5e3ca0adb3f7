PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadgroup

.PHONY: run test test-slow lint bench

run: .venv/installed  ## Load the examples and serve them.
	$(BIN)/scholargraph serve examples $(ARGS)

test: .venv/installed-dev
	$(PYTEST) -m "not slow"

test-slow: .venv/installed-dev  ## The real corpus, OWL reasoning, kills and Comunica.
	$(PYTEST) -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev  ## About two hours. Needs wrk, Virtuoso and 30 GB of temporary space.
	status=0; for name in load update serve soak catalogue reason link convert; do $(BIN)/python benchmarks/$$name.py || status=1; done; exit $$status

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
