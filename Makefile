PYTHON ?= $(shell cat .python-version)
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

# uv finds that version of Python, or downloads it. Any python3 will do to install uv.
$(VENV)/.python: .python-version
	@set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	python3 -m venv "$$scratch"; \
	"$$scratch/bin/pip" install --quiet --disable-pip-version-check uv; \
	"$$scratch/bin/uv" venv --quiet --clear --seed --python $(PYTHON) $(VENV); \
	"$$scratch/bin/uv" pip install --quiet --python $(BIN)/python uv
	@touch $@

$(VENV)/.product: pyproject.toml constraints.txt $(VENV)/.python
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(VENV) --constraints constraints.txt --editable .
	@touch $@

$(VENV)/.tools: $(VENV)/.product
	$(BIN)/uv pip install --quiet --python $(VENV) --constraints constraints.txt --editable . --group dev
	@touch $@

# sentence-transformers brings torch and needs other versions of our tools, so it gets an environment of its own.
$(VENV)/.training: $(VENV)/.python
	$(BIN)/uv venv --quiet --allow-existing --python $(VENV) $(VENV)/training
	$(BIN)/uv pip install --quiet --python $(VENV)/training 'sentence-transformers[train]>=6.4,<7'
	@touch $@
