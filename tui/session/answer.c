// Opening on a verdict: the original is the first run, and an answer that is code the second.
#include "engine/driver/answers/answer.h"

#include "db/query/compare.h"
#include "engine/formats/problems/problems.h"
#include "tui/session/input.h"
#include "tui/session/run_options.h"
#include "tui/session/session.h"

// The function that -f names; or else the first that is wrong, or undecided, or the first of all.
static bool choose_function(const Workspace *workspace, const AllocatedAnswer *answer,
                            CheckedFunction *checked, Error *error) {
    const char *only = workspace->options->input.function;
    uint32_t chosen = 0;
    Verdict worst = VERDICT_PROVED;
    *checked = (CheckedFunction){0};
    if (only && !module_find_function(answer->problem, only, &chosen, error))
        return false;
    uint32_t count =
        only || answer->problem->functions.count == 1 ? 0 : answer->problem->functions.count;
    for (uint32_t index = 0; index < count && worst != VERDICT_WRONG; index++) {
        if (!answer_check(answer, index, workspace->progress, checked, error))
            return false;
        if (checked->after && worse_verdict(worst, checked->judgement.verdict) != worst) {
            worst = checked->judgement.verdict;
            chosen = index;
        }
        checked_function_free(checked);
    }
    return answer_check(answer, chosen, workspace->progress, checked, error) &&
           (checked->after || fail(error, "the answer has no function %s", checked->before->name));
}

static Trace *record_side(const Workspace *workspace, Module *module, uint32_t index,
                          Narration narration, Error *error) {
    PassOptions options = {.passes = "none", .narrate = narrate_verdict, .narration = &narration};
    return workspace_record(workspace, module, index, &options, error);
}

void session_show_fault(Session *session) {
    const Workspace *workspace = &session->workspace;
    Scene *scene = &session->scene;
    uint32_t step = first_fault(workspace->runs.items[0].trace);
    if (!step)
        return;
    session_show_run(session, 0);
    session_go(session, step);
    if (scene->snapshot->reason.registers.count)
        session_select(session, scene->snapshot->reason.registers.items[0]);
    if (is_bare_graph(workspace->module))
        session_show(session, workspace->catalogue->graph);
    if (workspace->runs.count < 2 || !first_fault(workspace->runs.items[1].trace))
        return;
    scene->compared = (RunChoice){{0, 1}, NULL};
    session_show(session, workspace->catalogue->compare);
}

// Takes over the answer's modules.
static bool add_runs(Session *session, AllocatedAnswer *answer, const CheckedFunction *checked,
                     Error *error) {
    Workspace *workspace = &session->workspace;
    const Options *options = workspace->options;
    Trace *original =
        record_side(workspace, answer->problem, checked->index, (Narration){checked, false}, error);
    Trace *allocated = original && !checked->claims
                           ? record_side(workspace, answer->code, checked->counterpart,
                                         (Narration){checked, true}, error)
                           : NULL;
    if (!original || (!allocated && !checked->claims)) {
        trace_close(original);
        return false;
    }
    session_adopt_file(session, options->file, answer->problem);
    vector_push(&workspace->files_read, memory_string(options->answer));
    vector_push(&workspace->other_modules, answer->code);
    PassOptions passes = run_options_copy(&options->passes, &workspace->arena);
    vector_push(&workspace->runs, (SessionRun){original, .options = passes});
    if (allocated)
        vector_push(&workspace->runs,
                    (SessionRun){allocated, passes, answer->code, .file = options->answer});
    session_show_run(session, 0);
    session->scene.compared = (RunChoice){{0, allocated != NULL}, NULL};
    session_go(session, original->heading.last_step);
    session_show_fault(session);
    return true;
}

bool session_open_answer(Session *session, Error *error) {
    const Workspace *workspace = &session->workspace;
    const Options *options = workspace->options;
    Module *module = input_open(options->file, &options->input, workspace->progress, error);
    AllocatedAnswer answer;
    if (!module || !answer_open(&answer, module, options->answer, workspace->progress, error)) {
        module_free(module);
        return false;
    }
    CheckedFunction checked;
    bool opened = choose_function(workspace, &answer, &checked, error) &&
                  add_runs(session, &answer, &checked, error);
    checked_function_free(&checked);
    if (!opened || answer.resized) {
        if (!opened)
            answer_free(&answer);
        module_free(module);
    }
    return opened;
}
