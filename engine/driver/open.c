// Opening a file as the format that its name or its content tells.
#include "engine/base/file.h"
#include "engine/driver/formats.h"
#include "engine/driver/pipeline.h"
#include "engine/driver/project.h"
#include "engine/driver/recognise.h"
#include "engine/formats/jit/jit.h"
#include "engine/formats/mir/fragment.h"
#include "engine/formats/textbook/textbook.h"
#include "engine/llvm/log/log.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    LARGEST_TEXTBOOK_MB = 16,  // such a file is parsed whole, into dozens of times its size
    LARGEST_REPORT = 16 << 20, // also how much of a file is searched for a log's dumps
};

// `content` has the formats that it could be, if any are more likely than the rest.
static Module *fail_format(const char *name, const char *asked, unsigned content, Error *error) {
    OWNED Text names = {0};
    const Format *format;
    for (uint32_t index = 0; (format = format_at(index)); index++)
        if (!content || format->content & content)
            text_add_listed(&names, format->name);
    if (asked)
        fail_usage(error, "there is no format '%s'; the formats are %s", asked, names.bytes);
    else if (content)
        fail_usage(error, "'%s' holds more than one kind of code; give --format with one of %s",
                   name, names.bytes);
    else
        fail_usage(error,
                   "neither the name nor the content of '%s' tells its format; give --format with "
                   "one of %s",
                   name, names.bytes);
    return NULL;
}

static bool load_named_target(Module *module, Error *error) {
    InputOptions *options = &module->options;
    const char *name = options->target, *description = options->description;
    options->description = NULL;
    if ((module->target = options->machine)) {
        options->target = module->target->name;
        return true;
    }
    if (!name)
        return true;
    options->target = name = arena_string(&module->arena, name, strlen(name));
    if ((module->target = target_built_in(name)))
        return true;
    OWNED Text text = {0};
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
    OWNED Text words = {0};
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
}

static void demangle_names(Module *module, const Progress *progress) {
    vector_each (ModuleFunction, function, &module->functions)
        symbols_add(&module->symbols, function->name, strlen(function->name));
    if (module->options.for_reading)
        symbols_add_mentioned(&module->symbols, text_string(&module->text));
    symbols_demangle(&module->symbols, progress);
}

typedef struct InputSource {
    const char *name, *path; // the path is NULL for standard input
    const InputOptions *options;
    const Progress *progress;
    Error *error;
} InputSource;

// Takes the text over.
static Module *open_module(const InputSource *opening, const Format *format, const char *path,
                           Text text) {
    const char *name = opening->name;
    const InputOptions *options = opening->options;
    Error *error = opening->error;
    if (format->open == bril_open_json && looks_like_jit(text_string(&text)))
        format = format_named("jit");
    Module *module = memory_allocate(1, sizeof *module);
    module->file = arena_string(&module->arena, name, strlen(name));
    module->text = text;
    module->format = format;
    module->options = *options;
    module->check_options = pipeline_check_options;
    bool opened = format->binary || format->streamed || text_normalise(&module->text, name, error);
    if (opened && format->teaching && module->text.length > LARGEST_TEXTBOOK_MB << 20)
        opened =
            fail_at(error, (Location){.file = name},
                    "it is larger than the limit of %d MB for textbook code", LARGEST_TEXTBOOK_MB);
    struct stat status;
    module->compiled_at = path && !stat(path, &status) ? status.st_mtime : time(NULL);
    if (opened) {
        read_introduction(module);
        opened = load_named_target(module, error) &&
                 format->open(module, path, opening->progress, error);
    }
    if (opened && module->read_function == log_read_function)
        module->format = format_named("log");
    else if (opened && options->llvm && !module->assembly.length && !module_is_project(module))
        opened = fail_usage(error, "--llvm takes C, C++, Rust or LLVM IR, not %s", format->name);
    if (opened && !module->functions.count)
        opened = fail_at(error, (Location){name, 1, 1}, "this file defines no function");
    if (opened && (options->for_reading || options->function))
        demangle_names(module, opening->progress);
    if (opened)
        return module;
    if (module->text.length && !strcmp(error->file, module->file) && !error->excerpt[0])
        error_quote(error, text_string(&module->text));
    module_free(module);
    return NULL;
}

// Opening by content

static Text copy_of(const char *bytes, size_t length) {
    Text copy = {0};
    text_add_bytes(&copy, bytes, length);
    return copy;
}

static bool same_text(const Text *first, const Text *second) {
    return !strcmp(text_string(first), text_string(second));
}

static bool can_be_read_again(const char *path) {
    struct stat status;
    return path && !stat(path, &status) && S_ISREG(status.st_mode);
}

static bool read_head(const char *path, Text *head) {
    FILE *file = can_be_read_again(path) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char chunk[1 << 16];
    for (size_t length;
         head->length <= LARGEST_REPORT && (length = fread(chunk, 1, sizeof chunk, file));)
        text_add_bytes(head, chunk, length);
    (void)fclose(file);
    return true;
}

// A graph looks much like labels, so a problem may say what it is: `# format: graph`. Or NULL.
static const Format *format_declared(const Text *text) {
    static const char mark[] = "\n# format: ";
    const char *name = strstr(text_string(text), mark);
    const Format *format;
    for (uint32_t index = 0; name && (format = format_at(index)); index++)
        if (format->teaching &&
            string_is(format->name, name + strlen(mark), strcspn(name + strlen(mark), " \t\r\n")))
            return format;
    return NULL;
}

// Opens the code of this format that the text is, or that it holds as a report.
static Module *open_unwrapped(const InputSource *opening, const Format *format, const Text *text) {
    Text code = copy_of(text->bytes, text->length);
    unwrap_report(&code, format->content);
    const char *path = same_text(&code, text) ? opening->path : NULL;
    if (path && format->streamed)
        text_free(&code);
    Module *module = open_module(opening, format, path, code);
    if (module && format->streamed)
        text_free(&module->text);
    return module;
}

static bool reads_first_function(Module *module) {
    Error ignored;
    size_t length = module->notices.length;
    Function *function = module_read_function(module, 0, &ignored);
    bool read = function;
    function_free(function);
    text_truncate(&module->notices, length);
    return read;
}

// People paste a function's `name:` and `body:` with only some of its blocks.
static Module *open_mir_or_fragment(const InputSource *opening, const Text *text) {
    Module *whole = open_unwrapped(opening, format_named("mir"), text);
    if (strstr(text->bytes, "--- |") ||
        (whole ? whole->functions.count > 1 || reads_first_function(whole)
               : opening->error->cancelled || opening->error->usage))
        return whole;
    Error ignored;
    InputSource again = *opening;
    again.error = &ignored;
    OWNED Text code = copy_of(text->bytes, text->length);
    unwrap_report(&code, HOLDS_MIR);
    Module *part = open_unwrapped(&again, format_named("fragment"), &code);
    bool opens = part && reads_first_function(part);
    module_free(opens ? whole : part);
    return opens ? part : whole;
}

// An attachment called f.ll.txt is taken for what that says, unless it is plainly llc's output.
static Module *open_recognised(const InputSource *opening, Text *text) {
    const char *name = opening->name, *dot = strrchr(name, '.');
    const Format *inner = dot ? format_by_extension(name, (size_t)(dot - name)) : NULL;
    if (string_starts_with(text_string(text), "BC\xC0\xDE") ||
        string_starts_with(text_string(text), "\xDE\xC0\x17\x0B"))
        return open_module(opening, format_named("bc"), opening->path,
                           copy_of(text->bytes, text->length));
    if (string_starts_with(text_string(text), "SQLite format 3")) {
        fail_usage(opening->error,
                   "'%s' is a database; if it is a saved trace, give it a name "
                   "that ends with .pwdb",
                   name);
        return NULL;
    }
    if (!text_normalise(text, name, opening->error))
        return NULL;
    if (format_declared(text))
        return open_unwrapped(opening, format_declared(text), text);
    unsigned content = recognise(text_string(text));
    const Format *format = NULL;
    for (uint32_t index = 0; content && format_at(index); index++)
        format = format_at(index)->content == content ? format_at(index) : format;
    if (inner && !inner->binary && content != HOLDS_LOG && content != HOLDS_MIR &&
        content != HOLDS_FRAGMENT)
        format = inner;
    if (!format)
        return fail_format(name, NULL, content, opening->error);
    return format->open == mir_open && format != inner ? open_mir_or_fragment(opening, text)
                                                       : open_unwrapped(opening, format, text);
}

static Module *open_unnamed(const InputSource *opening) {
    Text text = {0};
    Module *module = NULL;
    // A log may be larger than any text that is read whole.
    bool large_log = read_head(opening->path, &text) && text.length > LARGEST_REPORT &&
                     recognise(text.bytes) == HOLDS_LOG;
    text_free(&text);
    if (large_log)
        return open_module(opening, format_named("log"), opening->path, text);
    if (file_read(opening->path ? opening->path : "-", &text, opening->error))
        module = open_recognised(opening, &text);
    text_free(&text);
    return module;
}

// What failed to open as it stands may be a report, or bare blocks. If not, the error stays.
static Module *open_as_report(const InputSource *opening, const Format *format, Text *text) {
    Error ignored;
    if (opening->error->cancelled || opening->error->usage || format->binary ||
        format->open == project_open || opening->options->project || opening->options->command ||
        !text->length || text->length > LARGEST_REPORT ||
        !text_normalise(text, opening->name, &ignored))
        return NULL;
    // A log that was cut off has its own message.
    bool holds_blocks = format->open == mir_open ||
                        (format->open == log_open && !strstr(text->bytes, "*** IR Dump "));
    if (holds_blocks && recognise(text->bytes) & HOLDS_FRAGMENT)
        return open_unwrapped(opening, format_named("fragment"), text);
    OWNED Text code = copy_of(text->bytes, text->length);
    unwrap_report(&code, format->content);
    return same_text(&code, text) ? NULL : open_unwrapped(opening, format, text);
}

Module *module_open(const char *path, const InputOptions *options, const Progress *progress,
                    Error *error) {
    bool piped = !strcmp(path, "-");
    InputSource opening = {piped ? "<stdin>" : path, piped ? NULL : path, options, progress, error};
    const Format *format = format_told(path, options);
    if (!format)
        return options->format ? fail_format(path, options->format, 0, error)
                               : open_unnamed(&opening);
    Text text = {0}, again = {0};
    if (!format->streamed && !file_read(path, &text, error)) {
        text_free(&text);
        return NULL;
    }
    if (format->teaching && !options->format && format_declared(&text))
        format = format_declared(&text);
    bool rereads = format->streamed || can_be_read_again(opening.path);
    if (!rereads && text.length <= LARGEST_REPORT)
        again = copy_of(text.bytes, text.length);
    if (format->open == fragment_open && text_normalise(&text, opening.name, error))
        unwrap_report(&text, HOLDS_FRAGMENT);
    Module *module = open_module(&opening, format, opening.path, text);
    if (!module && (!rereads || read_head(opening.path, &again)))
        module = open_as_report(&opening, format, &again);
    text_free(&again);
    return module;
}

Module *module_open_text(const char *name, const char *text, size_t length,
                         const InputOptions *options, const Progress *progress, Error *error) {
    const Format *format = format_told(name, options);
    InputSource opening = {name, NULL, options, progress, error};
    return format ? open_module(&opening, format, NULL, copy_of(text, length))
                  : fail_format(name, options->format, 0, error);
}
