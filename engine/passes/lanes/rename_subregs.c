// Renaming independent sub-registers. Coalescing can leave one wide register holding values that
// have nothing to do with each other. They need not be neighbours, so each gets its own register.
//
//     undef %t.qsub0 = LOAD            undef %t.qsub0 = LOAD
//     %t.qsub1 = LOAD           =>     undef %u.qsub1 = LOAD
//     STORE %t.qsub0                   STORE %t.qsub0
//     STORE %t.qsub1                   STORE %u.qsub1
//
// The values of all its subranges fall into components. In one subrange, a value belongs with those
// that flow into it. Across subranges, those that one operand touches belong together.
#include "engine/alloc/code/components.h"
#include "engine/analysis/obstacles.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"
#include "engine/passes/lane_names.h"
#include "engine/passes/passes.h"

typedef struct Renamer {
    Function *function;
    Register reg;
    // It stays as it is during the edits, while nobody asks for the interval again.
    const Interval *interval;
    Numbers firsts; // by subrange: where its values start in the numbering of them all
    Groups groups;
    Numbers owners; // by a component's leader: its register
    Numbers made;   // the registers, the original first
} Renamer;

#define each_subrange(index, renamer)                                                              \
    for (uint32_t index = 0; (index) < (renamer)->interval->subranges.count; (index)++)

static const Range *subrange_at(const Renamer *renamer, uint32_t index) {
    return &renamer->interval->subranges.items[index];
}

// The value of one subrange that the operand writes or reads, numbered among all; or NO_VALUE.
static uint32_t value_touched(const Renamer *renamer, uint32_t index,
                              const Instruction *instruction, const Operand *operand) {
    const Function *function = renamer->function;
    const Range *range = subrange_at(renamer, index);
    if (!(range->lanes & operand_lanes(function, operand)))
        return NO_VALUE;
    uint32_t value = NO_VALUE;
    if (operand_writes(operand))
        value = range_value_defined(function, range, instruction);
    else if (instruction->debug)
        value = range_value_at(function, range, slot_at(instruction, SLOT_BLOCK));
    else if (operand_reads(operand))
        value = range_value_before(function, range, read_slot(instruction, operand));
    return value == NO_VALUE ? NO_VALUE : renamer->firsts.items[index] + value;
}

// Returns how many components that did away with.
static uint32_t connect_operand(Renamer *renamer, const Instruction *instruction,
                                const Operand *operand) {
    uint32_t first = NO_VALUE, joins = 0;
    each_subrange (index, renamer) {
        uint32_t value = value_touched(renamer, index, instruction, operand);
        first = first == NO_VALUE ? value : first;
        joins += value != NO_VALUE && groups_join(&renamer->groups, first, value);
    }
    return joins;
}

static uint32_t find_components(Renamer *renamer) {
    uint32_t count = renamer->firsts.count = 0;
    each_subrange (index, renamer) {
        vector_push(&renamer->firsts, count);
        count += subrange_at(renamer, index)->values.count;
    }
    groups_reset(&renamer->groups, count);
    each_subrange (index, renamer)
        count -= connect_values(renamer->function, subrange_at(renamer, index), &renamer->groups,
                                renamer->firsts.items[index]);
    each_user (user, renamer->function, renamer->reg)
        each_use (operand, user, renamer->reg)
            if (!user->debug)
                count -= connect_operand(renamer, user, operand);
    return count;
}

static Register *owner_of(Renamer *renamer, uint32_t value) {
    return &renamer->owners.items[groups_leader(&renamer->groups, value)];
}

// The component that is defined first keeps the register.
static void choose_owners(Renamer *renamer, const Instructions *use_list) {
    renamer->owners.count = renamer->made.count = 0;
    vector_extend(&renamer->owners, renamer->groups.count);
    vector_each (Instruction *, user, use_list) {
        each_operand (operand, *user) {
            if (register_in(operand) != renamer->reg || !operand_writes(operand))
                continue;
            each_subrange (index, renamer) {
                uint32_t value = value_touched(renamer, index, *user, operand);
                if (value == NO_VALUE || *owner_of(renamer, value))
                    continue;
                vector_push(&renamer->made,
                            renamer->made.count
                                ? edit_derive_register(renamer->function, renamer->reg)
                                : renamer->reg);
                *owner_of(renamer, value) = vector_last(&renamer->made);
            }
        }
    }
}

// 0 if it touches no value, or if a debug operand touches several components.
static Register owner_touched(Renamer *renamer, const Instruction *instruction,
                              const Operand *operand) {
    Register owner = 0;
    each_subrange (index, renamer) {
        uint32_t value = value_touched(renamer, index, instruction, operand);
        if (value != NO_VALUE && owner && owner != *owner_of(renamer, value))
            return 0;
        owner = value == NO_VALUE ? owner : *owner_of(renamer, value);
    }
    return owner;
}

static bool is_live_at(Renamer *renamer, Register owner, Slot slot) {
    each_subrange (index, renamer) {
        uint32_t value = range_value_at(renamer->function, subrange_at(renamer, index), slot);
        if (value != NO_VALUE && *owner_of(renamer, renamer->firsts.items[index] + value) == owner)
            return true;
    }
    return false;
}

static Operand renamed(Renamer *renamer, const Instruction *instruction, const Operand *operand) {
    Operand result = *operand;
    Register owner = owner_touched(renamer, instruction, operand);
    result.flags &= (uint16_t) ~(IS_KILLED | IS_DEAD);
    if (!owner) {
        result.flags |= IS_UNDEF;
        // The def that it is tied to has been renamed already.
        Register tied = operand->tie ? instruction->operands[operand->tie - 1].reg : 0;
        if (is_virtual(tied) && virtual_of(renamer->function, tied)->parent == renamer->reg)
            result.reg = tied;
        return result;
    }
    result.reg = owner;
    if (!operand_writes(operand))
        return result;
    if (operand->subregister && !is_live_at(renamer, owner, slot_at(instruction, SLOT_BLOCK)))
        result.flags |= IS_UNDEF;
    if (!is_live_at(renamer, owner, slot_at(instruction, SLOT_DEAD)))
        result.flags |= IS_DEAD;
    return result;
}

static void rename_operands(Renamer *renamer, Instruction *instruction) {
    each_use (operand, instruction, renamer->reg) {
        uint32_t index = (uint32_t)(operand - instruction->operands);
        if (instruction->debug && !owner_touched(renamer, instruction, operand))
            drop_debug_operand(renamer->function, instruction, index);
        else
            edit_operand(renamer->function, instruction, index,
                         renamed(renamer, instruction, operand));
    }
}

static void explain_components(Renamer *renamer) {
    Function *function = renamer->function;
    explain_heading(function, "lanes\tvalue defined at\tgoes to");
    each_subrange (index, renamer) {
        const Range *range = subrange_at(renamer, index);
        for (uint32_t value = 0; value < range->values.count; value++)
            explain_row(function, "{}\t{s}\t{r}",
                        lanes_phrase(function, renamer->reg, range->lanes),
                        range->values.items[value],
                        *owner_of(renamer, renamer->firsts.items[index] + value));
    }
    vector_each (Register, reg, &renamer->made)
        explain_about_register(function, *reg);
}

// Another component's def may have been all that defined the register on some path.
static void define_on_every_path(Function *function, Register reg) {
    const Interval *interval = interval_of(function, reg);
    if (!interval->undefined_read)
        return;
    OWNED Bits served = {0};
    vector_each (Slot, def, &interval->main.values) {
        if (!is_phi_def(*def))
            continue;
        const Block *join = slot_entry(function, *def)->block;
        vector_each (Block *, predecessor, &join->predecessors) {
            const Block *from = *predecessor;
            if (bits_has(&served, from->id) ||
                range_value_before(function, &interval->main, block_end(from)) != NO_VALUE)
                continue;
            bits_add(&served, from->id);
            bool leaves_early = join->landing_pad || join->asm_target;
            edit_insert_implicit_def(function,
                                     leaves_early ? block_after_phis(function, from)
                                                  : block_first_terminator(function, from),
                                     def_of(reg, 0), ROLE_PART_COPY, NULL);
            explain_note(function,
                         "{} gets an IMPLICIT_DEF of {r}, which that path left undefined.", from,
                         reg);
        }
    }
}

// A bundle reads its own defs unseen, and a physical register cannot be shared out.
static bool can_rename(Function *function, Register reg) {
    each_user (user, function, reg)
        if (user->bundled || user->next->bundled || is_kept_phi(user))
            return false;
    return !assigned_to(function, reg);
}

static void rename_register_subregisters(Renamer *renamer, Register reg) {
    Function *function = renamer->function;
    if (!class_of(function, reg)->has_disjoint_subregisters || !can_rename(function, reg))
        return;
    renamer->reg = reg;
    renamer->interval = interval_of(function, reg);
    if (renamer->interval->subranges.count < 2 || renamer->interval->main.values.count < 2)
        return;
    if (find_components(renamer) < 2) {
        explain(function, STEP_KEEP_REGISTER, "one-component",
                "Keep {r} whole: the values of its {n subrange} are all connected, by operands "
                "that name several or by flowing into each other.",
                reg, renamer->interval->subranges.count);
        return;
    }
    Instructions use_list = *register_uses(function, reg);
    choose_owners(renamer, &use_list);
    explain_components(renamer);
    vector_each (Instruction *, user, &use_list)
        rename_operands(renamer, *user);
    vector_each (Register, owner, &renamer->made)
        define_on_every_path(function, *owner);
    explain(function, STEP_SEPARATE, "independent-lanes",
            "Divide {r} among {n register}: no operand connects these groups of its values, so "
            "they need not be allocated together.",
            reg, renamer->made.count);
}

static bool run(Run *run) {
    Function *function = run->function;
    if (explain_untracked(function))
        return true;
    Renamer renamer = {.function = function};
    uint32_t count = function->virtuals.count;
    for (uint32_t index = 0; index < count && keep_going(function, "rename-subregs", index, count);
         index++)
        rename_register_subregisters(&renamer, index | VIRTUAL_BIT);
    vector_free(&renamer.firsts, &renamer.groups, &renamer.owners, &renamer.made);
    return true;
}

// Ties must be known, since the two operands of one have to stay in one register.
static bool obstacle(Function *function, Text *reason) {
    const char *need = "which operands are tied";
    if (!function->tracks_lanes)
        return false;
    if (lacks_description(function, need, reason) || allocated_already(function, reason))
        return true;
    each_entry (entry, function)
        if (lacks_opcode(function, entry, need, reason))
            return true;
    return false;
}

static bool wanted(const Function *function, const PassOptions *options) {
    (void)options;
    return function->tracks_lanes && function->target->described && has_virtual_registers(function);
}

const Pass rename_subregs_pass = {
    .name = "rename-subregs",
    .summary = "Gives lanes that have nothing to do with each other registers of their own.",
    .wanted = wanted,
    .obstacle = obstacle,
    .run = run,
};
