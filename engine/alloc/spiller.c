// Each instruction that names a spilled register is dealt with in the cheapest way that fits:
//
//  - a value that can be computed again is, and needs no slot; if it is loaded from memory that
//    never changes, a reader may name that memory itself;
//  - a copy to or from it becomes the store or the reload itself;
//  - an instruction that can work on memory, as a PHI can, names the slot instead;
//  - otherwise a temporary is reloaded before it and stored after it. An asm goto's output is
//    also stored at the top of each label that needs it.
//
// All the pieces of one original share a slot, so a copy between two spilled ones simply goes.
#include "engine/alloc/spiller.h"

#include "engine/alloc/code/components.h"
#include "engine/alloc/code/forms.h"
#include "engine/alloc/code/rematerialise.h"
#include "engine/alloc/spill_parts.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

// A memory operand adds no instruction, but is not free either.
#define FOLDED_COST 0.4
// A store that a split calls for often ends up shared with others, or is not needed: see stores.c.
#define SPLIT_STORE_COST 0.5

// Told only at the end, when the slot numbers have settled.
typedef struct Action {
    const Instruction *instruction;
    const char *words;
} Action;

// An assigned register that is out of the interference while its interval changes.
typedef struct Lifted {
    Register reg, physical;
} Lifted;

typedef struct Spiller {
    Allocation *allocation;
    Function *function;
    Register reg;
    Numbers *made;
    VECTOR(Action) actions;
    Bits dead;   // ids of its defs that nothing reads
    Bits labels; // ids of the blocks that an asm goto must bring it to
    VECTOR(Lifted) lifted;
} Spiller;

static const ClassVariant *spill_code_of(const Function *function, Register reg) {
    return &function->variant->classes.items[class_number_of(function, reg)];
}

static bool is_spilled_in_subregisters(Allocation *allocation, Register reg) {
    return !spill_code_of(allocation->function, reg)->spill.opcode &&
           spills_in_subregisters(allocation->function,
                                  original_of(allocation, reg)->register_class);
}

bool bank_can_spill(const Function *function, uint32_t bank) {
    for (uint32_t index = 1; index < function->variant->classes.count; index++)
        if (function->target->classes.items[index].bank == bank &&
            function->variant->classes.items[index].spill.opcode)
            return true;
    return false;
}

static bool is_needed_at_label(Function *function, Register reg, const Block *successor) {
    return successor->asm_target && live_into(function, reg, successor);
}

// Whether code at the top of the label runs only when the block's asm goto jumps there.
static bool is_private_label(const Function *function, const Block *from, const Block *label) {
    for (const Instruction *at = block_first_terminator(function, from); at != from->end;
         at = at->next)
        each_operand (operand, at)
            if (operand->kind == OPERAND_BLOCK && operand->block == label)
                return false;
    bool falls_in = block_falls_through(function, from) && from->end->block == label;
    return label->predecessors.count == 1 && !falls_in;
}

// Why the value that the instruction gives the register cannot be stored on every way out, or NULL.
static const char *store_obstacle(Function *function, Register reg, const Instruction *def) {
    if (def->opcode == OP_INLINEASM_BR) {
        vector_each (const Edge, edge, &def->block->successors)
            if (is_needed_at_label(function, reg, edge->block) &&
                !is_private_label(function, def->block, edge->block))
                return "an asm goto defines it, and a label that needs it has another way in";
    } else if (has_flag(function, def, OPCODE_TERMINATOR) &&
               live_at_slot(function, reg, slot_at(def, SLOT_DEAD))) {
        return "a branch defines it, and no store can follow a branch";
    }
    return NULL;
}

const char *spill_obstacle(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    if (piece_of(allocation, reg)->temporary)
        return "it is a temporary that spilling made";
    if (!spill_code_of(function, reg)->spill.opcode && !is_spilled_in_subregisters(allocation, reg))
        return "its class has no plain store and load";
    const char *obstacle = NULL;
    each_user (user, function, reg)
        if (!obstacle &&
            (user->opcode == OP_INLINEASM_BR || has_flag(function, user, OPCODE_TERMINATOR)) &&
            instruction_writes(user, reg))
            obstacle = store_obstacle(function, reg, user);
    return obstacle;
}

const Operand *spill_code_register(const Instruction *instruction) {
    if (instruction->folded || is_phi(instruction) || !spill_slot_operand(instruction))
        return NULL;
    each_operand (operand, instruction)
        if (register_in(operand))
            return operand;
    return NULL;
}

bool is_own_spill_code(Allocation *allocation, Register reg, const Instruction *instruction) {
    const Operand *moved = spill_code_register(instruction);
    return moved && moved->reg == reg && !moved->subregister &&
           spill_slot_operand(instruction)->number + 1 == original_of(allocation, reg)->spill_slot;
}

// Whether the operand can stand in the opcode with the class, or the register, that it has now.
static bool fits_as_it_is(const Function *function, const Operand *operand, uint32_t opcode,
                          uint32_t index) {
    uint32_t narrowed = class_as_operand(function, operand, opcode, index);
    return is_virtual(operand->reg) ? narrowed == class_number_of(function, operand->reg)
                                    : narrowed;
}

static uint32_t register_place(const Form *form) {
    uint32_t index = 0;
    while (index + 1 < form->operands.count && form->operands.items[index].kind != FORM_OPERAND)
        index++;
    return index;
}

bool becomes_spill_code(const Function *function, Register reg, const Instruction *copy) {
    if (copy->opcode != OP_COPY || copy->operand_count != 2)
        return false;
    bool stores = copy->operands[0].reg == reg;
    const Operand *mine = &copy->operands[!stores], *other = &copy->operands[stores];
    const Form *form =
        stores ? &spill_code_of(function, reg)->spill : &spill_code_of(function, reg)->reload;
    return form->opcode && !mine->subregister && other->reg && other->reg != reg &&
           operand_reads(&copy->operands[1]) &&
           operand_class(function->target, form->opcode, register_place(form)) &&
           fits_as_it_is(function, other, form->opcode, register_place(form));
}

static const Rewrite *fold_for(const Function *function, Register reg,
                               const Instruction *instruction) {
    if (!opcode_of(function, instruction)->rewrite_count ||
        instruction->operand_count > MOST_FORM_OPERANDS || instruction->memory ||
        spill_slot_operand(instruction) || instruction->role == ROLE_REMATERIALISED)
        return NULL;
    uint32_t operands = 0, size = class_of(function, reg)->spill_size;
    for (uint32_t index = 0; index < instruction->operand_count; index++) {
        const Operand *operand = &instruction->operands[index];
        if (register_in(operand) != reg)
            continue;
        // The low part of a register is at the start of its slot.
        const Subregister *subregister =
            &function->target->subregisters.items[operand->subregister];
        if (operand->flags & IS_UNDEF ||
            (operand->subregister &&
             (operand_writes(operand) || subregister->offset || !subregister->size)))
            return NULL;
        size = operand->subregister ? subregister->size / 8 : size;
        operands |= 1U << index;
    }
    const Rewrite *fold = find_rewrite(function, instruction, REWRITE_FOLD, operands);
    for (uint32_t index = 0; fold && index < fold->form.operands.count; index++) {
        const FormOperand *wanted = &fold->form.operands.items[index];
        const Operand *kept =
            wanted->kind == FORM_OPERAND ? &instruction->operands[wanted->value] : NULL;
        if (kept && register_in(kept) && !fits_as_it_is(function, kept, fold->form.opcode, index))
            return NULL;
    }
    return fold && fold->size <= size &&
                   (fold->size == size || !instruction_writes(instruction, reg))
               ? fold
               : NULL;
}

// The form in which the reader takes its operand straight from where `def` loads it; or NULL.
static const Rewrite *load_fold_for(const Function *function, Register reg, const Instruction *def,
                                    const Instruction *reader) {
    const Rewrite *fold =
        def->memory && !instruction_writes(reader, reg) ? fold_for(function, reg, reader) : NULL;
    return fold && fold->size == class_of(function, reg)->spill_size &&
                   can_fold_load(fold, &spill_code_of(function, reg)->reload, def)
               ? fold
               : NULL;
}

double store_cost(Allocation *allocation, Register reg, const Block *block) {
    const Original *original = original_of(allocation, reg);
    double here = allocation->costs[block->id];
    double store = allocation->function->signature ? 1 : SPLIT_STORE_COST;
    return original->repeatable        ? 0
           : original->def_cost < here ? store * original->def_cost / here
                                       : store;
}

double spill_cost_at(Allocation *allocation, Register reg, const Instruction *instruction) {
    const Function *function = allocation->function;
    bool reads = instruction_reads(instruction, reg), writes = instruction_writes(instruction, reg);
    const Instruction *def = original_of(allocation, reg)->repeatable;
    if (def && !reads)
        return -1;
    if (def)
        return instruction->opcode == OP_COPY || load_fold_for(function, reg, def, instruction)
                   ? FOLDED_COST
                   : 1;
    if (is_own_spill_code(allocation, reg, instruction))
        return writes ? -1 : -store_cost(allocation, reg, instruction->block);
    if (instruction->opcode == OP_IMPLICIT_DEF)
        return 0;
    if (!becomes_spill_code(function, reg, instruction) && !fold_for(function, reg, instruction))
        return reads + writes;
    // Folding saves time but not room, so it lessens only the part that the block's own runs make.
    double own = function->signature ? 1
                                     : (1 - TYPICAL_SHARE) * frequency_at(allocation, instruction) /
                                           cost_at(allocation, instruction);
    return (reads + writes) * (1 - own * (1 - FOLDED_COST));
}

static uint32_t slot_for(Allocation *allocation, Register reg) {
    Function *function = allocation->function;
    Original *original = original_of(allocation, reg);
    const RegisterClass *register_class =
        &function->target->classes.items[original->register_class];
    if (!original->spill_slot)
        original->spill_slot = 1 + edit_new_spill_slot(function, register_class->spill_size,
                                                       register_class->spill_alignment);
    return original->spill_slot - 1;
}

static Instruction spill_code(Allocation *allocation, Register spilled, Operand moved,
                              Operand *operands) {
    moved.flags &= IS_DEF | (operand_writes(&moved) ? IS_UNDEF : 0);
    return spill_instruction(spill_code_of(allocation->function, spilled), moved,
                             slot_for(allocation, spilled), piece_of(allocation, spilled)->original,
                             operands);
}

static Instruction *insert_store_or_reload(Allocation *allocation, Operand moved,
                                           Instruction *next) {
    Function *function = allocation->function;
    const ClassVariant *code = spill_code_of(function, moved.reg);
    Operand operands[MOST_FORM_OPERANDS];
    Instruction model = spill_code(allocation, moved.reg, moved, operands);
    if (code->spill_class)
        edit_set_class(function, moved.reg, code->spill_class);
    return edit_insert(function, next, &model);
}

Instruction *insert_store(Allocation *allocation, Register reg, Instruction *next) {
    return insert_store_or_reload(allocation, use_of(reg, 0), next);
}

Instruction *insert_reload(Allocation *allocation, Register reg, Instruction *next) {
    return insert_store_or_reload(allocation, def_of(reg, 0), next);
}

static Register make_temporary(Spiller *spiller, Instruction *instruction) {
    Register temporary = edit_derive_register(spiller->function, spiller->reg);
    piece_of(spiller->allocation, temporary)->temporary = true;
    rename_register(spiller->function, instruction, spiller->reg, temporary);
    relax_class(spiller->allocation, temporary);
    vector_push(spiller->made, temporary);
    return temporary;
}

// Nothing may stand between a block's terminators.
static Instruction *place_before(const Function *function, Instruction *instruction) {
    return has_flag(function, instruction, OPCODE_TERMINATOR)
               ? block_first_terminator(function, instruction->block)
               : instruction;
}

static void report(Spiller *spiller, const Instruction *instruction, const char *action) {
    explain_about(spiller->function, instruction);
    if (explaining(spiller->function))
        vector_push(&spiller->actions, (Action){instruction, action});
}

static void rematerialise_read(Spiller *spiller, const Instruction *def, Instruction *reader) {
    Function *function = spiller->function;
    if (reader->opcode == OP_COPY && repeat_for_copy(function, def, reader)) {
        report(spiller, reader, "the copy computes it again");
        return;
    }
    const Rewrite *fold = load_fold_for(function, spiller->reg, def, reader);
    if (fold) {
        fold_load(function, reader, fold, def);
        report(spiller, reader, "reads it from where it lies");
        return;
    }
    Instruction *next = place_before(function, reader);
    if (!can_repeat_at(function, def, def_of(spiller->reg, 0), next))
        return;
    Register temporary = make_temporary(spiller, reader);
    const Instruction *repeat = repeat_before(function, def, def_of(temporary, 0), next);
    report(spiller, repeat,
           repeat->opcode == def->opcode ? "computed again" : "computed again, sparing the flags");
}

static void spill_in_phi(Spiller *spiller, Instruction *phi) {
    for (uint32_t index = 0; index < phi->operand_count; index++)
        if (register_in(&phi->operands[index]) == spiller->reg)
            edit_operand(spiller->function, phi, index,
                         (Operand){.kind = OPERAND_STACK,
                                   .flags = phi->operands[index].flags & IS_UNDEF,
                                   .number = slot_for(spiller->allocation, spiller->reg)});
    report(spiller, phi, "the PHI names the slot");
}

static void reload_for(Spiller *spiller, Instruction *reader, Register temporary) {
    Allocation *allocation = spiller->allocation;
    Instruction *next = place_before(spiller->function, reader);
    const Instruction *reload = is_spilled_in_subregisters(allocation, temporary)
                                    ? reload_subregisters(allocation, temporary, reader, next)
                                    : insert_reload(allocation, temporary, next);
    if (reload)
        report(spiller, reload, "reload");
}

static Instruction *store_for(Spiller *spiller, const Instruction *writer, Register temporary,
                              Instruction *next) {
    return is_spilled_in_subregisters(spiller->allocation, temporary)
               ? store_subregisters(spiller->allocation, temporary, writer, next)
               : insert_store(spiller->allocation, temporary, next);
}

static void store_at_labels(Spiller *spiller, const Instruction *writer, Register output) {
    vector_each (const Edge, edge, &writer->block->successors)
        if (bits_has(&spiller->labels, edge->block->id))
            report(spiller,
                   store_for(spiller, writer, output,
                             block_after_phis(spiller->function, edge->block)),
                   "store, where the asm goto may jump");
}

static void spill_at(Spiller *spiller, Instruction *instruction) {
    Allocation *allocation = spiller->allocation;
    Function *function = spiller->function;
    Register reg = spiller->reg;
    const Rewrite *fold = fold_for(function, reg, instruction);
    bool reads = instruction_reads(instruction, reg), writes = instruction_writes(instruction, reg);
    if (becomes_spill_code(function, reg, instruction)) {
        Operand operands[MOST_FORM_OPERANDS];
        Instruction model = spill_code(allocation, reg, instruction->operands[writes], operands);
        edit_replace(function, instruction, &model);
        report(spiller, instruction,
               writes ? "the copy becomes a store" : "the copy becomes a reload");
    } else if (fold) {
        apply_rewrite(function, instruction, fold, slot_for(allocation, reg));
        Instruction model = *instruction;
        model.role = writes ? ROLE_SPILL : ROLE_RELOAD;
        model.subject = piece_of(allocation, reg)->original;
        model.folded = true;
        edit_replace(function, instruction, &model);
        report(spiller, instruction, "works on the slot directly");
    } else {
        Register temporary = make_temporary(spiller, instruction);
        if (reads)
            reload_for(spiller, instruction, temporary);
        if (writes && !bits_has(&spiller->dead, instruction->id) &&
            instruction->opcode != OP_IMPLICIT_DEF)
            report(spiller, store_for(spiller, instruction, temporary, instruction->next), "store");
        if (writes && instruction->opcode == OP_INLINEASM_BR)
            store_at_labels(spiller, instruction, temporary);
    }
}

bool is_sibling_copy(Allocation *allocation, const Instruction *instruction) {
    const Operand *operands = instruction->operands;
    return instruction->opcode == OP_COPY && instruction->operand_count == 2 &&
           is_virtual(operands[0].reg) && is_virtual(operands[1].reg) && !operands[0].subregister &&
           !operands[1].subregister &&
           piece_of(allocation, operands[0].reg)->original ==
               piece_of(allocation, operands[1].reg)->original;
}

// Instructions that only move the value to where it will be anyway, or whose result is unread.
static bool is_needless(Spiller *spiller, const Instruction *instruction) {
    Allocation *allocation = spiller->allocation;
    return is_own_spill_code(allocation, spiller->reg, instruction) ||
           is_identity_copy(instruction) ||
           (instruction->opcode == OP_IMPLICIT_DEF && instruction->operand_count == 1) ||
           (bits_has(&spiller->dead, instruction->id) &&
            (is_sibling_copy(allocation, instruction) || is_phi(instruction) ||
             is_repeatable(spiller->function, instruction, allocation->arguments_stay)));
}

static void remove_needless(Spiller *spiller, Instruction *instruction) {
    each_operand (operand, instruction) {
        Register reg = register_in(operand);
        if (!is_virtual(reg) || !assigned_to(spiller->function, reg))
            continue;
        vector_push(&spiller->lifted, (Lifted){reg, assigned_to(spiller->function, reg)});
        unassign_register(&spiller->allocation->interference, reg);
    }
    edit_remove(spiller->function, instruction);
    report(spiller, instruction, "removed: no longer needed");
}

static Instructions copy_uses(Function *function, Register reg) {
    Instructions copied = {0};
    each_user (user, function, reg)
        vector_push(&copied, user);
    return copied;
}

static void rematerialise_reads(Spiller *spiller, const Instruction *def) {
    OWNED Instructions use_list = copy_uses(spiller->function, spiller->reg);
    each_item (Instruction *, user, &use_list)
        if (!user->debug && !is_phi(user) && instruction_reads(user, spiller->reg) &&
            !is_own_spill_code(spiller->allocation, spiller->reg, user))
            rematerialise_read(spiller, def, user);
}

// DBG_VALUE register, $noreg, variable, expression. A 0 for the $noreg would make it an address.
static bool says_variable_is_in(Function *function, const Instruction *user, Register reg) {
    return user->opcode == OP_DBG_VALUE && user->operand_count == 4 &&
           register_in(user->operands) == reg && !user->operands[0].subregister &&
           user->operands[1].kind == OPERAND_REGISTER &&
           live_at_slot(function, reg, slot_at(user, SLOT_BLOCK));
}

void spill_register(Allocation *allocation, Register reg, Numbers *made, bool tabulate) {
    Function *function = allocation->function;
    Spiller spiller = {.allocation = allocation, .function = function, .reg = reg, .made = made};
    explain_about_register(function, reg);
    if (original_of(allocation, reg)->repeatable)
        rematerialise_reads(&spiller, original_of(allocation, reg)->repeatable);

    vector_each (const Segment, segment, &interval_of(function, reg)->main.segments)
        if (slot_kind(segment->end) == SLOT_DEAD)
            bits_add(&spiller.dead, slot_entry_id(segment->end));
    OWNED Instructions use_list = copy_uses(function, reg);
    each_item (Instruction *, user, &use_list)
        if (says_variable_is_in(function, user, reg))
            vector_push(&allocation->spilled_variables,
                        (SpilledVariable){user, piece_of(allocation, reg)->original});
    each_item (Instruction *, user, &use_list)
        if (user->opcode == OP_INLINEASM_BR)
            vector_each (const Edge, edge, &user->block->successors)
                if (is_needed_at_label(function, reg, edge->block))
                    bits_add(&spiller.labels, edge->block->id);
    each_item (Instruction *, instruction, &use_list) {
        if (instruction->debug) {
            for (uint32_t index = 0; index < instruction->operand_count; index++)
                if (register_in(&instruction->operands[index]) == reg)
                    drop_debug_operand(function, instruction, index);
        } else if (is_needless(&spiller, instruction)) {
            remove_needless(&spiller, instruction);
        } else if (is_phi(instruction)) {
            spill_in_phi(&spiller, instruction);
        } else {
            spill_at(&spiller, instruction);
        }
    }
    vector_each (Lifted, lifted, &spiller.lifted)
        assign_register(&allocation->interference, lifted->reg, lifted->physical);
    const Original *original = original_of(allocation, reg);
    edit_placement(function, reg)->spilled = true;
    edit_placement(function, reg)->spill_slot =
        original->subregister_slots ? original->subregister_slots : original->spill_slot;
    if (tabulate) {
        explain_heading(function, "at\tspill code");
        vector_each (Action, action, &spiller.actions)
            explain_row(function, "{i}\t{}", action->instruction, action->words);
    }
    vector_free(&spiller.actions, &spiller.dead, &spiller.labels, &spiller.lifted);
}

void end_spill_step(Allocation *allocation, Register reg, uint32_t temporaries) {
    Function *function = allocation->function;
    const Instruction *repeatable = original_of(allocation, reg)->repeatable;
    const char *rest = phrase(function,
                              temporaries ? "{n temporary}, each for one instruction, {} its place"
                                          : "it needs no register at all",
                              temporaries, temporaries == 1 ? "takes" : "take");
    const char *name = phrase(function, "{r}", reg);
    explain_about_register(function, reg);
    if (piece_of(allocation, reg)->split) {
        name = phrase(function, "The piece {}", name);
        rest = phrase(function, "{}. The other pieces of the split may still have registers", rest);
    }
    if (virtual_of(function, reg)->placement.spill_slot)
        explain(function, STEP_SPILL_CODE, "stack",
                "{} now lives on the stack, stored after its defs and reloaded for its reads; {}.",
                name, rest);
    else if (repeatable && has_flag(function, repeatable, OPCODE_LOADS) && repeatable->memory)
        explain(function, STEP_SPILL_CODE, "loaded-again",
                "{} needs no stack slot, since it comes from memory that never changes, and is "
                "loaded from there wherever it is read; {}.",
                name, rest);
    else if (repeatable)
        explain(function, STEP_SPILL_CODE, "rematerialised",
                "{} needs no stack slot, since it is computed again wherever it is read; {}.", name,
                rest);
    else
        explain(function, STEP_SPILL_CODE, "never-read",
                "{} needs no stack slot, since no value of it is read; {}.", name, rest);
}

void insert_spill_code(Allocation *allocation, Register reg, Numbers *made) {
    Function *function = allocation->function;
    if (function->problem) {
        uint32_t slot = 1 + slot_for(allocation, reg);
        Placement *placement = edit_placement(function, reg);
        *placement = (Placement){.alias = placement->alias,
                                 .spill_slot = slot,
                                 .weight = placement->weight,
                                 .worklist = "spilled",
                                 .spilled = true};
        explain(function, STEP_SPILL_CODE, "no-code",
                "{r} now lives in memory, at a cost of {}. The problem has no code to change.", reg,
                spill_cost(allocation, reg));
        return;
    }
    uint32_t before = made->count;
    edit_placement(function, reg)->worklist = NULL;
    spill_register(allocation, reg, made, true);
    end_spill_step(allocation, reg, made->count - before);
}
