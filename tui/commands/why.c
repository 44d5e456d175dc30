// Commands that ask questions of the trace.
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/pager.h"
#include "tui/views/chain.h"
#include "tui/views/pressure.h"
#include "tui/views/source.h"

#include <ctype.h>
#include <string.h>

// "%7:1"
static bool value_named(const Session *session, const char *name, Topic *topic, Error *error) {
    const char *colon = strrchr(name, ':');
    Text reg = {0};
    uint32_t number;
    text_add_bytes(&reg, name, (size_t)(colon - name));
    topic->reg = trace_register_called(session->trace, text_string(&reg));
    text_free(&reg);
    if (!topic->reg || register_kind(session->trace, topic->reg) != REGISTER_VIRTUAL ||
        !parse_number(colon + 1, &number))
        return fail(error, "'%s' is no value; give a virtual register, a colon and a number", name);
    LiveRange range = liveness_main_range(&session->snapshot->liveness, topic->reg);
    vector_each (LiveSegment *, segment, &range)
        if ((*segment)->value == number)
            topic->position = point_position((*segment)->def);
    return topic->position != NOWHERE || fail(error, "%s has no value %u at this step",
                                              register_name(session->trace, topic->reg), number);
}

// Leaves `*reg` alone if the source has no such variable. Fails if it is in several registers.
static bool variable_named(Session *session, const char *name, uint32_t *reg, Error *error) {
    Numbers holders = {0};
    Text names = {0};
    vector_each (const VariableRow, variable, &session_source(session)->variables) {
        if (strcmp(variable->name, name) != 0)
            continue;
        uint32_t holder = survivor_at(session_chronicle(session), variable->reg,
                                      session->trace->heading.last_step);
        if (numbers_contain(&holders, holder))
            continue;
        text_format(&names, "%s%s", holders.count ? ", " : "",
                    register_name(session->trace, holder));
        vector_push(&holders, *reg = holder);
    }
    bool clear = holders.count < 2 ||
                 fail(error, "the variable %s is in %s; name one of them", name, names.bytes);
    vector_free(&holders);
    text_free(&names);
    return clear;
}

// A bare number is a slot index, so %7 needs its sign.
bool topic_named(Session *session, const char *name, Topic *topic, Error *error) {
    *topic = *name ? register_topic(0) : topic_at_cursor(session);
    if (!*name)
        return true;
    if (strchr(name, ':'))
        return value_named(session, name, topic, error);
    if (!isdigit((unsigned char)*name))
        topic->reg = trace_register_called(session->trace, name);
    if (!topic->reg)
        topic->position = position_named(session->snapshot, name);
    if (!topic->reg && topic->position == NOWHERE &&
        !variable_named(session, name, &topic->reg, error))
        return false;
    if (!topic->reg && topic->position == NOWHERE)
        return fail(error, "there is no register, block or slot index '%s' at step %u", name,
                    session->snapshot->step);
    uint32_t number = topic->reg ? 0 : snapshot_number(session->snapshot, topic->position);
    if (isdigit((unsigned char)*name) && number != strtoul(name, NULL, 10))
        return fail(error, "no line has the slot index %s; a register is written %%%s", name, name);
    return true;
}

bool present_answer(Session *session, const View *view) {
    text_truncate(&session->search, 0);
    pager_present(session, view);
    return true;
}

static bool ask_about(Session *session, const View *view, const char *argument, Error *error) {
    Topic topic;
    if (session->quiz.on)
        return fail_usage(error, "that would give the quiz away; Esc leaves it");
    if (!topic_named(session, argument, &topic, error))
        return false;
    const Chronicle *chronicle = session_chronicle(session);
    (view == &why_view ? find_why : find_history)(chain_begin(session, view), chronicle,
                                                  session->snapshot, topic);
    return present_answer(session, view);
}

static bool run_why(Session *session, const char *argument, Error *error) {
    return ask_about(session, &why_view, argument, error);
}

const Command why_command = {
    .name = "why",
    .arguments = "[REGISTER|VALUE|SLOT]",
    .summary = "the decisions behind a register's location, a spill, a reload or a copy",
    .run = run_why,
    .complete = complete_register,
};

static bool run_history(Session *session, const char *argument, Error *error) {
    return ask_about(session, &history_view, argument, error);
}

const Command history_command = {
    .name = "history",
    .arguments = "[REGISTER|VALUE|SLOT]",
    .summary = "every step that touched a value, under each of its names",
    .run = run_history,
    .complete = complete_register,
};

static void complete_class(Session *session, Strings *words) {
    vector_each (const Bank, bank, &session->trace->banks)
        if (*bank->name)
            vector_push(words, bank->name);
    vector_each (const ClassRow, class, &session->trace->classes) {
        bool known = !class->name || !*class->name;
        vector_each (const char *, word, words)
            known = known || !strcmp(*word, class->name);
        if (!known)
            vector_push(words, class->name);
    }
}

static bool fail_for_class(Session *session, const char *name, Error *error) {
    Strings classes = {0};
    Text names = {0};
    complete_class(session, &classes);
    vector_each (const char *, class, &classes)
        text_add_listed(&names, *class);
    if (names.length)
        fail(error, "there is no class '%s' here; give one of %s", name, names.bytes);
    else
        fail(error, "no register of this function has a class");
    vector_free(&classes);
    text_free(&names);
    return false;
}

static bool run_pressure(Session *session, const char *argument, Error *error) {
    uint32_t position;
    if (!pressure_choose_class(session, argument, &position))
        return fail_for_class(session, argument, error);
    if (position != NOWHERE)
        session_show_position(session, position);
    session_state(session, &pressure_view)->scroll.placed = false;
    return present_answer(session, &pressure_view);
}

const Command pressure_command = {
    .name = "pressure",
    .arguments = "[CLASS]",
    .summary = "go to the highest pressure in a class, and list what is live there",
    .run = run_pressure,
    .complete = complete_class,
};
