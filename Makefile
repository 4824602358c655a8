PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Modules are compiled as they are first imported, not all at installation, and must be kept.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint bench

demo: $(VENV)/demo.installed
	$(BIN)/python scripts/demo.py demo

test: $(VENV)/dev.installed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile -m "not slow"

test-slow: $(VENV)/dev.installed
	$(BIN)/python -m pytest -m slow

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src
	$(BIN)/lint-imports

bench: $(VENV)/dev.installed
	$(BIN)/python benchmarks/speed.py $(PHOTOS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[$*]"
	touch $@
