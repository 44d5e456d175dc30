#include "tui/session/workspace.h"

#include "db/query/compare.h"
#include "db/record/record.h"
#include "engine/driver/formats.h"
#include "engine/passes/passes.h"
#include "engine/target/teaching.h"

static Trace *record_with(const Workspace *workspace, Module *module, uint32_t index,
                          const PassOptions *options, const char *remarks, Error *error) {
    Function *function = module_read_function(module, index, error);
    if (!function)
        return NULL;
    SourceMap source = {0};
    source_map_read(&source, module, index, function);
    Recording recording = {.options = options,
                           .source = &source,
                           .introduction = module->introduction,
                           .remarks = remarks,
                           .notices = text_string(&module->notices),
                           .progress = workspace->progress};
    Database *database = record_function(function, &recording, error);
    source_map_free(&source);
    function_free(function);
    return database ? trace_open(database, error) : NULL;
}

static Module *read_for_machine(const Workspace *workspace, const Module *module, uint32_t count,
                                Error *error) {
    InputOptions input = module->options;
    input.register_count = count;
    input.format = module->format->name;
    return module_open_text(module->file, text_string(&module->text), module->text.length, &input,
                            workspace->progress, error);
}

// Whether the trace has the steps that the file gives with no options.
static bool is_own_run(const Workspace *workspace, Module *module, uint32_t index, Trace *trace) {
    Error ignored = {0};
    bool resized = module->format->teaching && module->options.register_count;
    Module *plain = resized ? read_for_machine(workspace, module, 0, &ignored) : module;
    Trace *own =
        plain ? record_with(workspace, plain, index, &(PassOptions){0}, NULL, &ignored) : NULL;
    bool same = own && first_parting(own, trace, true) == NOWHERE;
    // The steps need not mention a register that was never wanted, but a remark may.
    if (same && resized && trace_pass_named(trace, allocate_pass.name))
        same = teaching_register_count(plain->target) == teaching_register_count(module->target);
    trace_close(own);
    if (resized)
        module_free(plain);
    return same;
}

// Remarks describe the file's own run, and might be false of one with other steps.
Trace *workspace_record(const Workspace *workspace, Module *module, uint32_t index,
                        const PassOptions *options, Error *error) {
    Trace *trace = record_with(workspace, module, index, options, module->remarks, error);
    if (!trace || !module->remarks || is_own_run(workspace, module, index, trace))
        return trace;
    trace_close(trace);
    return record_with(workspace, module, index, options, NULL, error);
}

Module *workspace_resize_machine(Workspace *workspace, Module *module, uint32_t count,
                                 Error *error) {
    if (!module->format->teaching || count == module->options.register_count)
        return module;
    vector_push(&workspace->other_modules, read_for_machine(workspace, module, count, error));
    return vector_last(&workspace->other_modules);
}

Breakpoint *workspace_find_breakpoint(const Workspace *workspace, const char *words) {
    vector_each (Breakpoint, breakpoint, &workspace->breakpoints)
        if (!strcmp(breakpoint->words, words))
            return breakpoint;
    return NULL;
}

const Breakpoint *workspace_add_breakpoint(Workspace *workspace, const char *words) {
    if (!workspace_find_breakpoint(workspace, words))
        vector_push(&workspace->breakpoints,
                    (Breakpoint){++workspace->breakpoints_made, memory_string(words)});
    return workspace_find_breakpoint(workspace, words);
}

bool run_is_own_variant(const Workspace *workspace, const SessionRun *run) {
    return run->variant && (!run->file || !strcmp(run->file, workspace->file));
}
