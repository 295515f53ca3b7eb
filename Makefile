PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
CONSUMERS ?= .consumers
TEST_WORKERS ?= 2

# The tests start Python a thousand times, and each would compile what it imports afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo demo-languages test test-consumers lint programs

demo: $(INSTALLED)
	$(BIN)/libner annotate examples/collection --db demo.sqlite
	$(BIN)/libner authority add examples/authority.csv --db demo.sqlite
	@for type in PER LOC ORG MISC; do \
		echo; $(BIN)/libner entities --db demo.sqlite --type $$type --limit 5 --links || exit; \
	done

# It downloads the encoder of the model `multi`, 1.1 GB.
demo-languages: $(INSTALLED)
	$(BIN)/libner annotate examples/languages --db demo.sqlite
	@for type in PER LOC ORG; do \
		echo; $(BIN)/libner entities --db demo.sqlite --collection languages --type $$type --limit 5 || exit; \
	done

test: $(INSTALLED) programs
	$(BIN)/pytest --numprocesses=$(TEST_WORKERS) --dist=loadfile --no-loadscope-reorder

test-consumers: $(INSTALLED) programs
	PYTHON=$(BIN)/python tests/consumers/install.sh "$(CONSUMERS)"
	CONSUMERS="$(CONSUMERS)" $(BIN)/pytest tests/consumers

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

programs:
	tests/install-programs.sh

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt pip  # an old one takes twice as long
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
