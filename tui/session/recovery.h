// Keeps unsaved work in a file, brought up to date after each command. However the program ends,
// nothing is left to be done then.
#pragma once

#include "tui/session/session.h"

// For the interface, after each command. If another input has been opened, it also offers what
// an earlier passwalk left unsaved there.
void recovery_update(Session *session);
// Before the runs are closed. What was restored to them and not saved goes back on offer.
void recovery_leave_function(Session *session);
// After that. Leaves the file, if there is one, to be offered next time.
void recovery_end(Session *session);

// Adds the work that is on offer to what is open; or deletes it, if it is not wanted.
bool recovery_take(Session *session, bool wanted, Error *error);
