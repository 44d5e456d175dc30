// Coalescing deletes a copy by giving its two sides one register. A join can stand in the way of
// a later one, so the copies that run most often go first. Those that are refused are tried again
// while other joins keep changing their registers.
#include "engine/alloc/allocators.h"
#include "engine/alloc/code/components.h"
#include "engine/alloc/code/rematerialise.h"
#include "engine/analysis/flow.h"
#include "engine/analysis/obstacles.h"
#include "engine/ir/edit.h"
#include "engine/ir/overrides.h"
#include "engine/ir/question.h"
#include "engine/passes/coalesce/join.h"
#include "engine/passes/coalesce/refused.h"
#include "engine/passes/passes.h"

enum { SHORT_JOIN = 64 }; // in operands

typedef struct Candidate {
    Instruction *copy; // NULL once it is settled
    uint32_t urgency;
    uint32_t tried; // the clock when it was last refused; 0 if never
} Candidate;

typedef struct Coalescer {
    Function *function;
    Overrides *overrides;
    Join join;
    VECTOR(Candidate) candidates;
    uint32_t clock;
    Numbers changed; // by virtual index: the clock at its last change
} Coalescer;

typedef enum JoinOutcome { SETTLED, REFUSED, MOVED } JoinOutcome;

static void note_change(Coalescer *coalescer, Register reg) {
    vector_extend(&coalescer->changed, virtual_index(reg) + 1);
    coalescer->changed.items[virtual_index(reg)] = ++coalescer->clock;
}

static bool is_worth_trying(const Coalescer *coalescer, const Candidate *candidate) {
    each_operand (operand, candidate->copy)
        if (is_virtual(register_in(operand)) &&
            virtual_index(operand->reg) < coalescer->changed.count &&
            coalescer->changed.items[virtual_index(operand->reg)] > candidate->tried)
            return true;
    return !candidate->tried;
}

// The def of the value that the copy reads, unless that is a PHI-def.
static Instruction *source_def(Function *function, const Instruction *copy, Register source) {
    Instruction *only = register_only_def(function, source);
    return only ? only : def_reaching(function, source, copy);
}

static bool rematerialise(Coalescer *coalescer, Instruction *copy, Register source,
                          const char *rule, const char *why) {
    Function *function = coalescer->function;
    Instruction *def =
        is_virtual(source) && copy->opcode == OP_COPY ? source_def(function, copy, source) : NULL;
    if (!def || !(def->opcode == OP_COPY || has_flag(function, def, OPCODE_CHEAP)) ||
        !is_repeatable(function, def, false) || !repeat_for_copy(function, def, copy))
        return false;
    note_change(coalescer, source);
    explain_about_register(function, copy->operands[0].reg);
    if (register_use_count(function, source) == 1) {
        edit_remove(function, def);
        explain_note(function, "Nothing else reads {r}, so its own def goes.", source);
    }
    explain(function, STEP_REMATERIALISE, rule,
            "Compute {r} again at {i} instead of copying it: {}, but its {} is as cheap as a copy "
            "and needs no input.",
            source, copy, why, opcode_of(function, def)->name);
    return true;
}

// A register that only ever holds a constant register's value can be that register.
static bool join_constant(Function *function, Instruction *copy, Operand destination,
                          Register constant) {
    if (destination.subregister || !physical_of(function, constant)->constant ||
        !is_reserved(function, constant) ||
        !bits_has(&class_of(function, destination.reg)->members, constant) ||
        register_only_def(function, destination.reg) != copy)
        return false;
    each_user (user, function, destination.reg)
        each_use (operand, user, destination.reg)
            if ((operand->tie ||
                 (operand->subregister &&
                  !target_sub_register(function->target, constant, operand->subregister))))
                return false;
    explain_about(function, copy);
    edit_remove(function, copy);
    edit_merge_register(function, destination.reg, constant, 0);
    explain(function, STEP_JOIN, "constant-register",
            "Replace {r} with {r} everywhere: it is only ever a copy of that register, which never "
            "changes.",
            destination.reg, constant);
    return true;
}

static void try_physical(Coalescer *coalescer, Instruction *copy, Operand destination,
                         Operand source) {
    Function *function = coalescer->function;
    if (is_virtual(destination.reg)
            ? join_constant(function, copy, destination, source.reg)
            : rematerialise(coalescer, copy, source.reg, "physical-register",
                            "it cannot be joined with a physical register"))
        return;
    Register virtual = is_virtual(source.reg) ? source.reg : destination.reg;
    Register physical = is_virtual(source.reg) ? destination.reg : source.reg;
    explain_about_register(function, virtual);
    explain(function, STEP_REFUSE_JOIN, "physical-register",
            "Leave the copy at {i} to the allocator: joining would pin {r} to {r} for its whole "
            "life, so it only becomes a hint.",
            copy, virtual, physical);
}

static void merge(Coalescer *coalescer, const Instruction *copy) {
    Function *function = coalescer->function;
    Join *join = &coalescer->join;
    Register survivor = join->sides[0].reg, merged = join->sides[1].reg;
    uint32_t subregister = join->sides[1].subregister,
             old_class = class_number_of(function, survivor);
    bool crosses = old_class != join->register_class ||
                   (!subregister && class_number_of(function, merged) != old_class);
    explain_verdicts(join);
    explain(function, STEP_JOIN,
            subregister ? "part"
            : crosses   ? "cross-class"
                        : "values-agree",
            "Join {r} and {r} to remove the copy at {i}: they are never live at once with "
            "different values{}.",
            survivor, merged, copy, subregister ? " in the same lanes" : "");

    uint32_t pruned = 0;
    each_item (ValueAnalysis *, verdict, &join->sequence)
        pruned += verdict_resolution(verdict) == RESOLVE_REPLACE;
    explain_about(function, copy);
    uint32_t erased = join_apply(join);
    note_change(coalescer, survivor);
    if (!explaining(function))
        return;
    explain_interval(function, survivor);
    if (crosses)
        explain_note(function, "Its class is {c}, the largest that suits both.",
                     join->register_class);
    if (pruned)
        explain_note(function, "Pruned: {n value} cut short where a replacing def takes over.",
                     pruned);
    explain_about_register(function, survivor);
    explain(function, STEP_MERGE, "joined",
            "{r} is now called {r}{}{}, which has {n value}; that removes {n instruction}.", merged,
            survivor, subregister ? "." : "",
            subregister ? function->target->subregisters.items[subregister].name : "",
            interval_of(function, survivor)->main.values.count, erased);
}

// Copies that need no join: of nothing, for nobody, or from a register to itself.
static bool remove_trivial(Coalescer *coalescer, Instruction *copy, Operand destination,
                           Operand source) {
    Function *function = coalescer->function;
    bool identity = destination.reg == source.reg && destination.subregister == source.subregister;
    explain_about(function, copy);
    if (!operand_reads(&source)) {
        make_plain_copy(function, copy, destination, NULL);
        explain(function, STEP_REMOVE_COPY, "undefined-source",
                "The copy into {r} at {i} becomes an IMPLICIT_DEF: its source is undefined.",
                destination.reg, copy);
    } else if (identity) {
        edit_remove(function, copy);
        explain(function, STEP_REMOVE_COPY, "identity", "Remove the copy of {r} to itself in {}.",
                source.reg, copy->block);
    } else if (is_virtual(destination.reg) &&
               !live_at_slot(function, destination.reg, slot_at(copy, SLOT_DEAD))) {
        edit_remove(function, copy);
        explain(function, STEP_REMOVE_COPY, "dead-copy",
                "Remove the copy into {r} in {}: nothing reads it.", destination.reg, copy->block);
    } else {
        return false;
    }
    if (is_virtual(source.reg))
        note_change(coalescer, source.reg);
    return true;
}

// The candidate follows its copy if that moves.
static JoinOutcome avoid_copy(Coalescer *coalescer, Candidate *candidate) {
    Function *function = coalescer->function;
    Instruction *copy = candidate->copy, *moved = NULL;
    if (!is_whole_copy(function, copy) ||
        !(commute_source_def(function, copy) || remove_partly_redundant(function, copy, &moved)))
        return REFUSED;
    note_change(coalescer, copy->operands[0].reg);
    note_change(coalescer, copy->operands[1].reg);
    candidate->copy = moved;
    return moved ? MOVED : SETTLED;
}

static JoinOutcome try_copy(Coalescer *coalescer, Candidate *candidate) {
    Instruction *copy = candidate->copy;
    Function *function = coalescer->function;
    Join *join = &coalescer->join;
    Operand destination, source;
    if (!copy_operands(function, copy, &destination, &source) ||
        (!is_virtual(destination.reg) && !is_virtual(source.reg)) ||
        remove_trivial(coalescer, copy, destination, source))
        return SETTLED;
    if (!is_virtual(destination.reg) || !is_virtual(source.reg)) {
        try_physical(coalescer, copy, destination, source);
        return SETTLED;
    }
    if (destination.reg == source.reg) {
        explain(function, STEP_REFUSE_JOIN, "moves-lanes",
                "Keep the copy at {i}: it moves lanes within {r}.", copy, source.reg);
        return SETTLED;
    }
    if (!join_align(join, destination, source)) {
        if (!rematerialise(coalescer, copy, source.reg, "no-common-class",
                           "no register class suits both sides"))
            explain(function, STEP_REFUSE_JOIN, "no-common-class",
                    "Keep the copy at {i}: no register class suits both {r} ({c}) and {r} ({c}).",
                    copy, destination.reg, class_number_of(function, destination.reg), source.reg,
                    class_number_of(function, source.reg));
        return SETTLED;
    }
    bool agree = join_resolve(join);
    if (agree && override_keeps_apart(coalescer->overrides, function, destination.reg, source.reg,
                                      NULL, NULL)) {
        explain(function, STEP_REFUSE_JOIN, "override",
                "Override: keep {r} and {r} apart, as you asked, so the copy at {i} stays.",
                join->sides[0].reg, join->sides[1].reg, copy);
        return SETTLED;
    }
    ask_whether(function, agree,
                "Can {r} and {r} be joined into one register, so that the copy at {i} can go?",
                destination.reg, source.reg, copy);
    if (agree) {
        merge(coalescer, copy);
        return SETTLED;
    }
    explain_conflict(join, copy);
    return rematerialise(coalescer, copy, source.reg, "join-refused", "the join was refused")
               ? SETTLED
               : avoid_copy(coalescer, candidate);
}

static bool is_local(Function *function, Register reg) {
    if (!is_virtual(reg))
        return false;
    const Instructions *use_list = register_uses(function, reg);
    return use_list->items[0]->block == vector_last(use_list)->block &&
           !instruction_reads(use_list->items[0], reg);
}

// Deeper loops first; within a depth, copies between long-lived registers, then busier blocks.
// Copies to and from physical registers join nothing, and go last.
static void gather_candidates(Coalescer *coalescer) {
    Function *function = coalescer->function;
    OWNED Keys order = {0};
    OWNED Instructions copies = {0};
    each_block (block, function) {
        uint64_t depth = MINIMUM(loop_depth(function, block), 0xFFFU);
        uint64_t edges = MINIMUM(block->predecessors.count + block->successors.count, 0xFFFU);
        each_instruction (instruction, block) {
            Operand destination, source;
            if (!copy_operands(function, instruction, &destination, &source))
                continue;
            bool joinable = is_virtual(destination.reg) && is_virtual(source.reg);
            bool local = is_local(function, destination.reg) || is_local(function, source.reg);
            uint64_t urgency =
                (uint64_t)joinable << 25 | depth << 13 | (uint64_t)!local << 12 | edges;
            vector_push(&order, ~urgency << 32 | copies.count);
            vector_push(&copies, instruction);
        }
    }
    keys_sort(&order);
    each_item (uint64_t, key, &order)
        vector_push(&coalescer->candidates, (Candidate){.copy = copies.items[(uint32_t)key],
                                                        .urgency = (uint32_t)(~key >> 32)});
}

static uint32_t join_length(const Function *function, const Instruction *copy) {
    uint32_t count = 0;
    each_operand (operand, copy)
        if (is_virtual(register_in(operand)))
            count += register_operand_count(function, operand->reg);
    return count;
}

// A join costs as much as its registers are long. Among equally urgent copies the short ones go
// first, or a long chain would grow one register a link at a time, in quadratic time.
static void try_equals(Coalescer *coalescer, uint32_t first, uint32_t end) {
    Function *function = coalescer->function;
    uint32_t started = ++coalescer->clock;
    for (uint64_t longest = SHORT_JOIN, waiting = 1; waiting; longest *= 4) {
        waiting = 0;
        for (uint32_t index = first;
             index < end && keep_going(function, "coalesce", index, coalescer->candidates.count);
             index++) {
            Candidate *candidate = &coalescer->candidates.items[index];
            if (!candidate->copy || candidate->copy->removed || candidate->tried >= started ||
                !is_worth_trying(coalescer, candidate))
                continue;
            if (join_length(function, candidate->copy) > longest) {
                waiting++;
                continue;
            }
            JoinOutcome outcome = MOVED;
            while (outcome == MOVED)
                outcome = try_copy(coalescer, candidate);
            if (outcome == SETTLED)
                candidate->copy = NULL;
            else
                candidate->tried = coalescer->clock;
        }
    }
}

// Returns whether any copy was settled.
static bool run_round(Coalescer *coalescer) {
    Candidate *candidates = coalescer->candidates.items;
    uint32_t count = coalescer->candidates.count, kept = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && candidates[end].urgency == candidates[first].urgency)
            end++;
        try_equals(coalescer, first, end);
    }
    for (uint32_t index = 0; index < count; index++)
        if (candidates[index].copy && !candidates[index].copy->removed)
            candidates[kept++] = candidates[index];
    coalescer->candidates.count = kept;
    return kept < count;
}

static void remove_dead_defs(Function *function, Register reg) {
    OWNED Instructions dead = {0};
    const Range *range = range_of(function, reg);
    vector_each (Segment, segment, &range->segments) {
        Instruction *def = slot_entry(function, segment->start);
        if (slot_kind(segment->end) == SLOT_DEAD &&
            ((def->opcode == OP_IMPLICIT_DEF && def->operand_count == 1) ||
             is_repeatable(function, def, false)))
            vector_push(&dead, def);
    }
    each_item (Instruction *, def, &dead)
        remove_unread_def(function, def);
}

// A joined interval keeps its PHI-defs, although the values that met there may now be one, or
// unread.
static void drop_needless_phi_defs(Function *function, Register reg) {
    const Range *range = range_of(function, reg);
    uint32_t count = range->values.count, value = 0;
    while (value < count && !is_phi_def(range->values.items[value]))
        value++;
    if (value == count)
        return;
    edit_forget_interval(function, reg);
    uint32_t left = interval_of(function, reg)->main.values.count;
    if (left < count)
        explain(function, STEP_DROP_PHI_DEF, "one-value",
                "{r} loses {n PHI-def}: after its joins, only one value arrives there, or none is "
                "read.",
                reg, count - left);
}

static void tidy_joined_registers(Coalescer *coalescer) {
    Function *function = coalescer->function;
    for (uint32_t index = 0; index < coalescer->changed.count; index++) {
        Register reg = index | VIRTUAL_BIT;
        if (!coalescer->changed.items[index] || virtual_of(function, reg)->merged_into)
            continue;
        drop_needless_phi_defs(function, reg);
        remove_dead_defs(function, reg);
        separate_if_disconnected(function, reg);
    }
}

// A join moves where values die, so the input's hints about that no longer hold.
static void clear_kill_flags(Function *function) {
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand->flags & IS_KILLED && is_virtual(register_in(operand)))
                edit_flags(function, entry, operand, operand->flags & ~IS_KILLED);
}

static bool run(Run *run) {
    Function *function = run->function;
    if (function->returns_twice) {
        explain(function, STEP_REFUSE_JOIN, "returns-twice",
                "Join nothing: this function calls setjmp or the like, and a second return would "
                "find a shared register overwritten.");
        return true;
    }
    Coalescer coalescer = {.function = function,
                           .overrides = run->overrides,
                           .join = {.function = function},
                           .clock = 1};
    drop_stale_debug_operands(function);
    clear_kill_flags(function);
    gather_candidates(&coalescer);
    explain(
        function, STEP_ORDER, "loop-depth",
        "Try {n copy}, those in the deepest loops first, since one join can rule out another.{}",
        coalescer.candidates.count,
        function->signature ? "" : " Kill flags are dropped, as joins would make them false.");
    while (run_round(&coalescer))
        continue;
    tidy_joined_registers(&coalescer);
    vector_free(&coalescer.candidates, &coalescer.changed);
    join_free(&coalescer.join);
    return true;
}

static bool obstacle(Function *function, Text *reason) {
    return allocated_already(function, reason) || not_ready_for_allocation(function, reason);
}

static bool wanted(const Function *function, const PassOptions *options) {
    return has_virtual_registers(function) && !allocator_chosen(options)->textbook &&
           !options->late_phis;
}

const Pass coalesce_pass = {
    .name = "coalesce",
    .summary = "Deletes copies by joining their two registers, wherever the values allow it.",
    .wanted = wanted,
    .obstacle = obstacle,
    .run = run,
};
