// The answer to `dominates`, and the dominator tree that it rests on.
#pragma once

#include "tui/views/view.h"

// As for find_dominance(). `above` may name the register that its line defines.
void dominates_ask(Session *session, Topic above, uint32_t below);
