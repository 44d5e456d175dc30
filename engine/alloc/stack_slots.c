// Tidying the spill code once every register is placed. A slot is treated like a register whose
// defs are its stores, so the range builder tells where it is live.
#include "engine/alloc/spiller.h"

#include "engine/alloc/code/components.h"
#include "engine/analysis/analyses.h"
#include "engine/analysis/flow.h"
#include "engine/ir/causes.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

// All that touches one original's slot, or changes the value that belongs there, in layout order.
typedef struct SlotUse {
    Register original;
    Instructions instructions;
    Numbers spilled;  // the pieces that live there
    Numbers assigned; // those that have a register
    bool shared;
} SlotUse;

// A block on the way down the dominator tree from a value's def to its stores.
typedef struct StoreSite {
    double cost;         // how often the stores in its subtree run, at best
    uint32_t stores;     // how many they are
    Register piece;      // what to store here in their place, or 0
    const Block *host;   // the highest block with such a piece, from here up
    Instructions served; // the stores that its own replaces
    bool listed;
} StoreSite;

typedef enum Freshness { UNCHANGED, FRESH, STALE } Freshness;

typedef struct Tidier {
    Allocation *allocation;
    Function *function;
    SlotUse *uses;    // by slot
    uint8_t *leaves;  // by block id: the Freshness that its own instructions leave
    StoreSite *sites; // by block id
    Bits stale_in;
    Arena *arena;
} Tidier;

static bool is_slot(const Operand *operand, uint32_t slot) {
    return operand && operand->kind == OPERAND_STACK && operand->number == slot;
}

// Only a PHI names more than one.
static bool writes_slot(const Instruction *instruction, uint32_t slot) {
    return is_phi(instruction)
               ? is_slot(instruction->operands, slot)
               : instruction->role == ROLE_SPILL && is_slot(spill_slot_operand(instruction), slot);
}

// The piece that the instruction gives a new value, as against moving the old one about; or 0.
static Register new_value_in(Allocation *allocation, const Instruction *instruction,
                             Register original) {
    if (is_sibling_copy(allocation, instruction) ||
        (spill_code_register(instruction) && instruction->subject == original &&
         !spill_code_register(instruction)->subregister))
        return 0;
    each_operand (operand, instruction)
        if (operand_writes(operand) && is_virtual(operand->reg) &&
            piece_of(allocation, operand->reg)->original == original)
            return operand->reg;
    return 0;
}

// A store of one of the original's pieces, and not of something that is being copied into it.
static bool is_sibling_store(Allocation *allocation, const Instruction *instruction, uint32_t slot,
                             Register original) {
    const Operand *moved = writes_slot(instruction, slot) ? spill_code_register(instruction) : NULL;
    return moved && is_virtual(moved->reg) && !moved->subregister &&
           piece_of(allocation, moved->reg)->original == original;
}

static void gather_uses(Tidier *tidier) {
    Allocation *allocation = tidier->allocation;
    for (uint32_t slot = 0; slot < tidier->function->spill_slots.count; slot++)
        tidier->uses[slot].instructions.count = 0;
    each_entry (entry, tidier->function) {
        each_operand (operand, entry) {
            uint32_t slot = operand->kind == OPERAND_STACK ? operand->number + 1
                            : operand_writes(operand) && is_virtual(operand->reg)
                                ? original_of(allocation, operand->reg)->spill_slot
                                : 0;
            Instructions *listed = slot ? &tidier->uses[slot - 1].instructions : NULL;
            if (listed && (!listed->count || vector_last(listed) != entry))
                vector_push_in(tidier->arena, listed, entry);
        }
    }
}

static Freshness freshness_after(const Tidier *tidier, const Instruction *instruction,
                                 uint32_t slot) {
    if (new_value_in(tidier->allocation, instruction, tidier->uses[slot].original))
        return STALE;
    return writes_slot(instruction, slot) ? FRESH : UNCHANGED;
}

// Finds the blocks that some path enters with a value that the slot does not hold yet.
static void spread_staleness(Tidier *tidier, uint32_t slot) {
    const Instructions *instructions = &tidier->uses[slot].instructions;
    OWNED Blocks pending = {0};
    bits_clear(&tidier->stale_in);
    each_item (Instruction *, use, instructions) {
        Freshness after = freshness_after(tidier, use, slot);
        tidier->leaves[use->block->id] = after ? (uint8_t)after : tidier->leaves[use->block->id];
        if (after == STALE && (!pending.count || vector_last(&pending) != use->block))
            vector_push(&pending, use->block);
    }
    while (pending.count) {
        const Block *block = vector_pop(&pending);
        vector_each (Edge, edge, &block->successors) {
            // Control may take these edges before the block's last store.
            bool early = edge->block->landing_pad || edge->block->asm_target;
            if ((tidier->leaves[block->id] == FRESH && !early) ||
                bits_has(&tidier->stale_in, edge->block->id))
                continue;
            bits_add(&tidier->stale_in, edge->block->id);
            vector_push(&pending, edge->block);
        }
    }
    each_item (Instruction *, use, instructions)
        tidier->leaves[use->block->id] = UNCHANGED;
}

static void remove_store(Function *function, Instruction *store, const char *rule,
                         const char *reason) {
    edit_remove(function, store);
    explain_about(function, store);
    explain(function, STEP_REMOVE_STORE, rule, "Remove a store of {r} from {}: {}.", store->subject,
            store->block, reason);
}

static void remove_repeated_stores(Tidier *tidier, uint32_t slot) {
    const SlotUse *use = &tidier->uses[slot];
    spread_staleness(tidier, slot);
    const Block *block = NULL;
    bool stale = false;
    each_item (Instruction *, at, &use->instructions) {
        if (at->block != block)
            stale = bits_has(&tidier->stale_in, (block = at->block)->id);
        Freshness after = freshness_after(tidier, at, slot);
        if (!stale && is_sibling_store(tidier->allocation, at, slot, use->original))
            remove_store(tidier->function, at, "already-stored",
                         "on every path here, its slot holds this value already");
        stale = after ? after == STALE : stale;
    }
}

static bool can_store(const Function *function, Register piece) {
    const VirtualRegister *virtual = virtual_of(function, piece);
    const ClassVariant *code = &function->variant->classes.items[virtual->register_class];
    return code->spill.opcode &&
           (!code->spill_class ||
            bits_has(&function->target->classes.items[code->spill_class].members,
                     virtual->placement.assigned));
}

static bool can_store_after(Allocation *allocation, const Instruction *def, Register piece) {
    const Function *function = allocation->function;
    // A PHI's unread result may share its register with the next one's.
    if (is_phi(def) && !live_at_slot(allocation->function, piece, slot_at(def, SLOT_DEAD)))
        return false;
    return can_store(function, piece) && def->opcode != OP_INLINEASM_BR &&
           !has_flag(function, def, OPCODE_TERMINATOR);
}

// Storing each new value at once is always right, and better where values are made less often
// than they leave a register.
static bool store_at_defs(Tidier *tidier, uint32_t slot) {
    Allocation *allocation = tidier->allocation;
    Function *function = tidier->function;
    const SlotUse *use = &tidier->uses[slot];
    double as_placed = 0, at_defs = 0;
    each_item (Instruction *, at, &use->instructions) {
        Register piece = at->removed ? 0 : new_value_in(allocation, at, use->original);
        if (piece && !can_store_after(allocation, at, piece))
            return false;
        at_defs += piece && at->opcode != OP_IMPLICIT_DEF ? frequency_at(allocation, at) : 0;
        as_placed += !at->removed && is_sibling_store(allocation, at, slot, use->original)
                         ? frequency_at(allocation, at)
                         : 0;
    }
    if (at_defs >= as_placed * 0.99) // frequencies that should tie differ by rounding
        return false;
    each_item (Instruction *, at, &use->instructions) {
        Register piece = at->removed ? 0 : new_value_in(allocation, at, use->original);
        if (piece && at->opcode != OP_IMPLICIT_DEF)
            explain_about(function, insert_store(allocation, piece,
                                                 is_phi(at) ? block_after_phis(function, at->block)
                                                            : at->next));
        else if (!at->removed && is_sibling_store(allocation, at, slot, use->original))
            edit_remove(function, at);
    }
    // The stores serve all the spilled pieces, so the first will do to explain them.
    if (use->spilled.count)
        explain_decision(function, use->spilled.items[0], DECISION_STORES_MOVED, use->original);
    explain(function, STEP_MOVE_STORES, "defs-are-rarer",
            "Store {r} where it is defined, instead of where it leaves a register: stores per run "
            "are then {}, against {}.",
            use->original, at_defs, as_placed);
    return true;
}

// The piece that can be stored at the top of the block, or after the def if that is in it; or 0.
static Register piece_to_store(const Tidier *tidier, const SlotUse *use, Slot def,
                               const Block *block) {
    const Instruction *at = slot_entry(tidier->function, def);
    if (at->block == block && !is_phi_def(def)) {
        Register piece = new_value_in(tidier->allocation, at, use->original);
        return piece && at->opcode != OP_IMPLICIT_DEF &&
                       can_store_after(tidier->allocation, at, piece)
                   ? piece
                   : 0;
    }
    each_item (Register, piece, &use->assigned)
        if (live_into(tidier->function, piece, block) && can_store(tidier->function, piece))
            return piece;
    return 0;
}

static void replace_stores(const Tidier *tidier, const SlotUse *use, Slot def, const Block *block) {
    Function *function = tidier->function;
    const StoreSite *site = &tidier->sites[block->id];
    const Instruction *at = slot_entry(function, def);
    Instruction *next =
        at->block == block && !is_phi_def(def) ? at->next : block_after_phis(function, block);
    explain_about(function, insert_store(tidier->allocation, site->piece, next));
    double before = 0;
    each_item (Instruction *, store, &site->served) {
        before += frequency_at(tidier->allocation, store);
        edit_remove(function, store);
    }
    if (use->spilled.count)
        explain_decision(function, use->spilled.items[0], DECISION_STORES_MOVED, use->original);
    explain(function, STEP_MOVE_STORES, "dominator-is-cheaper",
            "Store {r} once in {}, in place of {n store} of the same value that it dominates: "
            "stores per run are then {}, against {}.",
            use->original, block, site->served.count, tidier->allocation->frequencies[block->id],
            before);
}

// Works up the dominator tree from the stores of one value to its def. A block takes over the
// stores below it if it runs less often than they do, or as often and they are several.
static void hoist_value(Tidier *tidier, const SlotUse *use, Slot def, const Instructions *stores) {
    const Flow *flow = flow_of(tidier->function);
    const Block *root = slot_entry(tidier->function, def)->block;
    StoreSite *sites = tidier->sites;
    OWNED Keys way = {0};
    each_item (Instruction *, store, stores) {
        sites[store->block->id].cost += frequency_at(tidier->allocation, store);
        sites[store->block->id].stores++;
        for (const Block *block = store->block; !sites[block->id].listed;
             block = block == root ? root : flow->dominator.items[block->id]) {
            sites[block->id].listed = true;
            vector_push(&way, (uint64_t)flow->enter.items[block->id] << 32 | block->id);
        }
    }
    keys_sort(&way);
    for (uint32_t index = way.count; index--;) {
        const Block *block = tidier->function->blocks.items[(uint32_t)way.items[index]];
        StoreSite *site = &sites[block->id];
        double here = tidier->allocation->frequencies[block->id];
        if (here < site->cost * (site->stores > 1 ? 1.01 : 0.99))
            site->piece = piece_to_store(tidier, use, def, block);
        if (block == root)
            break;
        StoreSite *above = &sites[flow->dominator.items[block->id]->id];
        above->cost += site->piece ? here : site->cost;
        above->stores += site->piece ? 1 : site->stores;
    }
    each_item (uint64_t, key, &way) {
        const Block *block = tidier->function->blocks.items[(uint32_t)key];
        const Block *host = block == root ? NULL : sites[flow->dominator.items[block->id]->id].host;
        sites[block->id].host = !host && sites[block->id].piece ? block : host;
    }
    each_item (Instruction *, store, stores)
        if (sites[store->block->id].host)
            vector_push_in(tidier->arena, &sites[sites[store->block->id].host->id].served, store);
    each_item (uint64_t, key, &way) {
        if (sites[(uint32_t)key].served.count)
            replace_stores(tidier, use, def, tidier->function->blocks.items[(uint32_t)key]);
        sites[(uint32_t)key] = (StoreSite){0};
    }
}

// Taking the stores for the original's only reads, the range builder tells which value each stores.
static void hoist_stores(Tidier *tidier, uint32_t slot) {
    Function *function = tidier->function;
    const SlotUse *use = &tidier->uses[slot];
    const Flow *flow = flow_of(function);
    each_item (Instruction *, at, &use->instructions)
        if (is_phi(at))
            return;
    RangeBuilder *builder = &analyses_of(function)->builder;
    OWNED Instructions stores = {0};
    each_item (Instruction *, at, &use->instructions) {
        if (at->removed || freshness_after(tidier, at, slot) == UNCHANGED)
            continue;
        bool reads = is_sibling_store(tidier->allocation, at, slot, use->original);
        vector_push(&builder->events,
                    (Event){at, slot_at(at, SLOT_REGISTER), reads ? EVENT_READ : EVENT_DEF});
        if (reads && is_reached(flow, at->block))
            vector_push(&stores, at);
    }
    range_build(function, builder);
    OWNED Keys by_def = {0};
    for (uint32_t index = 0; index < stores.count; index++) {
        const Instruction *store = stores.items[index];
        uint32_t value =
            range_value_before(function, &builder->range, slot_at(store, SLOT_REGISTER));
        if (value == NO_VALUE)
            continue;
        Slot def = builder->range.values.items[value];
        const Block *root = slot_entry(function, def)->block;
        if (is_reached(flow, root) && dominates(flow, root, store->block) &&
            (root != store->block || slot_before(function, def, slot_at(store, SLOT_BLOCK))))
            vector_push(&by_def, (uint64_t)def << 32 | index);
    }
    keys_sort(&by_def);
    OWNED Instructions alike = {0};
    for (uint32_t index = 0; index < by_def.count; index++) {
        Slot def = (Slot)(by_def.items[index] >> 32);
        vector_push(&alike, stores.items[(uint32_t)by_def.items[index]]);
        if (index + 1 < by_def.count && by_def.items[index + 1] >> 32 == def)
            continue;
        hoist_value(tidier, use, def, &alike);
        alike.count = 0;
    }
}

// The def is at the block's very top, so that even an unread one shares with no other PHI's.
static void add_phi_events(RangeBuilder *builder, const Instruction *phi, uint32_t slot) {
    if (writes_slot(phi, slot))
        vector_push(&builder->events, (Event){phi, block_start(phi->block), EVENT_DEF});
    each_source(source, phi) {
        if (is_slot(source, slot) && !(source->flags & IS_UNDEF))
            vector_push(&builder->phi_reads, (PhiRead){phi, source[1].block});
    }
}

// The result lasts until the next interval is computed.
static const Range *slot_range(const Tidier *tidier, uint32_t slot) {
    Function *function = tidier->function;
    RangeBuilder *builder = &analyses_of(function)->builder;
    each_item (Instruction *, instruction, &tidier->uses[slot].instructions) {
        if (!instruction->removed && is_phi(instruction))
            add_phi_events(builder, instruction, slot);
        if (instruction->removed || is_phi(instruction) ||
            !is_slot(spill_slot_operand(instruction), slot))
            continue;
        bool stores = instruction->role == ROLE_SPILL;
        if (!stores || (instruction->folded && has_flag(function, instruction, OPCODE_LOADS)))
            vector_push(&builder->events,
                        (Event){instruction, slot_at(instruction, SLOT_REGISTER), EVENT_READ});
        if (stores)
            vector_push(&builder->events,
                        (Event){instruction, slot_at(instruction, SLOT_REGISTER), EVENT_DEF});
    }
    range_build(function, builder);
    return &builder->range;
}

// A store that only a landing pad reads looks dead if another follows the call in its block.
static bool may_leave_early(const Block *block) {
    vector_each (const Edge, edge, &block->successors)
        if (edge->block->landing_pad || edge->block->asm_target)
            return true;
    return false;
}

static void remove_unread_stores(const Tidier *tidier, uint32_t slot) {
    OWNED Instructions unread = {0};
    const Range *range = slot_range(tidier, slot);
    vector_each (const Segment, segment, &range->segments) {
        Instruction *store = slot_entry(tidier->function, segment->end);
        if (slot_kind(segment->end) == SLOT_DEAD && store->role == ROLE_SPILL && !store->folded &&
            !may_leave_early(store->block))
            vector_push(&unread, store);
    }
    each_item (Instruction *, store, &unread)
        remove_store(tidier->function, store, "never-reloaded", "no reload can follow it");
}

static void move_to_slot(Tidier *tidier, uint32_t slot, uint32_t shared) {
    Function *function = tidier->function;
    each_item (Instruction *, use, &tidier->uses[slot].instructions) {
        for (uint32_t index = 0; !use->removed && index < use->operand_count; index++) {
            Operand operand = use->operands[index];
            if (!is_slot(&operand, slot))
                continue;
            operand.number = shared;
            edit_operand(function, use, index, operand);
            explain_about(function, use);
        }
    }
    function->spill_slots.items[slot].size = 0;
    tidier->uses[slot].shared = tidier->uses[shared].shared = true;
    each_item (Register, piece, &tidier->uses[slot].spilled)
        edit_placement(function, piece)->spill_slot = shared + 1;
    explain(function, STEP_SHARE_SLOT, "never-overlap",
            "Keep {r} in the stack slot of {r}: their stays on the stack never overlap.",
            tidier->uses[slot].original, tidier->uses[shared].original);
}

// The earlier slots that a PHI moves to or from this one: sharing with one saves the move.
static void list_phi_partners(const Tidier *tidier, uint32_t slot, Numbers *partners) {
    partners->count = 0;
    each_item (Instruction *, use, &tidier->uses[slot].instructions) {
        uint32_t count = use->removed || !is_phi(use) ? 0
                         : writes_slot(use, slot)     ? use->operand_count
                                                      : 1;
        for (const Operand *other = use->operands; other < use->operands + count; other++)
            if (other->kind == OPERAND_STACK && other->number < slot)
                vector_push(partners, other->number);
    }
}

// Slots that are all in use during one segment. With thousands of values on the stack at once, that
// rules them out together.
typedef struct Crowd {
    Segment common;
    Numbers slots;
} Crowd;

typedef VECTOR(Crowd) Crowds;

// Narrows the segment to its first overlap with the range, if there is one.
static bool narrow(const Function *function, Segment *common, const Range *range) {
    const Segment *segment = common->end ? range_find(function, range, common->start) : NULL;
    if (!segment || !slot_before(function, segment->start, common->end))
        return false;
    if (slot_before(function, common->start, segment->start))
        common->start = segment->start;
    if (slot_before(function, segment->end, common->end))
        common->end = segment->end;
    return true;
}

static void join_crowd(const Tidier *tidier, Crowds *crowds, uint32_t slot, const Range *range) {
    if (!crowds->count || !narrow(tidier->function, &vector_last(crowds).common, range))
        vector_push(crowds, (Crowd){.common = range->segments.count ? range->segments.items[0]
                                                                    : (Segment){0}});
    vector_push_in(tidier->arena, &vector_last(crowds).slots, slot);
}

// The first of the others that the slot can share; else itself.
static uint32_t first_fit(const Function *function, const IntervalUnion *held, uint32_t slot,
                          const Range *range, const Numbers *others) {
    const SpillSlot *slots = function->spill_slots.items;
    each_item (uint32_t, other, others)
        if (slots[other].size == slots[slot].size &&
            slots[other].alignment == slots[slot].alignment &&
            !union_overlaps(function, &held[other], range))
            return other;
    return slot;
}

// After setjmp returns again, a dead slot may be live.
static void share_slots(Tidier *tidier) {
    Function *function = tidier->function;
    OWNED IntervalUnion *held = memory_allocate(function->spill_slots.count, sizeof *held);
    OWNED Numbers partners = {0};
    OWNED Crowds crowds = {0};
    for (uint32_t slot = 0; slot < function->spill_slots.count && !function->returns_twice;
         slot++) {
        if (!tidier->uses[slot].original)
            continue;
        const Range *range = slot_range(tidier, slot);
        list_phi_partners(tidier, slot, &partners);
        uint32_t home = first_fit(function, held, slot, range, &partners);
        for (uint32_t index = 0; index < crowds.count && home == slot; index++) {
            Crowd crowd = crowds.items[index];
            if (!narrow(function, &crowd.common, range))
                home = first_fit(function, held, slot, range, &crowd.slots);
        }
        union_add_range(function, &held[home], range, 0);
        if (home == slot)
            join_crowd(tidier, &crowds, slot, range);
        else
            move_to_slot(tidier, slot, home);
    }
    for (uint32_t slot = 0; slot < function->spill_slots.count; slot++)
        union_free(&held[slot]);
}

static bool holds_one_value(const Tidier *tidier, uint32_t slot) {
    const SlotUse *use = &tidier->uses[slot];
    uint32_t defs = 0;
    each_item (Instruction *, at, &use->instructions) {
        if (is_phi(at))
            return false;
        defs += !at->removed && freshness_after(tidier, at, slot) != UNCHANGED &&
                !is_sibling_store(tidier->allocation, at, slot, use->original);
    }
    return defs == 1 && !use->shared;
}

// Nothing ends a variable's stay in a slot when that is overwritten, and a debugger must not show
// another value for it. So only a slot that has one def is named.
static void name_slot_to_debugger(const Tidier *tidier, const SpilledVariable *variable) {
    Function *function = tidier->function;
    Instruction *debug_value = variable->debug_value;
    uint32_t slot = original_of(tidier->allocation, variable->original)->spill_slot;
    if (!slot-- || !holds_one_value(tidier, slot) ||
        range_value_at(function, slot_range(tidier, slot), slot_at(debug_value, SLOT_BLOCK)) ==
            NO_VALUE)
        return;
    const char *name =
        arena_format(&function->arena, "%%stack.%u", function->spill_slots.items[slot].number);
    // As text, since it is no access to the slot.
    edit_operand(function, debug_value, 0, (Operand){.kind = OPERAND_TEXT, .text = name});
    edit_operand(function, debug_value, 1, (Operand){.kind = OPERAND_IMMEDIATE});
    explain_about(function, debug_value);
    explain(function, STEP_REWRITE, "debug-value",
            "Point a DBG_VALUE in {} at the stack slot of {r}, which holds that value and never "
            "another, so that a debugger can show the variable.",
            debug_value->block, variable->original);
}

// Removing a store can leave a reload or a copy that feeds nothing.
static void remove_unread_moves(Allocation *allocation) {
    Function *function = allocation->function;
    for (Instruction *at = function->end; at; at = at->previous) {
        bool plain_reload = at->role == ROLE_RELOAD && !at->folded;
        if (!(plain_reload || at->role == ROLE_SPLIT || at->role == ROLE_REMATERIALISED) ||
            !is_virtual(register_in(at->operands)) ||
            live_at_slot(function, at->operands[0].reg, slot_at(at, SLOT_DEAD)))
            continue;
        remove_unread_def(function, at);
    }
}

void finish_spills(Allocation *allocation) {
    Function *function = allocation->function;
    uint32_t count = function->spill_slots.count;
    SCRATCH Arena arena = {0};
    Tidier tidier = {allocation,
                     function,
                     .arena = &arena,
                     .uses = ARENA_NEW(&arena, SlotUse, count),
                     .sites = ARENA_NEW(&arena, StoreSite, count ? function->blocks.count : 0),
                     .leaves = ARENA_NEW(&arena, uint8_t, function->blocks.count)};
    each_virtual (reg, function) {
        uint32_t slot = original_of(allocation, reg)->spill_slot;
        if (slot)
            tidier.uses[slot - 1].original = piece_of(allocation, reg)->original;
        if (slot && virtual_of(function, reg)->placement.spill_slot)
            vector_push_in(&arena, &tidier.uses[slot - 1].spilled, reg);
        if (slot && assigned_to(function, reg) && !piece_of(allocation, reg)->temporary)
            vector_push_in(&arena, &tidier.uses[slot - 1].assigned, reg);
    }
    gather_uses(&tidier);
    for (uint32_t slot = 0; slot < count && keep_going(function, "allocate", slot, count); slot++) {
        if (!tidier.uses[slot].original)
            continue;
        remove_repeated_stores(&tidier, slot);
        if (!store_at_defs(&tidier, slot))
            hoist_stores(&tidier, slot);
    }
    remove_unread_moves(allocation);
    gather_uses(&tidier);
    for (uint32_t slot = 0; slot < count; slot++)
        if (tidier.uses[slot].original)
            remove_unread_stores(&tidier, slot);
    share_slots(&tidier);
    vector_each (const SpilledVariable, variable, &allocation->spilled_variables)
        name_slot_to_debugger(&tidier, variable);
    vector_free(&tidier.stale_in);
}
