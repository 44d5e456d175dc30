#include "engine/analysis/memory/ssa.h"

#include "engine/analysis/flow.h"
#include "engine/analysis/frontier.h"
#include "engine/ir/observer.h"
#include "engine/target/teaching.h"

const char *const access_kind_names[] = {"none", "use", "def", "phi", "placeholder"};

// Arguments travel apart from memory here, and printing does not touch it.
static AccessKind teaching_access(uint32_t operation) {
    switch (operation) {
    case DO_READ_CELL:
    case DO_PRINT_CELL:
    case DO_LOAD:
    case DO_RELOAD:
        return ACCESS_USE;
    case DO_WRITE_CELL:
    case DO_STORE:
    case DO_SPILL:
    case DO_ALLOCATE:
    case DO_FREE:
    case DO_CALL:
        return ACCESS_DEF;
    default:
        return ACCESS_NONE;
    }
}

AccessKind opcode_access(const Function *function, uint32_t opcode) {
    if (function->signature)
        return teaching_access(teaching_operation(function->target, opcode));
    uint32_t flags = function->target->opcodes.items[opcode].flags;
    bool fences =
        flags & OPCODE_SIDE_EFFECTS && !(flags & (OPCODE_TERMINATOR | OPCODE_LABEL | OPCODE_DEBUG));
    if (flags & (OPCODE_STORES | OPCODE_CALL) || fences || opcode == OP_INLINEASM ||
        opcode == OP_INLINEASM_BR)
        return ACCESS_DEF;
    return flags & OPCODE_LOADS ? ACCESS_USE : ACCESS_NONE;
}

Access *access_at(MemorySsa *ssa, uint32_t entry) {
    if (ssa->accesses.count < ssa->function->entries.count)
        vector_extend(&ssa->accesses, ssa->function->entries.count);
    return &ssa->accesses.items[entry];
}

// Changes

Access *memory_change(MemorySsa *ssa, uint32_t entry) {
    Reporter *reporter = ssa->function->reporter;
    if (reporter && ssa->function->memory == ssa)
        observer_note(&reporter->step.changes.accesses, &reporter->accesses, entry);
    return access_at(ssa, entry);
}

void memory_add(MemorySsa *ssa, uint32_t entry, AccessKind kind) {
    Access *access = memory_change(ssa, entry);
    access->kind = kind;
    access->number = makes_state(kind) ? ++ssa->last_number : 0;
    access->reads = NO_STATE;
}

void memory_link(MemorySsa *ssa, uint32_t entry, MemoryState state) {
    memory_change(ssa, entry)->reads = state;
    Access *read = access_at(ssa, state);
    vector_push(&read->users, entry);
}

PhiInput *memory_input(MemorySsa *ssa, const Block *block, const Block *from) {
    Access *phi = access_at(ssa, block->label->id);
    vector_each (PhiInput, input, &phi->inputs)
        if (input->from == from)
            return input;
    return NULL;
}

static void add_input(MemorySsa *ssa, const Block *block, Block *from, MemoryState state) {
    Access *phi = memory_change(ssa, block->label->id), *read = access_at(ssa, state);
    vector_push(&phi->inputs, (PhiInput){state, from});
    vector_push(&read->users, block->label->id);
}

void memory_set_input(MemorySsa *ssa, const Block *block, Block *from, MemoryState state) {
    PhiInput *input = memory_input(ssa, block, from);
    if (!input) {
        add_input(ssa, block, from, state);
        return;
    }
    input->state = state;
    memory_change(ssa, block->label->id);
    Access *read = access_at(ssa, state);
    vector_push(&read->users, block->label->id);
}

static bool replace_state(Access *user, MemoryState old, MemoryState heir) {
    bool found = user->reads == old;
    user->reads = found ? heir : user->reads;
    vector_each (PhiInput, input, &user->inputs) {
        found |= input->state == old;
        input->state = input->state == old ? heir : input->state;
    }
    return found;
}

void memory_remove(MemorySsa *ssa, uint32_t entry, MemoryState heir, Numbers *users) {
    Access *access = memory_change(ssa, entry), *inheriting = access_at(ssa, heir);
    Access removed = *access;
    *access = (Access){.number = removed.number, .reads = NO_STATE, .heir = heir};
    each_item (uint32_t, user, &removed.users) {
        if (!replace_state(access_at(ssa, user), entry, heir))
            continue;
        memory_change(ssa, user);
        vector_push(&inheriting->users, user);
        vector_push(users, user);
    }
    vector_free(&removed.inputs, &removed.users);
}

MemoryState memory_state_within(MemorySsa *ssa, const Instruction *entry) {
    for (; !makes_state(access_at(ssa, entry->id)->kind); entry = entry->previous)
        if (entry->opcode == OP_NONE)
            return NO_STATE;
    return entry->id;
}

// Building

static void place_phis(MemorySsa *ssa) {
    OWNED Blocks writing = {0}, joins = {0};
    each_block (block, ssa->function)
        if (memory_state_within(ssa, block->end->previous) != NO_STATE)
            vector_push(&writing, block);
    iterated_frontier(ssa->function, &writing, &joins);
    each_item (Block *, join, &joins)
        access_at(ssa, join->label->id)->kind = ACCESS_PHI;
}

// Returns the state that leaves the block.
static MemoryState link_block(MemorySsa *ssa, const Block *block, MemoryState state) {
    for (const Instruction *entry = block->label; entry != block->end; entry = entry->next) {
        AccessKind kind = access_at(ssa, entry->id)->kind;
        if (kind == ACCESS_USE || kind == ACCESS_DEF)
            memory_link(ssa, entry->id, state);
        state = makes_state(kind) ? entry->id : state;
    }
    return state;
}

void memory_ssa_build(MemorySsa *ssa) {
    Function *function = ssa->function;
    const Flow *flow = flow_of(function);
    place_phis(ssa);
    each_entry (entry, function) {
        AccessKind kind = access_at(ssa, entry->id)->kind;
        if (kind)
            memory_add(ssa, entry->id, kind);
        if (kind && !is_reached(flow, entry->block))
            memory_link(ssa, entry->id, LIVE_ON_ENTRY);
    }
    OWNED MemoryState *leaving = memory_allocate(function->blocks.count, sizeof *leaving);
    each_item (Block *, block, &flow->order) {
        const Block *above = flow->dominator.items[block->id];
        leaving[block->id] = link_block(ssa, block, above ? leaving[above->id] : LIVE_ON_ENTRY);
    }
    each_block (block, function)
        vector_each (const Edge, edge, &block->successors)
            if (is_reached(flow, block) && access_at(ssa, edge->block->label->id)->kind)
                add_input(ssa, edge->block, block, leaving[block->id]);
}

void memory_ssa_free(MemorySsa *ssa) {
    vector_each (Access, access, &ssa->accesses) {
        vector_free(&access->inputs, &access->users);
    }
    vector_free(&ssa->accesses);
}
