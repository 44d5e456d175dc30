// Whether a final instruction is an input one: as it was, or after rewrites from the description.
#include "engine/check/matching.h"

#include <string.h>

enum { MOST_TERMS = 32, MOST_SHAPES = 32 };

// What one explicit operand must be: an operand of the input, or one that a rewrite brought.
typedef struct ReadingTerm {
    const Operand *input;
    uint32_t subregister; // where a widened register holds the input
    Operand fixed;
} ReadingTerm;

// The input instruction after some rewrites.
typedef struct ReadingShape {
    uint32_t opcode, count;
    bool drops_implicit;
    const struct ReadingShape *unfolded; // for a folded shape: what was folded, and how
    const Rewrite *fold;
    ReadingTerm terms[MOST_TERMS];
} ReadingShape;

typedef struct ReadingComparison {
    Matching *matching;
    const Instruction *input, *final;
    Pair *pairs;
    uint32_t count;
} ReadingComparison;

static bool same_constant(const Witness *witness, const Operand *input, const Operand *final) {
    if (input->kind != final->kind)
        return false;
    switch (input->kind) {
    case OPERAND_REGISTER:
        return input->reg == final->reg;
    case OPERAND_IMMEDIATE:
        return input->immediate == final->immediate;
    case OPERAND_BLOCK:
        return input->block == block_in_input(witness, final->block);
    case OPERAND_TEXT:
        return !strcmp(input->text, final->text);
    default:
        return input->number == final->number;
    }
}

static bool compare_operand(ReadingComparison *comparison, const Operand *input,
                            uint32_t subregister, const Operand *final) {
    if (!register_in(input))
        return same_constant(comparison->matching->witness, input, final);
    comparison->pairs[comparison->count++] = (Pair){input, final, subregister};
    return register_in(final) && operand_writes(input) == operand_writes(final);
}

// The final instruction may end in more implicit operands, which tell LLVM what is live.
static bool compare_rest(ReadingComparison *comparison, uint32_t from, uint32_t at) {
    const Instruction *input = comparison->input, *final = comparison->final;
    if (at + input->operand_count - from > final->operand_count)
        return false;
    for (; from < input->operand_count; from++, at++)
        if (!compare_operand(comparison, &input->operands[from], 0, &final->operands[at]))
            return false;
    for (; at < final->operand_count; at++)
        if (!register_in(&final->operands[at]) || !(final->operands[at].flags & IS_IMPLICIT))
            return false;
    return true;
}

static bool compare_slot(ReadingComparison *comparison, const ReadingShape *shape,
                         const Operand *final) {
    const Function *function = comparison->matching->function;
    if (final->kind != OPERAND_STACK ||
        function->spill_slots.items[final->number].size < shape->fold->size)
        return false;
    for (uint32_t index = 0; index < shape->unfolded->count; index++) {
        const ReadingTerm *term = &shape->unfolded->terms[index];
        if (!(shape->fold->operands >> index & 1))
            continue;
        if (!term->input || !register_in(term->input))
            return false;
        comparison->pairs[comparison->count++] = (Pair){term->input, final, 0};
    }
    return true;
}

static bool compare_shape(ReadingComparison *comparison, const ReadingShape *shape) {
    const Instruction *input = comparison->input, *final = comparison->final;
    const Matching *matching = comparison->matching;
    if (shape->count > final->operand_count)
        return false;
    for (uint32_t index = 0; index < shape->count; index++) {
        const ReadingTerm *term = &shape->terms[index];
        const Operand *operand = &final->operands[index];
        if (!(term->input ? compare_operand(comparison, term->input, term->subregister, operand)
              : term->fixed.kind == OPERAND_STACK
                  ? compare_slot(comparison, shape, operand)
                  : same_constant(matching->witness, &term->fixed, operand)))
            return false;
    }
    uint32_t rest = opcode_of(matching->function, input)->operand_count;
    for (; shape->drops_implicit && rest < input->operand_count; rest++)
        if (!operand_writes(&input->operands[rest]))
            return false;
    return compare_rest(comparison, rest, shape->count);
}

static const Operand *term_operand(const ReadingTerm *term) {
    return term->input ? term->input : &term->fixed;
}

static bool rewrite_term(const ReadingShape *shape, const FormOperand *wanted, ReadingTerm *term) {
    *term = (ReadingTerm){.fixed = {.kind = OPERAND_IMMEDIATE, .immediate = wanted->value}};
    if (wanted->kind == FORM_PHYSICAL)
        term->fixed = use_of((Register)wanted->value, 0);
    if (wanted->kind == FORM_SLOT)
        term->fixed = (Operand){.kind = OPERAND_STACK};
    if (wanted->kind == FORM_OPERAND || wanted->kind == FORM_WIDENED)
        *term = shape->terms[wanted->value];
    if (wanted->kind == FORM_WIDENED)
        term->subregister = wanted->subregister;
    if (wanted->kind != FORM_NEGATED)
        return true;
    const Operand *negated = term_operand(&shape->terms[wanted->value]);
    if (negated->kind != OPERAND_IMMEDIATE || negated->immediate <= INT32_MIN)
        return false;
    term->fixed.immediate = -negated->immediate;
    return true;
}

static bool rewrite_shape(const ReadingShape *shape, const Rewrite *rewrite, ReadingShape *result) {
    const Operand *condition =
        rewrite->when < 0 ? NULL : term_operand(&shape->terms[rewrite->when]);
    if (rewrite->form.operands.count > MOST_TERMS ||
        (condition &&
         (condition->kind != OPERAND_IMMEDIATE || condition->immediate != rewrite->when_value)))
        return false;
    result->opcode = rewrite->form.opcode;
    result->count = rewrite->form.operands.count;
    result->drops_implicit = shape->drops_implicit || rewrite->kind == REWRITE_THREE_ADDRESS;
    result->fold = rewrite->kind == REWRITE_FOLD ? rewrite : NULL;
    result->unfolded = shape;
    for (uint32_t index = 0; index < result->count; index++)
        if (!rewrite_term(shape, &rewrite->form.operands.items[index], &result->terms[index]))
            return false;
    return true;
}

static bool same_shape(const Witness *witness, const ReadingShape *left,
                       const ReadingShape *right) {
    if (left->opcode != right->opcode || left->count != right->count || left->fold != right->fold)
        return false;
    for (uint32_t index = 0; index < left->count; index++) {
        const ReadingTerm *one = &left->terms[index], *other = &right->terms[index];
        if (!(one->input && register_in(one->input)
                  ? one->input == other->input
                  : same_constant(witness, term_operand(one), term_operand(other))))
            return false;
    }
    return true;
}

// Only commuting can lead on to other shapes, so the other rewrites must give the opcode at once.
static uint32_t find_shapes(const ReadingComparison *comparison, ReadingShape shapes[MOST_SHAPES]) {
    const Target *target = comparison->matching->function->target;
    uint32_t count = 1;
    for (const ReadingShape *shape = shapes; shape < shapes + count; shape++) {
        const Opcode *opcode = &target->opcodes.items[shape->opcode];
        for (uint32_t index = 0;
             !shape->fold && index < opcode->rewrite_count && count < MOST_SHAPES; index++) {
            const Rewrite *rewrite = &opcode->rewrites[index];
            bool fresh = (rewrite->kind == REWRITE_COMMUTE ||
                          rewrite->form.opcode == comparison->final->opcode) &&
                         rewrite_shape(shape, rewrite, &shapes[count]);
            for (uint32_t seen = 0; fresh && seen < count; seen++)
                fresh = !same_shape(comparison->matching->witness, &shapes[seen], &shapes[count]);
            count += fresh;
        }
    }
    return count;
}

// With no shape, compares the input as it was.
static const Reading *add_reading(ReadingComparison *comparison, const ReadingShape *shape,
                                  const Reading *next) {
    Arena *arena = &comparison->matching->arena;
    if ((shape ? shape->opcode : comparison->input->opcode) != comparison->final->opcode)
        return next;
    comparison->pairs =
        ARENA_NEW(arena, Pair, comparison->final->operand_count + comparison->input->operand_count);
    comparison->count = 0;
    if (!(shape ? compare_shape(comparison, shape) : compare_rest(comparison, 0, 0)))
        return next;
    return arena_copy(arena, &(Reading){comparison->pairs, comparison->count, next},
                      sizeof(Reading));
}

const Reading *find_readings(Matching *matching, const Instruction *input,
                             const Instruction *final) {
    ReadingComparison comparison = {.matching = matching, .input = input, .final = final};
    const Opcode *opcode = opcode_of(matching->function, input);
    const Reading *readings = NULL;
    if (opcode->rewrite_count &&
        opcode->operand_count <= MINIMUM(input->operand_count, MOST_TERMS)) {
        ReadingShape shapes[MOST_SHAPES];
        shapes[0] = (ReadingShape){.opcode = input->opcode, .count = opcode->operand_count};
        for (uint32_t index = 0; index < opcode->operand_count; index++)
            shapes[0].terms[index].input = &input->operands[index];
        for (uint32_t index = find_shapes(&comparison, shapes) - 1; index > 0; index--)
            readings = add_reading(&comparison, &shapes[index], readings);
    }
    return add_reading(&comparison, NULL, readings);
}
