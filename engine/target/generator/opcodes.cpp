// Opcodes, with those of one signature on one line.
#include "engine/target/generator/machine.h"
#include "engine/target/generator/signature.h"

#include <llvm/ADT/MapVector.h>

#include <map>

using namespace llvm;

using Aliases = std::map<std::string, std::string>;

static std::string signature(const Machine &machine, const MCInstrDesc &opcode, Aliases &aliases) {
    // A target-independent opcode leaves its pointer class for each target to replace.
    bool generic = opcode.getOpcode() <= TargetOpcode::GENERIC_OP_END;
    Words classes;
    for (unsigned index = 0; index < opcode.getNumOperands(); index++) {
        const TargetRegisterClass *needed =
            generic ? nullptr : machine.instructions.getRegClass(opcode, index);
        classes.push_back(needed ? machine.name(needed) : "_");
        // With a name of its own for such a class, the opcode reads alike in 32 and in 64 bits.
        if (const MCOperandInfo &operand = opcode.operands()[index];
            needed && operand.isLookupRegClassByHwMode()) {
            std::string alias = "mode/" + std::to_string(operand.RegClass);
            aliases[alias] = std::exchange(classes.back(), alias);
        }
    }
    return signature(opcode, classes, machine.list(opcode.implicit_defs()));
}

void write_opcodes(Machine &machine) {
    const TargetInstrInfo &info = machine.instructions;
    MapVector<std::string, std::string, std::map<std::string, unsigned>> groups;
    Aliases aliases;
    for (unsigned opcode = 0; opcode < info.getNumOpcodes(); opcode++)
        groups[signature(machine, info.get(opcode), aliases)] += " " + info.getName(opcode).str();
    for (const auto &[alias, name] : aliases)
        outs() << "alias " << alias << " " << name << "\n";
    for (const auto &[shared, names] : groups)
        outs() << "opcodes" << shared << " ->" << names << "\n";
}
