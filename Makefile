PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet

.PHONY: demo test lint bench

demo: $(VENV)/.base
	$(BIN)/urlctx ask --fixtures fixtures "Compare the ingredients and cooking times of \
	https://kitchen.example/recipes/roast-chicken and https://grill.example/recipes/spatchcock-chicken"

test: $(VENV)/.test
	$(BIN)/python -m pytest $(TESTS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.bench
	$(if $(CORPUS),,$(error name the folder of the corpora: make bench CORPUS=DIR))
	$(BIN)/python -m benchmarks "$(CORPUS)" $(SUITES)

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) "pip>=25.1"
	$(PIP) --editable .
	touch $@

$(VENV)/.test: $(VENV)/.base
	$(PIP) --editable ".[browser,mcp,models,redis]" --group test
	touch $@

$(VENV)/.lint: $(VENV)/.test
	$(PIP) --editable ".[ray]" --group lint
	touch $@

$(VENV)/.bench: $(VENV)/.base
	$(PIP) --editable ".[mcp]" --group bench
	touch $@
