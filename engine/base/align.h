// Lining up two sequences, as diff does.
#pragma once

#include "engine/base/vector.h"

// Appends each matched index of `left` followed by its index in `right`, rising. The match is a
// longest one unless the two differ in hundreds of places, when time matters more.
void align_sequences(const Numbers *left, const Numbers *right, Numbers *matches);
