PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/pip install --quiet --no-compile
# Modules are compiled when first used, and the tests start many interpreters.
unexport PYTHONDONTWRITEBYTECODE
HAS_CHROMIUM = { command -v chromium-headless-shell || command -v chromium \
	|| command -v chromium-browser; } >/dev/null
APT_UPDATE = [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq

# Node comes from a wheel in the test requirements, so nobody has to install it.
NODE_TOOLS := @biomejs/biome@2.6.12 typescript@7.1.2
WITH_NODE = PATH="$(CURDIR)/$(BIN):$(CURDIR)/build/scripts/node_modules/.bin:$$PATH"

.PHONY: run test check check-python check-scripts format debian-browser browser bench

run: .venv/installed
	$(BIN)/python app.py $(ARGS)

test:
	$(MAKE) --jobs=3 check browser
	$(BIN)/pytest -n 3 $(ARGS)

check: check-python check-scripts

check-python: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing && ln -sfn ../.. build/typing/tremorlens
	$(BIN)/mypy
	$(BIN)/lint-imports

check-scripts: build/scripts/installed
	$(WITH_NODE) biome check --error-on-warnings
	$(WITH_NODE) tsc --project assets/js

format: .venv/installed-test build/scripts/installed
	$(BIN)/ruff format .
	$(WITH_NODE) biome check --write

# Chromium from PATH, else Debian's package when root, else Playwright's own build.
browser: debian-browser .venv/installed-test
	@$(HAS_CHROMIUM) || $(BIN)/playwright install chromium

debian-browser: build/nginx
	-@$(HAS_CHROMIUM) || { $(APT_UPDATE) && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
		--no-install-recommends chromium-headless-shell fonts-dejavu-core; }

# Debian's nginx is unpacked here, not installed. Without any nginx, its one test skips.
build/nginx:
	mkdir -p $@
	-@command -v nginx >/dev/null || { $(APT_UPDATE); \
		cd $@ && apt-get download -qq nginx && dpkg-deb --extract nginx_*.deb .; }

bench: .venv/installed-test build/peers/installed browser
	$(BIN)/python benchmarks/run_all.py $(ARGS)

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) -r requirements.txt
	touch $@

.venv/installed-test: .venv/installed requirements-test.txt
	$(PIP_INSTALL) -r requirements-test.txt
	touch $@

build/scripts/installed: Makefile | .venv/installed-test
	$(WITH_NODE) npm install --prefix build/scripts --no-save --no-package-lock --no-audit \
		--no-fund --ignore-scripts $(NODE_TOOLS)
	touch $@

# Some peers need versions that Tremorlens cannot use, so they get an environment of their own.
build/peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv build/peers
	build/peers/bin/pip install --quiet -r benchmarks/peers.txt
	touch $@
