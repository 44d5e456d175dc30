# libFuzzer on each reader. docs/internals/development.md gives the method.
FUZZ_PACKAGES := clang-22 libclang-rt-22-dev llvm-22
FUZZ_CC ?= clang-22
FUZZ_SECONDS ?= 900
FUZZ_JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/*.c) tests/unit/tampering.c)
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link \
	-fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls
# The linker sends each call of NAME to __wrap_NAME, where tests/fuzz has one.
FUZZ_WRAPPED = $(sort $(shell cat tests/fuzz/*.c | grep -o '__wrap_[a-z_]*'))

.PHONY: fuzz fuzzers setup-fuzz

setup-fuzz: setup
	@sh tests/setup.sh $(FUZZ_PACKAGES)

# passwalk itself makes some of the first inputs.
fuzzers: setup-fuzz
	@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_FLAGS)' \
		$(BUILD)/fuzz/fuzzers $(BUILD)/fuzz/passwalk

fuzz: fuzzers
	@python3 tests/fuzz/campaign.py --seconds $(FUZZ_SECONDS) --jobs $(FUZZ_JOBS) $(BUILD)/fuzz $(FUZZERS)

$(BUILD)/fuzzers: $(FUZZ_OBJECTS) $(BUILD)/libpasswalk.a
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(FUZZ_WRAPPED:__wrap_%=-Wl,--wrap=%) $(LDFLAGS) -o $@ $^ \
		$(LIBRARIES)
