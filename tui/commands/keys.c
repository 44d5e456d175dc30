#include "tui/commands/keys.h"

#include <string.h>

static struct {
    VECTOR(Binding) changed;
    Arena names;
} keys;

static const struct {
    const char *name, *label;
} labels[] = {{"right", "→"}, {"left", "←"}, {"up", "↑"}, {"down", "↓"}, {"escape", "esc"}};

static const char *label_of(const char *key) {
    for (uint32_t index = 0; index < COUNT_OF(labels); index++)
        if (!strcmp(labels[index].name, key))
            return labels[index].label;
    return key;
}

static const char *name_of(const char *label) {
    for (uint32_t index = 0; index < COUNT_OF(labels); index++)
        if (!strcmp(labels[index].label, label))
            return labels[index].name;
    return label;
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
    text_format(text, "%s%s", text->length > start ? " " : "", label_of(key));
}

void keys_list(Text *text, const char *command) {
    size_t start = text->length;
    vector_each (Binding, binding, &keys.changed)
        if (same(binding->command, command))
            add_label(text, start, binding->keys);
    for (const Binding *binding = bindings; binding->keys; binding++) {
        char *names = memory_string(same(binding->command, command) ? binding->keys : ""), *rest;
        for (char *key = strtok_r(names, " ", &rest); key; key = strtok_r(NULL, " ", &rest))
            if (!change_to(key))
                add_label(text, start, key);
        free(names);
    }
}

bool keys_add_in_place_of(Text *text, const char *usual) {
    const char *command = command_for_key(name_of(usual));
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
            text_add(text, command_for_key(name_of(usual.bytes)));
        }
        sentence = strchr(open, '}') + 1;
    }
    text_add(text, sentence);
}

void keys_say(Session *session, const char *sentence) {
    keys_add_sentence(&session->message, sentence);
    text_add_character(&session->message, '\n');
}
