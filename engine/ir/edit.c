#include "engine/ir/edit.h"

#include "engine/ir/observer.h"
#include "engine/ir/slots.h"
#include "engine/ir/use_list.h"

#include <stdio.h>
#include <string.h>

#define NOTE(function, list, item)                                                                 \
    ((function)->reporter ? observer_note(&(function)->reporter->step.changes.list,                \
                                          &(function)->reporter->list, item)                       \
                          : (void)0)

// Flags that have no bearing on liveness.
enum { HINT_FLAGS = IS_KILLED | IS_DEAD | IS_RENAMABLE };
enum { MOST_OPERANDS_COMPARED = 16 };

// Registers

static const char *new_register_name(Function *function, Register parent) {
    const Naming *naming = function->syntax->naming;
    if (naming)
        return naming->name_register(function, parent);
    OWNED Text name = {0};
    text_add_character(&name, '%');
    text_add_number(&name, function->next_register_number++);
    return arena_string(&function->arena, name.bytes, name.length);
}

Register edit_new_register(Function *function, const char *name, uint32_t register_class) {
    Register reg = function->virtuals.count | VIRTUAL_BIT;
    name =
        name ? arena_string(&function->arena, name, strlen(name)) : new_register_name(function, 0);
    vector_push(&function->virtuals,
                (VirtualRegister){.name = name, .register_class = register_class});
    NOTE(function, registers, reg);
    return reg;
}

Register edit_derive_register(Function *function, Register parent) {
    Register reg = edit_new_register(function, new_register_name(function, parent),
                                     virtual_of(function, parent)->register_class);
    virtual_of(function, reg)->type = virtual_of(function, parent)->type;
    virtual_of(function, reg)->parent = parent;
    return reg;
}

static inline void forget_interval(Function *function, Register reg) {
    if (virtual_of(function, reg)->interval_current)
        bits_remove(&function->spanning, virtual_index(reg));
    virtual_of(function, reg)->interval_current = false;
    NOTE(function, intervals, reg);
}

void edit_forget_interval(Function *function, Register reg) {
    forget_interval(function, reg);
}

void edit_set_class(Function *function, Register reg, uint32_t register_class) {
    if (virtual_of(function, reg)->register_class == register_class)
        return;
    virtual_of(function, reg)->register_class = register_class;
    NOTE(function, registers, reg);
    if (function->tracks_lanes)
        edit_forget_interval(function, reg);
    // A def is printed with its class.
    if (function->reporter)
        each_user (user, function, reg)
            if (instruction_writes(user, reg))
                NOTE(function, entries, user->id);
}

Placement *edit_placement(Function *function, Register reg) {
    NOTE(function, registers, reg);
    return &virtual_of(function, reg)->placement;
}

uint32_t edit_new_spill_slot(Function *function, uint32_t size, uint32_t alignment) {
    SpillSlot slot = {
        .number = function->next_stack_number++, .size = size, .alignment = alignment};
    vector_push(&function->spill_slots, slot);
    return function->spill_slots.count - 1;
}

// Instructions

static inline void touch(Function *function, const Instruction *instruction,
                         const Operand *operand) {
    Register reg = register_in(operand);
    if (instruction->debug)
        return;
    if (is_virtual(reg))
        forget_interval(function, reg);
    else if (reg || operand->kind == OPERAND_MASK)
        NOTE(function, physical_blocks, instruction->block->id);
}

static inline void attach(Function *function, Instruction *instruction, const Operand *operand) {
    touch(function, instruction, operand);
    if (is_virtual(register_in(operand)))
        use_list_note_added(function, instruction, operand);
}

static inline void detach(Function *function, const Instruction *instruction,
                          const Operand *operand) {
    touch(function, instruction, operand);
    if (is_virtual(register_in(operand)))
        use_list_note_dropped(function, instruction, operand);
}

uint16_t tie_by_opcode(const Opcode *opcode, const Instruction *instruction, uint32_t index) {
    uint32_t count = MINIMUM(opcode->operand_count, instruction->operand_count);
    if (!opcode->operands || index >= count)
        return 0;
    const Operand *read = &instruction->operands[index];
    uint32_t def = (uint32_t)opcode->operands[index].tied_to;
    bool tied = def < count && read->kind == OPERAND_REGISTER && !(read->flags & IS_IMPLICIT) &&
                !operand_writes(read) && operand_writes(&instruction->operands[def]);
    return tied ? (uint16_t)(def + 1) : 0;
}

static void apply_operand_rules(const Function *function, Instruction *instruction) {
    const Opcode *opcode = opcode_of(function, instruction);
    Operand *operands = instruction->operands;
    uint32_t count = MINIMUM(opcode->operand_count, instruction->operand_count);
    for (uint32_t index = 0; opcode->operands && index < count; index++) {
        OperandRule rule = opcode->operands[index];
        Operand *operand = &operands[index];
        if (operand->kind != OPERAND_REGISTER || operand->flags & IS_IMPLICIT)
            continue;
        if (rule.early_clobber && operand_writes(operand))
            operand->flags |= IS_EARLY_CLOBBER;
        uint16_t tie = tie_by_opcode(opcode, instruction, index);
        if (tie) {
            operand->tie = tie;
            operands[tie - 1].tie = (uint16_t)(index + 1);
        }
    }
}

static void take_contents(Function *function, Instruction *instruction, const Instruction *model) {
    instruction->opcode = model->opcode;
    instruction->operands =
        arena_copy(&function->arena, model->operands, model->operand_count * sizeof(Operand));
    instruction->operand_count = model->operand_count;
    instruction->role = model->role;
    instruction->folded = model->folded;
    instruction->was_copy = model->was_copy;
    instruction->origin = model->origin;
    instruction->subject = model->subject;
    instruction->kept_class = model->kept_class;
    instruction->flags = model->flags;
    instruction->annotations = model->annotations;
    instruction->memory = model->memory;
    apply_operand_rules(function, instruction);
    NOTE(function, entries, instruction->id);
}

static void link_entry(Function *function, Instruction *next, Instruction *entry) {
    entry->id = function->entries.count;
    vector_push(&function->entries, entry);
    entry->previous = next->previous;
    entry->next = next;
    *(next->previous ? &next->previous->next : &function->first) = entry;
    next->previous = entry;
    slots_note_inserted(function, entry);
    if (function->reporter)
        vector_push(&function->reporter->step.changes.insertions, (Insertion){entry->id, next->id});
}

Instruction *edit_insert(Function *function, Instruction *next, const Instruction *model) {
    Instruction *instruction = ARENA_NEW(&function->arena, Instruction, 1);
    instruction->block = next->previous->block;
    instruction->debug = has_flag(function, model, OPCODE_DEBUG);
    instruction->bundled = model->bundled;
    instruction->line = model->line;
    link_entry(function, next, instruction);
    function->has_debug_instructions |= instruction->debug;
    take_contents(function, instruction, model);
    each_operand (operand, instruction)
        attach(function, instruction, operand);
    return instruction;
}

Instruction *edit_insert_new(Function *function, Instruction *next, uint32_t opcode,
                             Operand *operands, uint32_t count) {
    Instruction model = {.opcode = opcode, .operands = operands, .operand_count = count};
    return edit_insert(function, next, &model);
}

static Instruction *insert_plain(Function *function, Instruction *next, Instruction model) {
    model.operands[0].flags = (model.operands[0].flags & IS_UNDEF) | IS_DEF;
    if (model.operand_count > 1)
        model.operands[1].flags &= IS_UNDEF;
    each_operand (operand, &model)
        operand->tie = 0;
    return edit_insert(function, next, &model);
}

Instruction *edit_insert_copy(Function *function, Instruction *next, Operand destination,
                              Operand source, Role role, const Instruction *origin) {
    return insert_plain(function, next,
                        (Instruction){.opcode = OP_COPY,
                                      .operands = (Operand[]){destination, source},
                                      .operand_count = 2,
                                      .role = (uint8_t)role,
                                      .origin = origin});
}

Instruction *edit_insert_implicit_def(Function *function, Instruction *next, Operand destination,
                                      Role role, const Instruction *origin) {
    return insert_plain(function, next,
                        (Instruction){.opcode = OP_IMPLICIT_DEF,
                                      .operands = &destination,
                                      .operand_count = 1,
                                      .role = (uint8_t)role,
                                      .origin = origin});
}

void edit_remove(Function *function, Instruction *instruction) {
    each_operand (operand, instruction)
        detach(function, instruction, operand);
    slots_note_removed(function, instruction);
    *(instruction->previous ? &instruction->previous->next : &function->first) = instruction->next;
    instruction->next->previous = instruction->previous;
    instruction->removed = true;
    NOTE(function, entries, instruction->id);
    if (given_index(function, instruction))
        NOTE(function, indexes, instruction->id);
}

void edit_give_index(Function *function, const Instruction *entry, uint32_t index) {
    vector_extend(&function->given_indexes, entry->id + 1);
    function->given_indexes.items[entry->id] = index + 1;
    NOTE(function, indexes, entry->id);
}

void edit_forget_indexes(Function *function) {
    for (uint32_t id = 0; id < function->given_indexes.count; id++)
        NOTE(function, indexes, id);
    function->given_indexes.count = 0;
}

static inline void note_operand(Function *function, const Instruction *instruction,
                                const Operand *operand) {
    // A PHI reads its source at the end of the block named after it.
    if (is_phi(instruction) && operand->kind == OPERAND_BLOCK)
        touch(function, instruction, operand - 1);
    if (is_kept_phi(instruction) && (operand - instruction->operands) % 2)
        NOTE(function, physical_blocks, operand[1].block->id);
    NOTE(function, entries, instruction->id);
}

void edit_operand(Function *function, Instruction *instruction, uint32_t index, Operand operand) {
    Operand *old = &instruction->operands[index];
    bool same_liveness = register_in(old) && register_in(old) == register_in(&operand) &&
                         old->subregister == operand.subregister &&
                         !((old->flags ^ operand.flags) & ~HINT_FLAGS);
    operand.tie = old->tie;
    if (!same_liveness)
        detach(function, instruction, old);
    *old = operand;
    if (!same_liveness)
        attach(function, instruction, old);
    note_operand(function, instruction, old);
}

void edit_merge_register(Function *function, Register from, Register into, uint32_t subregister) {
    if (from == into)
        return;
    each_user (user, function, from) {
        each_use (operand, user, from) {
            detach(function, user, operand);
            operand->flags &= (uint16_t) ~(IS_KILLED | IS_DEAD);
            operand->reg = into;
            if (subregister)
                operand->subregister =
                    (uint16_t)target_compose(function->target, subregister, operand->subregister);
            if (is_physical(into) && operand->subregister) {
                operand->reg = target_sub_register(function->target, into, operand->subregister);
                operand->subregister = 0;
            }
            attach(function, user, operand);
            note_operand(function, user, operand);
        }
    }
    virtual_of(function, from)->merged_into = into;
    NOTE(function, registers, from);
}

Register edit_rename_register(Function *function, Register reg, const char *name) {
    Register renamed = edit_new_register(function, name, virtual_of(function, reg)->register_class);
    VirtualRegister *virtual = virtual_of(function, renamed);
    virtual->type = virtual_of(function, reg)->type;
    virtual->preferred = virtual_of(function, reg)->preferred;
    if (function->syntax->naming)
        names_intern(&function->register_names, virtual->name, 0);
    edit_merge_register(function, reg, renamed, 0);
    return renamed;
}

void edit_flags(Function *function, Instruction *instruction, const Operand *operand,
                unsigned flags) {
    Operand flagged = *operand;
    flagged.flags = (uint16_t)flags;
    if (flagged.flags != operand->flags)
        edit_operand(function, instruction, (uint32_t)(operand - instruction->operands), flagged);
}

// The first operand from `index` on that bears on physical liveness.
static uint32_t next_physical(const Instruction *instruction, uint32_t index) {
    while (index < instruction->operand_count &&
           instruction->operands[index].kind != OPERAND_MASK &&
           !is_physical(register_in(&instruction->operands[index])))
        index++;
    return index;
}

static bool same_physical_operands(const Instruction *left, const Instruction *right) {
    uint32_t at_left = next_physical(left, 0), at_right = next_physical(right, 0);
    for (; at_left < left->operand_count && at_right < right->operand_count;
         at_left = next_physical(left, at_left + 1),
         at_right = next_physical(right, at_right + 1)) {
        const Operand *first = &left->operands[at_left], *second = &right->operands[at_right];
        if (first->kind != second->kind || first->reg != second->reg ||
            first->flags != second->flags || first->tie || second->tie)
            return false;
    }
    return at_left == left->operand_count && at_right == right->operand_count;
}

static bool is_early(const Instruction *instruction, const Operand *operand) {
    return (operand->tie ? instruction->operands[operand->tie - 1].flags : 0) & IS_EARLY_CLOBBER;
}

// Whether the two read and write the virtual register alike, so that its interval stands.
static bool same_effect(const Instruction *left, const Instruction *right, Register reg) {
    if (is_phi(left) || is_phi(right) || left->operand_count > MOST_OPERANDS_COMPARED ||
        right->operand_count > MOST_OPERANDS_COMPARED)
        return false;
    Operand *first = next_use(left, left->operands, reg);
    Operand *second = next_use(right, right->operands, reg);
    while (first && second && first->subregister == second->subregister &&
           !((first->flags ^ second->flags) & ~HINT_FLAGS) &&
           is_early(left, first) == is_early(right, second)) {
        first = next_use(left, first + 1, reg);
        second = next_use(right, second + 1, reg);
    }
    return !first && !second;
}

// Only what changed is noted, as an observer redoes a whole interval, or a block's physical ones.
void edit_replace(Function *function, Instruction *instruction, const Instruction *model) {
    bool physical = function->reporter && !same_physical_operands(instruction, model);
    Instruction old = *instruction;
    take_contents(function, instruction, model);
    each_operand (operand, &old)
        if (is_virtual(register_in(operand)) ? !same_effect(&old, instruction, operand->reg)
                                             : physical)
            detach(function, instruction, operand);
    each_operand (operand, instruction)
        if (is_virtual(register_in(operand)) ? !same_effect(&old, instruction, operand->reg)
                                             : physical)
            attach(function, instruction, operand);
}

void edit_set_operands(Function *function, Instruction *instruction, const Operands *operands) {
    Instruction model = *instruction;
    model.operands = operands->items;
    model.operand_count = operands->count;
    edit_replace(function, instruction, &model);
}

// Blocks

void edit_forget_spanning_intervals(Function *function) {
    bits_each (index, &function->spanning)
        edit_forget_interval(function, index | VIRTUAL_BIT);
}

static Block *add_block(Function *function, Block *previous, const Block *to, uint32_t number) {
    const Naming *naming = function->syntax->naming;
    Block *block = ARENA_NEW(&function->arena, Block, 1);
    block->id = function->blocks.count;
    block->number = number;
    block->name = naming && previous ? naming->name_block(function, previous, to)
                                     : arena_format(&function->arena, "bb.%u", number);
    block->end = previous ? previous->end : function->end;
    block->label = ARENA_NEW(&function->arena, Instruction, 1);
    block->label->block = block;
    link_entry(function, block->end, block->label);
    vector_push(&function->blocks, block);
    function->next_block_number = MAXIMUM(function->next_block_number, number + 1);
    function->graph_version++;
    NOTE(function, blocks, block->id);
    if (previous) {
        previous->end = block->label;
        NOTE(function, physical_blocks, previous->id);
    }
    return block;
}

Block *edit_new_block(Function *function, Block *previous, uint32_t number) {
    edit_forget_spanning_intervals(function);
    if (!previous && function->end->previous)
        previous = function->end->previous->block;
    return add_block(function, previous, NULL, number);
}

void edit_rename_block(Function *function, Block *block, const char *name, uint32_t number) {
    block->name = arena_string(&function->arena, name, strlen(name));
    block->number = number;
    if (function->syntax->naming)
        names_intern(&function->block_names, block->name, 0);
    NOTE(function, blocks, block->id);
}

void edit_label(Function *function, Block *block, const Block *model) {
    if (block->number != model->number)
        block->name = arena_format(&function->arena, "bb.%u", model->number);
    block->number = model->number;
    block->title = model->title;
    block->attributes = model->attributes;
    block->landing_pad = model->landing_pad;
    block->asm_target = model->asm_target;
    block->address_taken = model->address_taken;
    NOTE(function, blocks, block->id);
}

static void note_edges(Function *function, const Block *from, const Block *to) {
    function->graph_version++;
    NOTE(function, blocks, from->id);
    NOTE(function, blocks, to->id);
    NOTE(function, physical_blocks, from->id);
}

void edit_add_edge(Function *function, Block *from, Block *to, uint32_t probability) {
    edit_forget_spanning_intervals(function);
    vector_push_in(&function->arena, &from->successors, (Edge){to, probability});
    vector_push_in(&function->arena, &to->predecessors, from);
    note_edges(function, from, to);
}

static uint32_t successor_index(const Block *from, const Block *to) {
    uint32_t index = 0;
    while (from->successors.items[index].block != to)
        index++;
    return index;
}

static void drop_predecessor(Block *block, const Block *predecessor) {
    uint32_t index = 0;
    while (block->predecessors.items[index] != predecessor)
        index++;
    vector_remove(&block->predecessors, index);
}

void edit_remove_edge(Function *function, Block *from, Block *to) {
    edit_forget_spanning_intervals(function);
    uint32_t index = successor_index(from, to);
    vector_remove(&from->successors, index);
    drop_predecessor(to, from);
    note_edges(function, from, to);
}

void edit_redirect_edge(Function *function, Block *from, Block *old_to, Block *new_to) {
    edit_forget_spanning_intervals(function);
    from->successors.items[successor_index(from, old_to)].block = new_to;
    drop_predecessor(old_to, from);
    vector_push_in(&function->arena, &new_to->predecessors, from);
    note_edges(function, from, old_to);
    note_edges(function, from, new_to);
}

void edit_remove_block(Function *function, Block *block) {
    edit_forget_spanning_intervals(function);
    while (block->successors.count)
        edit_remove_edge(function, block, block->successors.items[0].block);
    while (block->predecessors.count)
        edit_remove_edge(function, block->predecessors.items[0], block);
    each_instruction (instruction, block)
        edit_remove(function, instruction);
    if (block->label->previous) {
        Block *previous = block->label->previous->block;
        previous->end = block->end;
        NOTE(function, physical_blocks, previous->id);
    }
    edit_remove(function, block->label);
    block->live_ins.count = 0;
    block->removed = true;
    function->graph_version++;
    NOTE(function, blocks, block->id);
    NOTE(function, physical_blocks, block->id);
}

void edit_set_live_ins(Function *function, Block *block, const LiveIn *live_ins, uint32_t count) {
    block->live_ins.items = arena_copy(&function->arena, live_ins, count * sizeof *live_ins);
    block->live_ins.count = block->live_ins.capacity = count;
    NOTE(function, blocks, block->id);
    NOTE(function, physical_blocks, block->id);
    vector_each (Block *, predecessor, &block->predecessors)
        NOTE(function, physical_blocks, (*predecessor)->id);
}

Block *edit_block_on_edge(Function *function, Block *from, Block *to) {
    Block *middle = add_block(function, from, to, function->next_block_number);
    vector_each (Edge, edge, &from->successors)
        if (edge->block == to)
            edge->block = middle;
    vector_each (Block *, predecessor, &to->predecessors)
        if (*predecessor == from)
            *predecessor = middle;
    vector_push_in(&function->arena, &middle->predecessors, from);
    vector_push_in(&function->arena, &middle->successors, (Edge){to, CERTAIN});
    middle->has_probabilities = from->has_probabilities;
    edit_set_live_ins(function, middle, to->live_ins.items, to->live_ins.count);
    note_edges(function, from, to);
    return middle;
}
