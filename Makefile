PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
TORCH := $(shell grep '^torch==' requirements.txt)

.PHONY: install demo test test-long bench lint lock cluster

install: .venv/installed

demo: install
	$(BIN)/tocsin demo

test: install
	$(BIN)/pytest -n 2 --dist loadfile -m 'not long'

test-long: install
	$(BIN)/pytest -n 2 --dist loadfile -m long $(TESTS)

# docs/benchmarks.md describes TOCSIN_DATA and ONLY.
bench: install
	@$(BIN)/python -m benchmarks $(ONLY)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

cluster: .env config/tocsin.toml
	docker compose up --build --wait
	@echo "Airflow: http://127.0.0.1:8080  MLflow: http://127.0.0.1:5000  Login: admin, with TOCSIN_PASSWORD from .env"

.env:
	umask 077; for name in PASSWORD SECRET POSTGRES_PASSWORD REDIS_PASSWORD S3_SECRET; do \
		echo "TOCSIN_$$name=$$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"; done > $@

# The containers' user has to read these, so they hold no secret.
config/tocsin.toml:
	install -d -m 755 config
	install -m 644 cluster/tocsin.toml $@

# On Linux the usual torch brings gigabytes of GPU libraries, so PyTorch's CPU build goes in first, if it can be had.
# TORCH= skips this, for a GPU.
.venv/installed: requirements.txt pyproject.toml .python-version
	@$(PYTHON) -c '' || { echo "Tocsin needs Python $$(cat .python-version). Install it, or name it with PYTHON=."; exit 1; }
	test "$$($(BIN)/python -V 2>/dev/null)" = "$$($(PYTHON) -V)" || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet $(shell grep '^uv==' requirements.txt)
	test -z "$(TORCH)" || test "$$(uname)" != Linux \
		|| $(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --torch-backend cpu $(TORCH) \
		|| echo "Installing torch's default build instead."
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -e .
	touch $@

# After a change to the dependencies: install them, then pin what is installed, apart from torch's GPU libraries.
lock:
	$(BIN)/uv pip freeze --quiet --python $(BIN)/python --exclude-editable --exclude pip \
		| sed 's/+cpu$$//' | grep -vE '^(nvidia-|cuda-|triton=)' > requirements.txt
