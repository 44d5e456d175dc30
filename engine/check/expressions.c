// Work that the later version repeats in another region, as rematerialisation does.
//
//     before                  after
//     %b = ANDXri %a, 7
//     ...                     ...
//     STRXui %b, ...          $x2 = ANDXri $x1, 7       $x1 holds %a, which has not changed
//                             STRXui $x2, ...
//
// Each such expression has cells of its own, which always hold what it would give if it were
// computed now. So it is available just where a fact says that they hold a name's value.
#include "engine/check/proof.h"

static bool can_repeat(const CodeAction *action) {
    const Instruction *code = &action->code;
    return action->kind == ACTION_WORK && !action->effect && !action->loads &&
           code->operand_count && operand_writes(code->operands);
}

// The later version may have chosen the three-address form before it repeated the work.
static bool may_have_opcode(const Proof *proof, const CodeAction *action, uint32_t wanted) {
    const Opcode *opcode = &proof->listings.target->opcodes.items[action->code.opcode];
    for (uint32_t index = 0; index < opcode->rewrite_count; index++)
        if (opcode->rewrites[index].kind == REWRITE_THREE_ADDRESS &&
            opcode->rewrites[index].form.opcode == wanted)
            return true;
    return action->code.opcode == wanted;
}

// None, if the operand is no input.
static Cells input_cells(Proof *proof, const CodeAction *action, const Operand *operand) {
    return operand->flags & (IS_DEF | IS_UNDEF)
               ? (Cells){0}
               : cells_used(&proof->storage, SIDE_BEFORE, &action->code, operand);
}

static uint32_t width_of(Proof *proof, const CodeAction *action) {
    return cells_used(&proof->storage, SIDE_BEFORE, &action->code, action->code.operands).count;
}

static void add_expression(Proof *proof, const CodeAction *action) {
    each_operand (operand, &action->code) {
        Cells cells = input_cells(proof, action, operand);
        for (uint32_t index = 0; index < cells.count; index++) {
            if (cell_kind(&proof->storage, cells.items[index]) != CELL_NAME)
                continue;
            vector_push(&proof->readers,
                        (uint64_t)cells.items[index] << 32 | proof->expressions.count);
            bits_add(&proof->read_by_expression, cells.items[index]);
        }
    }
    uint32_t width = width_of(proof, action);
    vector_push(&proof->expressions,
                (Expression){.action = action,
                             .first = storage_add_expression(&proof->storage, width),
                             .count = width});
}

// Whether anything may repeat it. Its inputs are then needed there, though they may be dead.
static bool may_be_repeated(Proof *proof, const CodeAction *action, const Bits *opcodes,
                            Keys *needed) {
    bool found = false, alike = false;
    bits_each (opcode, opcodes)
        alike |= may_have_opcode(proof, action, opcode);
    if (!alike)
        return false;
    vector_each (const Unexplained, later, &proof->unexplained) {
        if (proof->patience-- < 0)
            break;
        if (!may_have_opcode(proof, action, later->work->code.opcode) ||
            !find_readings(&proof->listings, action, later->work, &proof->scratch))
            continue;
        found = true;
        each_operand (operand, &action->code) {
            Cells cells = input_cells(proof, action, operand);
            for (uint32_t index = 0; index < cells.count; index++)
                if (cell_kind(&proof->storage, cells.items[index]) == CELL_NAME)
                    vector_push(needed, (uint64_t)cells.items[index] << 32 |
                                            later->region->sides[SIDE_BEFORE].head->id);
            proof->patience -= cells.count;
        }
    }
    arena_free(&proof->scratch);
    return found;
}

static void write_key(Proof *proof, const CodeAction *action) {
    Text *key = &proof->key;
    text_truncate(key, 0);
    text_format(key, "%u %u ", action->code.opcode, width_of(proof, action));
    each_operand (operand, &action->code)
        if (!operand_writes(operand))
            add_operand_key(key, operand->flags & IS_UNDEF ? &(Operand){0} : operand);
}

// With `twins`, all that the earlier version computes twice is followed too.
static void number_expressions(Proof *proof, bool twins) {
    const CodeListing *before = &proof->listings.sides[SIDE_BEFORE];
    NameTable firsts = {0};
    OWNED Keys needed = {0};
    OWNED Bits opcodes = {0};
    vector_each (const Unexplained, later, &proof->unexplained)
        bits_add(&opcodes, later->work->code.opcode);
    const Text *key = &proof->key;
    vector_extend(&proof->expression_of, before->actions.count);
    uint32_t *numbers = proof->expression_of.items;
    for (uint32_t index = 0; index < before->actions.count; index++) {
        const CodeAction *action = &before->actions.items[index];
        if (!can_repeat(action))
            continue;
        write_key(proof, action);
        uint32_t first = names_find(&firsts, key->bytes, key->length);
        if (first == NAME_ABSENT) {
            names_set(&firsts, arena_copy(&proof->arena, key->bytes, key->length), key->length,
                      first = index);
            if (!may_be_repeated(proof, action, &opcodes, &needed))
                continue;
        } else if (!numbers[first] && !twins) {
            continue;
        }
        if (!numbers[first])
            add_expression(proof, &before->actions.items[first]);
        numbers[index] = numbers[first] =
            numbers[first] ? numbers[first] : proof->expressions.count;
    }
    keys_sort(&proof->readers);
    names_free(&firsts);
    if (needed.count)
        proof->needed[SIDE_BEFORE] =
            find_needed(&proof->storage, SIDE_BEFORE, &needed, &proof->arena);
}

// A repeat of one that the earlier version has twice may have been taken for the other.
void find_expressions(Proof *proof) {
    number_expressions(proof, true);
}

static bool reads_changing_register(const Function *function, const Instruction *code) {
    each_operand (operand, code)
        if (register_in(operand) && operand_reads(operand) &&
            (is_virtual(operand->reg) || !is_reserved(function, operand->reg)))
            return true;
    return false;
}

void expect_repeats(Proof *proof) {
    const Function *after = version_of(proof, SIDE_AFTER);
    each_item (PairedRegion *, region, &proof->regions.order)
        each_item (const CodeAction *, action, &region->sides[SIDE_AFTER].actions)
            if (action->source->role == ROLE_REMATERIALISED && can_repeat(action) &&
                reads_changing_register(after, &action->code))
                vector_push(&proof->unexplained, (Unexplained){action, region});
    if (proof->unexplained.count)
        number_expressions(proof, false);
}

void stage_expressions(Proof *proof) {
    State *state = &proof->state;
    const Keys *readers = &proof->readers;
    for (uint32_t index = 0, count = state->staged.count; readers->count && index < count;
         index++) {
        uint64_t cell = state->staged.items[index].cell;
        if (!bits_has(&proof->read_by_expression, (Cell)cell))
            continue;
        for (uint32_t at = keys_below(readers, cell << 32);
             at < readers->count && readers->items[at] >> 32 == cell; at++) {
            const Expression *expression = &proof->expressions.items[(uint32_t)readers->items[at]];
            for (uint32_t piece = 0; piece < expression->count; piece++)
                state_stage(state, expression->first + piece, state_new_tokens(state, 1));
            state->effort += expression->count;
        }
    }
}

// Whether the work reads what the expression's inputs were at the top of the region.
static bool reads_inputs(Proof *proof, const Expression *expression, const Reading *reading) {
    for (const OperandPair *pair = reading->pairs; pair < reading->pairs + reading->count; pair++) {
        Cells names = input_cells(proof, expression->action, pair->before);
        Cells places = cells_read(proof, pair);
        for (uint32_t index = 0; index < names.count; index++)
            if (index >= places.count ||
                !state_gives(&proof->state, state_token(&proof->state, places.items[index]),
                             names.items[index]))
                return false;
    }
    return true;
}

// Only a part of its value may still be needed, as before a write of the low byte.
static bool is_available(Proof *proof, const Expression *expression) {
    proof->patience -= proof->state.facts.count / 16;
    vector_each (const Fact, fact, &proof->state.facts)
        if (fact->place >= expression->first && fact->place < expression->first + expression->count)
            return true;
    return false;
}

static void stage_repeat(Proof *proof, const Expression *expression, const OperandPair *result) {
    Cells places = cells_of(&proof->storage, SIDE_AFTER, result->after, result->subregister);
    for (uint32_t index = 0; index < MINIMUM(places.count, expression->count); index++)
        state_stage(&proof->state, places.items[index], expression->first + index);
}

// The first that the work computes from the same inputs, and how; or NULL. If there is one, it
// stages the loss of all that the work overwrites.
static Expression *find_repeated(Proof *proof, const CodeAction *work, bool available,
                                 const Reading **found) {
    vector_each (Expression, expression, &proof->expressions) {
        if (work->effect || !may_have_opcode(proof, expression->action, work->code.opcode))
            continue;
        if (proof->patience-- < 0)
            break;
        const Reading *reading =
            find_readings(&proof->listings, expression->action, work, &proof->scratch);
        while (reading && !reads_inputs(proof, expression, reading))
            reading = reading->next;
        if (!reading || (available && !is_available(proof, expression)))
            continue;
        check_repeat(proof, expression->action, work, reading);
        tally_of(proof)->repeats++;
        stage_implicit_losses(proof, SIDE_AFTER, work);
        stage_losses(proof, SIDE_AFTER, work);
        *found = reading;
        return expression;
    }
    return NULL;
}

bool repeat_expression(Proof *proof, const CodeAction *work) {
    const Reading *reading;
    Expression *expression = find_repeated(proof, work, true, &reading);
    if (!expression)
        return false;
    stage_repeat(proof, expression, reading->pairs);
    expression->repeated |= proof->phase == PHASE_REPORTING;
    return true;
}

bool repeat_in_vain(Proof *proof, const CodeAction *work) {
    if (!find_repeated(proof, work, false, &(const Reading *){NULL}))
        return false;
    if (proof->phase == PHASE_REPORTING)
        vector_push(&proof->vain, work);
    return true;
}
