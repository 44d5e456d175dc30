#include "engine/check/needed.h"

// In the order in which they are dealt with, for one cell.
typedef enum NeedEvent {
    WRITTEN,
    WRITTEN_LATE, // only after control may have left for a landing pad or an asm goto's target
    WRITTEN_BY_PHI,
    READ_BY_PHI, // on an edge that leaves the block at its end
    READ_EARLY_BY_PHI,
    READ_FIRST,
} NeedEvent;

enum { BLOCK_BITS = 29 };

typedef struct Marks {
    Cell written, written_late, written_by_phi, needed; // the last cell of which each was true
} Marks;

typedef struct Search {
    Storage *storage;
    Side side;
    const CodeListing *listing;
    Keys events;  // cell, event, block
    Numbers seen; // by cell: 1 + the block that last mentioned it
    Arena *arena;
    Marks *marks;
    Numbers *needed;
    Numbers stack;
} Search;

static void note(Search *search, const Cells *cells, NeedEvent event, const Block *block) {
    for (uint32_t index = 0; index < cells->count; index++) {
        Cell cell = cells->items[index];
        bool local = event == WRITTEN || event == WRITTEN_LATE || event == READ_FIRST;
        if (!is_followed(search->storage, cell) ||
            (local && search->seen.items[cell] == block->id + 1))
            continue;
        if (local)
            search->seen.items[cell] = block->id + 1;
        vector_push(&search->events,
                    (uint64_t)cell << 32 | (uint64_t)event << BLOCK_BITS | block->id);
    }
}

static void note_read(Search *search, const CodeAction *action, const Operand *operand,
                      NeedEvent event, const Block *block) {
    Cells cells;
    if (!holds_value(operand) || operand->flags & (IS_DEF | IS_UNDEF))
        return;
    cells_of(search->storage, search->side, operand, 0, &cells);
    note(search, &cells, event, block);
    if (action->kind != ACTION_MOVE || search->side != SIDE_BEFORE ||
        !is_virtual(register_in(operand)) || operand->subregister)
        return;
    cells_above(search->storage, search->side, operand, 0, &cells);
    note(search, &cells, event, block);
}

static void scan_phi(Search *search, const CodeAction *action) {
    const Instruction *phi = &action->code;
    Cells cells;
    cells_disturbed(search->storage, search->side, phi->operands, &cells);
    note(search, &cells, WRITTEN_BY_PHI, phi->block);
    for (uint32_t index = 1; index < phi->operand_count; index += 2) {
        const Block *from = phi->operands[index + 1].block;
        bool early = early_exit(&search->listing->blocks[from->id], phi->block);
        note_read(search, action, &phi->operands[index], early ? READ_EARLY_BY_PHI : READ_BY_PHI,
                  from);
    }
}

static void scan_block(Search *search, const ListedBlock *block) {
    NeedEvent written = WRITTEN;
    Cells cells;
    for (const CodeAction *action = block->first; action != block->end; action++) {
        const Instruction *code = &action->code;
        if (is_phi(code)) {
            scan_phi(search, action);
            continue;
        }
        each_operand (operand, code)
            if (operand != action->to || action->kind == ACTION_SWAP)
                note_read(search, action, operand, READ_FIRST, code->block);
        written = action == block->throwing ? WRITTEN_LATE : written;
        each_operand (operand, code) {
            if ((!operand_writes(operand) && operand != action->to) || code->opcode == OP_KILL)
                continue;
            cells_disturbed(search->storage, search->side, operand, &cells);
            note(search, &cells, written, code->block);
        }
        written = action == block->jumping ? WRITTEN_LATE : written;
    }
}

static void need_at_top(Search *search, Cell cell, uint32_t block) {
    if (search->marks[block].needed == cell)
        return;
    search->marks[block].needed = cell;
    vector_push_in(search->arena, &search->needed[block], cell);
    if (search->marks[block].written_by_phi != cell)
        vector_push(&search->stack, block);
}

static void need_on_leaving(Search *search, Cell cell, uint32_t block, bool early) {
    const Marks *marks = &search->marks[block];
    if (marks->written != cell && (early || marks->written_late != cell))
        need_at_top(search, cell, block);
}

static void spread(Search *search, Cell cell) {
    const CodeListing *listing = search->listing;
    while (search->stack.count) {
        const Block *block = listing->function->blocks.items[vector_pop(&search->stack)];
        vector_each (Block *, from, &block->predecessors)
            need_on_leaving(search, cell, (*from)->id,
                            early_exit(&listing->blocks[(*from)->id], block));
    }
}

Numbers *find_needed(Storage *storage, Side side, const Keys *also, Arena *arena) {
    const CodeListing *listing = &storage->listings->sides[side];
    uint32_t block_count = listing->function->blocks.count;
    Search search = {.storage = storage,
                     .side = side,
                     .listing = listing,
                     .arena = arena,
                     .marks = memory_allocate(block_count, sizeof(Marks)),
                     .needed = ARENA_NEW(arena, Numbers, block_count)};
    vector_extend(&search.seen, storage->owners.count);
    each_block (block, listing->function)
        scan_block(&search, &listing->blocks[block->id]);
    vector_each (const uint64_t, key, also)
        vector_push(&search.events, *key | (uint64_t)READ_FIRST << BLOCK_BITS);
    keys_sort(&search.events);
    vector_each (const uint64_t, key, &search.events) {
        Cell cell = (Cell)(*key >> 32);
        NeedEvent event = (NeedEvent)((uint32_t)*key >> BLOCK_BITS);
        uint32_t block = *key & ((1U << BLOCK_BITS) - 1);
        if (event == WRITTEN)
            search.marks[block].written = cell;
        else if (event == WRITTEN_LATE)
            search.marks[block].written_late = cell;
        else if (event == WRITTEN_BY_PHI)
            search.marks[block].written_by_phi = cell;
        else if (event == READ_FIRST)
            need_at_top(&search, cell, block);
        else
            need_on_leaving(&search, cell, block, event == READ_EARLY_BY_PHI);
        spread(&search, cell);
    }
    vector_free(&search.events);
    vector_free(&search.seen);
    vector_free(&search.stack);
    free(search.marks);
    return search.needed;
}
