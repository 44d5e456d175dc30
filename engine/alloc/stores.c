// Where a spilled value is stored. The spiller stores it wherever it leaves a register, but all
// that is needed is one store on each path from a def to a reload, at any point where the value is
// in a register. The cheapest such set of points is a minimum cut between the defs and the reloads.
#include "engine/alloc/slot_uses.h"

#include "engine/alloc/code/components.h"
#include "engine/base/cut.h"
#include "engine/ir/causes.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

#include <math.h>

// What first befalls a value, from some point to the end of its block.
typedef enum Fate { PASSED_ON, RELOADED, REPLACED } Fate;

// What is known of a block while `slot` is in hand.
typedef struct StoreBlock {
    uint32_t slot;     // 1 + its number
    Register piece;    // one that is live in and can be stored, or 0
    Fate fate;         // of the value that enters
    bool read_by_phi;  // the slot must hold the value that leaves
    uint32_t top, end; // its nodes in the cut; 0 until a value gets there unstored
} StoreBlock;

// A place where a store could go. A node is "in" if the value may pass it unstored.
typedef struct StoreSite {
    Instruction *next;
    const Block *block;
    Register piece;
    uint32_t from, to; // nodes; from 0 is from a def, and to 0 is to a reload
} StoreSite;

typedef struct Placer {
    Tidier *tidier;
    Function *function;
    uint32_t slot;
    StoreBlock *blocks; // by id
    VECTOR(StoreSite) sites;
    Blocks pending;
    Cut cut;
} Placer;

static StoreBlock *block_in(const Placer *placer, const Block *block) {
    StoreBlock *known = &placer->blocks[block->id];
    if (known->slot != placer->slot + 1)
        *known = (StoreBlock){.slot = placer->slot + 1};
    return known;
}

// Needless stores

static void remove_store(Function *function, Instruction *store, const char *rule,
                         const char *reason) {
    edit_remove(function, store);
    explain_about(function, store);
    explain(function, STEP_REMOVE_STORE, rule, "Remove a store of {r} from {}: {}.", store->subject,
            store->block, reason);
}

static bool has_sibling_store(const Placer *placer) {
    each_item (Instruction *, at, &placer->tidier->uses[placer->slot].instructions)
        if (is_sibling_store(placer->tidier, at, placer->slot))
            return true;
    return false;
}

static void remove_repeated_stores(Placer *placer) {
    // A value that is never stored is stale all the way to the function's end.
    if (!has_sibling_store(placer))
        return;
    OWNED Bits stale_at = {0};
    find_stale(placer->tidier, placer->slot, &stale_at);
    each_item (Instruction *, at, &placer->tidier->uses[placer->slot].instructions)
        if (!bits_has(&stale_at, at->id) && is_sibling_store(placer->tidier, at, placer->slot))
            remove_store(placer->function, at, "already-stored",
                         "on every path here, its slot holds this value already");
}

// A store that only a landing pad reads looks dead if another follows the call in its block.
static bool may_leave_early(const Block *block) {
    vector_each (const Edge, edge, &block->successors)
        if (is_early_exit(edge->block))
            return true;
    return false;
}

static void remove_unread_stores(Placer *placer) {
    const Tidier *tidier = placer->tidier;
    OWNED Instructions unread = {0};
    const Range *range = slot_range(tidier, placer->slot);
    vector_each (const Segment, segment, &range->segments) {
        Instruction *store = slot_entry(tidier->function, segment->end);
        if (slot_kind(segment->end) == SLOT_DEAD && store->role == ROLE_SPILL && !store->folded &&
            !may_leave_early(store->block))
            vector_push(&unread, store);
    }
    each_item (Instruction *, store, &unread)
        remove_store(tidier->function, store, "never-reloaded", "no reload can follow it");
}

// Removing a store can leave a reload, a copy or a cheap def that feeds nothing.
static void remove_unread_moves(const Tidier *tidier) {
    Function *function = tidier->function;
    for (Instruction *at = function->end; at; at = at->previous) {
        bool plain_reload = at->role == ROLE_RELOAD && !at->folded;
        Register reg = at->operand_count && operand_writes(at->operands) ? at->operands[0].reg : 0;
        if (is_virtual(reg) &&
            (plain_reload || at->role == ROLE_SPLIT || at->role == ROLE_REMATERIALISED ||
             (original_of(tidier->allocation, reg)->spill_slot && is_cheap_def(tidier, at))) &&
            !live_at_slot(function, reg, slot_at(at, SLOT_DEAD)))
            remove_unread_def(function, at);
    }
}

// The cheapest places

static bool can_store(const Function *function, Register piece) {
    const VirtualRegister *virtual = virtual_of(function, piece);
    const ClassVariant *code = &function->variant->classes.items[virtual->register_class];
    return code->spill.opcode &&
           (!code->spill_class ||
            bits_has(&function->target->classes.items[code->spill_class].members,
                     virtual->placement.assigned));
}

static bool can_store_after(Function *function, const Instruction *def, Register piece) {
    // A PHI's unread result may share its register with the next one's.
    if (is_phi(def) && !live_at_slot(function, piece, slot_at(def, SLOT_DEAD)))
        return false;
    return can_store(function, piece) && def->opcode != OP_INLINEASM_BR &&
           !has_flag(function, def, OPCODE_TERMINATOR);
}

static void note_live_pieces(Placer *placer) {
    Function *function = placer->function;
    each_item (Register, piece, &placer->tidier->uses[placer->slot].assigned) {
        if (!register_use_count(function, piece) || !can_store(function, piece))
            continue;
        vector_each (const Segment, segment, &range_of(function, piece)->segments) {
            const Block *block = slot_entry(function, segment->start)->block;
            for (block = is_phi_def(segment->start) ? block : block->end->block;
                 block && slot_before(function, block_start(block), segment->end);
                 block = block->end->block)
                block_in(placer, block)->piece = piece;
        }
    }
}

static uint32_t add_node(Placer *placer) {
    vector_push(&placer->cut.nodes, (CutNode){0});
    return placer->cut.nodes.count - 1;
}

static uint32_t end_node(Placer *placer, Block *block) {
    StoreBlock *known = block_in(placer, block);
    if (!known->end) {
        known->end = add_node(placer);
        vector_push(&placer->pending, block);
    }
    return known->end;
}

static double site_cost(const Placer *placer, const StoreSite *site) {
    return placer->tidier->allocation->costs[site->block->id];
}

static void add_site(Placer *placer, StoreSite site) {
    vector_push(&placer->sites, site);
    if (site.from && site.to)
        cut_link(&placer->cut, site.from, site.to, site_cost(placer, &site), 0);
    else if (site.from)
        placer->cut.nodes.items[site.from].surplus -= site_cost(placer, &site);
    else if (site.to)
        placer->cut.nodes.items[site.to].surplus += site_cost(placer, &site);
}

// Gives each block the fate of the value that enters it, and each def a site. False if some def can
// have none.
static bool add_defs(Placer *placer) {
    const Tidier *tidier = placer->tidier;
    Function *function = placer->function;
    const Instructions *instructions = &tidier->uses[placer->slot].instructions;
    for (uint32_t index = instructions->count; index--;) {
        Instruction *at = instructions->items[index];
        if (at->removed)
            continue;
        StoreBlock *block = block_in(placer, at->block);
        Register piece = new_value_in(tidier, at, placer->slot);
        // A repeat may follow the call that throws, and a store after it would come too late.
        if (piece && at->role == ROLE_REMATERIALISED && may_leave_early(at->block))
            return false;
        if (piece && at->opcode != OP_IMPLICIT_DEF && block->fate != REPLACED) {
            if (!can_store_after(function, at, piece))
                return false;
            add_site(placer,
                     (StoreSite){is_phi(at) ? block_after_phis(function, at->block) : at->next,
                                 at->block, piece,
                                 .to = block->fate == PASSED_ON ? end_node(placer, at->block) : 0});
        }
        if (reads_slot(function, at, placer->slot))
            block->fate = RELOADED;
        else if (makes_value(tidier, at, placer->slot))
            block->fate = REPLACED;
        for (uint32_t source = 1; is_phi(at) && source < at->operand_count; source += 2)
            if (is_slot(&at->operands[source], placer->slot) &&
                !(at->operands[source].flags & IS_UNDEF))
                block_in(placer, at->operands[source + 1].block)->read_by_phi = true;
    }
    return true;
}

// A value must be stored before it enters a block that may reload it and has it in no register.
static void add_successors(Placer *placer, Block *block, const Range *wanted) {
    uint32_t end = block_in(placer, block)->end;
    bool last_chance = block_in(placer, block)->read_by_phi;
    vector_each (const Edge, edge, &block->successors) {
        StoreBlock *next = block_in(placer, edge->block);
        if (next->fate == REPLACED ||
            range_value_at(placer->function, wanted, block_start(edge->block)) == NO_VALUE)
            continue;
        last_chance |= !next->piece;
        if (!next->piece)
            continue;
        if (!next->top) {
            next->top = add_node(placer);
            add_site(placer,
                     (StoreSite){block_after_phis(placer->function, edge->block), edge->block,
                                 next->piece, next->top,
                                 next->fate == PASSED_ON ? end_node(placer, edge->block) : 0});
        }
        cut_link(&placer->cut, end, next->top, INFINITY, 0);
    }
    if (last_chance)
        placer->cut.nodes.items[end].surplus = -INFINITY;
}

// Leaves the cheapest sites. False if none were found.
static bool choose_sites(Placer *placer) {
    Cut *cut = &placer->cut;
    cut_reset(cut, 1);
    placer->sites.count = placer->pending.count = 0;
    note_live_pieces(placer);
    if (!add_defs(placer))
        return false;
    const Range *wanted = range_to_reloads(placer->tidier, placer->slot);
    while (placer->pending.count)
        add_successors(placer, vector_pop(&placer->pending), wanted);
    cut_solve(cut, -INFINITY);
    for (uint32_t node = 1; node < cut->nodes.count; node++)
        if (cut_is_in(cut, node) && isinf(cut->nodes.items[node].surplus))
            return false;
    uint32_t kept = 0;
    vector_each (const StoreSite, site, &placer->sites)
        if ((!site->from || cut_is_in(cut, site->from)) && !cut_is_in(cut, site->to))
            placer->sites.items[kept++] = *site;
    placer->sites.count = kept;
    return true;
}

static void move_stores(Placer *placer) {
    Function *function = placer->function;
    Allocation *allocation = placer->tidier->allocation;
    const SlotUse *use = &placer->tidier->uses[placer->slot];
    OWNED Instructions stores = {0};
    double before = 0, after = 0;
    bool all_at_defs = true;
    each_item (Instruction *, at, &use->instructions) {
        if (at->removed || !is_sibling_store(placer->tidier, at, placer->slot))
            continue;
        vector_push(&stores, at);
        before += allocation->costs[at->block->id];
    }
    if (!stores.count || !choose_sites(placer))
        return;
    vector_each (const StoreSite, site, &placer->sites) {
        after += site_cost(placer, site);
        all_at_defs &= !site->from;
    }
    if (after >= before * (1 - ROUNDING))
        return;
    vector_each (const StoreSite, site, &placer->sites)
        explain_about(function, insert_store(allocation, site->piece, site->next));
    each_item (Instruction *, store, &stores)
        edit_remove(function, store);
    // The stores serve all the spilled pieces, so the first will do to explain them.
    if (use->spilled.count)
        explain_decision(function, use->spilled.items[0], DECISION_STORES_MOVED, use->original);
    explain_compared(function, after, before);
    explain(function, STEP_MOVE_STORES, all_at_defs ? "defs-are-rarer" : "cheapest-cut",
            "Store {r} {}, instead of where it leaves a register: {n store} at a {} of {}, "
            "against {} at {}.",
            use->original,
            all_at_defs ? "where it is defined"
                        : "at the cheapest points between its defs and its reloads",
            placer->sites.count, explain_cost_name(function), after, stores.count, before);
}

static void for_each_slot(Placer *placer, void (*tidy)(Placer *placer)) {
    uint32_t count = placer->function->spill_slots.count;
    for (placer->slot = 0;
         placer->slot < count && keep_going(placer->function, "allocate", placer->slot, count);
         placer->slot++)
        if (placer->tidier->uses[placer->slot].original)
            tidy(placer);
}

void tidy_stores(Tidier *tidier) {
    Function *function = tidier->function;
    Placer placer = {tidier, function,
                     .blocks = ARENA_NEW(tidier->arena, StoreBlock,
                                         function->spill_slots.count ? function->blocks.count : 0)};
    for_each_slot(&placer, remove_repeated_stores);
    remove_unread_moves(tidier);
    for_each_slot(&placer, remove_unread_stores);
    for_each_slot(&placer, move_stores);
    remove_unread_moves(tidier);
    gather_slot_uses(tidier);
    vector_free(&placer.sites, &placer.pending);
    cut_free(&placer.cut);
}
