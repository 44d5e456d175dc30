// A saved trace, as an export.
#include "db/saved/saved.h"
#include "tui/export/export.h"
#include "tui/session/saved.h"

static bool write_saved(Session *session, const Request *request, FILE *file, Error *error) {
    (void)request;
    return session_write_saved(session, file, error);
}

const Exporter saved_exporter = {
    .extension = SAVED_EXTENSION, .span = SPAN_WHOLE, .write = write_saved};
