#include "engine/llvm/llvm_tools.h"

#include "engine/formats/run_lines.h"

#include <string.h>

enum { OLDEST_VERSION = 14, NEWEST_IMAGINED = 60 };

#define HOW_TO_NAME "or name the programs in PASSWALK_CLANG and PASSWALK_LLC"

// The word after `label` in what `program --version` prints, or NULL.
static const char *ask(LlvmTools *tools, const char *program, const char *label) {
    Process process = {0};
    vector_push(&process.arguments, program);
    vector_push(&process.arguments, "--version");
    Error ignored; // a cancelled run is noticed by the next thing to report progress
    process_run(&process, "looking for LLVM", tools->progress, &ignored);
    const char *word = strstr(text_string(&process.output), label);
    if (word) {
        word += strlen(label);
        word = arena_string(&tools->arena, word, strcspn(word, " \r\n"));
    }
    process_free(&process);
    return word;
}

// The major version; 0 if there is no such program, or it does not say.
static long version_of(LlvmTools *tools, const char *program) {
    const char *version = program_exists(program) ? ask(tools, program, "version ") : NULL;
    return version ? strtol(version, NULL, 10) : 0;
}

// NAME-VERSION, in the folder that is the first `folder_length` bytes of `folder`, or else on PATH.
static const char *find_numbered(LlvmTools *tools, const char *folder, int folder_length,
                                 const char *name, long version) {
    const char *program =
        arena_format(&tools->arena, "%.*s%s-%ld", folder_length, folder, name, version);
    return program_exists(program) ? program : NULL;
}

// The program called `name` of the same version as `partner`: beside it, or else on PATH.
static const char *find_partner(LlvmTools *tools, const char *partner, long version,
                                const char *name) {
    const char *slash = strrchr(partner, '/');
    for (int length = slash ? (int)(slash + 1 - partner) : 0;; length = 0) {
        const char *numbered = find_numbered(tools, partner, length, name, version);
        if (numbered)
            return numbered;
        const char *plain = arena_format(&tools->arena, "%.*s%s", length, partner, name);
        if (version_of(tools, plain) == version)
            return plain;
        if (!length)
            return NULL;
    }
}

static bool match(LlvmTools *tools, const char *given, const char *name, const char **found,
                  Error *error) {
    long version = tools->version = version_of(tools, given);
    if (!version)
        return fail(error,
                    "%s does not tell its version, so no %s can be matched to it; name both "
                    "in PASSWALK_CLANG and PASSWALK_LLC",
                    given, name);
    *found = find_partner(tools, given, version, name);
    return *found ||
           fail(error,
                "there is no %s %ld to go with %s; install it (apt install %s-%ld), " HOW_TO_NAME,
                name, version, given, strcmp(name, "llc") ? "clang" : "llvm", version);
}

static bool find_newest(LlvmTools *tools, bool needs_clang, Error *error) {
    long plain_llc = version_of(tools, "llc");
    long plain_clang = -1; // not asked yet
    for (long version = NEWEST_IMAGINED; version >= OLDEST_VERSION; version--) {
        tools->llc = version == plain_llc ? "llc" : find_numbered(tools, "", 0, "llc", version);
        if (!tools->llc)
            continue;
        tools->version = version;
        tools->clang = find_numbered(tools, "", 0, "clang", version);
        if (tools->clang || !needs_clang)
            return true;
        if (plain_clang < 0)
            plain_clang = version_of(tools, "clang");
        if (plain_clang == version) {
            tools->clang = "clang";
            return true;
        }
    }
    if (!needs_clang)
        return fail(error,
                    "reading LLVM IR needs llc, version %d or later; install it "
                    "(apt install llvm), or name it in PASSWALK_LLC",
                    OLDEST_VERSION);
    return fail(error,
                "reading C or C++ needs clang and llc of one version, %d or later; install "
                "them (apt install clang llvm), " HOW_TO_NAME,
                OLDEST_VERSION);
}

static bool check_named(const char *program, const char *variable, Error *error) {
    return !program || program_exists(program) ||
           fail(error, "there is no program '%s'; install it, or change %s", program, variable);
}

static bool find(LlvmTools *tools, bool needs_clang, Error *error) {
    if (tools->llc)
        return tools->clang || !needs_clang ||
               match(tools, tools->llc, "clang", &tools->clang, error);
    if (tools->clang)
        return match(tools, tools->clang, "llc", &tools->llc, error);
    return find_newest(tools, needs_clang, error);
}

bool llvm_tools_find(LlvmTools *tools, bool needs_clang, Error *error) {
    if (!needs_clang && tools->llc)
        tools->clang = NULL;
    if (!check_named(tools->clang, "PASSWALK_CLANG", error) ||
        !check_named(tools->llc, "PASSWALK_LLC", error))
        return false;
    bool found = find(tools, needs_clang, error);
    return progress_continue(tools->progress, "looking for LLVM", 0, 0) ? found
                                                                        : fail_cancelled(error);
}

long llvm_tools_version(LlvmTools *tools, const char *program) {
    return tools->version ? tools->version : version_of(tools, program);
}

bool llvm_tools_are_one_build(const LlvmTools *tools) {
    OWNED Text clang = program_path(tools->clang), llc = program_path(tools->llc);
    OWNED char *first = realpath(text_string(&clang), NULL);
    OWNED char *second = realpath(text_string(&llc), NULL);
    size_t length = first ? (size_t)(strrchr(first, '/') + 1 - first) : 0;
    return first && second && !strncmp(first, second, length) && !strchr(second + length, '/');
}

const char *llvm_tools_extractor(LlvmTools *tools) {
    long version = llvm_tools_version(tools, tools->llc);
    return version ? find_partner(tools, tools->llc, version, "llvm-extract") : NULL;
}

const char *llvm_tools_default_triple(LlvmTools *tools) {
    return ask(tools, tools->llc, "Default target: ");
}

bool llc_flags_set(const char *const *flags, uint32_t count, const char *flag) {
    const char *name = flag + strspn(flag, "-");
    size_t length = *name == 'O' ? 1 : strcspn(name, "=");
    for (uint32_t index = 0; index < count && !llc_flag_value(flag, "mattr"); index++)
        if (*flags[index] == '-' &&
            !strncmp(flags[index] + strspn(flags[index], "-"), name, length))
            return true;
    return false;
}
