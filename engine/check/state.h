// What is known at one point: which places hold the values of which names.
//
// At the top of a block that is a list of facts. Within the block each cell has a value, so that a
// move costs nothing but copying numbers: a cell's value starts as its own number, meaning
// "what it had at the top", and an instruction's results get numbers past the last cell.
#pragma once

#include "engine/check/cells.h"

typedef uint32_t Token;

// On every path here, the name is undefined or the place holds its value. A place of ANY_VALUE
// says that it is undefined on all of them.
typedef struct Fact {
    Cell name, place;
} Fact;

typedef VECTOR(Fact) Facts; // in order of names

typedef struct CellState {
    Token token;
    uint32_t visit;      // the token counts only if this is the current visit
    uint32_t first_fact; // may be stale
    Cell next_holder;
    const Instruction *writer;
} CellState;

typedef struct Write {
    Cell cell;
    Token token;
} Write;

typedef struct State {
    const Storage *storage;
    Facts facts;
    CellState *cells;
    uint32_t visit;
    Token next_token;
    Numbers written;      // the places that this visit has changed
    Numbers first_holder; // by token, during state_meet()
    VECTOR(Write) staged;
    Facts scratch;
} State;

void state_open(State *state, const Storage *storage);
void state_free(State *state);
void state_enter(State *state, const Facts *facts);

static inline Token state_token(const State *state, Cell cell) {
    return state->cells[cell].visit == state->visit ? state->cells[cell].token : cell;
}

// The instruction of this block that last wrote the cell, or NULL.
static inline const Instruction *state_writer(const State *state, Cell cell) {
    return state->cells[cell].visit == state->visit ? state->cells[cell].writer : NULL;
}

bool state_undefined(const State *state, Cell name);
bool state_holds(const State *state, Cell name, Cell place);

// Writes wait until they are committed, so that an instruction reads all before it writes any.
// NO_VALUE leaves a name undefined.
static inline void state_stage(State *state, Cell cell, Token token) {
    vector_push(&state->staged, (Write){cell, token});
}
void state_commit(State *state, const Instruction *writer);

// Carries the state along an edge, with the staged writes done for that edge alone. `facts` keeps
// only what holds here too, or if this is the `first` edge, gets all that does. True if it changed.
bool state_meet(State *state, const Numbers *needed, bool first, Facts *facts);
