PYTHON ?= python3
BIN := .venv/bin
LOWEST ?= build/lowest
TESTS ?= -n auto

.PHONY: demo test test-lowest lint leaderboards

demo: .venv/.user
	$(BIN)/gaitbench run --method alignment3d --method gei --protocol straight-curved

test: .venv/.dev
	$(BIN)/pytest -q -rs -n auto

# TESTS chooses some, as in TESTS=tests/loaders.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(PYTHON) tools/lowest_versions.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/constraints.txt --editable '.[test]'
	$(LOWEST)/bin/pytest -q -rs $(TESTS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Only committed results are removed, so an interrupted run carries on from its own.
leaderboards: .venv/.user
	@test -e "$(CASIA_A)" && test -e "$(CMU)" || { echo "Give CASIA_A=ZIP and CMU=ZIP."; exit 1; }
	git rm --quiet --ignore-unmatch 'leaderboards/*.parquet'
	$(BIN)/python benchmarks/reference.py --casia-a "$(CASIA_A)" --cmu "$(CMU)"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.user: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.user
