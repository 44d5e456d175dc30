// Each dump that differs from the last goes to the verifier. From PHI elimination to the rewriter,
// the checker also compares the code after a pass with the code before it. A function is called
// broken only on the evidence of the dumps. What rests on a guess is undecided, and the replay
// goes on.
#include "engine/llvm/log/replay.h"

#include "engine/check/verifier.h"
#include "engine/llvm/log/proving.h"
#include "engine/passes/passes.h"

#include <string.h>

typedef struct VerdictStep {
    const char *rule, *sentence;
} VerdictStep;

#define UNDECIDED "cannot-judge"

typedef struct Judge {
    Fault fault, doubt;
    Bits given;      // the units that need no def
    Bits named;      // those that the dumps so far have named
    Bits renamable;  // those that one has marked so, which LLVM never does to a reserved register
    Bits verified;   // by place: the dumps that the verifier has passed
    Bits unverified; // those that it could not look at. Any other is as the one before
    Bits judged;     // those whose pass has a verdict of the checker's
    Bits changed;    // those whose pass has steps
    VECTOR(VerdictStep) verdicts;
    bool started, selects_again, saw_allocation;
} Judge;

void judge_begin(Replay *replay) {
    replay->judge = memory_allocate(1, sizeof(Judge));
}

void judge_end(Replay *replay) {
    Judge *judge = replay->judge;
    text_free(&judge->fault.cause);
    text_free(&judge->doubt.cause);
    vector_free(&judge->verdicts, &judge->given, &judge->named, &judge->renamable, &judge->verified,
                &judge->unverified, &judge->judged, &judge->changed);
    free(judge);
}

static uint32_t place_number(const Replay *replay) {
    return (uint32_t)(replay->place - replay->places->items);
}

// Where LLVM has stopped tracking liveness, a read need not have a def.
static bool can_verify(const Dump *dump) {
    return dump->tracks_liveness && !dump->failed_selection;
}

#define add_verdict(replay, rule, ...) add_verdict_words(replay, rule, WORDS(__VA_ARGS__))

static void add_verdict_words(Replay *replay, const char *rule, const Word *words) {
    Text text = {0};
    describe_words(&text, replay->function, words);
    vector_push(&replay->judge->verdicts,
                (VerdictStep){rule, text_keep(&text, &replay->function->arena)});
}

static const Instruction *instruction_on_line(const Function *function, uint32_t line) {
    each_entry (entry, function)
        if (entry->line == line)
            return entry;
    return function->first;
}

void judge_before(Replay *replay) {
    Judge *judge = replay->judge;
    if (replay->checks && !follows_decisions(replay) && can_verify(&replay->dump) &&
        replay->follows_on)
        find_overwrite(replay, &judge->fault, &judge->doubt);
}

static void run_checker(Replay *replay) {
    Judge *judge = replay->judge;
    const DumpPlace *place = replay->place;
    OWNED Text obstacle = {0};
    prove_pass(replay, &judge->fault, &obstacle);
    if (judge->fault.line)
        return;
    bits_add(&judge->judged, place_number(replay));
    judge->saw_allocation |= is_allocator(place) || is_rewriter(place);
    if (obstacle.length)
        add_verdict(replay, UNDECIDED, "Undecided: the checker cannot judge {}: {}.", place->pass,
                    obstacle.bytes);
    else
        add_verdict(replay, "checker",
                    "The checker proves that after {} every read gets the value that it got in "
                    "the dump {} {}.",
                    place->pass, place[-1].before ? "before" : "after", place[-1].pass);
}

static void note_doubt(Replay *replay, const char *reason) {
    Fault *doubt = &replay->judge->doubt;
    if (!doubt->line)
        return;
    add_verdict(replay, UNDECIDED, "Undecided {} {}, at `{}` on line {} of the log: {}. {}.",
                replay->place->before ? "before" : "after", replay->place->pass,
                instruction_on_line(replay->function, doubt->line), doubt->line, doubt->cause.bytes,
                reason);
    doubt->line = 0;
    text_truncate(&doubt->cause, 0);
}

// The verifier

// The function may have reserved these.
static void give_frame_registers(Replay *replay) {
    const Function *function = replay->function;
    vector_each (const Variant, variant, &function->target->variants) {
        vector_each (const uint32_t, reg, &variant->frame.frame_pointer)
            add_units_of(function, *reg, &replay->judge->given);
        vector_each (const uint32_t, reg, &variant->frame.base_pointer)
            if (replay->dump.variable_sized)
                add_units_of(function, *reg, &replay->judge->given);
    }
}

// A log does not say what an ABI, a feature or an attribute reserves. That may be a register which
// calls preserve, or one that a pass has just brought in and both writes and reads.
static void add_maybe_reserved(Replay *replay, Bits *units) {
    const Function *function = replay->function;
    Judge *judge = replay->judge;
    OWNED Bits named = {0}, suspects = {0};
    bits_each (reg, &function->target->masks.items[function->target->usual_mask].preserved)
        add_units_of(function, reg, &suspects);
    each_entry (entry, function) {
        each_operand (operand, entry) {
            Register reg = entry->debug ? 0 : followed_register(function, operand);
            if (!reg)
                continue;
            add_units_of(function, reg, &named);
            if (operand->flags & IS_RENAMABLE)
                add_units_of(function, reg, &judge->renamable);
            each_unit (unit, function, reg) {
                if (operand_writes(operand) && !bits_has(&judge->named, unit->unit))
                    bits_add(&suspects, unit->unit);
            }
        }
    }
    bits_each (unit, &suspects)
        if (!bits_has(&judge->renamable, unit))
            bits_add(units, unit);
    bits_each (unit, &named)
        bits_add(&judge->named, unit);
}

// What is read with no def in the first code to come from instruction selection must be reserved.
// If GlobalISel gives up, selection starts again.
static bool is_first_selected(const Replay *replay) {
    const Judge *judge = replay->judge;
    return bits_next(&judge->verified, 0) == place_number(replay) || judge->selects_again;
}

static void verify_physical(Replay *replay) {
    Function *function = replay->function;
    Judge *judge = replay->judge;
    give_frame_registers(replay);
    find_undefined_physical(function, &judge->given, is_first_selected(replay), &judge->doubt);
    OWNED Bits excused = {0};
    bits_copy(&excused, &judge->given);
    add_maybe_reserved(replay, &excused);
    if (judge->doubt.line) {
        GuessedMasks masks = suspend_guessed_masks(function);
        find_undefined_physical(function, &excused, false, &judge->fault);
        restore_guessed_masks(&masks);
    }
    if (!judge->doubt.line || judge->fault.line)
        return;
    note_doubt(replay, "That is right if the register is reserved, or the calls preserve it, which "
                       "the log does not say");
    find_undefined_physical(function, &judge->given, true, &judge->doubt);
}

static bool verify_virtual(Replay *replay, const Bits *excused, Fault *fault) {
    Error error;
    if (verify_dump(replay->function, excused, &error))
        return true;
    *fault = (Fault){.line = error.line, .rule = "verifier", .cause = fault->cause};
    text_add_bytes(&fault->cause, error.message, strcspn(error.message, ";"));
    return false;
}

static void run_verifier(Replay *replay) {
    Judge *judge = replay->judge;
    Fault *fault = &judge->fault;
    bits_add(can_verify(&replay->dump) ? &judge->verified : &judge->unverified,
             place_number(replay));
    if (!can_verify(&replay->dump))
        return;
    OWNED Bits awaited = {0};
    if (!verify_virtual(replay, &awaited, &judge->doubt)) {
        find_awaited_defs(replay, &awaited);
        if (verify_virtual(replay, &awaited, fault))
            note_doubt(replay, "Instruction selection is not over, and may yet define it");
    }
    if (replay->dump.is_ssa && !fault->line)
        find_second_def(replay, fault);
    if (replay->function->target->described && !fault->line)
        verify_physical(replay);
}

static bool stop_at_fault(Replay *replay) {
    Function *function = replay->function;
    const Fault *fault = &replay->judge->fault;
    const Instruction *at = instruction_on_line(function, fault->line);
    const DumpPlace *place = replay->place;
    OWNED Text text = {0};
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
    explain(function, STEP_FAILURE, fault->rule, "{}.", text.bytes);
    return false;
}

bool judge_after(Replay *replay) {
    Judge *judge = replay->judge;
    note_doubt(replay, "The pass changed too much round it to be sure which instruction is which");
    if (replay->checks && !judge->fault.line)
        run_verifier(replay);
    if (replay->checks && !judge->fault.line && only_moves_values(replay->place) &&
        place_number(replay) && replay->place->plain_hash != replay->place[-1].plain_hash)
        run_checker(replay);
    if (judge->fault.line)
        return stop_at_fault(replay);
    if (replay->announced == replay->place)
        bits_add(&judge->changed, place_number(replay));
    judge->started = true;
    judge->selects_again = replay->dump.failed_selection;
    return true;
}

// The closing steps

static void sum_up_verifier(Replay *replay, uint32_t dumps) {
    const Judge *judge = replay->judge;
    uint32_t count = 0;
    bool verified = false;
    for (uint32_t number = 0; number < dumps; number++) {
        verified = bits_has(&judge->verified, number) ||
                   (verified && !bits_has(&judge->unverified, number));
        count += verified;
    }
    if (count)
        explain(replay->function, STEP_VERDICT, "verifier",
                "The verifier finds no fault in {n dump}. It checks that code is well formed, not "
                "what it computes.",
                count);
    if (count < dumps)
        explain(replay->function, STEP_VERDICT, UNDECIDED,
                "Undecided: the verifier leaves out {n dump}, where LLVM has stopped tracking "
                "liveness or has given up selecting instructions.",
                dumps - count);
}

// This comes last, so that the end of the trace claims no more than was checked.
static void sum_up_unjudged(Replay *replay, uint32_t dumps) {
    const DumpPlace *places = replay->places->items;
    OWNED Text names = {0};
    uint32_t count = 0;
    for (uint32_t number = 1; number < dumps; number++)
        if (bits_has(&replay->judge->changed, number) &&
            places[number].plain_hash != places[number - 1].plain_hash &&
            !bits_has(&replay->judge->judged, number))
            text_format(&names, "%s%s%s", count++ ? ", " : "",
                        places[number].before ? "before-" : "", places[number].pass);
    if (count)
        explain(replay->function, STEP_VERDICT, UNDECIDED,
                "Undecided: nothing checks that the code still computes the same after {}.",
                names.bytes);
}

// In a log of one pass, that it changed nothing is all that there is to say.
static void sum_up_idle(Replay *replay, uint32_t dumps) {
    const DumpPlace *places = replay->places->items;
    for (const DumpPlace *place = places + 1; place < places + dumps; place++)
        if (only_moves_values(place) && place[-1].before && place[-1].pass == place->pass &&
            place->plain_hash == place[-1].plain_hash)
            explain(replay->function, STEP_VERDICT, "checker",
                    "The code after {} is proved, since the pass leaves it as it was.",
                    place->pass);
}

void judge_sum_up(Replay *replay, uint32_t dumps) {
    const Judge *judge = replay->judge;
    if (!replay->checks)
        return;
    sum_up_verifier(replay, dumps);
    vector_each (const VerdictStep, verdict, &judge->verdicts)
        explain(replay->function, STEP_VERDICT, verdict->rule, "{}", verdict->sentence);
    if (!judge->judged.count)
        sum_up_idle(replay, dumps);
    if (!judge->saw_allocation)
        explain(replay->function, STEP_VERDICT, UNDECIDED,
                "Undecided: the checker cannot judge the allocation: these dumps do not show an "
                "allocator or the rewriter change the code.");
    sum_up_unjudged(replay, dumps);
}
