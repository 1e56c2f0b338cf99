PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check --constraint constraints.txt
export DO_NOT_TRACK := 1
# Only what is imported gets compiled, and the tests start hundreds of processes that should not each do that again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint

# The demo keeps its cache and its engine apart from the user's own.
demo: export HYBRIDFLOW_HOME := $(CURDIR)/$(VENV)/demo-home
demo: $(VENV)/.product
	$(BIN)/hybridflow ask --repo examples/tracker "How does a comment end up as an email?"
	@echo
	@echo "To see the run:     HYBRIDFLOW_HOME='$(HYBRIDFLOW_HOME)' $(BIN)/hybridflow ui"
	@echo "To stop the engine: HYBRIDFLOW_HOME='$(HYBRIDFLOW_HOME)' $(BIN)/hybridflow engine stop"

test: $(VENV)/.tools
	$(BIN)/pytest --numprocesses 3 --maxschedchunk 1

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "hybridflow needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

# uv is five times as quick, but it does not read pip's settings, which may name the only index in reach.
$(VENV)/.tools: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[test,lint]' \
		|| $(INSTALL) --editable '.[test,lint]'
	@touch $@
