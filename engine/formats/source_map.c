#include "engine/formats/source_map.h"

#include "engine/base/bits.h"
#include "engine/base/file.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 64 << 20, LONGEST_LINE = 400 };

static bool is_named_like_source(const char *path) {
    const char *extension = strrchr(path, '.');
    OWNED Text spaced = {0};
    text_format(&spaced, "%s ", extension ? extension : "none");
    return strstr(".c .h .i .cc .cpp .cxx .c++ .hh .hpp .hxx .ii .inc .def .rs ", spaced.bytes);
}

// MIR or IR from elsewhere may name any file, or one that has been edited since.
static bool read_source(const Module *module, const char *path, Text *text) {
    struct stat status;
    Error ignored;
    const char *slash = strrchr(path, '/');
    if (module->piped_source && !strcmp(slash ? slash + 1 : path, "<stdin>")) {
        text_add(text, module->piped_source);
        return true;
    }
    return !stat(path, &status) && S_ISREG(status.st_mode) && status.st_size <= LARGEST_SOURCE &&
           status.st_mtime <= module->compiled_at &&
           (module->from_source || is_named_like_source(path)) && file_read(path, text, &ignored) &&
           text_normalise(text, path, &ignored);
}

static const char *keep_line(SourceMap *map, const char *line) {
    line += strspn(line, " ");
    size_t length = strcspn(line, "\n");
    if (length > LONGEST_LINE)
        for (length = LONGEST_LINE; (line[length] & 0xC0) == 0x80 && length;)
            length--;
    char *kept = arena_string(&map->arena, line, length);
    for (char *tab = kept; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return kept;
}

static void quote_file(SourceMap *map, const Module *module, const char *file, Bits *done) {
    OWNED Text text = {0};
    OWNED Numbers starts = {0};
    if (read_source(module, file, &text))
        for (const char *at = text_string(&text); *at; at += *at == '\n') {
            vector_push(&starts, (uint32_t)(at - text.bytes));
            at += strcspn(at, "\n");
        }
    vector_each (SourceLine, line, &map->lines) {
        if (strcmp(line->file, file) != 0)
            continue;
        bits_add(done, (uint32_t)(line - map->lines.items));
        if (line->number <= starts.count)
            line->text = keep_line(map, text.bytes + starts.items[line->number - 1]);
    }
}

static void list_symbols(SourceMap *map, const Module *module, Function *function) {
    Symbols used = {0};
    symbols_add(&used, function->name, strlen(function->name));
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand->text)
                symbols_add_mentioned(&used, operand->text);
    vector_each (MangledName, symbol, &used.list) {
        const char *demangled = symbols_readable(&module->symbols, symbol->name);
        if (demangled != symbol->name)
            vector_push(&map->symbols,
                        (MangledName){arena_string(&map->arena, symbol->name, strlen(symbol->name)),
                                      demangled});
    }
    symbols_free(&used);
}

void source_map_read(SourceMap *map, const Module *module, uint32_t index, Function *function) {
    if (module->symbols.list.count)
        list_symbols(map, module, function);
    if (module->read_debug_info)
        module->read_debug_info(map, module, index, function);
    OWNED Bits done = {0};
    for (uint32_t line = 0; line < map->lines.count; line++)
        if (!bits_has(&done, line))
            quote_file(map, module, map->lines.items[line].file, &done);
}

void source_map_free(SourceMap *map) {
    vector_free(&map->lines, &map->places, &map->variables, &map->symbols);
    arena_free(&map->arena);
}
