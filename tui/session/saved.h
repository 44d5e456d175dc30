// Between a session and what is stored: saved traces, queries, and work not yet saved.
#pragma once

#include "db/query/sql/query.h"
#include "tui/session/session.h"

// By its extension, unless --format named a format.
bool is_saved_trace(const char *file, const char *format);

// As session_open_file(). Another function than the saved one is run anew from the kept input.
bool session_open_saved(Session *session, const char *file, const char *function, Error *error);
bool scene_write_saved(const Scene *scene, FILE *file, Error *error);

// Runs a query as if `step` were shown.
bool scene_query(const Scene *scene, uint32_t step, SqlQuery *query, Error *error);

// Adds the runs, and then their bookmarks and the breakpoints.
void session_add_work(const Session *session, Work *work);
// What closing the runs would lose, in a few words; NULL if nothing.
const char *session_unsaved(const Session *session);
// To be asked before the runs are closed. If that would lose something it fails with a
// warning, unless the command before did so too.
bool session_may_close(Session *session, Error *error);
// `path` is NULL if they were read from where they cannot be saved.
void session_note_saved(Session *session, const char *path);
