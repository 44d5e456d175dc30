#include "engine/llvm/log/proving.h"

#include "engine/analysis/obstacles.h"
#include "engine/check/checker.h"
#include "engine/check/matching.h"

#include <string.h>

bool is_allocated_here(const Replay *replay) {
    if (!is_allocator(replay->place) && !is_rewriter(replay->place))
        return false;
    bool changed = replay->old.heads.count != replay->fresh.heads.count;
    for (uint32_t place = 0; !changed && place < replay->fresh.heads.count; place++)
        changed =
            !kept_as(replay, place) ||
            !are_alike(kept_as(replay, place), replay->fresh.heads.items[place], LIKE_IN_ESSENCE);
    return changed;
}

static bool find_obstacle(Replay *replay, Text *reason) {
    Function *function = replay->function;
    if (lacks_description(function, "which registers overlap", reason))
        return true;
    if (!replay->follows_on || replay->flow_changed) {
        text_add(reason, "the log has no dump from just before it");
        return true;
    }
    each_entry (entry, function)
        if (lacks_names(function, entry, "what it does", reason))
            return true;
    return false;
}

void proving_begin(Replay *replay, Proving *proving) {
    if (!find_obstacle(replay, &proving->obstacle))
        proving->witness = witness_new(replay->function);
}

void proving_end(Proving *proving) {
    witness_free(proving->witness);
    text_free(&proving->obstacle);
    *proving = (Proving){0};
}

// The log does not give the processor's features, so the spill code of any will do.
static bool same_instructions(Function *function, const Witness *witness, Error *error) {
    Error later;
    bool same = false;
    vector_each (const Variant, variant, &function->target->variants) {
        function->variant = variant;
        Matching matching = {.function = function,
                             .witness = witness,
                             .error = variant == function->target->variants.items ? error : &later};
        same = match_code(&matching);
        arena_free(&matching.arena);
        if (same)
            break;
    }
    return same;
}

// Whether every instruction that does more than move a value is matched beyond doubt.
static bool match_is_certain(const Replay *replay) {
    const Function *function = replay->function;
    if (replay->by_index)
        return true;
    if (follows_decisions(replay)) {
        each_entry (entry, function)
            if (entry->role == ROLE_REMATERIALISED)
                return false;
        return true;
    }
    vector_each (Instruction *, head, &replay->old.heads)
        if (bits_has(&replay->leaving, (*head)->id) && !(*head)->debug && !is_move(function, *head))
            return false;
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++)
        if (replay->fresh.heads.items[place]->role == ROLE_REMATERIALISED &&
            !kept_as(replay, place))
            return false;
    return true;
}

// What follows "the checker rejects f".
static const char *checker_cause(const Function *function, const Error *error) {
    size_t lead = strlen("the checker rejects ") + strlen(function->name) + 1;
    return error->message + MINIMUM(lead, strlen(error->message));
}

// Whether the code breaks only a rule of the description, which is of one version of LLVM and one
// ABI. The log may be of others.
static bool rests_on_description(const char *cause) {
    return strstr(cause, " is reserved") || strstr(cause, " is not in class ") ||
           strstr(cause, " in the description ");
}

// A control: a checker that rejects the dump before against itself says nothing of the pass.
static bool follows_dump_before(const Replay *replay) {
    const Function *function = replay->function;
    Dump before;
    Error error;
    bool follows = dump_read(replay->module, function->name, replay->place - 1, &before, &error);
    if (follows) {
        before.code->tracks_lanes = function->tracks_lanes;
        bits_copy(&before.code->reserved, &function->reserved);
        Witness *witness = witness_new(before.code);
        follows = check_against(before.code, witness, &error);
        witness_free(witness);
    }
    dump_free(&before);
    return follows;
}

static bool passes_with_any_masks(Function *function, const Witness *witness) {
    Error error;
    GuessedMasks masks = suspend_guessed_masks(function);
    bool passes = masks.count && check_against(function, witness, &error);
    restore_guessed_masks(&masks);
    return passes;
}

// Why the checker's complaint may be no fault of the pass's; NULL if it is one.
static const char *excuse(const Replay *replay, const Witness *witness, bool same,
                          const char *cause) {
    if (!same && !replay->by_index)
        return "it does more than the checker can follow";
    if (!same && rests_on_description(cause))
        return "the description may be for another ABI or version of LLVM";
    if (!match_is_certain(replay))
        return "it computes some values again, and the log does not say which; as paired here";
    if (!follows_dump_before(replay))
        return "the checker cannot follow the dump before it either";
    if (same && passes_with_any_masks(replay->function, witness))
        return "the log lists only part of what a call preserves; with the likeliest mask";
    return NULL;
}

// The log does not give the processor's features, but LLVM marks no reserved register renamable.
static void release_renamable(Function *function) {
    each_entry (entry, function)
        each_operand (operand, entry)
            if (is_physical(register_in(operand)) && operand->flags & IS_RENAMABLE)
                bits_remove(&function->reserved, operand->reg);
}

void proving_run(Replay *replay, Proving *proving, Fault *fault) {
    Function *function = replay->function;
    each_entry (entry, function)
        if (lacks_names(function, entry, "what it does", &proving->obstacle))
            return;
    // Its own steps would drown the log's.
    Reporter *reporter = function->reporter;
    const Variant *variant = function->variant;
    OWNED Bits reserved = {0};
    bits_copy(&reserved, &function->reserved);
    release_renamable(function);
    function->reporter = NULL;
    Error error = {0};
    bool same = same_instructions(function, proving->witness, &error);
    if (!(same && check_against(function, proving->witness, &error)) && !error.cancelled) {
        const char *cause = checker_cause(function, &error);
        const char *reason = excuse(replay, proving->witness, same, cause);
        const char *after_place = strstr(cause, " in bb.");
        after_place = after_place ? strstr(after_place, ": ") : NULL;
        if (reason) {
            text_format(&proving->obstacle, "%s, %s", reason, cause);
        } else {
            fault->line = error.line;
            fault->rule = "checker";
            text_add(&fault->cause, after_place ? after_place + 2 : cause);
        }
    }
    bits_copy(&function->reserved, &reserved);
    function->reporter = reporter;
    function->variant = variant;
}
