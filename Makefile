PYTHON ?= python3
VENV ?= .venv
CUDA ?= 12

.PHONY: quick test lint bench docs gpu

quick: $(VENV)/.installed
	$(VENV)/bin/dpbench run suites/quick.yaml
	$(VENV)/bin/dpbench report --html reports/quick

test: $(VENV)/.installed-dev
	$(VENV)/bin/pytest --numprocesses=2 --dist=loadfile

lint: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

bench: $(VENV)/.installed-dev
	$(VENV)/bin/pip install --quiet --editable '.[bench]'
	$(VENV)/bin/pytest tests/benchmarks --benchmark-only --benchmark-columns=min

docs: $(VENV)/.installed
	$(VENV)/bin/dpbench list --markdown > docs/components.md

gpu:
	$(PYTHON) -m venv .venv-gpu
	.venv-gpu/bin/pip install --quiet --editable '.[dev,gnn,cuda$(CUDA)]'
	.venv-gpu/bin/dpbench run quick --device cuda --out reports/quick-gpu
	.venv-gpu/bin/pytest -m gpu
	.venv-gpu/bin/pytest -m gpu tests/benchmarks --benchmark-only --capture=no
	.venv-gpu/bin/dpbench run paper --device cuda --out reports/paper-gpu

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet torch==2.13.0
	$(VENV)/bin/pip install --quiet --editable '.[dev,gnn]'
	touch $@ $(VENV)/.installed
