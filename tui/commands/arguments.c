#include "tui/commands/arguments.h"

#include "engine/ir/slots.h"
#include "tui/pager.h"

#include <string.h>

Text path_for(const char *argument) {
    Text path = {0};
    const char *home = string_starts_with(argument, "~/") ? getenv("HOME") : NULL;
    text_format(&path, "%s%s", home ? home : "", argument + (home != NULL));
    return path;
}

bool take_count(const char *argument, uint32_t *count, Error *error) {
    *count = 1;
    return !*argument || parse_number(argument, count) ||
           fail_usage(error, "'%s' is not a whole number", argument);
}

uint32_t register_named(const Session *session, const char *name, Error *error) {
    uint32_t reg = trace_register_called(session->trace, name);
    if (!reg)
        fail(error, "there is no register '%s' in %s%s", name, session->trace->heading.function,
             strchr(name, ' ') ? "; a query begins `sql select`" : "");
    return reg;
}

uint32_t label_named(const Snapshot *snapshot, const char *name) {
    for (uint32_t block = 0; block < snapshot->trace->block_count; block++) {
        const BlockRow *row = &snapshot->blocks[block];
        if (row->name && !strcmp(row->name, name))
            return snapshot->trace->positions.items[row->label];
    }
    return NOWHERE;
}

uint32_t position_named(const Snapshot *snapshot, const char *name) {
    uint32_t label = label_named(snapshot, name);
    if (label != NOWHERE)
        return label;
    char *letter;
    unsigned long long number = strtoull(name, &letter, 10);
    bool valid = letter != name && number <= UINT32_MAX &&
                 (!*letter || (strchr(SLOT_LETTERS, *letter) && !letter[1]));
    return valid ? snapshot_position_numbered(snapshot, (uint32_t)number) : NOWHERE;
}

// A register with several values stands for one of them on the line that defines it.
static Topic topic_in_code(Session *session) {
    Topic topic = {session->selected, session_code_position(session)};
    if (topic.position >= session->trace->entries.count)
        topic.position = topic.reg ? NOWHERE : 0;
    if (topic.reg && register_kind(session->trace, topic.reg) == REGISTER_VIRTUAL &&
        live_value_count(liveness_main_range(&session->snapshot->liveness, topic.reg)) < 2)
        topic.position = NOWHERE;
    return topic;
}

Topic topic_at_cursor(Session *session) {
    const View *view = session->view, *tab = session->tab;
    Place cursor = pager_scroll(session)->cursor;
    Topic topic;
    Error unused;
    if (view->lists_code || cursor.item == NOWHERE)
        return topic_in_code(session);
    if (view->topic && view->topic(session, cursor, &topic))
        return topic;
    // In the other views of the function, it is whatever Enter would lead to.
    if (view->choose && view != &steps_view && (view->has_tab || view == &intervals_view)) {
        session_select(session, 0);
        view->choose(session, cursor, &unused);
        session->view = view;
        session->tab = tab;
    }
    return topic_in_code(session);
}

void complete_register(Session *session, Strings *words) {
    for (uint32_t reg = 1; reg < session->trace->registers.count; reg++)
        vector_push(words, register_name(session->trace, reg));
}

void complete_block(Session *session, Strings *words) {
    for (uint32_t block = 0; block < session->trace->block_count; block++)
        if (session->snapshot->blocks[block].name)
            vector_push(words, session->snapshot->blocks[block].name);
}

void complete_pass(Session *session, Strings *words) {
    vector_each (const PassRow, pass, &session->trace->passes)
        vector_push(words, pass->name);
}

void complete_bookmark(Session *session, Strings *words) {
    vector_each (const Bookmark, bookmark, &session->trace->bookmarks)
        if (*bookmark->name)
            vector_push(words, bookmark->name);
}

void complete_direction(Session *session, Strings *words) {
    (void)session;
    vector_push(words, "next");
    vector_push(words, "previous");
}
