// What is known at one point: which places hold the values of which names.
//
// At the top of a region that is a list of facts. Within it each cell has a token for its value, so
// that a move costs nothing but copying numbers: a cell's token starts as its own number, meaning
// "what it had at the top", and an instruction's results get numbers past the last cell.
#pragma once

#include "engine/check/needed.h"

typedef uint32_t Token;

// On every path here, the name is undefined or the place holds its value. A place of ANY_VALUE
// says that it is undefined on all of them. Either may be a constant.
typedef struct Fact {
    Cell name, place;
} Fact;

typedef VECTOR(Fact) Facts; // in order of names

// Many names and many places may have one constant, so each is listed with that, not with the rest.
typedef struct Knowledge {
    bool reached;
    Facts values;
    Keys constants; // sorted: a constant, then in the low half a place that holds it
} Knowledge;

typedef struct CellState {
    uint32_t first_fact;  // may be stale
    uint32_t meeting;     // the last in which it was needed
    uint32_t last_listed; // may be stale
    Cell next_holder;
    Cell first_led; // see state_leader()
} CellState;

typedef struct Write {
    Cell cell;
    Token token;
    Cell source; // if it is a copy of a cell
} Write;

// A write that has been made.
typedef struct PastWrite {
    Write write;
    Token old;
    const CodeAction *writer;
} PastWrite;

typedef VECTOR(PastWrite) PastWrites;

typedef struct State {
    const Storage *storage;
    Facts facts;
    uint32_t cell_count;
    Token *tokens;  // by cell
    uint8_t *marks; // likewise
    CellState *cells;
    uint32_t meeting;
    Token next_token;
    Numbers written_names, written_places; // since the region's top
    Numbers holders, first_holder;         // during state_meet(); the latter by token
    VECTOR(Write) staged;
    PastWrites *history; // where the visit's writes are listed, or NULL
    Facts found;         // during state_meet(): those that hold so far
    Keys dropped;        // likewise: the constants that no longer do
    uint64_t effort;     // facts handled so far
} State;

void state_open(State *state, const Storage *storage);
void state_free(State *state);
void state_enter(State *state, const Knowledge *known);

static inline Token state_token(const State *state, Cell cell) {
    return state->tokens[cell];
}

static inline Token state_new_tokens(State *state, uint32_t count) {
    return (state->next_token += count) - count;
}

// Where the facts about the value that a name had at the top begin, if there are any.
static inline const Fact *first_fact(const State *state, Token token) {
    uint32_t index = token < state->cell_count ? state->cells[token].first_fact : UINT32_MAX;
    return &state->facts.items[MINIMUM(index, state->facts.count)];
}

#define each_fact(fact, state, token)                                                              \
    for (const Fact *fact = first_fact(state, token); (fact)->name == (token); (fact)++)

// Whether a place with the token `held` has the value of a name with the token `wanted`.
static inline bool state_gives(const State *state, Token held, Token wanted) {
    if (wanted == held || wanted == ANY_VALUE)
        return true;
    each_fact (fact, state, wanted)
        if (fact->place == held || fact->place == ANY_VALUE)
            return true;
    return false;
}

static inline bool state_undefined(const State *state, Token token) {
    return state_gives(state, ANY_VALUE, token);
}

static inline bool state_holds(const State *state, Cell name, Cell place) {
    return state_gives(state, state_token(state, place), state_token(state, name));
}

// A token that is the same for names which the same places hold, as far as that is quick to tell.
// One place in common is not enough: where a name is undefined, any place passes for holding it.
Token state_leader(State *state, Token token);

// Writes wait until they are committed, so that an instruction reads all before it writes any.
// NO_VALUE leaves a name undefined.
static inline void state_stage(State *state, Cell cell, Token token) {
    vector_push(&state->staged, (Write){cell, token, NO_VALUE});
}
static inline void state_stage_copy(State *state, Cell cell, Cell source) {
    vector_push(&state->staged, (Write){cell, state_token(state, source), source});
}
// Makes room for so many writes, which the caller must fill in.
static inline Write *state_stage_many(State *state, uint32_t count) {
    vector_reserve(&state->staged, state->staged.count + count);
    return state->staged.items + (state->staged.count += count) - count;
}
void state_commit(State *state, const CodeAction *writer);

// Carries the state along an edge, with the staged writes done for that edge alone. `known` keeps
// only what holds here too, or if this is its first edge, gets all that does. True if it changed.
bool state_meet(State *state, const CellSet *const needed[SIDE_COUNT], Knowledge *known);
void knowledge_free(Knowledge *known);
