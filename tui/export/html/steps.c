// What each step says, the question that the quiz asks before it, and the live sets so far.
#include "tui/export/drawing.h"
#include "tui/export/html/contents.h"
#include "tui/views/flow/live_sets.h"

#include <string.h>

enum { SETS_WIDTH = 80 };

static void add_detail(Text *contents, const Trace *trace, const Numbers *subjects,
                       const DetailRow *detail) {
    json_begin(contents, NULL, '{');
    json_add_string(contents, "kind", detail->kind);
    if (!strcmp(detail->kind, "remark"))
        json_add_lesson(contents, "text", trace, subjects, detail->text);
    else
        json_add_prose(contents, "text", trace, subjects, detail->text);
    text_add_character(contents, '}');
}

static void add_causes(Text *contents, Trace *trace, uint32_t step) {
    OWNED Numbers causes = {0};
    Query query = database_query(trace->database,
                                 "SELECT cause_step FROM decisions WHERE step = ?1", step, 0);
    for (uint32_t cause; query_number(&query, &cause);)
        if (cause && cause != step && !numbers_contain(&causes, cause))
            vector_push(&causes, cause);
    json_add_numbers(contents, "causes", &causes);
}

static void add_details(Text *contents, Trace *trace, const StepRow *step) {
    json_begin(contents, "details", '[');
    Query query = database_rows(trace->database, TABLE_DETAILS, "WHERE step = ?1 ORDER BY position",
                                step->step, 0);
    for (DetailRow detail; query_row(&query, &detail); row_free(TABLE_DETAILS, &detail))
        add_detail(contents, trace, &step->registers, &detail);
    text_add_character(contents, ']');
}

static void add_step(Text *contents, const Scene *scene, const StepRow *row) {
    text_format(contents, "step-%u {", row->step);
    json_add_string(contents, "kind", row->kind);
    json_add_string(contents, "rule", row->rule);
    json_add_sentence(contents, "text", scene, &row->registers, row->step, row->text);
    json_add_numbers(contents, "registers", &row->registers);
    json_add_numbers(contents, "entries", &row->entries);
    add_causes(contents, scene->trace, row->step);
    add_details(contents, scene->trace, row);
    text_add(contents, "}\n");
}

bool html_add_steps(Text *contents, Scene *scene, const Request *request, Error *error) {
    bool wanted = true;
    Query query =
        database_rows(scene->trace->database, TABLE_STEPS,
                      "WHERE step BETWEEN ?1 AND ?2 ORDER BY step", request->from, request->to);
    for (StepRow row; query_row(&query, &row); row_free(TABLE_STEPS, &row)) {
        wanted = wanted && progress_continue(scene->workspace->progress, "exporting",
                                             row.step - request->from, request->to - request->from);
        if (wanted)
            add_step(contents, scene, &row);
    }
    return wanted || fail_cancelled(error);
}

static void add_choices(Text *contents, const Snapshot *snapshot) {
    MultipleChoice question = question_with_choices(snapshot);
    json_add_string(contents, "solution", question.solution);
    json_begin(contents, "choices", '[');
    vector_each (const QuizChoice, choice, &question.choices) {
        json_begin(contents, NULL, '{');
        json_add_string(contents, "text", choice->text);
        json_add_string(contents, "comment", choice->comment);
        json_add_flag(contents, "valid", choice->valid);
        text_add_character(contents, '}');
    }
    text_add_character(contents, ']');
    multiple_choice_free(&question);
}

// The scene has it posed.
static void add_question(Text *contents, const Scene *scene) {
    const StepRow *question = &scene->snapshot->reason;
    bool hides_intervals = quiz_hides_intervals(scene);
    OWNED Text words = {0};
    reword_question(&words, question->text);
    text_format(contents, "question-%u {", question->step);
    json_add_string(contents, "rule", question->rule);
    json_add_sentence(contents, "text", scene, &question->registers, scene->snapshot->step,
                      text_string(&words));
    json_add_numbers(contents, "registers", &question->registers);
    json_add_numbers(contents, "entries", &question->entries);
    json_add_flag(contents, "hides_intervals", hides_intervals);
    json_add_flag(contents, "hides_views",
                  hides_intervals || question->step == question_on_edges(scene->trace));
    json_begin(contents, "details", '[');
    vector_each (const DetailRow, remark, &scene->snapshot->details)
        add_detail(contents, scene->trace, &question->registers, remark);
    text_add_character(contents, ']');
    add_choices(contents, scene->snapshot);
    text_add(contents, "}\n");
}

bool html_add_quiz(Text *contents, Scene *scene, const Request *request, Error *error) {
    OWNED Numbers asked = {0};
    scene_go(scene, request->from);
    for (uint32_t step; (step = quiz_next(scene)) && step <= request->to; scene_go(scene, step)) {
        if (!export_visit(scene, request, step - 1, error))
            return false;
        question_pose(scene->snapshot);
        add_question(contents, scene);
        vector_push(&asked, step);
    }
    text_add(contents, "questions ");
    json_add_numbers(contents, NULL, &asked);
    text_add_character(contents, '\n');
    return true;
}

// Where the solved lines end, and the sets so far of the lines from there on.
static void add_unsolved(Text *contents, const Scene *scene, const LiveSets *sets) {
    uint32_t count = scene->trace->entries.count;
    text_format(contents, "unsolved-%u {", scene->snapshot->step);
    json_add_number(contents, "solved_end", MINIMUM(sets->solved_end, count));
    json_begin(contents, "sets", '{');
    for (uint32_t position = sets->solved_end; position < count - 1; position++) {
        OWNED Line line = sets_on_row(scene, sets, position, SETS_WIDTH);
        OWNED Text key = {0}, words = {0};
        text_add_number(&key, position);
        line_print(&words, &line);
        if (words.length)
            json_add_string(contents, key.bytes, words.bytes);
    }
    text_add(contents, "}}\n");
}

bool html_add_live_sets(Text *contents, Scene *scene, const Request *request, Error *error) {
    const PassRow *pass = trace_pass_named(scene->trace, "liveness");
    if (!pass || !pass->first_step)
        return true;
    uint32_t last = MINIMUM(request->to, pass->last_step);
    bool solving = true;
    for (uint32_t step = MAXIMUM(request->from, pass->first_step - 1); solving && step <= last;
         step++) {
        if (!export_visit(scene, request, step, error))
            return false;
        LiveSets sets = live_sets_read(scene->snapshot);
        solving = sets.solving;
        if (solving)
            add_unsolved(contents, scene, &sets);
        live_sets_free(&sets);
    }
    return true;
}
