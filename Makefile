PYTHON ?= python3
BIN := .venv/bin
APT_INSTALL = [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq \
	&& DEBIAN_FRONTEND=noninteractive apt-get install -y -qq

.PHONY: run test check browser proxy bench

run: .venv/installed
	$(BIN)/python app.py $(ARGS)

test: check browser proxy
	$(BIN)/pytest -n 2 $(ARGS)

check: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing && ln -sfn ../.. build/typing/tremorlens
	$(BIN)/mypy
	$(BIN)/lint-imports

# Chromium from PATH, else Debian's package when root, else Playwright's own build.
browser: .venv/installed-test
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
	|| { $(APT_INSTALL) chromium; } \
	|| $(BIN)/playwright install chromium

# The test of the deployment guide skips where nginx is absent and cannot be installed.
proxy:
	-@command -v nginx >/dev/null || { $(APT_INSTALL) nginx-light openssl; }

bench: .venv/installed-test build/peers/installed browser
	$(BIN)/python benchmarks/run_all.py $(ARGS)

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

.venv/installed-test: .venv/installed requirements-test.txt
	$(BIN)/pip install --quiet -r requirements-test.txt
	touch $@

# Some peers need versions that Tremorlens cannot use, so they get an environment of their own.
build/peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv build/peers
	build/peers/bin/pip install --quiet -r benchmarks/peers.txt
	touch $@
