#include "engine/match/listing.h"

#include "engine/ir/naming.h"
#include "engine/match/lister.h"
#include "engine/target/teaching.h"

#define EARLIER_SLOT (NAME_ABSENT - 1)

// Blocks

static const Instruction *closing_jump(const Function *function, const Block *block) {
    const Instruction *last = block->end->previous;
    while (last->debug)
        last = last->previous;
    return is_plain_jump(function, last) ? last : NULL;
}

static const Block *block_onward(const Function *function, const Block *block) {
    const Instruction *jump = closing_jump(function, block);
    if (jump)
        return jump->operands[0].block;
    const Block *next = block->end->block;
    return block_falls_through(function, block) && block_has_successor(block, next) ? next : NULL;
}

const CodeAction *early_exit(const ListedBlock *from, const Block *to) {
    return to->landing_pad                        ? from->throwing
           : to->asm_target || to != from->onward ? from->jumping
                                                  : NULL;
}

// Operands

bool spells_slot(const Operand *operand) {
    return operand->kind == OPERAND_TEXT && (string_starts_with(operand->text, "%stack.") ||
                                             string_starts_with(operand->text, "$stack.") ||
                                             string_starts_with(operand->text, "M["));
}

static const char *slot_name(Lister *lister, const Operand *operand) {
    if (operand->kind != OPERAND_STACK)
        return spells_slot(operand) ? operand->text : NULL;
    Text name = {0};
    print_spill_slot(&name, lister->function, operand->number);
    return text_keep(&name, &lister->listings->arena);
}

// They are nearly always listed by number.
static const SpillSlot *find_stack_object(const Function *function, unsigned long number) {
    uint32_t count = function->stack_objects.count;
    for (uint32_t step = 0; step < count; step++)
        if (function->stack_objects.items[(number + step) % count].number == number)
            return &function->stack_objects.items[(number + step) % count];
    return NULL;
}

// A stack object that the earlier version names is memory like any other.
static void list_slot(Lister *lister, Operand *operand, const char *name) {
    Listings *listings = lister->listings;
    const Function *function = lister->function;
    // M[c_loc] has no number, and goes by its whole name.
    const char *digits = *name == 'M' ? name + strlen(name) : strchr(name, '.') + 1;
    size_t length = (size_t)(digits - name) + strspn(digits, "0123456789");
    uint32_t number = names_find(&lister->slots, name, length);
    if (number == NAME_ABSENT) {
        number = lister->side == SIDE_BEFORE ? EARLIER_SLOT : listings->slots.count;
        names_set(&lister->slots, name, length, number);
    }
    if (number == listings->slots.count) {
        const SpillSlot *slot = operand->kind == OPERAND_STACK
                                    ? &function->spill_slots.items[operand->number]
                                    : find_stack_object(function, strtoul(digits, NULL, 10));
        vector_push(&listings->slots,
                    (ListedSlot){name, slot ? slot->size : 0, slot ? slot->alignment : 0});
    }
    *operand = number == EARLIER_SLOT
                   ? (Operand){.kind = OPERAND_TEXT, .text = name}
                   : (Operand){.kind = OPERAND_STACK, .flags = operand->flags, .number = number};
}

static void place_register(const Lister *lister, Operand *operand) {
    const Function *function = lister->function;
    Register reg = operand->reg;
    if (lister->side == SIDE_AFTER && is_virtual(reg) &&
        virtual_of(function, reg)->placement.assigned)
        reg = virtual_of(function, reg)->placement.assigned;
    Register inner =
        is_physical(reg) ? target_sub_register(function->target, reg, operand->subregister) : 0;
    if (inner) {
        operand->reg = inner;
        operand->subregister = 0;
    }
}

static bool opcode_writes(const Opcode *opcode, Register reg) {
    for (uint32_t index = 0; index < opcode->implicit_def_count; index++)
        if (opcode->implicit_defs[index] == reg)
            return true;
    return false;
}

static bool may_only_mark(const Function *function, const Instruction *code, const Operand *def) {
    return operand_writes(def) && def->flags & IS_IMPLICIT && register_in(def) &&
           !opcode_writes(opcode_of(function, code), def->reg) &&
           !has_flag(function, code, OPCODE_CALL) && code->opcode != OP_INLINEASM &&
           code->opcode != OP_INLINEASM_BR;
}

// It tells LLVM that a register round one which the instruction names is live from here on.
static bool is_marker(const Function *function, const Instruction *code, const Operand *def) {
    each_operand (other, code) {
        Register reg = other == def || !operand_writes(other) ? 0 : register_in(other);
        if (reg &&
            (!(other->flags & IS_IMPLICIT) || opcode_writes(opcode_of(function, code), reg)) &&
            (reg == def->reg || (is_physical(reg) && is_physical(def->reg) &&
                                 target_overlap(function->target, reg, def->reg))))
            return true;
    }
    return false;
}

// An implicit def and an implicit read of one register say only that the rest of it lives on.
static void drop_keeping_alive(Instruction *code, Operand *def) {
    each_operand (operand, code)
        if (operand->flags & IS_IMPLICIT && !operand_writes(operand) && def->reg &&
            register_in(operand) == def->reg)
            *operand = *def = (Operand){.kind = OPERAND_REGISTER, .flags = IS_IMPLICIT};
}

static bool takes_value(const Function *function, const Instruction *code, uint32_t index) {
    const Opcode *opcode = opcode_of(function, code);
    return index >= opcode->operand_count ||
           (opcode->operands && opcode->operands[index].register_class);
}

static void list_operands(Lister *lister, Instruction *code) {
    const Function *function = lister->function;
    Listings *listings = lister->listings;
    each_operand (operand, code) {
        const char *slot = slot_name(lister, operand);
        if (slot)
            list_slot(lister, operand, slot);
        else if (register_in(operand))
            place_register(lister, operand);
        else if (operand->kind == OPERAND_IMMEDIATE && listings->idioms.numbers_are_values &&
                 takes_value(function, code, (uint32_t)(operand - code->operands)))
            *operand = integer_constant(lister, operand->immediate);
    }
    each_operand (operand, code) {
        if (!may_only_mark(function, code, operand))
            continue;
        drop_keeping_alive(code, operand);
        if (!operand_writes(operand) || !is_marker(function, code, operand))
            continue;
        if (lister->side == SIDE_AFTER)
            *operand = (Operand){.kind = OPERAND_REGISTER, .flags = IS_IMPLICIT};
        else
            operand->flags |= IS_MARKER;
    }
}

// A function that saves a register by hand must put it back; for any other, the prologue does.
static void read_saved_registers(Lister *lister, Instruction *code) {
    const Numbers *saved = &lister->listings->sides[SIDE_AFTER].function->signature->saved_by_hand;
    Operand *operands =
        ARENA_NEW(&lister->listings->arena, Operand, code->operand_count + saved->count);
    uint32_t count = 0;
    each_operand (operand, code)
        if (!(operand->flags & IS_IMPLICIT))
            operands[count++] = *operand;
    vector_each (const Register, reg, saved)
        operands[count++] = (Operand){.kind = OPERAND_REGISTER, .flags = IS_IMPLICIT, .reg = *reg};
    code->operands = operands;
    code->operand_count = count;
}

static void list_block(Lister *lister, CodeListing *listing, const Block *block) {
    Listings *listings = lister->listings;
    const Function *function = lister->function;
    ListedBlock *listed = &listing->blocks[block->id];
    const Instruction *jump = closing_jump(function, block);
    bool has_pad = false;
    vector_each (const Edge, edge, &block->successors)
        has_pad |= edge->block->landing_pad;
    listed->first = listing->actions.items + listing->actions.count;
    each_instruction (instruction, block) {
        if (instruction->debug || instruction->opcode == OP_BUNDLE || instruction == jump ||
            idiom_of(listings, instruction->opcode)->flags & IDIOM_NOTHING)
            continue;
        vector_push(&listing->actions, (CodeAction){.code = *instruction, .source = instruction});
        CodeAction *action = &vector_last(&listing->actions);
        Instruction *code = &action->code;
        action->follows_branch = has_flag(function, instruction->previous, OPCODE_TERMINATOR);
        code->operands =
            arena_copy(&listings->arena, code->operands, code->operand_count * sizeof(Operand));
        if (function->signature && has_flag(function, code, OPCODE_RETURN))
            read_saved_registers(lister, code);
        list_operands(lister, code);
        unfold_load(lister, listing);
        classify(lister, &vector_last(&listing->actions));
        if (code->opcode == OP_INLINEASM_BR)
            listed->jumping = action;
        else if (has_pad && has_flag(function, code, OPCODE_CALL))
            listed->throwing = action;
        if (lister->side == SIDE_AFTER)
            find_xor_swap(lister, listing, listed->first);
    }
    listed->end = listing->actions.items + listing->actions.count;
    listed->onward = block_onward(function, block);
}

static void count_opcode(Lister *lister, const Instruction *entry, int32_t change) {
    lister->spare[entry->opcode] += change;
    if (idiom_of(lister->listings, entry->opcode)->flags & IDIOM_XOR)
        lister->spare_xors += change;
}

void listings_open(Listings *listings, Function *before, Function *after) {
    *listings =
        (Listings){.target = after->target, .sides = {{.function = before}, {.function = after}}};
    idioms_open(&listings->idioms, after->target);
    Lister lister = {.listings = listings,
                     .before = before,
                     .spare = memory_allocate(after->target->opcodes.count, sizeof(int32_t))};
    each_entry (entry, before) {
        if (!entry->debug)
            survey_instruction(&lister, entry);
        count_opcode(&lister, entry, -1);
    }
    each_entry (entry, after)
        count_opcode(&lister, entry, 1);
    for (lister.side = SIDE_BEFORE; lister.side < SIDE_COUNT; lister.side++) {
        CodeListing *listing = &listings->sides[lister.side];
        lister.function = listing->function;
        listing->blocks = ARENA_NEW(&listings->arena, ListedBlock, lister.function->blocks.count);
        // With room for them all, the actions never move.
        vector_reserve(&listing->actions, 2 * lister.function->entries.count);
        each_block (block, lister.function)
            list_block(&lister, listing, block);
        if (lister.side == SIDE_BEFORE)
            vector_each (CodeAction, action, &listing->actions)
                reclassify_load(&lister, action);
    }
    free(lister.spare);
    names_free(&lister.slots);
    names_free(&lister.escaping);
    vector_free(&lister.unfolded, &lister.written_units);
    text_free(&lister.key);
}

void listings_free(Listings *listings) {
    array_each (CodeListing, listing, listings->sides)
        vector_free(&listing->actions);
    idioms_free(&listings->idioms);
    vector_free(&listings->constants, &listings->slots);
    names_free(&listings->constant_keys);
    arena_free(&listings->arena);
}
