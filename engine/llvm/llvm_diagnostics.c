// Finds the cause, and the place, in what a failed clang or llc printed.
#include "engine/llvm/llvm_tools.h"

#include "engine/llvm/log/messages.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { FILE_NAME = 1, LINE, COLUMN, FATAL, CODE, CAUSE, GROUP_COUNT };

static const char placed_error[] = "^(.+):([0-9]+):([0-9]+): (fatal )?error(.E[0-9]+.)?: (.*)";

// The line of the source, in the tool's standard input or in a file. False if it cannot be read.
static bool read_line(const Process *process, const Location *place, Text *line) {
    struct stat status;
    FILE *file = NULL;
    if (!strcmp(place->file, "<stdin>") && process->input_length)
        file = fmemopen((void *)process->input, process->input_length, "r");
    else if (!stat(place->file, &status) && S_ISREG(status.st_mode))
        file = fopen(place->file, "r");
    if (!file)
        return false;
    ssize_t length = 0;
    for (uint32_t number = 0; number < place->line && length >= 0; number++)
        length = getline(&line->bytes, &line->capacity, file);
    (void)fclose(file);
    line->length = length > 0 ? (size_t)length : 0;
    return length > 0;
}

// LLVM counts columns in bytes, and an Error in characters.
static void quote(const Process *process, Location place, Error *error) {
    OWNED Text line = {0};
    if (read_line(process, &place, &line)) {
        size_t mark = string_starts_with(line.bytes, "\xEF\xBB\xBF") && place.column > 3 ? 3 : 0;
        error->column -= (uint32_t)mark;
        for (size_t at = mark; at + 1 < place.column && at < line.length; at++)
            error->column -= (line.bytes[at] & 0xC0) == 0x80;
        error->line = 1;
        error_quote(error, line.bytes + mark);
        error->line = place.line;
    }
}

// llc puts "llc: error: llc: " before a message, and clang "clang: error: ".
static char *skip_preamble(char *line, const char *program) {
    char *marker = strstr(line, "error: ");
    if (marker && (marker == line || strchr(line, ':') == marker - 2))
        line = marker + strlen("error: ");
    char *colon = strstr(line, ": ");
    const char *slash = strrchr(program, '/');
    const char *name = slash ? slash + 1 : program;
    size_t length = strlen(name);
    if (colon && (size_t)(colon - line) >= length && !strncmp(colon - length, name, length))
        line = colon + 2;
    return line;
}

static bool fail_with_line(const Process *process, char *line, const char *file, Error *error) {
    const char *program = process->arguments.items[0];
    line = skip_preamble(line, program);
    regex_t pattern;
    regmatch_t groups[GROUP_COUNT];
    regcomp(&pattern, placed_error, REG_EXTENDED);
    bool placed = !regexec(&pattern, line, GROUP_COUNT, groups, 0);
    regfree(&pattern);
    if (!placed) {
        const char *marker = strstr(line, ": error: "); // after the file's name again
        return fail_at(error, (Location){.file = file}, "%s: %s", program,
                       marker ? marker + strlen(": error: ") : line);
    }
    line[groups[FILE_NAME].rm_eo] = '\0';
    OWNED Text path = {0};
    if (process->directory && *line != '/')
        text_format(&path, "%s/", process->directory);
    text_add(&path, line);
    Location place = {.file = path.bytes,
                      .line = (uint32_t)strtoul(line + groups[LINE].rm_so, NULL, 10),
                      .column = (uint32_t)strtoul(line + groups[COLUMN].rm_so, NULL, 10)};
    fail_at(error, place, "%s", line + groups[CAUSE].rm_so);
    quote(process, place, error);
    return false;
}

// The first line that reports an error; else the first that says anything, unless they are the end
// of a log; else NULL. The lines that clang quotes from the source are indented, or come after
// their diagnostic. Even in a log, a complaint about the command line begins with the tool's name.
static char *find_cause(char *messages, const char *program, bool is_log) {
    const char *slash = strrchr(program, '/'), *name = slash ? slash + 1 : program;
    char *first = NULL;
    char *rest;
    for (char *line = strtok_r(messages, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        const char *after = string_starts_with(line, program) ? line + strlen(program)
                            : string_starts_with(line, name)  ? line + strlen(name)
                                                              : "";
        if (!first && (!is_log || (*after == ':' && !strstr(line, "warning: "))))
            first = line;
        if (string_starts_with(line, "LLVM ERROR: ") || is_error_line(line) ||
            strstr(line, ": error[E"))
            return line;
    }
    return first;
}

bool llvm_tools_fail(const Process *process, const char *file, Error *error) {
    const char *program = process->arguments.items[0];
    OWNED char *messages = memory_string(text_string(&process->messages));
    char *cause = find_cause(messages, program, process->message_file);
    Location whole = {.file = file};
    if (process->status < 0 && !(cause && (strstr(cause, "LLVM ERROR: ") || is_error_line(cause))))
        fail_at(error, whole, "%s crashed: %s", program, strsignal(-process->status));
    else if (cause)
        fail_with_line(process, cause, file, error);
    else
        fail_at(error, whole, "%s failed with status %d", program, process->status);
    return false;
}
