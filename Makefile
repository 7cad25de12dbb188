PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: reproduce test public lab record lint bench site

reproduce: $(READY)
	$(BIN)/paraphrase-lab run --check --out runs/default

# MiniLM's packages are not in requirements.txt, since some systems have no wheel. Its tests skip without them.
test: $(READY)
	$(BIN)/python -m pytest -n 2 --dist loadfile

public: $(READY)
	$(BIN)/paraphrase-lab run -p groups tatoeba -p documents aesop --out runs/tatoeba-aesop
	$(BIN)/paraphrase-lab run -p groups snow -p documents argrewrite --out runs/snow-argrewrite
	$(BIN)/paraphrase-lab run 01 02 03 04 05 10 -p groups asset --out runs/asset
	$(BIN)/paraphrase-lab run 01 02 03 04 05 10 -p groups staple-pt --out runs/staple-pt
	$(BIN)/paraphrase-lab run 01 02 03 04 05 10 -p groups staple-ko --out runs/staple-ko

lab: $(READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter lab notebooks

record: $(READY)
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[embeddings]"
	$(BIN)/python tools/record.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy lib
	$(BIN)/lint-imports --no-cache

bench: $(READY)
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[bench]"
	$(BIN)/python benchmarks/run.py

site: $(READY)
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[site]"
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning --conf-dir docs --doctree-dir .sphinx_cache . site

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
