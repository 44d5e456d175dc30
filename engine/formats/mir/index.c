// Opens a MIR file: one pass over the YAML that notes where each function is, and parses none.
#include "engine/formats/mir/mir.h"

#include <string.h>
#include <yaml.h>

enum { DEEPEST_YAML = 32, MOST_SAMPLED = 8 };

typedef struct Indexer {
    Module *module;
    Error *error;
    Cursor cursor;
    uint32_t depth;
    bool at_value;
    char key[8]; // the start of the latest top-level key
    MirDocument document;
    ModuleFunction function;
} Indexer;

static Location location_of(const Indexer *indexer, yaml_mark_t mark) {
    return (Location){indexer->module->file, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

// Lines that are not blank, comments, labels or lists.
static uint32_t estimate_size(const char *body) {
    uint32_t count = 0;
    while (*(body += strspn(body, " \n"))) {
        count += *body != ';' && !string_starts_with(body, "bb.") &&
                 !string_starts_with(body, "DBG_") && !string_starts_with(body, "successors:") &&
                 !string_starts_with(body, "liveins:");
        body += strcspn(body, "\n");
    }
    return count;
}

static bool on_scalar(Indexer *indexer, const yaml_event_t *event) {
    Module *module = indexer->module;
    const char *value = (const char *)event->data.scalar.value;
    if (!indexer->depth && *value) {
        Span *ir = module->source;
        yaml_scalar_style_t style = event->data.scalar.style;
        if ((style != YAML_LITERAL_SCALAR_STYLE && style != YAML_FOLDED_SCALAR_STYLE) ||
            ir->start || module->functions.count)
            return fail_at(indexer->error, location_of(indexer, event->start_mark),
                           "this is not MIR: expected a function, with 'name:' and 'body:'");
        ir->start = cursor_seek(&indexer->cursor, event->start_mark.index);
        ir->end = cursor_seek(&indexer->cursor, event->end_mark.index);
    }
    if (indexer->depth != 1)
        return true;
    if (!indexer->at_value)
        (void)snprintf(indexer->key, sizeof indexer->key, "%s", value);
    else if (!strcmp(indexer->key, "name"))
        indexer->function.name = arena_string(&module->arena, value, strlen(value));
    else if (!strcmp(indexer->key, "body"))
        indexer->function.size = estimate_size(value);
    indexer->at_value = !indexer->at_value;
    return true;
}

static bool on_open(Indexer *indexer, const yaml_event_t *event) {
    if (++indexer->depth > DEEPEST_YAML)
        return fail_at(indexer->error, location_of(indexer, event->start_mark),
                       "YAML nests more than %d deep", DEEPEST_YAML);
    if (indexer->depth > 1)
        return true;
    indexer->function = (ModuleFunction){.line = (uint32_t)event->start_mark.line + 1};
    indexer->document.line = indexer->function.line;
    indexer->document.text.start =
        cursor_seek(&indexer->cursor, event->start_mark.index - event->start_mark.column);
    indexer->at_value = false;
    return true;
}

static bool on_close(Indexer *indexer, const yaml_event_t *event) {
    Module *module = indexer->module;
    if (--indexer->depth) {
        indexer->at_value = false;
        return true;
    }
    if (!indexer->function.name || event->type != YAML_MAPPING_END_EVENT)
        return fail_at(indexer->error, (Location){module->file, indexer->function.line, 1},
                       "this function has no 'name:'");
    indexer->document.text.end = cursor_seek(&indexer->cursor, event->end_mark.index);
    indexer->function.source = arena_copy(&module->arena, &indexer->document, sizeof(MirDocument));
    vector_push(&module->functions, indexer->function);
    return true;
}

static bool on_event(Indexer *indexer, const yaml_event_t *event) {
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

static bool fail_yaml(Indexer *indexer, const yaml_parser_t *parser) {
    Location location = location_of(indexer, parser->problem_mark);
    // A fault in the encoding is found ahead of the parser, and comes with a byte offset only.
    if (parser->error == YAML_READER_ERROR)
        location = location_in(location.file, indexer->module->text.bytes, parser->problem_offset);
    return fail_at(indexer->error, location, "bad YAML: %s%s%s",
                   parser->problem ? parser->problem : "out of memory", parser->context ? " " : "",
                   parser->context ? parser->context : "");
}

static bool index_documents(Module *module, const Progress *progress, Error *error) {
    const char *text = text_string(&module->text);
    Indexer indexer = {.module = module, .error = error, .cursor = {.at = text}};
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    Text strict = {0};
    copy_for_libyaml(&strict, (Span){text, text + module->text.length});
    yaml_parser_set_input_string(&parser, (const unsigned char *)strict.bytes, strict.length);
    bool good = true;
    for (yaml_event_type_t type = YAML_NO_EVENT; good && type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        good = yaml_parser_parse(&parser, &event) ? on_event(&indexer, &event)
                                                  : fail_yaml(&indexer, &parser);
        type = event.type;
        if (good && type == YAML_DOCUMENT_END_EVENT &&
            !progress_continue(progress, "reading", event.end_mark.index, module->text.length))
            good = fail_cancelled(error);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    text_free(&strict);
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
    uint32_t number =
        location_in("", module->text.bytes, (size_t)(ir.start - module->text.bytes)).line;
    for (Span line = {ir.start, ir.start}; line.start < ir.end;
         line.start = line.end + 1, number++) {
        line.end = line.start + strcspn(line.start, "\n");
        if (!string_starts_with(line.start + strspn(line.start, " "), "define "))
            continue;
        defined_name(line, &name);
        Text keys = {0};
        text_add(&keys, "name: '");
        for (const char *at = text_string(&name); *at; at++)
            text_format(&keys, *at == '\'' ? "%c'" : "%c", *at);
        text_add(&keys, "'\n");
        const char *kept = text_keep(&keys, &module->arena);
        MirDocument document = {.text = {kept, kept + strlen(kept)}, .line = number};
        vector_push(
            &module->functions,
            (ModuleFunction){.name = text_keep(&name, &module->arena),
                             .line = number,
                             .source = arena_copy(&module->arena, &document, sizeof document)});
    }
}

// Finds each function's lines in the IR, whose attributes decide which registers it may use.
static void index_ir(Module *module, Span ir) {
    NameTable functions = {0}, groups = {0};
    VECTOR(Span) group_lines = {0};
    Text name = {0};
    for (uint32_t index = 0; index < module->functions.count; index++)
        names_set(&functions, module->functions.items[index].name,
                  strlen(module->functions.items[index].name), index);
    for (Span line = {ir.start, ir.start}; line.end < ir.end;) {
        line.start = line.end + strspn(line.end, " \n");
        line.end = line.start + strcspn(line.start, "\n");
        if (string_starts_with(line.start, "attributes #")) {
            const char *number = strchr(line.start, '#') + 1;
            names_set(&groups, number, strspn(number, "0123456789"), group_lines.count);
            vector_push(&group_lines, line);
        } else if (string_starts_with(line.start, "define ")) {
            defined_name(line, &name);
            uint32_t index = names_find(&functions, text_string(&name), name.length);
            if (index != NAME_ABSENT)
                ((MirDocument *)module->functions.items[index].source)->definition = line;
        }
    }
    vector_each (ModuleFunction, function, &module->functions) {
        MirDocument *document = function->source;
        const char *mark = span_find(document->definition, " #");
        uint32_t group =
            mark ? names_find(&groups, mark + 2, strspn(mark + 2, "0123456789")) : NAME_ABSENT;
        if (group < group_lines.count)
            document->attributes = group_lines.items[group];
    }
    text_free(&name);
    vector_free(&group_lines);
    names_free(&groups);
    names_free(&functions);
}

// A test's RUN line, which stands before the documents, overrides the IR as it does for llc.
static const char *find_triple(Module *module, Span ir) {
    const MirDocument *first = module->functions.items[0].source;
    Span comments = {module->text.bytes, ir.start ? ir.start : first->text.start};
    const struct {
        Span where;
        const char *lead;
    } places[] = {{comments, "-mtriple"}, {ir, "target triple"}, {comments, "-march"}};
    for (size_t index = 0; index < COUNT_OF(places); index++) {
        const char *at = span_find(places[index].where, places[index].lead);
        if (!at)
            continue;
        at += strlen(places[index].lead);
        at += strspn(at, " =\"'");
        return arena_string(&module->arena, at, strcspn(at, " \"'\n"));
    }
    return NULL;
}

static uint32_t name_count(const Target *target) {
    return target->opcodes.count + target->classes.count + target->registers.count +
           target->parts.count;
}

// Reads the first few functions, and returns how many are well formed.
static uint32_t sample_functions(Module *module) {
    uint32_t read = 0;
    for (uint32_t index = 0; index < MINIMUM(module->functions.count, MOST_SAMPLED); index++) {
        Function *function = NULL;
        Error ignored;
        read += mir_read_function(module, index, &function, &ignored);
        function_free(function);
    }
    text_truncate(&module->notices, 0);
    return read;
}

// The built-in target that knows every name in the first functions.
static void recognise_target(Module *module) {
    for (uint32_t index = 0; target_built_in_name(index); index++) {
        Target *target = module->target = target_built_in(target_built_in_name(index));
        uint32_t known = name_count(target), read = sample_functions(module);
        if (name_count(target) != known) {
            target_free(target);
            continue;
        }
        if (read || module->functions.count > MOST_SAMPLED)
            text_format(&module->notices,
                        "%s names no target; assuming %s, which has its opcodes and registers "
                        "(--target chooses)\n",
                        module->file, target->name);
        return;
    }
    module->target = target_undescribed("");
}

static void choose_target(Module *module, Span ir) {
    const char *triple = find_triple(module, ir);
    static const char *const keepers[] = {"apple", "darwin", "windows", "android", "fuchsia"};
    vector_each (ModuleFunction, function, &module->functions)
        for (size_t index = 0; triple && index < COUNT_OF(keepers); index++)
            ((MirDocument *)function->source)->platform_register |=
                strstr(triple, keepers[index]) != NULL;
    if (module->target)
        return;
    if (!triple)
        recognise_target(module);
    else if (!(module->target = target_built_in(triple)))
        module->target = target_undescribed(triple);
}

bool mir_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    Span *ir = module->source = ARENA_NEW(&module->arena, Span, 1);
    module->read_function = mir_read_function;
    module->write_mir = mir_write;
    if (!index_documents(module, progress, error))
        return false;
    if (!module->functions.count && ir->start)
        list_definitions(module, *ir);
    if (module->functions.count) {
        index_ir(module, *ir);
        choose_target(module, *ir);
    }
    return true;
}
