// Reads Bril's JSON format, as the YAML that JSON is.
#include "engine/base/utf8.h"
#include "engine/formats/textbook/bril.h"
#include "engine/formats/textbook/textbook.h"

#include <string.h>
#include <yaml.h>

enum { DEEPEST_JSON = 2 * DEEPEST_TYPE, ESCAPE_LENGTH = 6 };

typedef struct JsonReader {
    Program *program;
    yaml_document_t document;
    Error *error;
    bool failed; // after which every question has an empty answer
} JsonReader;

static Location location_at(const JsonReader *reader, yaml_mark_t mark) {
    return (Location){reader->program->module->file, (uint32_t)mark.line + 1,
                      (uint32_t)mark.column + 1};
}

static void reject(JsonReader *reader, const yaml_node_t *node, const char *format,
                   const char *word) {
    if (!reader->failed)
        fail_at(reader->error, location_at(reader, node->start_mark), format, word);
    reader->failed = true;
}

static const char *scalar_of(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static bool is_string(const yaml_node_t *node) {
    return scalar_of(node) && node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
}

// NULL if the object lacks the key, or has null for it.
static yaml_node_t *member(JsonReader *reader, const yaml_node_t *object, const char *key) {
    if (object->type != YAML_MAPPING_NODE)
        reject(reader, object, "expected an object, with a key such as \"%s\"", key);
    // As in JavaScript, the last of two like keys counts.
    for (const yaml_node_pair_t *pair = object->data.mapping.pairs.top;
         !reader->failed && pair > object->data.mapping.pairs.start;) {
        const yaml_node_t *name = yaml_document_get_node(&reader->document, (--pair)->key);
        yaml_node_t *value = yaml_document_get_node(&reader->document, pair->value);
        if (scalar_of(name) && string_is(key, scalar_of(name), name->data.scalar.length))
            return scalar_of(value) && !is_string(value) && !strcmp(scalar_of(value), "null")
                       ? NULL
                       : value;
    }
    return NULL;
}

static yaml_node_t *required(JsonReader *reader, const yaml_node_t *object, const char *key) {
    yaml_node_t *value = member(reader, object, key);
    if (!value)
        reject(reader, object, "this has no \"%s\", as it would in a Bril program", key);
    return value;
}

// NULL past the last item, or if there is no list.
static yaml_node_t *item(JsonReader *reader, const yaml_node_t *list, uint32_t index) {
    if (list && list->type != YAML_SEQUENCE_NODE)
        reject(reader, list, "expected %s", "a list");
    if (!list || reader->failed ||
        index >= list->data.sequence.items.top - list->data.sequence.items.start)
        return NULL;
    return yaml_document_get_node(&reader->document, list->data.sequence.items.start[index]);
}

static Term term_from(JsonReader *reader, const yaml_node_t *node, TermKind kind) {
    if (node && (!is_string(node) || !*scalar_of(node)))
        reject(reader, node, "expected %s", "a name in quotes");
    else if (node && strcspn(scalar_of(node), "\n\t") != node->data.scalar.length)
        reject(reader, node, "%s", "a name cannot hold a zero character, a tab or a line break");
    else if (node && (strstr(scalar_of(node), "'saved") || strstr(scalar_of(node), "guard'")))
        reject(reader, node, "the name %s is kept for speculation", scalar_of(node));
    if (!node || reader->failed)
        return (Term){.text = ""};
    const char *name = arena_format(&reader->program->module->arena, "%s%s",
                                    kind == TERM_LABEL ? "." : "", scalar_of(node));
    return (Term){.kind = kind, .text = name, .location = location_at(reader, node->start_mark)};
}

static Terms terms_from(JsonReader *reader, const yaml_node_t *list, TermKind kind) {
    Terms terms = {0};
    for (const yaml_node_t *node; (node = item(reader, list, terms.count));)
        program_add_term(reader->program, &terms, term_from(reader, node, kind));
    return terms;
}

// {"ptr": "int"} is "ptr<int>".
static const char *type_from(JsonReader *reader, const yaml_node_t *node) {
    if (!node)
        return NULL;
    Text type = {0};
    uint32_t depth = 0;
    for (; node && node->type == YAML_MAPPING_NODE && depth < DEEPEST_TYPE; depth++) {
        text_add(&type, "ptr<");
        node = required(reader, node, "ptr");
    }
    const char *name = term_from(reader, node, TERM_NAME).text;
    if (strpbrk(name, "<>"))
        reject(reader, node, "%s", "in JSON, a pointer type is written as {\"ptr\": \"int\"}");
    text_add(&type, name);
    while (depth--)
        text_add_character(&type, '>');
    return text_keep(&type, &reader->program->module->arena);
}

static Term literal_from(JsonReader *reader, const yaml_node_t *node) {
    const char *text = scalar_of(node);
    if (node && !text)
        reject(reader, node, "expected %s", "a number, true, false or a character");
    if (!text)
        return (Term){0};
    size_t length = node->data.scalar.length;
    uint32_t code = 0;
    if (is_string(node) && (!length || MAXIMUM(utf8_decode(text, &code), 1) != length))
        reject(reader, node, "expected %s", "one character between the quotes");
    return (Term){.kind = is_string(node) ? TERM_NAME : TERM_NUMBER,
                  .text = arena_string(&reader->program->module->arena, text, length),
                  .number = code,
                  .location = location_at(reader, node->start_mark)};
}

static void read_instruction(JsonReader *reader, const yaml_node_t *node) {
    if (!member(reader, node, "op") && member(reader, node, "label")) {
        bril_add_label(reader->program,
                       term_from(reader, member(reader, node, "label"), TERM_LABEL));
        return;
    }
    BrilInstruction instruction = {.location = location_at(reader, node->start_mark)};
    instruction.op = term_from(reader, required(reader, node, "op"), TERM_NAME);
    instruction.dest = term_from(reader, member(reader, node, "dest"), TERM_NAME);
    instruction.dest.type = type_from(reader, member(reader, node, "type"));
    instruction.value = literal_from(reader, member(reader, node, "value"));
    instruction.args = terms_from(reader, member(reader, node, "args"), TERM_NAME);
    instruction.funcs = terms_from(reader, member(reader, node, "funcs"), TERM_FUNCTION);
    instruction.labels = terms_from(reader, member(reader, node, "labels"), TERM_LABEL);
    reader->failed =
        reader->failed || !bril_add_instruction(reader->program, &instruction, reader->error);
}

static void read_function(JsonReader *reader, const yaml_node_t *function) {
    Routine *routine = bril_add_function(
        reader->program, term_from(reader, required(reader, function, "name"), TERM_FUNCTION));
    routine->result_type = type_from(reader, member(reader, function, "type"));
    const yaml_node_t *list = member(reader, function, "args"), *node;
    for (uint32_t index = 0; (node = item(reader, list, index)); index++) {
        Term parameter = term_from(reader, required(reader, node, "name"), TERM_NAME);
        parameter.type = type_from(reader, required(reader, node, "type"));
        program_add_term(reader->program, &routine->parameters, parameter);
    }
    list = member(reader, function, "instrs");
    for (uint32_t index = 0; (node = item(reader, list, index)); index++)
        read_instruction(reader, node);
}

static void read_program(JsonReader *reader) {
    const yaml_node_t *root = yaml_document_get_root_node(&reader->document), *node;
    if (!root)
        return;
    if ((node = item(reader, member(reader, root, "imports"), 0)))
        reject(reader, node, "%s", NO_IMPORTS);
    if ((node = item(reader, member(reader, root, "structs"), 0)))
        reject(reader, node, "%s", "struct is not read: " NOT_IN_REFERENCE);
    const yaml_node_t *functions = required(reader, root, "functions");
    for (uint32_t index = 0; (node = item(reader, functions, index)); index++)
        read_function(reader, node);
}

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
static bool adapt_to_yaml(const Module *module, Text *yaml, Error *error) {
    const char *text = text_string(&module->text);
    bool quoted = false;
    int depth = 0;
    for (const char *at = text; *at; at++) {
        int length = quoted ? respell(yaml, at) : 0;
        if (length) {
            at += length - 1;
            continue;
        }
        quoted ^= *at == '"';
        if (*at == '\\')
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
            return fail_at(error, location_in(module->file, text, (size_t)(at - text)),
                           "this is not JSON: '%.*s' stands outside the plain quotes of a string",
                           (int)size, at);
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (depth > DEEPEST_JSON || depth < 0 || strchr("*&'#/", *at))
            return fail_at(error, location_in(module->file, text, (size_t)(at - text)), "%s",
                           depth > DEEPEST_JSON ? "this is nested more deeply than any Bril program"
                                                : "this is not JSON");
    }
    return true;
}

// yaml_parser_load() stops after one document, and would leave what follows unnoticed.
static void expect_end(JsonReader *reader, yaml_parser_t *parser) {
    yaml_document_t next;
    bool loaded = yaml_parser_load(parser, &next);
    if (!loaded || yaml_document_get_root_node(&next))
        reader->failed = !fail_at(reader->error, location_at(reader, reader->document.end_mark),
                                  "this is not JSON: more follows the program");
    if (loaded)
        yaml_document_delete(&next);
}

bool bril_open_json(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    (void)progress;
    JsonReader reader = {.program = program_new(module, &bril_dialect), .error = error};
    OWNED Text yaml = {0};
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    reader.failed = !adapt_to_yaml(module, &yaml, error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text_string(&yaml), yaml.length);
    if (!reader.failed && yaml_parser_load(&parser, &reader.document)) {
        expect_end(&reader, &parser);
        read_program(&reader);
        yaml_document_delete(&reader.document);
    } else if (!reader.failed) {
        Location location = parser.error == YAML_READER_ERROR
                                ? location_in(module->file, yaml.bytes, parser.problem_offset)
                                : location_at(&reader, parser.problem_mark);
        reader.failed = !fail_at(error, location, "this is not JSON: %s",
                                 parser.problem ? parser.problem : "out of memory");
    }
    yaml_parser_delete(&parser);
    return !reader.failed && bril_finish(reader.program, error);
}
