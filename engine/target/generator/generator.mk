# The generator of target descriptions. Only these rules need LLVM's headers.
LLVM_CONFIG ?= llvm-config-22
GENERATOR := $(BUILD)/describe-target
GENERATOR_SOURCES := $(wildcard engine/target/generator/*.cpp)
GENERATOR_FLAGS = -I. $(patsubst -I%,-isystem %,$(shell $(LLVM_CONFIG) --cxxflags)) -Wall -Wextra
FORMER := $(BUILD)/add-former-19 $(BUILD)/add-former-14
TARGETS := x86-64 aarch64 riscv64

DESCRIBE_x86-64 := x86_64-unknown-linux-gnu --cpu=x86-64 --variants=avx,avx512f,avx512vl \
	--no-rewrites='Z[a-z]|Z128|Z256|_ND|_NF|_EVEX|_REV|^MMX_|^K'
DESCRIBE_aarch64 := aarch64-unknown-linux-gnu --other-architectures=arm64ec-pc-windows-msvc \
	--attributes=aarch64_pstate_sm_body:+sme \
	--reserving=reserve-x29:fp,reserve-x30:lr
# LLVM spills a pair with an instruction for RV32, which would store only half of each register.
DESCRIBE_riscv64 := riscv64-unknown-linux-gnu --features=+m,+a,+f,+d,+c --abi=lp64d \
	--other-abis=lp64,lp64f,lp64e --no-spills=RV32

.PHONY: generator targets setup-generator

setup-generator:
	@command -v $(LLVM_CONFIG) > /dev/null && [ -d "$$($(LLVM_CONFIG) --includedir)/llvm" ] && \
		command -v $(CXX) > /dev/null || sh tests/setup.sh g++ llvm-22-dev

generator: $(GENERATOR)

targets: $(addprefix describe-,$(TARGETS))

# By way of another file, so that a failure leaves the old description.
describe-%: $(GENERATOR) $(FORMER)
	$(GENERATOR) --name=$* $(DESCRIBE_$*) > $(BUILD)/$*.new
	@for add in $(FORMER); do \
		$$add $(BUILD)/$*.new > $(BUILD)/$*.more && mv $(BUILD)/$*.more $(BUILD)/$*.new || exit; \
	done
	@mv $(BUILD)/$*.new engine/target/$*.target

$(BUILD)/add-former-%: engine/target/generator/former/main.cpp engine/target/generator/signature.cpp
	@sh tests/setup.sh g++ llvm-$*-dev
	@echo "  CXX $@"
	@$(CXX) -I. $$(llvm-config-$* --cxxflags | sed 's/-I/-isystem /') -std=c++17 -Wall -Wextra \
		$(CXXFLAGS) -o $@ $^ $$(llvm-config-$* --ldflags --libs)

$(GENERATOR): $(GENERATOR_SOURCES:%.cpp=$(BUILD)/%.o)
	@$(CXX) -o $@ $^ $(shell $(LLVM_CONFIG) --ldflags --libs)

$(BUILD)/%.o: %.cpp | setup-generator
	@mkdir -p $(@D)
	@echo "  CXX $<"
	@$(CXX) $(GENERATOR_FLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<
