// What keys are called in the bindings and the settings: "q", "right", "^F", "alt-x", "wheel-up".
#pragma once

#include "engine/base/text.h"

enum { ESCAPE = 27 };

// By ncurses' code. Adds nothing for a key that has no name.
void key_add_name(Text *name, int code, bool with_alt);

bool key_exists(const char *name);
// Such as ^C, which is a signal, and ^I, which is tab.
bool key_is_reserved(const char *name);
