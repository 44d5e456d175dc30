# Formatting, warnings and static checks. A C file is checked again only when it changes.
LINT_PACKAGES := clang-format-14 clang-tidy-14 shellcheck flake8 mypy

find_files = $(sort $(shell find engine db tui tests -name '*.$(1)'))
FORMATTED = $(foreach suffix,c h cpp,$(call find_files,$(suffix)))
TYPED_PYTHON = $(filter-out tests/cli/% tests/screen/%,$(call find_files,py))
TIDIED := $(patsubst %.c,$(BUILD)/%.tidy,$(SOURCES) $(UNIT_SOURCES))

.PHONY: lint format setup-lint lint-c lint-format lint-shell lint-python

setup-lint: setup
	@sh tests/setup.sh $(LINT_PACKAGES)

lint: setup-lint
	@$(MAKE) $(PARALLEL) --keep-going --output-sync BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror' \
		lint-format lint-shell lint-python lint-c
	@echo "lint: clean"

format: setup-lint
	@clang-format-14 -i $(FORMATTED)

lint-format:
	@clang-format-14 --dry-run --Werror $(FORMATTED)

lint-shell:
	@shellcheck .ci/run samples/source/compile.sh $(call find_files,sh)

lint-python:
	@flake8 $(call find_files,py)
	@mypy --strict --no-error-summary --cache-dir=$(BUILD)/mypy $(TYPED_PYTHON)

lint-c: $(TIDIED)

# The object brings the compiler's warnings and the header dependencies; clang-tidy adds clang's.
$(BUILD)/%.tidy: $(BUILD)/%.o .clang-tidy
	@clang-tidy-14 --quiet $*.c -- $(COMPILE_FLAGS) -fno-caret-diagnostics
	@touch $@
