// Reads Bril's JSON format.
#include "engine/base/utf8.h"
#include "engine/formats/json.h"
#include "engine/formats/textbook/bril.h"
#include "engine/formats/textbook/textbook.h"

#include <string.h>

enum { DEEPEST_JSON = 2 * DEEPEST_TYPE };

typedef struct BrilReader {
    JsonReader json;
    Program *program;
} BrilReader;

static Term term_from(BrilReader *reader, const yaml_node_t *node, TermKind kind) {
    JsonReader *json = &reader->json;
    if (node && (!json_is_string(node) || !*json_scalar(node)))
        json_reject(json, node, "expected a name in quotes");
    else if (node && strcspn(json_scalar(node), "\n\t") != node->data.scalar.length)
        json_reject(json, node, "a name cannot hold a zero character, a tab or a line break");
    else if (node && (strstr(json_scalar(node), "'saved") || strstr(json_scalar(node), "guard'")))
        json_reject(json, node, "the name %s is kept for speculation", json_scalar(node));
    if (!node || json->failed)
        return (Term){.text = ""};
    const char *name = arena_format(&reader->program->module->arena, "%s%s",
                                    kind == TERM_LABEL ? "." : "", json_scalar(node));
    return (Term){.kind = kind, .text = name, .location = json_location(json, node)};
}

static Terms terms_from(BrilReader *reader, const yaml_node_t *list, TermKind kind) {
    Terms terms = {0};
    each_json (node, &reader->json, list)
        program_add_term(reader->program, &terms, term_from(reader, node, kind));
    return terms;
}

// {"ptr": "int"} is "ptr<int>".
static const char *type_from(BrilReader *reader, const yaml_node_t *node) {
    if (!node)
        return NULL;
    Text type = {0};
    uint32_t depth = 0;
    for (; node && node->type == YAML_MAPPING_NODE && depth < DEEPEST_TYPE; depth++) {
        text_add(&type, "ptr<");
        node = json_required(&reader->json, node, "ptr");
    }
    const char *name = term_from(reader, node, TERM_NAME).text;
    if (strpbrk(name, "<>"))
        json_reject(&reader->json, node,
                    "in JSON, a pointer type is written as {\"ptr\": \"int\"}");
    text_add(&type, name);
    while (depth--)
        text_add_character(&type, '>');
    return text_keep(&type, &reader->program->module->arena);
}

static Term literal_from(BrilReader *reader, const yaml_node_t *node) {
    const char *text = json_scalar(node);
    if (node && !text)
        json_reject(&reader->json, node, "expected a number, true, false or a character");
    if (!text)
        return (Term){0};
    size_t length = node->data.scalar.length;
    uint32_t code = 0;
    if (json_is_string(node) && (!length || MAXIMUM(utf8_decode(text, &code), 1) != length))
        json_reject(&reader->json, node, "expected one character between the quotes");
    return (Term){.kind = json_is_string(node) ? TERM_NAME : TERM_NUMBER,
                  .text = arena_string(&reader->program->module->arena, text, length),
                  .number = code,
                  .location = json_location(&reader->json, node)};
}

static void read_instruction(BrilReader *reader, const yaml_node_t *node) {
    JsonReader *json = &reader->json;
    if (!json_member(json, node, "op") && json_member(json, node, "label")) {
        bril_add_label(reader->program,
                       term_from(reader, json_member(json, node, "label"), TERM_LABEL));
        return;
    }
    BrilInstruction instruction = {.location = json_location(json, node)};
    instruction.op = term_from(reader, json_required(json, node, "op"), TERM_NAME);
    instruction.dest = term_from(reader, json_member(json, node, "dest"), TERM_NAME);
    instruction.dest.type = type_from(reader, json_member(json, node, "type"));
    instruction.value = literal_from(reader, json_member(json, node, "value"));
    instruction.args = terms_from(reader, json_member(json, node, "args"), TERM_NAME);
    instruction.funcs = terms_from(reader, json_member(json, node, "funcs"), TERM_FUNCTION);
    instruction.labels = terms_from(reader, json_member(json, node, "labels"), TERM_LABEL);
    json->failed =
        json->failed || !bril_add_instruction(reader->program, &instruction, json->error);
}

static void read_function(BrilReader *reader, const yaml_node_t *function) {
    JsonReader *json = &reader->json;
    Routine *routine = bril_add_function(
        reader->program, term_from(reader, json_required(json, function, "name"), TERM_FUNCTION));
    routine->result_type = type_from(reader, json_member(json, function, "type"));
    each_json (node, json, json_member(json, function, "args")) {
        Term parameter = term_from(reader, json_required(json, node, "name"), TERM_NAME);
        parameter.type = type_from(reader, json_required(json, node, "type"));
        program_add_term(reader->program, &routine->parameters, parameter);
    }
    each_json (node, json, json_member(json, function, "instrs"))
        read_instruction(reader, node);
}

static void read_program(BrilReader *reader, const yaml_node_t *root) {
    JsonReader *json = &reader->json;
    each_json (node, json, json_member(json, root, "imports"))
        json_reject(json, node, NO_IMPORTS);
    each_json (node, json, json_member(json, root, "structs"))
        json_reject(json, node, "struct is not read: " NOT_IN_REFERENCE);
    each_json (node, json, json_required(json, root, "functions"))
        read_function(reader, node);
}

bool bril_open_json(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    (void)progress;
    BrilReader reader = {{module->file, "Bril program", .error = error},
                         program_new(module, &bril_dialect)};
    const yaml_node_t *root = json_open(&reader.json, text_string(&module->text), DEEPEST_JSON);
    if (root)
        read_program(&reader, root);
    return json_close(&reader.json) && bril_finish(reader.program, error);
}
