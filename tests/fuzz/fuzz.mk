# libFuzzer on each reader. docs/internals/development.md gives the method.
FUZZ_PACKAGES := clang-22 libclang-rt-22-dev llvm-22
FUZZ_CC ?= clang-22
FUZZ_SECONDS ?= 600
FUZZ_SOURCES := $(sort $(wildcard tests/fuzz/*.c))
FUZZERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(filter tests/fuzz/fuzz_%,$(FUZZ_SOURCES)))
FUZZ_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out tests/fuzz/fuzz_%,$(FUZZ_SOURCES)))
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link \
	-fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls
# What confine.c and shared_targets.c stand in for.
FUZZ_WRAPPED := process_run file_read file_write_whole module_open edit_commands recovery_take \
	target_built_in target_free

.PHONY: fuzz fuzzers setup-fuzz

setup-fuzz: setup
	@sh tests/setup.sh $(FUZZ_PACKAGES)

fuzzers: setup-fuzz
	@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_FLAGS)' \
		$(FUZZERS:%=$(BUILD)/fuzz/fuzz_%)

fuzz: fuzzers
	@python3 tests/fuzz/campaign.py $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZERS)

$(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(FUZZ_SUPPORT) $(BUILD)/libpasswalk.a
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(FUZZ_WRAPPED:%=-Wl,--wrap=%) $(LDFLAGS) -o $@ $^ $(LIBRARIES)
