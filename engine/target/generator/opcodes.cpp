// Opcodes, with those of one signature on one line.
#include "engine/target/generator/machine.h"

#include <llvm/ADT/MapVector.h>

#include <map>

using namespace llvm;

static const std::pair<const char *, bool (MCInstrDesc::*)() const> flags[] = {
    {"terminator", &MCInstrDesc::isTerminator},
    {"branch", &MCInstrDesc::isBranch},
    {"indirect", &MCInstrDesc::isIndirectBranch},
    {"barrier", &MCInstrDesc::isBarrier},
    {"return", &MCInstrDesc::isReturn},
    {"call", &MCInstrDesc::isCall},
    {"loads", &MCInstrDesc::mayLoad},
    {"stores", &MCInstrDesc::mayStore},
    {"side-effects", &MCInstrDesc::hasUnmodeledSideEffects},
    {"rematerialisable", &MCInstrDesc::isRematerializable},
    {"cheap", &MCInstrDesc::isAsCheapAsAMove},
    {"variadic", &MCInstrDesc::isVariadic},
    {"bitcast", &MCInstrDesc::isBitcast},
    {"may-trap", &MCInstrDesc::mayRaiseFPException},
    {"not-duplicable", &MCInstrDesc::isNotDuplicable},
};

static std::string operand_rule(const Machine &machine, const MCInstrDesc &opcode, unsigned index) {
    // A target-independent opcode leaves its pointer class for each target to replace.
    bool generic = opcode.getOpcode() <= TargetOpcode::GENERIC_OP_END;
    const TargetRegisterClass *needed =
        generic ? nullptr : machine.instructions.getRegClass(opcode, index);
    std::string rule = needed ? machine.name(needed) : "_";
    if (int def = opcode.getOperandConstraint(index, MCOI::TIED_TO); def >= 0)
        rule += ":" + std::to_string(def);
    if (opcode.getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0)
        rule += ":early";
    return rule;
}

static std::string signature(const Machine &machine, const MCInstrDesc &opcode) {
    std::string text;
    for (auto [name, has] : flags)
        if ((opcode.*has)())
            text += std::string(" ") + name;
    if (opcode.getNumDefs())
        text += field("defs", std::to_string(opcode.getNumDefs()));
    Words rules;
    for (unsigned index = 0; index < opcode.getNumOperands(); index++)
        rules.push_back(operand_rule(machine, opcode, index));
    return text + field("operands", rules) +
           field("clobbers", machine.list(opcode.implicit_defs()));
}

void write_opcodes(Machine &machine) {
    const TargetInstrInfo &info = machine.instructions;
    MapVector<std::string, std::string, std::map<std::string, unsigned>> groups;
    for (unsigned opcode = 0; opcode < info.getNumOpcodes(); opcode++)
        groups[signature(machine, info.get(opcode))] += " " + info.getName(opcode).str();
    for (const auto &[shared, names] : groups)
        outs() << "opcodes" << shared << " ->" << names << "\n";

    Words jump = probe_each(1, [&](unsigned) {
        info.insertUnconditionalBranch(machine.block, &machine.block, DebugLoc());
        bool plain = machine.block.size() == 1 && machine.block.front().getNumOperands() == 1;
        return plain ? info.getName(machine.block.front().getOpcode()).str() : "";
    });
    if (!jump[0].empty())
        outs() << "jump " << jump[0] << "\n";
}
