#include "tui/session/variants.h"

#include "engine/base/process.h"
#include "engine/driver/project.h"
#include "engine/llvm/log/log.h"
#include "tui/session/input.h"

typedef struct CompileVariant {
    InputOptions input;
    PassOptions passes;
    Strings llc_flags, clang_flags; // in the arena
    Arena *arena;
} CompileVariant;

bool is_variant(const Scene *scene, const char *words) {
    size_t length = strcspn(words, " \t");
    if (length && words_contain_bytes("llvm --llvm passwalk --", words, length))
        return true;
    OWNED Text name = {0};
    const char *start = words + strspn(words, "-");
    text_add_bytes(&name, start, strcspn(start, " \t="));
    const OptionRow *row = option_named(text_string(&name));
    bool under_llvm =
        scene->trace ? scene->trace->heading.observed : scene->workspace->options->input.llvm;
    return under_llvm && ((*words == '-' && name.length && !(row && row->scope == OF_RUN)) ||
                          string_is("plain", words, length));
}

// llc takes most of its flags only once, so a later one replaces an earlier.
static void add_llc_flag(CompileVariant *variant, const char *flag) {
    size_t length = string_starts_with(flag, "-O") ? 2 : strcspn(flag, "=") + 1;
    Strings *flags = &variant->llc_flags;
    for (uint32_t index = flags->count; index-- && !string_starts_with(flag, "-mattr");)
        if (!strncmp(flags->items[index], flag, length))
            vector_remove(flags, index);
    vector_push_in(variant->arena, flags, flag);
}

static void start_flags(CompileVariant *variant, const InputOptions *from) {
    variant->llc_flags.count = variant->clang_flags.count = 0;
    for (uint32_t index = 0; index < from->llc_flag_count; index++)
        vector_push_in(variant->arena, &variant->llc_flags, from->llc_flags[index]);
    for (uint32_t index = 0; index < from->clang_flag_count; index++)
        vector_push_in(variant->arena, &variant->clang_flags, from->clang_flags[index]);
}

// The options of one allocator mean nothing to the other.
static void choose_allocator(CompileVariant *variant, bool llvm) {
    if (variant->input.llvm == llvm)
        return;
    variant->input.llvm = llvm;
    variant->input.llvm_passes = LLVM_MACHINE_PASSES;
    variant->passes = (PassOptions){.no_check = variant->passes.no_check};
}

static bool take_word(CompileVariant *variant, const char *word, const InputOptions *plain,
                      Error *error) {
    uint32_t version;
    if (words_contain("llvm --llvm passwalk", word)) {
        choose_allocator(variant, *word != 'p');
    } else if (!strcmp(word, "plain")) {
        start_flags(variant, plain);
    } else if (*word == '-') {
        add_llc_flag(variant, word);
    } else if (parse_number(word, &version)) {
        variant->input.clang = NULL;
        variant->input.llc = arena_format(variant->arena, "llc-%u", version);
        return program_exists(variant->input.llc) ||
               fail(error, "there is no %s; install it (apt install clang-%u llvm-%u)",
                    variant->input.llc, version, version);
    } else {
        return fail_usage(
            error, "'%s' is no version or flag; write as in `llvm 19 -regalloc=basic -- -Os`",
            word);
    }
    return true;
}

static bool is_compiled(const Module *module) {
    return module && (module_is_project(module) || module->from_source || module->llc.length ||
                      module->assembly.length);
}

// Starts from how the module was compiled, and the passes that the variant has already.
static bool read_variant(CompileVariant *variant, const Workspace *workspace, const Module *module,
                         const char *path, const char *text, Error *error) {
    if (!is_compiled(module) || !strcmp(path, "-"))
        return fail_usage(error, "that compiles the source again, so it needs an open file of C, "
                                 "C++, Rust or LLVM IR");
    InputOptions *input = &variant->input;
    *input = module->options;
    start_flags(variant, input);
    OWNED Strings words = split_words(text, " \t");
    bool for_clang = false;
    each_item (const char *, word, &words) {
        const char *kept = arena_format(variant->arena, "%s", word);
        if (for_clang && !module->from_source && !module_is_project(module))
            return fail_usage(
                error, "what follows -- is for clang or rustc, but %s is not their source", path);
        if (for_clang)
            vector_push_in(variant->arena, &variant->clang_flags, kept);
        else if (!strcmp(word, "--"))
            for_clang = true;
        else if (!take_word(variant, kept, &workspace->options->input, error))
            return false;
    }
    input->llc_flags = variant->llc_flags.items;
    input->llc_flag_count = variant->llc_flags.count;
    input->clang_flags = variant->clang_flags.items;
    input->clang_flag_count = variant->clang_flags.count;
    return true;
}

// How it differs from the command line.
static const char *name_variant(const CompileVariant *variant, const InputOptions *plain) {
    Text name = {0};
    text_add(&name, variant->input.llvm ? "llvm" : "passwalk");
    if (variant->input.llc != plain->llc)
        text_format(&name, " %s", variant->input.llc + strlen("llc-"));
    each_item (const char *, flag, &variant->llc_flags) {
        bool given = false;
        for (uint32_t index = 0; index < plain->llc_flag_count; index++)
            given |= flag == plain->llc_flags[index];
        if (!given)
            text_format(&name, " %s", flag);
    }
    for (uint32_t index = plain->clang_flag_count; index < variant->clang_flags.count; index++)
        text_format(&name, "%s %s", index == plain->clang_flag_count ? " --" : "",
                    variant->clang_flags.items[index]);
    return text_keep(&name, variant->arena);
}

bool session_add_variant(Session *session, const char *words, Error *error) {
    Workspace *workspace = &session->workspace;
    const SessionRun *shown = &workspace->runs.items[session->scene.shown_run];
    const char *path =
        arena_format(&workspace->arena, "%s", shown->file ? shown->file : workspace->file);
    CompileVariant variant = {.passes = shown->options, .arena = &workspace->arena};
    variant.passes.override_count = 0;
    if (!read_variant(&variant, workspace, scene_run_module(&session->scene), path, words, error))
        return false;
    variant.input.function = arena_format(variant.arena, "%s", shown->trace->heading.function);
    Module *module = input_open(path, &variant.input, workspace->progress, error);
    if (!module)
        return false;
    vector_push(&workspace->other_modules, module);
    // A saved trace tells its runs apart by their files' names.
    const char *name = name_variant(&variant, &workspace->options->input);
    module->file = arena_format(&module->arena, "%s with %s", module->file, name);
    uint32_t index;
    Trace *trace = module_find_function(module, variant.input.function, &index, error)
                       ? workspace_record(workspace, module, index, &variant.passes, error)
                       : NULL;
    if (trace)
        session_add_run(session,
                        (SessionRun){trace, variant.passes, module, path, .variant = name});
    return trace;
}

// Only its figures are wanted.
static Module *open_other(const Session *session, const char *other, CompileVariant *variant,
                          Error *error) {
    const Workspace *workspace = &session->workspace;
    const Module *own = workspace_listing(workspace);
    const char *path = module_is_project(own) ? own->file : workspace->file;
    InputOptions *input = &variant->input;
    if (!is_variant(&session->scene, other)) {
        *input = workspace->options->input;
        input->format = NULL;
        path = other;
    } else if (!read_variant(variant, workspace, own, path, other, error)) {
        return NULL;
    }
    input->function = own->options.function;
    input->for_reading = false;
    input->passes = &variant->passes;
    input_for_figures(input, &variant->passes);
    return input_open(path, input, workspace->progress, error);
}

bool session_compare_all(Session *session, const char *other, Error *error) {
    Workspace *workspace = &session->workspace;
    Module *own = workspace_listing(workspace);
    SCRATCH Arena words = {0};
    CompileVariant variant = {.passes = workspace->options->passes, .arena = &words};
    Module *module = open_other(session, other, &variant, error);
    bool done = module && log_succeeded(module, error) &&
                module_measure(own, &workspace->options->passes, workspace->progress, error) &&
                module_measure(module, &variant.passes, workspace->progress, error);
    if (done) {
        ModuleComparison *comparison = &workspace->comparison;
        arena_free(&comparison->arena);
        comparison->other = arena_format(&comparison->arena, "%s", other);
        comparison->function_count = own->functions.count;
        comparison->changes =
            figures_compare(&own->functions, &module->functions, &comparison->arena);
        each_item (const char *, failure, &module->failures)
            session_say(session, "%s", failure);
    }
    module_free(module);
    return done;
}
