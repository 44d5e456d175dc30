#include "engine/check/witness.h"
#include "engine/passes/edits/editor.h"
#include "engine/passes/passes.h"

#include <string.h>

static const EditKind kinds[] = {
    {"insert-store", "LINE ADDRESS VALUE", insert_new_store},
    {"remove-store", "LINE", remove_store},
    {"remove-edge", "FROM TO", remove_edge},
    {"remove-duplicate-edge", "FROM TO", remove_duplicate_edge},
    {"remove-unreachable", "", remove_unreachable},
    {"split-edge", "FROM TO", split_named_edge},
    {"split-block", "LINE", split_block},
    {"merge-blocks", "FIRST SECOND", merge_blocks},
    {"single-back-edge", "HEADER", single_back_edge},
    {"clone-block", "BLOCK PREDECESSOR", clone_block},
    {"clone-loop", "HEADER [CONDITION]", clone_loop},
};

const EditKind *edit_kind_at(uint32_t index) {
    return index < COUNT_OF(kinds) ? &kinds[index] : NULL;
}

const EditKind *edit_kind_named(const char *name, Error *error) {
    array_each (const EditKind, kind, kinds)
        if (!strcmp(kind->name, name))
            return kind;
    OWNED Text names = {0};
    array_each (const EditKind, kind, kinds)
        text_add_listed(&names, kind->name);
    fail_usage(error, "there is no edit '%s'; the edits are %s", name, names.bytes);
    return NULL;
}

Editor *editor_new(Function *function, Error *error) {
    Editor *editor = memory_allocate(1, sizeof *editor);
    *editor = (Editor){.function = function, .error = error};
    updater_begin(&editor->updater, function);
    uint32_t counts[ACCESS_KIND_COUNT] = {0};
    vector_each (const Access, access, &editor->updater.ssa.accesses)
        counts[access->kind]++;
    explain(function, STEP_BUILD, "from-scratch",
            "Memory is one variable, with {n def} and {n use}. Its defs meet at {n phi}.",
            counts[ACCESS_DEF], counts[ACCESS_USE], counts[ACCESS_PHI]);
    return editor;
}

void editor_free(Editor *editor) {
    updater_end(&editor->updater);
    vector_free(&editor->pinned);
    free(editor);
}

static bool takes(const EditKind *kind, uint32_t count) {
    uint32_t most = *kind->arguments != '\0';
    for (const char *at = kind->arguments; *at; at++)
        most += *at == ' ';
    return count == most || (count + 1 == most && strchr(kind->arguments, '['));
}

static bool make_from_words(Editor *editor, char *words) {
    const char *arguments[MOST_EDIT_ARGUMENTS] = {0};
    char *rest;
    const char *name = strtok_r(words, ":", &rest);
    const EditKind *kind = editor->kind = edit_kind_named(name ? name : "", editor->error);
    if (!kind)
        return false;
    uint32_t count = 0;
    for (const char *word; (word = strtok_r(NULL, ":", &rest)); count++)
        if (count < MOST_EDIT_ARGUMENTS)
            arguments[count] = word;
    if (!takes(kind, count))
        return fail_usage(editor->error, "%s takes %s", kind->name,
                          *kind->arguments ? kind->arguments : "no argument");
    return kind->make(editor, arguments);
}

bool editor_make(Editor *editor, const char *edit) {
    Updater *updater = &editor->updater;
    updater->added = updater->removed = 0;
    OWNED char *words = memory_string(edit);
    if (!make_from_words(editor, words))
        return false;
    updater_repair(updater);
    explain(editor->function, STEP_REPAIRED, editor->kind->name,
            "Memory SSA is up to date again, with {n phi} added and {} removed.", updater->added,
            updater->removed);
    return true;
}

static bool obstacle(Function *function, Text *reason) {
    if (!function->signature)
        text_add(reason, "edits are for .tac and Bril; `show memory` needs no pass");
    else if (function->spill_slots.count)
        text_add(reason, "it has spill slots, so it must come before allocate");
    return reason->length || not_textbook_ssa(function, reason);
}

static bool run(Run *run) {
    Function *function = run->function;
    Editor *editor = editor_new(function, run->error);
    char *list = memory_string(run->options->edits ? run->options->edits : ""), *rest;
    bool good = true, meant = true;
    for (const char *edit = strtok_r(list, ",", &rest);
         edit && good && keep_going(function, "memory-ssa", 0, 0);
         edit = strtok_r(NULL, ",", &rest)) {
        if (string_starts_with(edit, "in:"))
            meant = !strcmp(edit + strlen("in:"), function->name);
        else if (meant)
            good = editor_make(editor, edit);
        else
            explain(function, STEP_REFUSAL, "other-function",
                    "The edit {} is for another function.", edit);
    }
    // The checker is to prove the allocation of the code as edited.
    if (editor->kind)
        retake_witness(run);
    editor_free(editor);
    free(list);
    return good;
}

const Pass memory_ssa_pass = {
    .name = "memory-ssa",
    .summary = "Builds memory SSA, makes the edits that were asked for, and repairs it after each.",
    .obstacle = obstacle,
    .run = run,
};
