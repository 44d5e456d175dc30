// The commands. Their one table serves the prompt, -c, keys, clicks, completion and help.
#pragma once

#include "tui/views/view.h"

typedef struct Command {
    const char *name;
    const char *arguments; // as help shows them; in brackets if optional; NULL if there are none
    const char *summary;
    Shows needs;
    // The argument is the rest of the line, trimmed; it may be empty.
    bool (*run)(Session *session, const char *argument, Error *error);
    // Lists what the argument may be. NULL: nothing to offer.
    void (*complete)(Session *session, Strings *words);
    bool takes_file;
    // For one that takes more after its file: lists what may follow `typed`, the argument up to the
    // word being completed. False if that is still the file's name.
    bool (*complete_rest)(Session *session, const char *typed, Strings *words);
} Command;

// NULL past the last.
const Command *command_at(uint32_t index);
// By its name, or a beginning that fits no other.
const Command *command_named(const char *name, size_t length, Error *error);
// Whether it may be run with an argument, or with none.
bool command_accepts(const Command *command, bool has_argument, Error *error);
bool command_run(Session *session, const char *line, Error *error);

typedef struct Binding {
    const char *keys; // their names, with a space between
    const char *command;
    const char *label;   // for help, if not the keys
    const char *meaning; // NULL if an earlier row's covers it
} Binding;

// Ends with a zeroed row.
extern const Binding bindings[];

// What the key does unless the settings say otherwise (see keys.h); NULL for nothing.
const char *command_for_key(const char *key);

// For the commands that answer a question about the code. The first fails during a quiz; the
// second drops the search and presents the view, and is always true.
bool may_answer(const Session *session, Error *error);
bool present_answer(Session *session, const View *view);
