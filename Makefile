PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

BENCH ?= ../shared/bench

.PHONY: run test test-postgres lint browser bench-studio

# Roller works without a browser, and says what it then lacks, so a failed install does not stop it.
run: .venv/installed
	-@$(MAKE) --no-print-directory browser
	@exec $(BIN)/roller serve $(ARGS)

test: lint browser
	$(BIN)/pytest $(ARGS)

test-postgres: .venv/installed-dev
	tests/with-postgres $(BIN)/pytest $(or $(ARGS),tests/annotator tests/roller_site/test_postgresql.py)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench-studio: browser
	$(BIN)/python -m benchmarks.studio $(BENCH) $(ARGS)

browser: .venv/installed
	@$(BIN)/python -m learner.utilities.browser || { \
	  [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && \
	  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium && \
	  $(BIN)/python -m learner.utilities.browser; }

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Roller needs Python 3.11 or later: make PYTHON=...")'
	@$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	@echo "Installing Roller and its libraries in .venv" >&2
	@$(PIP) --editable .
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	@$(PIP) --requirement requirements-dev.txt
	@touch $@
