#include "engine/target/generator/machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/TargetRegistry.h>

#include <cstdio>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

static Function &new_function(Module &module, const TargetMachine &target,
                              const std::string &features, bool may_realign,
                              const Preparation &prepare) {
    module.setDataLayout(target.createDataLayout());
    module.setTargetTriple(target.getTargetTriple());
    FunctionType *type = FunctionType::get(Type::getVoidTy(module.getContext()), false);
    Function *function = Function::Create(type, Function::ExternalLinkage, "probe", module);
    function->addFnAttr("target-features", features);
    if (!may_realign)
        function->addFnAttr("no-realign-stack");
    if (prepare)
        prepare(*function);
    return *function;
}

Machine::Machine(const TargetMachine &target, const std::string &features, bool may_realign,
                 const Preparation &prepare)
    : target(target), features(features), module("probe", context),
      symbols(target.getTargetTriple(), target.getMCAsmInfo(), target.getMCRegisterInfo(),
              target.getMCSubtargetInfo()),
      source(new_function(module, target, features, may_realign, prepare)),
      subtarget(*target.getSubtargetImpl(source)), registers(*subtarget.getRegisterInfo()),
      instructions(*subtarget.getInstrInfo()), function(source, target, subtarget, symbols, 0),
      block(*function.CreateMachineBasicBlock()) {
    function.initTargetMachineFunctionInfo(subtarget);
    function.push_back(&block);
    // While this is unknown, a back end may keep a frame pointer to be safe.
    function.getFrameInfo().setMaxCallFrameSize(0);
    function.getRegInfo().freezeReservedRegs();
}

std::string Machine::name(MCRegister physical) const {
    return physical ? StringRef(registers.getName(physical)).lower() : "noreg";
}

std::string Machine::name(const TargetRegisterClass *register_class) const {
    return StringRef(registers.getRegClassName(register_class)).lower();
}

std::string Machine::list(ArrayRef<MCPhysReg> members) const {
    Words runs;
    for (size_t first = 0; first < members.size();) {
        size_t last = first;
        while (last + 1 < members.size() && members[last + 1] == members[last] + 1)
            last++;
        if (last < first + 2)
            last = first;
        runs.push_back(name(members[first]) + (last > first ? ".." + name(members[last]) : ""));
        first = last + 1;
    }
    return join(runs, ",");
}

std::string Machine::list(const BitVector &members) const {
    std::vector<MCPhysReg> numbers;
    for (unsigned member : members.set_bits())
        if (member)
            numbers.push_back(member);
    return list(numbers);
}

// The public accessor insists that a class has an alignment, and some have none.
struct ClassSizes : TargetRegisterInfo {
    static unsigned alignment(const TargetRegisterInfo &info, const TargetRegisterClass &members) {
        return (info.*&ClassSizes::getRegClassInfo)(members).SpillAlignment / 8;
    }
};

Align Machine::spill_alignment(const TargetRegisterClass *register_class) const {
    return std::min(assumeAligned(ClassSizes::alignment(registers, *register_class)),
                    subtarget.getFrameLowering()->getStackAlign());
}

// LLVM also reserves the nameless upper halves that it invents, which no instruction mentions.
BitVector Machine::reserved() const {
    BitVector reserved = registers.getReservedRegs(function);
    for (unsigned physical = 1; physical < reserved.size(); physical++)
        if (registers.isArtificial(physical))
            reserved.reset(physical);
    return reserved;
}

int Machine::new_slot(const TargetRegisterClass *register_class) {
    return function.getFrameInfo().CreateSpillStackObject(registers.getSpillSize(*register_class),
                                                          spill_alignment(register_class));
}

std::string Machine::with(StringRef more) const {
    return features + (features.empty() || more.empty() ? "" : ",") + more.str();
}

std::unique_ptr<TargetMachine> retarget(const TargetMachine &target, const Triple &triple,
                                        StringRef processor, StringRef abi) {
    TargetOptions options = target.Options;
    options.MCOptions.ABIName = abi;
    return std::unique_ptr<TargetMachine>(target.getTarget().createTargetMachine(
        triple, processor, target.getTargetFeatureString(), options, Reloc::PIC_));
}

// Sends the answers from `first` on, each ended by a NUL.
[[noreturn]] static void answer(int pipe, unsigned first, unsigned count,
                                const std::function<std::string(unsigned)> &probe) {
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    close(STDERR_FILENO);
    raw_fd_ostream output(pipe, false);
    for (unsigned index = first; index < count; index++) {
        alarm(5);
        output << probe(index) << '\0';
        output.flush();
    }
    _exit(0);
}

Words probe_each(unsigned count, const std::function<std::string(unsigned)> &probe) {
    Words answers;
    outs().flush();
    while (answers.size() < count) {
        int ends[2];
        pid_t child = pipe(ends) ? -1 : fork();
        if (child < 0)
            reportFatalUsageError("cannot start a child process");
        if (!child)
            answer(ends[1], answers.size(), count, probe);
        close(ends[1]);
        FILE *input = fdopen(ends[0], "r");
        std::string text;
        for (int byte; (byte = getc(input)) != EOF;)
            if (byte)
                text += static_cast<char>(byte);
            else
                answers.push_back(std::exchange(text, ""));
        fclose(input);
        waitpid(child, nullptr, 0);
        if (answers.size() < count)
            answers.emplace_back();
    }
    return answers;
}

std::string field(const std::string &key, const std::string &values) {
    return values.empty() ? "" : " " + key + "=" + values;
}

std::string field(const std::string &key, const Words &values) {
    return field(key, join(values, ","));
}
