// Commands that ask questions of the trace.
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/views/allocation/pressure.h"
#include "tui/views/pager.h"
#include "tui/views/shared/chronicle.h"
#include "tui/views/trace/chain.h"
#include "tui/views/trace/sql.h"

#include <string.h>

// A variable may be in several registers. `why` goes on to the others, and `history` names them.
static void add_other_holders(Chain *chain, const Scene *scene, const View *view,
                              const char *name) {
    OWNED Numbers holders = variable_holders(scene, name);
    if (holders.count < 2 || holders.items[0] != chain->topic.reg)
        return;
    OWNED Text others = {0};
    for (uint32_t index = 1; index < holders.count; index++) {
        text_add_listed(&others, name_in(chain, holders.items[index]));
        if (view == &why_view && scene->trace->heading.causes)
            continue_why(chain, holders.items[index]);
    }
    text_format(&chain->outcome, "%s%s is also in %s.", chain->outcome.length ? " " : "", name,
                others.bytes);
}

static Topic topic_of_step(const Snapshot *snapshot) {
    const StepRow *step = &snapshot->reason;
    if (step->registers.count)
        return (Topic){step->registers.items[0], NOWHERE};
    return (Topic){0, step->entries.count ? snapshot->trace->positions.items[step->entries.items[0]]
                                          : NOWHERE};
}

static bool is_something(Topic topic) {
    return topic.reg || topic.position != NOWHERE;
}

// What a row is about: its register or instruction, or else its step's. Goes to the row's step.
static bool go_to_row_topic(Session *session, uint32_t item, Topic *topic, Error *error) {
    Scene *scene = &session->scene;
    const SqlResult *result = sql_result(scene);
    if (!result->query || item >= sql_row_count(result))
        return fail_usage(error, "there is no row of a result here to explain");
    const SqlValue *row = sql_row_at(result, item);
    uint32_t step = sql_row_step(scene, result, row), run = sql_row_run(scene, result, row);
    uint32_t before = scene->snapshot->step;
    *topic = (Topic){0, NOWHERE};
    if (step != NOWHERE && run != scene->shown_run) {
        session_show_run(session, run); // which frees the result
        session_show(session, scene->tab);
        session_go(session, before = step);
    } else {
        // Such a slot is numbered as at the step of the query.
        bool stays = result->depends_on_step && sql_number_named(result, row, "slot") != NOWHERE;
        session_go(session, step == NOWHERE || stays ? result->step : step);
        *topic = sql_row_topic(scene->snapshot, result, row);
    }
    if (!is_something(*topic) && step != NOWHERE)
        *topic = topic_of_step(scene->snapshot);
    if (is_something(*topic))
        return true;
    session_go(session, before);
    return fail_usage(error, "this row names no register or instruction, nor a step about one");
}

static bool ask_about(Session *session, const View *view, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    Topic topic;
    if (!require_no_quiz(scene, error))
        return false;
    if (scene->view == &sql_view && !*argument
            ? !go_to_row_topic(session, pager_scroll(scene)->cursor.item, &topic, error)
            : !topic_named(session, argument, &topic, error))
        return false;
    const Chronicle *chronicle = scene_chronicle(scene);
    Chain *chain = chain_begin(scene, view);
    (view == &why_view ? find_why : find_history)(chain, chronicle, scene->snapshot, topic);
    add_other_holders(chain, scene, view, argument);
    return present_answer(session, view);
}

static bool run_why(Session *session, const char *argument, Error *error) {
    return ask_about(session, &why_view, argument, error);
}

static bool run_history(Session *session, const char *argument, Error *error) {
    return ask_about(session, &history_view, argument, error);
}

static void complete_class(const Scene *scene, Strings *words) {
    vector_each (const Bank, bank, &scene->trace->banks)
        if (*bank->name)
            vector_push(words, bank->name);
    vector_each (const ClassRow, class, &scene->trace->classes) {
        bool known = !class->name || !*class->name;
        vector_each (const char *, word, words)
            known = known || !strcmp(*word, class->name);
        if (!known)
            vector_push(words, class->name);
    }
}

static bool fail_for_class(const Scene *scene, const char *name, Error *error) {
    OWNED Strings classes = {0};
    OWNED Text names = {0};
    complete_class(scene, &classes);
    vector_each (const char *, class, &classes)
        text_add_listed(&names, *class);
    return names.length
               ? fail(error, "there is no class '%s' here; give one of %s", name, names.bytes)
               : fail(error, "no register of this function has a class");
}

static bool run_pressure(Session *session, const char *argument, Error *error) {
    uint32_t position;
    if (!pressure_choose_class(&session->scene, argument, &position))
        return fail_for_class(&session->scene, argument, error);
    if (position != NOWHERE)
        session_show_position(session, position);
    view_state(&session->scene, &pressure_view)->scroll.placed = false;
    return present_answer(session, &pressure_view);
}

const Command why_commands[] = {
    {"why", "[REGISTER|VALUE|SLOT]",
     "the decisions behind a register's location, a spill, a reload or a copy", .run = run_why,
     .complete = complete_register},
    {"history", "[REGISTER|VALUE|SLOT]", "every step that touched a value, under each of its names",
     .run = run_history, .complete = complete_register},
    {"pressure", "[CLASS]", "go to the highest pressure in a class, and list what is live there",
     .run = run_pressure, .complete = complete_class},
    {0},
};
