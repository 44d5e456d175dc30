#include "tui/session/keys.h"

#include <string.h>

const Binding bindings[] = {
    {"right l space", "step", "→ ←", "one step forward, or back; also space, l and h"},
    {"left h backspace", "back", NULL, NULL},
    {"shift-right L", "step 10", "shift → ←", "ten steps; also L and H"},
    {"shift-left H", "back 10", NULL, NULL},
    {"]", "pass next", "] [", "to the end of this pass or the next, or of the one before"},
    {"[", "pass previous", NULL, NULL},
    {"{", "about previous", "{ }",
     "to the last or next step about this line, or the selected register"},
    {"}", "about next", NULL, NULL},
    {"w", "why", NULL, "why this line is there, or the selected register is where it is"},
    {"W", "history", NULL, "every step that touched it, under each of its names"},
    {"o", "origin", NULL, "where the selected register's value, or this line's, comes from"},
    {"P", "pressure", NULL, "to the highest pressure, with a list of what is live there"},
    {"b", "break here", "b B", "set or delete a breakpoint on the register or block; list them"},
    {"B", "show breakpoints", NULL, NULL},
    {"c", "continue", "c r", "to the next breakpoint, or back to the last"},
    {"r", "reverse", NULL, NULL},
    {"home g", "goto start", "home end", "to the input, or the last step; also g and G"},
    {"end G", "goto end", NULL, NULL},
    {"p", "play", NULL, "play, or pause; + and - change the speed"},
    {"+ =", "play faster", NULL, NULL},
    {"-", "play slower", NULL, NULL},
    {"down j", "down", "↑ ↓", "move the cursor; also k and j, page up and page down"},
    {"up k", "up", NULL, NULL},
    {"page-down ^F", "down page", NULL, NULL},
    {"page-up ^B", "up page", NULL, NULL},
    {"wheel-down", "down 3", NULL, NULL},
    {"wheel-up", "up 3", NULL, NULL},
    {"<", "up all", "< >", "to the top of the view, or the bottom"},
    {">", "down all", NULL, NULL},
    {".", "focus", NULL, "to each line that the step changed or is about"},
    {"tab", "show next", "tab", "the next view; shift-tab: the one before"},
    {"shift-tab", "show previous", NULL, NULL},
    {"enter", "choose", NULL, "select each register of the line in turn; in a list, go there"},
    {"n", "next", "n N", "the next or previous match, or mention of the selected register"},
    {"N", "previous", NULL, NULL},
    {"d", "next def", "d u", "the selected register's next def, or next use"},
    {"u", "next use", NULL, NULL},
    {"*", "pin", NULL, "always keep the selected register in the chart, or stop"},
    {"/", "search", NULL, "search the view"},
    {"e", "show step", NULL, "the step's reason in full"},
    {"S", "show source", NULL, "the code under its source lines, with variables' names"},
    {"A", "show asm", NULL, "the final assembly, beside its source"},
    {"$", "show spills", NULL, "the spill code and copies, the costliest first"},
    {"t", "full", NULL, "instructions in full, with debug instructions, or in brief"},
    {"f", "show functions", "f s", "pick a function, or a sample"},
    {"s", "show samples", NULL, NULL},
    {"O", "sort", NULL, "sort the list of functions by the next column"},
    {"m", "bookmark", "m M", "mark this step, or stop; write its note"},
    {"M", "note", NULL, NULL},
    {"'", "show bookmarks", NULL, "list the bookmarks and notes"},
    {"C", "compare", "C R", "compare this run with the one it came from; show the next run"},
    {"R", "runs next", NULL, NULL},
    {"z", "quiz", NULL, "quiz: answer for the next decision before it is shown; {esc} leaves"},
    {"x", "lesson next", "x X", "the next lesson, or the one before"},
    {"X", "lesson previous", NULL, NULL},
    {":", "prompt", NULL, "type a command; tab completes it"},
    {"? f1", "help", "?", "this help; {/} searches it"},
    {"escape", "close", "esc", "drop the search or the selection, or go back"},
    {"q", "quit", NULL, "quit"},
    {0},
};

const char *command_for_key(const char *key) {
    for (const Binding *binding = bindings; *key && binding->keys; binding++)
        if (words_contain(binding->keys, key))
            return binding->command;
    return NULL;
}

static struct {
    VECTOR(Binding) changed;
    Arena names;
} keys;

static const char *const labels[][2] = {
    {"right", "→"}, {"left", "←"}, {"up", "↑"}, {"down", "↓"}, {"escape", "esc"}};

// From a key's name to its label on screen, or back.
static const char *translate(const char *key, bool to_label) {
    for (uint32_t index = 0; index < COUNT_OF(labels); index++)
        if (!strcmp(labels[index][!to_label], key))
            return labels[index][to_label];
    return key;
}

static const char *keep(const char *name) {
    return name ? arena_string(&keys.names, name, strlen(name)) : NULL;
}

static bool same(const char *command, const char *other) {
    return command && other && !strcmp(command, other);
}

static Binding *change_to(const char *key) {
    vector_each (Binding, binding, &keys.changed)
        if (!strcmp(binding->keys, key))
            return binding;
    return NULL;
}

void keys_bind(const char *key, const char *command) {
    if (!change_to(key))
        vector_push(&keys.changed, (Binding){.keys = keep(key)});
    change_to(key)->command = keep(command);
}

void keys_reset(void) {
    vector_free(&keys.changed);
    arena_free(&keys.names);
}

const Binding *keys_changed_at(uint32_t index) {
    return index < keys.changed.count ? &keys.changed.items[index] : NULL;
}

bool keys_have_changed(const Binding *usual) {
    vector_each (Binding, binding, &keys.changed)
        if (same(binding->command, usual->command) !=
            same(command_for_key(binding->keys), usual->command))
            return true;
    return false;
}

const char *keys_command(const char *key) {
    const Binding *changed = change_to(key);
    return changed ? changed->command : command_for_key(key);
}

static void add_label(Text *text, size_t start, const char *key) {
    text_format(text, "%s%s", text->length > start ? " " : "", translate(key, true));
}

void keys_list(Text *text, const char *command) {
    size_t start = text->length;
    vector_each (Binding, binding, &keys.changed)
        if (same(binding->command, command))
            add_label(text, start, binding->keys);
    for (const Binding *binding = bindings; binding->keys; binding++) {
        if (!same(binding->command, command))
            continue;
        OWNED Strings names = split_words(binding->keys, " ");
        vector_each (const char *, key, &names)
            if (!change_to(*key))
                add_label(text, start, *key);
    }
}

bool keys_add_in_place_of(Text *text, const char *usual) {
    const char *command = command_for_key(translate(usual, false));
    OWNED Text all = {0};
    keys_list(&all, command);
    size_t length = strcspn(text_string(&all), " ");
    text_add_bytes(text, text_string(&all), length);
    return length;
}

void keys_add_sentence(Text *text, const char *sentence) {
    for (const char *open; (open = strchr(sentence, '{')) && strchr(open, '}');) {
        OWNED Text usual = {0};
        text_add_bytes(text, sentence, (size_t)(open - sentence));
        text_add_bytes(&usual, open + 1, strcspn(open + 1, "}"));
        if (!keys_add_in_place_of(text, usual.bytes)) {
            keys_add_in_place_of(text, ":");
            text_add(text, command_for_key(translate(usual.bytes, false)));
        }
        sentence = strchr(open, '}') + 1;
    }
    text_add(text, sentence);
}

void keys_say(Session *session, const char *sentence) {
    keys_add_sentence(&session->prompt.message, sentence);
    text_add_character(&session->prompt.message, '\n');
}
