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
    if (!move.mayLoadOrStore() || move.getNumOperands() != move.getDesc().getNumOperands())
        return "";
    std::string form = machine.instructions.getName(move.getOpcode()).str();
    for (const MachineOperand &operand : move.operands()) {
        if (operand.isFI()) {
            form += " slot";
        } else if (operand.isImm()) {
            form += " " + std::to_string(operand.getImm());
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

// For each class, what follows its name on an `allocate` line.
static Words allocation_lines(Machine &machine) {
    const TargetRegisterInfo &info = machine.registers;
    Words lines = probe_each(info.getNumRegClasses(), [&](unsigned number) {
        return spill_code(machine, info.getRegClass(number));
    });
    for (const TargetRegisterClass *members : info.regclasses()) {
        if (!members->isAllocatable())
            continue;
        ArrayRef<MCPhysReg> order = members->getRawAllocationOrder(machine.function);
        const TargetRegisterClass *widest =
            info.getLargestLegalSuperClass(members, machine.function);
        std::string &line = lines[members->getID()];
        line = field("order", order == members->getRegisters() ? "" : machine.list(order)) +
               field("widest", !widest || widest == members ? "" : machine.name(widest)) + line;
    }
    return lines;
}

static Words features_implying(const Machine &machine, const std::string &feature) {
    const TargetMachine &target = machine.target;
    Words implying;
    for (const SubtargetFeatureKV &other : machine.subtarget.getAllProcessorFeatures()) {
        std::unique_ptr<MCSubtargetInfo> with(target.getTarget().createMCSubtargetInfo(
            target.getTargetTriple(), target.getTargetCPU(), std::string("+") + other.Key));
        if (other.Key != feature && with->checkFeatures("+" + feature))
            implying.push_back(other.Key);
    }
    return implying;
}

// LLVM also reserves the nameless upper halves that it invents, which no instruction mentions.
static BitVector reserved_registers(const Machine &machine) {
    BitVector reserved = machine.registers.getReservedRegs(machine.function);
    for (unsigned physical = 1; physical < reserved.size(); physical++)
        if (machine.registers.isArtificial(physical))
            reserved.reset(physical);
    return reserved;
}

// Writes the lines that differ from `previous`, and brings that up to date.
static void write_variant(Machine &machine, const std::string &heading, Words &previous) {
    outs() << "\nvariant" << heading << field("reserved", machine.list(reserved_registers(machine)))
           << "\n";
    Words lines = allocation_lines(machine);
    for (const TargetRegisterClass *members : machine.registers.regclasses())
        if (lines[members->getID()] != previous[members->getID()])
            outs() << "allocate " << machine.name(members) << lines[members->getID()] << "\n";
    previous = lines;
}

void write_variants(Machine &machine, const Words &features) {
    Words previous(machine.registers.getNumRegClasses());
    write_variant(machine, "", previous);
    for (const std::string &feature : features) {
        Machine variant(machine.target,
                        machine.features + (machine.features.empty() ? "+" : ",+") + feature);
        write_variant(variant,
                      field("feature", feature) +
                          field("implied-by", features_implying(machine, feature)),
                      previous);
    }
}
