PYTHON ?= python3
BIN := .venv/bin
LAB_TESTS := tests/webapp tests/system -m "not embedded"

.PHONY: run test test-lab lint install constraints

run: install
	$(BIN)/falcon-automl serve $(ARGS)

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

# The web application's tests again, on servers of PostgreSQL, Redis and S3 that they start.
test-lab: install
	FALCON_TEST_LAB=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(LAB_TESTS) $(ARGS)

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
