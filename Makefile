# make setup        install what building and testing need
# make run          open the interface on the samples
# make install      install under PREFIX (/usr/local), inside DESTDIR; `make uninstall` undoes it
# make dist         write a source archive in build/; `make deb` writes a Debian package
# make test         the tests that need no LLVM; `make unit` runs only those written in C
# make sanitize     the same, under the address and undefined-behaviour sanitizers
# make lint         formatting, warnings and static checks; `make format` mends the first
# make conformance  the checks against real LLVM; QUICK=1 runs a small, fixed part
# make fuzz         run each fuzzer for FUZZ_SECONDS
# make bench        measure speed and memory beside llc
# make samples      compile the samples' MIR anew; needs LLVM 22
# make picture      draw the README's picture anew; needs LLVM 22
# make targets      write the target descriptions anew

BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := ncursesw readline sqlite3 yaml-0.1 libutf8proc zlib
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
DEBIAN_PACKAGES := gcc libc6-dev pkg-config libncurses-dev libreadline-dev libsqlite3-dev \
	libyaml-dev libutf8proc-dev zlib1g-dev libcmocka-dev python3 tmux zsh groff-base

MAKEFLAGS += --no-print-directory
# For a make within make, unless the user chose a number of jobs.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

# In `make -j setup run`, nothing is compiled until the packages are there. For the same reason
# pkg-config is asked late.
READY := $(filter setup,$(MAKECMDGOALS))
# Without its own macro macOS hides what POSIX 2008 lacks, such as SIGWINCH.
COMPILE_FLAGS = -std=c11 -D_XOPEN_SOURCE=700 -D_DARWIN_C_SOURCE -I. $(WARNINGS) \
	$(filter-out -D_XOPEN_SOURCE%,$(shell pkg-config --cflags $(PACKAGES)))
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lm

WATCHER_SOURCES := $(wildcard engine/llvm/watcher/*.c)
SOURCES := $(sort $(shell find engine db tui -name '*.c'))
EMBEDDED := $(sort $(wildcard engine/target/*.target samples/*.* db/store/*.sql \
	tui/export/beamer/*.tex $(addprefix tui/export/html/viewer/*.,html css js)))
MAINS := tui/app/main.c tui/app/packaging/fill.c
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(MAINS) $(WATCHER_SOURCES),$(SOURCES))) \
	$(BUILD)/embedded.o

.PHONY: all setup run samples picture clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/passwalk

setup:
	@sh tests/setup.sh $(DEBIAN_PACKAGES)

run: $(BUILD)/passwalk
	@$(BUILD)/passwalk

samples:
	sh samples/source/compile.sh

# Why LLVM 22 reloads `e`: the keys $, down and w.
picture: $(BUILD)/passwalk
	PASSWALK_CLANG=clang-22 $< --llvm samples/source/25-pressure.c --target x86-64 -c 'goto end' \
		-c 'why 864' -c 'export docs/screen.svg size 112x34' >/dev/null

clean:
	rm -rf $(BUILD)

# link-flags lets a test build the architecture page's example into the program.
$(BUILD)/passwalk: $(BUILD)/tui/app/main.o $(BUILD)/libpasswalk.a
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)
	@printf '%s\n' '$(CC) $(COMPILE_FLAGS) $(CFLAGS) $(LDFLAGS)' '$(LIBRARIES)' >$(BUILD)/link-flags

$(BUILD)/libpasswalk.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/%.o: %.c | $(READY)
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(COMPILE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# llc loads this, so it takes none of the flags that are for passwalk, such as a sanitizer's.
$(BUILD)/watcher.so: $(wildcard engine/llvm/watcher/*) | $(READY)
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(CC) $(COMPILE_FLAGS) -O2 -fPIC -fvisibility=hidden -shared -s -o $@ $(WATCHER_SOURCES) -ldl

ifeq ($(shell uname),Linux)
$(BUILD)/engine/llvm/watch.o: $(BUILD)/watcher.so
$(BUILD)/engine/llvm/watch.o: override CPPFLAGS += -Wa,-I$(BUILD)
endif

# The folders are listed so that removing a file rebuilds too.
$(BUILD)/embedded.o: engine/base/embed.sh $(EMBEDDED) $(wildcard samples/. engine/target tui/export/html/viewer) | $(READY)
	@mkdir -p $(@D)
	@echo "  EMBED $(words $(EMBEDDED)) files"
	@sh engine/base/embed.sh $(EMBEDDED) > $(@:.o=.c)
	@$(CC) -I. $(CFLAGS) -c -o $@ $(@:.o=.c)

include engine/target/generator/generator.mk tui/app/packaging/packaging.mk
include tests/tests.mk tests/lint.mk tests/conformance/conformance.mk tests/bench/bench.mk
include tests/fuzz/fuzz.mk

-include $(shell find $(addprefix $(BUILD)/,engine db tui tests) -name '*.d' 2>/dev/null)
