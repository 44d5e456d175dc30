// The observer: a row for each step and pass, around the rows of the function's state.
#include "db/record/record.h"

#include "db/record/recorder.h"
#include "engine/ir/explain.h"

#include <math.h>
#include <string.h>

enum { STEPS_BETWEEN_SIZE_CHECKS = 16 };

static void end_pass(Recorder *recorder) {
    PassRow *pass = &recorder->pass;
    if (pass->first_step > recorder->step)
        return;
    Statistics totals = function_statistics(recorder->function);
    if (!recorder->stopped)
        known_figures_add(&recorder->known, pass->name, recorder->function->observed, !pass->id);
    pass->unchanged = recorder->function->observed ? recorder->function->observed->unchanged : NULL;
    known_figures_add_unchanged(&recorder->known, pass->unchanged);
    KnownFigures known = recorder->known;
    pass->last_step = recorder->step;
    pass->instructions = totals.instructions;
    pass->phis = totals.phis;
    pass->copies = totals.copies;
    pass->spills = known.spill_code ? (double)totals.spills : NAN;
    pass->reloads = known.spill_code ? (double)totals.reloads : NAN;
    pass->rematerialised = known.rematerialised ? (double)totals.rematerialised : NAN;
    pass->copy_cost = totals.copy_cost;
    pass->spill_cost = known.spill_code ? totals.spill_cost : NAN;
    pass->reload_cost = known.spill_code ? totals.reload_cost : NAN;
    database_insert(recorder->database, TABLE_PASSES, pass);
    record_frequencies(recorder);
    pass->id++;
}

static void begin_pass(void *context, Function *function, const char *name) {
    Recorder *recorder = context;
    end_pass(recorder);
    const Pass *pass = pass_named(name);
    recorder->pass.name = name;
    recorder->pass.summary = function->observed ? function->observed->summary
                             : pass             ? pass->summary
                                                : NULL;
    recorder->pass.first_step = recorder->step + 1;
}

// The ids are stored in recorder->lists[list].
static Numbers ids_of(Recorder *recorder, uint32_t list, const Numbers *registers) {
    Numbers *ids = &recorder->lists[list];
    ids->count = 0;
    vector_each (uint32_t, reg, registers)
        vector_push(ids, register_id(recorder, *reg));
    return *ids;
}

static void record_question(Recorder *recorder, const Question *question) {
    static const char *const forms[] = {
        [QUESTION_ONE] = "one", [QUESTION_SET] = "set", [QUESTION_WHETHER] = "whether"};
    static const char *const verdicts[] = {
        [ANSWER_CHOSEN] = "chosen", [ANSWER_RIGHT] = "right", [ANSWER_WRONG] = "wrong"};
    database_insert(recorder->database, TABLE_QUESTIONS,
                    &(QuestionRow){recorder->step, forms[question->form], question->text,
                                   ids_of(recorder, 0, &question->registers), question->entries});
    for (uint32_t position = 0; position < question->answers.count; position++) {
        const Answer *answer = &question->answers.items[position];
        database_insert(recorder->database, TABLE_ANSWERS,
                        &(AnswerRow){recorder->step, position, verdicts[answer->verdict],
                                     answer->text, answer->reason});
    }
}

static void record_decisions(Recorder *recorder, const Step *step) {
    Numbers *steps = &recorder->decision_steps;
    vector_each (const Decision, decision, &step->decisions) {
        vector_push(steps, recorder->step);
        database_insert(
            recorder->database, TABLE_DECISIONS,
            &(DecisionRow){.step = recorder->step,
                           .id = decision->id,
                           .kind = decision_name(decision->kind),
                           .reg = register_id(recorder, decision->reg),
                           .other = register_id(recorder, decision->other),
                           .entry = decision->entry,
                           .cause = decision->cause,
                           .cause_step = decision->cause ? steps->items[decision->cause - 1] : 0,
                           .own = step->compared.given ? step->compared.own : NAN,
                           .rival = step->compared.given ? step->compared.rival : NAN});
    }
}

static void record_reason(Recorder *recorder, const Step *step) {
    static const char *const kinds[] = {
        [DETAIL_HEADING] = "heading", [DETAIL_ROW] = "row", [DETAIL_NOTE] = "note"};
    database_insert(recorder->database, TABLE_STEPS,
                    &(StepRow){.step = recorder->step,
                               .pass = recorder->pass.id,
                               .kind = step_kind_name(step->kind),
                               .rule = step->rule,
                               .text = step->text,
                               .registers = ids_of(recorder, 0, &step->registers),
                               .entries = step->entries});
    for (uint32_t position = 0; position < step->details.count; position++) {
        const StepDetail *detail = &step->details.items[position];
        database_insert(recorder->database, TABLE_DETAILS,
                        &(DetailRow){recorder->step, position, kinds[detail->kind], detail->text,
                                     ids_of(recorder, 0, &detail->candidates),
                                     ids_of(recorder, 1, &detail->holders),
                                     detail->holders.count ? detail->weight : NAN});
    }
    record_decisions(recorder, step);
    recorder->stopped = step->kind == STEP_FAILURE || !strcmp(step->rule, "cannot-run");
    recorder->detail_count = step->details.count;
    record_remark(recorder, step_kind_name(step->kind), step->rule);
}

static bool is_too_large(const Recorder *recorder) {
    return recorder->step % STEPS_BETWEEN_SIZE_CHECKS == 0 &&
           database_number(recorder->database, "PRAGMA page_count", 0, 0) * recorder->page_size >
               (uint64_t)recorder->most_megabytes << 20;
}

static bool fail_past_limit(const Recorder *recorder, Error *error) {
    const Function *function = recorder->function;
    bool steps = recorder->step > recorder->most_steps;
    return fail_at(error, (Location){function->file, function->line, 0},
                   "the trace of %s passes the limit of %u %s in %s; --stop-after records less, "
                   "and --emit runs the passes unrecorded",
                   function->name, steps ? recorder->most_steps : recorder->most_megabytes,
                   steps ? "steps" : "MB", recorder->past_limit_in);
}

static bool record_step(void *context, Function *function, const Step *step) {
    (void)function;
    Recorder *recorder = context;
    recorder->step++;
    record_changes(recorder, &step->changes);
    record_edges(recorder, &step->edges);
    record_reason(recorder, step);
    if (step->question.text)
        record_question(recorder, &step->question);
    if (recorder->step > recorder->most_steps || is_too_large(recorder))
        recorder->past_limit_in = recorder->pass.name;
    return database_ok(recorder->database, recorder->error) && !recorder->past_limit_in;
}

static void record_input(Recorder *recorder) {
    Function *function = recorder->function;
    register_ids_begin(recorder);
    record_whole_function(recorder);
    recorder->pass = (PassRow){.name = "input", .summary = "The function as it was read."};
    if (function->observed)
        recorder->pass = (PassRow){.name = function->observed->first_pass,
                                   .summary = function->observed->summary};
    uint32_t registers = 0;
    vector_each (RecordedVirtual, virtual, &recorder->virtuals)
        registers += virtual->segments.count > 0;
    OWNED Text text = {0};
    uint32_t edges = 0, moves = 0, blocks = 0;
    each_entry (entry, function) {
        moves += entry->opcode == OP_COPY;
        edges += entry->opcode != OP_COPY && entry->operand_count == 2;
    }
    each_block (block, function)
        blocks++;
    if (function->problem == BARE_GRAPH)
        describe(&text, function, "The graph has {n node}, {n edge} and {n move}.", registers,
                 edges, moves);
    else if (function->problem)
        describe(&text, function, "The problem has {n interval}.", registers);
    else
        describe(&text, function, "{} has {n instruction} in {n block}, and {n virtual register}.",
                 function->name, function_instruction_count(function), blocks, registers);
    record_reason(recorder, &(Step){.kind = STEP_INPUT, .rule = "input", .text = text.bytes});
}

static void finish(Recorder *recorder) {
    recorder->step++;
    record_last_versions(recorder);
    register_ids_finish(recorder);
    text_free(&recorder->text);
    text_free(&recorder->brief);
    text_free(&recorder->symbols);
    names_free(&recorder->bases);
    vector_free(&recorder->decision_steps, &recorder->lists[0], &recorder->lists[1]);
    vector_free(&recorder->pieces, &recorder->fresh, &recorder->unit_segments,
                &recorder->latest_of_family, &recorder->first_starting_at,
                &recorder->next_starting_there);
}

Database *record_function(Function *function, const Recording *recording, Error *error) {
    Recorder recorder = {
        .database = database_temporary(),
        .function = function,
        .error = error,
        .register_limit = recording->options->register_limit,
        .most_steps = recording->most_steps ? recording->most_steps : MOST_RECORDED_STEPS,
        .most_megabytes = recording->most_megabytes ? recording->most_megabytes : LARGEST_TRACE_MB,
        .remarks = recording->remarks};
    recorder.page_size = database_number(recorder.database, "PRAGMA page_size", 0, 0);
    OWNED Text notices = {0};
    text_add(&notices, recording->notices ? recording->notices : "");
    record_input(&recorder);
    function_observe(function, &(Observer){&recorder, begin_pass, record_step});
    bool passed = pipeline_run(function, recording->options, recording->progress, &notices, error);
    function_observe(function, NULL);
    bool wanted = passed || !(error->cancelled || error->usage);
    if (recorder.past_limit_in)
        wanted = fail_past_limit(&recorder, error);
    if (wanted) {
        end_pass(&recorder);
        if (recording->source) {
            record_source(&recorder, recording->source);
            record_assembly(&recorder, recording->source->module, recording->options);
        }
        record_last_remark(&recorder, &notices);
        record_heading(&recorder, recording, &notices, passed ? NULL : error);
    }
    finish(&recorder);
    if (wanted && !progress_continue(recording->progress, "indexing the trace", 0, 0))
        wanted = fail_cancelled(error);
    if (wanted)
        database_finish(recorder.database);
    if (database_ok(recorder.database, error) && wanted)
        return recorder.database;
    database_close(recorder.database);
    return NULL;
}
