#include "engine/match/regions.h"

#include "engine/match/readings.h"

typedef VECTOR(const Block *) Targets;

// What is known of a block on its own side.
typedef struct BlockJunction {
    Targets targets;   // of its branches in turn, then where it goes on to, then any others
    uint32_t branches; // how many of those are its branches'
    bool goes_on;      // it has no branch, and just one way out
    uint32_t entries;  // edges that lead to it
    const Block *from;
    bool joins; // they come from several blocks
} BlockJunction;

typedef struct FlowWalk {
    const Listings *listings;
    BlockJunction *junctions[SIDE_COUNT];
    bool skips_empty; // a block with no work is never paired with one that has some
    Regions regions;
    VECTOR(PairedRegion *) found;
    NameTable by_heads;
    uint64_t size, misfits;
} FlowWalk;

// One side

static bool branches_to(const CodeAction *action, const Operand *operand) {
    return action->kind == ACTION_WORK && operand->kind == OPERAND_BLOCK &&
           block_has_successor(action->code.block, operand->block);
}

static void list_targets(const ListedBlock *listed, const Block *block, Arena *arena,
                         BlockJunction *junction, const Block **listed_by) {
    Targets *targets = &junction->targets;
    for (const CodeAction *action = listed->first; action != listed->end; action++)
        each_operand (operand, &action->code)
            if (branches_to(action, operand))
                vector_push_in(arena, targets, operand->block);
    junction->branches = targets->count;
    if (listed->onward)
        vector_push_in(arena, targets, listed->onward);
    vector_each (const Block *, target, targets)
        listed_by[(*target)->id] = block;
    vector_each (const Edge, edge, &block->successors) {
        if (listed_by[edge->block->id] != block)
            vector_push_in(arena, targets, edge->block);
        listed_by[edge->block->id] = block;
    }
    junction->goes_on = listed->onward && targets->count == 1;
}

static BlockJunction *find_junctions(const CodeListing *listing, Arena *arena) {
    const Function *function = listing->function;
    BlockJunction *junctions = ARENA_NEW(arena, BlockJunction, function->blocks.count);
    const Block **listed_by = ARENA_NEW(arena, const Block *, function->blocks.count);
    junctions[function->first->block->id].entries = 1;
    each_block (block, function) {
        list_targets(&listing->blocks[block->id], block, arena, &junctions[block->id], listed_by);
        vector_each (const Block *, target, &junctions[block->id].targets) {
            BlockJunction *to = &junctions[(*target)->id];
            to->joins |= to->entries++ && to->from != block;
            to->from = block;
        }
    }
    return junctions;
}

// The blocks that always run one after the other, from this one on.
static RegionSide follow_run(FlowWalk *walk, Side side, const Block *block) {
    Arena *arena = &walk->regions.arena;
    RegionSide run = {.head = block};
    for (;;) {
        const ListedBlock *listed = &walk->listings->sides[side].blocks[block->id];
        vector_push_in(arena, &run.blocks, block);
        vector_reserve_in(arena, &run.actions,
                          run.actions.count + (uint32_t)(listed->end - listed->first));
        for (const CodeAction *action = listed->first; action != listed->end; action++) {
            vector_push_in(arena, &run.actions, action);
            run.work += action->kind == ACTION_WORK;
        }
        run.tail = block;
        if (!walk->junctions[side][block->id].goes_on ||
            walk->junctions[side][listed->onward->id].entries > 1)
            return run;
        block = listed->onward;
    }
}

// Both sides

// Whether the run of this side can only be something that the other side lacks.
static bool goes_alone(const FlowWalk *walk, const PairedRegion *region, Side side) {
    const RegionSide *run = &region->sides[side], *other = &region->sides[!side];
    const BlockJunction *own = walk->junctions[side], *others = walk->junctions[!side];
    if (!own[run->tail->id].goes_on)
        return false;
    if (walk->skips_empty && !run->work != (!other->work && others[other->tail->id].goes_on))
        return !run->work;
    vector_each (const CodeAction *, action, &run->actions)
        if ((*action)->kind == ACTION_WORK && (*action)->effect)
            return false;
    return !own[run->head->id].joins && others[other->head->id].joins;
}

static PairedRegion *find_region(const FlowWalk *walk, const Block *before, const Block *after) {
    uint32_t key[] = {before->id, after->id};
    uint32_t number = names_find(&walk->by_heads, (const char *)key, sizeof key);
    return number == NAME_ABSENT ? NULL : walk->found.items[number];
}

static PairedRegion *region_at(FlowWalk *walk, const Block *before, const Block *after) {
    Arena *arena = &walk->regions.arena;
    PairedRegion *region = find_region(walk, before, after);
    if (region)
        return region;
    uint32_t key[] = {before->id, after->id};
    names_set(&walk->by_heads, arena_copy(arena, key, sizeof key), sizeof key, walk->found.count);
    region = ARENA_NEW(arena, PairedRegion, 1);
    region->sides[SIDE_BEFORE].head = before;
    region->sides[SIDE_AFTER].head = after;
    vector_push(&walk->found, region);
    return region;
}

static void add_exit(FlowWalk *walk, PairedRegion *from, const Block *before, const Block *after,
                     const CodeAction *early) {
    PairedRegion *to = region_at(walk, before, after);
    vector_push_in(&walk->regions.arena, &from->exits, (RegionExit){to, early});
    vector_push_in(&walk->regions.arena, &to->predecessors, from);
}

// Whether the last branch of one side is taken just when the other's is not.
static bool is_inverted(FlowWalk *walk, const PairedRegion *region) {
    const RegionSide *before = &region->sides[SIDE_BEFORE], *after = &region->sides[SIDE_AFTER];
    if (!before->actions.count || !after->actions.count)
        return false;
    const CodeAction *old = vector_last(&before->actions), *new = vector_last(&after->actions);
    const Reading *reading = find_plain_reading(walk->listings, old, new, &walk->regions.arena);
    reading = reading ? reading : find_readings(walk->listings, old, new, &walk->regions.arena);
    return reading && reading->inverts;
}

static bool pair_exits(FlowWalk *walk, PairedRegion *region) {
    const Block *tail = region->sides[SIDE_BEFORE].tail, *end = region->sides[SIDE_AFTER].tail;
    const ListedBlock *before = &walk->listings->sides[SIDE_BEFORE].blocks[tail->id];
    const ListedBlock *after = &walk->listings->sides[SIDE_AFTER].blocks[end->id];
    const Targets *olds = &walk->junctions[SIDE_BEFORE][tail->id].targets;
    const Targets *news = &walk->junctions[SIDE_AFTER][end->id].targets;
    uint32_t branches = walk->junctions[SIDE_BEFORE][tail->id].branches;
    bool inverted = is_inverted(walk, region);
    if (olds->count != news->count || branches != walk->junctions[SIDE_AFTER][end->id].branches ||
        !before->onward != !after->onward || (inverted && !(branches && before->onward)))
        return false;
    for (uint32_t index = 0; index < olds->count; index++) {
        const Block *old = olds->items[index];
        bool swaps = inverted && (index == branches || index + 1 == branches);
        const Block *new = news->items[swaps ? 2 * branches - 1 - index : index];
        if (old->landing_pad != new->landing_pad)
            return false;
        bool onward = before->onward && index == branches;
        add_exit(walk, region, old, new, onward ? NULL : early_exit(before, old));
    }
    return true;
}

static bool fill_region(FlowWalk *walk, PairedRegion *region) {
    RegionSide *sides = region->sides;
    for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        sides[side] = follow_run(walk, side, sides[side].head);
        walk->size += sides[side].actions.count + sides[side].blocks.count;
    }
    for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        if (!goes_alone(walk, region, side))
            continue;
        sides[!side] = (RegionSide){.head = sides[!side].head};
        const Block *next[] = {sides[SIDE_BEFORE].head, sides[SIDE_AFTER].head};
        next[side] = walk->junctions[side][sides[side].tail->id].targets.items[0];
        walk->misfits += sides[side].work;
        add_exit(walk, region, next[SIDE_BEFORE], next[SIDE_AFTER], NULL);
        return true;
    }
    walk->misfits += (uint64_t)llabs((int64_t)sides[SIDE_BEFORE].work - sides[SIDE_AFTER].work);
    return pair_exits(walk, region);
}

static bool part_at(FlowWalk *walk, const Block *before, const Block *after) {
    walk->regions.parting[SIDE_BEFORE] = before;
    walk->regions.parting[SIDE_AFTER] = after;
    walk->misfits = UINT64_MAX;
    return false;
}

static bool is_one_sided(const PairedRegion *region) {
    return !region->sides[SIDE_BEFORE].tail || !region->sides[SIDE_AFTER].tail;
}

// One side may not go round for ever while the other waits. This uses the regions' numbers.
static bool both_sides_advance(FlowWalk *walk) {
    for (uint32_t start = 1; start <= walk->found.count; start++) {
        PairedRegion *at = walk->found.items[start - 1];
        for (; is_one_sided(at) && !at->number; at = at->exits.items[0].region)
            at->number = start;
        if (at->number == start)
            return part_at(walk, at->sides[SIDE_BEFORE].head, at->sides[SIDE_AFTER].head);
    }
    return true;
}

static bool same_jump_tables(FlowWalk *walk) {
    const Function *before = walk->listings->sides[SIDE_BEFORE].function;
    const Function *after = walk->listings->sides[SIDE_AFTER].function;
    OWNED Bits reached = {0};
    vector_each (PairedRegion *, region, &walk->found)
        bits_add(&reached, (*region)->sides[SIDE_BEFORE].head->id);
    for (uint32_t table = 0; table < before->jump_tables.count; table++) {
        const Blocks *olds = &before->jump_tables.items[table].blocks;
        const Blocks *news =
            table < after->jump_tables.count ? &after->jump_tables.items[table].blocks : NULL;
        for (uint32_t index = 0; index < olds->count; index++) {
            const Block *old = olds->items[index];
            if (!news || news->count != olds->count)
                return part_at(walk, old, after->first->block);
            if (bits_has(&reached, old->id) && !find_region(walk, old, news->items[index]))
                return part_at(walk, old, news->items[index]);
        }
    }
    return true;
}

static void put_in_order(FlowWalk *walk) {
    Regions *regions = &walk->regions;
    uint32_t left = walk->found.count;
    vector_reserve_in(&regions->arena, &regions->order, left);
    regions->order.count = left;
    // While a region is on the stack, its number is 1 + how many of its exits have been tried.
    vector_each (PairedRegion *, region, &walk->found)
        (*region)->number = 0;
    OWNED VECTOR(PairedRegion *) stack = {0};
    vector_push(&stack, walk->found.items[0]);
    walk->found.items[0]->number = 1;
    while (stack.count) {
        PairedRegion *top = vector_last(&stack);
        if (top->number > top->exits.count) {
            regions->order.items[--left] = vector_pop(&stack);
            continue;
        }
        PairedRegion *next = top->exits.items[top->number++ - 1].region;
        if (!next->number) {
            next->number = 1;
            vector_push(&stack, next);
        }
    }
    for (uint32_t number = 0; number < regions->order.count; number++)
        regions->order.items[number]->number = number;
}

// A block may be in several regions, but blocks that are wrongly paired could make any number.
static void walk_both(FlowWalk *walk) {
    enum { MOST_REPEATS = 8 };
    const Function *before = walk->listings->sides[SIDE_BEFORE].function;
    const Function *after = walk->listings->sides[SIDE_AFTER].function;
    uint64_t most = (uint64_t)MOST_REPEATS * (before->entries.count + after->entries.count);
    bool paired = true;
    region_at(walk, before->first->block, after->first->block);
    for (uint32_t index = 0; paired && index < walk->found.count; index++) {
        PairedRegion *region = walk->found.items[index];
        const RegionSide *sides = region->sides;
        if (walk->size > most)
            paired = part_at(walk, sides[SIDE_BEFORE].head, sides[SIDE_AFTER].head);
        else if (!fill_region(walk, region))
            paired = part_at(walk, sides[SIDE_BEFORE].tail, sides[SIDE_AFTER].tail);
    }
    if (paired && both_sides_advance(walk) && same_jump_tables(walk))
        put_in_order(walk);
    vector_free(&walk->found);
    names_free(&walk->by_heads);
}

// An empty block may be one that the other side lacks, or one whose work was dead and is gone.
Regions pair_regions(const Listings *listings) {
    Arena arena = {0};
    FlowWalk skipping = {.listings = listings, .skips_empty = true};
    for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        skipping.junctions[side] = find_junctions(&listings->sides[side], &arena);
    FlowWalk strict = skipping;
    strict.skips_empty = false;
    walk_both(&skipping);
    if (skipping.misfits)
        walk_both(&strict);
    bool stricter = skipping.misfits && strict.misfits < skipping.misfits;
    arena_free(&arena);
    arena_free(stricter ? &skipping.regions.arena : &strict.regions.arena);
    return stricter ? strict.regions : skipping.regions;
}
