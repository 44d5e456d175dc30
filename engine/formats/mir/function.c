// One function's YAML document. Keys that passwalk has no use for are kept as they stand.
#include "engine/formats/mir/reader.h"

#include "engine/analysis/units.h"
#include "engine/check/verifier.h"
#include "engine/formats/mir/frame.h"
#include "engine/ir/slots.h"

#include <string.h>
#include <yaml.h>

typedef struct Document {
    Reader reader;
    const MirDocument *source;
    yaml_document_t yaml;
    Cursor cursor;
    MirKept *kept;
} Document;

// Made anew by the writer, or left out because edits would make them false.
static const char *const keys_not_kept[] = {
    "registers", "liveins", "stack",   "jumpTable", "body",
    "isSSA",     "noPhis",  "noVRegs", "callSites", "calledGlobals",
};

// Visits the items of a sequence. A node that is absent or no sequence has none.
#define each_item(item, document, list)                                                            \
    for (yaml_node_t * item, *sequence = (list); sequence; sequence = NULL)                        \
        for (size_t place = 0; ((item) = item_at(document, sequence, place)); place++)

static yaml_node_t *item_at(Document *document, const yaml_node_t *node, size_t index) {
    if (node->type != YAML_SEQUENCE_NODE ||
        index >= (size_t)(node->data.sequence.items.top - node->data.sequence.items.start))
        return NULL;
    return yaml_document_get_node(&document->yaml, node->data.sequence.items.start[index]);
}

static const char *scalar(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static yaml_node_t *member(Document *document, const yaml_node_t *node, const char *key) {
    if (!node || node->type != YAML_MAPPING_NODE)
        return NULL;
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++)
        if (!strcmp(scalar(yaml_document_get_node(&document->yaml, pair->key)), key))
            return yaml_document_get_node(&document->yaml, pair->value);
    return NULL;
}

static const char *field(Document *document, const yaml_node_t *node, const char *key) {
    return scalar(member(document, node, key));
}

static uint32_t number_field(Document *document, const yaml_node_t *node, const char *key) {
    return (uint32_t)strtoul(field(document, node, key), NULL, 10);
}

static bool any_true(Document *document, const yaml_node_t *node, const char *const *keys) {
    for (; *keys; keys++)
        if (!strcmp(field(document, node, *keys), "true"))
            return true;
    return false;
}

static Span whole(const char *string) {
    return (Span){string, string + strlen(string)};
}

static bool fail_node(Document *document, const yaml_node_t *node, const char *message) {
    Location location = {document->reader.module->file,
                         document->source->line + (uint32_t)node->start_mark.line,
                         (uint32_t)node->start_mark.column + 1};
    return fail_at(document->reader.error, location, "%s", message);
}

static bool read_registers(Document *document, yaml_node_t *root) {
    Reader *reader = &document->reader;
    each_item (item, document, member(document, root, "registers")) {
        const char *id = field(document, item, "id"), *name = field(document, item, "class");
        if (!*id || id[strspn(id, "0123456789")] || strlen(id) > MOST_DIGITS || !*name)
            return fail_node(document, item, "a register needs a numeric 'id' and a 'class'");
        char spelled[16];
        (void)snprintf(spelled, sizeof spelled, "%%%s", id);
        Register reg = virtual_named(reader, whole(spelled));
        const char *hint = field(document, item, "preferred-register");
        virtual_of(reader->function, reg)->register_class = class_named(reader, whole(name));
        if (*hint == '$')
            virtual_of(reader->function, reg)->preferred = physical_named(reader, whole(hint + 1));
    }
    return true;
}

// A mapping of scalars, as one line of a list.
static void write_item(Document *document, Text *text, const yaml_node_t *item,
                       const char *skipped) {
    const char *separator = "";
    text_add(text, "  - {");
    for (yaml_node_pair_t *pair = item->data.mapping.pairs.start;
         item->type == YAML_MAPPING_NODE && pair < item->data.mapping.pairs.top; pair++) {
        const char *key = scalar(yaml_document_get_node(&document->yaml, pair->key));
        const yaml_node_t *value = yaml_document_get_node(&document->yaml, pair->value);
        if (!strcmp(key, skipped) || !*scalar(value))
            continue;
        text_format(text, "%s %s: ", separator, key);
        const char *start = cursor_seek(&document->cursor, value->start_mark.index);
        const char *end = cursor_seek(&document->cursor, value->end_mark.index);
        // When variables share a stack object, llc runs their metadata together and cannot read it
        // back. There is room for only one.
        const char *second =
            string_starts_with(key, "debug-info-") ? strchr(scalar(value) + 1, '!') : NULL;
        if (second)
            text_format(text, "'%.*s'", (int)(second - scalar(value)), scalar(value));
        else
            text_add_bytes(text, start, (size_t)(end - start));
        separator = ",";
    }
    text_add(text, " }\n");
}

static const char *keep_list(Document *document, yaml_node_t *list, const char *skipped) {
    Text text = {0};
    each_item (item, document, list)
        write_item(document, &text, item, skipped);
    return text_keep(&text, &document->reader.function->arena);
}

static void keep_keys(Document *document, yaml_node_t *root) {
    Text text = {0};
    const yaml_node_pair_t *top = root->data.mapping.pairs.top;
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start; pair < top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&document->yaml, pair->key);
        bool kept = true;
        for (size_t index = 0; index < COUNT_OF(keys_not_kept); index++)
            kept &= strcmp(scalar(key), keys_not_kept[index]) != 0;
        if (!kept)
            continue;
        Span span = {cursor_seek(&document->cursor, key->start_mark.index),
                     document->source->text.end};
        if (pair + 1 < top)
            span.end =
                cursor_seek(&document->cursor,
                            yaml_document_get_node(&document->yaml, pair[1].key)->start_mark.index);
        while (span.end > span.start && (span.end[-1] == ' ' || span.end[-1] == '\n'))
            span.end--;
        text_add_bytes(&text, span.start, span_length(span));
        text_add_character(&text, '\n');
    }
    document->kept->keys = text_keep(&text, &document->reader.function->arena);
    document->kept->live_ins =
        keep_list(document, member(document, root, "liveins"), "virtual-reg");
    document->kept->stack = keep_list(document, member(document, root, "stack"), "");
}

static void read_frame(Document *document, yaml_node_t *root) {
    Function *function = document->reader.function;
    const yaml_node_t *info = member(document, root, "frameInfo");
    Frame frame = {
        .has_calls = any_true(document, info, (const char *[]){"hasCalls", "adjustsStack", NULL}),
        .variable_sized = any_true(document, info, (const char *[]){"hasOpaqueSPAdjustment", NULL}),
        .needs_pointer =
            any_true(
                document, info,
                (const char *[]){"isFrameAddressTaken", "hasStackMap", "hasPatchPoint", NULL}) ||
            any_true(document, root,
                     (const char *[]){"callsUnwindInit", "callsEHReturn", "hasEHFunclets", NULL}),
        .alignment = number_field(document, info, "maxAlignment"),
        .call_frame_size = number_field(document, info, "maxCallFrameSize"),
    };
    each_item (object, document, member(document, root, "stack")) {
        frame.variable_sized |= !strcmp(field(document, object, "type"), "variable-sized");
        frame.alignment = MAXIMUM(frame.alignment, number_field(document, object, "alignment"));
        function->next_stack_number =
            MAXIMUM(function->next_stack_number, number_field(document, object, "id") + 1);
    }
    reserve_registers(function, document->source, &frame);
    function->returns_twice =
        any_true(document, root, (const char *[]){"exposesReturnsTwice", NULL});
}

static bool read_table_blocks(Document *document, const yaml_node_t *entry, JumpTable *table) {
    Function *function = document->reader.function;
    each_item (item, document, member(document, entry, "blocks")) {
        Span number = digits_at(string_starts_with(scalar(item), "%bb.") ? scalar(item) + 4 : "");
        uint32_t id = names_find(&document->reader.blocks, number.start, span_length(number));
        if (id == NAME_ABSENT)
            return fail_node(document, item,
                             "this jump table names a block that is not in the body");
        vector_push_in(&function->arena, &table->blocks, function->blocks.items[id]);
    }
    return true;
}

static bool read_jump_tables(Document *document, yaml_node_t *root) {
    Function *function = document->reader.function;
    const yaml_node_t *tables = member(document, root, "jumpTable");
    if (*field(document, tables, "kind"))
        document->kept->jump_table_kind =
            keep(&document->reader, whole(field(document, tables, "kind")));
    each_item (entry, document, member(document, tables, "entries")) {
        JumpTable table = {.number = number_field(document, entry, "id")};
        if (!read_table_blocks(document, entry, &table))
            return false;
        vector_push_in(&function->arena, &function->jump_tables, table);
    }
    return true;
}

// The body is read from the file's own text, so that errors have their true columns.
static bool read_body_node(Document *document, yaml_node_t *root) {
    const yaml_node_t *body = member(document, root, "body");
    if (!body)
        return fail_node(document, root, "this function has no 'body:'");
    if (body->type != YAML_SCALAR_NODE || body->data.scalar.style != YAML_LITERAL_SCALAR_STYLE)
        return fail_node(document, body, "write 'body: |', with the blocks indented below it");
    Span text = {cursor_seek(&document->cursor, body->start_mark.index), NULL};
    text.end = cursor_seek(&document->cursor, body->end_mark.index);
    const char *first_line = span_find(text, "\n");
    text.start = first_line ? first_line + 1 : text.end;
    return read_body(&document->reader, text,
                     document->source->line + (uint32_t)body->start_mark.line + 1);
}

static bool read_document(Document *document) {
    Function *function = document->reader.function;
    yaml_node_t *root = yaml_document_get_root_node(&document->yaml);
    if (!read_registers(document, root) || !read_body_node(document, root) ||
        !read_jump_tables(document, root))
        return false;
    keep_keys(document, root);
    read_frame(document, root);
    slots_spread(function);
    complete_live_ins(function);
    return verify_input(function, document->reader.error);
}

bool mir_read_function(Module *module, uint32_t index, Function **function, Error *error) {
    const ModuleFunction *listed = &module->functions.items[index];
    Function *made = *function = function_new(listed->name, module->target, &mir_syntax);
    Document document = {
        .reader = {.module = module, .function = made, .target = module->target, .error = error},
        .source = listed->source,
        .kept = ARENA_NEW(&made->arena, MirKept, 1)};
    Span text = document.source->text;
    document.cursor.at = text.start;
    made->file = module->file;
    made->line = listed->line;
    made->source = document.kept;
    made->tracks_lanes = module->options.lanes == LANES_AS_TARGET
                             ? module->target->tracks_lanes
                             : module->options.lanes == LANES_ON;
    if (!mir_apply_directives(module, made, error))
        return false;
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.start, span_length(text));
    bool loaded = yaml_parser_load(&parser, &document.yaml);
    const yaml_node_t *root = loaded ? yaml_document_get_root_node(&document.yaml) : NULL;
    bool read = root && root->type == YAML_MAPPING_NODE
                    ? read_document(&document)
                    : fail_at(error, (Location){module->file, listed->line, 1},
                              "write a function's keys on lines of their own, below '---'");
    if (loaded)
        yaml_document_delete(&document.yaml);
    yaml_parser_delete(&parser);
    names_free(&document.reader.registers);
    names_free(&document.reader.blocks);
    vector_free(&document.reader.operands);
    text_free(&document.reader.scratch);
    return read;
}
