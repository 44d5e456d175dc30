#include "engine/target/generator/signature.h"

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
    {"commutable", &MCInstrDesc::isCommutable},
};

std::string signature(const MCInstrDesc &opcode, const std::vector<std::string> &classes,
                      const std::string &clobbers) {
    std::string text;
    for (auto [name, has] : flags)
        if ((opcode.*has)())
            text += std::string(" ") + name;
    if (opcode.getNumDefs())
        text += " defs=" + std::to_string(opcode.getNumDefs());
    for (unsigned index = 0; index < classes.size(); index++) {
        text += (index ? "," : " operands=") + classes[index];
        if (int def = opcode.getOperandConstraint(index, MCOI::TIED_TO); def >= 0)
            text += ":" + std::to_string(def);
        if (opcode.getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0)
            text += ":early";
    }
    return clobbers.empty() ? text : text + " clobbers=" + clobbers;
}
