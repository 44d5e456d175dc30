// From what the user chose to what an exporter gets. A refusal says what the format does take.
#include "tui/export/export.h"
#include "tui/session/step_names.h"
#include "tui/views/view.h"

#include <string.h>

enum { LEAST_COLUMNS = 40, MOST_COLUMNS = 400, LEAST_ROWS = 10, MOST_ROWS = 200 };

// Views

const char *exporter_view(const Exporter *exporter, uint32_t index) {
    if (exporter->any_view)
        return view_at(index) ? view_at(index)->name : NULL;
    const char *const *listed = exporter->views;
    for (; listed && *listed; listed++)
        if (!index--)
            return *listed;
    for (uint32_t at = 0; exporter->takes_pictures && view_at(at); at++)
        if (view_at(at)->picture && !index--)
            return view_at(at)->name;
    return NULL;
}

static bool offers_view(const Exporter *exporter, const char *name) {
    for (uint32_t index = 0; exporter_view(exporter, index); index++)
        if (!strcmp(exporter_view(exporter, index), name))
            return true;
    return false;
}

static bool check_view(const Exporter *exporter, const char *name, Error *error) {
    if (offers_view(exporter, name))
        return true;
    if (!exporter_view(exporter, 0))
        return fail_usage(error, "%s takes no view; .svg and .txt take any", exporter->extension);
    OWNED Text names = {0};
    for (uint32_t index = 0; exporter_view(exporter, index); index++)
        text_add_listed(&names, exporter_view(exporter, index));
    return fail_usage(error, "%s has no view '%s'; it has %s", exporter->extension, name,
                      names.bytes);
}

// COLUMNS "x" ROWS
static bool take_size(Request *request, const Exporter *exporter, const char *size, Error *error) {
    if (!exporter->takes_size)
        return fail_usage(error, "%s takes no size; .svg and .cast do", exporter->extension);
    char *end;
    long columns = strtol(size, &end, 10), rows = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || columns < LEAST_COLUMNS || columns > MOST_COLUMNS || rows < LEAST_ROWS ||
        rows > MOST_ROWS)
        return fail_usage(error, "a size is columns and rows, from %dx%d to %dx%d, not '%s'",
                          LEAST_COLUMNS, LEAST_ROWS, MOST_COLUMNS, MOST_ROWS, size);
    request->width = (int)columns;
    request->height = (int)rows;
    return true;
}

bool request_check(const Exporter *exporter, const ExportChoices *choices, Error *error) {
    if (choices->at && exporter->span == SPAN_WHOLE)
        return fail_usage(error, "%s holds the whole trace; .jsonl takes a range of steps",
                          exporter->extension);
    if (choices->at && exporter->span != SPAN_RANGE && strstr(choices->at, ".."))
        return fail_usage(error,
                          "%s holds one step: give its number, or a pass for its last step; .tex, "
                          ".cast, .txt, .md and .jsonl take a range",
                          exporter->extension);
    return (!choices->view || check_view(exporter, choices->view, error)) &&
           (!choices->size || take_size(&(Request){0}, exporter, choices->size, error));
}

// Steps

static bool take_place(const Scene *scene, const char *word, Steps *steps, Error *error) {
    const char *others = "start, end, here, a step's number, or two of these as A..B";
    return steps_named(scene, word, others, steps, error) ||
           fail_usage(error, "%s", error->message);
}

// PLACE | [PLACE] ".." [PLACE]
static bool take_steps(Request *request, const Scene *scene, const char *at, Error *error) {
    OWNED char *first = memory_string(at);
    char *dots = strstr(first, "..");
    const char *last = dots ? dots + 2 : first;
    if (dots)
        *dots = '\0';
    Steps from = {0}, to = {0};
    bool done = take_place(scene, dots && !*first ? "start" : first, &from, error) &&
                take_place(scene, dots && !*last ? "end" : last, &to, error);
    request->from = from.first;
    request->to = to.last;
    return done && (from.first <= to.last ||
                    fail_usage(error, "'%s' runs backwards, from step %u to step %u", at,
                               from.first, to.last));
}

static bool check_steps(const Request *request, const Exporter *exporter, const Trace *trace,
                        Error *error) {
    const PassRow *pass = trace_pass_of(trace, request->to);
    if (exporter->span == SPAN_END_OF_PASS && request->to != pass->last_step) {
        // A log that begins with the allocator has steps in its first pass.
        const PassRow *previous = pass == trace->passes.items ? NULL : pass - 1;
        return fail_usage(error,
                          "%s holds the code at the end of a pass, and step %u is within one; "
                          "choose `at %s%s%s`",
                          exporter->extension, request->to, previous ? previous->name : "",
                          previous ? "` or `at " : "", pass->name);
    }
    uint32_t count = request->to - request->from + 1, most = exporter->most_steps;
    return !most || count <= most ||
           fail_usage(error,
                      "%s holds at most %u steps, and these are %u; narrow them with `at PASS` "
                      "or `at %u..%u` (for -o, --at)",
                      exporter->extension, most, count, request->from, request->from + most - 1);
}

bool request_resolve(Request *request, const Scene *scene, const ExportChoices *choices,
                     Error *error) {
    const Exporter *exporter = request->exporter;
    bool one_step = exporter->span == SPAN_STEP || exporter->span == SPAN_END_OF_PASS;
    const char *at = choices->at ? choices->at : one_step ? "here" : "..";
    if (!request_check(exporter, choices, error) || !take_steps(request, scene, at, error) ||
        (choices->size && !take_size(request, exporter, choices->size, error)))
        return false;
    if (one_step)
        request->from = request->to;
    request->narrowed = choices->at;
    request->view_chosen = choices->view;
    request->view = choices->view                              ? choices->view
                    : offers_view(exporter, scene->view->name) ? scene->view->name
                                                               : exporter_view(exporter, 0);
    return check_steps(request, exporter, scene->trace, error);
}
