// Edits of .tac and Bril code that a user asks for, and the `memory-ssa` pass that makes them.
//
// A list of them is spelt with no spaces, as in "in:main,split-edge:loop:done,remove-store:body+2".
#pragma once

#include "engine/ir/function.h"

enum { MOST_EDIT_ARGUMENTS = 3 };

typedef struct Editor Editor;

typedef struct EditKind {
    const char *name;
    const char *arguments; // as help shows them; the last may be in brackets
    // It refuses before it changes anything. An argument that was left out is NULL.
    bool (*make)(Editor *editor, const char *const *arguments);
} EditKind;

// NULL past the last.
const EditKind *edit_kind_at(uint32_t index);
const EditKind *edit_kind_named(const char *name, Error *error);

// Builds memory SSA, for edits to keep up to date.
Editor *editor_new(Function *function, Error *error);
void editor_free(Editor *editor);
// Makes one edit, such as "split-edge:loop:done". If it is refused, nothing has changed.
bool editor_make(Editor *editor, const char *edit);
