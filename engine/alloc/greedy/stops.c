#include "engine/alloc/greedy/stops.h"

#include "engine/alloc/code/components.h"
#include "engine/alloc/spiller.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

typedef struct StopFinder {
    Allocation *allocation;
    Function *function;
    Register reg;
    const Range *range;
    const Segment *segment; // none before it reaches the place in hand
    Stops *stops;
    Instruction **usual_places;
    Instruction *const *user, *const *uses_end;
} StopFinder;

// A copy must come before the branches, and before whatever may leave for a landing pad or an asm
// goto's target that needs the value.
static Instruction *last_copy_place(const StopFinder *finder, const Block *block) {
    Function *function = finder->function;
    if (finder->usual_places[block->id])
        return finder->usual_places[block->id];
    Instruction *place = block_first_terminator(function, block);
    bool throws = false, jumps = false, usual = true;
    vector_each (Edge, edge, &block->successors) {
        usual &= !edge->block->landing_pad && !edge->block->asm_target;
        throws |= edge->block->landing_pad && live_into(function, finder->reg, edge->block);
        jumps |= edge->block->asm_target;
    }
    for (Instruction *at = place->previous; (throws || jumps) && at != block->label;
         at = at->previous)
        if ((throws && has_flag(function, at, OPCODE_CALL)) || at->opcode == OP_INLINEASM_BR)
            return at;
    finder->usual_places[block->id] = usual ? place : NULL;
    return place;
}

// Questions come in the order of the code, give or take an instruction.
static inline bool is_live_at_key(StopFinder *finder, uint32_t key) {
    const Function *function = finder->function;
    const Segment *first = finder->range->segments.items;
    const Segment *last = &vector_last(&finder->range->segments);
    while (finder->segment > first && slot_key(function, finder->segment[-1].end) > key)
        finder->segment--;
    while (finder->segment < last && slot_key(function, finder->segment->end) <= key)
        finder->segment++;
    return slot_key(function, finder->segment->start) <= key &&
           key < slot_key(function, finder->segment->end);
}

static bool is_live_at(StopFinder *finder, Slot slot) {
    return is_live_at_key(finder, slot_key(finder->function, slot));
}

// The next instruction that names the register, if it comes before `limit`. A PHI's read belongs to
// its predecessor's exit instead.
static inline Instruction *take_use(StopFinder *finder, const Instruction *limit) {
    for (; finder->user < finder->uses_end &&
           entry_key(finder->function, *finder->user) < entry_key(finder->function, limit);
         finder->user++) {
        const Instruction *user = *finder->user;
        if (!user->debug && ((instruction_reads(user, finder->reg) && !is_phi(user)) ||
                             instruction_writes(user, finder->reg)))
            return *finder->user++;
    }
    return NULL;
}

static Stop instruction_stop(StopFinder *finder, Instruction *instruction) {
    const Function *function = finder->function;
    uint32_t key = entry_key(function, instruction);
    Stop stop = {.kind = STOP_INSTRUCTION,
                 .block = instruction->block,
                 .first = instruction,
                 .after = instruction->next,
                 .receives = is_live_at(finder, slot_at(instruction, SLOT_BLOCK)),
                 .writes = instruction_writes(instruction, finder->reg),
                 .cost = spill_cost_at(finder->allocation, finder->reg, instruction)};
    stop.start = key + (stop.receives                                          ? SLOT_BLOCK
                        : is_live_at(finder, slot_at(instruction, SLOT_EARLY)) ? SLOT_EARLY
                                                                               : SLOT_REGISTER);
    stop.end = key + (is_live_at(finder, slot_at(instruction, SLOT_DEAD)) ? SLOT_DEAD + 1
                      : stop.writes                                       ? SLOT_DEAD
                                                                          : SLOT_REGISTER);
    // No copy can stand among the PHIs.
    if (is_phi(instruction) && is_live_at(finder, slot_at(instruction, SLOT_DEAD))) {
        stop.after = block_after_phis(function, instruction->block);
        stop.end = entry_key(function, stop.after->previous) + SLOT_DEAD + 1;
    }
    return stop;
}

static void add_block_stops(StopFinder *finder, Block *block) {
    Function *function = finder->function;
    bool live_out = is_live_at_key(finder, entry_key(function, block->end) - 1);
    Instruction *tail =
        live_out ? last_copy_place(finder, block) : block_first_terminator(function, block);
    while (take_use(finder, block->label))
        continue;
    if (is_live_at(finder, block_start(block))) {
        Instruction *top = block_after_phis(function, block);
        top = entry_key(function, top) < entry_key(function, tail) ? top : tail;
        vector_push(finder->stops,
                    (Stop){.kind = STOP_ENTRY,
                           .block = block,
                           .first = block->label,
                           .after = top,
                           .start = entry_key(function, block->label),
                           .end = entry_key(function, top->previous) + SLOT_DEAD + 1});
    }
    for (Instruction *user; (user = take_use(finder, tail));)
        vector_push(finder->stops, instruction_stop(finder, user));

    Stop last = {.kind = live_out ? STOP_EXIT : STOP_INSTRUCTION,
                 .block = block,
                 .first = tail,
                 .after = block->end,
                 .start = entry_key(function, tail) - (tail == block->end),
                 .end = entry_key(function, block->end),
                 .receives = tail == block->end || is_live_at(finder, slot_at(tail, SLOT_BLOCK))};
    bool named = false;
    for (Instruction *user; (user = take_use(finder, block->end)); named = true) {
        Stop within = instruction_stop(finder, user);
        last.cost += within.cost;
        last.start = named || last.receives ? last.start : within.start;
        last.end = live_out ? last.end : within.end;
    }
    if (live_out || named)
        vector_push(finder->stops, last);
}

static StopFinder begin_finding(Greedy *greedy, Register reg, Stops *stops) {
    const Range *range = range_of(greedy->function, reg);
    const Instructions *use_list = register_uses(greedy->function, reg);
    stops->count = 0;
    vector_extend(&greedy->last_copy_places, greedy->function->blocks.count);
    return (StopFinder){.usual_places = greedy->last_copy_places.items,
                        .allocation = greedy->allocation,
                        .function = greedy->function,
                        .reg = reg,
                        .range = range,
                        .segment = range->segments.items,
                        .stops = stops,
                        .user = use_list->items,
                        .uses_end = use_list->items + use_list->count};
}

// The same, quickly, for a block that the value only passes through. False if it is not that.
static inline bool add_through_stops(StopFinder *finder, Block *block, const Segment *segment) {
    const Function *function = finder->function;
    Instruction *top = block->label->next, *tail = finder->usual_places[block->id];
    uint32_t start = entry_key(function, block->label), end = entry_key(function, block->end);
    if (!tail || top != block_after_phis(function, block) ||
        slot_key(function, segment->start) > start || slot_key(function, segment->end) < end ||
        (finder->user < finder->uses_end && entry_key(function, *finder->user) < end))
        return false;
    vector_push(finder->stops, (Stop){.kind = STOP_ENTRY,
                                      .block = block,
                                      .first = block->label,
                                      .after = top,
                                      .start = start,
                                      .end = start + SLOT_DEAD + 1});
    vector_push(finder->stops, (Stop){.kind = STOP_EXIT,
                                      .block = block,
                                      .first = tail,
                                      .after = block->end,
                                      .start = entry_key(function, tail) - (tail == block->end),
                                      .end = end,
                                      .receives = true});
    return true;
}

void find_stops(Greedy *greedy, Register reg, Stops *stops) {
    Function *function = greedy->function;
    StopFinder finder = begin_finding(greedy, reg, stops);
    const Block *done = NULL;
    vector_reserve(stops, function->blocks.count * 2 + register_operand_count(function, reg));
    vector_each (const Segment, segment, &finder.range->segments) {
        for (Block *block = slot_entry(function, segment->start)->block;
             block && slot_before(function, block_start(block), segment->end);
             block = block->end->block) {
            if (block != done && !add_through_stops(&finder, block, segment))
                add_block_stops(&finder, block);
            done = block;
        }
    }
}

void find_busy_stops(Greedy *greedy, Register reg, Stops *stops) {
    StopFinder finder = begin_finding(greedy, reg, stops);
    while (finder.segment && finder.uses_end - finder.user >= 2) {
        Block *block = finder.user[0]->block;
        if (finder.user[1]->block != block) {
            finder.user++;
            continue;
        }
        uint32_t before = stops->count, uses = 0;
        add_block_stops(&finder, block);
        for (uint32_t index = before; index < stops->count; index++)
            uses += stops->items[index].kind == STOP_INSTRUCTION;
        stops->count = uses >= 2 ? stops->count : before;
    }
}

Stop *block_stops_end(const Stops *stops, Stop *first) {
    Stop *end = first + 1;
    while (end < stops->items + stops->count && end->block == first->block)
        end++;
    return end;
}

void cut_at_stops(Greedy *greedy, const Stop *first, const Stop *end, float weight) {
    Keys *cuts = &greedy->stretches.cuts;
    cuts->count = (uint32_t)(end - first) * 2;
    vector_reserve(cuts, cuts->count);
    for (uint64_t *cut = cuts->items; first < end; first++) {
        *cut++ = first->start;
        *cut++ = first->end;
    }
    keys_sort(cuts);
    greedy->stretches.least_weight = weight;
}

// Whether a conflict lies between the keys. Those that end earlier are passed for good.
static inline bool is_blocked(const Greedy *greedy, uint32_t *next, uint32_t start, uint32_t end) {
    const Function *function = greedy->function;
    for (; start < end && *next < greedy->conflicts.count; ++*next) {
        const Conflict *conflict = &greedy->conflicts.items[*next];
        if (slot_key(function, conflict->start) >= end)
            return false;
        if (slot_key(function, conflict->end) > start)
            return true;
    }
    return false;
}

void mark_blocked(const Greedy *greedy, Stop *first, const Stop *end, uint32_t *next_conflict) {
    for (Stop *stop = first; stop < end; stop++) {
        stop->gap_blocked =
            stop->receives && is_blocked(greedy, next_conflict, stop[-1].end, stop->start);
        stop->blocked = is_blocked(greedy, next_conflict, stop->start, stop->end);
    }
}

static void insert_split_copy(Greedy *greedy, Instruction *next, Register to, Register from) {
    Operand operands[] = {def_of(to, 0), use_of(from, 0)};
    Instruction model = {.opcode = OP_COPY,
                         .operands = operands,
                         .operand_count = 2,
                         .role = ROLE_SPLIT,
                         .subject = piece_of(greedy->allocation, from)->original};
    explain_about(greedy->function, edit_insert(greedy->function, next, &model));
}

static bool leaves_inner(const Function *function, const Stops *stops, const Block *block) {
    uint32_t low = 0;
    bisect(low, stops->count,
           entry_key(function, stops->items[low].block->label) <=
               entry_key(function, block->label));
    const Stop *last = low ? &stops->items[low - 1] : NULL;
    return last && last->block == block && last->kind == STOP_EXIT && last->inner;
}

// `stop` is the first that does not end above the PHI, or NULL.
static void rename_in_phi(Function *function, Register reg, Register piece, const Stops *stops,
                          const Stop *stop, Instruction *phi) {
    if (stop && stop->first == phi && stop->inner)
        rename_operand(function, phi, 0, piece);
    for (uint32_t index = 1; index < phi->operand_count; index += 2)
        if (register_in(&phi->operands[index]) == reg &&
            leaves_inner(function, stops, phi->operands[index + 1].block))
            rename_operand(function, phi, index, piece);
}

// Debug instructions between two inner stops follow the value too.
static void rename_inner(Function *function, Register reg, Register piece, const Stops *stops) {
    Instructions use_list = *register_uses(function, reg);
    const Stop *stop = stops->items, *end = stop + stops->count;
    each_item (Instruction *, user, &use_list) {
        uint32_t key = entry_key(function, user);
        while (stop < end && entry_key(function, stop->after) <= key)
            stop++;
        if (is_phi(user))
            rename_in_phi(function, reg, piece, stops, stop == end ? NULL : stop, user);
        if (is_phi(user) || stop == end || !stop->inner)
            continue;
        bool within = entry_key(function, stop->first) <= key;
        if (within || (user->debug && stop->receives && stop[-1].inner && !stop->cut))
            rename_register(function, user, reg, piece);
    }
}

static void gather_pieces(Greedy *greedy, Register reg, uint8_t splits, Numbers *pieces) {
    Function *function = greedy->function;
    if (!register_use_count(function, reg))
        return;
    vector_push(pieces, reg);
    separate_components(function, reg, pieces);
    each_item (Register, piece, pieces) {
        relax_class(greedy->allocation, piece);
        *info_of(greedy, piece) = (RangeInfo){.splits = splits};
        piece_of(greedy->allocation, piece)->recolourings = 0;
        piece_of(greedy->allocation, piece)->split = true;
    }
}

uint32_t split_at_stops(Greedy *greedy, Register reg, const Stops *stops, Numbers *inner,
                        Numbers *outer) {
    Function *function = greedy->function;
    Register piece = edit_derive_register(function, reg);
    uint8_t splits = (uint8_t)(info_of(greedy, reg)->splits + 1);
    uint32_t copies = 0;
    rename_inner(function, reg, piece, stops);
    vector_each (const Stop, stop, stops) {
        if (!stop->receives || (stop->inner == stop[-1].inner && !stop->cut))
            continue;
        if (stop[-1].inner)
            insert_split_copy(greedy, stop[-1].after, reg, piece);
        if (stop->inner)
            insert_split_copy(greedy, stop->first, piece, reg);
        copies += stop[-1].inner + stop->inner;
    }
    gather_pieces(greedy, piece, splits, inner);
    gather_pieces(greedy, reg, splits, outer);
    return copies;
}
