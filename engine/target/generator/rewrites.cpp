// Rewrites: commuted, three-address and folded forms.
//
// Each is found by building a sample instruction with a register of its own in each operand,
// letting LLVM change it, and seeing where the operands went. Anything that a form cannot say
// exactly is left out, since a missing rewrite costs only speed. Asked about an opcode or an
// immediate that the compiler never makes, LLVM may answer nonsense, so answers are checked.
#include "engine/target/generator/machine.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace {

// An opcode with only registers and at most one immediate, and at most one tie.
struct Shape {
    const MCInstrDesc &opcode;
    std::vector<const TargetRegisterClass *> classes; // null for the immediate
    int immediate = -1, tied_def = -1, tied_use = -1;
};

struct Experiment {
    std::string keyword;
    std::vector<unsigned> operands; // those that the rewrite is about
    std::vector<unsigned> same;     // two operands that hold one register, or none
    std::function<MachineInstr *(MachineInstr &)> change;
    std::string size;
};

} // namespace

static std::optional<Shape> find_shape(const Machine &machine, const MCInstrDesc &opcode) {
    if (opcode.getOpcode() <= TargetOpcode::GENERIC_OP_END || opcode.mayLoad() ||
        opcode.mayStore() || opcode.isCall() || opcode.isTerminator() || opcode.isVariadic())
        return std::nullopt;
    Shape shape = {opcode, {}};
    for (int index = 0; index < static_cast<int>(opcode.getNumOperands()); index++) {
        const TargetRegisterClass *needed = machine.instructions.getRegClass(opcode, index);
        int def = opcode.getOperandConstraint(index, MCOI::TIED_TO);
        if ((needed ? !needed->isAllocatable() : shape.immediate >= 0) ||
            (def >= 0 && shape.tied_use >= 0) ||
            opcode.getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0)
            return std::nullopt;
        if (!needed)
            shape.immediate = index;
        if (def >= 0) {
            shape.tied_def = def;
            shape.tied_use = index;
        }
        shape.classes.push_back(needed);
    }
    return shape;
}

// Makes the sample the only instruction in the block. `held` gets the register of each operand.
static MachineInstr &build_sample(Machine &machine, const Shape &shape, ArrayRef<unsigned> same,
                                  int64_t immediate, std::vector<Register> &held) {
    machine.block.clear();
    MachineInstrBuilder sample = BuildMI(&machine.block, DebugLoc(), shape.opcode);
    for (const TargetRegisterClass *needed : shape.classes) {
        unsigned index = held.size();
        if (!needed) {
            held.emplace_back();
            sample.addImm(immediate);
            continue;
        }
        held.push_back(!same.empty() && index == same[1]
                           ? held[same[0]]
                           : machine.function.getRegInfo().createVirtualRegister(needed));
        sample.add(MachineOperand::CreateReg(held.back(), index < shape.opcode.getNumDefs()));
    }
    for (MachineOperand &implicit : sample->implicit_operands())
        if (implicit.isDef())
            implicit.setIsDead();
    return *sample;
}

// The sample's operand that `operand` repeats, as "%N"; or "%N:PART" if it was first copied into
// a part of a wider register, which counts in `copies`. Empty if it is neither.
static std::string trace(const Machine &machine, const Shape &shape, ArrayRef<Register> held,
                         const MachineOperand &operand, unsigned &copies) {
    if (operand.getSubReg())
        return "";
    for (unsigned index = 0; index < held.size(); index++)
        if (held[index] == operand.getReg() &&
            (index < shape.opcode.getNumDefs()) == operand.isDef())
            return "%" + std::to_string(index);
    const MachineInstr *copy = machine.function.getRegInfo().getUniqueVRegDef(operand.getReg());
    if (!copy || !copy->isCopy() || !copy->getOperand(0).getSubReg())
        return "";
    std::string source = trace(machine, shape, held, copy->getOperand(1), ++copies);
    StringRef subregister = machine.registers.getSubRegIndexName(copy->getOperand(0).getSubReg());
    return source.empty() ? "" : source + ":" + subregister.lower();
}

static bool keeps_implicit_operands(const Experiment &experiment, const MCInstrDesc &before,
                                    const MachineInstr &result) {
    const MCInstrDesc &after = result.getDesc();
    if (result.getNumOperands() !=
        after.getNumOperands() + after.implicit_defs().size() + after.implicit_uses().size())
        return false;
    if (experiment.keyword == "three-address")
        return after.implicit_defs().empty() && after.implicit_uses() == before.implicit_uses();
    // LLVM turns a double shift left into one right, which sets the flags differently.
    if (experiment.keyword == "commute" && &after != &before && !after.implicit_defs().empty())
        return false;
    return after.implicit_defs() == before.implicit_defs() &&
           after.implicit_uses() == before.implicit_uses();
}

static bool classes_fit(const Machine &machine, const MachineInstr &result) {
    return all_of(result.explicit_operands(), [&](const MachineOperand &operand) {
        if (!operand.isReg() || !operand.getReg().isVirtual())
            return true;
        const TargetRegisterClass *needed =
            machine.instructions.getRegClass(result.getDesc(), operand.getOperandNo());
        return needed && machine.registers.getCommonSubClass(
                             needed, machine.function.getRegInfo().getRegClass(operand.getReg()));
    });
}

// Only commuting may move a tie to another register.
static bool ties_hold(const MachineInstr &result) {
    return all_of(result.all_uses(), [&](const MachineOperand &use) {
        return !use.isTied() ||
               use.getReg() ==
                   result.getOperand(result.findTiedOperandIdx(use.getOperandNo())).getReg();
    });
}

// The words of what LLVM makes of the sample, with immediates as numbers; none if it is no form.
static Words attempt(Machine &machine, const Shape &shape, const Experiment &experiment,
                     int64_t immediate) {
    std::vector<Register> held;
    MachineInstr &sample = build_sample(machine, shape, experiment.same, immediate, held);
    const MachineInstr *result = experiment.change(sample);
    if (!result || !keeps_implicit_operands(experiment, shape.opcode, *result) ||
        !classes_fit(machine, *result))
        return {};
    if (experiment.keyword != "commute" && !ties_hold(*result))
        return {};
    Words form = {machine.instructions.getName(result->getOpcode()).str()};
    unsigned copies = 0;
    for (const MachineOperand &operand : result->explicit_operands()) {
        if (operand.isFI())
            form.push_back("slot");
        else if (operand.isImm())
            form.push_back(std::to_string(operand.getImm()));
        else if (operand.isReg() && !operand.getReg().isVirtual())
            form.push_back("$" + machine.name(operand.getReg().asMCReg()));
        else
            form.push_back(operand.isReg() ? trace(machine, shape, held, operand, copies) : "");
    }
    bool alone = machine.block.size() == 1 + copies + (result != &sample);
    return alone && !is_contained(form, "") ? form : Words();
}

// Writes `same` for each immediate in the form that is `value`, and `negated` for its negation.
static Words replace_immediate(Words form, int64_t value, const std::string &same,
                               const std::string &negated) {
    for (std::string &word : form)
        if (word == std::to_string(value))
            word = same;
        else if (word == std::to_string(-value))
            word = negated;
    return form;
}

// The form that serves for every value of the immediate, if there is one.
static Words attempt_any_immediate(Machine &machine, const Shape &shape,
                                   const Experiment &experiment) {
    const int64_t telling = 13; // no scale, offset or shift that LLVM would add itself
    Words form = attempt(machine, shape, experiment, telling);
    auto serves = [&](int64_t value) {
        return attempt(machine, shape, experiment, value) ==
               replace_immediate(form, telling, std::to_string(value), std::to_string(-value));
    };
    if (form.empty() || !all_of(seq<int64_t>(0, 256), serves) ||
        !all_of(ArrayRef<int64_t>{-1, -128, INT32_MAX, -INT32_MAX}, serves))
        return {};
    std::string operand = "%" + std::to_string(shape.immediate);
    return replace_immediate(form, telling, operand, "-" + operand);
}

static std::string run(Machine &machine, const Shape &shape, const Experiment &experiment) {
    auto line = [&](const std::string &when, const Words &form) {
        Words operands;
        for (unsigned operand : experiment.operands)
            operands.push_back(std::to_string(operand));
        return form.empty() ? ""
                            : experiment.keyword + " " +
                                  machine.instructions.getName(shape.opcode.getOpcode()).str() +
                                  field("operands", operands) + field("when", when) +
                                  field("size", experiment.size) + " -> " + join(form, " ") + "\n";
    };
    if (shape.immediate < 0)
        return line("", attempt(machine, shape, experiment, 0));
    std::string lines = line("", attempt_any_immediate(machine, shape, experiment));
    if (!lines.empty() || experiment.keyword == "fold")
        return lines;
    // Enough for every condition code, and for the shifts that an address can do.
    for (int value = 0; value < 16; value++)
        lines += line(std::to_string(shape.immediate) + ":" + std::to_string(value),
                      attempt(machine, shape, experiment, value));
    return lines;
}

// Null unless commuting a second time gives the sample back.
static MachineInstr *commute_reversibly(Machine &machine, MachineInstr &sample, unsigned first,
                                        unsigned second) {
    auto commute = [&](MachineInstr &instruction) {
        return machine.instructions.findCommutedOpIndices(instruction, first, second) &&
               machine.instructions.commuteInstruction(instruction, false, first, second);
    };
    MachineInstr &twice =
        machine.function.cloneMachineInstrBundle(machine.block, machine.block.end(), sample);
    bool reversible = commute(twice) && commute(twice) && twice.isIdenticalTo(sample);
    twice.eraseFromParent();
    return reversible && commute(sample) ? &sample : nullptr;
}

static void plan_unties(Machine &machine, const Shape &shape, std::vector<Experiment> &plan) {
    const TargetInstrInfo &info = machine.instructions;
    unsigned tied = shape.tied_use;
    for (unsigned other = shape.opcode.getNumDefs(); other < shape.classes.size(); other++) {
        if (!shape.opcode.isCommutable() || other == tied ||
            shape.classes[other] != shape.classes[tied])
            continue;
        auto swap = [&machine, tied, other](MachineInstr &sample) {
            return commute_reversibly(machine, sample, tied, other);
        };
        plan.push_back({"commute", {tied, other}, {}, swap, ""});
    }
    auto convert = [&info](MachineInstr &sample) {
        return info.convertToThreeAddress(sample, nullptr, nullptr);
    };
    if (shape.opcode.isConvertibleTo3Addr())
        plan.push_back({"three-address", {}, {}, convert, ""});
}

// These are the questions that LLVM's own spiller asks, with the slot that it would make.
static void plan_folds(Machine &machine, const Shape &shape, std::vector<Experiment> &plan) {
    std::vector<unsigned> tie;
    if (shape.tied_use >= 0)
        tie = {static_cast<unsigned>(shape.tied_def), static_cast<unsigned>(shape.tied_use)};
    auto add = [&](const std::vector<unsigned> &operands, const std::vector<unsigned> &same,
                   const std::vector<unsigned> &asked) {
        const TargetRegisterClass *spilled = shape.classes[operands[0]];
        auto fold = [&machine, spilled, asked](MachineInstr &sample) {
            return machine.instructions.foldMemoryOperand(sample, asked, machine.new_slot(spilled));
        };
        plan.push_back({"fold", operands, same, fold,
                        std::to_string(machine.registers.getSpillSize(*spilled))});
    };
    for (unsigned index = 0; index < shape.classes.size(); index++)
        if (shape.classes[index] && !is_contained(tie, index))
            add({index}, tie, {index});
    if (!tie.empty())
        add(tie, tie, {tie[0]});
    else if (!shape.opcode.getNumDefs() && shape.classes.size() == 2 && shape.classes[0] &&
             shape.classes[0] == shape.classes[1])
        add({0, 1}, {0, 1}, {0, 1});
}

void write_rewrites(Machine &machine, const Regex &skipped) {
    const TargetInstrInfo &info = machine.instructions;
    std::vector<bool> scalable = find_scalable_classes(machine);
    auto is_scalable = [&](const TargetRegisterClass *needed) {
        return needed && scalable[needed->getID()];
    };
    std::vector<std::pair<Shape, Experiment>> trials;
    for (unsigned opcode = 0; opcode < info.getNumOpcodes(); opcode++) {
        std::optional<Shape> shape = find_shape(machine, info.get(opcode));
        if (!shape || any_of(shape->classes, is_scalable) || skipped.match(info.getName(opcode)))
            continue;
        std::vector<Experiment> plan;
        if (shape->tied_use >= 0)
            plan_unties(machine, *shape, plan);
        plan_folds(machine, *shape, plan);
        for (const Experiment &experiment : plan)
            trials.emplace_back(*shape, experiment);
    }
    Words lines = probe_each(trials.size(), [&](unsigned index) {
        return run(machine, trials[index].first, trials[index].second);
    });
    outs() << join(lines, "");
}
