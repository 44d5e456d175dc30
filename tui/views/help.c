// Keys, commands, views, marks and terms, each from its own table.
#include "tui/commands/commands.h"
#include "tui/views/glossary.h"

enum { NAME_COLUMN = 3, LONGEST_NAME = 20, WIDEST = 110 };

typedef struct HelpTopic {
    const char *section;
    Text name;
    Style style;
    const char *meaning;
} HelpTopic;

typedef VECTOR(HelpTopic) Topics;

static void free_topics(void *memory) {
    Topics *topics = memory;
    vector_each (HelpTopic, topic, topics)
        text_free(&topic->name);
    vector_free(topics);
    free(topics);
}

static Text *add_topic(Topics *topics, const char *section, Style style, const char *name,
                       const char *meaning) {
    vector_push(topics, (HelpTopic){.section = section, .style = style, .meaning = meaning});
    text_add(&vector_last(topics).name, name);
    return &vector_last(topics).name;
}

static void list_topics(Topics *topics) {
    for (const Binding *binding = bindings; binding->keys; binding++)
        if (binding->meaning)
            add_topic(topics, "Keys", BOLD, binding->label ? binding->label : binding->keys,
                      binding->meaning);
    for (const Symbol *symbol = symbols; symbol->glyph; symbol++)
        add_topic(topics,
                  symbol->view == &code_view ? "Marks beside the code"
                                             : "Marks in the registers view",
                  symbol->style, symbol->glyph, symbol->meaning);
    for (uint32_t index = 0; view_at(index); index++)
        add_topic(topics, "Views", BOLD, view_at(index)->name, view_at(index)->summary);
    const Command *command;
    for (uint32_t index = 0; (command = command_at(index)); index++)
        text_format(
            add_topic(topics, "Commands, typed after :", BOLD, command->name, command->summary),
            " %s", command->arguments ? command->arguments : "");
    for (uint32_t index = 0; pass_at(index); index++)
        add_topic(topics, "Passes", BOLD, pass_at(index)->name, pass_at(index)->summary);
    for (const Term *term = terms; term->name; term++)
        add_topic(topics, "Terms", BOLD, term->name, term->meaning);
}

static const Topics *topics_of(Session *session) {
    Topics *topics = view_memory(session, &help_view, sizeof *topics, free_topics);
    if (!topics->count)
        list_topics(topics);
    return topics;
}

static uint32_t count(Session *session) {
    return topics_of(session)->count;
}

static bool is_wanted(const Session *session, const HelpTopic *topic) {
    return session_matches(session, topic->name.bytes) ||
           session_matches(session, topic->meaning) || session_matches(session, topic->section);
}

static int meaning_column(const Topics *topics, const char *section) {
    int widest = 0;
    vector_each (HelpTopic, topic, topics)
        if (topic->section == section)
            widest = MAXIMUM(widest, text_width(topic->name.bytes));
    return NAME_COLUMN + MINIMUM(widest, LONGEST_NAME) + 2;
}

static int draw(Session *session, uint32_t item, Area area) {
    const HelpTopic *topics = topics_of(session)->items, *topic = &topics[item];
    if (!is_wanted(session, topic))
        return 0;
    area.width = MINIMUM(area.width - 1, WIDEST);
    while (item && !is_wanted(session, &topics[item - 1]))
        item--;
    int y = 0;
    if (!item || topics[item - 1].section != topic->section) {
        y += item > 0;
        area_text(area, 1, y++, ACCENT | BOLD, topic->section);
    }
    Line line = {0};
    line_add(&line, topic->style, topic->name.bytes);
    int x = meaning_column(topics_of(session), topic->section);
    y += area_line(area, NAME_COLUMN, y, &line) >= x;
    line_add(&line, PLAIN, topic->meaning);
    return area_wrap(area, x, y, x, &line);
}

const View help_view = {
    .name = "help",
    .summary = "keys, marks, views, commands, passes and terms",
    .shows = SHOWS_ITSELF,
    .filters = true,
    .count = count,
    .draw = draw,
};
