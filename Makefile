PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint install constraints

run: install
	$(BIN)/falcon-automl serve $(ARGS)

test: lint
	$(BIN)/pytest $(ARGS)

# Type checking loads the settings, which must not touch the user's own FALCON_HOME.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	FALCON_HOME=.mypy_cache/home $(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m models_zoo.warmup
	touch $@

constraints:
	$(BIN)/pip list --format freeze --exclude falcon-automl --exclude pip --exclude setuptools \
		| sed 's/+.*//' > constraints.txt
