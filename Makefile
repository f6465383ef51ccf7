PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test lint

demo: $(READY)
	$(BIN)/triple-extraction extract examples/encyclopaedia.txt --format lines

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# mypy reads the package as a wheel lays it out, since the folders here have other names.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build
	$(BIN)/pip install --quiet --no-deps --target build/installed .
	MYPYPATH=build/installed $(BIN)/mypy -p triple_extraction -p triple_extraction_cli
	MYPYPATH=build/installed $(BIN)/mypy benchmarks

$(READY): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
