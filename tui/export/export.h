// Writes a trace, or a part of it, in the format that a file's extension names.
//
// To add a format, define its Exporter in a file of its own and add it to the table in export.c.
#pragma once

#include "tui/session/session.h"

// The user's choices, checked against the format and the trace.
typedef struct Request {
    const char *path;
    const struct Exporter *exporter;
    uint32_t from, to; // both are included
    bool narrowed;     // the user chose the steps
    const char *view;  // one that the format has; NULL if it has none
    bool view_chosen;  // by the user, and not for being on screen
    int width, height; // of the screen to draw, in cells; 0 unless the user chose
} Request;

// Which steps a format holds.
typedef enum StepSpan {
    SPAN_WHOLE,       // always all
    SPAN_RANGE,       // all, unless the user narrows them
    SPAN_STEP,        // one: the current step, or the one chosen, which for a pass is its last
    SPAN_END_OF_PASS, // likewise, but it must end a pass
} StepSpan;

typedef struct Exporter {
    const char *extension; // with its dot
    // For a format that people edit: how to write the seal, its last line. The second may be NULL.
    const char *comment, *comment_end;
    StepSpan span;
    uint32_t most_steps; // more would be absurd; 0 for no limit
    bool any_view;       // it takes every view, and by default the one on screen
    // Otherwise those that it takes, ending with NULL; the default is the one on screen if that is
    // among them, or else the first. NULL: it takes none.
    const char *const *views;
    bool takes_pictures; // it also takes every view that has a picture
    bool takes_size;
    // The scene is a copy of the user's, which it may take to any step and view. It need not look
    // for errors on the stream.
    bool (*write)(Scene *scene, const Request *request, FILE *file, Error *error);
} Exporter;

// NULL, with a usage error, if no format has the path's extension.
const Exporter *exporter_for(const char *path, Error *error);
void exporters_print_extensions(Text *text);

// The file is written whole or not at all, and only if export_may_replace() allows.
bool export_file(Session *session, const char *path, const ExportChoices *choices, Error *error);

// csv.c: one cell of text, quoted.
void csv_write_text(FILE *file, const char *text);

// overwrite.c

// Whether nothing is lost by replacing the file, which exists.
bool export_may_replace(const Session *session, const Exporter *exporter, const char *path,
                        Error *error);
// Writes the text, and after it a comment by which an export is told from one that has been edited.
void export_seal(const Exporter *exporter, const char *text, size_t length, FILE *file);

// request.c

// The name of each view that the format takes; NULL past the last.
const char *exporter_view(const Exporter *exporter, uint32_t index);
// Refuses what can be refused with no trace.
bool request_check(const Exporter *exporter, const ExportChoices *choices, Error *error);
// Fills in all but the path and the exporter.
bool request_resolve(Request *request, const Scene *scene, const ExportChoices *choices,
                     Error *error);
