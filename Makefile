PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-slow lint dist cluster-wheel benchmark

demo: $(VENV)/.product
	@$(BIN)/stackcorpus demo

test: $(VENV)/.tools
	$(BIN)/pytest

test-slow: $(VENV)/.tools $(VENV)/.training
	STACKCORPUS_TRAINING_PYTHON=$(abspath $(VENV))/training/bin/python $(BIN)/pytest -m slow

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

dist: $(VENV)/.product
	$(BIN)/python conf/package.py dist

cluster-wheel: $(VENV)/.product
	$(BIN)/python conf/package.py dist --cluster-wheel

benchmark: $(VENV)/.tools
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "stackcorpus needs Python 3.11 or later: run make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check uv

$(VENV)/.product: pyproject.toml constraints.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(VENV) --constraints constraints.txt --editable .
	@touch $@

$(VENV)/.tools: $(VENV)/.product
	$(BIN)/uv pip install --quiet --python $(VENV) --constraints constraints.txt --editable . --group dev
	@touch $@

# sentence-transformers brings torch and needs other versions of our tools, so it gets an environment of its own.
$(VENV)/.training: | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(VENV) $(VENV)/training
	$(BIN)/uv pip install --quiet --python $(VENV)/training 'sentence-transformers[train]>=6.3,<7'
	@touch $@
