// Opens a MIR file: one pass over the YAML that notes where each function is, and parses none.
#include "engine/formats/mir/abridged.h"
#include "engine/formats/mir/debug_info.h"
#include "engine/formats/mir/machine.h"

#include <string.h>

enum { DEEPEST_YAML = 32, MOST_GROUPS = 16 };

typedef struct MirIndexer {
    Module *module;
    Error *error;
    AbridgedParser yaml;
    uint32_t depth;
    bool at_value;
    enum { OTHER_KEY, NAME_KEY, BODY_KEY } key; // the latest at the top level
    yaml_mark_t start;                          // of the function
    ModuleFunction function;
} MirIndexer;

static Location location_of(const MirIndexer *indexer, yaml_mark_t mark) {
    return (Location){indexer->module->file, abridged_line(&indexer->yaml, mark),
                      (uint32_t)mark.column + 1};
}

// Lines that are not blank, comments, labels or lists.
static uint32_t estimate_size(Span body) {
    uint32_t count = 0;
    each_line (line, body) {
        const char *at = line.start + strspn(line.start, " ");
        count += at < line.end && *at != ';' && !string_starts_with(at, "bb.") &&
                 !string_starts_with(at, "DBG_") && !string_starts_with(at, "successors:") &&
                 !string_starts_with(at, "liveins:");
    }
    return count;
}

static Span body_of(MirIndexer *indexer, const yaml_event_t *event) {
    if (event->data.scalar.style != YAML_LITERAL_SCALAR_STYLE)
        return span_of((const char *)event->data.scalar.value);
    const char *bar = strchr(abridged_place(&indexer->yaml, event->start_mark), '|');
    return (Span){bar + strcspn(bar, "\n"), abridged_place(&indexer->yaml, event->end_mark)};
}

static bool on_scalar(MirIndexer *indexer, const yaml_event_t *event) {
    Module *module = indexer->module;
    const char *value = (const char *)event->data.scalar.value;
    if (!indexer->depth && *value) {
        Span *ir = module->source;
        yaml_scalar_style_t style = event->data.scalar.style;
        if ((style != YAML_LITERAL_SCALAR_STYLE && style != YAML_FOLDED_SCALAR_STYLE) ||
            ir->start || module->functions.count)
            return fail_at(indexer->error, location_of(indexer, event->start_mark),
                           "this is not MIR: expected a function, with 'name:' and 'body:'");
        ir->start = abridged_place(&indexer->yaml, event->start_mark);
        ir->end = abridged_place(&indexer->yaml, event->end_mark);
    }
    if (indexer->depth != 1)
        return true;
    if (!indexer->at_value)
        indexer->key = !strcmp(value, "name")   ? NAME_KEY
                       : !strcmp(value, "body") ? BODY_KEY
                                                : OTHER_KEY;
    else if (indexer->key == NAME_KEY)
        indexer->function.name = arena_string(&module->arena, value, strlen(value));
    else if (indexer->key == BODY_KEY)
        indexer->function.size = estimate_size(body_of(indexer, event));
    indexer->at_value = !indexer->at_value;
    return true;
}

static bool on_open(MirIndexer *indexer, const yaml_event_t *event) {
    if (++indexer->depth > DEEPEST_YAML)
        return fail_at(indexer->error, location_of(indexer, event->start_mark),
                       "YAML nests more than %d deep", DEEPEST_YAML);
    if (indexer->depth > 1)
        return true;
    indexer->start = event->start_mark;
    indexer->function = (ModuleFunction){.line = abridged_line(&indexer->yaml, indexer->start)};
    indexer->at_value = false;
    return true;
}

static bool on_close(MirIndexer *indexer, const yaml_event_t *event) {
    Module *module = indexer->module;
    if (--indexer->depth) {
        indexer->at_value = false;
        return true;
    }
    if (!indexer->function.name || event->type != YAML_MAPPING_END_EVENT)
        return fail_at(indexer->error, (Location){module->file, indexer->function.line, 1},
                       "this function has no 'name:'");
    MirDocument document = {abridged_part(&indexer->yaml, indexer->start, event->end_mark),
                            .line = indexer->function.line};
    indexer->function.source = arena_copy(&module->arena, &document, sizeof document);
    vector_push(&module->functions, indexer->function);
    return true;
}

static bool on_event(MirIndexer *indexer, const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return on_scalar(indexer, event);
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        return on_open(indexer, event);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        return on_close(indexer, event);
    case YAML_ALIAS_EVENT:
        return fail_at(indexer->error, location_of(indexer, event->start_mark),
                       "MIR has no YAML aliases");
    default:
        return true;
    }
}

static bool fail_yaml(MirIndexer *indexer, const yaml_parser_t *parser) {
    Location location = location_of(indexer, parser->problem_mark);
    // A fault in the encoding is found ahead of the parser, and comes with a byte offset only.
    if (parser->error == YAML_READER_ERROR) {
        location =
            location_in(location.file, indexer->yaml.source.copy.start, parser->problem_offset);
        location.line = abridged_line(&indexer->yaml, (yaml_mark_t){.line = location.line - 1});
    }
    return fail_at(indexer->error, location, "bad YAML: %s%s%s",
                   parser->problem ? parser->problem : "out of memory", parser->context ? " " : "",
                   parser->context ? parser->context : "");
}

static bool index_documents(Module *module, const Progress *progress, Error *error) {
    const char *text = text_string(&module->text);
    MirIndexer indexer = {.module = module, .error = error};
    abridged_begin(&indexer.yaml,
                   abridge(&module->arena, (Span){text, text + module->text.length}, 1));
    yaml_parser_t *parser = &indexer.yaml.parser;
    bool good = true;
    for (yaml_event_type_t type = YAML_NO_EVENT; good && type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        good = yaml_parser_parse(parser, &event) ? on_event(&indexer, &event)
                                                 : fail_yaml(&indexer, parser);
        type = event.type;
        if (good && type == YAML_DOCUMENT_END_EVENT &&
            !progress_continue(progress, "reading", event.end_mark.line,
                               indexer.yaml.source.line_count))
            good = fail_cancelled(error);
        yaml_event_delete(&event);
    }
    abridged_end(&indexer.yaml);
    return good;
}

// The name in a `define` line, with \XX escapes undone.
static void defined_name(Span line, Text *name) {
    const char *at = span_find(line, "@");
    bool quoted = at && at[1] == '"';
    text_truncate(name, 0);
    for (at = at ? at + 1 + quoted : line.end; at < line.end && *at != (quoted ? '"' : '('); at++) {
        bool escaped = *at == '\\' && line.end - at > 2;
        text_add_character(name,
                           escaped ? (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        at += escaped ? 2 : 0;
    }
}

// Where there is only IR, llc gives each of its functions an empty body.
static void list_definitions(Module *module, Span ir) {
    Text name = {0};
    uint32_t next_number =
        location_in("", module->text.bytes, (size_t)(ir.start - module->text.bytes)).line;
    each_line (line, ir) {
        uint32_t number = next_number++;
        if (!string_starts_with(line.start + strspn(line.start, " "), "define "))
            continue;
        defined_name(line, &name);
        Text keys = {0};
        text_add(&keys, "name: '");
        for (const char *at = text_string(&name); *at; at++)
            text_format(&keys, *at == '\'' ? "%c'" : "%c", *at);
        text_add(&keys, "'\n");
        MirDocument document = {
            abridge(&module->arena, span_of(text_keep(&keys, &module->arena)), number),
            .line = number};
        vector_push(
            &module->functions,
            (ModuleFunction){.name = text_keep(&name, &module->arena),
                             .line = number,
                             .source = arena_copy(&module->arena, &document, sizeof document)});
    }
}

// People break a definition, or a group of attributes, over several lines.
static const char *end_of_line_with(const char *start, char brace, const char *limit) {
    const char *found = memchr(start, brace, start < limit ? (size_t)(limit - start) : 0);
    return found ? found + strcspn(found, "\n") : MAXIMUM(limit, start + strcspn(start, "\n"));
}

typedef VECTOR(Span) AttributeGroups;

// The groups of attributes that the definition names, as one text. llc itself writes only one.
static Span named_groups(Module *module, Span definition, const NameTable *numbers,
                         const AttributeGroups *lines) {
    Span all = {0};
    uint32_t count = 0;
    for (const char *at = definition.start; at < definition.end && count < MOST_GROUPS; at++) {
        uint32_t group =
            *at == '#' ? names_find(numbers, at + 1, strspn(at + 1, "0123456789")) : NAME_ABSENT;
        if (group >= lines->count)
            continue;
        Span line = lines->items[group];
        all = count++ ? span_of(arena_format(&module->arena, "%.*s %.*s", (int)span_length(all),
                                             all.start, (int)span_length(line), line.start))
                      : line;
    }
    return all;
}

// Finds each function's lines in the IR, whose attributes decide which registers it may use.
static void index_ir(Module *module, Span ir) {
    NameTable functions = {0}, groups = {0};
    OWNED AttributeGroups group_lines = {0};
    OWNED Text name = {0};
    for (uint32_t index = 0; index < module->functions.count; index++)
        names_set(&functions, module->functions.items[index].name,
                  strlen(module->functions.items[index].name), index);
    for (Span line = {ir.start, ir.start}; line.end < ir.end;) {
        line.start = line.end + strspn(line.end, " \n");
        line = line_within(line.start, ir.end);
        if (string_starts_with(line.start, "attributes #")) {
            const char *number = strchr(line.start, '#') + 1;
            line.end = end_of_line_with(line.start, '}', ir.end);
            names_set(&groups, number, strspn(number, "0123456789"), group_lines.count);
            vector_push(&group_lines, line);
        } else if (string_starts_with(line.start, "define ")) {
            line.end = end_of_line_with(line.start, '{', ir.end);
            defined_name(line, &name);
            uint32_t index = names_find(&functions, text_string(&name), name.length);
            if (index != NAME_ABSENT)
                ((MirDocument *)module->functions.items[index].source)->definition = line;
        }
    }
    vector_each (ModuleFunction, function, &module->functions) {
        MirDocument *document = function->source;
        document->attributes = named_groups(module, document->definition, &groups, &group_lines);
    }
    names_free(&groups);
    names_free(&functions);
}

bool mir_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    Span *ir = module->source = ARENA_NEW(&module->arena, Span, 1);
    module->read_function = mir_read_function;
    module->read_debug_info = mir_read_debug_info;
    module->write_mir = mir_write;
    mir_note_llc_flags(module);
    if (!index_documents(module, progress, error))
        return false;
    if (!module->functions.count && ir->start)
        list_definitions(module, *ir);
    if (!module->functions.count)
        return true;
    index_ir(module, *ir);
    return mir_choose_machine(module, *ir, error);
}
