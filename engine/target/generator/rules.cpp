// The `when` lines. Every feature, processor, attribute, system, ABI and calling convention is
// tried on an empty function, and those that change what it may use are written down.
#include "engine/target/generator/machine.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCSubtargetInfo.h>

#include <map>

using namespace llvm;

using Probe = std::function<std::string(unsigned)>;

static std::string saved_mask(const Machine &usual, const Machine &other) {
    const TargetRegisterInfo &info = usual.registers;
    const uint32_t *plain = info.getCallPreservedMask(usual.function, CallingConv::C);
    const uint32_t *own = other.registers.getCallPreservedMask(
        other.function, other.function.getFunction().getCallingConv());
    if (!plain || !own ||
        std::equal(own, own + MachineOperand::getRegMaskSize(info.getNumRegs()), plain))
        return "";
    for (auto [name, mask] : zip(info.getRegMaskNames(), info.getRegMasks()))
        if (mask == own)
            return StringRef(name).lower();
    return "";
}

static TypeSize pointer_size(const Machine &machine) {
    return machine.registers.getRegSizeInBits(*machine.registers.getPointerRegClass());
}

// The fields of a `when` line. A mask is asked for only where it is the function's own, since for
// some features and attributes LLVM has none.
static std::string difference(const Machine &usual, const Machine &other, bool with_mask) {
    // Then the operands of most instructions have other classes too.
    if (pointer_size(other) != pointer_size(usual))
        return " uncovered";
    BitVector added = other.reserved();
    added.reset(usual.reserved());
    Align alignment = other.subtarget.getFrameLowering()->getStackAlign();
    bool lower = alignment < usual.subtarget.getFrameLowering()->getStackAlign();
    BitVector realigned = reserved_when_realigned(other.target, other.features, false);
    realigned.reset(reserved_when_realigned(usual.target, usual.features, false));
    realigned.reset(frame_pointer(other.target, other.features));
    realigned.reset(other.registers.getReservedRegs(other.function));
    return field("reserved", usual.list(added)) + field("if-realigned", usual.list(realigned)) +
           field("saved", with_mask ? saved_mask(usual, other) : "") +
           field("stack-alignment", lower ? std::to_string(alignment.value()) : "");
}

// Names with the same effect share a line.
static void write_lines(const char *kind, const Words &names, const Probe &probe) {
    Words effects = probe_each(names.size(), probe);
    MapVector<std::string, Words, std::map<std::string, unsigned>> lines;
    for (auto [name, effect] : zip(names, effects))
        if (!effect.empty() && !is_contained(lines[effect], name))
            lines[effect].push_back(name);
    for (auto &[effect, causes] : lines)
        outs() << "when" << field(kind, causes) << effect << "\n";
}

static std::string try_target(const Machine &usual, const Triple &triple, StringRef processor,
                              StringRef abi, bool with_mask) {
    std::unique_ptr<TargetMachine> target = retarget(usual.target, triple, processor, abi);
    return difference(usual, Machine(*target, usual.features), with_mask);
}

// The frame pointer that `other` has in place of the usual one, in any variant.
static std::string if_framed(const Machine &usual, const TargetMachine &other, StringRef feature,
                             const Words &variants) {
    BitVector added(usual.registers.getNumRegs());
    for (size_t index = 0; index <= variants.size(); index++) {
        std::string features = usual.with(index ? features_of_variant(variants[index - 1]) : "");
        BitVector pointer = frame_pointer(
            other, features + (features.empty() || feature.empty() ? "" : ",") + feature.str());
        added |= pointer.reset(frame_pointer(usual.target, features));
    }
    return field("if-framed", usual.list(added));
}

// passwalk needs no line to tell what a feature such as reserve-x18 does.
static bool names_its_register(const Machine &usual, StringRef feature) {
    if (feature.consume_front("reserve-"))
        for (unsigned physical = 1; physical < usual.registers.getNumRegs(); physical++)
            if (usual.name(physical) == feature)
                return true;
    return false;
}

static void write_features(const Machine &usual, const Words &variants) {
    Words names;
    for (const SubtargetFeatureKV &feature : usual.subtarget.getAllProcessorFeatures())
        if (!names_its_register(usual, feature.Key))
            names.push_back(feature.Key);
    size_t feature_count = names.size();
    for (const SubtargetSubTypeKV &processor : usual.subtarget.getAllProcessorDescriptions())
        names.push_back(processor.Key);
    const TargetMachine &target = usual.target;
    write_lines("feature", names, [&](unsigned index) {
        std::string feature = "+" + names[index];
        if (index >= feature_count)
            return try_target(usual, target.getTargetTriple(), names[index],
                              target.Options.MCOptions.ABIName, false);
        return difference(usual, Machine(target, usual.with(feature)), false) +
               if_framed(usual, target, feature, variants);
    });
}

static void write_reserving(const Machine &usual, StringRef pair) {
    auto [feature, name] = pair.split(':');
    const TargetRegisterInfo &info = usual.registers;
    BitVector reserved(info.getNumRegs());
    for (unsigned physical = 1; physical < info.getNumRegs(); physical++)
        if (usual.name(physical) == name)
            for (MCRegAliasIterator alias(physical, &info, true); alias.isValid(); ++alias)
                reserved[*alias] = !info.isArtificial(*alias);
    if (reserved.none())
        reportFatalUsageError("there is no register '" + name + "'");
    outs() << "when feature=" << feature << field("reserved", usual.list(reserved)) << "\n";
}

static void write_attributes(const Machine &usual, const Words &quoted) {
    Words names;
    for (StringRef attribute : quoted)
        names.push_back(attribute.split(':').first.str());
    for (unsigned number = Attribute::FirstEnumAttr; number <= Attribute::LastEnumAttr; number++)
        if (auto kind = Attribute::AttrKind(number); Attribute::canUseAsFnAttr(kind))
            names.push_back(Attribute::getNameFromAttrKind(kind).str());
    write_lines("attribute", names, [&](unsigned index) {
        bool is_quoted = index < quoted.size();
        std::string features =
            usual.with(is_quoted ? StringRef(quoted[index]).split(':').second : "");
        Machine other(usual.target, features, false, [&](Function &function) {
            if (is_quoted)
                function.addFnAttr(names[index]);
            else
                function.addFnAttr(Attribute::getAttrKindFromName(names[index]));
        });
        return difference(usual, other, false);
    });
}

// Any word of a triple may matter: the architecture, the operating system or the environment.
static void write_systems(const Machine &usual, const Unlisted &unlisted) {
    const Triple &own = usual.target.getTargetTriple();
    std::string start = own.getArchName().str() + "-unknown-";
    Words names, triples;
    auto add = [&](StringRef name, const Twine &triple) {
        names.push_back(name.str());
        triples.push_back(Triple::normalize(triple.str()));
    };
    for (unsigned number = 1; number <= Triple::LastOSType; number++) {
        StringRef name = Triple::getOSTypeName(Triple::OSType(number));
        add(name, start + name);
    }
    for (StringRef spelling : {"macos", "visionos", "win32", "mingw", "cygwin", "msys"})
        add(spelling, start + spelling);
    for (unsigned number = 1; number <= Triple::LastEnvironmentType; number++) {
        StringRef name = Triple::getEnvironmentTypeName(Triple::EnvironmentType(number));
        add(name, start + own.getOSName() + "-" + name);
    }
    add("androideabi", start + own.getOSName() + "-androideabi");
    for (const std::string &triple : unlisted.triples)
        add(StringRef(triple).split('-').first, triple);
    write_lines("system", names, [&](unsigned index) {
        std::unique_ptr<TargetMachine> target =
            retarget(usual.target, Triple(triples[index]), usual.target.getTargetCPU(),
                     usual.target.Options.MCOptions.ABIName);
        return difference(usual, Machine(*target, usual.features), true) +
               if_framed(usual, *target, "", unlisted.variants);
    });
}

// Its word in LLVM IR, such as "graalcc"; or "cc" and its number, which IR may use for any.
static std::string convention_name(CallingConv::ID convention) {
    LLVMContext context;
    Module module("probe", context);
    Function *function = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                          Function::ExternalLinkage, "probe", module);
    function->setCallingConv(convention);
    std::string declaration;
    raw_string_ostream(declaration) << *function;
    return StringRef(declaration)
        .split("declare ")
        .second.take_until([](char next) { return next == ' ' || next == '('; })
        .str();
}

static void write_conventions(const Machine &usual) {
    enum { CONVENTIONS = 256 };
    Words names;
    for (unsigned number = 1; number < CONVENTIONS; number++)
        append_range(names, Words{convention_name(number), "cc" + std::to_string(number)});
    write_lines("convention", names, [&](unsigned index) {
        Machine other(usual.target, usual.features, false,
                      [&](Function &function) { function.setCallingConv(1 + index / 2); });
        return difference(usual, other, true);
    });
}

void write_rules(Machine &machine, const Unlisted &unlisted) {
    const TargetMachine &target = machine.target;
    write_features(machine, unlisted.variants);
    for (const std::string &pair : unlisted.reserving)
        write_reserving(machine, pair);
    write_attributes(machine, unlisted.attributes);
    write_systems(machine, unlisted);
    write_lines("abi", unlisted.abis, [&](unsigned index) {
        return try_target(machine, target.getTargetTriple(), target.getTargetCPU(),
                          unlisted.abis[index], true);
    });
    write_conventions(machine);
}
