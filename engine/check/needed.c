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
    Keys events;  // cell, event, block
    Numbers seen; // by cell: 1 + the block that last mentioned it
    Marks *marks;
    Numbers *needed;
    Numbers stack;
} Search;

static void note(Search *search, const Cells *cells, NeedEvent event, const Block *block) {
    for (uint32_t index = 0; index < cells->count; index++) {
        Cell cell = cells->items[index];
        bool local = event == WRITTEN || event == WRITTEN_LATE || event == READ_FIRST;
        if (search->storage->owners.items[cell].kind != CELL_NAME ||
            (local && search->seen.items[cell] == block->id + 1))
            continue;
        if (local)
            search->seen.items[cell] = block->id + 1;
        vector_push(&search->events,
                    (uint64_t)cell << 32 | (uint64_t)event << BLOCK_BITS | block->id);
    }
}

static void scan_phi(Search *search, const Instruction *phi) {
    Cells cells;
    cells_of(search->storage, SIDE_INPUT, phi->operands, 0, &cells);
    note(search, &cells, WRITTEN_BY_PHI, phi->block);
    for (uint32_t index = 1; index < phi->operand_count; index += 2) {
        const Block *from = phi->operands[index + 1].block;
        bool early = witness_early_exit(witness_block(search->storage->witness, from), phi->block);
        cells_of(search->storage, SIDE_INPUT, &phi->operands[index], 0, &cells);
        if (operand_reads(&phi->operands[index]))
            note(search, &cells, early ? READ_EARLY_BY_PHI : READ_BY_PHI, from);
    }
}

static void scan_block(Search *search, const WitnessBlock *block) {
    NeedEvent written = WRITTEN;
    Cells cells;
    for (const Instruction *input = block->first; input != block->end; input++) {
        if (is_phi(input)) {
            scan_phi(search, input);
            continue;
        }
        each_operand (operand, input) {
            if (!register_in(operand) || operand->flags & (IS_DEF | IS_UNDEF))
                continue;
            cells_of(search->storage, SIDE_INPUT, operand, 0, &cells);
            note(search, &cells, READ_FIRST, input->block);
        }
        written = input == block->throwing ? WRITTEN_LATE : written;
        each_operand (operand, input) {
            if (!operand_writes(operand))
                continue;
            cells_disturbed(search->storage, SIDE_INPUT, operand, &cells);
            note(search, &cells, written, input->block);
        }
        written = input == block->jumping ? WRITTEN_LATE : written;
    }
}

static void need_at_top(Search *search, Cell cell, uint32_t block) {
    if (search->marks[block].needed == cell)
        return;
    search->marks[block].needed = cell;
    vector_push(&search->needed[block], cell);
    if (search->marks[block].written_by_phi != cell)
        vector_push(&search->stack, block);
}

static void need_on_leaving(Search *search, Cell cell, uint32_t block, bool early) {
    const Marks *marks = &search->marks[block];
    if (marks->written != cell && (early || marks->written_late != cell))
        need_at_top(search, cell, block);
}

static void spread(Search *search, Cell cell) {
    const Witness *witness = search->storage->witness;
    while (search->stack.count) {
        const Block *block = search->storage->function->blocks.items[vector_pop(&search->stack)];
        vector_each (Block *, from, &witness_block(witness, block)->predecessors)
            need_on_leaving(search, cell, (*from)->id,
                            witness_early_exit(witness_block(witness, *from), block));
    }
}

Numbers *find_needed(Storage *storage) {
    uint32_t block_count = storage->witness->blocks.count;
    Search search = {.storage = storage,
                     .marks = memory_allocate(block_count, sizeof(Marks)),
                     .needed = memory_allocate(block_count, sizeof(Numbers))};
    vector_extend(&search.seen, storage->owners.count);
    vector_each (const WitnessBlock, block, &storage->witness->blocks)
        scan_block(&search, block);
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
