#include "engine/formats/source_map.h"

#include "engine/base/bits.h"
#include "engine/base/file.h"
#include "engine/base/utf8.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 64 << 20, LONGEST_LINE = 400 };

static bool is_named_like_source(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension &&
           words_contain(".c .h .i .cc .cpp .cxx .c++ .hh .hpp .hxx .ii .inc .def .rs", extension);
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

void source_text_read(SourceText *source, const Module *module, const char *path) {
    OWNED Text placed = {0};
    if (module->directory && *path != '/')
        text_format(&placed, "%s/", module->directory);
    text_add(&placed, path);
    if (read_source(module, text_string(&placed), &source->text))
        for (const char *at = text_string(&source->text); *at; at += *at == '\n') {
            vector_push(&source->starts, (uint32_t)(at - source->text.bytes));
            at += strcspn(at, "\n");
        }
}

const char *source_text_line(const SourceText *source, uint32_t number) {
    return number && number <= source->starts.count
               ? source->text.bytes + source->starts.items[number - 1]
               : NULL;
}

void source_text_free(SourceText *source) {
    text_free(&source->text);
    vector_free(&source->starts);
}

static const char *keep_line(SourceMap *map, const char *line) {
    line += strspn(line, " ");
    size_t length = utf8_cut(line, MINIMUM(strcspn(line, "\n"), LONGEST_LINE));
    char *kept = arena_string(&map->arena, line, length);
    for (char *tab = kept; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return kept;
}

static void quote_file(SourceMap *map, const Module *module, const char *file, Bits *done) {
    SourceText source = {0};
    source_text_read(&source, module, file);
    vector_each (SourceLine, line, &map->lines) {
        if (strcmp(line->file, file) != 0)
            continue;
        bits_add(done, (uint32_t)(line - map->lines.items));
        if (source_text_line(&source, line->number))
            line->text = keep_line(map, source_text_line(&source, line->number));
    }
    source_text_free(&source);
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
    map->module = module;
}

void source_map_quote(SourceMap *map) {
    OWNED Bits done = {0};
    for (uint32_t line = 0; line < map->lines.count; line++)
        if (!bits_has(&done, line))
            quote_file(map, map->module, map->lines.items[line].file, &done);
}

void source_map_free(SourceMap *map) {
    vector_free(&map->lines, &map->places, &map->variables, &map->symbols, &map->placed);
    names_free(&map->line_numbers);
    arena_free(&map->arena);
}
