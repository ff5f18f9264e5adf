# Needs only Python 3.11 or later. Everything else is installed into .venv and .tools when it is first used.

PYTHON ?= python3
SAM_VERSION = $(shell sed -n 's/^SAM_VERSION = "\(.*\)"/\1/p' cli/kodama_cli/deploying/tools.py)
OWN_SAM := .tools/sam/bin/sam
SAM ?= $(or $(shell command -v sam),$(OWN_SAM))
# The checks of the artifacts also borrow the translator from this one's environment.
CHECKED_SAM ?= $(OWN_SAM)
BIN := $(CURDIR)/.venv/bin

export SAM_CLI_TELEMETRY := 0

.PHONY: help install chat demo test test-browser test-artifacts lint build deploy bench pins

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-15s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

install: .venv/.dev ## Create .venv, with the kodama command and the development tools

chat: .venv/.command ## Talk in the terminal; needs no key and no AWS account
	@.venv/bin/kodama chat $(ARGS)

demo: .venv/.command ## Watch signed LINE and Discord requests cross the real handlers
	@.venv/bin/kodama demo $(ARGS)

test: .venv/.dev ## Run the tests
	.venv/bin/pytest -q -n auto --dist worksteal $(ARGS)

test-browser: .venv/.dev ## Test the console in Chromium
	.venv/bin/pytest -q -m browser $(ARGS)

test-artifacts: .venv/.dev $(filter $(OWN_SAM),$(CHECKED_SAM)) ## Run what `sam build` and pip produce
	PATH="$(BIN):$$PATH" SAM="$(abspath $(CHECKED_SAM))" .venv/bin/pytest -q -m artifacts tests/deploy $(ARGS)

lint: .venv/.dev ## Check style, types, imports and the template
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/cfn-lint template.yaml

build: .venv/.dev $(filter $(OWN_SAM),$(SAM)) ## Build the functions and the layer, without Docker
	PATH="$(BIN):$$PATH" "$(SAM)" build

deploy: ## Put Kodama on AWS or upgrade it, and connect the model and the channels
	@scripts/kodama deploy $(ARGS)

bench: .venv/.dev ## Run every benchmark that needs no outside data; about an hour and a half
	@failed=; for script in $$(grep -l '^if __name__' benchmarks/*.py benchmarks/*/*.py); do \
		echo "== $$script"; PATH="$(BIN):$$PATH" python $$script || failed="$$failed $$script"; \
	done; \
	echo "Skipped: recall on public data sets and with embeddings, which need those and a model (docs/recall.md)."; \
	test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }

pins: .venv/.dev ## Rewrite the pinned requirements from pyproject.toml; ARGS=--upgrade takes new releases
	.venv/bin/uv pip compile -q --no-header --no-annotate --universal --python-version 3.11 $(ARGS) \
		pyproject.toml --extra mcp --group dev -o requirements-dev.txt
	.venv/bin/uv pip compile -q --no-header --no-annotate --python-platform aarch64-manylinux_2_34 --python-version 3.13 \
		--group layer -c requirements-dev.txt -o layers/common/requirements.txt
	.venv/bin/uv pip compile -q --no-header --no-annotate --python-platform aarch64-manylinux_2_34 --python-version 3.13 \
		--group web -c requirements-dev.txt -o functions/web/requirements.txt

# Installing writes to standard error, so that `make chat` can be piped.
.venv/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Kodama needs Python 3.11 or later: make PYTHON=python3.13")'
	@$(PYTHON) -m venv .venv >&2

.venv/.command: pyproject.toml requirements-dev.txt | .venv/bin/python
	@echo "Installing Kodama into .venv ..." >&2
	@.venv/bin/python -m pip install -q --disable-pip-version-check -c requirements-dev.txt -e . >&2
	@touch $@

.venv/.dev: .venv/.command
	@echo "Installing the development tools ..." >&2
	@.venv/bin/python -m pip install -q --disable-pip-version-check -r requirements-dev.txt >&2
	@touch $@

# In an environment of its own, since it pins other versions of boto3 and pydantic.
$(OWN_SAM):
	$(PYTHON) -m venv .tools/sam
	.tools/sam/bin/python -m pip install -q --disable-pip-version-check aws-sam-cli==$(SAM_VERSION)
