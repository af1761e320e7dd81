PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint zoo reference

demo: .venv/.has-package
	$(BIN)/python -m mmseg_rgbd demo

test: .venv/.has-extras
	$(BIN)/python -m pytest -q -n 2

lint: .venv/.has-extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

zoo: .venv/.has-package
	$(BIN)/python scripts/write_zoo.py

reference: .venv/.has-package
	$(BIN)/python scripts/write_reference.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-package: TARGET := .
.venv/.has-extras: TARGET := .[dev,mmpretrain]
.venv/.has-package .venv/.has-extras: setup.py pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e "$(TARGET)"
	@$(BIN)/python -c "import cv2" || { \
		echo "OpenCV needs system libraries: apt-get install libgl1 libglib2.0-0"; exit 1; }
	@touch $@
