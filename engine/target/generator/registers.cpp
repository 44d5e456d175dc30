// Parts, units, registers, classes and masks.
#include "engine/target/generator/machine.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

using namespace llvm;

static std::string hexadecimal(LaneBitmask lanes) {
    return "0x" + utohexstr(lanes.getAsInteger(), true);
}

static std::string subregister_name(const Machine &machine, unsigned subregister) {
    return StringRef(machine.registers.getSubRegIndexName(subregister)).lower();
}

static void write_subregisters(const Machine &machine) {
    const TargetRegisterInfo &info = machine.registers;
    const unsigned unknown = UINT16_MAX;
    for (unsigned subregister = 1; subregister < info.getNumSubRegIndices(); subregister++) {
        outs() << "part " << subregister_name(machine, subregister)
               << " lanes=" << hexadecimal(info.getSubRegIndexLaneMask(subregister));
        unsigned offset = info.getSubRegIdxOffset(subregister),
                 size = info.getSubRegIdxSize(subregister);
        if (offset < unknown && size < unknown)
            outs() << " offset=" << offset << " size=" << size;
        outs() << "\n";
    }
}

static std::string unit_name(const Machine &machine, MCRegUnit unit) {
    Words roots;
    for (MCRegUnitRootIterator root(unit, &machine.registers); root.isValid(); ++root)
        roots.push_back(machine.name(*root));
    return join(roots, "~");
}

// A tuple holds several registers that a debugger tells apart.
static bool is_tuple(const TargetRegisterInfo &info, MCRegister whole) {
    for (MCRegister first : info.subregs(whole))
        for (MCRegister second : info.subregs(whole)) {
            int64_t one = info.getDwarfRegNum(first, false);
            int64_t other = info.getDwarfRegNum(second, false);
            if (one >= 0 && other >= 0 && one != other && !info.regsOverlap(first, second))
                return true;
        }
    return false;
}

static MCRegister find_family(const TargetRegisterInfo &info, MCRegUnit unit) {
    auto rank = [&](MCRegister physical) {
        return std::pair(info.getDwarfRegNum(physical, false) >= 0,
                         range_size(info.subregs(physical)));
    };
    MCRegister root = *MCRegUnitRootIterator(unit, &info), family = root;
    for (MCRegister around : info.superregs(root))
        if (rank(around) > rank(family) && !is_tuple(info, around))
            family = around;
    return family;
}

static void write_register(const Machine &machine, MCRegister physical) {
    const TargetRegisterInfo &info = machine.registers;
    Words units, subregisters;
    for (MCRegUnitMaskIterator at(physical, &info); at.isValid(); ++at) {
        auto [unit, lanes] = *at;
        bool whole = lanes.all() || lanes.none();
        units.push_back(unit_name(machine, unit) + (whole ? "" : ":" + hexadecimal(lanes)));
    }
    for (MCSubRegIndexIterator at(physical, &info); at.isValid(); ++at)
        subregisters.push_back(subregister_name(machine, at.getSubRegIndex()) + ":" +
                               machine.name(at.getSubReg()));
    outs() << "register " << machine.name(physical)
           << (info.isConstantPhysReg(physical) ? " constant" : "");
    if (unsigned cost = info.getRegisterCosts(machine.function)[physical])
        outs() << " cost=" << cost;
    outs() << field("units", units) << field("parts", subregisters) << "\n";
}

// What the values that a class holds say about its bank; the first that applies names it.
static const char *const bank_kinds[] = {"general", "vector", "x87", "float", "mask", nullptr};

static unsigned bank_kind(const Machine &machine, const TargetRegisterClass *register_class) {
    const TargetRegisterInfo &info = machine.registers;
    if (register_class == info.getPointerRegClass())
        return 0;
    unsigned kind = 5;
    for (auto at = info.legalclasstypes_begin(*register_class); *at != MVT::Other; ++at) {
        MVT type = *at;
        if (type.isVector())
            kind = std::min(kind, type.getVectorElementType() == MVT::i1 ? 4U : 1U);
        else if (type.isFloatingPoint())
            kind = std::min(kind, type == MVT::f80 ? 2U : 3U);
    }
    return kind;
}

// The bank of each class; empty for one that shares no register with an allocatable class.
static Words find_banks(const Machine &machine, const std::vector<MCRegister> &families) {
    const TargetRegisterInfo &info = machine.registers;
    IntEqClasses groups(info.getNumRegs());
    auto family = [&](MCRegUnit unit) { return families[static_cast<unsigned>(unit)].id(); };
    auto group = [&](const TargetRegisterClass *members) {
        return members->getNumRegs()
                   ? groups.findLeader(family(*info.regunits(*members->begin()).begin()))
                   : 0;
    };
    for (const TargetRegisterClass *members : info.regclasses())
        if (members->isAllocatable())
            for (MCRegister member : *members)
                for (MCRegUnit unit : info.regunits(member))
                    groups.join(group(members), family(unit));

    std::vector<const TargetRegisterClass *> telling(info.regclass_begin(), info.regclass_end());
    stable_sort(telling, [&](auto *left, auto *right) {
        return bank_kind(machine, left) < bank_kind(machine, right);
    });
    std::map<unsigned, std::string> names;
    std::set<std::string> taken;
    for (const TargetRegisterClass *members : telling)
        if (members->isAllocatable() && !names.count(group(members))) {
            const char *kind = bank_kinds[bank_kind(machine, members)];
            names[group(members)] =
                kind && taken.insert(kind).second ? kind : machine.name(members);
        }

    Words banks;
    for (const TargetRegisterClass *members : info.regclasses())
        banks.push_back(names[group(members)]);
    return banks;
}

// Just enough subclasses for the rest to follow. Larger classes come first in LLVM's order.
static Words direct_subclasses(const Machine &machine, const TargetRegisterClass *whole) {
    std::vector<const TargetRegisterClass *> listed;
    Words names;
    for (const TargetRegisterClass *inner : machine.registers.regclasses()) {
        if (!whole->hasSubClass(inner) ||
            any_of(listed, [&](auto *other) { return other->hasSubClass(inner); }))
            continue;
        names.push_back(machine.name(inner));
        if (!inner->hasSubClass(whole))
            listed.push_back(inner);
    }
    return names;
}

static void write_classes(Machine &machine, const Words &banks) {
    const TargetRegisterInfo &info = machine.registers;
    std::vector<bool> scalable = find_scalable_classes(machine);
    for (const TargetRegisterClass *members : info.regclasses()) {
        outs() << "class " << machine.name(members)
               << (members->isAllocatable() ? " allocatable" : "")
               << (members->HasDisjunctSubRegs ? " disjoint-parts" : "")
               << (members->CoveredBySubRegs ? " covered" : "")
               << (scalable[members->getID()] ? " scalable" : "")
               << " lanes=" << hexadecimal(members->getLaneMask())
               << field("bank", banks[members->getID()]);
        if (members->AllocationPriority)
            outs() << " priority=" << unsigned(members->AllocationPriority);
        outs() << " size=" << info.getSpillSize(*members)
               << " alignment=" << machine.spill_alignment(members).value()
               << field("members", machine.list(members->getRegisters()))
               << field("subclasses", direct_subclasses(machine, members)) << "\n";
    }
}

static void write_masks(const Machine &machine) {
    const TargetRegisterInfo &info = machine.registers;
    const uint32_t *usual = info.getCallPreservedMask(machine.function, CallingConv::C);
    for (auto [name, mask] : zip(info.getRegMaskNames(), info.getRegMasks())) {
        BitVector preserved(info.getNumRegs());
        preserved.setBitsInMask(mask);
        outs() << "mask " << StringRef(name).lower() << (mask == usual ? " usual" : "")
               << field("preserves", machine.list(preserved)) << "\n";
    }
}

void write_registers(Machine &machine) {
    const TargetRegisterInfo &info = machine.registers;
    write_subregisters(machine);
    outs() << "\n";
    std::vector<MCRegister> families;
    for (MCRegUnit unit : info.regunits()) {
        families.push_back(find_family(info, unit));
        outs() << "unit " << unit_name(machine, unit) << " family=" << machine.name(families.back())
               << "\n";
    }
    outs() << "\n";
    for (unsigned physical = 1; physical < info.getNumRegs(); physical++)
        write_register(machine, physical);
    outs() << "\n";
    write_classes(machine, find_banks(machine, families));
    outs() << "\n";
    write_masks(machine);
}
