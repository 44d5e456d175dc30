#include "engine/formats/mir/metadata.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

void metadata_index(Metadata *metadata, Span ir) {
    each_line (whole, ir) {
        const char *line = whole.start + strspn(whole.start, " ");
        size_t digits = *line == '!' ? strspn(line + 1, DIGITS) : 0;
        if (!digits || !string_starts_with(line + 1 + digits, " = "))
            continue;
        const char *node = line + digits + strlen("! = ");
        node += string_starts_with(node, "distinct ") ? strlen("distinct ") : 0;
        if (!string_starts_with(node, "!DI"))
            continue;
        names_set(&metadata->numbers, line + 1, digits, metadata->nodes.count);
        vector_push(&metadata->nodes, node);
    }
}

void metadata_free(Metadata *metadata) {
    names_free(&metadata->numbers);
    vector_free(&metadata->nodes);
}

const char *metadata_node(const Metadata *metadata, const char *reference) {
    if (!reference || *reference != '!')
        return NULL;
    if (string_starts_with(reference, "!DI"))
        return reference;
    uint32_t number = names_find(&metadata->numbers, reference + 1, strspn(reference + 1, DIGITS));
    return number == NAME_ABSENT ? NULL : metadata->nodes.items[number];
}

const char *find_unquoted(const char *line, const char *words) {
    for (bool quoted = false; *line && *line != '\n'; line++) {
        quoted ^= *line == '"';
        if (!quoted && *line == *words && string_starts_with(line, words))
            return line;
    }
    return NULL;
}

const char *skip_value(const char *at) {
    bool quoted = false;
    for (int depth = 0; *at && *at != '\n'; at++) {
        quoted ^= *at == '"';
        if (!quoted && !depth && strchr(" ,);", *at))
            break;
        depth += quoted ? 0 : (*at == '(') - (*at == ')');
    }
    return at;
}

const char *metadata_field(const char *node, const char *name) {
    const char *at = node ? find_unquoted(node, "(") : NULL;
    for (size_t length = strlen(name); at && *at && strchr("(, ", *at); at = skip_value(at)) {
        at += 1 + strspn(at + 1, " ");
        if (!strncmp(at, name, length) && string_starts_with(at + length, ": "))
            return at + length + 2;
    }
    return NULL;
}

void add_ir_string(Text *text, const char *value) {
    if (!value || *value++ != '"')
        return;
    for (; *value && *value != '"' && *value != '\n'; value++) {
        char character = *value;
        if (*value == '\\' && isxdigit((unsigned char)value[1]) &&
            isxdigit((unsigned char)value[2])) {
            character = (char)strtol((char[]){value[1], value[2], '\0'}, NULL, 16);
            value += 2;
        } else if (*value == '\\' && value[1] == '\\') {
            value++;
        }
        if (character)
            text_add_character(text, character);
    }
}
