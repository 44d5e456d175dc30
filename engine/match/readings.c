#include "engine/match/readings.h"

#include "engine/target/teaching.h"

enum { MOST_TERMS = 16, MOST_SHAPES = 32 };

// What one explicit operand must be: one of the earlier instruction, or one that a rewrite brought.
typedef struct ReadingTerm {
    const Operand *before;
    uint32_t subregister; // where a widened register holds it
    Operand fixed;
} ReadingTerm;

// The earlier instruction after some rewrites.
typedef struct ReadingShape {
    uint32_t opcode, count;
    bool drops_implicit, inverts;
    const struct ReadingShape *unfolded; // for a folded shape: what it was
    uint32_t folded, bytes; // a bit for each operand that it takes from memory, and how much
    ReadingTerm terms[MOST_TERMS];
} ReadingShape;

typedef struct Matcher {
    const Listings *listings;
    const Instruction *before, *after;
    Arena *arena;
    VECTOR(OperandPair) pairs;
    ReadingShape shapes[MOST_SHAPES];
    uint32_t shape_count;
} Matcher;

// Comparing

static void add_pair(Matcher *matcher, OperandPair pair) {
    enum { USUAL_PAIRS = 4 };
    vector_reserve_in(matcher->arena, &matcher->pairs, USUAL_PAIRS);
    vector_push_in(matcher->arena, &matcher->pairs, pair);
}

static bool same_operand(const Operand *one, const Operand *other) {
    if (one->kind != other->kind)
        return false;
    switch (one->kind) {
    case OPERAND_IMMEDIATE:
        return one->immediate == other->immediate;
    case OPERAND_BLOCK:
        return true;
    case OPERAND_TEXT:
        return !strcmp(one->text, other->text);
    default:
        return one->number == other->number;
    }
}

static bool compare_operand(Matcher *matcher, const Operand *before, uint32_t subregister,
                            const Operand *after) {
    if (!holds_value(before))
        return same_operand(before, after);
    add_pair(matcher, (OperandPair){before, after, subregister, 0});
    return holds_value(after) && after->kind != OPERAND_STACK &&
           operand_writes(before) == operand_writes(after);
}

// The machine uses an implicit physical register whether or not the code says so, and Bril's types
// may be left out. The later instruction may have more implicit operands, which tell what is live.
static bool compare_rest(Matcher *matcher, uint32_t from, uint32_t at, bool drops_implicit) {
    const Instruction *before = matcher->before, *after = matcher->after;
    for (; from < before->operand_count; from++) {
        const Operand *operand = &before->operands[from];
        const Operand *other = at < after->operand_count ? &after->operands[at] : NULL;
        bool implicit = operand->flags & IS_IMPLICIT;
        if (drops_implicit && operand_writes(operand))
            continue;
        if (implicit && !is_virtual(register_in(operand))) {
            if (register_in(operand) && !(operand->flags & IS_MARKER))
                add_pair(matcher, (OperandPair){operand, operand, 0, 0});
            at += other && other->flags & IS_IMPLICIT;
            continue;
        }
        if (operand->flags & IS_MARKER)
            continue;
        while (!implicit && other && other->flags & IS_IMPLICIT)
            other = ++at < after->operand_count ? other + 1 : NULL;
        if (!other || !compare_operand(matcher, operand, 0, other))
            return false;
        at++;
    }
    for (; at < after->operand_count; at++)
        if (!(after->operands[at].flags & IS_IMPLICIT))
            return false;
    return true;
}

// Memory that never changes may be folded in as a slot can.
static const Operand *folded_constant(Matcher *matcher, uint32_t index) {
    uint32_t width = matcher->listings->idioms.address_width;
    uint32_t number = width && index + width <= matcher->after->operand_count
                          ? constant_at(matcher->listings, &matcher->after->operands[index])
                          : NAME_ABSENT;
    Operand constant = {.kind = OPERAND_CONSTANT, .number = number};
    return number == NAME_ABSENT ? NULL : arena_copy(matcher->arena, &constant, sizeof constant);
}

static bool compare_folded(Matcher *matcher, const ReadingShape *shape, const Operand *memory) {
    for (uint32_t index = 0; memory && index < shape->unfolded->count; index++) {
        const Operand *folded = shape->unfolded->terms[index].before;
        if (!(shape->folded >> index & 1))
            continue;
        if (!folded || !register_in(folded) ||
            (operand_writes(folded) && memory->kind != OPERAND_STACK))
            return false;
        add_pair(matcher, (OperandPair){folded, memory, 0, shape->bytes});
    }
    return memory;
}

static bool compare_shape(Matcher *matcher, const ReadingShape *shape) {
    if (shape->count > matcher->after->operand_count)
        return false;
    for (uint32_t index = 0; index < shape->count; index++) {
        const ReadingTerm *term = &shape->terms[index];
        const Operand *operand = &matcher->after->operands[index];
        if (!term->before && term->fixed.kind == OPERAND_STACK) {
            bool in_slot = operand->kind == OPERAND_STACK;
            if (!compare_folded(matcher, shape,
                                in_slot ? operand : folded_constant(matcher, index)))
                return false;
            index += in_slot ? 0 : matcher->listings->idioms.address_width - 1;
        } else if (!(term->before
                         ? compare_operand(matcher, term->before, term->subregister, operand)
                         : same_operand(&term->fixed, operand))) {
            return false;
        }
    }
    return compare_rest(matcher, matcher->shapes[0].count, shape->count, shape->drops_implicit);
}

// Rewriting

static const Operand *term_operand(const ReadingTerm *term) {
    return term->before ? term->before : &term->fixed;
}

static ReadingTerm immediate_term(int64_t value) {
    return (ReadingTerm){.fixed = {.kind = OPERAND_IMMEDIATE, .immediate = value}};
}

static bool same_shape(const ReadingShape *left, const ReadingShape *right) {
    if (left->opcode != right->opcode || left->count != right->count ||
        left->folded != right->folded)
        return false;
    for (uint32_t index = 0; index < left->count; index++) {
        const ReadingTerm *one = &left->terms[index], *other = &right->terms[index];
        if (!(one->before && holds_value(one->before)
                  ? one->before == other->before
                  : same_operand(term_operand(one), term_operand(other))))
            return false;
    }
    return true;
}

static void add_shape(Matcher *matcher, const ReadingShape *shape) {
    for (uint32_t seen = 0; seen < matcher->shape_count; seen++)
        if (same_shape(&matcher->shapes[seen], shape))
            return;
    if (matcher->shape_count < MOST_SHAPES)
        matcher->shapes[matcher->shape_count++] = *shape;
}

static bool rewrite_term(const ReadingShape *shape, const FormOperand *wanted, ReadingTerm *term) {
    *term = immediate_term(wanted->value);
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

// `low` is the part of each register that matters, if the rewrite is a wider opcode's.
static void add_rewritten(Matcher *matcher, const ReadingShape *shape, const Rewrite *rewrite,
                          uint32_t low) {
    const Operand *condition =
        rewrite->when < 0 ? NULL : term_operand(&shape->terms[rewrite->when]);
    if (rewrite->form.operands.count > MOST_TERMS ||
        (condition &&
         (condition->kind != OPERAND_IMMEDIATE || condition->immediate != rewrite->when_value)))
        return;
    ReadingShape result = {.opcode = rewrite->form.opcode,
                           .count = rewrite->form.operands.count,
                           .drops_implicit =
                               shape->drops_implicit || rewrite->kind == REWRITE_THREE_ADDRESS,
                           .unfolded = shape,
                           .folded = rewrite->kind == REWRITE_FOLD ? rewrite->operands : 0,
                           .bytes = rewrite->size};
    for (uint32_t index = 0; index < result.count; index++) {
        if (!rewrite_term(shape, &rewrite->form.operands.items[index], &result.terms[index]))
            return;
        if (low)
            result.terms[index].subregister = low;
    }
    add_shape(matcher, &result);
}

static void add_swapped(Matcher *matcher, ReadingShape shape, uint32_t one, uint32_t other) {
    ReadingTerm term = shape.terms[one];
    shape.terms[one] = shape.terms[other];
    shape.terms[other] = term;
    add_shape(matcher, &shape);
}

// `if a < b` is `if b > a`, and the opposite of `if a >= b`.
static void add_comparisons(Matcher *matcher, ReadingShape shape) {
    static const uint32_t mirrored[] = {DO_EQUAL,    DO_UNEQUAL, DO_GREATER,
                                        DO_AT_LEAST, DO_LESS,    DO_AT_MOST};
    uint32_t comparison = (uint32_t)term_operand(&shape.terms[1])->immediate;
    shape.terms[1] = immediate_term(mirrored[comparison - DO_EQUAL]);
    add_swapped(matcher, shape, 0, 2);
    shape.terms[1] = immediate_term(opposite_comparison(comparison));
    shape.inverts ^= true;
    add_shape(matcher, &shape);
}

// On x86 an address stands where the register did. On RISC-V an extension becomes a load; `addiw`
// is one if it adds 0, and `andi` if it keeps one byte.
static void add_folded(Matcher *matcher, const ReadingShape *shape) {
    const Idiom *idiom = idiom_of(matcher->listings, shape->opcode);
    uint32_t input = matcher->listings->target->opcodes.items[shape->opcode].def_count;
    uint32_t width = matcher->listings->idioms.address_width;
    ReadingShape result = {.opcode = idiom->partner,
                           .count = input,
                           .unfolded = shape,
                           .folded = 1U << input,
                           .bytes = (uint32_t)idiom->number,
                           .terms = {shape->terms[0]}};
    result.terms[result.count++] = (ReadingTerm){.fixed = {.kind = OPERAND_STACK}};
    for (uint32_t index = 1; index < MAXIMUM(width, 2); index++)
        result.terms[result.count++] =
            index % 2 ? immediate_term(width && index == 1) : (ReadingTerm){.fixed = use_of(0, 0)};
    ReadingTerm extending = immediate_term(idiom->number == 1 ? UINT8_MAX : 0);
    for (uint32_t index = input + 1; index < shape->count; index++) {
        if (width)
            result.terms[result.count++] = shape->terms[index];
        else if (!same_operand(term_operand(&shape->terms[index]), &extending.fixed))
            return;
    }
    add_shape(matcher, &result);
}

static void add_idioms(Matcher *matcher, ReadingShape shape) {
    const Idiom *idiom = idiom_of(matcher->listings, shape.opcode);
    uint32_t first = matcher->listings->target->opcodes.items[shape.opcode].def_count;
    if (idiom->flags & IDIOM_COMPARES)
        add_comparisons(matcher, shape);
    if (idiom->flags & IDIOM_COMMUTES && shape.count > first + 1) {
        ReadingShape commuted = shape;
        commuted.opcode = idiom->flags & IDIOM_OPPOSITE ? shape.opcode : idiom->partner;
        add_swapped(matcher, commuted, first, first + 1);
    }
    if (idiom->flags & (IDIOM_SELECTS | IDIOM_FUNNELS) && shape.count > first + 2 &&
        term_operand(&shape.terms[first + 2])->kind == OPERAND_IMMEDIATE) {
        uint8_t number = (uint8_t)term_operand(&shape.terms[first + 2])->immediate;
        bool selects = idiom->flags & IDIOM_SELECTS;
        shape.opcode = idiom->partner;
        shape.drops_implicit |= !selects;
        shape.terms[first + 2] = immediate_term(selects ? number ^ 1 : idiom->number - number);
        if (selects || (number && number < idiom->number))
            add_swapped(matcher, shape, first, first + 1);
    }
    if (!(idiom->flags & (IDIOM_OPPOSITE | IDIOM_PARITY)))
        return;
    for (uint32_t index = 0; idiom->flags & IDIOM_PARITY && index < shape.count; index++)
        if (term_operand(&shape.terms[index])->kind == OPERAND_IMMEDIATE)
            shape.terms[index] = immediate_term(term_operand(&shape.terms[index])->immediate ^ 1);
    shape.opcode = idiom->partner;
    shape.inverts ^= true;
    add_shape(matcher, &shape);
}

// Only commuting can lead on to other shapes, so the other rewrites must give the opcode at once.
static void find_shapes(Matcher *matcher) {
    const Listings *listings = matcher->listings;
    uint32_t wanted = matcher->after->opcode;
    for (const ReadingShape *shape = matcher->shapes;
         shape < matcher->shapes + matcher->shape_count; shape++) {
        if (shape->folded)
            continue;
        const Opcode *opcode = &listings->target->opcodes.items[shape->opcode];
        const Idiom *idiom = idiom_of(listings, shape->opcode);
        for (uint32_t index = 0; index < opcode->rewrite_count; index++)
            if (opcode->rewrites[index].kind == REWRITE_COMMUTE ||
                opcode->rewrites[index].form.opcode == wanted)
                add_rewritten(matcher, shape, &opcode->rewrites[index], 0);
        if (idiom->flags & IDIOM_FOLDS)
            add_folded(matcher, shape);
        else if (idiom->flags)
            add_idioms(matcher, *shape);
        opcode = &listings->target->opcodes.items[idiom->partner];
        for (uint32_t index = 0; idiom->flags & IDIOM_NARROW && index < opcode->rewrite_count;
             index++)
            if (opcode->rewrites[index].kind == REWRITE_THREE_ADDRESS &&
                opcode->rewrites[index].form.opcode == wanted)
                add_rewritten(matcher, shape, &opcode->rewrites[index],
                              listings->idioms.narrow[idiom->number]);
    }
}

static const Reading *keep_reading(Matcher *matcher, bool fits, bool inverts, const Reading *next) {
    Reading reading = {matcher->pairs.items, matcher->pairs.count, inverts, next};
    matcher->pairs.count = 0;
    if (!fits)
        return next;
    matcher->pairs.capacity = 0;
    return arena_copy(matcher->arena, &reading, sizeof reading);
}

// The shapes are many, and are filled in as they are found.
static void open_matcher(Matcher *matcher, const Listings *listings, const CodeAction *before,
                         const CodeAction *after, Arena *arena) {
    memset(matcher, 0, offsetof(Matcher, shapes));
    matcher->listings = listings;
    matcher->before = &before->code;
    matcher->after = &after->code;
    matcher->arena = arena;
}

static const Reading *read_plainly(Matcher *matcher, const Reading *others) {
    return matcher->before->opcode == matcher->after->opcode
               ? keep_reading(matcher, compare_rest(matcher, 0, 0, false), false, others)
               : others;
}

// A copy into a reserved register may have become a reload.
static const Reading *read_as_move(Matcher *matcher, const CodeAction *before,
                                   const CodeAction *after) {
    add_pair(matcher, (OperandPair){before->to, after->to, 0, 0});
    add_pair(matcher, (OperandPair){before->from, after->from, 0, after->bytes});
    return keep_reading(matcher, true, false, NULL);
}

static const Reading *read_as_rewritten(Matcher *matcher) {
    const Instruction *before = matcher->before;
    const Opcode *opcode = &matcher->listings->target->opcodes.items[before->opcode];
    if ((!opcode->rewrite_count && !idiom_of(matcher->listings, before->opcode)->flags) ||
        opcode->operand_count > MINIMUM(before->operand_count, MOST_TERMS))
        return NULL;
    matcher->shapes[0] = (ReadingShape){.opcode = before->opcode, .count = opcode->operand_count};
    matcher->shape_count = 1;
    for (uint32_t index = 0; index < opcode->operand_count; index++)
        matcher->shapes[0].terms[index].before = &before->operands[index];
    find_shapes(matcher);
    const Reading *readings = NULL;
    for (const ReadingShape *shape = &matcher->shapes[matcher->shape_count - 1];
         shape > matcher->shapes; shape--)
        if (shape->opcode == matcher->after->opcode)
            readings =
                keep_reading(matcher, compare_shape(matcher, shape), shape->inverts, readings);
    return readings;
}

const Reading *find_plain_reading(const Listings *listings, const CodeAction *before,
                                  const CodeAction *after, Arena *arena) {
    Matcher matcher;
    open_matcher(&matcher, listings, before, after, arena);
    return before->from && after->from ? read_as_move(&matcher, before, after)
                                       : read_plainly(&matcher, NULL);
}

const Reading *find_readings(const Listings *listings, const CodeAction *before,
                             const CodeAction *after, Arena *arena) {
    Matcher matcher;
    open_matcher(&matcher, listings, before, after, arena);
    return before->from && after->from ? read_as_move(&matcher, before, after)
                                       : read_plainly(&matcher, read_as_rewritten(&matcher));
}

static bool only_exchanges(const Rewrite *rewrite) {
    for (uint32_t index = 0; index < rewrite->form.operands.count; index++) {
        const FormOperand *operand = &rewrite->form.operands.items[index];
        uint32_t other = rewrite->operands ^ 1U << index;
        if (operand->kind != FORM_OPERAND ||
            (other < rewrite->operands ? other != 1U << operand->value : operand->value != index))
            return false;
    }
    return rewrite->when < 0;
}

uint32_t exchangeable_inputs(const Listings *listings, const Instruction *code) {
    const Opcode *opcode = &listings->target->opcodes.items[code->opcode];
    const Idiom *idiom = idiom_of(listings, code->opcode);
    if (opcode->operand_count > MINIMUM(code->operand_count, MOST_TERMS))
        return 0;
    if (idiom->flags & IDIOM_COMMUTES && idiom->partner == code->opcode &&
        opcode->operand_count > opcode->def_count + 1U)
        return 3U << opcode->def_count;
    for (uint32_t index = 0; index < opcode->rewrite_count; index++) {
        const Rewrite *rewrite = &opcode->rewrites[index];
        if (rewrite->kind == REWRITE_COMMUTE && rewrite->form.opcode == code->opcode &&
            rewrite->form.operands.count == opcode->operand_count && only_exchanges(rewrite))
            return rewrite->operands;
    }
    return 0;
}
