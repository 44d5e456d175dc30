// Why the coalescer kept a copy, where no debug log says. passwalk's own coalescer compares the
// values of the two sides, in the code that LLVM's has left.
#include "engine/llvm/log/replay.h"

#include "engine/passes/coalesce/join.h"

#define DERIVED "derived"

static bool joins_virtuals(const Instruction *copy) {
    return is_virtual(copy->operands[0].reg) && is_virtual(copy->operands[1].reg);
}

static void explain_values(Join *join, const Instruction *copy) {
    Function *function = join->function;
    Register destination = copy->operands[0].reg, source = copy->operands[1].reg;
    if (join_resolve(join)) {
        explain_verdicts(join);
        explain(function, STEP_REFUSE_JOIN, DERIVED,
                "LLVM keeps the copy at {i}. Derived: no value of {r} conflicts with one of {r} "
                "in the code that its coalescer leaves. The dumps do not show its reason.",
                copy, destination, source);
        return;
    }
    const ValueAnalysis *conflict = join->conflict;
    const JoinSide *other = other_side(join, conflict->side);
    explain_verdicts(join);
    explain(function, STEP_REFUSE_JOIN, DERIVED,
            "LLVM keeps the copy at {i}. Derived: value {} of {r}, defined at {s}, conflicts with "
            "value {} of {r}, defined at {s}.",
            copy, conflict->value, conflict->side->reg, conflict->def, conflict->other, other->reg,
            other->interval->main.values.items[conflict->other]);
}

static void explain_kept_copy(Function *function, const Instruction *copy) {
    Operand destination = copy->operands[0], source = copy->operands[1];
    Join join = {.function = function, .sides = {{.reg = destination.reg}, {.reg = source.reg}}};
    bool known =
        class_of(function, destination.reg)->known && class_of(function, source.reg)->known;
    const char *obstacle = NULL;
    if (destination.reg == source.reg)
        obstacle = "it moves lanes within one register";
    else if (known && !join_align(&join, destination, source))
        obstacle = "no register class suits both sides";
    else if (!known && (destination.subregister || source.subregister))
        obstacle = "it copies a part, and with no description the lanes cannot be compared";
    if (obstacle)
        explain(function, STEP_REFUSE_JOIN, DERIVED, "LLVM keeps the copy at {i}. Derived: {}.",
                copy, obstacle);
    else
        explain_values(&join, copy);
    join_free(&join);
}

void explain_kept_copies(Replay *replay) {
    Function *function = replay->function;
    if (!explaining(function) || replay->place == replay->places->items)
        return;
    OWNED Instructions physical = {0};
    each_entry (entry, function) {
        if (entry->opcode != OP_COPY || entry->operand_count < 2 || entry->bundled ||
            !register_in(&entry->operands[0]) || !register_in(&entry->operands[1]))
            continue;
        if (!joins_virtuals(entry)) {
            vector_push(&physical, entry);
        } else if (replay_goes_on(replay)) {
            replay_announce(replay, replay->place);
            explain_kept_copy(function, entry);
        }
    }
    if (!physical.count || replay->announced != replay->place)
        return;
    each_item (Instruction *, copy, &physical)
        explain_not_joined(function, copy);
    explain(function, STEP_REFUSE_JOIN, DERIVED,
            "LLVM keeps {n copy} to or from physical registers. Derived: its coalescer joins none "
            "but reserved ones, whatever the values.",
            physical.count);
}
