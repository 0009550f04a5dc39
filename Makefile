# `make run` and `make test` set up all that they need, in .venv. They need Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
FIREFOX_TESTS := $(addprefix tests/agent/page/browser/,test_asking.py viewer/test_answers.py viewer/test_chat.py viewer/test_formatting.py)
# The tests start many processes, each of which would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-firefox test-model test-live test-windows check check-scripts

run: .venv/for-running
	$(BIN)/python app.py $(ARGS)

test: .venv/for-testing
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

# Playwright 1.66 cannot open a tab in Firefox ESR 153, so these tests get an older one, in a folder of its own.
test-firefox: .venv/for-testing .venv/playwright-for-firefox
	GLASSLOOP_TEST_BROWSER=firefox PYTHONPATH=$(CURDIR)/.venv/playwright-for-firefox $(BIN)/pytest $(FIREFOX_TESTS) $(ARGS)

# These download the embedded model (3.4 GB) and ask it real questions.
test-model: .venv/for-testing
	$(BIN)/pytest -m model $(ARGS)

# These spend a little of each vendor's key that is set.
test-live: .venv/for-testing
	GLASSLOOP_TEST_LIVE=1 $(BIN)/pytest -m live -rs $(ARGS)

# These run on a Windows build of Python, under Wine.
test-windows:
	.ci/wine -m pytest -m 'not model and not live and not browser' --ignore tests/agent/page/browser $(ARGS)

check-scripts:
	npm install --silent --no-package-lock
	npm run --silent check

check: .venv/for-testing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/for-running: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	@touch $@

.venv/for-testing: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[dev]'
	@touch $@ .venv/for-running

.venv/playwright-for-firefox: | $(BIN)/pip
	$(BIN)/pip install --target $@ 'playwright==1.62.*'

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("glassloop needs Python 3.11 or later. Try: make PYTHON=python3.12 run")'
	$(PYTHON) -m venv .venv
