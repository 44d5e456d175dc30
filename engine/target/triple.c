// The built-in descriptions, and the triples that each stands for.
#include "engine/target/triple.h"

#include "engine/base/embedded.h"
#include "engine/target/target.h"

#include <string.h>

typedef struct BuiltIn {
    const char *name, *path;
    const char *architectures[4]; // how a triple may begin
} BuiltIn;

static const BuiltIn built_in[] = {
    {"x86-64", "engine/target/x86-64.target", {"x86-64", "x86_64", "x86_64h", "amd64"}},
    {"aarch64", "engine/target/aarch64.target", {"aarch64", "arm64", "arm64e", "arm64ec"}},
    {"riscv64", "engine/target/riscv64.target", {"riscv64"}},
};

// Sets `system` to what follows the architecture: nothing, or a dash and more.
static const BuiltIn *find_built_in(const char *triple, const char **system) {
    for (const BuiltIn *row = built_in; row < built_in + COUNT_OF(built_in); row++)
        for (size_t alias = 0; alias < COUNT_OF(row->architectures); alias++) {
            const char *architecture = row->architectures[alias];
            if (!architecture || !string_starts_with(triple, architecture))
                continue;
            *system = triple + strlen(architecture);
            if (!**system || **system == '-')
                return row;
        }
    return NULL;
}

bool target_same_architecture(const char *triple, const char *other) {
    const char *system;
    const BuiltIn *row = find_built_in(triple, &system);
    size_t length = strcspn(triple, "-");
    return row ? row == find_built_in(other, &system)
               : length == strcspn(other, "-") && !strncmp(triple, other, length);
}

bool target_is_built_in(const char *name) {
    const char *system;
    return find_built_in(name, &system);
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
    const EmbeddedFile *file = embedded_find(row->path);
    Error error;
    Target *target = target_parse(file->path, file->text, &error);
    // passwalk's own name for a target need not be one that clang knows.
    const char *architecture =
        string_starts_with(name_or_triple, "x86-64") ? "x86_64" : name_or_triple;
    if (!*system)
        system =
            !strcmp(architecture, "arm64ec") ? "-pc-windows-msvc" : strchr(target->triple, '-');
    target->triple = arena_format(&target->arena, "%.*s%s", (int)strcspn(architecture, "-"),
                                  architecture, system);
    return target;
}

const char *target_built_in_name(uint32_t index) {
    return index < COUNT_OF(built_in) ? built_in[index].name : NULL;
}
