# Formatting, warnings and static checks. A C file is checked again only when it changes.
LINT_PACKAGES := clang-format-14 clang-tidy-14 shellcheck flake8 mypy npm

find_files = $(sort $(shell find engine db tui tests -name '*.$(1)'))
FORMATTED = $(foreach suffix,c h cpp,$(call find_files,$(suffix)))
TYPED_PYTHON = $(filter-out tests/cli/% tests/screen/%,$(call find_files,py))
TIDIED := $(patsubst %.c,$(BUILD)/%.tidy,$(SOURCES) $(UNIT_SOURCES) \
	$(wildcard tests/bench/*.c tests/fuzz/*.c))
LINT_BUILD ?= $(BUILD)/lint
VIEWER := tui/export/html/viewer
NODE_TOOLS := $(BUILD)/node
PRETTIER = $(NODE_TOOLS)/node_modules/.bin/prettier --log-level warn --print-width 100 \
	--tab-width 4 $(wildcard $(VIEWER)/*.js $(VIEWER)/*.css)

.PHONY: lint format setup-lint lint-c lint-format lint-includes lint-shell lint-python lint-javascript

setup-lint: setup
	@sh tests/setup.sh $(LINT_PACKAGES)
	@$(MAKE) $(NODE_TOOLS)/installed

$(NODE_TOOLS)/installed: $(wildcard tests/javascript/package*.json)
	@mkdir -p $(@D)
	@cp $^ $(@D)
	@cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

lint: setup-lint
	@$(MAKE) $(PARALLEL) --keep-going --output-sync BUILD=$(LINT_BUILD) CFLAGS='-O2 -Werror' \
		NODE_TOOLS=$(NODE_TOOLS) lint-format lint-includes lint-shell lint-python lint-javascript lint-c
	@echo "lint: clean"

format: setup-lint
	@clang-format-14 -i $(FORMATTED)
	@$(PRETTIER) --write

lint-format:
	@clang-format-14 --dry-run --Werror $(FORMATTED)

lint-includes:
	@python3 tests/includes.py
	@python3 tests/type_names.py

lint-shell:
	@shellcheck .ci/run samples/source/compile.sh $(call find_files,sh)

lint-python:
	@flake8 $(call find_files,py)
	@mypy --strict --no-error-summary --cache-dir=$(BUILD)/mypy $(TYPED_PYTHON)

lint-javascript: $(NODE_TOOLS)/installed
	@$(PRETTIER) --check
	@NODE_PATH=$(abspath $(NODE_TOOLS))/node_modules $(NODE_TOOLS)/node_modules/.bin/eslint \
		--config tests/javascript/eslint.config.cjs --max-warnings 0 $(VIEWER)
	@$(NODE_TOOLS)/node_modules/.bin/tsc --checkJs --project tests/javascript

lint-c: $(TIDIED)

# The object brings the compiler's warnings and the header dependencies; clang-tidy adds clang's.
$(BUILD)/%.tidy: $(BUILD)/%.o .clang-tidy
	@clang-tidy-14 --quiet $*.c -- $(COMPILE_FLAGS) -fno-caret-diagnostics
	@touch $@
