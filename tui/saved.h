// Between a session and what is stored: saved traces, queries, and bookmarks not yet saved.
#pragma once

#include "db/sql/query.h"
#include "tui/session.h"

// By its extension, unless --format named a format.
bool is_saved_trace(const char *file, const char *format);

// As session_open_file(). Another function than the saved one is run anew from the kept input.
bool session_open_saved(Session *session, const char *file, const char *function, Error *error);
bool session_write_saved(Session *session, FILE *file, Error *error);

// Runs a query as if `step` were shown.
bool session_query(Session *session, uint32_t step, SqlQuery *query, Error *error);

// To be asked before the runs are closed. If that would lose bookmarks or notes it fails with a
// warning, unless the command before did so too.
bool session_may_close(Session *session, Error *error);
void session_note_saved(Session *session, const char *path);
