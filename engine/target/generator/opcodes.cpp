// Opcodes, with those of one signature on one line.
#include "engine/target/generator/machine.h"
#include "engine/target/generator/signature.h"

#include <llvm/ADT/MapVector.h>

#include <map>

using namespace llvm;

static std::string signature(const Machine &machine, const MCInstrDesc &opcode) {
    // A target-independent opcode leaves its pointer class for each target to replace.
    bool generic = opcode.getOpcode() <= TargetOpcode::GENERIC_OP_END;
    Words classes;
    for (unsigned index = 0; index < opcode.getNumOperands(); index++) {
        const TargetRegisterClass *needed =
            generic ? nullptr : machine.instructions.getRegClass(opcode, index);
        classes.push_back(needed ? machine.name(needed) : "_");
    }
    return signature(opcode, classes, machine.list(opcode.implicit_defs()));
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
