// What the checker says: a step for each block that it proved, or why a read is wrong.
#include "engine/check/proof.h"

#include "engine/ir/explain.h"

enum { MOST_LISTED = 4 };

static bool same_owner(const Storage *storage, Cell one, Cell other) {
    return storage->owners.items[one].kind == storage->owners.items[other].kind &&
           storage->owners.items[one].number == storage->owners.items[other].number;
}

// Lists the cells of the other side that have the same value as `cell`, and returns how many.
static uint32_t list_equals(Text *text, const Proof *proof, Side side, Cell cell, uint32_t width) {
    const Storage *storage = &proof->storage;
    uint32_t count = 0;
    for (Cell other = FIRST_CELL; other < storage->owners.count && count < MOST_LISTED; other++) {
        CellKind kind = storage->owners.items[other].kind;
        Cell name = side == SIDE_INPUT ? cell : other, place = side == SIDE_INPUT ? other : cell;
        if (kind == CELL_CONSTANT || (kind == CELL_NAME) == (side == SIDE_INPUT) ||
            state_undefined(&proof->state, name) || !state_holds(&proof->state, name, place))
            continue;
        text_add(text, count++ ? " and " : "");
        print_cell(text, storage, other, width);
    }
    return count;
}

static void describe_contents(Text *text, const Proof *proof, const Block *block, Cell place,
                              uint32_t width) {
    Function *function = proof->function;
    const Instruction *writer = state_writer(&proof->state, place);
    OWNED Text names = {0};
    if (list_equals(&names, proof, SIDE_FINAL, place, width))
        describe(text, function, "it holds {}", text_string(&names));
    else if (!writer)
        describe(text, function, "it does not on every path into {}", block);
    else if (instruction_mask(function, writer) && state_token(&proof->state, place) == NO_VALUE)
        describe(text, function, "the call at {i} has clobbered it", writer);
    else
        describe(text, function, "it holds what `{}` left there", writer);
}

bool reject_read(Proof *proof, const Instruction *final, const Pair *pair) {
    Function *function = proof->function;
    const Instruction *input = proof->matching.matches[final->id].input;
    Cells names, places;
    cells_looked_at(&proof->storage, input, pair->input, &names);
    cells_of(&proof->storage, SIDE_FINAL, pair->final, pair->subregister, &places);
    uint32_t wrong = 0;
    while (wrong < MINIMUM(names.count, places.count) &&
           state_holds(&proof->state, names.items[wrong], places.items[wrong]))
        wrong++;

    OWNED Text text = {0}, holders = {0};
    Operand placed = operand_placed(function, pair->final);
    if (placed.kind == OPERAND_STACK)
        print_cell(&text, &proof->storage, places.items[0], 1);
    else
        print_register(&text, function, placed.reg);
    bool partly = wrong && wrong < names.count;
    describe(&text, function, " should hold {}the input's {r}, but ", partly ? "all of " : "",
             pair->input->reg);
    if (pair->final->flags & IS_UNDEF) {
        text_add(&text, "the read is marked undef");
    } else if (wrong == places.count) {
        text_add(&text, "it is too narrow");
    } else {
        text_add(&text, partly ? "in its upper part " : "");
        describe_contents(&text, proof, final->block, places.items[wrong], names.count - wrong);
        if (list_equals(&holders, proof, SIDE_INPUT, names.items[wrong], names.count - wrong))
            describe(&text, function, "; the value is in {}", text_string(&holders));
    }
    explain_note(function, "In the input this was `{}`.", input);
    reject(&proof->matching, final, "{}", text_string(&text));
    explain_about_register(function, pair->input->reg);
    return false;
}

// A row for each virtual register, saying where its first cell is.
static void explain_facts(Proof *proof, const Facts *facts) {
    const Storage *storage = &proof->storage;
    OWNED Text places = {0};
    bool headed = false;
    for (uint32_t first = 0, end = 0; first < facts->count; first = end) {
        Cell name = facts->items[first].name;
        while (end < facts->count && same_owner(storage, facts->items[end].name, name))
            end++;
        if (!is_virtual(storage->owners.items[name].number) ||
            facts->items[first].place == ANY_VALUE)
            continue;
        text_truncate(&places, 0);
        for (uint32_t index = first; index < end && facts->items[index].name == name; index++) {
            text_add(&places, index > first ? ", " : "");
            print_cell(&places, storage, facts->items[index].place,
                       facts->items[end - 1].name - name + 1);
        }
        if (!headed)
            explain_heading(proof->function, "input value\ton every path in, it is in");
        headed = true;
        explain_row(proof->function, "{r}\t{}", storage->owners.items[name].number,
                    text_string(&places));
    }
}

void explain_proof(Proof *proof) {
    Function *function = proof->function;
    const Matching *matching = &proof->matching;
    uint32_t reads = 0;
    each_block (block, function) {
        const BlockProof *proved = &proof->blocks[block->id];
        reads += proved->reads;
        if (!proved->reads || !keep_going(function, "check", block->id, function->blocks.count))
            continue;
        explain_facts(proof, &proved->facts);
        explain(function, STEP_CHECK_BLOCK, "reads-agree",
                "In {}, each read gets the value that it got in the input: {n read} proved.", block,
                proved->reads);
    }
    explain_heading(function, "instructions\tcount");
    explain_row(function, "of the input, in their order\t{}", matching->kept);
    explain_row(function, "dropped, with no effect\t{}", matching->dropped);
    explain_row(function, "copies and other moves\t{}", matching->moves);
    explain_row(function, "spills and reloads\t{}", matching->transfers);
    explain_row(function, "rematerialised\t{}", matching->clones);
    const Witness *witness = proof->witness;
    if (witness->after)
        explain_note(function, "The checker does not cover {}, or any pass before it.",
                     witness->after);
    explain(function, STEP_CHECKED, "all-reads-agree",
            "The code after {} does what {} did: {n read} proved on every path, and no effect lost "
            "or reordered.",
            witness->passes.length ? text_string(&witness->passes) : "the passes",
            witness->after ? phrase(function, "the code after {}", witness->after) : "the input",
            reads);
}
