// Finds the dumps of LLVM IR. One may hold a function, some that call each other, a module or a
// loop:
//
//     ; *** IR Dump After InstCombinePass on gcd ***
//     *** IR Dump After Loop Strength Reduction (loop-reduce) ***
#include "engine/llvm/log/indexer.h"

#include <ctype.h>
#include <string.h>

static IrFunction *function_at(const Indexer *indexer, uint32_t number) {
    return &indexer->log->ir_functions.items[number - 1];
}

static bool has_machine_code(const Indexer *indexer, const char *name) {
    uint32_t index = names_find(&indexer->functions, name, strlen(name));
    const DumpPlaces *places =
        index == NAME_ABSENT ? NULL : indexer->module->functions.items[index].source;
    return places && places->count && vector_last(places).line_count;
}

static void add_stage(Indexer *indexer, uint32_t number, StageKind kind) {
    IrFunction *function = function_at(indexer, number);
    IrStage stage = indexer->stages.stage;
    stage.kind = kind;
    stage.line_count = indexer->line + (kind == STAGE_FUNCTION) - stage.line;
    function->module = indexer->stages.module;
    if (!has_machine_code(indexer, function->name) &&
        (kind == STAGE_FUNCTION || function->stages.count))
        vector_push_in(&indexer->module->arena, &function->stages, stage);
}

static void end_stage(Indexer *indexer) {
    StageReader *reader = &indexer->stages;
    if (reader->open && reader->stage.kind == STAGE_LOOP)
        add_stage(indexer, reader->open, STAGE_LOOP);
    bool whole = reader->stage.pass && reader->whole && reader->ends && !reader->open;
    for (uint32_t number = 1; whole && number <= indexer->log->ir_functions.count; number++) {
        const IrFunction *function = function_at(indexer, number);
        if (function->stages.count && function->module == reader->module &&
            vector_last(&function->stages).line < reader->banner &&
            vector_last(&function->stages).kind != STAGE_DELETED)
            add_stage(indexer, number, STAGE_DELETED);
    }
    *reader = (StageReader){.latest = reader->latest, .module = reader->module};
}

// The new pass manager gives a class's name, and the old one a title and an argument.
static void begin_stage(Indexer *indexer, const char *words, off_t offset) {
    StageReader *reader = &indexer->stages;
    bool before = string_starts_with(words, "Before ");
    const char *title = string_starts_with(words, "At Start") ? "input *" : strchr(words, ' ');
    if (!title || strstr(words, " omitted because ") || strstr(words, " filtered out"))
        return;
    title += *title == ' ';
    const char *unit = strstr(title, " on "), *argument = unit ? NULL : strrchr(title, '(');
    size_t length = unit       ? (size_t)(unit - title)
                    : argument ? (size_t)(argument - title)
                               : strcspn(title, "*");
    length = MINIMUM(length, strcspn(title, "<"));
    length -= length && title[length - 1] == ' ';
    OWNED Text name = {0};
    text_format(&name, "%s%.*s", before ? "before-" : "",
                (int)(argument ? strcspn(argument + 1, ")") : length),
                argument ? argument + 1 : title);
    if (name.length > strlen("Pass") && !strcmp(name.bytes + name.length - strlen("Pass"), "Pass"))
        text_truncate(&name, name.length - strlen("Pass"));
    for (size_t at = 0; at < name.length; at++)
        name.bytes[at] = isalnum((unsigned char)name.bytes[at])
                             ? (char)tolower((unsigned char)name.bytes[at])
                             : '-';
    if (!name.length)
        return;
    Arena *arena = &indexer->module->arena;
    reader->stage = (IrStage){.pass = arena_string(arena, name.bytes, name.length),
                              .title = arena_string(arena, title, length),
                              .banner = offset,
                              .line = reader->banner = indexer->line};
    reader->whole = unit && string_starts_with(unit, " on [module] *");
    const char *owner = strstr(title, " in function ");
    owner = owner ? owner + strlen(" in function ") : NULL;
    if (owner)
        reader->latest = names_find(&indexer->log->ir_names, owner, strcspn(owner, " ")) + 1;
    // A loop that the pass has deleted has a banner and no more.
    if (reader->latest && strstr(title, "(invalidated)") && strstr(reader->stage.pass, "loop"))
        add_stage(indexer, reader->latest, STAGE_LOOP);
}

// define i32 @gcd(i32 %a, i32 %b) {
static uint32_t function_defined(Indexer *indexer, const char *line) {
    Log *log = indexer->log;
    const char *name = strchr(line, '@');
    if (!name || line[strlen(line) - 1] != '{')
        return 0;
    bool quoted = *++name == '"';
    size_t length = strcspn(name += quoted, quoted ? "\"" : "(");
    uint32_t index = names_find(&log->ir_names, name, length);
    if (index != NAME_ABSENT)
        return index + 1;
    Arena *arena = &indexer->module->arena;
    vector_push_in(arena, &log->ir_functions,
                   (IrFunction){.name = arena_string(arena, name, length)});
    names_set(&log->ir_names, vector_last(&log->ir_functions).name, length,
              log->ir_functions.count - 1);
    return log->ir_functions.count;
}

bool note_stage_line(Indexer *indexer, const char *line, off_t offset) {
    StageReader *reader = &indexer->stages;
    const InputOptions *options = &indexer->module->options;
    if (options->llvm_passes != LLVM_ALL_PASSES && (options->llvm || indexer->functions.count))
        return false;
    const char *banner = *line && strchr("#;*", *line) ? strstr(line, BANNER) : NULL;
    if (banner || string_starts_with(line, OPENING)) {
        reader->ends = true;
        end_stage(indexer);
    }
    offset = indexer->spools ? ftello(indexer->log->file) : offset;
    if (banner && *line != '#')
        begin_stage(indexer, banner + strlen(BANNER), offset);
    if (!reader->stage.pass)
        return false;
    bool is_loop = !reader->open && (!strcmp(line, "; Preheader:") || !strcmp(line, "; Loop:"));
    if (is_loop || string_starts_with(line, "define ")) {
        reader->open = reader->latest = is_loop ? reader->latest : function_defined(indexer, line);
        reader->stage.kind = is_loop ? STAGE_LOOP : STAGE_FUNCTION;
        reader->stage.offset = offset;
        reader->stage.line = indexer->line;
    } else if (reader->open && reader->stage.kind == STAGE_FUNCTION && !strcmp(line, "}")) {
        add_stage(indexer, reader->open, STAGE_FUNCTION);
        reader->open = 0;
    } else if (string_starts_with(line, "; ModuleID = ")) {
        reader->module = hash_string(0, line);
        reader->whole = true;
    }
    reader->ends |= string_starts_with(line, "attributes #") || *line == '!';
    return true;
}

void list_ir_functions(Indexer *indexer) {
    Module *module = indexer->module;
    Log *log = indexer->log;
    end_stage(indexer);
    if (module->options.llvm_passes != LLVM_ALL_PASSES && module->functions.count)
        log->ir_functions.count = 0;
    vector_each (const IrFunction, function, &log->ir_functions)
        if (function->stages.count && !has_machine_code(indexer, function->name))
            vector_push(&module->functions,
                        (ModuleFunction){.name = function->name,
                                         .line = function->stages.items->line,
                                         .size = function->stages.items->line_count,
                                         .source = ARENA_NEW(&module->arena, DumpPlaces, 1)});
}

const IrFunction *log_ir_function(const Log *log, const char *name) {
    uint32_t index = names_find(&log->ir_names, name, strlen(name));
    return index < log->ir_functions.count && log->ir_functions.items[index].stages.count
               ? &log->ir_functions.items[index]
               : NULL;
}
