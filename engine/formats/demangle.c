#include "engine/formats/demangle.h"

#include "engine/base/process.h"

#include <ctype.h>
#include <string.h>

enum { OLDEST_LLVM = 14, NEWEST_LLVM = 40 };

static bool continues_symbol(char character) {
    return isalnum((unsigned char)character) || (character && strchr("_$.", character));
}

void symbols_add(Symbols *symbols, const char *name, size_t length) {
    bool mangled = length > 2 && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
    for (size_t index = 0; mangled && index < length; index++)
        mangled = continues_symbol(name[index]);
    if (!mangled || names_find(&symbols->numbers, name, length) != NAME_ABSENT)
        return;
    const char *kept = arena_string(&symbols->arena, name, length);
    names_set(&symbols->numbers, kept, length, symbols->list.count);
    vector_push(&symbols->list, (MangledName){.name = kept});
}

const char *next_mentioned(const char **text, size_t *length) {
    const char *name = strchr(*text, '@');
    if (!name)
        return NULL;
    name += name[1] == '"' ? 2 : 1;
    for (*length = 0; continues_symbol(name[*length]);)
        ++*length;
    *text = name + *length;
    return name;
}

void symbols_add_mentioned(Symbols *symbols, const char *text) {
    size_t length;
    for (const char *name; (name = next_mentioned(&text, &length));)
        symbols_add(symbols, name, length);
}

// GNU's comes first, since LLVM's leaves the escapes in older Rust names.
static bool find_demangler(Text *program) {
    text_add(program, program_exists("c++filt") ? "c++filt" : "llvm-cxxfilt");
    for (int version = NEWEST_LLVM; !program_exists(program->bytes); version--) {
        if (version < OLDEST_LLVM)
            return false;
        text_truncate(program, 0);
        text_format(program, "llvm-cxxfilt-%d", version);
    }
    return true;
}

static void take_answers(Symbols *symbols, const char *lines) {
    vector_each (MangledName, symbol, &symbols->list) {
        size_t length = strcspn(lines, "\n");
        if (!lines[length])
            return;
        if (length && names_find(&symbols->numbers, lines, length) == NAME_ABSENT)
            symbol->demangled = arena_string(&symbols->arena, lines, length);
        lines += length + 1;
    }
}

void symbols_demangle(Symbols *symbols, const Progress *progress) {
    OWNED Text program = {0}, names = {0};
    vector_each (MangledName, symbol, &symbols->list)
        text_format(&names, "%s\n", symbol->name);
    Process demangler = {.input = names.bytes, .input_length = names.length};
    Error ignored; // a cancelled run is noticed by the next thing to report progress
    if (names.length && find_demangler(&program)) {
        vector_push(&demangler.arguments, program.bytes);
        if (process_run(&demangler, "demangling names", progress, &ignored) && !demangler.status)
            take_answers(symbols, text_string(&demangler.output));
    }
    process_free(&demangler);
}

void symbols_free(Symbols *symbols) {
    vector_free(&symbols->list);
    names_free(&symbols->numbers);
    arena_free(&symbols->arena);
}

const char *symbols_readable(const Symbols *symbols, const char *name) {
    uint32_t number = names_find(&symbols->numbers, name, strlen(name));
    const char *demangled = number == NAME_ABSENT ? NULL : symbols->list.items[number].demangled;
    return demangled ? demangled : name;
}

static bool is_hash(const char *rest) {
    return string_starts_with(rest, "::h") && strlen(rest) == 19 &&
           strspn(rest + 3, "0123456789abcdef") == 16;
}

bool abbreviates_demangled(const char *typed, const char *demangled, bool unqualified) {
    size_t length = strlen(typed), before_parameters = strcspn(demangled, "(");
    for (const char *at = demangled; length && (at = strstr(at, typed)); at++) {
        bool starts = at == demangled || ((at[-1] == ' ' || (unqualified && at[-1] == ':')) &&
                                          at < demangled + before_parameters);
        if (starts && (!at[length] || at[length] == '(' || is_hash(at + length)))
            return true;
    }
    return false;
}
