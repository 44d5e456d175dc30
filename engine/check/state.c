#include "engine/check/state.h"

#include <string.h>

void state_open(State *state, const Storage *storage) {
    *state = (State){.storage = storage,
                     .cells = memory_allocate(storage->owners.count, sizeof(CellState))};
}

void state_free(State *state) {
    free(state->cells);
    vector_free(&state->facts);
    vector_free(&state->written);
    vector_free(&state->first_holder);
    vector_free(&state->staged);
    vector_free(&state->scratch);
}

static void copy_facts(Facts *to, const Facts *from) {
    vector_reserve(to, from->count);
    to->count = from->count;
    if (from->count)
        memcpy(to->items, from->items, from->count * sizeof(Fact));
}

// The facts are copied, since a block that loops to itself changes its own.
void state_enter(State *state, const Facts *facts) {
    copy_facts(&state->facts, facts);
    state->visit++;
    state->next_token = state->storage->owners.count;
    state->written.count = 0;
    for (uint32_t index = facts->count; index-- > 0;)
        state->cells[facts->items[index].name].first_fact = index;
}

// The next fact about the value that a name had at the top, or NULL.
static const Fact *fact_about(const State *state, Token token, const Fact *previous) {
    if (token >= state->storage->owners.count)
        return NULL;
    size_t index =
        previous ? (size_t)(previous - state->facts.items) + 1 : state->cells[token].first_fact;
    return index < state->facts.count && state->facts.items[index].name == token
               ? &state->facts.items[index]
               : NULL;
}

bool state_undefined(const State *state, Cell name) {
    Token token = state_token(state, name);
    const Fact *fact = fact_about(state, token, NULL);
    return token == ANY_VALUE || (fact && fact->place == ANY_VALUE);
}

bool state_holds(const State *state, Cell name, Cell place) {
    Token wanted = state_token(state, name), held = state_token(state, place);
    if (wanted == held || wanted == ANY_VALUE)
        return true;
    for (const Fact *fact = NULL; (fact = fact_about(state, wanted, fact));)
        if (fact->place == held || fact->place == ANY_VALUE)
            return true;
    return false;
}

// Returns the token that was there.
static Token write_cell(State *state, Write write) {
    CellKind kind = state->storage->owners.items[write.cell].kind;
    CellState *cell = &state->cells[write.cell];
    Token old = state_token(state, write.cell);
    if (kind == CELL_CONSTANT)
        return old;
    if (cell->visit != state->visit) {
        *cell = (CellState){.visit = state->visit, .first_fact = cell->first_fact};
        if (kind != CELL_NAME)
            vector_push(&state->written, write.cell);
    }
    cell->token = kind == CELL_NAME && write.token == NO_VALUE ? ANY_VALUE : write.token;
    return old;
}

void state_commit(State *state, const Instruction *writer) {
    vector_each (const Write, write, &state->staged) {
        write_cell(state, *write);
        state->cells[write->cell].writer = writer;
    }
    state->staged.count = 0;
}

static void add_holders(State *state, Cell name, Token token) {
    const Storage *storage = state->storage;
    if (token < storage->owners.count && storage->owners.items[token].kind != CELL_NAME &&
        state->cells[token].visit != state->visit)
        vector_push(&state->scratch, (Fact){name, token});
    for (Cell place = state->first_holder.items[token]; place;
         place = state->cells[place].next_holder)
        vector_push(&state->scratch, (Fact){name, place});
}

static void add_all_facts(State *state, Cell name) {
    if (state_undefined(state, name)) {
        vector_push(&state->scratch, (Fact){name, ANY_VALUE});
        return;
    }
    Token token = state_token(state, name);
    add_holders(state, name, token);
    for (const Fact *fact = NULL; (fact = fact_about(state, token, fact));)
        add_holders(state, name, fact->place);
}

static bool narrow_facts(State *state, const Facts *facts) {
    bool changed = false;
    vector_each (const Fact, fact, facts) {
        bool holds = fact->place == ANY_VALUE ? state_undefined(state, fact->name)
                                              : state_holds(state, fact->name, fact->place);
        if (holds)
            vector_push(&state->scratch, *fact);
        else if (fact->place == ANY_VALUE)
            add_all_facts(state, fact->name);
        changed |= !holds;
    }
    return changed;
}

bool state_meet(State *state, const Numbers *needed, bool first, Facts *facts) {
    vector_each (Write, write, &state->staged)
        write->token = write_cell(state, *write);
    vector_extend(&state->first_holder, state->next_token);
    vector_each (const Cell, place, &state->written) {
        CellState *cell = &state->cells[*place];
        cell->next_holder = state->first_holder.items[cell->token];
        state->first_holder.items[cell->token] = *place;
    }

    state->scratch.count = 0;
    if (first)
        vector_each (const Cell, name, needed)
            add_all_facts(state, *name);
    bool changed = first || narrow_facts(state, facts);
    if (changed)
        copy_facts(facts, &state->scratch);

    vector_each (const Cell, place, &state->written)
        state->first_holder.items[state->cells[*place].token] = 0;
    while (state->staged.count)
        write_cell(state, vector_pop(&state->staged));
    return changed;
}
