// The defs of a physical register that reach a line.
#pragma once

#include "tui/views/view.h"

void reaching_ask(Session *session, uint32_t reg, uint32_t position);
