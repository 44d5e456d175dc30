// A step for each try that LLVM's coalescer makes at a copy.
#include "engine/llvm/decisions/recorder.h"

#include "engine/ir/edit.h"

static const struct {
    StepKind kind;
    const char *rule, *words;
} outcomes[] = {
    [JOIN_UNSEEN] = {STEP_CHANGES, "unknown", "in a way that passwalk does not know"},
    [JOIN_MADE] = {STEP_JOIN, "no-conflict", "its two sides become one register"},
    [JOIN_REMATERIALISED] = {STEP_REMATERIALISE, "cheap-def", "it computes the value again"},
    [JOIN_OTHER_WAY] = {STEP_REMOVE_COPY, "other-way",
                        "its sides conflict, but the code round it can be rearranged"},
    [JOIN_NEEDLESS] = {STEP_REMOVE_COPY, "needless", "it moves nothing that is needed"},
    [JOIN_INTERFERES] = {STEP_REFUSE_JOIN, "interference", "its two sides interfere"},
    [JOIN_PHYSICAL] = {STEP_REFUSE_JOIN, "physical",
                       "it joins no physical register but a reserved one"},
    [JOIN_UNSUITED] = {STEP_REFUSE_JOIN, "not-coalescable",
                       "the classes or parts of its two sides do not fit together"},
    [JOIN_DECLINED] = {STEP_REFUSE_JOIN, "target", "the target declines to join its two sides"}};

bool record_join(DecisionRecorder *recorder, const AllocatorEvent *event) {
    Function *function = recorder->function;
    const Translator *translator = recorder->translator;
    const Instruction *copy = instruction_at(recorder, event->index);
    bool has_edits = recorder->next < recorder->end && is_edit(recorder->next);
    if (!copy || (event->outcome == JOIN_UNSEEN && !has_edits))
        return true;
    const char *was = phrase(function, "{}", copy);
    Register from = event->name ? translator->find_register(translator->context, event->name) : 0;
    Register into = from ? translator->find_register(translator->context, event->other) : 0;
    if (from && !into)
        into = physical_called(function, event->other);
    explain_about(function, copy);
    EditCounts counts = {0};
    recorder->joining = true;
    bool fits = make_edits(recorder, 0, &counts);
    vector_free(&counts.made);
    StepKind kind = outcomes[event->outcome].kind;
    const char *rule = outcomes[event->outcome].rule, *words = outcomes[event->outcome].words;
    if (into && into != from) {
        edit_placement(function, from);
        virtual_of(function, from)->merged_into = into;
        explain(function, kind, rule, "LLVM joins {r} into {r}, and removes `{}`.", from, into,
                was);
    } else if (kind == STEP_REFUSE_JOIN) {
        explain(function, kind, rule, "LLVM keeps `{}` at {i}: {}.", copy, copy,
                event->outcome == JOIN_INTERFERES && event->text ? event->text : words);
    } else if (event->outcome == JOIN_UNSEEN) {
        explain(function, kind, rule, "LLVM deals with `{}` {}.", was, words);
    } else {
        explain(function, kind, rule, "LLVM does without `{}`: {}.", was, words);
    }
    return fits;
}
