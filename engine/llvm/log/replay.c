// A function of a log is its first dump. In place of passes, it has the dumps that follow.
#include "engine/llvm/log/replay.h"

#include "engine/ir/edit.h"
#include "engine/llvm/log/failure.h"
#include "engine/llvm/log/proving.h"
#include "engine/passes/passes.h"
#include "engine/target/abi.h"

#include <string.h>
#include <strings.h>

// A step costs time in proportion to the function's size, so a large one gets fewer for each pass.
enum { STEP_BUDGET = 500000, FEWEST_STEPS = 8 };

// Function.source.
typedef struct LoggedFunction {
    Module *module;
    const DumpPlaces *places;
    const IrFunction *ir; // the stages that come before those, or NULL
    bool decides;         // its allocator was watched, and the dumps agree
} LoggedFunction;

bool is_allocator(const DumpPlace *place) {
    return !place->before &&
           (!strcmp(place->pass, "greedy") || !strcmp(place->pass, "regallocbasic") ||
            !strcmp(place->pass, "regallocfast") || strstr(place->pass, "pbqp"));
}

bool is_rewriter(const DumpPlace *place) {
    return !place->before && !strcmp(place->pass, "virtregrewriter");
}

bool is_coalescer(const DumpPlace *place) {
    return !place->before &&
           words_contain("register-coalescer simple-register-coalescing", place->pass);
}

uint32_t changes_per_step(const Replay *replay, uint32_t count) {
    uint32_t steps = MAXIMUM(FEWEST_STEPS, STEP_BUDGET / (replay->old.heads.count + 1));
    return count / steps + 1;
}

const char *replay_keep(Replay *replay, const char *string) {
    return string ? arena_string(&replay->function->arena, string, strlen(string)) : NULL;
}

bool replay_goes_on(Replay *replay) {
    const DumpPlaces *places = ((const LoggedFunction *)replay->function->source)->places;
    return keep_going(replay->function, replay->place->pass,
                      (uint64_t)(replay->place - places->items), places->count);
}

// The timeline

// The last allocator before the rewriter has the `assign` steps, even if it leaves the code alone.
static bool does_work(const DumpPlaces *places, const DumpPlace *place) {
    if (place == places->items || place->plain_hash != place[-1].plain_hash || place->events)
        return true;
    for (const DumpPlace *later = place + 1;
         is_allocator(place) && later <= &vector_last(places) && !is_allocator(later); later++)
        if (is_rewriter(later))
            return true;
    return false;
}

// Such a run leaves the pass's plain name to the one that does its work.
static bool is_debug_run(const DumpPlaces *places, const DumpPlace *place) {
    if (does_work(places, place) || place->code_hash == place[-1].code_hash)
        return false;
    vector_each (const DumpPlace, other, places)
        if (other->pass == place->pass && other->before == place->before &&
            does_work(places, other))
            return true;
    return false;
}

static const char *name_of(Function *function, const DumpPlace *place) {
    const DumpPlaces *places = ((const LoggedFunction *)function->source)->places;
    Text name = {0};
    text_format(&name, "%s%s%s", place->before ? "before-" : "", place->pass,
                is_debug_run(places, place) ? ".debug" : "");
    return text_keep(&name, &function->arena);
}

static const char *summary_of(Function *function, const DumpPlace *place, bool alone) {
    Text summary = {0};
    if (place->before)
        text_format(&summary, "The code that reaches LLVM's %s.", place->title);
    else
        text_format(&summary, "LLVM's %s%s.", place->title,
                    alone ? "" : ", with any passes before it that the log leaves out");
    return text_keep(&summary, &function->arena);
}

// A pass that is on the timeline twice is machine-cp, then machine-cp.2.
const char *replay_begin_pass(Replay *replay, const char *name, const char *summary) {
    Function *function = replay->function;
    uint32_t uses = names_find(&replay->uses, name, strlen(name));
    uses = uses == NAME_ABSENT ? 1 : uses + 1;
    names_set(&replay->uses, name, strlen(name), uses);
    Text numbered = {0};
    text_format(&numbered, uses > 1 ? "%s.%u" : "%s", name, uses);
    replay->observed->summary = summary;
    name = text_keep(&numbered, &function->arena);
    observer_begin_pass(function, name);
    if (replay->renumbered)
        explain(function, STEP_RENUMBER, OBSERVED,
                "LLVM has given blocks or registers new numbers, which changes nothing.");
    replay->renumbered = false;
    return name;
}

// Lists the passes after the last one announced, up to `end`.
static void note_unchanged(Replay *replay, const DumpPlace *end) {
    Text names = {0};
    for (const DumpPlace *place = replay->announced + 1; place < end; place++) {
        if (place->before)
            continue;
        text_format(&names, "%s%s", names.length ? " " : "", place->pass);
        vector_push_in(&replay->function->arena, &replay->function->passes_run, place->pass);
    }
    replay->observed->unchanged = text_keep(&names, &replay->function->arena);
}

static bool follows_on(const Replay *replay, const DumpPlace *place) {
    return ((const Log *)replay->module->source)->complete || place->debug_events ||
           (place[-1].before && place[-1].pass == place->pass) ||
           (is_rewriter(place) && replay->allocator);
}

void replay_announce(Replay *replay, const DumpPlace *place) {
    if (replay->announced == place)
        return;
    if (!is_rewriter(place))
        edit_forget_indexes(replay->function);
    note_unchanged(replay, place);
    replay_begin_pass(replay, name_of(replay->function, place),
                      summary_of(replay->function, place, follows_on(replay, place)));
    replay->announced = place;
    replay->observed->unchanged = NULL;
}

void replay_announce_printed(Replay *replay) {
    if (replay->place == replay->places->items)
        replay_begin_pass(replay, "printed-intervals",
                          "LLVM's intervals, beside what the code implies.");
    replay_announce(replay, replay->place);
}

// One dump

static void note_losses(Replay *replay) {
    const Version *old = &replay->old;
    bits_clear(&replay->leaving);
    bits_clear(&replay->lost);
    for (uint32_t place = 0; place < old->heads.count; place++) {
        if (old->partners.items[place] != NO_PARTNER)
            continue;
        bits_add(&replay->leaving, old->heads.items[place]->id);
        if (old->distant.items[place] == NO_PARTNER)
            bits_add(&replay->lost, old->heads.items[place]->id);
    }
}

static bool replay_dump(Replay *replay) {
    copy_for_checker(replay);
    adopt_registers(replay);
    match_blocks(replay);
    bool unprinted = false;
    if (follows_decisions(replay) && replay->place->debug_events)
        unprinted = begin_unprinted_edits(replay);
    else
        replay_flow(replay);
    if (replay->disagreement && follows_decisions(replay))
        compare_decided_code(replay);
    if (adopt_numbering(replay)) {
        take_lines(replay);
        return true;
    }
    match_instructions(replay);
    if (replay->disagreement && is_rewriter(replay->place))
        compare_assignments(replay);
    note_losses(replay);
    trace_lineage(replay);
    judge_before(replay);
    replay_classes(replay);
    if (!replay_assignments(replay))
        replay_renames(replay);
    replay_spill_slots(replay);
    replay_instructions(replay);
    if (!replay_goes_on(replay))
        return fail_cancelled(replay->error);
    take_lines(replay);
    remove_lost_blocks(replay);
    // The rewriter has added its own by the time that it prints a block.
    if (replay->place->form != DUMP_TO_REWRITE)
        replay_live_ins(replay);
    if (unprinted)
        end_unprinted_edits(replay);
    if (replay->place->intervals)
        compare_printed_intervals(replay);
    return judge_after(replay);
}

static bool reject_dump(Replay *replay) {
    Error *error = replay->error, cause = *error;
    (void)snprintf(error->message, sizeof error->message,
                   "the dump %s %.200s cannot be read: %.999s",
                   replay->place->before ? "before" : "after", replay->place->pass, cause.message);
    replay_announce(replay, replay->place);
    explain(replay->function, STEP_FAILURE, "unreadable", "{}.", error->message);
    return false;
}

static void set_dump_aside(Replay *replay) {
    dump_free(&replay->earlier);
    replay->earlier = replay->dump;
    replay->dump = (Dump){0};
    if (!replay->earlier.untouched)
        dump_free(&replay->earlier);
}

// All of them

static bool runs_no_pass(const PassOptions *options) {
    return options->passes && !strcasecmp(options->passes, "none");
}

static bool refuse_options(const Function *function, const PassOptions *options, Error *error) {
    const char *given = NULL;
    if (options->passes && !runs_no_pass(options) &&
        strcasecmp(options->passes, ALLOCATION_PASSES) != 0 &&
        strcasecmp(options->passes, ALL_PASSES) != 0)
        given = "a list of passes";
    if (options->late_phis || options->early_phis)
        given = "a time to lower PHIs";
    if (options->allocator || options->register_limit)
        given = options->allocator ? "a choice of allocator" : "a limit on registers";
    if (options->override_count)
        given = "an override";
    return !given || fail_usage(error,
                                "%s is for passwalk's own passes, but the steps of %s are "
                                "LLVM's; open its source or MIR to run those",
                                given, function->name);
}

// As on the timeline, a name means the first run of that pass to change the code, and NAME.2 the
// second. Failing that, it means the first run.
static const DumpPlace *dump_named(Function *function, const DumpPlaces *places, const char *name) {
    const DumpPlace *first_run = NULL;
    uint32_t changes = 0;
    vector_each (const DumpPlace, place, places) {
        const char *own = name_of(function, place);
        if (strncasecmp(name, own, strlen(own)) != 0)
            continue;
        const char *rest = name + strlen(own);
        if (*rest && *rest != '.')
            continue;
        first_run = first_run || *rest ? first_run : place;
        if ((does_work(places, place) || place->code_hash != place[-1].code_hash) &&
            ++changes == (*rest ? strtoul(rest + 1, NULL, 10) : 1))
            return place;
    }
    return first_run;
}

// `intervals` stands for the last dump before allocation, as it does among passwalk's passes.
static const DumpPlace *last_wanted(Function *function, const DumpPlaces *places,
                                    const PassOptions *options, Error *error) {
    const char *stop = options->stop_after;
    const DumpPlace *place = places->items, *last = &vector_last(places);
    if (!stop)
        return runs_no_pass(options) ? place : last;
    if (!strcasecmp(stop, intervals_pass.name)) {
        while (place < last && !is_allocator(place + 1) && !is_rewriter(place + 1))
            place++;
        return place;
    }
    place = strcasecmp(stop, check_pass.name) ? dump_named(function, places, stop) : last;
    if (!place)
        fail_usage(
            error,
            "the log has no dump of %s after a pass called '%s'; `-c 'show passes'` lists them",
            function->name, stop);
    return place;
}

// With a message to come, a fault of passwalk's finding is a step on the way to it.
static bool replay_dumps(Replay *replay, const DumpPlace *first, const DumpPlace *last,
                         const LlvmMessage *message) {
    for (const DumpPlace *place = first; place <= last; place++) {
        replay->place = place;
        replay->follows_on = place > first && follows_on(replay, place);
        if (!replay_goes_on(replay))
            return fail_cancelled(replay->error);
        // Code that LLVM itself rejects needs no second opinion.
        if (message &&
            (place->failed_allocation ||
             (message->kind == MESSAGE_BAD_CODE && place->code_hash == message->shown->code_hash)))
            replay->checks = false;
        bool good = true;
        if (follows_decisions(replay))
            replay_decisions(replay);
        if (place->form != DUMP_ABSENT && (place == first || place->hash != place[-1].hash ||
                                           place->intervals || follows_decisions(replay))) {
            good = dump_read(replay->module, replay->function->name, place, &replay->dump,
                             replay->error)
                       ? replay_dump(replay)
                       : reject_dump(replay);
            set_dump_aside(replay);
        }
        if (good && is_coalescer(place) && !follows_decisions(replay))
            explain_kept_copies(replay);
        if (!good && (!message || replay->error->cancelled))
            return false;
        if (!good) {
            judge_end(replay);
            replay->checks = false;
            judge_begin(replay);
        }
        replay->allocator = is_allocator(place)  ? place
                            : is_rewriter(place) ? NULL
                                                 : replay->allocator;
    }
    note_unchanged(replay, last + 1);
    return true;
}

// The message that ends the function, unless the user stops short of it.
static const LlvmMessage *message_reached(const LoggedFunction *logged, const PassOptions *options,
                                          const DumpPlace *last) {
    const LlvmMessage *message = message_about(logged->module, logged->places);
    if (!message || (!options->stop_after && runs_no_pass(options)))
        return NULL;
    bool to_the_end = !options->stop_after || !strcasecmp(options->stop_after, check_pass.name);
    return to_the_end || last > message->shown || last == message->during ? message : NULL;
}

// The step belongs to the pass that failed, if the log has a dump of it to put on the timeline.
static bool end_with_message(Replay *replay, const DumpPlaces *places, const LlvmMessage *message) {
    const DumpPlace *during = message->during;
    if (during && during > places->items && during >= replay->place) {
        replay_announce(replay, during);
    } else {
        replay_begin_pass(replay, check_pass.name, "What LLVM itself reports.");
        replay->observed->unchanged = NULL;
    }
    return explain_failure(replay, places, message);
}

static void replay_free(Replay *replay) {
    judge_end(replay);
    dump_free(&replay->earlier);
    names_free(&replay->register_names);
    names_free(&replay->uses);
    vector_free(&replay->introduced);
    vector_free(&replay->indexes);
    vector_free(&replay->slots);
    vector_free(&replay->mentioned);
    vector_free(&replay->blocks);
    vector_free(&replay->sources);
    version_free(&replay->old);
    version_free(&replay->fresh);
    vector_free(&replay->leaving);
    vector_free(&replay->lost);
    vector_free(&replay->substitutions);
    vector_free(&replay->families);
    vector_free(&replay->owners);
}

static void replay_begin(Replay *replay) {
    Function *function = replay->function;
    const char *name = function->observed->first_pass;
    names_set(&replay->uses, name, strlen(name), 1);
    each_virtual (reg, function) {
        name = virtual_of(function, reg)->name;
        names_set(&replay->register_names, name, strlen(name), virtual_index(reg));
        bits_add(&replay->introduced, virtual_index(reg));
    }
    judge_begin(replay);
}

static bool replay_selection(Replay *replay, const DumpPlace *first) {
    Function *function = replay->function;
    replay->place = first;
    bool read = dump_read(replay->module, function->name, first, &replay->dump, replay->error);
    if (read) {
        replay_begin_pass(replay, name_of(function, first), summary_of(function, first, true));
        replay->observed->unchanged = NULL;
        select_instructions(replay);
    }
    dump_free(&replay->dump);
    return read;
}

static bool replay_machine_code(Replay *replay, const PassOptions *options) {
    Function *function = replay->function;
    const LoggedFunction *logged = function->source;
    const DumpPlace *first = logged->places->items;
    const DumpPlace *last = last_wanted(function, logged->places, options, replay->error);
    if (!last || (logged->ir && !replay_selection(replay, first)))
        return false;
    const LlvmMessage *message = message_reached(logged, options, last);
    if (message && !options->no_check)
        last = message->shown + (message->shown < last && message->shown[1].form == DUMP_ABSENT);
    bool done = replay_dumps(replay, first, last, message) &&
                (!message || end_with_message(replay, logged->places, message));
    if (done && (replay->checks || replay->renumbered || last->ends_early)) {
        replay_begin_pass(replay, check_pass.name, "passwalk's verdict on the dumps.");
        replay->observed->unchanged = NULL;
        judge_sum_up(replay, (uint32_t)(last + 1 - first));
        if (last->ends_early)
            explain(function, STEP_INCOMPLETE, OBSERVED,
                    "The log ends {} {}, before LLVM has finished with this function.",
                    last->before ? "before" : "after", last->pass);
    }
    return done;
}

static bool replay_log(Function *function, const PassOptions *options, Error *error) {
    const LoggedFunction *logged = function->source;
    if (!refuse_options(function, options, error))
        return false;
    Replay replay = {.module = logged->module,
                     .function = function,
                     .places = logged->places,
                     .observed = function->observed,
                     .error = error,
                     .checks = !options->no_check,
                     .decides = logged->decides,
                     .announced = logged->places->items};
    replay_begin(&replay);
    const char *stop = options->stop_after;
    bool done = logged->ir && (runs_no_pass(options) || replay_stages(&replay, logged->ir, stop));
    if (!done && logged->places->count)
        done = replay_machine_code(&replay, options);
    else if (!done)
        done = !stop || fail_usage(error,
                                   "no pass called '%s' changes the IR of %s, which has no machine "
                                   "code; `-c 'show passes'` lists them",
                                   stop, function->name);
    replay_free(&replay);
    return done;
}

// The function as one of its dumps has it. It is there to be freed even if this fails.
static bool read_function_at(LoggedFunction logged, const char *name, const DumpPlace *first,
                             Function **function, Error *error) {
    Module *module = logged.module;
    Dump dump = {0};
    bool read = logged.ir || dump_read(module, name, first, &dump, error);
    Function *made = *function = logged.ir ? read_first_stage(module, logged.ir) : dump.code;
    dump.code = NULL;
    dump_free(&dump);
    made->source = arena_copy(&made->arena, &logged, sizeof logged);
    Observed observed = {
        .replay = replay_log,
        .first_pass = logged.ir ? logged.ir->stages.items->pass : name_of(made, first),
        .summary = logged.ir ? "The first IR that the log shows." : summary_of(made, first, true)};
    made->observed = arena_copy(&made->arena, &observed, sizeof observed);
    made->tracks_lanes = module->options.lanes == LANES_AS_TARGET
                             ? module->target->tracks_lanes
                             : module->options.lanes == LANES_ON;
    // Of all that may reserve a register, a log names only the system.
    Circumstances known = {{[ABI_BY_SYSTEM] = module->target->triple}};
    target_abi(module->target, &known, &made->reserved, NULL);
    return read;
}

// Whether an allocator that can be watched has left the rewriter anything to do.
static bool shows_allocation(const DumpPlaces *places) {
    bool ran = false;
    vector_each (const DumpPlace, place, places) {
        if (ran && is_rewriter(place) && place->plain_hash != place[-1].plain_hash)
            return true;
        ran |= !place->before && words_contain("greedy regallocbasic", place->pass);
    }
    return false;
}

// Replays some dumps on a copy, for what `replay` is set to collect.
static bool rehearse(LoggedFunction logged, const char *name, const DumpPlace *first,
                     const DumpPlace *last, Replay replay) {
    Error error;
    replay.module = logged.module;
    replay.places = logged.places;
    replay.error = &error;
    replay.announced = first;
    bool read = read_function_at(logged, name, first, &replay.function, &error);
    replay.observed = replay.function->observed;
    replay_begin(&replay);
    read = read && replay_dumps(&replay, first, last, NULL);
    replay_free(&replay);
    function_free(replay.function);
    return read;
}

// Makes the watched decisions on a copy, and compares what comes of them with the dumps.
static void try_decisions(LoggedFunction logged, const char *name, Text *disagreement) {
    const DumpPlace *first = NULL, *last = NULL;
    vector_each (const DumpPlace, place, logged.places) {
        first = first || !place->events || !is_allocator(place) ? first : place - 1;
        last = first && (place->events || is_rewriter(place)) ? place : last;
    }
    const Log *log = logged.module->source;
    if (log->watched && !log->has_runs && shows_allocation(logged.places))
        text_add(disagreement, "it was not seen to run");
    Replay trial = {.decides = true, .disagreement = disagreement};
    if (first && !rehearse(logged, name, first, last, trial) && !disagreement->length)
        text_add(disagreement, "a dump beside them cannot be read");
}

// Intervals that end a log are what its sender wants looked at.
static void note_odd_intervals(LoggedFunction logged, const char *name, Text *notice) {
    const DumpPlace *last = &vector_last(logged.places);
    OWNED Text differing = {0};
    if (last->intervals && rehearse(logged, name, last, last, (Replay){.differing = &differing}) &&
        differing.length)
        text_format(notice,
                    "%s: LLVM's printed intervals differ from what the code implies, for %.200s; "
                    "`show steps` says where\n",
                    name, differing.bytes);
}

bool log_read_function(Module *module, uint32_t index, Function **function, Error *error) {
    const ModuleFunction *listed = &module->functions.items[index];
    LoggedFunction logged = {.module = module, .places = listed->source};
    const LlvmMessage *message = message_about(module, logged.places);
    const IrFunction *ir = log_ir_function(module->source, listed->name);
    if (!logged.places->count) {
        logged.ir = ir;
        return ir ? read_function_at(logged, listed->name, NULL, function, error)
                  : fail_with_message(module, message, error);
    }
    // An allocator that has failed goes on with made-up assignments.
    bool failed =
        message && is_out_of_registers(message) && vector_last(logged.places).form != DUMP_ABSENT;
    OWNED Text disagreement = {0};
    if (!failed)
        try_decisions(logged, listed->name, &disagreement);
    logged.decides = !failed && !disagreement.length;
    Text notice = {0};
    note_odd_intervals(logged, listed->name, &notice);
    logged.ir = ir;
    bool read = read_function_at(logged, listed->name, logged.places->items, function, error);
    if (disagreement.length && !((const Log *)module->source)->watched)
        text_format(&notice,
                    "%s: the decisions in this log do not agree with its dumps (%s), so only those "
                    "are shown; is a part of it missing?\n",
                    listed->name, disagreement.bytes);
    else if (disagreement.length)
        text_format(&notice,
                    "%s: what was watched of LLVM's allocator does not agree with the dumps (%s), "
                    "so only they are shown; " WATCHABLE_LLC "\n",
                    listed->name, disagreement.bytes);
    (*function)->notices = notice.length ? text_keep(&notice, &(*function)->arena) : NULL;
    return read;
}
