// Keys, commands, views, marks and terms, each from its own table.
#include "tui/session/keys.h"
#include "tui/views/shared/glossary.h"

enum { NAME_COLUMN = 3, LONGEST_NAME = 20, WIDEST = 110 };

typedef struct HelpTopic {
    const char *section, *name, *meaning;
    Style style;
} HelpTopic;

typedef struct Help {
    const Catalogue *catalogue;
    VECTOR(HelpTopic) topics;
    Arena arena;
} Help;

VIEW_MEMORY(kept, Help, &help_view, vector_free(&memory->topics), arena_free(&memory->arena))

static void add_topic(Help *help, const char *section, const char *name, const char *meaning) {
    vector_push(&help->topics, (HelpTopic){section, name, meaning, BOLD});
}

static const char keys_section[] = "Keys";

static void add_keys_of(Help *help, const char *line) {
    OWNED Text keys = {0};
    keys_list(&keys, line);
    bool listed = !keys.length;
    vector_each (HelpTopic, topic, &help->topics)
        listed |= !strcmp(topic->name, text_string(&keys));
    if (listed)
        return;
    const Command *command = help->catalogue->command_named(line, strcspn(line, " "), &(Error){0});
    add_topic(help, keys_section, text_keep(&keys, &help->arena),
              arena_format(&help->arena, "%s: %s", line, command->summary));
}

// One topic covers a row and those after it that have no meaning of their own. Its words would be
// false if the user has changed one of them, so each is then listed with its command.
static const Binding *add_key_group(Help *help, const Binding *first) {
    const Binding *end = first;
    bool changed = false;
    do
        changed |= keys_have_changed(end++);
    while (end->keys && !end->meaning);
    for (const Binding *binding = first; changed && binding < end; binding++)
        add_keys_of(help, binding->command);
    if (!changed) {
        Text meaning = {0};
        keys_add_sentence(&meaning, first->meaning);
        add_topic(help, keys_section, first->label ? first->label : first->keys,
                  text_keep(&meaning, &help->arena));
    }
    return end;
}

static void list_keys(Help *help) {
    for (const Binding *binding = bindings; binding->keys;)
        binding = add_key_group(help, binding);
    const Binding *own;
    for (uint32_t index = 0; (own = keys_changed_at(index)); index++)
        if (own->command)
            add_keys_of(help, own->command);
}

static void list_topics(Help *help) {
    list_keys(help);
    const char *section = "Marks beside the code";
    for (const Symbol *symbol = symbols; symbol->glyph; symbol++) {
        if (symbol > symbols && symbol->view != symbol[-1].view)
            section = arena_format(&help->arena, "Marks in the %s view", symbol->view->name);
        vector_push(&help->topics,
                    (HelpTopic){section, symbol->glyph, symbol->meaning, symbol->style});
    }
    for (uint32_t index = 0; view_at(index); index++)
        add_topic(help, "Views", view_at(index)->name, view_at(index)->summary);
    const Command *command;
    for (uint32_t index = 0; (command = help->catalogue->command_at(index)); index++) {
        const char *name = arena_format(&help->arena, "%s %s", command->name,
                                        command->arguments ? command->arguments : "");
        add_topic(help, "Commands, typed after :", name, command->summary);
    }
    for (uint32_t index = 0; pass_at(index); index++)
        add_topic(help, "Passes", pass_at(index)->name, pass_at(index)->summary);
    for (const GlossaryTerm *term = terms; term->name; term++)
        add_topic(help, "Terms", term->name, term->meaning);
}

static const Help *help_of(const Scene *scene) {
    Help *help = kept(scene);
    help->catalogue = scene->workspace->catalogue;
    if (!help->topics.count)
        list_topics(help);
    return help;
}

static uint32_t count(const Scene *scene) {
    return help_of(scene)->topics.count;
}

static bool is_wanted(const Scene *scene, const HelpTopic *topic) {
    return scene_matches(scene, topic->name) || scene_matches(scene, topic->meaning) ||
           scene_matches(scene, topic->section);
}

static int meaning_column(const Help *help, const char *section) {
    int widest = 0;
    vector_each (HelpTopic, topic, &help->topics)
        if (topic->section == section)
            widest = MAXIMUM(widest, text_width(topic->name));
    return NAME_COLUMN + MINIMUM(widest, LONGEST_NAME) + 2;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const HelpTopic *topics = help_of(scene)->topics.items, *topic = &topics[item];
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
    int x = meaning_column(help_of(scene), topic->section);
    y += area_line(area, NAME_COLUMN, y, STYLED(topic->style, "%s", topic->name)) >= x;
    return area_wrap(area, x, y, x, STYLED(PLAIN, "%s", topic->meaning));
}

const View help_view = {
    .name = "help",
    .summary = "keys, marks, views, commands, passes and terms",
    .shows = SHOWS_ITSELF,
    .filters = true,
    .count = count,
    .draw = draw,
};
