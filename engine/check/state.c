#include "engine/check/state.h"

#include "engine/check/needed.h"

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
    vector_free(&state->dropped);
}

void knowledge_free(Knowledge *known) {
    vector_free(&known->values);
    vector_free(&known->constants);
    known->reached = false;
}

static void copy_facts(Facts *to, const Facts *from) {
    vector_reserve(to, from->count);
    to->count = from->count;
    if (from->count)
        memcpy(to->items, from->items, from->count * sizeof(Fact));
}

static bool is_constant(const State *state, Token token) {
    return token < state->storage->owners.count &&
           cell_kind(state->storage, token) == CELL_CONSTANT;
}

// Returns the token that was there.
static inline Token write_cell(State *state, Write write) {
    CellKind kind = cell_kind(state->storage, write.cell);
    CellState *cell = &state->cells[write.cell];
    Token old = state_token(state, write.cell);
    if (kind == CELL_CONSTANT)
        return old;
    if (cell->visit != state->visit && kind != CELL_NAME)
        vector_push(&state->written, write.cell);
    cell->visit = state->visit;
    cell->token = kind == CELL_NAME && write.token == NO_VALUE ? ANY_VALUE : write.token;
    return old;
}

// The facts are copied, since a region that loops to itself changes its own.
void state_enter(State *state, const Knowledge *known) {
    copy_facts(&state->facts, &known->values);
    state->visit++;
    state->next_token = state->storage->owners.count;
    state->written.count = 0;
    state->effort += known->values.count;
    if (state->history)
        state->history->count = 0;
    vector_each (const Fact, fact, &known->constants)
        write_cell(state, (Write){.cell = fact->place, .token = fact->name});
    for (uint32_t index = state->facts.count; index-- > 0;) {
        Fact *fact = &state->facts.items[index];
        state->cells[fact->name].first_fact = index;
        fact->place = state_token(state, fact->place);
    }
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

bool state_gives(const State *state, Token held, Token wanted) {
    if (wanted == held || wanted == ANY_VALUE)
        return true;
    for (const Fact *fact = NULL; (fact = fact_about(state, wanted, fact));)
        if (fact->place == held || fact->place == ANY_VALUE)
            return true;
    return false;
}

Token state_leader(const State *state, Token token) {
    Token leader = UINT32_MAX;
    for (const Fact *fact = NULL; (fact = fact_about(state, token, fact));)
        leader = MINIMUM(leader, fact->place);
    return leader == UINT32_MAX ? token : leader;
}

void state_commit(State *state, const CodeAction *writer) {
    vector_each (const Write, write, &state->staged) {
        Token old = write_cell(state, *write);
        if (state->history)
            vector_push(state->history, (PastWrite){*write, old, writer});
    }
    state->staged.count = 0;
}

static inline bool is_needed(const State *state, Cell place) {
    return state->cells[place].meeting == state->meeting || !is_followed(state->storage, place);
}

// One name's facts are listed together, so a place that has just been listed may be a repeat.
static inline void add_fact(State *state, Cell name, Cell place) {
    uint32_t *last = &state->cells[place].last_listed;
    const Facts *facts = &state->scratch;
    if (*last < facts->count && facts->items[*last].name == name &&
        facts->items[*last].place == place)
        return;
    *last = facts->count;
    vector_push(&state->scratch, (Fact){name, place});
}

// On the first edge, the places that hold a constant are listed with the constant.
static inline void add_holders(State *state, Cell name, Token token, bool first) {
    const Storage *storage = state->storage;
    if (token < storage->owners.count && cell_kind(storage, token) != CELL_NAME &&
        state->cells[token].visit != state->visit && is_needed(state, token))
        add_fact(state, name, token);
    if (first && is_constant(state, token))
        return;
    for (Cell place = state->first_holder.items[token]; place;
         place = state->cells[place].next_holder)
        add_fact(state, name, place);
}

static void add_all_facts(State *state, Cell name, bool first) {
    Token token = state_token(state, name);
    if (state_undefined(state, token)) {
        add_fact(state, name, ANY_VALUE);
        return;
    }
    add_holders(state, name, token, first);
    for (const Fact *fact = NULL; (fact = fact_about(state, token, fact));)
        add_holders(state, name, fact->place, first);
}

static int compare_facts(const void *left, const void *right) {
    const Fact *one = left, *other = right;
    return one->name != other->name ? COMPARE(one->name, other->name)
                                    : COMPARE(one->place, other->place);
}

static void learn(State *state, const Numbers *names, Knowledge *known) {
    vector_each (const Cell, name, names)
        add_all_facts(state, *name, true);
    vector_each (const Cell, place, &state->written)
        if (is_constant(state, state->cells[*place].token) && is_needed(state, *place))
            vector_push(&known->constants, (Fact){state->cells[*place].token, *place});
    vector_sort(&known->constants, compare_facts);
    known->reached = true;
}

// A name and a place that had one constant on the other paths may agree on this one too.
static void add_former_holders(State *state, const Fact *fact) {
    const Facts *dropped = &state->dropped;
    uint32_t low = 0;
    for (uint32_t high = dropped->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (dropped->items[middle].name < fact->place)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < dropped->count && dropped->items[low].name == fact->place; low++)
        if (state_holds(state, fact->name, dropped->items[low].place))
            add_fact(state, fact->name, dropped->items[low].place);
}

static bool narrow(State *state, Knowledge *known) {
    uint32_t kept = 0;
    state->dropped.count = 0;
    vector_each (const Fact, fact, &known->constants) {
        if (state_token(state, fact->place) == fact->name)
            known->constants.items[kept++] = *fact;
        else
            vector_push(&state->dropped, *fact);
    }
    known->constants.count = kept;
    bool changed = state->dropped.count;
    vector_each (const Fact, fact, &known->values) {
        bool holds = state_holds(state, fact->name, fact->place);
        if (holds)
            add_fact(state, fact->name, fact->place);
        else if (fact->place == ANY_VALUE)
            add_all_facts(state, fact->name, false);
        if (state->dropped.count && is_constant(state, fact->place))
            add_former_holders(state, fact);
        changed |= !holds;
    }
    return changed;
}

bool state_meet(State *state, const Numbers *const needed[SIDE_COUNT], Knowledge *known) {
    vector_each (Write, write, &state->staged)
        write->token = write_cell(state, *write);
    state->meeting++;
    vector_each (const Cell, place, needed[SIDE_AFTER])
        state->cells[*place].meeting = state->meeting;
    vector_extend(&state->first_holder, state->next_token);
    vector_each (const Cell, place, &state->written) {
        CellState *cell = &state->cells[*place];
        if (!is_needed(state, *place))
            continue;
        cell->next_holder = state->first_holder.items[cell->token];
        state->first_holder.items[cell->token] = *place;
    }

    state->scratch.count = 0;
    bool changed = !known->reached || narrow(state, known);
    if (!known->reached)
        learn(state, needed[SIDE_BEFORE], known);
    if (changed)
        copy_facts(&known->values, &state->scratch);
    state->effort += state->scratch.count;

    vector_each (const Cell, place, &state->written)
        state->first_holder.items[state->cells[*place].token] = 0;
    while (state->staged.count)
        write_cell(state, vector_pop(&state->staged));
    return changed;
}
