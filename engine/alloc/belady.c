// Belady's rule, the bottom-up allocator for one block. It goes down the code, and at each line:
//
//  1. frees the registers of the values that are read there for the last time;
//  2. gives the result the register that its name had before if that is free, or else the first
//     free one;
//  3. if none is free, takes that of the value whose next use is furthest away. That value is
//     stored, unless it is in memory already, and reloaded just before that use. A constant is
//     not stored but computed again there.
//
// A name has one register, so a value that comes back, or lands in another, gets a new name.
#include "engine/alloc/allocators.h"
#include "engine/alloc/choice.h"
#include "engine/alloc/code/components.h"
#include "engine/alloc/code/rematerialise.h"
#include "engine/alloc/overridden.h"
#include "engine/alloc/spiller.h"
#include "engine/analysis/obstacles.h"
#include "engine/ir/edit.h"
#include "engine/ir/question.h"

// Each eviction renames all the later reads of a value.
enum { MOST_LOCAL_INSTRUCTIONS = 5000 };

typedef struct BottomUp {
    Allocation *allocation;
    Function *function;
    Instruction *at;
    Numbers registers;          // the order of the machine's one class
    Register *holders;          // by physical register
    Bits in_memory;             // the names whose value is on the stack too
    const Instruction **makers; // by physical register: the line that last wrote it
} BottomUp;

// A result that is tied to an operand stays where that is.
static bool starts_value(const Instruction *instruction, Register reg) {
    each_use (operand, instruction, reg)
        if (operand_writes(operand) && !operand->tie)
            return true;
    return false;
}

// Of the value that the name has after this line; NULL if there is none.
static Instruction *next_read(const BottomUp *walk, Register reg) {
    each_user (user, walk->function, reg)
        if (entry_key(walk->function, user) > entry_key(walk->function, walk->at))
            return instruction_reads(user, reg) ? user : NULL;
    return NULL;
}

static Register rename_later_reads(const BottomUp *walk, Register reg) {
    Function *function = walk->function;
    Register piece = edit_derive_register(function, reg);
    OWNED Instructions readers = {0};
    each_user (user, function, reg) {
        if (entry_key(function, user) <= entry_key(function, walk->at))
            continue;
        vector_push(&readers, user);
        if (starts_value(user, reg))
            break;
    }
    each_item (Instruction *, reader, &readers)
        each_use (operand, reader, reg)
            if (!operand_writes(operand) || operand->tie)
                rename_operand(function, reader, (uint32_t)(operand - reader->operands), piece);
    return piece;
}

// Whether the code, or an override, has a use of its own for the register just after this line.
static bool is_claimed(BottomUp *walk, Register physical) {
    Segment moment = {slot_at(walk->at, SLOT_REGISTER), slot_at(walk->at, SLOT_DEAD), 0};
    Conflicts *conflicts = &walk->allocation->holders;
    find_all_conflicts(&walk->allocation->interference,
                       &(Range){.segments = {.items = &moment, .count = 1}}, physical, conflicts);
    vector_each (const Conflict, conflict, conflicts)
        if (conflict->holder)
            return true;
    return false;
}

// The line to repeat, if that gives the name's value again at its next read; or else NULL.
static const Instruction *constant_def(const BottomUp *walk, Register reg) {
    const Instruction *def = walk->makers[assigned_to(walk->function, reg)];
    return is_repeatable(walk->function, def, false) &&
                   can_repeat_at(walk->function, def, def_of(reg, 0), next_read(walk, reg))
               ? def
               : NULL;
}

static bool needs_store(const BottomUp *walk, Register reg) {
    return !bits_has(&walk->in_memory, virtual_index(reg)) && !constant_def(walk, reg);
}

// Carries out the spill that the last step chose.
static void evict(BottomUp *walk, Register physical) {
    Function *function = walk->function;
    Register reg = walk->holders[physical];
    Instruction *reader = next_read(walk, reg);
    bool stored = bits_has(&walk->in_memory, virtual_index(reg));
    const Instruction *constant = constant_def(walk, reg);
    Register piece = rename_later_reads(walk, reg);
    edit_placement(function, piece)->spilled = true;
    walk->holders[physical] = 0;
    if (constant) {
        Instruction *repeat = repeat_before(function, constant, def_of(piece, 0), reader);
        explain_about(function, repeat);
        explain(function, STEP_SPILL_CODE, "rematerialised",
                "{r} needs no store: it is computed again, as {r}, just before {i}.", reg, piece,
                reader);
        return;
    }
    if (!stored)
        explain_about(function, insert_store(walk->allocation, reg, walk->at));
    explain_about(function, insert_reload(walk->allocation, piece, reader));
    explain(function, STEP_SPILL_CODE, stored ? "already-stored" : "until-next-use",
            "{r} is {}, and comes back as {r} just before {i}.", reg,
            stored ? "in memory already" : "stored", piece, reader);
}

static void free_registers(BottomUp *walk) {
    Function *function = walk->function;
    const Mask *mask = instruction_mask(function, walk->at);
    each_item (Register, physical, &walk->registers) {
        Register reg = walk->holders[physical];
        if (!reg)
            continue;
        bool destroyed = mask && !bits_has(&mask->preserved, physical);
        if (starts_value(walk->at, reg) || !next_read(walk, reg)) {
            walk->holders[physical] = 0;
        } else if (destroyed || is_claimed(walk, physical)) {
            explain_fresh_start(function, reg);
            explain(function, STEP_SPILL, destroyed ? "call" : "register-needed",
                    "{r} must leave {r}, which the {} at {i} {}.", reg, physical,
                    destroyed ? "call" : "line", walk->at, destroyed ? "destroys" : "writes");
            evict(walk, physical);
        }
    }
}

// Of two that one line reads next, one that needs no store goes first.
static uint64_t distance(const BottomUp *walk, Register reg) {
    return (uint64_t)entry_key(walk->function, next_read(walk, reg)) << 1 | !needs_store(walk, reg);
}

static void explain_next_uses(const BottomUp *walk, Register reg, Register victim) {
    Function *function = walk->function;
    ask(function, "{r} needs a register. Which value's next use is furthest away?", reg);
    answer_chosen(function, "{r}", victim);
    explain_heading(function, "register\tholds\tnext use\tneeds a store");
    each_item (Register, physical, &walk->registers) {
        Register held = walk->holders[physical];
        const Instruction *use = held ? next_read(walk, held) : NULL;
        if (!use)
            continue;
        explain_row(function, "{r}\t{r}\t{i}\t{}", physical, held, use,
                    needs_store(walk, held) ? "yes" : "no");
        if (use == next_read(walk, victim))
            answer_right(function,
                         "{r}\tit is next read at {i}, and none that could leave is read later",
                         held, use);
        else
            answer_wrong(function, "{r}\tit is read sooner", held);
    }
    explain_note(function, "Ties go to a value that needs no store, and then to the first "
                           "register.");
}

// The line that a reload is for needs all its operands.
static bool can_leave(const BottomUp *walk, Register held, Register reg) {
    bool brings_back = walk->at->role == ROLE_RELOAD || walk->at->role == ROLE_REMATERIALISED;
    const Instruction *served = brings_back ? next_read(walk, reg) : NULL;
    return held && next_read(walk, held) != served;
}

// The register of the value that the choice names, if that can leave; or 0. The choice may be NULL.
static Register obey_eviction(const BottomUp *walk, Override *choice, Register reg) {
    Register named = choice ? choice->named[0] : 0;
    Register physical = is_virtual(named) ? assigned_to(walk->function, named) : 0;
    if (!physical || walk->holders[physical] != named || !can_leave(walk, named, reg))
        return 0;
    choice->applied = true;
    return physical;
}

// The same for the first unused entry of an `order` that can be obeyed.
static Register listed_victim(const BottomUp *walk, Register reg) {
    Register physical = 0;
    vector_each (Override, choice, overrides_choices(walk->allocation->overrides, walk->function))
        if (!physical && choice->kind == OVERRIDE_ORDER && !choice->applied)
            physical = obey_eviction(walk, choice, reg);
    return physical;
}

// Returns the register that it has freed, or 0.
static Register evict_furthest(BottomUp *walk, Register reg) {
    Function *function = walk->function;
    Register best = 0;
    each_item (Register, physical, &walk->registers)
        if (can_leave(walk, walk->holders[physical], reg) &&
            (!best ||
             distance(walk, walk->holders[physical]) > distance(walk, walk->holders[best])))
            best = physical;
    if (!best)
        return 0;
    Register listed = listed_victim(walk, reg);
    explain_about(function, walk->at);
    explain(function, STEP_NONE_FREE, "all-taken",
            "No register is free for {r}, so another value must leave its own.", reg);
    Register wanted =
        obey_eviction(walk, override_for_step(walk->allocation->overrides, function), reg);
    wanted = wanted ? wanted : listed;
    Register freed = wanted ? wanted : best, victim = walk->holders[freed];
    if (explaining(function) && next_read(walk, victim) == next_read(walk, walk->holders[best]))
        explain_next_uses(walk, reg, victim);
    explain_fresh_start(function, victim);
    explain(function, STEP_SPILL, wanted ? "override" : "furthest-use",
            wanted ? "Override: {r} leaves {r} to {r}, as you asked."
                   : "{r} leaves {r} to {r}, since its next use is the furthest away.",
            victim, freed, reg);
    evict(walk, freed);
    return freed;
}

static bool is_free(BottomUp *walk, Register physical) {
    return physical && !walk->holders[physical] && !is_claimed(walk, physical);
}

static void ask_for_free(BottomUp *walk, Register reg, Register chosen) {
    Function *function = walk->function;
    ask(function, "{i} writes {r}. Which register is free for it, or none?", walk->at, reg);
    answer_chosen(function, chosen ? "{r}" : "none", chosen);
    if (chosen)
        answer_wrong(function, "none\t{r} is free", chosen);
    each_item (Register, physical, &walk->registers)
        if (is_free(walk, physical))
            answer_right(function, "{r}\tit is free", physical);
        else if (walk->holders[physical])
            answer_wrong(function, "{r}\t{r} has it, and is read later", physical,
                         walk->holders[physical]);
        else
            answer_wrong(function, "{r}\tthe code has its own use for it", physical);
}

static bool place_result(BottomUp *walk, uint32_t index) {
    Function *function = walk->function;
    Register reg = walk->at->operands[index].reg, own = assigned_to(function, reg), wanted;
    Override *choice = wanted_register(walk->allocation, reg, &wanted);
    bool obeys = choice && is_free(walk, wanted);
    Register physical = obeys ? wanted : is_free(walk, own) ? own : 0;
    each_item (Register, other, &walk->registers)
        physical = !physical && is_free(walk, other) ? other : physical;
    if (obeys)
        choice->applied = true;
    if (asking(function))
        ask_for_free(walk, reg, physical);
    bool freed = !physical;
    if (freed && !(physical = evict_furthest(walk, reg)))
        return no_allocation(walk->allocation, reg);
    Register named = own && own != physical ? rename_later_reads(walk, reg) : reg;
    if (named != reg) {
        rename_operand(function, walk->at, index, named);
        explain_note(function, "{r} stays the name of the earlier value, in {r}.", reg, own);
    }
    edit_placement(function, named)->assigned = physical;
    walk->holders[physical] = named;
    explain_about(function, walk->at);
    explain(function, STEP_ASSIGN,
            obeys             ? "override"
            : freed           ? "freed"
            : physical == own ? "as-before"
                              : "first-free",
            "{} {r} to {r}, {}.", obeys ? "Override: assign" : "Assign", named, physical,
            obeys             ? "as you asked"
            : freed           ? "which has just been freed"
            : physical == own ? "which that name had before, and which is free"
                              : "the first register that is free");
    return true;
}

static bool take_line(BottomUp *walk) {
    free_registers(walk);
    for (uint32_t index = 0; index < walk->at->operand_count; index++) {
        const Operand *result = &walk->at->operands[index];
        if (!operand_writes(result) || is_pinned(&walk->allocation->interference, result->reg))
            continue;
        if (!result->tie && !place_result(walk, index))
            return false;
        walk->makers[assigned_to(walk->function, walk->at->operands[index].reg)] = walk->at;
        (walk->at->role == ROLE_RELOAD ? bits_add : bits_remove)(
            &walk->in_memory, virtual_index(walk->at->operands[index].reg));
    }
    return true;
}

static bool allocate(Allocation *allocation) {
    Function *function = allocation->function;
    OWNED Register *holders = memory_allocate(function->target->registers.count, sizeof *holders);
    OWNED const Instruction **makers =
        memory_allocate(function->target->registers.count, sizeof(Instruction *));
    if (!function->virtuals.count)
        return true;
    BottomUp walk = {allocation, function, .holders = holders, .makers = makers,
                     .registers = *register_order(allocation, VIRTUAL_BIT)};
    bool good = obey_overrides(allocation);
    for (walk.at = function->first; good && walk.at; walk.at = walk.at->next)
        good = !keep_going(function, "allocate", walk.at->id, function->entries.count) ||
               take_line(&walk);
    vector_free(&walk.in_memory);
    return good;
}

static const char *misfit(const Function *function) {
    if (!function->signature)
        return "it is for textbook code, and this is a compiler's machine code";
    bool straight = !has_phis(function);
    each_block (block, function)
        vector_each (const Edge, edge, &block->successors)
            straight &= edge->block == block->end->block;
    if (!straight)
        return "it is for one block, and this code has branches";
    return function_instruction_count(function) > MOST_LOCAL_INSTRUCTIONS
               ? "it is past its limit of 5000 instructions"
               : NULL;
}

const Allocator belady_allocator = {
    .name = "belady",
    .summary =
        "For one block: when registers run out, evicts the value that is used furthest ahead.",
    .textbook = true,
    .misfit = misfit,
    .allocate = allocate,
};
