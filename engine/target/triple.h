// LLVM's triples, such as arm64-apple-macos: an architecture, then the system that the code is for.
#pragma once

#include <stdbool.h>

// Whether one description serves both, as it does for arm64 and aarch64.
bool target_same_architecture(const char *triple, const char *other);
// The text of the built-in description for this name or triple, or NULL.
const char *target_built_in_text(const char *name);
// Whether a built-in description serves this name or triple.
bool target_is_built_in(const char *name);
// Whether this is a built-in target's architecture with a system after it. It may be NULL.
bool target_is_triple(const char *name);
