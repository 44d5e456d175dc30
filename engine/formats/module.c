#include "engine/formats/module.h"

#include "engine/base/file.h"
#include "engine/formats/compiled.h"
#include "engine/formats/limits.h"
#include "engine/formats/log/log.h"
#include "engine/formats/mir/mir.h"
#include "engine/formats/textbook/textbook.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    MOST_SUGGESTIONS = 5,
    LARGEST_TEXTBOOK_MB = 16, // such a file is parsed whole, into dozens of times its size
};

static const Format formats[] = {
    {.name = "mir", .extensions = ".mir ", .kept_as = "mir", .open = mir_open},
    {.name = "c", .extensions = ".c .i ", .kept_as = "mir", .open = compiled_open_c},
    {.name = "cpp",
     .extensions = ".cpp .cc .cxx .c++ .ii ",
     .kept_as = "mir",
     .open = compiled_open_cxx},
    {.name = "ll", .extensions = ".ll ", .kept_as = "mir", .open = compiled_open_ir},
    {.name = "bc",
     .extensions = ".bc ",
     .kept_as = "mir",
     .open = compiled_open_ir,
     .binary = true},
    {.name = "log", .extensions = ".log ", .open = log_open, .streamed = true},
    {.name = "tac", .extensions = ".tac ", .kept_as = "tac", .open = tac_open, .teaching = true},
    {.name = "bril",
     .extensions = ".bril ",
     .kept_as = "bril",
     .open = bril_open,
     .teaching = true},
    {.name = "json",
     .extensions = ".json ",
     .kept_as = "json",
     .open = bril_open_json,
     .teaching = true},
};

const Format *format_at(uint32_t index) {
    return index < COUNT_OF(formats) ? &formats[index] : NULL;
}

static bool has_extension(const Format *format, const char *name) {
    const char *extension = strrchr(name, '.');
    size_t length = extension ? strlen(extension) : 0;
    for (const char *at = format->extensions; length && *at; at = strchr(at, ' ') + 1)
        if (!strncasecmp(at, extension, length) && at[length] == ' ')
            return true;
    return false;
}

static const Format *choose_format(const char *name, const char *asked, Error *error) {
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (asked ? !strcasecmp(asked, format->name) : has_extension(format, name))
            return format;
    Text names = {0};
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++)
        text_add_listed(&names, format->name);
    if (asked)
        fail_usage(error, "there is no format '%s'; the formats are %s", asked, names.bytes);
    else
        fail_usage(error, "the name '%s' does not tell its format; give --format with one of %s",
                   name, names.bytes);
    text_free(&names);
    return NULL;
}

bool format_is_log(const char *name, const InputOptions *options) {
    Error ignored;
    const Format *format = choose_format(name, options->format, &ignored);
    return options->llvm || (format && format->open == log_open);
}

static bool module_load_named_target(Module *module, Error *error) {
    InputOptions *options = &module->options;
    const char *name = options->target, *description = options->description;
    options->description = NULL;
    if (!name)
        return true;
    options->target = name = arena_string(&module->arena, name, strlen(name));
    if ((module->target = target_built_in(name)))
        return true;
    Text text = {0};
    text_add(&text, description ? description : "");
    if (description || file_read(name, &text, error)) {
        if (text_normalise(&text, name, error))
            module->target = target_parse(name, text_string(&text), error);
        options->description = arena_string(&module->arena, text_string(&text), text.length);
    } else if (!strpbrk(name, "/.")) {
        for (uint32_t index = 0; target_built_in_name(index); index++)
            text_format(&text, "%s, ", target_built_in_name(index));
        fail_usage(error, "there is no target '%s'; give %sor a description's file", name,
                   text_string(&text));
    }
    text_free(&text);
    return module->target;
}

// The first line that starts with a cue, such as "@split-edge:".
static char *find_remarks(char *comment) {
    while ((comment = strstr(comment, "\n@"))) {
        size_t length = strspn(++comment, "@abcdefghijklmnopqrstuvwxyz-/");
        if (comment[length] == ':')
            return comment;
    }
    return NULL;
}

// The comment lines that open the file, up to the first that is a test directive or no comment.
static void read_introduction(Module *module) {
    Text words = {0};
    const char *line = text_string(&module->text);
    while (*line == '#' || string_starts_with(line, "//")) {
        line += *line == '#' ? 1 : 2;
        if (*line != ' ' && *line != '\n')
            break;
        line += *line == ' ';
        if (string_starts_with(line, "RUN:") || string_starts_with(line, "NOTE:") ||
            string_starts_with(line, "ARGS:") || *line == '.')
            break;
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        text_add_bytes(&words, line, length);
        line += length;
    }
    char *kept = arena_string(&module->arena, words.bytes, words.length);
    char *remarks = find_remarks(kept);
    if (remarks)
        remarks[-1] = '\0';
    module->introduction = kept;
    module->remarks = remarks;
    text_free(&words);
}

static void demangle_names(Module *module, const Progress *progress) {
    vector_each (ModuleFunction, function, &module->functions)
        symbols_add(&module->symbols, function->name, strlen(function->name));
    if (module->options.for_reading)
        symbols_add_mentioned(&module->symbols, text_string(&module->text));
    symbols_demangle(&module->symbols, progress);
}

// Takes the text over.
static Module *open_module(const Format *format, const char *name, const char *path, Text text,
                           const InputOptions *options, const Progress *progress, Error *error) {
    Module *module = memory_allocate(1, sizeof *module);
    module->file = arena_string(&module->arena, name, strlen(name));
    module->text = text;
    module->format = format;
    module->options = *options;
    bool opened = format->binary || format->streamed || text_normalise(&module->text, name, error);
    if (opened && format->teaching && module->text.length > LARGEST_TEXTBOOK_MB << 20)
        opened =
            fail_at(error, (Location){.file = name},
                    "it is larger than the limit of %d MB for .tac and Bril", LARGEST_TEXTBOOK_MB);
    struct stat status;
    module->compiled_at = path && !stat(path, &status) ? status.st_mtime : time(NULL);
    if (opened) {
        read_introduction(module);
        opened =
            module_load_named_target(module, error) && format->open(module, path, progress, error);
    }
    if (opened && module->read_function == log_read_function)
        module->format = choose_format(name, "log", error);
    else if (opened && options->llvm)
        opened = fail_usage(error, "--llvm takes C, C++ or LLVM IR, not %s", format->name);
    if (opened && !module->functions.count)
        opened = fail_at(error, (Location){name, 1, 1}, "this file defines no function");
    if (opened && (options->for_reading || options->function))
        demangle_names(module, progress);
    if (opened)
        return module;
    if (module->text.length && !strcmp(error->file, module->file) && !error->excerpt[0])
        error_quote(error, text_string(&module->text));
    module_free(module);
    return NULL;
}

Module *module_open(const char *path, const InputOptions *options, const Progress *progress,
                    Error *error) {
    bool piped = !strcmp(path, "-");
    const Format *format = choose_format(path, options->format, error);
    Text text = {0};
    if (format && (format->streamed || file_read(path, &text, error)))
        return open_module(format, piped ? "<stdin>" : path, piped ? NULL : path, text, options,
                           progress, error);
    text_free(&text);
    return NULL;
}

Module *module_open_text(const char *name, const char *text, size_t length,
                         const InputOptions *options, const Progress *progress, Error *error) {
    const Format *format = choose_format(name, options->format, error);
    if (!format)
        return NULL;
    Text copy = {0};
    text_add_bytes(&copy, text, length);
    return open_module(format, name, NULL, copy, options, progress, error);
}

void module_free(Module *module) {
    if (!module)
        return;
    if (module->close)
        module->close(module);
    if (module->target)
        target_free(module->target);
    vector_free(&module->functions);
    text_free(&module->text);
    text_free(&module->notices);
    text_free(&module->llc);
    text_free(&module->debug_text);
    symbols_free(&module->symbols);
    arena_free(&module->arena);
    free(module);
}

static bool contains_ignoring_case(const char *string, const char *part) {
    for (size_t length = strlen(part); *string; string++)
        if (!strncasecmp(string, part, length))
            return true;
    return false;
}

// Returns how many fit, and lists some. A whole name is preferred to those that it abbreviates.
static uint32_t find_demangled(const Module *module, const char *name, uint32_t *index,
                               Text *fits) {
    uint32_t found = 0;
    for (int whole = 1; whole >= 0 && !found; whole--)
        vector_each (const ModuleFunction, function, &module->functions) {
            const char *readable = symbols_readable(&module->symbols, function->name);
            if (whole ? strcmp(readable, name) != 0 : !abbreviates_demangled(name, readable))
                continue;
            *index = (uint32_t)(function - module->functions.items);
            if (found++ < MOST_SUGGESTIONS)
                text_format(fits, "%s%s", found > 1 ? " or " : "",
                            whole ? function->name : readable);
        }
    return found;
}

bool module_find_function(const Module *module, const char *name, uint32_t *index, Error *error) {
    const ModuleFunction *functions = module->functions.items;
    for (*index = 0; *index < module->functions.count; ++*index)
        if (!strcmp(functions[*index].name, name))
            return true;
    Text close = {0};
    uint32_t found = find_demangled(module, name, index, &close);
    if (found > 1)
        fail_at(error, (Location){.file = module->file}, "'%s' could be %s%s", name, close.bytes,
                found > MOST_SUGGESTIONS ? " or others" : "");
    text_free(&close);
    if (found)
        return found == 1;
    bool list_all = module->functions.count <= MOST_SUGGESTIONS;
    vector_each (const ModuleFunction, function, &module->functions)
        if ((list_all || contains_ignoring_case(function->name, name) ||
             contains_ignoring_case(name, function->name)) &&
            found++ < MOST_SUGGESTIONS)
            text_format(&close, "%s%s",
                        found > 1  ? ", "
                        : list_all ? "; it has "
                                   : "; close names: ",
                        symbols_readable(&module->symbols, function->name));
    fail_at(error, (Location){.file = module->file}, "there is no function '%s'%s", name,
            found ? close.bytes : "; `-c 'show functions'` lists them");
    text_free(&close);
    return false;
}

Function *module_read_function(Module *module, uint32_t index, Error *error) {
    Function *function = NULL;
    if (module->read_function(module, index, &function, error) &&
        function_within_limits(function, error))
        return function;
    if (module->text.length)
        error_quote(error, text_string(&module->text));
    function_free(function);
    return NULL;
}
