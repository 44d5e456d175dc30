// The generator's view of one LLVM back end, and the parts of a description that it writes.
#pragma once

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCContext.h>
#include <llvm/Support/Regex.h>
#include <llvm/Target/TargetMachine.h>

#include <functional>
#include <string>
#include <vector>

using Words = std::vector<std::string>;
// Gives a function its attributes or its calling convention.
using Preparation = std::function<void(llvm::Function &)>;

// An empty function with one block, on which LLVM's hooks can be tried.
class Machine {
  public:
    Machine(const llvm::TargetMachine &target, const std::string &features,
            bool may_realign = false, const Preparation &prepare = nullptr);

    std::string name(llvm::MCRegister physical) const;
    std::string name(const llvm::TargetRegisterClass *register_class) const;
    std::string list(llvm::ArrayRef<llvm::MCPhysReg> members) const; // with runs as first..last
    std::string list(const llvm::BitVector &members) const;
    llvm::Align spill_alignment(const llvm::TargetRegisterClass *register_class) const;
    llvm::BitVector reserved() const;
    std::string with(llvm::StringRef more) const; // its features, and then these
    int new_slot(const llvm::TargetRegisterClass *register_class);

    const llvm::TargetMachine &target;
    const std::string features;

  private:
    llvm::LLVMContext context;
    llvm::Module module;
    llvm::MCContext symbols;
    llvm::Function &source;

  public:
    const llvm::TargetSubtargetInfo &subtarget;
    const llvm::TargetRegisterInfo &registers;
    const llvm::TargetInstrInfo &instructions;
    llvm::MachineFunction function;
    llvm::MachineBasicBlock &block;
};

// The answers of `probe` for 0 to count - 1. LLVM's hooks crash on questions that the compiler
// never asks, so they run in a child process, and a crash gives the empty answer.
Words probe_each(unsigned count, const std::function<std::string(unsigned)> &probe);

// What is reserved in an over-aligned frame that makes a call with arguments on the stack.
llvm::BitVector reserved_when_realigned(const llvm::TargetMachine &target,
                                        const std::string &features, bool variable_sized,
                                        unsigned call_size = 16);
llvm::BitVector frame_pointer(const llvm::TargetMachine &target, const std::string &features);
std::string frame_line(const Machine &machine);

// The same back end for another triple, processor or ABI.
std::unique_ptr<llvm::TargetMachine> retarget(const llvm::TargetMachine &target,
                                              const llvm::Triple &triple, llvm::StringRef processor,
                                              llvm::StringRef abi);

// " key=a,b,c", or nothing if there are no values.
std::string field(const std::string &key, const std::string &values);
std::string field(const std::string &key, const Words &values);

// What may reserve registers, but is in no list that LLVM keeps.
struct Unlisted {
    Words abis, triples;
    Words attributes; // NAME, or NAME:FEATURES for one that needs features
    Words reserving;  // FEATURE:REGISTER
    Words variants;   // FEATURE, or EARLIER+FEATURE
    Words optional;   // features without which more is reserved
    Words architectures;
};

// The features that a variant adds, as in "+a,+b".
std::string features_of_variant(llvm::StringRef variant);

void write_registers(Machine &machine);
void write_opcodes(Machine &machine);
void write_outline(const Machine &machine);
void write_variants(Machine &machine, const Unlisted &unlisted, const llvm::Regex &unfit);
void write_rules(Machine &machine, const Unlisted &unlisted);
void write_rewrites(Machine &machine, const llvm::Regex &skipped);

// Whether spilling the class asks for a stack object whose size depends on the vector length.
std::vector<bool> find_scalable_classes(Machine &machine);
