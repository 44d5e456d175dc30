// A verdict as steps, so that the views, `why` and the exports can show it.
//
// In the original, a value that is overwritten gets its register, loses it to the other value, and
// is then looked for there again. `why` follows that as it follows an eviction.
#include "engine/driver/answers/answer.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"

// Where the answer has the value that the finding is about; 0 if that is no register.
static Register place_in_answer(const CheckedFunction *checked, const Finding *finding) {
    if (!is_virtual(finding->wanted))
        return 0;
    if (checked->claims)
        return assigned_to(checked->after, finding->wanted);
    const char *name = finding->place && *finding->place == '$' ? finding->place + 1 : "";
    Register reg = names_find(&checked->after->target->register_names, name, strlen(name));
    return reg == NAME_ABSENT ? 0 : reg;
}

static void assign(Function *function, Register reg, Register place) {
    if (assigned_to(function, reg) == place)
        return;
    edit_placement(function, reg)->assigned = place;
    explain(function, STEP_ASSIGN, "answer", "The answer has {r} in {r}.", reg, place);
}

static void narrate_places(const CheckedFunction *checked, Function *function) {
    each_virtual (reg, function) {
        assign(function, reg, assigned_to(checked->after, reg));
        if (!virtual_of(checked->after, reg)->placement.spilled)
            continue;
        edit_placement(function, reg)->spilled = true;
        explain(function, STEP_SPILL, "answer", "The answer spills {r}.", reg);
    }
}

static void narrate_loss(const Finding *finding, Function *function, Register place) {
    Register lost = finding->wanted, taker = finding->found;
    assign(function, lost, place);
    if (!is_virtual(taker) || taker == lost || finding->moves.count)
        return;
    edit_placement(function, lost)->assigned = 0;
    edit_placement(function, taker)->assigned = place;
    explain_decision(function, lost, DECISION_EVICTED, taker);
    explain(function, STEP_EVICT, "answer", "{r} is still needed when the answer puts {r} in {r}.",
            lost, taker, place);
    edit_placement(function, lost)->assigned = place;
}

// Makes the step about the instructions whose lines the finding cites, and returns a sentence on
// where they are, since the listing has slot indexes and no line numbers.
static const char *locate_cited_lines(const Finding *finding, Function *function) {
    const Instruction *const cited[] = {
        finding->at, finding->moves.count ? finding->moves.items[0] : NULL, finding->culprit};
    WordList places = {.most = COUNT_OF(cited)};
    OWNED Numbers seen = {0};
    array_each (const Instruction *const, each, cited) {
        const Instruction *own = *each && (*each)->id < function->entries.count
                                     ? function->entries.items[(*each)->id]
                                     : NULL;
        if (!own || own->line != (*each)->line || numbers_contain(&seen, own->id))
            continue;
        vector_push(&seen, own->id);
        explain_about(function, own);
        if (own->line && !function->problem)
            list_add(function, &places, "line {} is at {i}", own->line, own);
    }
    return places.count ? phrase(function, " By slot index, {}.", list_phrase(function, &places))
                        : "";
}

// `function` is a fresh copy of one of the two versions, so it has that one's ids.
static void narrate_finding(const Narration *narration, const Finding *finding,
                            Function *function) {
    const CheckedFunction *checked = narration->checked;
    const Instruction *at = narration->of_answer ? finding->at : finding->original;
    Register place = place_in_answer(checked, finding);
    bool clashes = function->problem && is_virtual(finding->found) &&
                   assigned_to(checked->after, finding->found) == place;
    if (!narration->of_answer && place && (finding->kind == FINDING_READ || clashes))
        narrate_loss(finding, function, place);
    if (at)
        explain_about(function, function->entries.items[at->id]);
    // A written answer has no code of its own, so the lines are the original's.
    const char *places =
        narration->of_answer || checked->claims ? locate_cited_lines(finding, function) : "";
    if (narration->of_answer ? place : finding->wanted)
        explain_about_register(function, narration->of_answer ? place : finding->wanted);
    if (!narration->of_answer && finding->found)
        explain_about_register(function, finding->found);
    OWNED Text text = {0};
    print_finding(&text, finding);
    if (checked->counterexample.length)
        explain_note(function, "For example, {}.", checked->counterexample.bytes);
    explain(function, STEP_FAULT, finding->certain ? "error" : "doubt", "{}: {}.{}",
            finding->certain ? "Wrong" : "Undecided", text.bytes, places);
}

void narrate_verdict(const void *context, Function *function) {
    const Narration *narration = context;
    const CheckedFunction *checked = narration->checked;
    observer_begin_pass(function, "check");
    if (checked->claims)
        narrate_places(checked, function);
    vector_each (const Finding, finding, &checked->judgement.findings)
        narrate_finding(narration, finding, function);
    if (checked->judgement.verdict == VERDICT_PROVED)
        explain(function, STEP_CHECKED, "answer", "The answer in {} is proved right.",
                checked->file);
}
