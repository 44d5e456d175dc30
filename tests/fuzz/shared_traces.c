// Recording a sample costs far more than most commands do, so its trace is kept and lent out again.
// The linker sends the calls here: see --wrap in fuzz.mk.
#include "tests/fuzz/fuzz.h"
#include "tui/session/input.h"

typedef struct SharedTrace {
    const char *sample;
    uint32_t function;
    Trace *trace;
    bool lent;
} SharedTrace;

static VECTOR(SharedTrace) shared;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(workspace_record) __wrap_workspace_record, __real_workspace_record;
__typeof__(trace_close) __wrap_trace_close, __real_trace_close;

// The sample's path, if this is its first run.
static const char *plain_sample(const Module *module, const PassOptions *options) {
    if (!trial_under_way()->shares_traces || options != &trial_under_way()->options.passes)
        return NULL;
    for (uint32_t index = 0; sample_at(index); index++)
        if (!strcmp(sample_at(index)->path, module->file))
            return sample_at(index)->path;
    return NULL;
}

Trace *__wrap_workspace_record(const Workspace *workspace, Module *module, uint32_t index,
                               const PassOptions *options, Error *error) {
    const char *sample = plain_sample(module, options);
    vector_each (SharedTrace, one, &shared)
        if (!one->lent && one->sample == sample && one->function == index) {
            one->lent = true;
            return one->trace;
        }
    Trace *trace = __real_workspace_record(workspace, module, index, options, error);
    if (sample && trace)
        vector_push(&shared, (SharedTrace){sample, index, trace, .lent = true});
    return trace;
}

void __wrap_trace_close(Trace *trace) {
    vector_each (SharedTrace, one, &shared) {
        if (one->trace != trace)
            continue;
        bookmarks_free(&trace->bookmarks);
        trace->bookmarks = (Bookmarks){0};
        one->lent = false;
        if (database_ok(trace->database, &(Error){0}) && !strcmp(trace->heading.file, one->sample))
            return;
        *one = vector_pop(&shared);
        break;
    }
    __real_trace_close(trace);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
