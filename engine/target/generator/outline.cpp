// An outline: just enough to count pressure on a back end whose tuples are too many to list.
#include "engine/target/generator/machine.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

using namespace llvm;

// The 32-bit registers inside a wider one; else the register itself.
static std::vector<MCRegister> words_of(const TargetRegisterInfo &info, MCRegister whole) {
    std::vector<MCRegister> words;
    for (MCSubRegIndexIterator at(whole, &info); at.isValid(); ++at)
        if (info.getSubRegIdxSize(at.getSubRegIndex()) == 32)
            words.push_back(at.getSubReg());
    return words.empty() ? std::vector{whole} : words;
}

void write_outline(const Machine &machine) {
    const TargetRegisterInfo &info = machine.registers;
    auto bank = [&](const TargetRegisterClass *members) {
        std::string first =
            members->getNumRegs() ? machine.name(words_of(info, *members->begin()).front()) : "";
        return StringRef(first).take_until(isDigit).str();
    };
    std::set<std::string> banks;
    for (const TargetRegisterClass *members : info.regclasses())
        if (members->isAllocatable() && members->getNumRegs())
            banks.insert(bank(members));
    for (const TargetRegisterClass *members : info.regclasses()) {
        std::string name = machine.name(members);
        // passwalk takes a class that TableGen derived, such as A_with_sub0_in_B, for A.
        if (!banks.count(bank(members)) || StringRef(name).contains("_with_") ||
            StringRef(name).contains("_and_"))
            continue;
        outs() << "outline " << name << " bank=" << bank(members)
               << " width=" << divideCeil(info.getRegSizeInBits(*members).getFixedValue(), 32)
               << "\n";
    }
}
