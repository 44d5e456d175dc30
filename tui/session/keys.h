// The keys as the user's settings have changed them. Without settings, as in batch mode, they are
// those of `bindings`. There is one keyboard, so its state is this module's own.
#pragma once

#include "tui/session/session.h"

typedef struct Binding {
    const char *keys; // their names, with a space between
    const char *command;
    const char *label;   // for help, if not the keys
    const char *meaning; // NULL if an earlier row's covers it
} Binding;

// Ends with a zeroed row.
extern const Binding bindings[];

// What the key does unless the settings say otherwise; NULL for nothing.
const char *command_for_key(const char *key);

// With no command, the key does nothing. The strings are copied.
void keys_bind(const char *key, const char *command);
void keys_reset(void);

// What the settings bind, a key a row, with a NULL command if unbound; NULL past the last.
const Binding *keys_changed_at(uint32_t index);
// Whether the settings took one of the row's keys, or gave its command another.
bool keys_have_changed(const Binding *usual);

// NULL if the key does nothing.
const char *keys_command(const char *key);
// Adds every key that runs the command, the user's own first, with a space between.
void keys_list(Text *text, const char *command);

// `usual` is the first key of a row of `bindings`, as the screen shows it: "w" or "→". Adds the key
// that does its work now; false if none does.
bool keys_add_in_place_of(Text *text, const char *usual);
// Adds a sentence in which each {KEY} becomes that, or else the command to type.
void keys_add_sentence(Text *text, const char *sentence);
// The same, as the session's message.
void keys_say(Session *session, const char *sentence);
