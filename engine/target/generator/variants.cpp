// What depends on the processor's features: reserved registers, allocation orders and spill code.
#include "engine/target/generator/machine.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

using namespace llvm;

// The one instruction in the block as a form, or nothing if it is more than a form can say.
// Narrows the class of `spilled` to what the instruction takes.
static std::string take_spill_form(Machine &machine, Register spilled) {
    if (machine.block.size() != 1)
        return "";
    MachineInstr &move = *machine.block.front().removeFromParent();
    if (!move.mayLoadOrStore() || move.getNumExplicitOperands() != move.getDesc().getNumOperands())
        return "";
    std::string form = machine.instructions.getName(move.getOpcode()).str();
    for (const MachineOperand &operand : move.operands()) {
        if (operand.isFI()) {
            form += " slot";
        } else if (operand.isImm()) {
            form += " " + std::to_string(operand.getImm());
        } else if (operand.isReg() && operand.isImplicit()) {
            // Only a reserved register is sure to hold no value that the spill would destroy.
            if (operand.getReg().isVirtual() ||
                !machine.function.getRegInfo().isReserved(operand.getReg()))
                return "";
            form += (operand.isDef() ? " implicit-def $" : " implicit $") +
                    machine.name(operand.getReg().asMCReg());
        } else if (operand.isReg() && !operand.getReg().isVirtual()) {
            form += " $" + machine.name(operand.getReg().asMCReg());
        } else if (operand.isReg() && operand.getReg() == spilled && !operand.getSubReg()) {
            const TargetRegisterClass *needed =
                machine.instructions.getRegClass(move.getDesc(), operand.getOperandNo());
            if (!needed || !machine.function.getRegInfo().constrainRegClass(spilled, needed))
                return "";
            form += " %0";
        } else {
            return "";
        }
    }
    return form;
}

// Leaves the store in the block, and gives the slot.
static int store(Machine &machine, Register spilled) {
    const TargetRegisterClass *members = machine.function.getRegInfo().getRegClass(spilled);
    int slot = machine.new_slot(members);
    machine.block.clear();
    machine.instructions.storeRegToStackSlot(machine.block, machine.block.end(), spilled, false,
                                             slot, members, Register());
    return slot;
}

static bool is_scalable(const Machine &machine, int slot) {
    return machine.function.getFrameInfo().isScalableStackID(
        machine.function.getFrameInfo().getStackID(slot));
}

std::vector<bool> find_scalable_classes(Machine &machine) {
    const TargetRegisterInfo &info = machine.registers;
    Words answers = probe_each(info.getNumRegClasses(), [&](unsigned number) {
        const TargetRegisterClass *members = info.getRegClass(number);
        if (!members->isAllocatable())
            return "";
        Register spilled = machine.function.getRegInfo().createVirtualRegister(members);
        return is_scalable(machine, store(machine, spilled)) ? "scalable" : "";
    });
    std::vector<bool> scalable;
    for (const TargetRegisterClass *members : info.regclasses()) {
        MVT type = *info.legalclasstypes_begin(*members);
        scalable.push_back(type.isScalableVT() || !answers[members->getID()].empty());
    }
    return scalable;
}

static std::string spill_code(Machine &machine, const TargetRegisterClass *members) {
    if (!members->isAllocatable())
        return "";
    MachineRegisterInfo &state = machine.function.getRegInfo();
    Register spilled = state.createVirtualRegister(members);
    int slot = store(machine, spilled);
    std::string spill = take_spill_form(machine, spilled);
    if (spill.empty() || is_scalable(machine, slot))
        return "";
    machine.instructions.loadRegFromStackSlot(machine.block, machine.block.end(), spilled, slot,
                                              members, Register());
    std::string reload = take_spill_form(machine, spilled);
    if (reload.empty())
        return "";
    const TargetRegisterClass *needed = state.getRegClass(spilled);
    return field("needs", needed == members ? "" : machine.name(needed)) + " -> " + spill + " -> " +
           reload;
}

// A class that LLVM cannot spill as it stands may use the code of another of its size, if that has
// every register that it would be given. Thumb 1 spills only from its low registers.
static std::string borrowed_code(const Machine &machine, const TargetRegisterClass *members,
                                 const Words &codes) {
    const TargetRegisterInfo &info = machine.registers;
    for (const TargetRegisterClass *other : info.regclasses()) {
        const TargetRegisterClass *common = info.getCommonSubClass(members, other);
        if (common && StringRef(codes[other->getID()]).starts_with(" ->") &&
            info.getSpillSize(*other) == info.getSpillSize(*members) &&
            all_of(members->getRawAllocationOrder(machine.function),
                   [&](MCPhysReg physical) { return common->contains(physical); }))
            return field("needs", common == members ? "" : machine.name(common)) +
                   codes[other->getID()];
    }
    return "";
}

// For each class, what follows its name on an `allocate` line.
static Words allocation_lines(Machine &machine, const Regex &unfit) {
    const TargetRegisterInfo &info = machine.registers;
    Words lines(info.getNumRegClasses());
    Words codes = probe_each(info.getNumRegClasses(), [&](unsigned number) {
        std::string code = spill_code(machine, info.getRegClass(number));
        return unfit.match(code) ? "" : code;
    });
    for (const TargetRegisterClass *members : info.regclasses()) {
        if (!members->isAllocatable())
            continue;
        ArrayRef<MCPhysReg> order = members->getRawAllocationOrder(machine.function);
        const TargetRegisterClass *widest =
            info.getLargestLegalSuperClass(members, machine.function);
        std::string &line = lines[members->getID()];
        line = codes[members->getID()].empty() ? borrowed_code(machine, members, codes)
                                               : codes[members->getID()];
        line = field("order", order == members->getRegisters() ? "" : machine.list(order)) +
               field("widest", !widest || widest == members ? "" : machine.name(widest)) + line;
    }
    return lines;
}

static std::unique_ptr<MCSubtargetInfo> subtarget_with(const Machine &machine, StringRef processor,
                                                       const std::string &features) {
    return std::unique_ptr<MCSubtargetInfo>(machine.target.getTarget().createMCSubtargetInfo(
        machine.target.getTargetTriple(), processor, features));
}

// The features, processors and architectures that bring this feature with them, and the features
// that it brings.
static std::string implications(const Machine &machine, const std::string &feature,
                                const Words &architectures) {
    StringRef usual = machine.target.getTargetCPU();
    Words implying, implied;
    for (const SubtargetFeatureKV &other : machine.subtarget.getAllProcessorFeatures()) {
        if (other.Key == feature)
            continue;
        if (subtarget_with(machine, usual, std::string("+") + other.Key)
                ->checkFeatures("+" + feature))
            implying.push_back(other.Key);
        if (!subtarget_with(machine, usual, "+" + feature + ",-" + other.Key)
                 ->checkFeatures("+" + feature))
            implied.push_back(other.Key);
    }
    for (const SubtargetSubTypeKV &processor : machine.subtarget.getAllProcessorDescriptions())
        if (subtarget_with(machine, processor.Key, "")->checkFeatures("+" + feature))
            implying.push_back(processor.Key);
    for (const std::string &architecture : architectures) {
        Triple triple = machine.target.getTargetTriple();
        triple.setArchName(architecture);
        std::unique_ptr<MCSubtargetInfo> info(
            machine.target.getTarget().createMCSubtargetInfo(triple, "", ""));
        if (info->checkFeatures("+" + feature) && !is_contained(implying, architecture))
            implying.push_back(architecture);
    }
    return field("feature", feature) + field("implied-by", implying) + field("implies", implied);
}

static std::string jump_line(Machine &machine) {
    return probe_each(1, [&](unsigned) -> std::string {
        machine.instructions.insertUnconditionalBranch(machine.block, &machine.block, DebugLoc());
        if (machine.block.size() != 1 || !machine.block.front().getOperand(0).isMBB())
            return "";
        const MachineInstr &jump = machine.block.front();
        std::string line = "jump " + machine.instructions.getName(jump.getOpcode()).str();
        for (const MachineOperand &operand : drop_begin(jump.operands()))
            if (operand.isImm())
                line += " " + std::to_string(operand.getImm());
            else if (operand.isReg() && !operand.getReg())
                line += " $noreg";
            else
                return "";
        return line + "\n";
    })[0];
}

static std::string call_setup_line(const Machine &machine) {
    const TargetInstrInfo &info = machine.instructions;
    unsigned opcode = info.getCallFrameSetupOpcode();
    return opcode < info.getNumOpcodes() ? "mark call-setup " + info.getName(opcode).str() + "\n"
                                         : "";
}

// Writes the lines that differ from `previous`, and brings that up to date.
static void write_variant(Machine &machine, const std::string &heading, const Regex &unfit,
                          Words &previous) {
    outs() << "\nvariant" << heading << field("reserved", machine.list(machine.reserved())) << "\n";
    Words lines = allocation_lines(machine, unfit);
    for (const TargetRegisterClass *members : machine.registers.regclasses())
        if (lines[members->getID()] != previous[members->getID()])
            outs() << "allocate " << machine.name(members) << lines[members->getID()] << "\n";
    for (const std::string &line :
         {frame_line(machine), jump_line(machine), call_setup_line(machine)}) {
        if (!is_contained(previous, line))
            outs() << line;
        lines.push_back(line);
    }
    previous = lines;
}

std::string features_of_variant(StringRef variant) {
    auto [first, second] = variant.split('+');
    return "+" + first.str() + (second.empty() ? "" : ",+" + second.str());
}

void write_variants(Machine &machine, const Unlisted &unlisted, const Regex &unfit) {
    Words previous(machine.registers.getNumRegClasses());
    write_variant(machine, "", unfit, previous);
    for (StringRef name : unlisted.variants) {
        Machine variant(machine.target, machine.with(features_of_variant(name)));
        auto [earlier, feature] =
            name.contains('+') ? name.split('+') : std::pair(StringRef(), name);
        write_variant(variant,
                      implications(machine, feature.str(), unlisted.architectures) +
                          field("with", earlier.str()),
                      unfit, previous);
    }
    for (const std::string &feature : unlisted.optional) {
        BitVector lost = Machine(machine.target, machine.with("-" + feature)).reserved();
        outs() << "\nunless" << implications(machine, feature, unlisted.architectures)
               << field("reserved", machine.list(lost.reset(machine.reserved()))) << "\n";
    }
}
