// Naming a line of the code in a view that is not the code.
#pragma once

#include "tui/session/session.h"

// Its slot index, which a click follows.
void add_slot_link(Line *line, const Snapshot *snapshot, uint32_t position);
// "96 in loop: t = a % b", or for a label "the top of loop".
void add_place(Line *line, const Scene *scene, uint32_t position);
