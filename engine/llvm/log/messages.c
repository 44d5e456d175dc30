// A message is one line that says what failed, and some that go on to say where:
//
//     *** Bad machine code: Illegal virtual register for instruction ***
//     - function:    f
//     - instruction: %1:gr32 = MOV32rr %0:gr64
//     LLVM ERROR: Found 1 machine code errors.
//     Stack dump:
//     2.	Running pass 'Verify generated machine code' on function '@f'
#include "engine/llvm/log/messages.h"

#include <ctype.h>
#include <string.h>

#define BAD_CODE "*** Bad machine code: "

// Each message costs a search of its dump, and a flood of them says no more than its start.
enum { MOST_IN_A_ROW = 20, MOST_DETAILS = 12, LONGEST_WORDS = 1000 };

// What follows the marker in the line, or NULL.
static const char *after(const char *line, const char *marker) {
    const char *found = strstr(line, marker);
    return found ? found + strlen(marker) : NULL;
}

// The same, unless the line only quotes the marker, as IR, source code and warnings may.
static const char *after_own(const char *line, const char *marker) {
    const char *rest = strchr(" \t;@!", *line) ? NULL : after(line, marker);
    if (!rest || memchr(line, '"', (size_t)(rest - line)))
        return NULL;
    static const char *const lesser[] = {"warning: ", "note: ", "remark: "};
    for (size_t index = 0; index < COUNT_OF(lesser); index++) {
        const char *other = strstr(line, lesser[index]);
        if (other && other < rest)
            return NULL;
    }
    return rest;
}

// A block of IR may be called `error`.
bool is_error_line(const char *line) {
    const char *rest = string_starts_with(line, "error: ") ? line + strlen("error: ")
                                                           : after_own(line, ": error: ");
    return rest ? rest[strspn(rest, " ")] != ';' : after_own(line, "fatal error: ") != NULL;
}

bool is_out_of_registers(const LlvmMessage *message) {
    return strstr(message->words, "ran out of registers") ||
           strstr(message->words, "requires more registers") ||
           strstr(message->words, "no registers from class") ||
           strstr(message->words, "FailedRegAlloc");
}

static bool begins_message(const char *line, MessageKind *kind) {
    if (string_starts_with(line, BAD_CODE))
        *kind = MESSAGE_BAD_CODE;
    else if (after_own(line, "LLVM ERROR: ") || after_own(line, "error in backend: ") ||
             after_own(line, ": Assertion `") || after_own(line, "Assertion failed: ") ||
             string_starts_with(line, "UNREACHABLE executed"))
        *kind = MESSAGE_FATAL;
    else if (!strcmp(line, "Stack dump:"))
        *kind = MESSAGE_CRASH;
    else if (is_error_line(line))
        *kind = MESSAGE_ERROR;
    else
        return false;
    return true;
}

static const char *keep(MessageReader *reader, const char *start, size_t length) {
    return arena_string(&reader->module->arena, start, length);
}

static const char *keep_line(MessageReader *reader, const char *line) {
    return keep(reader, line, MINIMUM(strlen(line), LONGEST_WORDS));
}

// name: ["'"] ['@'] ('"' anything '"' | word). In single quotes, a word may be anything.
static const char *name_at(const char *at, size_t *length) {
    bool quoted = *at == '\'';
    at += quoted;
    at += *at == '@';
    *length = *at == '"' ? strcspn(at + 1, "\"") : strcspn(at, quoted ? "'" : " (),:");
    return at + (*at == '"');
}

static void note_function(MessageReader *reader, LlvmMessage *message, const char *at) {
    size_t length;
    if (!at || message->function)
        return;
    at = name_at(at, &length);
    message->function = keep(reader, at, length);
}

static void add_detail(MessageReader *reader, LlvmMessage *message, const char *line) {
    if (message->details.count < MOST_DETAILS)
        vector_push_in(&reader->module->arena, &message->details, keep_line(reader, line));
}

static void note_verifier_line(MessageReader *reader, LlvmMessage *message, const char *line) {
    const char *value = after(line, ": ");
    value = value ? value + strspn(value, " ") : "";
    if (string_starts_with(line, "- function:") && !message->function)
        message->function = keep(reader, value, strlen(value));
    else if (string_starts_with(line, "- basic block:") && *value == '%')
        message->block = keep(reader, value + 1, strcspn(value + 1, " "));
    else if (string_starts_with(line, "- instruction:"))
        message->instruction = keep(reader, value, strlen(value));
}

// A stack dump numbers what was going on, and the innermost comes last.
static void note_activity(MessageReader *reader, LlvmMessage *message, const char *line) {
    const char *activity = after(line, "Running pass "), *name = after(line, " on function ");
    if (!activity || !name)
        return;
    if (message->kind != MESSAGE_BAD_CODE)
        message->function = NULL; // its own words may have it demangled
    note_function(reader, message, name);
    activity -= strlen("Running pass ");
    if (message->kind == MESSAGE_CRASH)
        message->words = keep_line(reader, activity);
    else
        add_detail(reader, message, activity);
}

static void go_on(MessageReader *reader, LlvmMessage *message, const char *line) {
    const char *text = line + strspn(line, " \t");
    if (message->kind != MESSAGE_ERROR && isdigit((unsigned char)*line)) {
        note_activity(reader, message, line);
    } else if (message->kind == MESSAGE_ERROR || (*text && *text != '#')) {
        if (message->kind == MESSAGE_BAD_CODE)
            note_verifier_line(reader, message, line);
        const char *previous =
            message->details.count ? vector_last(&message->details) : message->words;
        bool unquoted =
            message->kind == MESSAGE_ERROR && !(message->assembly && *message->assembly);
        if (unquoted && strstr(previous, "<inline asm>"))
            message->assembly = keep_line(reader, text + strspn(text, "0123456789 \t|"));
        else if (unquoted && strstr(text, "<inline asm>")) // without carets, no line is quoted
            message->assembly = "";
        // A caret marks nothing once the lines are set afresh.
        if (text[strspn(text, " \t|^~")] && !string_starts_with(line, "PLEASE ") &&
            !string_starts_with(line, "Stack dump") && !string_starts_with(line, "- function:") &&
            message->kind != MESSAGE_CRASH)
            add_detail(reader, message, text);
    }
}

// A stack dump, and the verifier's count of errors, end the message before them.
static bool is_sequel(const LlvmMessage *last, MessageKind kind, const char *line) {
    return (kind == MESSAGE_CRASH && last->kind != MESSAGE_ERROR) ||
           (last->kind == MESSAGE_BAD_CODE && strstr(line, " machine code errors"));
}

// GlobalISel's: "LLVM ERROR: cannot select: " instruction " (in function: f)"
static void note_quoted_instruction(MessageReader *reader, LlvmMessage *message, const char *line) {
    const char *cause = after(line, "backend: ");
    cause = cause ? cause : after(line, "ERROR: ");
    const char *start = cause ? after(cause, ": ") : NULL;
    const char *end = start ? strstr(start, " (in function: ") : NULL;
    if (end)
        message->instruction = keep(reader, start, (size_t)(end - start));
}

static void begin_message(MessageReader *reader, MessageKind kind, const char *line,
                          uint32_t number) {
    Log *log = reader->module->source;
    if (reader->banners)
        reader->waiting = log->messages.count;
    reader->banners = 0;
    reader->goes_on = log->messages.count - reader->waiting < MOST_IN_A_ROW ||
                      kind == MESSAGE_FATAL || kind == MESSAGE_CRASH;
    if (!reader->goes_on)
        return;
    LlvmMessage message = {
        .kind = kind, .line = number, .words = keep_line(reader, line), .before = reader->latest};
    if (kind == MESSAGE_CRASH)
        message.words = "its stack dump names no pass";
    if (reader->defined.length)
        message.before.name = keep(reader, reader->defined.bytes, reader->defined.length);
    note_function(reader, &message, after(line, "in function "));
    note_function(reader, &message, after(line, "(in function: "));
    note_quoted_instruction(reader, &message, line);
    vector_push_in(&reader->module->arena, &log->messages, message);
}

void messages_note_line(MessageReader *reader, const char *line, uint32_t number, bool in_dump) {
    Log *log = reader->module->source;
    MessageKind kind;
    if (string_starts_with(line + strspn(line, "#; "), BANNER)) {
        reader->banners++;
        reader->goes_on = false;
    } else if (*line != ' ' && begins_message(line, &kind)) {
        // An error in the midst of a dump is from another compiler that shares the log.
        if (in_dump && kind == MESSAGE_ERROR)
            reader->latest = (ModuleFunction){0};
        if (reader->goes_on && is_sequel(&vector_last(&log->messages), kind, line))
            go_on(reader, &vector_last(&log->messages), line);
        else
            begin_message(reader, kind, line, number);
    } else if (string_starts_with(line, "define ") && strchr(line, '@')) {
        size_t length;
        const char *name = name_at(strchr(line, '@'), &length);
        text_truncate(&reader->defined, 0);
        text_add_bytes(&reader->defined, name, length);
        reader->latest = (ModuleFunction){0};
        reader->goes_on = false;
    } else if (reader->goes_on) {
        LlvmMessage *last = &vector_last(&log->messages);
        reader->goes_on =
            !string_starts_with(line, OPENING) &&
            (last->kind != MESSAGE_ERROR ||
             (!in_dump && *line && !strstr(line, "warning: ") && !strstr(line, " generated.")));
        if (reader->goes_on)
            go_on(reader, last, line);
    }
}

void messages_note_dump(MessageReader *reader, const ModuleFunction *function) {
    Log *log = reader->module->source;
    for (; reader->waiting < log->messages.count; reader->waiting++)
        if (reader->banners == 1)
            log->messages.items[reader->waiting].after = *function;
    reader->latest = *function;
    text_truncate(&reader->defined, 0);
}

const LlvmMessage *message_about(const Module *module, const DumpPlaces *places) {
    vector_each (const LlvmMessage, message, &((const Log *)module->source)->messages)
        if (message->about == places)
            return message;
    return NULL;
}

bool fail_with_message(const Module *module, const LlvmMessage *message, Error *error) {
    return fail_at(error, (Location){module->file, message->line, 0}, "LLVM %s%s%s: %s",
                   message->kind == MESSAGE_CRASH ? "crashes" : "fails",
                   message->function ? " on " : "", message->function ? message->function : "",
                   message->words);
}

void log_note_failure(Module *module, const char *cause) {
    Log *log = module->source;
    text_format(&module->notices, "LLVM did not finish: %s\n", cause);
    if (!log->messages.count)
        vector_push_in(&module->arena, &log->messages,
                       (LlvmMessage){.kind = MESSAGE_FATAL,
                                     .words = arena_string(&module->arena, cause, strlen(cause))});
}

bool log_succeeded(const Module *module, Error *error) {
    const Log *log = module->read_function == log_read_function ? module->source : NULL;
    return !log || !log->messages.count || fail_with_message(module, log->messages.items, error);
}
