# The checks against real LLVM. Each tests/conformance/check_*.py is one, and takes --quick.
CONFORMANCE_PACKAGES := $(foreach version,14 19 22,clang-$(version) llvm-$(version)) \
	libstb-dev libxxhash-dev csmith libcsmith-dev qemu-user sqlite3 valgrind g++ fonts-dejavu-core \
	$(foreach machine,arm64 riscv64 i386 armhf armel, \
		libc6-dev-$(machine)-cross libgcc-12-dev-$(machine)-cross) \
	$(addprefix binutils-,aarch64-linux-gnu riscv64-linux-gnu i686-linux-gnu arm-linux-gnueabihf \
		arm-linux-gnueabi) chromium git dpkg-dev cmake googletest \
	graphviz librsvg2-bin poppler-utils texlive-latex-recommended texlive-pictures
# The second browser and the sources of the programs that a quick run leaves out.
CONFORMANCE_PACKAGES += $(if $(QUICK),,firefox-esr duktape-dev lzma-dev librust-lua52-sys-dev \
    librust-onig-sys-dev)
CHECKS ?= $(patsubst tests/conformance/check_%.py,%,$(wildcard tests/conformance/check_*.py))

.PHONY: conformance setup-conformance

# After setup-lint if both are wanted, since two installations cannot run at once.
setup-conformance: setup | $(if $(filter lint,$(MAKECMDGOALS)),setup-lint)
	@sh tests/setup.sh $(CONFORMANCE_PACKAGES)

conformance: setup-conformance
	@$(MAKE) $(PARALLEL) all
	@status=0; for check in $(sort $(CHECKS)); do \
		PASSWALK="$(abspath $(BUILD)/passwalk)" CC="$(CC)" CFLAGS="$(CFLAGS)" \
			python3 tests/conformance/check_$$check.py $(if $(QUICK),--quick) || status=1; \
	done; exit $$status
