// The built-in descriptions, and the triples that each stands for.
#include "engine/target/triple.h"

#include "engine/base/embedded.h"
#include "engine/base/text.h"
#include "engine/target/target.h"

#include <ctype.h>
#include <string.h>

typedef struct BuiltIn {
    const char *name, *path;
    const char *triple; // what the name stands for
} BuiltIn;

static const BuiltIn built_in[] = {
    {"x86-64", "engine/target/x86-64.target", "x86_64-unknown-linux-gnu"},
    {"aarch64", "engine/target/aarch64.target", "aarch64-unknown-linux-gnu"},
    {"riscv64", "engine/target/riscv64.target", "riscv64-unknown-linux-gnu"},
    {"i386", "engine/target/i386.target", "i686-unknown-linux-gnu"},
    {"arm", "engine/target/arm.target", "armv7-unknown-linux-gnueabihf"},
    {"thumb2", "engine/target/arm.target", "thumbv7-unknown-linux-gnueabihf"},
    {"thumb1", "engine/target/arm.target", "thumbv6m-unknown-none-eabi"},
    {"riscv32", "engine/target/riscv32.target", "riscv32-unknown-linux-gnu"},
    {"amdgpu", "engine/target/amdgpu.target", "amdgcn-amd-amdhsa"},
};

static const char *text_of(const BuiltIn *row) {
    return embedded_find(row->path)->text;
}

// The `architectures` line and then the `clues` lines stand near the top of a description.
static const char *architectures_of(const BuiltIn *row) {
    return strstr(text_of(row), "\narchitectures ") + strlen("\narchitectures");
}

// Whether the line goes on with the word, among others that each follow a space.
static bool line_has(const char *line, const char *word, size_t length) {
    for (size_t size; *line++ == ' '; line += size)
        if ((size = strcspn(line, " \n")) == length && !strncmp(line, word, length))
            return true;
    return false;
}

// Sets `system` to what follows the name or the architecture: nothing, or a dash and more.
static const BuiltIn *find_built_in(const char *triple, const char **system) {
    for (const BuiltIn *row = built_in; row < built_in + COUNT_OF(built_in); row++) {
        *system = string_starts_with(triple, row->name) ? triple + strlen(row->name) : NULL;
        if (*system && (!**system || **system == '-'))
            return row;
        *system = triple + strcspn(triple, "-");
        if (line_has(architectures_of(row), triple, (size_t)(*system - triple)))
            return row;
    }
    return NULL;
}

const char *target_built_in_text(const char *name) {
    const char *system;
    const BuiltIn *row = find_built_in(name, &system);
    return row ? text_of(row) : NULL;
}

bool target_same_architecture(const char *triple, const char *other) {
    const char *text = target_built_in_text(triple);
    size_t length = strcspn(triple, "-");
    return text ? text == target_built_in_text(other)
                : length == strcspn(other, "-") && !strncmp(triple, other, length);
}

bool target_is_built_in(const char *name) {
    return target_built_in_text(name);
}

bool target_is_triple(const char *name) {
    const char *system;
    return name && find_built_in(name, &system) && *system;
}

Target *target_built_in(const char *name_or_triple) {
    const char *system;
    const BuiltIn *row = find_built_in(name_or_triple, &system);
    if (!row)
        return NULL;
    Error error;
    Target *target = target_parse(row->path, text_of(row), &error);
    // passwalk's own name for a target need not be one that clang knows.
    bool is_architecture =
        line_has(architectures_of(row), name_or_triple, (size_t)(system - name_or_triple));
    const char *architecture =
        is_architecture && strcmp(name_or_triple, row->name) != 0 ? name_or_triple : row->triple;
    if (!*system)
        system = !strcmp(architecture, "arm64ec") ? "-pc-windows-msvc" : strchr(row->triple, '-');
    target->triple = arena_format(&target->arena, "%.*s%s", (int)strcspn(architecture, "-"),
                                  architecture, system);
    return target;
}

const char *target_built_in_name(uint32_t index) {
    return index < COUNT_OF(built_in) ? built_in[index].name : NULL;
}

static bool has_clue(const char *code, const char *clues) {
    while (*code) {
        size_t length = 0;
        while (isalnum((unsigned char)code[length]) || code[length] == '_')
            length++;
        if (length > 2 && !isdigit((unsigned char)*code) && line_has(clues, code, length))
            return true;
        code += length ? length : 1;
    }
    return false;
}

const char *target_given_away(const char *code) {
    for (const BuiltIn *row = built_in; row < built_in + COUNT_OF(built_in); row++)
        for (const char *line = strchr(architectures_of(row), '\n');
             string_starts_with(line, "\nclues "); line = strchr(line + 1, '\n')) {
            const char *name = line + strlen("\nclues ");
            size_t length = strcspn(name, " ");
            if (string_is(row->name, name, length) && has_clue(code, name + length))
                return row->name;
        }
    return NULL;
}
