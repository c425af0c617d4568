PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-lab lint install constraints

run: install
	$(BIN)/falcon-automl serve $(ARGS)

# The system tests keep both cores busy by themselves.
test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/system -m "not slow"
	$(BIN)/pytest tests/system -m "not slow"

# The slow tests, and then the web application's again on PostgreSQL, Redis and S3.
test-lab: install
	$(BIN)/pytest --numprocesses 2 tests/search -m slow
	$(BIN)/pytest tests/system -m slow
	FALCON_TEST_LAB=1 $(BIN)/pytest tests/webapp tests/system -m "not embedded"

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
