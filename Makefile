PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test lint

demo: runs/demo/config.json
	$(BIN)/triple-extraction extract --model runs/demo \
		--text "Grace Hopper was born in New York." \
		--text "Oslo is the capital of Norway."

test: $(READY)
	$(BIN)/pytest

# mypy reads the package as a wheel lays it out, since the folders here have other names.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build
	$(BIN)/pip install --quiet --no-deps --target build/installed .
	MYPYPATH=build/installed $(BIN)/mypy -p triple_extraction -p triple_extraction_cli
	MYPYPATH=build/installed $(BIN)/mypy benchmarks

runs/demo/config.json: | $(READY)
	$(BIN)/triple-extraction train --train examples/facts.csv --output runs/demo \
		--encoder sentence-transformers/all-MiniLM-L6-v2 --epochs 30 --resume

$(READY): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
