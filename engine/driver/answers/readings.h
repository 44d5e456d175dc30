// Textbook code may leave open which input is which argument, and may mean its `live-in:` and
// `live-out:` as sets. A guess at that must not become a fault, so each reading is tried.
#pragma once

#include "engine/driver/answers/answer.h"

// Judges `checked->after` as it was read.
void check_code(const AllocatedAnswer *answer, CheckedFunction *checked);
// Reads `checked->after` and judges it, in the kindest reading. Its routine stays in that reading,
// so that a trace of it agrees with the verdict. False if it cannot be read, or on a cancel.
bool check_textbook_code(const AllocatedAnswer *answer, const Progress *progress,
                         CheckedFunction *checked, Error *error);
