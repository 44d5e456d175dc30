#include "engine/check/state.h"

enum { MARK_NAME = 1, MARK_CONSTANT = 2, MARK_FOLLOWED = 4, MARK_WRITTEN = 8 };

void state_open(State *state, const Storage *storage) {
    uint32_t count = storage->owners.count;
    *state = (State){.storage = storage,
                     .cell_count = count,
                     .tokens = memory_resize(NULL, count, sizeof(Token)),
                     .marks = memory_resize(NULL, count, sizeof(uint8_t)),
                     .cells = memory_allocate(count, sizeof(CellState))};
    vector_reserve(&state->written_names, count);
    vector_reserve(&state->written_places, count);
    vector_reserve(&state->staged, MOST_CELLS);
    for (Cell cell = 0; cell < count; cell++) {
        CellKind kind = cell_kind(storage, cell);
        state->tokens[cell] = cell;
        state->marks[cell] = (kind == CELL_NAME ? MARK_NAME : 0) |
                             (kind == CELL_CONSTANT ? MARK_CONSTANT : 0) |
                             (is_followed(storage, cell) ? MARK_FOLLOWED : 0);
    }
}

void state_free(State *state) {
    free(state->tokens);
    free(state->marks);
    free(state->cells);
    vector_free(&state->facts, &state->written_names, &state->written_places, &state->holders,
                &state->first_holder, &state->staged, &state->found, &state->dropped);
}

void knowledge_free(Knowledge *known) {
    vector_free(&known->values, &known->constants);
    known->reached = false;
}

static void copy_facts(Facts *to, const Facts *from) {
    vector_reserve(to, from->count);
    to->count = from->count;
    if (from->count)
        memcpy(to->items, from->items, from->count * sizeof(Fact));
}

static bool is_constant(const State *state, Token token) {
    return token < state->cell_count && state->marks[token] & MARK_CONSTANT;
}

// Returns the token that was there.
static inline Token write_cell(State *state, Cell cell, Token token) {
    Token old = state->tokens[cell];
    uint8_t marks = state->marks[cell];
    if (!(marks & MARK_WRITTEN)) {
        if (marks & MARK_CONSTANT)
            return old;
        Numbers *written = marks & MARK_NAME ? &state->written_names : &state->written_places;
        written->items[written->count++] = cell;
        state->marks[cell] = marks | MARK_WRITTEN;
    }
    state->tokens[cell] = token == NO_VALUE && marks & MARK_NAME ? ANY_VALUE : token;
    return old;
}

static void undo_writes(State *state, Numbers *written) {
    Token *tokens = state->tokens;
    uint8_t *marks = state->marks;
    for (const Cell *cell = written->items, *end = cell + written->count; cell < end; cell++) {
        tokens[*cell] = *cell;
        marks[*cell] &= (uint8_t)~MARK_WRITTEN;
    }
    written->count = 0;
}

// The facts are copied, since a region that loops to itself changes its own. One about no name
// follows them, to end any search.
void state_enter(State *state, const Knowledge *known) {
    vector_reserve(&state->facts, known->values.count + 1);
    copy_facts(&state->facts, &known->values);
    undo_writes(state, &state->written_names);
    undo_writes(state, &state->written_places);
    state->next_token = state->cell_count;
    state->effort += known->values.count;
    if (state->history)
        state->history->count = 0;
    each_item (uint64_t, key, &known->constants)
        write_cell(state, (Cell)key, (Token)(key >> 32));
    Fact *facts = state->facts.items;
    for (uint32_t index = state->facts.count; index-- > 0;) {
        state->cells[facts[index].name].first_fact = index;
        facts[index].place = state_token(state, facts[index].place);
        state->cells[facts[index].place].first_led = NO_VALUE;
    }
    facts[state->facts.count] = (Fact){.name = UINT32_MAX};
}

static bool have_same_places(const State *state, Cell name, Cell other) {
    const Fact *others = first_fact(state, other);
    each_fact (fact, state, name) {
        if (others->name != other || others->place != fact->place)
            return false;
        others++;
    }
    return others->name != other;
}

// A name with one place goes by that. One with several is compared with the first name asked about
// that has the same first place.
Token state_leader(State *state, Token token) {
    const Fact *fact = first_fact(state, token);
    if (fact->name != token)
        return token;
    if (fact[1].name != token)
        return fact->place;
    Cell *first = &state->cells[fact->place].first_led;
    *first = *first ? *first : token;
    return *first == token || have_same_places(state, token, *first) ? *first : token;
}

void state_commit(State *state, const CodeAction *writer) {
    const Write *write = state->staged.items, *end = write + state->staged.count;
    for (; state->history && write < end; write++) {
        Token old = write_cell(state, write->cell, write->token);
        vector_push(state->history, (PastWrite){*write, old, writer});
    }
    for (; write < end; write++)
        write_cell(state, write->cell, write->token);
    state->staged.count = 0;
}

static inline bool is_needed(const State *state, Cell place) {
    return !(state->marks[place] & MARK_FOLLOWED) || state->cells[place].meeting == state->meeting;
}

// One name's facts are listed together, so a place that has just been listed may be a repeat.
static inline void add_fact(State *state, Cell name, Cell place) {
    uint32_t *last = &state->cells[place].last_listed;
    const Facts *facts = &state->found;
    if (*last < facts->count && facts->items[*last].name == name &&
        facts->items[*last].place == place)
        return;
    *last = facts->count;
    vector_push(&state->found, (Fact){name, place});
}

static inline void add_holders(State *state, Cell name, Token token) {
    if (token < state->cell_count && !(state->marks[token] & (MARK_NAME | MARK_WRITTEN)) &&
        is_needed(state, token))
        add_fact(state, name, token);
    for (Cell place = state->first_holder.items[token]; place;
         place = state->cells[place].next_holder)
        add_fact(state, name, place);
}

static void add_all_facts(State *state, Cell name) {
    Token token = state_token(state, name);
    if (state_undefined(state, token)) {
        add_fact(state, name, ANY_VALUE);
        return;
    }
    add_holders(state, name, token);
    each_fact (fact, state, token)
        add_holders(state, name, fact->place);
}

// Writes the facts that a name has through one token, on a region's first edge, and returns their
// end. Its earlier ones begin at `first`. Only a constant can come twice, since a place has one
// token.
static inline Fact *learn_token(const State *state, Cell name, Token token, const Fact *first,
                                Fact *next) {
    uint8_t marks = token < state->cell_count ? state->marks[token] : MARK_WRITTEN;
    for (; marks & MARK_CONSTANT && first < next; first++)
        if (first->place == token)
            return next;
    if (!(marks & (MARK_NAME | MARK_WRITTEN)) && is_needed(state, token))
        *next++ = (Fact){name, token};
    // The places that hold a constant are listed with the constant.
    if (marks & MARK_CONSTANT)
        return next;
    for (Cell place = state->first_holder.items[token]; place;
         place = state->cells[place].next_holder)
        *next++ = (Fact){name, place};
    return next;
}

static inline Fact *learn_name(const State *state, Cell name, Fact *first) {
    Token token = state_token(state, name);
    Fact *next = learn_token(state, name, token, first, first);
    bool undefined = token == ANY_VALUE;
    each_fact (fact, state, token) {
        undefined |= fact->place == ANY_VALUE;
        if (!undefined)
            next = learn_token(state, name, fact->place, first, next);
    }
    if (!undefined)
        return next;
    *first = (Fact){name, ANY_VALUE};
    return first + 1;
}

static void learn(State *state, const CellSet *names, Knowledge *known) {
    Facts *found = &state->found;
    size_t most_of_one = (size_t)state->facts.count + state->holders.count + 1, count = 0;
    each_cell (name, names) {
        vector_reserve(found, count + most_of_one);
        count = (size_t)(learn_name(state, (Cell)name, found->items + count) - found->items);
    }
    found->count = (uint32_t)count;
    vector_each (const Cell, place, &state->holders)
        if (is_constant(state, state->tokens[*place]))
            vector_push(&known->constants, (uint64_t)state->tokens[*place] << 32 | *place);
    keys_sort(&known->constants);
    known->reached = true;
}

// A name and a place that had one constant on the other paths may agree on this one too.
static void add_former_holders(State *state, const Fact *fact) {
    const Keys *dropped = &state->dropped;
    for (uint32_t at = keys_below(dropped, (uint64_t)fact->place << 32);
         at < dropped->count && dropped->items[at] >> 32 == fact->place; at++)
        if (state_holds(state, fact->name, (Cell)dropped->items[at]))
            add_fact(state, fact->name, (Cell)dropped->items[at]);
}

// How many of the first facts still hold.
static uint32_t count_holding(const State *state, const Facts *facts) {
    uint32_t count = 0;
    while (count < facts->count &&
           state_holds(state, facts->items[count].name, facts->items[count].place))
        count++;
    return count;
}

static bool narrow(State *state, Knowledge *known) {
    uint32_t kept = 0;
    state->dropped.count = 0;
    each_item (uint64_t, key, &known->constants) {
        if (state_token(state, (Cell)key) == key >> 32)
            known->constants.items[kept++] = key;
        else
            vector_push(&state->dropped, key);
    }
    known->constants.count = kept;
    bool changed = state->dropped.count;
    const Fact *fact = known->values.items, *end = fact + known->values.count;
    if (!changed && count_holding(state, &known->values) == known->values.count) {
        state->effort += known->values.count;
        return false;
    }
    for (; fact < end; fact++) {
        bool survives = state_holds(state, fact->name, fact->place);
        if (survives)
            add_fact(state, fact->name, fact->place);
        else if (fact->place == ANY_VALUE)
            add_all_facts(state, fact->name);
        if (state->dropped.count && is_constant(state, fact->place))
            add_former_holders(state, fact);
        changed |= !survives;
    }
    return changed;
}

// Chains the needed places that have been written, by their tokens.
static void list_holders(State *state, const CellSet *places) {
    state->meeting++;
    each_cell (place, places)
        state->cells[place].meeting = state->meeting;
    vector_extend(&state->first_holder, state->next_token);
    vector_reserve(&state->holders, state->written_places.count);
    const Cell *written = state->written_places.items;
    uint32_t count = 0;
    for (uint32_t index = 0, end = state->written_places.count; index < end; index++) {
        Cell place = written[index];
        Token token = state->tokens[place];
        if (token == NO_VALUE || !is_needed(state, place))
            continue;
        state->cells[place].next_holder = state->first_holder.items[token];
        state->first_holder.items[token] = state->holders.items[count++] = place;
    }
    state->holders.count = count;
}

bool state_meet(State *state, const CellSet *const needed[SIDE_COUNT], Knowledge *known) {
    vector_each (Write, write, &state->staged)
        write->token = write_cell(state, write->cell, write->token);
    list_holders(state, needed[SIDE_AFTER]);

    state->found.count = 0;
    bool changed = !known->reached || narrow(state, known);
    if (!known->reached)
        learn(state, needed[SIDE_BEFORE], known);
    if (changed)
        copy_facts(&known->values, &state->found);
    state->effort += state->found.count;

    vector_each (const Cell, place, &state->holders)
        state->first_holder.items[state->tokens[*place]] = 0;
    while (state->staged.count) {
        Write undone = vector_pop(&state->staged);
        write_cell(state, undone.cell, undone.token);
    }
    return changed;
}
