// Liveness, for a group of neighbouring cells at a time: from each block that reads some of them,
// a search goes back to the blocks that write them.
#include "engine/check/needed.h"

typedef enum CellAccess {
    READ_FIRST,
    WRITTEN,
    WRITTEN_LATE, // only after control may have left for a landing pad or an asm goto's target
    WRITTEN_BY_PHI,
    READ_BY_PHI, // on an edge that leaves the block at its end
    READ_EARLY_BY_PHI,
    ACCESS_COUNT,
} CellAccess;

// What one block does to one group. Of reads and writes within it, only a cell's first counts.
typedef struct BlockAccesses {
    struct BlockAccesses *next;
    uint32_t block;
    uint64_t cells[ACCESS_COUNT];
} BlockAccesses;

typedef struct GroupAccesses {
    uint64_t followed;
    BlockAccesses *within, *on_edges; // the latest first
} GroupAccesses;

// How far the search has come in one block.
typedef struct BlockNeeds {
    const GroupAccesses *group; // the rest is stale if this is not the one in hand
    uint64_t written, written_late, written_by_phi;
    uint64_t needed, unspread;
} BlockNeeds;

typedef struct NeedSearch {
    Storage *storage;
    Side side;
    const CodeListing *listing;
    Arena scratch, *arena;
    GroupAccesses *groups, *group; // all, and the one in hand
    BlockNeeds *blocks;
    CellSet *needed;
    Numbers stack;
} NeedSearch;

// Gathering the accesses

static BlockAccesses *accesses_in(NeedSearch *search, BlockAccesses **list, uint32_t block) {
    if (!*list || (*list)->block != block) {
        BlockAccesses *added = ARENA_NEW(&search->scratch, BlockAccesses, 1);
        added->next = *list;
        added->block = block;
        *list = added;
    }
    return *list;
}

static void note_in_group(NeedSearch *search, GroupAccesses *group, uint64_t cells,
                          CellAccess access, uint32_t block) {
    if (!(cells &= group->followed))
        return;
    BlockAccesses **list = access >= READ_BY_PHI ? &group->on_edges : &group->within;
    uint64_t *known = accesses_in(search, list, block)->cells;
    if (access < WRITTEN_BY_PHI)
        cells &= ~(known[READ_FIRST] | known[WRITTEN] | known[WRITTEN_LATE]);
    known[access] |= cells;
}

static void note(NeedSearch *search, Cells cells, CellAccess access, uint32_t block) {
    for (uint32_t index = 0; index < cells.count;) {
        uint32_t group = cells.items[index] / CELLS_IN_GROUP;
        uint64_t members = 0;
        for (; index < cells.count && cells.items[index] / CELLS_IN_GROUP == group; index++)
            members |= UINT64_C(1) << cells.items[index] % CELLS_IN_GROUP;
        note_in_group(search, &search->groups[group], members, access, block);
    }
}

static void note_read(NeedSearch *search, const CodeAction *action, const Operand *operand,
                      CellAccess access, uint32_t block) {
    if (!holds_value(operand) || operand->flags & (IS_DEF | IS_UNDEF))
        return;
    note(search, cells_of(search->storage, search->side, operand, 0), access, block);
    if (action->kind == ACTION_MOVE && search->side == SIDE_BEFORE &&
        is_virtual(register_in(operand)) && !operand->subregister)
        note(search, cells_above(search->storage, search->side, operand, 0), access, block);
}

static void scan_phi(NeedSearch *search, const CodeAction *action) {
    const Instruction *phi = &action->code;
    note(search, cells_disturbed(search->storage, search->side, phi->operands), WRITTEN_BY_PHI,
         phi->block->id);
    each_source(source, phi) {
        uint32_t from = source[1].block->id;
        bool early = early_exit(&search->listing->blocks[from], phi->block);
        note_read(search, action, source, early ? READ_EARLY_BY_PHI : READ_BY_PHI, from);
    }
}

static void scan_block(NeedSearch *search, uint32_t id) {
    const ListedBlock *block = &search->listing->blocks[id];
    CellAccess written = WRITTEN;
    for (const CodeAction *action = block->first; action != block->end; action++) {
        const Instruction *code = &action->code;
        if (is_phi(code)) {
            scan_phi(search, action);
            continue;
        }
        each_operand (operand, code)
            if (operand != action->to || action->kind == ACTION_SWAP)
                note_read(search, action, operand, READ_FIRST, id);
        written = action == block->throwing ? WRITTEN_LATE : written;
        each_operand (operand, code)
            if ((operand_writes(operand) || operand == action->to) && code->opcode != OP_KILL)
                note(search, cells_disturbed(search->storage, search->side, operand), written, id);
        written = action == block->jumping ? WRITTEN_LATE : written;
    }
}

// Searching back

static BlockNeeds *needs_of(NeedSearch *search, uint32_t block) {
    BlockNeeds *needs = &search->blocks[block];
    if (needs->group != search->group)
        *needs = (BlockNeeds){.group = search->group};
    return needs;
}

static void need_at_top(NeedSearch *search, uint64_t cells, uint32_t block) {
    BlockNeeds *needs = needs_of(search, block);
    CellSet *set = &search->needed[block];
    if (!(cells &= ~needs->needed))
        return;
    if (!needs->needed)
        vector_push_in(
            search->arena, set,
            (CellGroup){.first = (Cell)(search->group - search->groups) * CELLS_IN_GROUP});
    vector_last(set).members = needs->needed |= cells;
    cells &= ~needs->written_by_phi;
    if (cells && !needs->unspread)
        vector_push(&search->stack, block);
    needs->unspread |= cells;
}

static void need_on_leaving(NeedSearch *search, uint64_t cells, uint32_t block, bool early) {
    const BlockNeeds *needs = needs_of(search, block);
    need_at_top(search, cells & ~needs->written & ~(early ? 0 : needs->written_late), block);
}

static void spread(NeedSearch *search) {
    const CodeListing *listing = search->listing;
    while (search->stack.count) {
        const Block *block = listing->function->blocks.items[vector_pop(&search->stack)];
        uint64_t cells = search->blocks[block->id].unspread;
        search->blocks[block->id].unspread = 0;
        each_item (Block *, from, &block->predecessors)
            need_on_leaving(search, cells, from->id, early_exit(&listing->blocks[from->id], block));
    }
}

static void search_group(NeedSearch *search) {
    for (const BlockAccesses *at = search->group->within; at; at = at->next) {
        BlockNeeds *needs = needs_of(search, at->block);
        needs->written |= at->cells[WRITTEN];
        needs->written_late |= at->cells[WRITTEN_LATE];
        needs->written_by_phi |= at->cells[WRITTEN_BY_PHI];
    }
    for (const BlockAccesses *at = search->group->within; at; at = at->next)
        need_at_top(search, at->cells[READ_FIRST], at->block);
    for (const BlockAccesses *at = search->group->on_edges; at; at = at->next) {
        need_at_top(search, at->cells[READ_FIRST], at->block);
        need_on_leaving(search, at->cells[READ_BY_PHI], at->block, false);
        need_on_leaving(search, at->cells[READ_EARLY_BY_PHI], at->block, true);
    }
    spread(search);
}

// False if that side's code can name no cell that is followed.
static bool mark_followed(NeedSearch *search) {
    const Storage *storage = search->storage;
    bool any = false;
    for (Cell cell = ZERO + 1; cell < storage->owners.count; cell++) {
        if ((cell_kind(storage, cell) == CELL_NAME) != (search->side == SIDE_BEFORE) ||
            !is_followed(storage, cell))
            continue;
        search->groups[cell / CELLS_IN_GROUP].followed |= UINT64_C(1) << cell % CELLS_IN_GROUP;
        any = true;
    }
    return any;
}

CellSet *find_needed(Storage *storage, Side side, const Keys *also, Arena *arena) {
    const CodeListing *listing = &storage->listings->sides[side];
    uint32_t block_count = listing->function->blocks.count;
    uint32_t group_count = storage->owners.count / CELLS_IN_GROUP + 1;
    NeedSearch search = {.storage = storage,
                         .side = side,
                         .listing = listing,
                         .arena = arena,
                         .needed = ARENA_NEW(arena, CellSet, block_count)};
    search.groups = ARENA_NEW(&search.scratch, GroupAccesses, group_count);
    search.blocks = ARENA_NEW(&search.scratch, BlockNeeds, block_count);
    if (mark_followed(&search))
        each_block (block, listing->function)
            scan_block(&search, block->id);
    each_item (uint64_t, key, also) {
        Cell cell = (Cell)(key >> 32);
        accesses_in(&search, &search.groups[cell / CELLS_IN_GROUP].on_edges, (uint32_t)key)
            ->cells[READ_FIRST] |= UINT64_C(1) << cell % CELLS_IN_GROUP;
    }
    for (search.group = search.groups; search.group < search.groups + group_count; search.group++)
        search_group(&search);
    vector_free(&search.stack);
    arena_free(&search.scratch);
    return search.needed;
}
