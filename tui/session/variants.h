// The open source compiled in another way. A variant is written
//   [llvm | passwalk] [VERSION] [plain] [LLC-FLAG ...] [-- CLANG-FLAG ...]
#pragma once

#include "tui/session/session.h"

// Whether the words are one, and not a change to passwalk's own passes.
bool is_variant(const Scene *scene, const char *words);
// Adds a run of the open function, starting from how the shown run was compiled.
bool session_add_variant(Session *session, const char *words, Error *error);
// Fills in the workspace's comparison: every function, against a variant or another file.
bool session_compare_all(Session *session, const char *other, Error *error);
