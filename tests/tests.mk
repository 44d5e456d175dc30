# The tests that need no LLVM.
UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter tests/unit/test_%,$(UNIT_SOURCES)))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out tests/unit/test_%,$(UNIT_SOURCES)))
PYTHON_TESTS := $(sort $(wildcard tests/cli/test_*.py tests/screen/test_*.py))
# Starting a sanitized program is slow, so QUICK=1 keeps to the tests in C, those of the readers,
# and two on the screen.
QUICK_SANITIZED := $(foreach name,fuzz_finds input tac bril logs,tests/cli/test_$(name).py) \
	tests/screen/test_prompt.py tests/screen/test_random_keys.py
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: test unit sanitize

test: $(BUILD)/passwalk $(UNIT_TESTS)
	@PASSWALK="$(abspath $(BUILD)/passwalk)" python3 tests/run.py $(UNIT_TESTS) $(PYTHON_TESTS)

unit: $(UNIT_TESTS)
	@python3 tests/run.py $^

# A sanitizer's usual status, 1, is also passwalk's for bad input, which many tests expect.
sanitize: | $(READY)
	@ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
		LSAN_OPTIONS="suppressions='$(CURDIR)/tests/leaks.txt':print_suppressions=0" \
		$(MAKE) $(PARALLEL) BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g1 $(SANITIZERS)' \
		$(if $(QUICK),PYTHON_TESTS='$(QUICK_SANITIZED)') test

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(TEST_SUPPORT) $(BUILD)/libpasswalk.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka
