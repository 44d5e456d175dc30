// The commands. Their tables serve the prompt, -c, keys, clicks, completion and help.
#pragma once

#include "tui/views/view.h"

extern const Catalogue catalogue;

// NULL past the last.
const Command *command_at(uint32_t index);
// By its name, or a beginning that fits no other.
const Command *command_named(const char *name, size_t length, Error *error);
// Whether it may be run with an argument, or with none.
bool command_accepts(const Command *command, bool has_argument, Error *error);
bool command_run(Session *session, const char *line, Error *error);

// Shows the view; with no screen, that is to print it. Always true.
bool present(Session *session, const View *view);
// The same, less the search, which might hide the answer.
bool present_answer(Session *session, const View *view);
