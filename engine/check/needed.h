// Which of the input's cells may yet be read at the top of each block, after its PHIs.
//
// The proof keeps facts about these alone. A mistake here could only make it reject good code: of
// a name that it has no fact about, it assumes nothing.
#pragma once

#include "engine/check/cells.h"

// A list in rising order for each of the input's blocks, by id. The caller frees them all.
Numbers *find_needed(Storage *storage);
