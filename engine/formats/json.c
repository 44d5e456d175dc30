#include "engine/formats/json.h"

#include "engine/base/utf8.h"

enum { ESCAPE_LENGTH = 6 };

static uint32_t escaped_unit(const char *at) {
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u' || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
        return 0;
    return (uint32_t)strtoul(memcpy(digits, at + 2, 4), NULL, 16);
}

// Adds an escape for what JSON takes in a string and YAML does not, or takes for a line break.
// Returns how many bytes that stands for; 0 if there is no such thing here.
static int respell(Text *yaml, const char *at) {
    const unsigned char *bytes = (const unsigned char *)at;
    uint32_t high = escaped_unit(at);
    uint32_t low = high >> 10 == 0xD800 >> 10 ? escaped_unit(at + ESCAPE_LENGTH) : 0;
    if (low >> 10 == 0xDC00 >> 10) {
        text_format(yaml, "\\U%08X", 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)));
        return 2 * ESCAPE_LENGTH;
    }
    if (bytes[0] == 0x7F || (bytes[0] == 0xC2 && bytes[1] >= 0x80 && bytes[1] < 0xA0)) {
        text_format(yaml, "\\x%02X", bytes[bytes[0] == 0xC2]);
        return 1 + (bytes[0] == 0xC2);
    }
    if (string_starts_with(at, "\u2028") || string_starts_with(at, "\u2029")) {
        text_add(yaml, bytes[2] == 0xA8 ? "\\L" : "\\P");
        return 3;
    }
    return 0;
}

// Where YAML differs: it wants a key's colon on the key's line, and allows what JSON does not, such
// as aliases and any depth, which could make a small file take very long.
static bool adapt_to_yaml(const JsonReader *reader, const char *text, int deepest, Text *yaml) {
    bool quoted = false;
    int depth = 0;
    for (const char *at = text; *at; at++) {
        int length = quoted ? respell(yaml, at) : 0;
        if (length) {
            at += length - 1;
            continue;
        }
        quoted ^= *at == '"';
        if (*at == '\\' && at[1])
            text_add_character(yaml, *at++);
        text_add_character(yaml, *at);
        if (quoted)
            continue;
        size_t gap = *at == '"' ? strspn(at + 1, " \t\n") : 0;
        if (gap && at[1 + gap] == ':') {
            text_format(yaml, ":%.*s", (int)gap, at + 1);
            at += 1 + gap;
        }
        uint32_t code, size = utf8_decode(at, &code);
        if (size > 1)
            return fail_at(reader->error, location_in(reader->file, text, (size_t)(at - text)),
                           "this is not JSON: '%.*s' stands outside the plain quotes of a string",
                           (int)size, at);
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (depth > deepest || depth < 0 || strchr("*&'#/", *at))
            return fail_at(reader->error, location_in(reader->file, text, (size_t)(at - text)),
                           depth > deepest ? "this is nested more deeply than any %s"
                                           : "this is not JSON",
                           reader->what);
    }
    return true;
}

// yaml_parser_load() stops after one document, and would leave what follows unnoticed.
static bool is_at_end(yaml_parser_t *parser) {
    yaml_document_t next;
    if (!yaml_parser_load(parser, &next))
        return false;
    bool empty = !yaml_document_get_root_node(&next);
    yaml_document_delete(&next);
    return empty;
}

static Location location_at(const JsonReader *reader, yaml_mark_t mark) {
    return (Location){reader->file, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static bool load(JsonReader *reader, const Text *yaml) {
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text_string(yaml), yaml->length);
    bool loaded = yaml_parser_load(&parser, &reader->document);
    if (!loaded) {
        Location location = parser.error == YAML_READER_ERROR
                                ? location_in(reader->file, yaml->bytes, parser.problem_offset)
                                : location_at(reader, parser.problem_mark);
        fail_at(reader->error, location, "this is not JSON: %s",
                parser.problem ? parser.problem : "out of memory");
    } else if (!is_at_end(&parser)) {
        loaded = fail_at(reader->error, location_at(reader, reader->document.end_mark),
                         "this is not JSON: more follows the %s", reader->what);
    }
    yaml_parser_delete(&parser);
    return loaded;
}

const yaml_node_t *json_open(JsonReader *reader, const char *text, int deepest) {
    OWNED Text yaml = {0};
    reader->failed = !adapt_to_yaml(reader, text, deepest, &yaml) || !load(reader, &yaml);
    return reader->failed ? NULL : yaml_document_get_root_node(&reader->document);
}

bool json_close(JsonReader *reader) {
    yaml_document_delete(&reader->document);
    return !reader->failed;
}

Location json_location(const JsonReader *reader, const yaml_node_t *node) {
    return location_at(reader, node->start_mark);
}

bool json_reject(JsonReader *reader, const yaml_node_t *node, const char *format, ...) {
    if (reader->failed)
        return false;
    va_list arguments;
    va_start(arguments, format);
    fail_at_list(reader->error, json_location(reader, node), format, arguments);
    va_end(arguments);
    reader->failed = true;
    return false;
}

const char *json_scalar(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

bool json_is_string(const yaml_node_t *node) {
    return json_scalar(node) && node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
}

const yaml_node_t *json_member(JsonReader *reader, const yaml_node_t *object, const char *key) {
    yaml_document_t *document = &reader->document;
    if (reader->failed || !object || object->type != YAML_MAPPING_NODE)
        return NULL;
    // As in JavaScript, the last of two like keys counts.
    for (const yaml_node_pair_t *pair = object->data.mapping.pairs.top;
         pair > object->data.mapping.pairs.start;) {
        const yaml_node_t *name = yaml_document_get_node(document, (--pair)->key);
        yaml_node_t *value = yaml_document_get_node(document, pair->value);
        if (json_scalar(name) && string_is(key, json_scalar(name), name->data.scalar.length))
            return json_scalar(value) && !json_is_string(value) &&
                           !strcmp(json_scalar(value), "null")
                       ? NULL
                       : value;
    }
    return NULL;
}

const yaml_node_t *json_required(JsonReader *reader, const yaml_node_t *object, const char *key) {
    const yaml_node_t *value = json_member(reader, object, key);
    if (object->type != YAML_MAPPING_NODE)
        json_reject(reader, object, "expected an object, with a key such as \"%s\"", key);
    else if (!value)
        json_reject(reader, object, "this has no \"%s\", as it would in a %s", key, reader->what);
    return value;
}

const yaml_node_t *json_item(JsonReader *reader, const yaml_node_t *list, uint32_t index) {
    if (list && list->type != YAML_SEQUENCE_NODE)
        json_reject(reader, list, "expected a list");
    if (!list || reader->failed ||
        index >= list->data.sequence.items.top - list->data.sequence.items.start)
        return NULL;
    return yaml_document_get_node(&reader->document, list->data.sequence.items.start[index]);
}
