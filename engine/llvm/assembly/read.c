#include "engine/llvm/assembly/assembly.h"

#include <ctype.h>

#define BEGIN " -- Begin function "
#define END " -- End function"

typedef struct NumberedFile {
    uint32_t number;
    const char *path;
} NumberedFile;

typedef struct AssemblyReader {
    Arena *arena;
    const char *mark; // what begins a comment
    VECTOR(NumberedFile) files;
    AssemblyLine next; // has the block and the place in force
} AssemblyReader;

Span assembly_next_function(const char **assembly) {
    const char *name = strstr(*assembly, BEGIN);
    if (!name)
        return (Span){0};
    name += strlen(BEGIN);
    *assembly = name + strcspn(name, "\n");
    return (Span){name, *assembly};
}

Span assembly_of_function(const char *assembly, const char *name) {
    const char *rest = assembly;
    Span found;
    name += *name == '\1'; // LLVM's mark on a name that is to be left as it is
    while ((found = assembly_next_function(&rest)).start &&
           !string_is(name, found.start, span_length(found)))
        continue;
    const char *end = strstr(rest, END);
    if (!found.start || !end)
        return (Span){0};
    while (found.start > assembly && found.start[-1] != '\n')
        found.start--;
    end += strcspn(end, "\n");
    return (Span){found.start, end + (*end == '\n')};
}

// Adds the string that starts at the quote, and returns what follows it.
static const char *read_string(Text *text, const char *at) {
    for (at++; *at && !strchr("\"\n", *at); at++) {
        bool octal = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        if (octal)
            text_add_character(text, (char)((at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7)));
        else
            text_add_character(text, at[*at == '\\' && at[1]]);
        at += octal ? 3 : *at == '\\' && at[1];
    }
    return at + (*at == '"');
}

// .file number ["folder"] "name"
static void read_files(AssemblyReader *reader, const char *assembly) {
    for (const char *at = assembly; (at = strstr(at, "\t.file\t"));) {
        at += strlen("\t.file\t");
        char *rest;
        uint32_t number = (uint32_t)strtoul(at, &rest, 10);
        if (rest == at || !string_starts_with(rest, " \""))
            continue;
        Text path = {0};
        at = read_string(&path, rest + 1);
        if (string_starts_with(at, " \"")) {
            if (at[2] == '/' || !strcmp(text_string(&path), "."))
                text_truncate(&path, 0);
            text_add(&path, path.length ? "/" : "");
            at = read_string(&path, at + 1);
        }
        vector_push(&reader->files, (NumberedFile){number, text_keep(&path, reader->arena)});
    }
}

// .loc file line column
static void read_place(AssemblyReader *reader, const char *numbers) {
    char *rest;
    unsigned long number = strtoul(numbers, &rest, 10);
    AssemblyLine *next = &reader->next;
    next->file = NULL;
    vector_each (const NumberedFile, file, &reader->files)
        next->file = file->number == number ? file->path : next->file;
    next->line = next->file ? (uint32_t)strtoul(rest, &rest, 10) : 0;
    next->column = (uint32_t)strtoul(rest, NULL, 10);
}

static const char *keep_words(Arena *arena, Span span) {
    Text words = {0};
    for (const char *at = span.start; at < span.end; at++) {
        if (isspace((unsigned char)*at))
            continue;
        if (words.length && isspace((unsigned char)at[-1]))
            text_add_character(&words, ' ');
        text_add_character(&words, *at);
    }
    return text_keep(&words, arena);
}

static const char *find_comment(const AssemblyReader *reader, Span line) {
    const char *at = line.start;
    while (at < line.end && !(string_starts_with(at, reader->mark) &&
                              (at == line.start || isspace((unsigned char)at[-1]))))
        at++;
    return at;
}

// ".LBB0_7:", or the comment "%bb.7:" for a block that nothing jumps to.
static uint32_t block_named(const char *label) {
    const char *at = label + strspn(label, ".L$");
    if (string_starts_with(label, "%bb."))
        return (uint32_t)strtoul(label + strlen("%bb."), NULL, 10);
    if (!string_starts_with(at, "BB"))
        return NO_BLOCK_NUMBER;
    at += 2 + strspn(at + 2, "0123456789");
    return *at == '_' ? (uint32_t)strtoul(at + 1, NULL, 10) : NO_BLOCK_NUMBER;
}

// False once the code has ended, and its tables follow.
static bool read_line(AssemblyReader *reader, Span span, AssemblyLines *lines) {
    const char *mark = find_comment(reader, span);
    AssemblyLine line = reader->next;
    line.text = keep_words(reader->arena, (Span){span.start, mark});
    line.comment = mark < span.end
                       ? keep_words(reader->arena, (Span){mark + strlen(reader->mark), span.end})
                       : "";
    if (!*line.text && string_starts_with(line.comment, "%bb.")) {
        const char *more = strstr(line.comment, reader->mark);
        line.text = arena_string(reader->arena, line.comment, strcspn(line.comment, " "));
        line.comment =
            more ? more + strlen(reader->mark) + (more[strlen(reader->mark)] == ' ') : "";
    }
    line.is_label = *line.text && line.text[strlen(line.text) - 1] == ':';
    if (line.is_label && block_named(line.text) != NO_BLOCK_NUMBER)
        line.block = reader->next.block = block_named(line.text);
    if (string_starts_with(line.text, ".loc "))
        read_place(reader, line.text + strlen(".loc "));
    const char *name = line.text + strspn(line.text, ".L$");
    if (line.is_label && string_starts_with(name, "func_end"))
        return false;
    line.line = line.is_label ? 0 : line.line;
    if (line.block != NO_BLOCK_NUMBER &&
        (line.is_label ? !string_starts_with(name, "tmp") : *line.text && *line.text != '.'))
        vector_push(lines, line);
    return true;
}

void assembly_read(AssemblyLines *lines, Arena *arena, const char *assembly, const char *name) {
    Span code = assembly_of_function(assembly, name);
    const char *end = code.start ? strstr(code.start, BEGIN) : NULL, *mark = end;
    while (mark > code.start && !isspace((unsigned char)mark[-1]))
        mark--;
    if (mark == end)
        return;
    AssemblyReader reader = {.arena = arena,
                             .mark = arena_string(arena, mark, (size_t)(end - mark)),
                             .next.block = NO_BLOCK_NUMBER};
    read_files(&reader, assembly);
    each_line (line, code)
        if (!read_line(&reader, line, lines))
            break;
    vector_free(&reader.files);
}
