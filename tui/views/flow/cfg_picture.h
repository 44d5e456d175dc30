// The flow graph for a pen: each block's code in a box, under its in set and over its out set.
#pragma once

#include "tui/views/view.h"

// Empty if the function has too many blocks for a page.
Picture cfg_picture(const Scene *scene);
