# Needs only Python 3.11 or later. Each target sets up what it uses in .venv.
PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),.venv/Scripts,.venv/bin)
INSTALLER ?= $(BIN)/python -m pip install
PYTEST := $(BIN)/python -m pytest -q -n auto --dist worksteal

.PHONY: demo test quick lint bench docs

demo: .venv/with-nothing
	$(BIN)/thoughtlog demo

test: .venv/with-test
	$(PYTEST)

quick: .venv/with-test
	$(PYTEST) -m "not slow"

lint: .venv/with-test .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/with-test .venv/with-bench
	$(BIN)/python -m benchmarks

docs: .venv/with-test
	$(BIN)/python -m tests.docs.generate

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/with-%: pyproject.toml .venv/pyvenv.cfg
	$(INSTALLER) --quiet --editable ".$(if $(filter nothing,$*),,[$*])"
	@touch $@
