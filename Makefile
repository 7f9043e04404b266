PYTHON ?= python3
VENV ?= .venv
PIP = $(VENV)/bin/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint backends

demo: $(VENV)/.demo
	@if command -v java >/dev/null; then weka="-m weka.J48 -m weka.IBk -m weka.SimpleKMeans"; \
	else echo "No Java, so no Weka models. '$(VENV)/bin/asel doctor' says how to add it." >&2; fi; \
	$(VENV)/bin/asel run sparse-solvers --suite default $$weka --jobs 2

test: backends $(VENV)/.dev
	@if command -v R >/dev/null; then $(PIP) -e '.[r]' || echo "rpy2 did not install, so R's tests are skipped." >&2; fi
	$(VENV)/bin/python -m pytest -n 2 --dist worksteal

lint: $(VENV)/.dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

backends:
	@sh tests/install-backends.sh

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml | $(VENV)/bin/python
	$(PIP) --no-compile -e .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(VENV)/bin/python
	$(PIP) -e '.[dev]'
	@touch $@
