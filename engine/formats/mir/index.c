// Opens a MIR file: one pass over the YAML that notes where each function is, and parses none.
#include "engine/formats/mir/abridged.h"
#include "engine/formats/mir/debug_info.h"
#include "engine/formats/mir/definitions.h"
#include "engine/formats/mir/machine.h"

#include <string.h>

enum { DEEPEST_YAML = 32 };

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
    find_definitions(module, *ir);
    return mir_choose_machine(module, *ir, error);
}
