#include "tui/export/export.h"

#include "db/export/jsonl.h"
#include "db/export/whole_file.h"

#include <string.h>
#include <strings.h>

static bool write_jsonl(Session *session, const Request *request, FILE *file, Error *error) {
    return jsonl_write(session->trace, request->from, request->to, file, session->progress, error);
}

static const Exporter jsonl_exporter = {
    .extension = ".jsonl", .span = SPAN_RANGE, .write = write_jsonl};

static const Exporter *const exporters[] = {
    &jsonl_exporter,
};

void exporters_print_extensions(Text *text) {
    for (uint32_t index = 0; index < COUNT_OF(exporters); index++)
        text_format(text, "%s%s", index ? ", " : "", exporters[index]->extension);
}

const Exporter *exporter_for(const char *path, Error *error) {
    const char *extension = strrchr(path, '.');
    for (uint32_t index = 0; extension && index < COUNT_OF(exporters); index++)
        if (!strcasecmp(extension, exporters[index]->extension))
            return exporters[index];
    Text known = {0};
    exporters_print_extensions(&known);
    fail_usage(error, "the name '%s' does not tell a format to export; end it with %s", path,
               known.bytes);
    text_free(&known);
    return NULL;
}

typedef struct Job {
    const Exporter *exporter;
    Session *session;
    Request request;
} Job;

// Runs the exporter, then puts the user back where they were.
static bool write_and_return(void *context, FILE *file, Error *error) {
    const Job *job = context;
    Session *session = job->session, before = *session;
    uint32_t step = session->snapshot->step;
    VECTOR(Scroll) scrolls = {0};
    vector_each (ViewState *, state, &session->states)
        vector_push(&scrolls, (*state)->scroll);

    bool done = job->exporter->write(session, &job->request, file, error);

    if (session->snapshot->step != step)
        session_go(session, step);
    for (uint32_t index = 0; index < session->states.count; index++)
        if (index < scrolls.count)
            session->states.items[index]->scroll = scrolls.items[index];
        else
            session->states.items[index]->scroll.placed = false;
    session->view = before.view;
    session->tab = before.tab;
    session->batch = before.batch;
    vector_free(&scrolls);
    return done && database_ok(session->trace->database, error);
}

static void say_what_was_written(const Job *job) {
    const Request *request = &job->request;
    if (request->from == request->to)
        session_say(job->session, "Wrote step %u to %s.", request->to, request->path);
    else
        session_say(job->session, "Wrote steps %u to %u to %s.", request->from, request->to,
                    request->path);
}

bool export_file(Session *session, const char *path, const ExportChoices *choices, Error *error) {
    Job job = {.exporter = exporter_for(path, error), .session = session, .request.path = path};
    bool done = job.exporter &&
                request_resolve(&job.request, job.exporter, session, choices, error) &&
                write_whole_file(path, session->file, write_and_return, &job, error);
    if (done && !session->batch)
        say_what_was_written(&job);
    return done;
}
