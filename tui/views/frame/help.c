// Keys, commands, views, marks and terms, each from its own table.
#include "tui/session/keys.h"
#include "tui/views/shared/glossary.h"

enum { NAME_COLUMN = 3, LONGEST_NAME = 20, WIDEST = 110 };

typedef struct HelpTopic {
    const char *section;
    Text name, meaning;
    Style style;
} HelpTopic;

typedef VECTOR(HelpTopic) Topics;

static void free_topics(void *memory) {
    Topics *topics = memory;
    vector_each (HelpTopic, topic, topics) {
        text_free(&topic->name);
        text_free(&topic->meaning);
    }
    vector_free(topics);
    free(topics);
}

static Text *add_topic(Topics *topics, const char *section, Style style, const char *name,
                       const char *meaning) {
    vector_push(topics, (HelpTopic){.section = section, .style = style});
    text_add(&vector_last(topics).meaning, meaning);
    text_add(&vector_last(topics).name, name);
    return &vector_last(topics).name;
}

static const char keys_section[] = "Keys";

static void add_keys_of(const Catalogue *catalogue, Topics *topics, const char *line) {
    OWNED Text keys = {0};
    keys_list(&keys, line);
    bool listed = !keys.length;
    vector_each (HelpTopic, topic, topics)
        listed |= !strcmp(topic->name.bytes, text_string(&keys));
    if (!listed) {
        Error error;
        add_topic(topics, keys_section, BOLD, keys.bytes, line);
        text_format(&vector_last(topics).meaning, ": %s",
                    catalogue->command_named(line, strcspn(line, " "), &error)->summary);
    }
}

// One topic covers a row and those after it that have no meaning of their own. Its words would be
// false if the user has changed one of them, so each is then listed with its command.
static const Binding *add_key_group(const Catalogue *catalogue, Topics *topics,
                                    const Binding *first) {
    const Binding *end = first;
    bool changed = false;
    do
        changed |= keys_have_changed(end++);
    while (end->keys && !end->meaning);
    for (const Binding *binding = first; changed && binding < end; binding++)
        add_keys_of(catalogue, topics, binding->command);
    if (!changed) {
        add_topic(topics, keys_section, BOLD, first->label ? first->label : first->keys, "");
        keys_add_sentence(&vector_last(topics).meaning, first->meaning);
    }
    return end;
}

static void list_keys(const Catalogue *catalogue, Topics *topics) {
    for (const Binding *binding = bindings; binding->keys;)
        binding = add_key_group(catalogue, topics, binding);
    const Binding *own;
    for (uint32_t index = 0; (own = keys_changed_at(index)); index++)
        if (own->command)
            add_keys_of(catalogue, topics, own->command);
}

static void list_topics(const Catalogue *catalogue, Topics *topics) {
    list_keys(catalogue, topics);
    for (const Symbol *symbol = symbols; symbol->glyph; symbol++)
        add_topic(topics,
                  symbol->view == &code_view ? "Marks beside the code"
                                             : "Marks in the registers view",
                  symbol->style, symbol->glyph, symbol->meaning);
    for (uint32_t index = 0; view_at(index); index++)
        add_topic(topics, "Views", BOLD, view_at(index)->name, view_at(index)->summary);
    const Command *command;
    for (uint32_t index = 0; (command = catalogue->command_at(index)); index++)
        text_format(
            add_topic(topics, "Commands, typed after :", BOLD, command->name, command->summary),
            " %s", command->arguments ? command->arguments : "");
    for (uint32_t index = 0; pass_at(index); index++)
        add_topic(topics, "Passes", BOLD, pass_at(index)->name, pass_at(index)->summary);
    for (const Term *term = terms; term->name; term++)
        add_topic(topics, "Terms", BOLD, term->name, term->meaning);
}

static const Topics *topics_of(const Scene *scene) {
    Topics *topics = view_memory(scene, &help_view, sizeof *topics, free_topics);
    if (!topics->count)
        list_topics(scene->workspace->catalogue, topics);
    return topics;
}

static uint32_t count(const Scene *scene) {
    return topics_of(scene)->count;
}

static bool is_wanted(const Scene *scene, const HelpTopic *topic) {
    return scene_matches(scene, topic->name.bytes) || scene_matches(scene, topic->meaning.bytes) ||
           scene_matches(scene, topic->section);
}

static int meaning_column(const Topics *topics, const char *section) {
    int widest = 0;
    vector_each (HelpTopic, topic, topics)
        if (topic->section == section)
            widest = MAXIMUM(widest, text_width(topic->name.bytes));
    return NAME_COLUMN + MINIMUM(widest, LONGEST_NAME) + 2;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const HelpTopic *topics = topics_of(scene)->items, *topic = &topics[item];
    if (!is_wanted(scene, topic))
        return 0;
    area.width = MINIMUM(area.width - 1, WIDEST);
    while (item && !is_wanted(scene, &topics[item - 1]))
        item--;
    int y = 0;
    if (!item || topics[item - 1].section != topic->section) {
        y += item > 0;
        area_text(area, 1, y++, ACCENT | BOLD, topic->section);
    }
    Line line = {0};
    line_add(&line, topic->style, topic->name.bytes);
    int x = meaning_column(topics_of(scene), topic->section);
    y += area_line(area, NAME_COLUMN, y, &line) >= x;
    line_add(&line, PLAIN, topic->meaning.bytes);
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
