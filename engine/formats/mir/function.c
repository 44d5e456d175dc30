// One function's YAML document. Keys that passwalk has no use for are kept as they stand.
#include "engine/formats/mir/unlisted.h"

#include "engine/analysis/units.h"
#include "engine/check/verifier.h"
#include "engine/formats/mir/abridged.h"
#include "engine/formats/mir/frame.h"
#include "engine/ir/slots.h"

#include <string.h>

typedef struct DocumentReader {
    Reader reader;
    const MirDocument *source;
    yaml_document_t yaml;
    AbridgedParser abridged;
    MirKept *kept;
} DocumentReader;

// Made anew by the writer, or left out because edits would make them false.
static const char keys_not_kept[] =
    "registers liveins stack jumpTable body isSSA noPhis noVRegs callSites calledGlobals";

// Visits the items of a sequence. A node that is absent or no sequence has none.
#define each_yaml_item(item, document, list)                                                       \
    for (yaml_node_t * item, *sequence = (list); sequence; sequence = NULL)                        \
        for (size_t place = 0; ((item) = item_at(document, sequence, place)); place++)

static yaml_node_t *item_at(DocumentReader *document, const yaml_node_t *node, size_t index) {
    if (node->type != YAML_SEQUENCE_NODE ||
        index >= (size_t)(node->data.sequence.items.top - node->data.sequence.items.start))
        return NULL;
    return yaml_document_get_node(&document->yaml, node->data.sequence.items.start[index]);
}

static const char *scalar(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static yaml_node_t *member(DocumentReader *document, const yaml_node_t *node, const char *key) {
    if (!node || node->type != YAML_MAPPING_NODE)
        return NULL;
    // Of two entries with one key, llc takes the last.
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.top;
         pair-- > node->data.mapping.pairs.start;)
        if (!strcmp(scalar(yaml_document_get_node(&document->yaml, pair->key)), key))
            return yaml_document_get_node(&document->yaml, pair->value);
    return NULL;
}

static const char *field(DocumentReader *document, const yaml_node_t *node, const char *key) {
    return scalar(member(document, node, key));
}

// LLVM takes the base from the prefix: 0x, 0b, 0o or 0. Returns whether it is all a number.
static bool parse_number(const char *string, uint32_t *number) {
    int base = string[0] != '0' ? 10 : (string[1] | 32) == 'b' ? 2 : string[1] == 'o' ? 8 : 0;
    char *end;
    unsigned long long value = strtoull(string + (base == 2 || base == 8 ? 2 : 0), &end, base);
    *number = (uint32_t)value;
    return end > string && !*end && value <= UINT32_MAX;
}

static uint32_t number_field(DocumentReader *document, const yaml_node_t *node, const char *key) {
    uint32_t number;
    return parse_number(field(document, node, key), &number) ? number : 0;
}

static bool is_true(DocumentReader *document, const yaml_node_t *node, const char *key) {
    return words_contain("true True TRUE yes Yes YES y Y on On ON", field(document, node, key));
}

static bool fail_node(DocumentReader *document, const yaml_node_t *node, const char *message) {
    Location location = {document->reader.module->file,
                         abridged_line(&document->abridged, node->start_mark),
                         (uint32_t)node->start_mark.column + 1};
    return fail_at(document->reader.error, location, "%s", message);
}

static void declare_register(Reader *reader, ListedRegister listed) {
    char name[MOST_DIGITS + 2] = "%";
    memcpy(name + 1, listed.id.start, span_length(listed.id));
    Register reg = virtual_named(reader, span_of(name));
    virtual_of(reader->function, reg)->register_class = class_named(reader, listed.class_name);
    if (listed.preferred.start)
        virtual_of(reader->function, reg)->preferred = physical_named(reader, listed.preferred);
}

static bool read_registers(DocumentReader *document, yaml_node_t *root) {
    yaml_node_t *list = member(document, root, "registers");
    if (list && list->start_mark.index == list->end_mark.index) {
        const char *end = document->source->yaml.text.end;
        const char *line =
            line_within(abridged_place(&document->abridged, list->end_mark), end).end;
        line += *line == '\n';
        for (ListedRegister listed; line < end && take_listed_register(&line, &listed);)
            declare_register(&document->reader, listed);
    }
    each_yaml_item(item, document, list) {
        const char *name = field(document, item, "class");
        uint32_t id;
        char digits[16];
        if (!parse_number(field(document, item, "id"), &id) || !*name ||
            snprintf(digits, sizeof digits, "%u", id) > MOST_DIGITS)
            return fail_node(document, item, "a register needs a numeric 'id' and a 'class'");
        const char *hint = field(document, item, "preferred-register");
        declare_register(&document->reader,
                         (ListedRegister){span_of(digits), span_of(name),
                                          *hint == '$' ? span_of(hint + 1) : (Span){0}});
    }
    return true;
}

// A mapping of scalars, as one line of a list.
static void write_item(DocumentReader *document, Text *text, const yaml_node_t *item,
                       const char *skipped) {
    const char *separator = " ";
    text_add(text, "  - {");
    for (yaml_node_pair_t *pair = item->data.mapping.pairs.start;
         item->type == YAML_MAPPING_NODE && pair < item->data.mapping.pairs.top; pair++) {
        const char *key = scalar(yaml_document_get_node(&document->yaml, pair->key));
        const yaml_node_t *value = yaml_document_get_node(&document->yaml, pair->value);
        if (!strcmp(key, skipped) || !*scalar(value))
            continue;
        text_add(text, separator);
        text_add(text, key);
        text_add(text, ": ");
        const char *start = abridged_place(&document->abridged, value->start_mark);
        const char *end = abridged_place(&document->abridged, value->end_mark);
        // When variables share a stack object, llc runs their metadata together and cannot read it
        // back. There is room for only one.
        const char *second =
            string_starts_with(key, "debug-info-") ? strchr(scalar(value) + 1, '!') : NULL;
        if (second)
            text_format(text, "'%.*s'", (int)(second - scalar(value)), scalar(value));
        else
            text_add_bytes(text, start, (size_t)(end - start));
        separator = ", ";
    }
    text_add(text, " }\n");
}

static const char *keep_list(DocumentReader *document, yaml_node_t *list, const char *skipped) {
    Text text = {0};
    each_yaml_item(item, document, list) {
        write_item(document, &text, item, skipped);
    }
    return text_keep(&text, &document->reader.function->arena);
}

static void keep_entry(Text *text, Span key, Span entry) {
    if (words_contain_bytes(keys_not_kept, key.start, span_length(key)))
        return;
    while (entry.end > entry.start && (entry.end[-1] == ' ' || entry.end[-1] == '\n'))
        entry.end--;
    text_add_bytes(text, entry.start, span_length(entry));
    text_add_character(text, '\n');
}

static const char *end_of_entry(DocumentReader *document, const yaml_node_t *root,
                                const yaml_node_pair_t *pair) {
    if (root->data.mapping.style == YAML_FLOW_MAPPING_STYLE)
        return abridged_place(&document->abridged,
                              yaml_document_get_node(&document->yaml, pair->value)->end_mark);
    if (pair + 1 == root->data.mapping.pairs.top)
        return document->source->yaml.text.end;
    return abridged_place(&document->abridged,
                          yaml_document_get_node(&document->yaml, pair[1].key)->start_mark);
}

static void keep_keys(DocumentReader *document, yaml_node_t *root) {
    Text text = {0};
    const yaml_node_pair_t *top = root->data.mapping.pairs.top;
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start; pair < top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&document->yaml, pair->key);
        Span entry = {abridged_place(&document->abridged, key->start_mark), NULL};
        Span below = abridged_entries_below(&document->abridged, key->start_mark);
        entry.end = below.start ? below.start : end_of_entry(document, root, pair);
        keep_entry(&text, span_of(scalar(key)), entry);
        each_line (line, below)
            keep_entry(&text, (Span){line.start, strchr(line.start, ':')}, line);
    }
    document->kept->keys = text_keep(&text, &document->reader.function->arena);
    document->kept->live_ins =
        keep_list(document, member(document, root, "liveins"), "virtual-reg");
    document->kept->stack = keep_list(document, member(document, root, "stack"), "");
}

static void read_frame(DocumentReader *document, yaml_node_t *root) {
    Function *function = document->reader.function;
    const yaml_node_t *info = member(document, root, "frameInfo");
    FrameInfo frame = {
        .has_calls = is_true(document, info, "hasCalls") || is_true(document, info, "adjustsStack"),
        .variable_sized = is_true(document, info, "hasOpaqueSPAdjustment") ||
                          is_true(document, root, "hasEHFunclets"),
        .needs_pointer = is_true(document, info, "isFrameAddressTaken") ||
                         is_true(document, info, "hasStackMap") ||
                         is_true(document, info, "hasPatchPoint") ||
                         is_true(document, root, "callsUnwindInit") ||
                         is_true(document, root, "callsEHReturn") ||
                         is_true(document, member(document, root, "machineFunctionInfo"),
                                 "hasStreamingModeChanges"),
        .alignment = number_field(document, info, "maxAlignment"),
        .call_frame_size = number_field(document, info, "maxCallFrameSize"),
    };
    each_yaml_item(object, document, member(document, root, "stack")) {
        frame.variable_sized |= !strcmp(field(document, object, "type"), "variable-sized");
        frame.alignment = MAXIMUM(frame.alignment, number_field(document, object, "alignment"));
        vector_push_in(&function->arena, &function->stack_objects,
                       (SpillSlot){number_field(document, object, "id"),
                                   number_field(document, object, "size"),
                                   number_field(document, object, "alignment")});
        function->next_stack_number =
            MAXIMUM(function->next_stack_number, number_field(document, object, "id") + 1);
    }
    const char *gap = reserve_registers(function, document->source, &frame);
    if (gap)
        add_flaw(&document->reader, function->line, gap);
    function->returns_twice = is_true(document, root, "exposesReturnsTwice");
    // LLVM does not say so of __builtin_setjmp, though that returns twice too.
    each_entry (entry, function)
        function->returns_twice |=
            entry->opcode != OP_NONE && !strcmp(opcode_of(function, entry)->name, "EH_SjLj_Setup");
}

static bool read_table_blocks(DocumentReader *document, const yaml_node_t *entry,
                              JumpTable *table) {
    Function *function = document->reader.function;
    each_yaml_item(item, document, member(document, entry, "blocks")) {
        const char *name = scalar(item) + strspn(scalar(item), " ");
        Span number = digits_at(string_starts_with(name, "%bb.") ? name + 4 : "");
        uint32_t id = names_find(&document->reader.blocks, number.start, span_length(number));
        if (id == NAME_ABSENT)
            return fail_node(document, item,
                             "this jump table names a block that is not in the body");
        vector_push_in(&function->arena, &table->blocks, function->blocks.items[id]);
    }
    return true;
}

static bool read_jump_tables(DocumentReader *document, yaml_node_t *root) {
    Function *function = document->reader.function;
    const yaml_node_t *tables = member(document, root, "jumpTable");
    if (*field(document, tables, "kind"))
        document->kept->jump_table_kind =
            keep(&document->reader, span_of(field(document, tables, "kind")));
    each_yaml_item(entry, document, member(document, tables, "entries")) {
        JumpTable table = {.number = number_field(document, entry, "id")};
        if (!read_table_blocks(document, entry, &table))
            return false;
        vector_push_in(&function->arena, &function->jump_tables, table);
    }
    return true;
}

static bool read_body_text(Reader *reader, Span text, uint32_t line) {
    OWNED Text copy = {0};
    return read_body(reader, without_comments(text, &copy), line);
}

// A body in quotes has other lines than the file, so all of it counts as on its first.
static bool read_quoted_body(Reader *reader, const char *text, uint32_t line) {
    if (!read_body_text(reader, span_of(text), line + 1)) {
        reader->error->line = line;
        reader->error->column = 0;
        return false;
    }
    each_entry (entry, reader->function)
        entry->line = entry->line ? line : 0;
    return true;
}

// The body is read from the file's own text, so that errors have their true columns.
static bool read_body_node(DocumentReader *document, yaml_node_t *root) {
    const yaml_node_t *body = member(document, root, "body");
    uint32_t line = abridged_line(&document->abridged, (body ? body : root)->start_mark);
    if (body && body->type != YAML_SCALAR_NODE)
        return fail_node(document, body, "write 'body: |', with the blocks indented below it");
    if (!body || (body->data.scalar.style != YAML_LITERAL_SCALAR_STYLE &&
                  body->data.scalar.style != YAML_FOLDED_SCALAR_STYLE))
        return read_quoted_body(&document->reader, scalar(body), line);
    Span text = {abridged_place(&document->abridged, body->start_mark), NULL};
    text.end = abridged_place(&document->abridged, body->end_mark);
    // A tag may stand on a line above the `|`.
    for (; *text.start != '|' && *text.start != '>'; text.start++)
        line += *text.start == '\n';
    const char *first_line = span_find(text, "\n");
    text.start = first_line ? first_line + 1 : text.end;
    return read_body_text(&document->reader, text, line + 1);
}

// llc reads some code that breaks the rules which the passes rely on. That opens, to be looked at.
static bool verify_document(DocumentReader *document, const yaml_node_t *root) {
    Reader *reader = &document->reader;
    Error flaw;
    if (verify_input(reader->function, &flaw))
        return true;
    add_flaw(reader, flaw.line, flaw.message);
    bool tracks = is_true(document, root, "tracksRegLiveness");
    // llc does not verify a function that it has given up on.
    return is_true(document, root, "failedISel") ||
           verify_as_llc(reader->function, tracks, reader->error);
}

static bool read_document(DocumentReader *document) {
    Function *function = document->reader.function;
    yaml_node_t *root = yaml_document_get_root_node(&document->yaml);
    if (!read_registers(document, root) || !read_body_node(document, root) ||
        !read_jump_tables(document, root))
        return false;
    assume_unlisted_opcodes(&document->reader);
    keep_keys(document, root);
    read_frame(document, root);
    slots_spread(function);
    complete_live_ins(function);
    return verify_document(document, root);
}

bool mir_read_function(Module *module, uint32_t index, Function **function, Error *error) {
    const ModuleFunction *listed = &module->functions.items[index];
    DocumentReader document = {.source = listed->source};
    bool begun = reader_begin(&document.reader, module, index, error);
    Function *made = *function = document.reader.function;
    if (!begun)
        return false;
    made->source = document.kept = ARENA_NEW(&made->arena, MirKept, 1);
    abridged_begin(&document.abridged, document.source->yaml);
    bool loaded = yaml_parser_load(&document.abridged.parser, &document.yaml);
    const yaml_node_t *root = loaded ? yaml_document_get_root_node(&document.yaml) : NULL;
    bool read = root && root->type == YAML_MAPPING_NODE
                    ? read_document(&document)
                    : fail_at(error, (Location){module->file, listed->line, 1},
                              "write a function's keys on lines of their own, below '---'");
    if (loaded)
        yaml_document_delete(&document.yaml);
    abridged_end(&document.abridged);
    reader_free(&document.reader);
    return read;
}
