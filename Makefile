PYTHON ?= python3
VENV ?= .venv

.PHONY: quick test lint bench

quick: $(VENV)/.installed
	$(VENV)/bin/dpbench run suites/quick.yaml
	$(VENV)/bin/dpbench report --html reports/quick

test: $(VENV)/.installed-dev
	$(VENV)/bin/pytest

lint: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

bench: $(VENV)/.installed-dev
	$(VENV)/bin/pytest tests/benchmarks --benchmark-only --benchmark-columns=min,median,rounds

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.installed
