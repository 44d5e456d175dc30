// One dump, as a function of its own. Its body is nearly MIR, so it is tidied and given to that
// reader. What differs: slot indexes may lead a line, and a mask is a list of registers.
#include "engine/llvm/log/log.h"

#include "engine/formats/mir/debug_info.h"
#include "engine/formats/mir/reader.h"
#include "engine/ir/slots.h"
#include "engine/llvm/log/messages.h"

#include <string.h>

// fi#2: size=8, align=8, at location [SP-16]
static void read_frame_object(Dump *dump, const char *line) {
    if (!string_starts_with(line, "fi#") || line[3] == '-')
        return;
    const char *size = strstr(line, "size="), *alignment = strstr(line, "align=");
    FrameObject object = {
        .size = size ? (uint32_t)strtoul(size + strlen("size="), NULL, 10) : 0,
        .alignment = alignment ? (uint32_t)strtoul(alignment + strlen("align="), NULL, 10) : 1};
    vector_push(&dump->objects, object);
    dump->variable_sized |= strstr(line, "variable sized") != NULL;
}

// Blanks it out, so that errors keep their columns.
static uint32_t take_slot_index(char *line) {
    while (*line == ' ' || *line == '\t')
        line++;
    uint32_t index = 0;
    size_t length = 0;
    for (; line[length] >= '0' && line[length] <= '9'; length++)
        index = index * 10 + (uint32_t)(line[length] - '0');
    if (!length || line[length] != 'B')
        return 0;
    memset(line, ' ', length + 1);
    return index + 1;
}

// The compiler's own messages are not indented, as instructions are.
static bool is_diagnostic(const char *line) {
    return *line != ' ' && *line != '\t' && strchr(line, ' ') &&
           (strstr(line, "warning: ") || strstr(line, "remark: ") || strstr(line, "note: ") ||
            is_error_line(line));
}

// A bundle's brace comes after the comment that gives its place in the source.
static void add_body_line(Text *body, char *line) {
    size_t length = strlen(line);
    char *comment = length && line[length - 1] == '{' ? strchr(line, ';') : NULL;
    if (comment) {
        memset(comment, ' ', (size_t)(line + length - 1 - comment));
    }
    text_add_bytes(body, line, is_diagnostic(line) ? 0 : length);
}

// Leaves a line in `body` for each line of the dump.
static bool read_lines(LineReader *lines, const DumpPlace *place, Dump *dump, Text *body) {
    bool in_body = false;
    for (uint32_t count = 0; count + 1 < place->line_count; count++) {
        char *line = log_next_line(lines);
        if (!line)
            return false;
        if (!count) {
            const char *properties = strrchr(line, ':');
            dump->is_ssa = properties && strstr(properties, "IsSSA");
            dump->tracks_liveness = properties && strstr(properties, "TracksLiveness");
            dump->failed_selection = properties && strstr(properties, "FailedISel");
        }
        vector_push(&dump->indexes, take_slot_index(line));
        const char *code = in_body ? "" : line + strspn(line, " \t");
        in_body |= string_starts_with(code, "bb.");
        if (in_body)
            add_body_line(body, line);
        else
            read_frame_object(dump, code);
        text_add_character(body, '\n');
    }
    return true;
}

static bool read_code(Module *module, const Text *body, Dump *dump, Error *error) {
    OWNED Text plain = {0};
    if (((const Log *)module->source)->hides_debug_info) {
        mir_strip_debug_info(&plain, text_string(body));
        body = &plain;
    }
    Reader reader = {.module = module,
                     .function = dump->code,
                     .target = module->target,
                     .error = error,
                     .from_log = true};
    const char *start = text_string(body);
    // MIR may have no block at all, but a dump was indexed because it seemed to have one.
    bool read = start[strspn(start, "\n")]
                    ? read_body(&reader, (Span){start, start + body->length}, dump->first_line)
                    : fail_at(error, (Location){module->file, dump->first_line, 1},
                              "this dump has no block; it should begin with 'bb.0:'");
    if (!read && error->line >= dump->first_line) {
        error->line -= dump->first_line - 1;
        error_quote(error, start);
        error->line += dump->first_line - 1;
    }
    reader_free(&reader);
    return read;
}

bool dump_read(Module *module, const char *name, const DumpPlace *place, Dump *dump, Error *error) {
    Function *code = function_new(name, module->target, &mir_syntax);
    *dump = (Dump){.code = code, .first_line = place->line};
    code->file = module->file;
    code->line = place->line;
    LineReader lines = {.file = ((Log *)module->source)->file};
    OWNED Text section = {0};
    if (place->form == DUMP_TO_REWRITE || place->form == DUMP_REWRITTEN) {
        read_rewriter_section(module, place, dump, &section);
        lines.file = fmemopen(section.bytes, section.length, "r");
    }
    bool read =
        ((lines.file && (section.length || !fseeko(lines.file, place->offset, SEEK_SET)) &&
          read_lines(&lines, place, dump, &dump->text)) ||
         fail_at(error, (Location){module->file, place->line, 0},
                 "this dump is no longer there; has the log changed since it was opened?")) &&
        read_code(module, &dump->text, dump, error);
    if (read) {
        mir_read_listed_masks(code);
        slots_spread(code);
    }
    if (section.length && lines.file)
        (void)fclose(lines.file);
    free(lines.line);
    return read;
}

DebugLines log_read_section(const Module *module, off_t offset, bool past_dump, Arena *arena) {
    DebugLines section = {0};
    LineReader lines = {.file = ((const Log *)module->source)->file};
    bool found = !fseeko(lines.file, offset, SEEK_SET);
    for (const char *line; found && (line = log_next_line(&lines));) {
        line += strspn(line, " \t");
        if (section.count && !past_dump &&
            (string_starts_with(line, SECTION) || string_starts_with(line, OPENING) ||
             strstr(line, BANNER)))
            break;
        past_dump &= !string_starts_with(line, CLOSING);
        vector_push(&section, arena_string(arena, line, strlen(line)));
    }
    free(lines.line);
    return section;
}

bool dump_read_instruction(Module *module, const char *text, Dump *dump, Error *error) {
    *dump = (Dump){.code = function_new("", module->target, &mir_syntax), .first_line = 1};
    OWNED Text body = {0};
    OWNED Numbers named = {0};
    for (const char *at = text; (at = strstr(at, "%bb.")); at++) {
        uint32_t number = (uint32_t)strtoul(at + strlen("%bb."), NULL, 10);
        if (!numbers_contain(&named, number))
            text_format(&body, "bb.%u:\n", number);
        vector_push(&named, number);
    }
    text_add(&body, named.count ? "" : "bb.0:\n");
    OWNED Text line = {0};
    for (const char *at = text; *at; at += *at == '\n') {
        text_truncate(&line, 0);
        text_format(&line, "  %.*s", (int)strcspn(at, "\n"), at);
        add_body_line(&body, line.bytes);
        text_add_character(&body, '\n');
        at += strcspn(at, "\n");
    }
    if (!read_code(module, &body, dump, error))
        return false;
    mir_read_listed_masks(dump->code);
    return true;
}

void log_read_debug_info(SourceMap *map, const Module *module, uint32_t index, Function *function) {
    const Log *log = module->source;
    const DumpPlace *first = ((const DumpPlaces *)module->functions.items[index].source)->items;
    // Where IR comes first, the map is filled in once there is machine code.
    if (log_ir_function(log, module->functions.items[index].name)) {
        function->observed->source = map;
        return;
    }
    LineReader lines = {.file = log->file};
    OWNED Text text = {0};
    bool found = !fseeko(lines.file, first->offset, SEEK_SET);
    char *line;
    for (uint32_t left = first->line_count; found && left && (line = log_next_line(&lines));
         left--) {
        take_slot_index(line);
        text_format(&text, "%s\n", line);
    }
    mir_read_dump_debug_info(map, text_string(&text), function);
    log_place_sources(map, log);
    function->observed->source = map;
    free(lines.line);
}

void log_place_sources(SourceMap *map, const Log *log) {
    vector_each (SourceLine, source, &map->lines) {
        uint32_t known = names_find(&log->sources, source->file, strlen(source->file));
        if (known != NAME_ABSENT && *log->paths.items[known])
            source->file = log->paths.items[known];
    }
}

void dump_free(Dump *dump) {
    function_free(dump->untouched);
    function_free(dump->code);
    text_free(&dump->text);
    vector_free(&dump->indexes);
    vector_free(&dump->objects);
    *dump = (Dump){0};
}
