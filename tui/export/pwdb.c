// A saved trace, as an export.
#include "db/saved/saved.h"
#include "tui/export/export.h"
#include "tui/session/saved.h"

static bool write_saved(Scene *scene, const Request *request, FILE *file, Error *error) {
    (void)request;
    return scene_write_saved(scene, file, error);
}

const Exporter saved_exporter = {
    .extension = SAVED_EXTENSION, .span = SPAN_WHOLE, .write = write_saved};
