// Each dump that differs from the last goes to the verifier. Around an allocator and the rewriter,
// the checker also compares the code after the pass with the code before it.
#include "engine/formats/log/replay.h"

#include "engine/check/checker.h"
#include "engine/check/matching.h"
#include "engine/check/verifier.h"
#include "engine/formats/log/faults.h"
#include "engine/passes/obstacles.h"
#include "engine/passes/passes.h"

#include <string.h>

// The checker's. With no obstacle, it proved the pass.
typedef struct Verdict {
    const char *pass, *obstacle;
} Verdict;

typedef struct Judge {
    Witness *witness;
    Text obstacle; // why the checker cannot judge the pass in hand
    Fault fault;
    Bits given; // the units that need no def
    VECTOR(Verdict) verdicts;
    bool started, unverified;
} Judge;

void judge_begin(Replay *replay) {
    replay->judge = memory_allocate(1, sizeof(Judge));
}

void judge_end(Replay *replay) {
    Judge *judge = replay->judge;
    witness_free(judge->witness);
    text_free(&judge->obstacle);
    text_free(&judge->fault.cause);
    vector_free(&judge->verdicts);
    vector_free(&judge->given);
    free(judge);
}

// The checker

static bool is_allocated_here(const Replay *replay) {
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

void judge_before(Replay *replay) {
    Judge *judge = replay->judge;
    if (!replay->checks)
        return;
    text_truncate(&judge->obstacle, 0);
    find_overwrite(replay, &judge->fault);
    if (is_allocated_here(replay) && !find_obstacle(replay, &judge->obstacle))
        judge->witness = witness_new(replay->function);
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

static const Instruction *instruction_on_line(const Function *function, uint32_t line) {
    each_entry (entry, function)
        if (entry->line == line)
            return entry;
    return function->first;
}

// Whether every instruction that does more than move a value is matched beyond doubt.
static bool match_is_certain(const Replay *replay) {
    const Function *function = replay->function;
    if (replay->by_index)
        return true;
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

static void run_checker(Replay *replay) {
    Function *function = replay->function;
    Judge *judge = replay->judge;
    each_entry (entry, function)
        if (lacks_names(function, entry, "what it does", &judge->obstacle))
            return;
    // Its own steps would drown the log's.
    Reporter *reporter = function->reporter;
    const Variant *variant = function->variant;
    function->reporter = NULL;
    Error error = {0};
    bool same = same_instructions(function, judge->witness, &error);
    bool proved = same && check_against(function, judge->witness, &error);
    function->reporter = reporter;
    function->variant = variant;
    if (proved || error.cancelled)
        return;
    const char *cause = checker_cause(function, &error);
    if (same ? match_is_certain(replay) : replay->by_index) {
        judge->fault.line = error.line;
        judge->fault.rule = "checker";
        const char *after_place = strstr(cause, " in bb.");
        after_place = after_place ? strstr(after_place, ": ") : NULL;
        text_add(&judge->fault.cause, after_place ? after_place + 2 : cause);
    } else if (same) {
        text_add(&judge->obstacle, "it computes some values again, and the log does not say which");
    } else {
        text_format(&judge->obstacle, "it does more than the checker can follow, %s", cause);
    }
}

static void note_verdict(Replay *replay) {
    Judge *judge = replay->judge;
    const char *obstacle =
        judge->obstacle.length ? replay_keep(replay, judge->obstacle.bytes) : NULL;
    if (obstacle || judge->witness)
        vector_push(&judge->verdicts, (Verdict){replay->place->pass, obstacle});
}

// The verifier

// The function may have reserved these.
static void give_frame_registers(Replay *replay) {
    const Function *function = replay->function;
    bits_each (reg, &function->target->frame_pointer)
        add_units_of(function, reg, &replay->judge->given);
    bits_each (reg, &function->target->base_pointer)
        if (replay->dump.variable_sized)
            add_units_of(function, reg, &replay->judge->given);
}

static void run_verifier(Replay *replay) {
    Function *function = replay->function;
    Judge *judge = replay->judge;
    Fault *fault = &judge->fault;
    Error error;
    // Where LLVM has stopped tracking liveness, a read need not have a def.
    if (!replay->dump.tracks_liveness) {
        judge->unverified = true;
        return;
    }
    if (!verify_input(function, &error)) {
        *fault = (Fault){.line = error.line, .rule = "verifier", .cause = fault->cause};
        text_add_bytes(&fault->cause, error.message, strcspn(error.message, ";"));
        return;
    }
    if (replay->dump.is_ssa && !judge->fault.line)
        find_second_def(replay, fault);
    give_frame_registers(replay);
    if (function->target->described && !fault->line)
        find_undefined_physical(function, &judge->given, !judge->started, fault);
}

static bool stop_at_fault(Replay *replay) {
    Function *function = replay->function;
    const Fault *fault = &replay->judge->fault;
    const Instruction *at = instruction_on_line(function, fault->line);
    const DumpPlace *place = replay->place;
    Text text = {0};
    describe(&text, function, "{} is broken {} {}, ", function->name,
             place->before ? "before" : "after", place->pass);
    if (at->opcode != OP_NONE)
        describe(&text, function, "at `{}` ", at);
    describe(&text, function, "in {}: {}", at->block, fault->cause.bytes);
    fail_at(replay->error, (Location){function->file, fault->line, 0}, "%s", text.bytes);
    // The first dump is step 0, which is over.
    if (replay->announced == place && !replay->judge->started)
        observer_begin_pass(function, check_pass.name);
    replay_announce(replay, place);
    explain_about(function, at);
    explain_note(
        function, "That is line {} of the log. {}--no-check shows any dumps after this one.",
        fault->line, replay->judge->started ? "The dump before it has no such fault. " : "");
    explain(function, "failure", fault->rule, "{}.", text.bytes);
    text_free(&text);
    return false;
}

bool judge_after(Replay *replay) {
    Judge *judge = replay->judge;
    if (replay->checks && !judge->fault.line)
        run_verifier(replay);
    if (judge->witness && !judge->fault.line)
        run_checker(replay);
    if (judge->fault.line)
        return stop_at_fault(replay);
    note_verdict(replay);
    witness_free(judge->witness);
    judge->witness = NULL;
    judge->started = true;
    return true;
}

void judge_sum_up(Replay *replay, uint32_t dumps) {
    Function *function = replay->function;
    const Judge *judge = replay->judge;
    if (!replay->checks)
        return;
    if (judge->unverified)
        explain_note(function, "Dumps for which LLVM no longer tracks liveness are not verified.");
    explain(function, "verdict", "verifier", "The verifier finds no fault in {n dump}.", dumps);
    vector_each (const Verdict, verdict, &judge->verdicts) {
        if (verdict->obstacle)
            explain(function, "verdict", "cannot-judge", "The checker cannot judge {}: {}.",
                    verdict->pass, verdict->obstacle);
        else
            explain(
                function, "verdict", "checker",
                "The checker proves that after {} every read gets the value that it got before.",
                verdict->pass);
    }
    if (!judge->verdicts.count)
        explain(function, "verdict", "cannot-judge",
                "The checker cannot judge the allocation: these dumps do not show an allocator or "
                "the rewriter change the code.");
}
