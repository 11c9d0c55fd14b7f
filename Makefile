PYTHON ?= python3
# `make run HOST=0.0.0.0 PORT=9000`. Not from the environment, where shells keep the machine's name in HOST.
HOST :=
PORT :=
BIN := .venv/bin
NPM_BIN := node_modules/.bin
SDK := clients/javascript
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# Bytecode is written whatever the environment says, since dozens of processes load the same code.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q --disable-plugin-autoload -p xdist -p hypothesispytest \
	--dist loadfile --no-loadscope-reorder

.PHONY: run demo test quick lint format openapi reasons clients promises eval chaos bench

run: .venv/.run  ## Serve the API and the web client
	$(BIN)/parlour serve$(if $(HOST), --host $(HOST))$(if $(PORT), --port $(PORT))

demo: .venv/.run  ## Play the three games over HTTP
	$(BIN)/parlour demo

# One more than two cores, since tests also wait. Each further one loads everything again.
test: WORKERS ?= 3
test: .venv/.dev  ## Run every test
	$(PYTEST) -n $(WORKERS) $(ARGS)

quick: WORKERS ?= 2
quick: .venv/.dev  ## Run the tests of tests/quick.txt, with no PostgreSQL, browser, npm or child process
	CONFORMANCE_GAMES=2 $(PYTEST) -n $(WORKERS) --quick @tests/quick.txt $(ARGS)

lint: .venv/.dev node_modules/.dev  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(NPM_BIN)/eslint .
	node scripts/check_page_types.mjs
	rm -rf build/sdk-types
	$(NPM_BIN)/tsc --project $(SDK) --outDir build/sdk-types
	@diff -r build/sdk-types $(SDK)/types || { echo "$(SDK)/types is out of date: run make format"; exit 1; }

format: .venv/.dev node_modules/.dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .
	$(NPM_BIN)/eslint --fix .
	rm -rf $(SDK)/types
	$(NPM_BIN)/tsc --project $(SDK)

openapi: .venv/.run  ## Write the contract from the code
	$(BIN)/python scripts/print_openapi.py > openapi/openapi.json.new
	mv openapi/openapi.json.new openapi/openapi.json
	$(BIN)/python scripts/write_sdk_types.py

reasons: .venv/.run  ## Write docs/building/reasons.md from the code
	$(BIN)/python scripts/reasons.py

TOOLS := build/clients
clients: .venv/.dev $(TOOLS)/.installed $(if $(ALL),$(TOOLS)/conda)  ## Generate clients and run them. ALL=1 adds Kotlin, Dart and two more generators
	ALL=$(ALL) $(PYTEST) --tb=short tests/generated/check_clients.py $(ARGS)

$(TOOLS)/.installed: tests/generated/requirements.txt $(wildcard tests/generated/*.json)
	$(PYTHON) -m venv $(TOOLS)/venv
	$(TOOLS)/venv/bin/pip install --quiet --disable-pip-version-check --requirement tests/generated/requirements.txt
	cp tests/generated/*.json $(TOOLS)
	cd $(TOOLS) && npm install --silent --prefer-offline --ignore-scripts --no-package-lock --no-audit --no-fund --no-update-notifier
	@touch $@

$(TOOLS)/conda:
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge kotlin=2.3.20 dart-sdk=3.12.1

# The commit or tag of an earlier release. This one is 1.0.0.
RELEASE := 4fd42af
RELEASE_FOLDER := build/releases/$(RELEASE)
promises: .venv/.dev $(RELEASE_FOLDER)/.installed  ## Run an earlier release's programs and database against this code
	RELEASE_FOLDER=$(RELEASE_FOLDER) $(PYTEST) --tb=short tests/release/check_promises.py $(ARGS)

$(RELEASE_FOLDER)/.installed:
	mkdir -p $(@D)
	git archive --output $(@D).tar $(RELEASE)
	tar -xf $(@D).tar -C $(@D)
	$(MAKE) -C $(@D) .venv/.dev
	@touch $@

eval: .venv/.run  ## Measure the judge and the word bots: make eval PAIRS=folder
	$(BIN)/python bench/judge_eval.py $(PAIRS)
	$(BIN)/python bench/judge_eval.py --deck
	$(BIN)/python bench/notes_eval.py
	$(BIN)/python bench/bots_eval.py

chaos: .venv/.dev  ## Kill and freeze servers and lock rows under load, and prove that no move was lost
	$(BIN)/python -m tests.chaos $(ARGS)

bench: .venv/.dev  ## Measure beside boardgame.io: make bench ARGS="--json out.json"
	$(BIN)/python -m bench $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Parlour needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	@touch $@ .venv/.run

node_modules/.dev: package.json
	npm install --loglevel error --no-package-lock --ignore-scripts --no-audit --no-fund --prefer-offline
	@touch $@
