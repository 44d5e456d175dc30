# The generator of target descriptions. Only these rules need LLVM's headers.
LLVM_CONFIG ?= llvm-config-22
GENERATOR := $(BUILD)/describe-target
GENERATOR_SOURCES := $(wildcard engine/target/generator/*.cpp)
GENERATOR_FLAGS = -I. $(patsubst -I%,-isystem %,$(shell $(LLVM_CONFIG) --cxxflags)) -Wall -Wextra
FORMER := $(BUILD)/add-former-19 $(BUILD)/add-former-14
TARGETS := x86-64 i386 aarch64 arm riscv64 riscv32 amdgpu

X86 := --variants=avx,avx512f,avx512vl --no-rewrites='Z[a-z]|Z128|Z256|_ND|_NF|_EVEX|_REV|^MMX_|^K'
DESCRIBE_x86-64 := x86_64-unknown-linux-gnu --cpu=x86-64 $(X86) \
	--architectures=x86_64,x86_64h,amd64 --line='clues x86-64 gr64 rsp rdi rax'
DESCRIBE_i386 := i686-unknown-linux-gnu --cpu=pentium4 $(X86) --architectures=i386,i486,i586,i686 \
	--line='clues i386 ADJCALLSTACKDOWN32 CALLpcrel32 MOVPC32r RET32 RETL'
LIKE_i386 := x86-64
# MRS is said to write the flags because a few system registers do. LLVM puts those that do not,
# such as the thread pointer's, where the flags are live.
DESCRIBE_aarch64 := aarch64-unknown-linux-gnu --other-architectures=arm64ec-pc-windows-msvc \
	--attributes=aarch64_pstate_sm_body:+sme --reserving=reserve-x29:fp,reserve-x30:lr \
	--architectures=aarch64,arm64,arm64e,arm64ec --line='clues aarch64 nzcv RET_ReallyLR gpr64common' \
	--line='mark nominal-defs MRS'
ARM_VERSIONS := v4 v4t v5 v5t v5e v5te v5tej v6 v6j v6k v6kz v6l v6t2 v6m v6sm v7 v7a v7l v7ve v7r v7m \
	v7em v7k v7s v8 v8a v8l v8r v8m.base v8m.main v8.1m.main v9 v9a \
	$(foreach minor,1 2 3 4 5 6 7 8 9,v8.$(minor)a) $(foreach minor,1 2 3 4 5 6 7,v9.$(minor)a)
# Systems are tried in ARM mode, which Windows lacks.
DESCRIBE_arm := arm-unknown-linux-gnueabihf --features=+neon --optional=d32 \
	--variants=thumb-mode,thumb-mode+thumb2 --other-abis=apcs-gnu --reserving=rwpi:r9,ropi-rwpi:r9 \
	$(addprefix --architectures=,$(foreach mode,arm thumb,$(mode) $(ARM_VERSIONS:%=$(mode)%))) \
	--line='when system=windows,win32,mingw if-framed=r11,r10_r11' \
	--line='clues thumb2 t2B t2Bcc t2MOVi t2ADDri t2LDRi12 t2STRi12' \
	--line='clues thumb1 tBcc tMOVi8 tLDRi tBX_RET' --line='clues arm BX_RET MOVi LDRi12 STRi12'
# LLVM spills a pair with an instruction for RV32, which would store only half of each register.
DESCRIBE_riscv64 := riscv64-unknown-linux-gnu --features=+m,+a,+f,+d,+c --abi=lp64d \
	--other-abis=lp64,lp64f,lp64e --no-spills=RV32 \
	--architectures=riscv64 --line='clues riscv64 ADDIW ADDW'
# Without D, since LLVM refuses ilp32e beside it.
DESCRIBE_riscv32 := riscv32-unknown-linux-gnu --features=+m,+a,+f,+c --abi=ilp32f \
	--other-abis=ilp32,ilp32d,ilp32e --no-spills=RV32 --architectures=riscv32
LIKE_riscv32 := riscv64
DESCRIBE_amdgpu := amdgcn-amd-amdhsa --cpu=gfx900 --outline \
	--architectures=amdgcn --line='clues amdgpu vgpr_32 vgpr0 S_ENDPGM'

.PHONY: generator targets setup-generator

setup-generator:
	@command -v $(LLVM_CONFIG) > /dev/null && [ -d "$$($(LLVM_CONFIG) --includedir)/llvm" ] && \
		command -v $(CXX) > /dev/null || sh tests/setup.sh g++ llvm-22-dev

generator: $(GENERATOR)

targets: $(addprefix describe-,$(TARGETS))

# By way of another file, so that a failure leaves the old description.
describe-%: $(GENERATOR) $(FORMER)
	$(GENERATOR) --name=$* $(DESCRIBE_$*) > $(BUILD)/$*.new
	@for add in $(if $(filter --outline,$(DESCRIBE_$*)),,$(FORMER)); do \
		$$add $(BUILD)/$*.new > $(BUILD)/$*.more && mv $(BUILD)/$*.more $(BUILD)/$*.new || exit; \
	done
	@$(if $(LIKE_$*),python3 engine/target/generator/share.py engine/target/$(LIKE_$*).target,cat) \
		< $(BUILD)/$*.new > $(BUILD)/$*.more
	@mv $(BUILD)/$*.more engine/target/$*.target

describe-i386: describe-$(LIKE_i386)
describe-riscv32: describe-$(LIKE_riscv32)

$(BUILD)/add-former-%: engine/target/generator/former/main.cpp engine/target/generator/signature.cpp
	@sh tests/setup.sh g++ llvm-$*-dev
	@mkdir -p $(@D)
	@echo "  CXX $@"
	@$(CXX) -I. $$(llvm-config-$* --cxxflags | sed 's/-I/-isystem /') -std=c++17 -Wall -Wextra \
		$(CXXFLAGS) -o $@ $^ $$(llvm-config-$* --ldflags --libs)

$(GENERATOR): $(GENERATOR_SOURCES:%.cpp=$(BUILD)/%.o)
	@$(CXX) -o $@ $^ $(shell $(LLVM_CONFIG) --ldflags --libs)

$(BUILD)/%.o: %.cpp | setup-generator
	@mkdir -p $(@D)
	@echo "  CXX $<"
	@$(CXX) $(GENERATOR_FLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<
