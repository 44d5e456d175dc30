// Three-address code with a loop. It reads no name before writing it, has no dead assignment, and
// ends when it is run, since each jump back counts up to a bound. Sets of names are masks.
#include "engine/formats/homework/generator.h"

enum { MOST_BLOCKS = 6, MOST_STATEMENTS = 2, NAME_COUNT = 5, LOADED_NAMES = 3 };

// Blocks count from 1, and 0 is none. The last one returns.
typedef struct FlowShape {
    uint32_t count;
    uint32_t branches[MOST_BLOCKS + 1], jumps[MOST_BLOCKS + 1];
} FlowShape;

static const FlowShape shapes[] = {
    {6, .branches = {[2] = 4, [5] = 2}, .jumps = {[3] = 5}}, // if and else, in a loop
    {5, .branches = {[2] = 4, [4] = 2}},                     // if, in a loop
    {5, .branches = {[1] = 3, [4] = 4}, .jumps = {[2] = 4}}, // if and else, then a loop
    {5, .branches = {[3] = 3, [4] = 2}},                     // a loop in a loop
    {5, .branches = {[2] = 5, [3] = 2}},                     // a loop with two exits
    {5, .branches = {[1] = 5, [2] = 4, [4] = 2}},            // a loop that may be skipped
};

typedef struct DrawnStatement {
    uint32_t result, left, right; // the right one is a constant from NAME_COUNT on
    char sign;
} DrawnStatement;

typedef struct DrawnBlock {
    DrawnStatement statements[MOST_STATEMENTS];
    uint32_t count, tested, bound, live_in;
    uint32_t live_at_def[NAME_COUNT]; // of each name, in this block
} DrawnBlock;

static char draw_sign(Generator *generator) {
    return "+-*"[draw_between(generator, 0, 2)];
}

static DrawnBlock draw_block(Generator *generator, bool first) {
    DrawnBlock block = {.count = draw_between(generator, !first, MOST_STATEMENTS - first)};
    for (DrawnStatement *at = block.statements; at < block.statements + block.count; at++) {
        at->result = draw_between(generator, 0, NAME_COUNT - 1);
        at->left = draw_between(generator, 0, NAME_COUNT - 1);
        do
            at->right = draw_between(generator, 0, NAME_COUNT + 2);
        while (at->right == at->left);
        at->sign = draw_sign(generator);
    }
    block.tested = draw_between(generator, 0, NAME_COUNT - 1);
    block.bound = draw_between(generator, 3, 9);
    return block;
}

// Sets the block's live-in names from its successors'. False if an assignment is then dead.
static bool step_back(const FlowShape *shape, DrawnBlock *blocks, uint32_t number) {
    DrawnBlock *block = &blocks[number];
    uint32_t next = shape->jumps[number] ? shape->jumps[number] : number + 1;
    uint32_t live = blocks[next].live_in | blocks[shape->branches[number]].live_in;
    if (shape->branches[number] > number || number == shape->count)
        live |= 1U << block->tested;
    bool needed = true;
    for (const DrawnStatement *at = block->statements + block->count; at != block->statements;) {
        at--;
        needed &= live >> at->result & 1;
        block->live_at_def[at->result] |= live;
        live = (live & ~(1U << at->result)) | 1U << at->left |
               (at->right < NAME_COUNT ? 1U << at->right : 0);
    }
    block->live_in = live;
    return needed;
}

// A name that interferes with all the others, or with none, makes a dull graph.
static bool meets_some_names(const FlowShape *shape, const DrawnBlock *blocks, uint32_t name) {
    uint32_t others = ((1U << NAME_COUNT) - 1) & ~(1U << name), met = 0;
    for (const DrawnBlock *block = blocks + 1; block <= blocks + shape->count; block++)
        for (uint32_t other = 0; other < NAME_COUNT; other++)
            met |= block->live_at_def[other] >> name & 1 || block->live_at_def[name] >> other & 1
                       ? others & 1U << other
                       : 0;
    return met && met != others;
}

// Every name is used, and some name is carried round the loop while it changes.
static bool is_sensible(const FlowShape *shape, DrawnBlock *blocks) {
    bool needed = true;
    for (uint32_t round = 0; round < MOST_BLOCKS; round++) {
        needed = true;
        for (uint32_t number = shape->count; number; number--)
            needed &= step_back(shape, blocks, number);
    }
    uint32_t loaded = (1U << LOADED_NAMES) - 1, written = loaded, carried = 0;
    for (uint32_t number = 1; number <= shape->count; number++) {
        uint32_t target = shape->branches[number];
        for (uint32_t index = 0; index < blocks[number].count; index++) {
            uint32_t result = 1U << blocks[number].statements[index].result;
            written |= result;
            carried |= target <= number ? result & blocks[target].live_in : 0;
        }
    }
    bool sensible =
        needed && carried && blocks[1].live_in == loaded && written == (1U << NAME_COUNT) - 1;
    for (uint32_t name = LOADED_NAMES; name < NAME_COUNT; name++)
        sensible = sensible && meets_some_names(shape, blocks, name);
    return sensible;
}

static void write_block(Text *text, const FlowShape *shape, const DrawnBlock *block,
                        uint32_t number) {
    text_format(text, "B%u:\n", number);
    if (number == 1)
        text_add(text, "    a = M[0]\n    b = M[1]\n    c = M[2]\n    i = 0\n");
    for (const DrawnStatement *at = block->statements; at < block->statements + block->count; at++)
        text_format(text, "    %c = %c %c %c\n", 'a' + at->result, 'a' + at->left, at->sign,
                    at->right < NAME_COUNT ? 'a' + at->right : '2' + at->right - NAME_COUNT);
    uint32_t target = shape->branches[number];
    if (target > number)
        text_format(text, "    if %c < %u goto B%u\n", 'a' + block->tested, block->bound, target);
    else if (target)
        text_format(text, "    i = i + 1\n    if i < %u goto B%u\n", block->bound, target);
    else if (shape->jumps[number])
        text_format(text, "    goto B%u\n", shape->jumps[number]);
    else if (number == shape->count)
        text_format(text, "    return %c\n", 'a' + block->tested);
}

// The shape is kept from try to try, or the easiest would be the commonest.
bool try_program(Generator *generator) {
    const FlowShape *shape = &shapes[draw_between(generator, 0, COUNT_OF(shapes) - 1)];
    DrawnBlock blocks[MOST_BLOCKS + 2] = {0};
    do {
        for (uint32_t number = 1; number <= shape->count; number++)
            blocks[number] = draw_block(generator, number == 1);
    } while (!is_sensible(shape, blocks));
    for (uint32_t number = 1; number <= shape->count; number++)
        write_block(generator->text, shape, &blocks[number], number);
    return true;
}

// Code in SSA form with both classic traps: some of the loop's PHIs form a cycle, and their results
// are read after the loop.
bool try_phis(Generator *generator) {
    enum { COUNT = 4 };
    static const char names[] = "wxyz";
    uint32_t order[COUNT] = {0}, sources[COUNT] = {0};
    draw_order(generator, order, COUNT);
    uint32_t cycle = draw_between(generator, 2, COUNT - 1);
    // Those outside the cycle form a chain, which ends in the value that the loop computes.
    for (uint32_t place = 0; place < COUNT; place++)
        sources[order[place]] = place + 1 == cycle   ? names[order[0]]
                                : place + 1 == COUNT ? 'v'
                                                     : names[order[place + 1]];
    Text *text = generator->text;
    text_format(text, "B1:\n    a = M[0]\n    b = M[1]\n    c = %u\n",
                draw_between(generator, 1, 9));
    text_format(text, "    d = %u\n    n = 0\nB2:\n", draw_between(generator, 10, 99));
    for (uint32_t phi = 0; phi < COUNT; phi++)
        text_format(text, "    %c = phi(%c: B1, %c: B4)\n", names[phi], 'a' + phi, sources[phi]);
    draw_order(generator, order, COUNT);
    text_format(text, "    i = phi(n: B1, j: B4)\n    if %c < %u goto B4\n", names[order[0]],
                draw_between(generator, 1, 9));
    text_format(text, "B3:\n    u = %c %c %c\n", names[order[1]], draw_sign(generator),
                names[order[2]]);
    text_format(text, "B4:\n    v = phi(%c: B2, u: B3)\n    j = i + 1\n    if j < %u goto B2\n",
                names[order[3]], draw_between(generator, 3, 9));
    uint32_t first = draw_between(generator, 0, COUNT - 2);
    text_format(text, "B5:\n    return %c, %c\n", names[first],
                names[draw_between(generator, first + 1, COUNT - 1)]);
    return true;
}
