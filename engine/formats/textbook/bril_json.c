// Reads Bril's JSON format.
#include "engine/base/utf8.h"
#include "engine/formats/json.h"
#include "engine/formats/textbook/bril.h"
#include "engine/formats/textbook/textbook.h"

#include <string.h>

enum { DEEPEST_JSON = 2 * DEEPEST_TYPE };

typedef struct JsonReader {
    Program *program;
    yaml_document_t document;
    Error *error;
    bool failed; // after which every question has an empty answer
} JsonReader;

static Location location_at(const JsonReader *reader, yaml_mark_t mark) {
    return json_location(reader->program->module->file, mark);
}

static void reject(JsonReader *reader, const yaml_node_t *node, const char *format,
                   const char *word) {
    if (!reader->failed)
        fail_at(reader->error, location_at(reader, node->start_mark), format, word);
    reader->failed = true;
}

// NULL if the object lacks the key, or has null for it.
static yaml_node_t *member(JsonReader *reader, const yaml_node_t *object, const char *key) {
    if (object->type != YAML_MAPPING_NODE)
        reject(reader, object, "expected an object, with a key such as \"%s\"", key);
    return reader->failed ? NULL : json_member(&reader->document, object, key);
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
    return reader->failed ? NULL : json_item(&reader->document, list, index);
}

static Term term_from(JsonReader *reader, const yaml_node_t *node, TermKind kind) {
    if (node && (!json_is_string(node) || !*json_scalar(node)))
        reject(reader, node, "expected %s", "a name in quotes");
    else if (node && strcspn(json_scalar(node), "\n\t") != node->data.scalar.length)
        reject(reader, node, "%s", "a name cannot hold a zero character, a tab or a line break");
    else if (node && (strstr(json_scalar(node), "'saved") || strstr(json_scalar(node), "guard'")))
        reject(reader, node, "the name %s is kept for speculation", json_scalar(node));
    if (!node || reader->failed)
        return (Term){.text = ""};
    const char *name = arena_format(&reader->program->module->arena, "%s%s",
                                    kind == TERM_LABEL ? "." : "", json_scalar(node));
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
    const char *text = json_scalar(node);
    if (node && !text)
        reject(reader, node, "expected %s", "a number, true, false or a character");
    if (!text)
        return (Term){0};
    size_t length = node->data.scalar.length;
    uint32_t code = 0;
    if (json_is_string(node) && (!length || MAXIMUM(utf8_decode(text, &code), 1) != length))
        reject(reader, node, "expected %s", "one character between the quotes");
    return (Term){.kind = json_is_string(node) ? TERM_NAME : TERM_NUMBER,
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

bool bril_open_json(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    (void)progress;
    JsonReader reader = {.program = program_new(module, &bril_dialect), .error = error};
    if (!json_load(&reader.document, module->file, text_string(&module->text), DEEPEST_JSON,
                   "Bril program", error))
        return false;
    read_program(&reader);
    yaml_document_delete(&reader.document);
    return !reader.failed && bril_finish(reader.program, error);
}
