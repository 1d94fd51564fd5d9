PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --prefer-binary --no-compile \
  --constraint requirements-lock.txt

# Under `make -j` the installs take turns, as apt refuses a second one.
APT := DEBIAN_FRONTEND=noninteractive flock /var/lib/apt apt-get -qq
APT_INSTALL := [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && $(APT) update && $(APT) install -y

# The libraries for development are compiled as they are first imported, since most of their modules never are.
unexport PYTHONDONTWRITEBYTECODE

BENCH ?= ../shared/bench

.PHONY: run test test-postgres lint lock browser firefox bench-studio bench bench-floor trials

# Roller works without a browser, and says what it then lacks, so a failed install does not stop it.
run: .venv/installed
	-@$(MAKE) --no-print-directory browser
	@exec $(BIN)/roller serve $(ARGS)

# Tests wait for servers and browsers a third of the time, so three processes suit even two cores.
test: lint browser firefox
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(ARGS)

# Those that store, query and lock; the rest of tests/annotator spends its time on learning and crawling.
ON_POSTGRES := tests/roller_site/test_postgresql.py tests/manual/test_deployment.py \
  $(addprefix tests/annotator/,api test_annotations.py test_jobs.py \
  test_people.py test_results.py test_slots.py test_stored_passwords.py \
  test_versions.py runs/test_changes.py runs/test_setup.py runs/test_webhooks.py)

test-postgres: .venv/installed-dev browser
	tests/with-postgres $(BIN)/pytest $(or $(ARGS),$(ON_POSTGRES))

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev .venv/peers/installed
	$(BIN)/python -m benchmarks.extraction $(BENCH) .venv/peers/bin/python $(ARGS)
	$(BIN)/python -m benchmarks.growth

# A quick form of the bench, with floors a little under what it gives.
SCORE := $(BIN)/python -B $(BENCH)/score.py --tool $(BIN)/roller --test 10 --splits 1 --jobs 2

bench-floor: .venv/installed
	$(SCORE) $(BENCH)/sites --min-f1 0.99 --min-precision 0.995 --min-record-f1 0.97
	$(SCORE) $(BENCH)/sites --train 2 --begun 1 --min-f1 0.99 --min-precision 0.995 --min-record-f1 0.97
	$(SCORE) $(BENCH)/lists --min-f1 0.99 --min-precision 0.995 --min-record-f1 0.97

# The peers need older libraries than Roller does, and scrapely builds only with its stale C files made anew.
.venv/peers/installed: | $(BIN)/python
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet autoscraper==1.1.14 mlscraper==1.0.0rc3 beautifulsoup4==4.12.3 "lxml<6" "w3lib<2" \
	  "cython<3" numpy six setuptools wheel selectolax
	cd $(@D) && bin/pip download --quiet --no-deps --no-binary :all: --no-build-isolation scrapely==0.14.1 && \
	  tar -xf scrapely-0.14.1.tar.gz && find scrapely-0.14.1 -name '*.c' -delete && \
	  CYTHONIZE=1 bin/pip install --quiet --no-build-isolation ./scrapely-0.14.1
	touch $@

bench-studio: browser
	$(BIN)/python -m benchmarks.studio $(BENCH) $(ARGS)

trials: .venv/installed-dev browser
	set -e; for trial in kills chromium_crashes limits fuzzing sizes crowd; do $(BIN)/python -m benchmarks.$$trial; done

browser: .venv/installed
	@$(BIN)/python -m learner.utilities.browser || { $(APT_INSTALL) chromium && $(BIN)/python -m learner.utilities.browser; }

# One test goes through the app in Firefox, and says so if there is none.
firefox:
	-@command -v firefox-esr >/dev/null || command -v firefox >/dev/null || { $(APT_INSTALL) --no-install-recommends firefox-esr; }

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Roller needs Python 3.11 or later: make PYTHON=...")'
	@$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

# One lock for every system and Python. Versions that are in it stay, unless ARGS is --upgrade.
lock: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make lock" \
	  requirements.txt requirements-dev.txt --output-file requirements-lock.txt $(ARGS)

# pip would also compile the tests that the libraries ship, which takes 80 MB.
.venv/installed: pyproject.toml requirements.txt requirements-lock.txt | $(BIN)/python
	@echo "Installing Roller and its libraries in .venv" >&2
	@$(PIP) --editable .
	@$(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib annotator learner roller_site || true
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	@$(PIP) --requirement requirements-dev.txt
	@touch $@
