BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := ncursesw readline sqlite3 yaml-0.1
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla

# Expanded late, so that `make setup run` asks pkg-config after the packages are there.
COMPILE_FLAGS = -std=c11 -D_XOPEN_SOURCE=700 -I. $(WARNINGS) \
	$(filter-out -D_XOPEN_SOURCE%,$(shell pkg-config --cflags $(PACKAGES)))
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lm

SOURCES := $(sort $(shell find engine db tui -name '*.c'))
EMBEDDED := $(sort $(wildcard engine/target/*.target samples/* db/*.sql))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out tui/main.c,$(SOURCES))) $(BUILD)/embedded.o
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/unit/test_*.c)))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))

.PHONY: all unit clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/passwalk

$(BUILD)/passwalk: $(BUILD)/tui/main.o $(BUILD)/libpasswalk.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/libpasswalk.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The folders are listed so that removing a file rebuilds too.
$(BUILD)/embedded.o: engine/base/embed.sh $(EMBEDDED) $(wildcard samples engine/target)
	@mkdir -p $(@D)
	@echo "  EMBED $(words $(EMBEDDED)) files"
	@sh engine/base/embed.sh $(EMBEDDED) > $(@:.o=.c)
	@$(CC) -I. $(CFLAGS) -c -o $@ $(@:.o=.c)

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(TEST_SUPPORT) $(BUILD)/libpasswalk.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit 1; done

include engine/target/generator/generator.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
