PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Modules are compiled as they are first imported, not all at installation, and must be kept.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-oldest lint bench

demo: $(VENV)/demo.installed
	$(BIN)/python scripts/demo.py demo

test: $(VENV)/dev.installed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile -m "not slow"

# The real tools that read our exports each get an environment of their own, of 7 GB in all.
TOOLS ?= .venv-tools
TOOL_label-studio := label-studio==1.23.2
TOOL_ultralytics := ultralytics-opencv-headless==8.4.190 onnx onnxruntime
test-slow: $(VENV)/dev.installed $(TOOLS)/label-studio.installed $(TOOLS)/ultralytics.installed
	VERIGROUND_TOOLS=$(TOOLS) $(BIN)/python -m pytest -m slow

$(TOOLS)/%.installed:
	$(PYTHON) -m venv $(TOOLS)/$*
	$(TOOLS)/$*/bin/python -m pip install --quiet --no-compile $(TOOL_$*)
	touch $@

# The oldest versions that pyproject.toml allows, without PyTorch. It needs uv.
OLDEST ?= .venv-oldest
test-oldest:
	uv venv --quiet --clear --python $(PYTHON) $(OLDEST)
	uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --only-binary :all: \
		--requirements pyproject.toml --extra raw --extra video --extra web
	uv pip freeze --quiet --python $(OLDEST) > $(OLDEST)/versions.txt
	uv pip install --quiet --python $(OLDEST) --constraints $(OLDEST)/versions.txt \
		--editable . httpx hypothesis pytest scikit-image
	$(OLDEST)/bin/python -m pytest tests/test_libraries.py tests/test_media_files.py \
		tests/test_text_files.py

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src
	$(BIN)/lint-imports

test-slow: $(VENV)/smolvlm.installed

bench: $(VENV)/dev.installed $(TOOLS)/ultralytics.installed
	$(BIN)/python benchmarks/speed.py $(PHOTOS) --ultralytics $(TOOLS)/ultralytics/bin/python

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/%.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[$*]"
	touch $@
