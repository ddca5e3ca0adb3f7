PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/python -m pip install
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadgroup

# Tests and benchmarks start hundreds of processes, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo test test-slow test-oldest lint docs bench

run: $(VENV)/installed  ## Load the examples and serve them.
	$(BIN)/scholargraph serve examples $(ARGS)

demo: $(VENV)/installed  ## Serve a few thousand invented works, from a store of their own.
	$(BIN)/python benchmarks/demo.py demo
	$(BIN)/scholargraph serve --store demo/store --title "A demonstration" $(ARGS)

test: $(VENV)/installed-dev
	$(PYTEST) -m "not slow"

test-slow: $(VENV)/installed-dev  ## The real corpus, Dask, OWL reasoning, kills and Comunica.
	$(PYTEST) -m slow

test-oldest:  ## With each dependency at its lower bound.
	$(PYTHON) .ci/oldest.py > .venv-oldest.txt
	PIP_CONSTRAINT=.venv-oldest.txt $(MAKE) test test-slow VENV=.venv-oldest

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/installed  ## Write the generated pages again.
	$(BIN)/python docs/reference.py

BENCHMARKS := load update serve soak catalogue engines reason write profiles link entries people growth convert

bench: $(VENV)/installed-dev  ## Two to three hours. Needs wrk, Virtuoso and 50 GB of temporary space.
	shared=$$(mktemp -d); trap 'rm -rf "$$shared"' EXIT; status=0; \
	for name in $(BENCHMARKS); do \
		echo "== $$name, at $$(date +%T)"; \
		SCHOLARGRAPH_BENCH_DIR=$${SCHOLARGRAPH_BENCH_DIR:-$$shared} $(BIN)/python -u benchmarks/$$name.py || status=1; \
	done; exit $$status

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet --editable '.[dev]'
	touch $@ $(VENV)/installed
