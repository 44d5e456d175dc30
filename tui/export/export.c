#include "tui/export/export.h"

#include "db/query/jsonl.h"
#include "db/saved/saved.h"
#include "engine/base/exhaustion.h"
#include "engine/base/whole_file.h"
#include "tui/export/sheet.h"
#include "tui/session/saved.h"
#include "tui/views/view.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static bool write_jsonl(Scene *scene, const Request *request, FILE *file, Error *error) {
    return jsonl_write(scene->trace, request->from, request->to, file, scene->workspace->progress,
                       error);
}

static const Exporter jsonl_exporter = {
    .extension = ".jsonl", .span = SPAN_RANGE, .write = write_jsonl};

static bool write_saved(Scene *scene, const Request *request, FILE *file, Error *error) {
    (void)request;
    return scene_write_saved(scene, file, error);
}

static const Exporter saved_exporter = {
    .extension = SAVED_EXTENSION, .span = SPAN_WHOLE, .write = write_saved};

extern const Exporter svg_exporter, dot_exporter, beamer_exporter, cast_exporter, text_exporter,
    markdown_exporter, mir_exporter, tac_exporter, iloc_exporter, x86_exporter, html_exporter,
    csv_exporter;

static const Exporter *const exporters[] = {
    &svg_exporter,      &dot_exporter,   &beamer_exporter, &cast_exporter,  &text_exporter,
    &markdown_exporter, &mir_exporter,   &tac_exporter,    &iloc_exporter,  &x86_exporter,
    &html_exporter,     &saved_exporter, &csv_exporter,    &jsonl_exporter,
};

void exporters_print_extensions(Text *text) {
    for (uint32_t index = 0; index < COUNT_OF(exporters); index++)
        text_format(text, "%s%s", index ? ", " : "", exporters[index]->extension);
}

// For the formats that other programs make from ours; otherwise NULL.
static const char *way_to_convert(const char *extension) {
    static const char *const pictures[] = {".png", ".jpg", ".jpeg", ".eps"};
    if (!strcasecmp(extension, ".pdf"))
        return "export .tex and run pdflatex on it, or .svg and convert it with `rsvg-convert -f "
               "pdf`";
    for (uint32_t index = 0; index < COUNT_OF(pictures); index++)
        if (!strcasecmp(extension, pictures[index]))
            return "export .svg and convert it, as with rsvg-convert; for slides, export .tex";
    return NULL;
}

const Exporter *exporter_for(const char *path, Error *error) {
    const char *extension = strrchr(path, '.');
    for (uint32_t index = 0; extension && index < COUNT_OF(exporters); index++)
        if (!strcasecmp(extension, exporters[index]->extension))
            return exporters[index];
    OWNED Text known = {0};
    exporters_print_extensions(&known);
    if (extension && way_to_convert(extension))
        fail_usage(error, "passwalk does not write %s; %s", extension, way_to_convert(extension));
    else
        fail_usage(error, "the name '%s' does not tell a format to export; end it with %s", path,
                   known.bytes);
    return NULL;
}

typedef struct Job {
    Session *session;
    Request request;
} Job;

static bool write_contents(const Request *request, Scene *scene, FILE *file, Error *error) {
    const Exporter *exporter = request->exporter;
    if (!exporter->comment)
        return exporter->write(scene, request, file, error);
    OWNED char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    if (!memory)
        memory_exhausted();
    bool done =
        (is_sheet(request->view) ? write_sheet : exporter->write)(scene, request, memory, error);
    if (ferror(memory) || fclose(memory) || !text)
        memory_exhausted();
    export_seal(exporter, text, length, file);
    return done;
}

// A file is drawn in UTF-8, whatever the screen needs.
static bool write_from_copy(void *context, FILE *file, Error *error) {
    const Job *job = context;
    Scene scene = scene_copy(&job->session->scene);
    bool ascii = line_use_ascii(false);
    bool done = write_contents(&job->request, &scene, file, error) &&
                database_ok(scene.trace->database, error);
    line_use_ascii(ascii);
    scene_free(&scene);
    return done;
}

static void say_what_was_written(const Job *job, bool replaced) {
    const Request *request = &job->request;
    OWNED Text steps = {0};
    if (request->from == request->to)
        text_format(&steps, "step %u", request->to);
    else
        text_format(&steps, "steps %u to %u", request->from, request->to);
    if (request->exporter == &saved_exporter || is_sheet(request->view) ||
        (request->exporter == &csv_exporter && !request->narrowed))
        session_say(job->session, "%s %s.", replaced ? "Replaced" : "Wrote", request->path);
    else if (replaced)
        session_say(job->session, "Replaced %s with %s.", request->path, steps.bytes);
    else
        session_say(job->session, "Wrote %s to %s.", steps.bytes, request->path);
}

// The user who chose no view may expect the one on screen.
static void say_if_view_was_dropped(const Job *job) {
    const Request *request = &job->request;
    const View *view = job->session->scene.view;
    if (!request->view || request->view_chosen || view == &code_view)
        return;
    const PassRow *edits = trace_pass_named(job->session->scene.trace, "memory-ssa");
    bool has_accesses = view == &memory_view && edits && edits->first_step <= request->to &&
                        request->from <= edits->last_step;
    if (strcmp(request->view, view->name) != 0)
        session_say(job->session, "%s has no %s view, so it shows %s; .svg and .md take any view.",
                    request->exporter->extension, view->name, request->view);
    else if ((request->exporter == &text_exporter || request->exporter == &markdown_exporter) &&
             !has_accesses)
        session_say(job->session, "The %s view is not in it; `view %s` (for -o, --view) adds that.",
                    view->name, view->name);
}

static bool may_replace(void *context, const char *path, Error *error) {
    const Job *job = context;
    return export_may_replace(job->session, job->request.exporter, path, error);
}

bool export_file(Session *session, const char *path, const ExportChoices *choices, Error *error) {
    const Exporter *exporter = exporter_for(path, error);
    Job job = {session, {path, exporter, .view = choices->view, .view_chosen = choices->view}};
    struct stat old;
    bool replaced = !stat(path, &old) && S_ISREG(old.st_mode);
    bool done = exporter &&
                (is_sheet(choices->view)
                     ? sheet_check(exporter, choices, error)
                     : request_resolve(&job.request, &session->scene, choices, error)) &&
                file_write_whole(path, may_replace, write_from_copy, &job, error);
    if (done && exporter == &saved_exporter)
        session_note_saved(session, path);
    if (done && !session->scene.batch)
        say_what_was_written(&job, replaced);
    if (done)
        say_if_view_was_dropped(&job);
    return done;
}
