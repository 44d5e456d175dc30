// Which instructions only move values, which make constants, and which do work.
#include "engine/analysis/pieces.h"
#include "engine/match/lister.h"

#define FIXED_STACK "%fixed-stack."

// The end of a name, such as %ir.loop_invariant, is no word.
static bool says(const char *text, const char *word) {
    for (const char *at = text; at && (at = strstr(at, word)); at++)
        if (at == text || at[-1] == ' ' || at[-1] == '(')
            return true;
    return false;
}

// Constants

void add_operand_key(Text *key, const Operand *operand) {
    int64_t number = operand->kind == OPERAND_IMMEDIATE ? operand->immediate
                     : operand->kind == OPERAND_TEXT    ? 0
                     : operand->kind == OPERAND_BLOCK   ? operand->block->id
                                                        : operand->number;
    text_add_number(key, number);
    text_add_character(key, (char)('a' + operand->kind % 16));
    text_add_number(key, operand->subregister);
    text_add(key, operand->kind == OPERAND_TEXT ? operand->text : "");
    text_add_character(key, '\n');
}

static void address_key(const Listings *listings, const Operand *address, Text *key) {
    text_add(key, "at ");
    for (uint32_t index = 0; index < listings->idioms.address_width; index++)
        add_operand_key(key, &address[index]);
}

uint32_t constant_at(const Listings *listings, const Operand *address) {
    OWNED Text key = {0};
    address_key(listings, address, &key);
    return names_find(&listings->constant_keys, key.bytes, key.length);
}

static Operand intern_constant(Listings *listings, const Text *key, ListedConstant constant) {
    uint32_t number = names_find(&listings->constant_keys, key->bytes, key->length);
    if (number == NAME_ABSENT) {
        number = listings->constants.count;
        vector_push(&listings->constants, constant);
        names_set(&listings->constant_keys, arena_string(&listings->arena, key->bytes, key->length),
                  key->length, number);
    }
    return (Operand){.kind = OPERAND_CONSTANT, .number = number};
}

Operand integer_constant(Lister *lister, int64_t value) {
    text_truncate(&lister->key, 0);
    text_add_number(&lister->key, value);
    return intern_constant(lister->listings, &lister->key,
                           (ListedConstant){.is_integer = true, .value = value});
}

static Operand numbered_argument(Listings *listings, int64_t number, const Instruction *source) {
    OWNED Text key = {0};
    text_add(&key, "argument ");
    text_add_number(&key, number);
    return intern_constant(listings, &key, (ListedConstant){.source = source});
}

Operand argument_constant(Listings *listings, uint32_t number) {
    return numbered_argument(listings, number, NULL);
}

// Moves

static bool has_move_opcode(const Instruction *instruction) {
    const Operand *operands = instruction->operands;
    uint32_t count = instruction->operand_count;
    switch (instruction->opcode) {
    case OP_PHI:
    case OP_GENERIC_PHI:
    case OP_IMPLICIT_DEF:
    case OP_KILL:
        return true;
    case OP_COPY:
        return count > 1;
    case OP_REG_SEQUENCE:
    case OP_EXTRACT_SUBREG:
        return count > 2 && operands[2].kind == OPERAND_SUBREGISTER;
    case OP_INSERT_SUBREG:
    case OP_SUBREG_TO_REG:
        return count > 3 && operands[3].kind == OPERAND_SUBREGISTER;
    default:
        return false;
    }
}

bool is_move(const Function *function, const Instruction *instruction) {
    return has_move_opcode(instruction) &&
           !(instruction->operand_count && is_fixed(function, register_in(instruction->operands)));
}

static bool fits_form_operand(const FormOperand *wanted, const Operand *operand) {
    if (wanted->kind == FORM_IMMEDIATE)
        return operand->kind == OPERAND_IMMEDIATE && operand->immediate == wanted->value;
    return wanted->kind != FORM_PHYSICAL ||
           (operand->kind == OPERAND_REGISTER && operand->reg == wanted->value);
}

// Finds the register and the memory. With `any_address`, that need not be the start of a slot.
static bool has_form(const Instruction *code, const Form *form, bool any_address,
                     const Operand **reg, const Operand **memory) {
    *reg = *memory = NULL;
    for (uint32_t index = 0; form->opcode == code->opcode && index < form->operands.count &&
                             index < code->operand_count;
         index++) {
        const FormOperand *wanted = &form->operands.items[index];
        if (wanted->kind == FORM_OPERAND)
            *reg = &code->operands[index];
        else if (wanted->kind == FORM_SLOT)
            *memory = &code->operands[index];
        else if (!any_address && !fits_form_operand(wanted, &code->operands[index]))
            return false;
    }
    return *reg && *memory && holds_value(*reg) &&
           (any_address || (*memory)->kind == OPERAND_STACK);
}

static bool set_transfer(CodeAction *action, const Operand *to, const Operand *from,
                         uint32_t bytes) {
    action->to = to;
    action->from = from;
    action->bytes = bytes;
    return true;
}

// The spill code of any variant will do, since a log does not give the processor's features.
static bool find_spill_form(const Target *target, CodeAction *action, bool any_address) {
    vector_each (const Variant, variant, &target->variants) {
        for (uint32_t number = 1; number < variant->classes.count; number++) {
            const ClassVariant *forms = &variant->classes.items[number];
            const RegisterClass *members = &target->classes.items[number];
            const Operand *reg, *memory;
            if (forms->spill.opcode != action->code.opcode &&
                forms->reload.opcode != action->code.opcode)
                continue;
            bool spill = has_form(&action->code, &forms->spill, any_address, &reg, &memory);
            if ((!spill && !has_form(&action->code, &forms->reload, any_address, &reg, &memory)) ||
                (is_physical(register_in(reg)) && !bits_has(&members->members, reg->reg)))
                continue;
            action->alignment = members->spill_alignment;
            return set_transfer(action, spill ? memory : reg, spill ? reg : memory,
                                members->spill_size);
        }
    }
    return false;
}

// Whether the address adds nothing to its base, as in `%stack.0, 1, $noreg, 0, $noreg`.
static bool is_start_of_slot(const Listings *listings, const Operand *address) {
    bool plain = address->kind == OPERAND_STACK;
    for (uint32_t index = 1; index < listings->idioms.address_width; index++)
        plain &= address[index].kind == OPERAND_IMMEDIATE
                     ? address[index].immediate == (index == 1)
                     : address[index].kind == OPERAND_REGISTER && !address[index].reg;
    return plain;
}

static bool find_memory_transfer(const Listings *listings, CodeAction *action, bool any_address) {
    const Idiom *idiom = idiom_of(listings, action->code.opcode);
    const Operand *operands = action->code.operands;
    uint32_t width = listings->idioms.address_width, bytes = (uint32_t)idiom->number;
    if (!(idiom->flags & (IDIOM_LOAD | IDIOM_STORE)))
        return find_spill_form(listings->target, action, any_address);
    bool loads = idiom->flags & IDIOM_LOAD;
    return action->code.operand_count > width &&
           (any_address || is_start_of_slot(listings, operands + loads)) &&
           set_transfer(action, operands, operands + (loads ? 1 : width), bytes);
}

static bool set_constant(Lister *lister, CodeAction *action, Operand constant) {
    action->to = action->code.operands;
    action->from = arena_copy(&lister->listings->arena, &constant, sizeof constant);
    return true;
}

static bool find_integer(Lister *lister, CodeAction *action) {
    const Idiom *idiom = idiom_of(lister->listings, action->code.opcode);
    const Instruction *code = &action->code;
    uint32_t count = opcode_of(lister->function, code)->operand_count;
    bool stores = idiom->flags & IDIOM_STORE;
    if (!(idiom->flags & IDIOM_INTEGER) || !count || count > code->operand_count ||
        (count > 1 && code->operands[count - 1].kind != OPERAND_IMMEDIATE) ||
        (stores && !find_memory_transfer(lister->listings, action, false)))
        return false;
    int64_t value = count > 1 ? code->operands[count - 1].immediate : idiom->number;
    value = idiom->flags & IDIOM_UNSIGNED ? (uint32_t)value : value;
    return set_constant(lister, action, integer_constant(lister, value));
}

// Work

static bool is_ordered(const char *memory) {
    return says(memory, "volatile ") || says(memory, "monotonic ") || says(memory, "acquire ") ||
           says(memory, "seq_cst ");
}

static bool has_effect(const Function *function, const Instruction *code) {
    each_operand (operand, code)
        if (operand_writes(operand) && is_fixed(function, register_in(operand)))
            return true;
    uint32_t stores = spill_slot_operand(code) ? 0 : OPCODE_STORES;
    return !opcode_of(function, code)->known || code->opcode == OP_INLINEASM ||
           code->opcode == OP_INLINEASM_BR ||
           has_flag(function, code,
                    OPCODE_TERMINATOR | OPCODE_CALL | OPCODE_SIDE_EFFECTS | OPCODE_LABEL |
                        stores) ||
           is_ordered(code->memory) ||
           (has_flag(function, code, OPCODE_MAY_TRAP) && !says(code->flags, "nofpexcept"));
}

static bool never_changes(const Lister *lister, Register reg) {
    if (is_virtual(reg))
        return false;
    const PhysicalRegister *physical = physical_of(lister->before, reg);
    vector_each (const RegisterUnit, unit, &physical->units)
        if (bits_has(&lister->written_units, unit->unit))
            return physical->constant;
    return physical->constant || is_reserved(lister->before, reg);
}

static const char *fixed_stack_in(const Instruction *code) {
    each_operand (operand, code)
        if (operand->kind == OPERAND_TEXT && string_starts_with(operand->text, FIXED_STACK))
            return operand->text;
    return NULL;
}

static bool loads_what_may_change(const Lister *lister, const Instruction *code) {
    if (!has_flag(lister->function, code, OPCODE_LOADS) || spill_slot_operand(code))
        return false;
    const char *argument = fixed_stack_in(code);
    return !says(code->memory, "invariant ") && !says(code->memory, "from got") &&
           !says(code->memory, "from constant-pool") &&
           (!argument || lister->stores_arguments ||
            names_find(&lister->escaping, argument, strlen(argument)) != NAME_ABSENT);
}

// Whether it has one result that matters, and reads nothing that could differ next time.
static bool reads_only_constants(const Lister *lister, const Instruction *code) {
    if (!code->operand_count || !operand_writes(code->operands) ||
        !has_flag(lister->function, code, OPCODE_REMATERIALISABLE))
        return false;
    for (uint32_t index = 1; index < code->operand_count; index++) {
        const Operand *operand = &code->operands[index];
        if (operand->kind == OPERAND_STACK || operand->kind == OPERAND_BLOCK)
            return false;
        if (operand_writes(operand)
                ? lister->side == SIDE_BEFORE && !(operand->flags & (IS_DEAD | IS_MARKER))
                : register_in(operand) && operand_reads(operand) &&
                      !never_changes(lister, operand->reg))
            return false;
    }
    return true;
}

// A plain load goes by its address, so that an instruction which reads that itself gets the same.
static bool find_constant(Lister *lister, CodeAction *action) {
    Listings *listings = lister->listings;
    const Instruction *code = &action->code;
    Text *key = &lister->key;
    if (action->effect || !reads_only_constants(lister, code))
        return false;
    text_truncate(key, 0);
    CodeAction load = *action;
    uint32_t width = listings->idioms.address_width;
    if (width && code->operand_count > width && has_flag(lister->function, code, OPCODE_LOADS) &&
        find_memory_transfer(listings, &load, true)) {
        address_key(listings, load.from, key);
    } else {
        text_add(key, opcode_of(lister->function, code)->name);
        each_operand (operand, code)
            if (!(operand->flags & (IS_DEF | IS_IMPLICIT)))
                add_operand_key(key, operand->flags & IS_UNDEF ? &(Operand){0} : operand);
    }
    // It is enough for one load in the earlier version to say that the memory never changes.
    if (action->loads &&
        names_find(&listings->constant_keys, key->bytes, key->length) == NAME_ABSENT)
        return false;
    action->bytes = load.bytes;
    ListedConstant constant = {.source = action->source, .is_new = lister->side == SIDE_AFTER};
    return set_constant(lister, action, intern_constant(listings, key, constant));
}

static bool find_transfer(Lister *lister, CodeAction *action) {
    const Instruction *code = &action->code;
    const Operand *operands = code->operands;
    uint32_t flags = idiom_of(lister->listings, code->opcode)->flags;
    if (flags & IDIOM_INTEGER && find_integer(lister, action))
        return true;
    if (spill_slot_operand(code))
        return !(flags & IDIOM_INTEGER) && find_memory_transfer(lister->listings, action, false);
    if (flags & IDIOM_ARGUMENT)
        return set_constant(
            lister, action,
            numbered_argument(lister->listings, operands[1].immediate, action->source));
    // What follows a bitcast's two operands only tells LLVM what is live.
    Instruction plain = *code;
    plain.operand_count =
        MINIMUM(code->operand_count, opcode_of(lister->function, code)->operand_count);
    if ((flags & IDIOM_MOVE && code->operand_count > 1) ||
        (is_plain_bitcast(lister->function, &plain) && !action->effect))
        return set_transfer(action, operands, operands + 1, 0);
    return find_constant(lister, action);
}

static ActionKind find_kind(Lister *lister, CodeAction *action) {
    Instruction *code = &action->code;
    const Operand *operands = code->operands;
    uint32_t flags = idiom_of(lister->listings, code->opcode)->flags;
    ActionKind kind = ACTION_WORK;
    action->effect = has_effect(lister->function, code);
    action->loads = loads_what_may_change(lister, code);
    if (flags & IDIOM_UNDEFINED)
        code->opcode = OP_IMPLICIT_DEF;
    if (has_move_opcode(code)) {
        kind = ACTION_MOVE;
        action->to = code->operand_count ? operands : NULL;
        action->from = code->opcode == OP_COPY ? operands + 1 : NULL;
    } else if (flags & IDIOM_SWAP && code->operand_count > 3 && register_in(operands) &&
               register_in(operands + 1) && operands[0].reg == register_in(operands + 2) &&
               operands[1].reg == register_in(operands + 3)) {
        kind = ACTION_SWAP;
        set_transfer(action, operands, operands + 1, 0);
        action->effect = is_fixed(lister->function, operands[1].reg);
        if (action->effect)
            return ACTION_WORK;
    } else if (find_transfer(lister, action)) {
        kind = ACTION_TRANSFER;
    }
    // Setting the stack pointer or the like is an effect.
    if (action->to && is_fixed(lister->function, register_in(action->to))) {
        action->effect = true;
        return ACTION_WORK;
    }
    return kind;
}

void classify(Lister *lister, CodeAction *action) {
    action->kind = find_kind(lister, action);
}

void reclassify_load(Lister *lister, CodeAction *action) {
    if (action->kind == ACTION_WORK && action->loads && reads_only_constants(lister, &action->code))
        classify(lister, action);
}

void survey_instruction(Lister *lister, const Instruction *entry) {
    const Function *before = lister->before;
    const char *argument = fixed_stack_in(entry);
    // A push of an argument stores too, but elsewhere.
    bool only_loaded = argument && says(entry->memory, "from " FIXED_STACK) &&
                       !says(entry->memory, "into " FIXED_STACK);
    lister->stores_arguments |= argument && !only_loaded && has_flag(before, entry, OPCODE_STORES);
    if (argument && !has_flag(before, entry, OPCODE_LOADS))
        names_set(&lister->escaping, argument, strlen(argument), 0);
    each_operand (operand, entry)
        if (operand_writes(operand) && is_physical(register_in(operand)))
            vector_each (const RegisterUnit, unit, &physical_of(before, operand->reg)->units)
                bits_add(&lister->written_units, unit->unit);
}
