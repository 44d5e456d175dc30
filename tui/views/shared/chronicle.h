// What is known of a run as a whole.
#pragma once

#include "db/query/why/chronicle.h"
#include "tui/views/view.h"

// The shown run's, built when it is first wanted.
const Chronicle *scene_chronicle(const Scene *scene);
