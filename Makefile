PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench sample

demo: .venv/.main
	$(BIN)/symbayes demo

test: .venv/.test
	$(BIN)/pytest -n auto

lint: .venv/.lint .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ONLY)

# The committed sample; it needs TeX and pdftoppm.
sample: .venv/.main
	$(BIN)/symbayes solve height-error --steps error --out reports/sample/height-error.tex
	$(BIN)/symbayes solve height-error --steps error --out reports/height-error.pdf
	pdftoppm -png -r 80 -f 2 -l 2 -singlefile reports/height-error.pdf reports/sample/height-error

.venv/.main: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.%: .venv/.main
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
