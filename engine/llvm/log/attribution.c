// Most errors name no function. A pass reports one before its own dump is printed, so the dumps on
// either side usually tell; but a log may leave out passes and whole functions. A message that the
// log does not tie to a function accuses none, and is only a notice.
#include "engine/llvm/log/messages.h"
#include "engine/llvm/log/replay.h"

#include <string.h>

enum { MOST_NOTICES = 5 };

// Instructions

// The lines of a dump that fit some description.
typedef struct Fits {
    uint32_t count, offset;
} Fits;

typedef struct AttributionSearch {
    Fits by_text, by_index, by_source, by_assembly, label, any_assembly;
} AttributionSearch;

static void note_fit(Fits *fits, bool does, uint32_t offset) {
    if (does)
        *fits = (Fits){fits->count + 1, offset};
}

// Up to its metadata, whose numbers depend on what else is printed with it.
static size_t code_length(const char *code) {
    static const char *const ends[] = {
        " debug-location", " debug-instr-number", " :: ", " !", ";", " {"};
    size_t length = strlen(code);
    for (size_t index = 0; index < COUNT_OF(ends); index++) {
        const char *end = strstr(code, ends[index]);
        length = end ? MINIMUM(length, (size_t)(end - code)) : length;
    }
    return length;
}

static const char *after_slot_index(const char *line) {
    line += strspn(line, " \t");
    size_t digits = strspn(line, "0123456789");
    line += digits && line[digits] == 'B' ? digits + 1 : 0;
    return line + strspn(line, " \t");
}

// Whether the comment, "; f.c:3:5", has the file and line that the error begins with.
static bool has_source_line(const char *code, const char *words) {
    const char *comment = strrchr(code, ';');
    const char *colon = comment ? strchr(comment, ':') : NULL;
    if (!colon || comment[1] != ' ')
        return false;
    OWNED Text place = {0};
    text_add_bytes(&place, comment + 2,
                   (size_t)(colon + 1 + strcspn(colon + 1, ":") - comment - 2));
    text_add_character(&place, ':');
    return strstr(words, place.bytes);
}

// The assembler quotes a line with its operands filled in, so only the first word is sure to be
// in the template.
static bool has_assembly(const char *code, const char *quoted, bool whole) {
    OWNED Text word = {0};
    text_add_bytes(&word, quoted, whole ? strlen(quoted) : strcspn(quoted, " \t"));
    const char *found = word.length ? strstr(code, word.bytes) : NULL;
    const char *operands = strstr(code, "\" [");
    return found && (!operands || found < operands);
}

static void consider(AttributionSearch *search, const LlvmMessage *message, const char *line,
                     uint32_t offset) {
    const char *code = after_slot_index(line), *named = message->instruction;
    if (named) {
        const char *wanted = after_slot_index(named);
        size_t length = code_length(code);
        bool same = length == code_length(wanted) && !strncmp(code, wanted, length);
        note_fit(&search->by_text, same, offset);
        note_fit(&search->by_index,
                 same && wanted > named && strtoul(line, NULL, 10) == strtoul(named, NULL, 10),
                 offset);
    } else if (message->kind != MESSAGE_BAD_CODE) {
        bool is_assembly = string_starts_with(code, "INLINEASM");
        bool wants_assembly = message->assembly || strstr(message->words, "inline assembly");
        note_fit(&search->any_assembly, is_assembly && wants_assembly, offset);
        note_fit(&search->by_source,
                 (is_assembly || !wants_assembly) && has_source_line(code, message->words), offset);
        if (is_assembly && message->assembly) {
            note_fit(&search->by_assembly, has_assembly(code, message->assembly, false), offset);
            note_fit(&search->by_text, has_assembly(code, message->assembly, true), offset);
        }
    }
}

static AttributionSearch search_dump(const Log *log, const DumpPlace *place,
                                     const LlvmMessage *message) {
    AttributionSearch search = {0};
    LineReader lines = {.file = log->file};
    const char *block = message->block, *line;
    bool found = !fseeko(log->file, place->offset, SEEK_SET), inside = false;
    for (uint32_t offset = 0; found && offset < place->line_count && (line = log_next_line(&lines));
         offset++) {
        const char *code = after_slot_index(line);
        if (string_starts_with(code, "bb.")) {
            inside =
                !block || (string_starts_with(code, block) && strchr(".: ", code[strlen(block)]));
            note_fit(&search.label, block && inside && !message->instruction, offset);
        } else if (inside) {
            consider(&search, message, line, offset);
        }
    }
    free(lines.line);
    return search;
}

// The line that alone fits the best description that any one line fits; 0 if there is none.
static uint32_t find_offset(const Log *log, const LlvmMessage *message) {
    AttributionSearch search = search_dump(log, message->shown, message);
    const Fits ranked[] = {search.by_index,    search.by_text, search.by_source,
                           search.by_assembly, search.label,   search.any_assembly};
    for (size_t index = 0; index < COUNT_OF(ranked); index++)
        if (ranked[index].count == 1)
            return ranked[index].offset;
    return 0;
}

// Functions

// NULL if there is none.
static const DumpPlace *first_dump_after(const DumpPlaces *places, uint32_t line) {
    for (uint32_t index = 0; places && index < places->count; index++)
        if (places->items[index].line >= line)
            return &places->items[index];
    return NULL;
}

static const DumpPlace *last_dump_before(const DumpPlaces *places, uint32_t line) {
    const DumpPlace *next = first_dump_after(places, line);
    if (!places || !places->count || next == places->items)
        return NULL;
    return next ? next - 1 : &vector_last(places);
}

// One that is compiled a second time is NAME@LINE.
static bool is_called(const ModuleFunction *function, const char *name) {
    return name && function->name && string_starts_with(function->name, name) &&
           strchr("@", function->name[strlen(name)]);
}

static const ModuleFunction *find_by_name(const Module *module, const LlvmMessage *message) {
    if (message->kind == MESSAGE_ERROR && is_called(&message->after, message->function))
        return &message->after;
    const ModuleFunction *found = NULL;
    vector_each (const ModuleFunction, function, &module->functions)
        if (is_called(function, message->function) && (!found || function->line <= message->line))
            found = function;
    return found;
}

// Whether the dump has inline assembly that the message could be about, if it is about any.
static bool could_be_about(const Log *log, const DumpPlace *place, const LlvmMessage *message) {
    if (!place)
        return false;
    AttributionSearch search = search_dump(log, place, message);
    return message->assembly
               ? search.by_assembly.count || search.by_source.count
               : search.any_assembly.count || !strstr(message->words, "inline assembly");
}

// Only some versions print a dump after the last pass, but all have this one close to the end.
static bool may_be_finished(const DumpPlaces *places) {
    vector_each (const DumpPlace, place, places)
        if (!strcmp(place->pass, "livedebugvalues") || strstr(place->pass, "asm-printer"))
            return true;
    return false;
}

static const ModuleFunction *find_by_position(const Log *log, const LlvmMessage *message) {
    const ModuleFunction *before = &message->before, *after = &message->after;
    const DumpPlace *previous = last_dump_before(before->source, message->line);
    const DumpPlace *next = first_dump_after(after->source, message->line);
    bool between = next && is_called(after, before->name);
    if (is_out_of_registers(message)) {
        if (next && (next->failed_allocation || is_allocator(next) || is_rewriter(next)) &&
            could_be_about(log, next, message))
            return after;
        return previous && !previous->allocated && could_be_about(log, previous, message) &&
                       (between || previous->before || message->kind != MESSAGE_ERROR)
                   ? before
                   : NULL;
    }
    if (message->assembly)
        return between ? after : could_be_about(log, previous, message) ? before : NULL;
    // The outliner waits until every function has come that far.
    if (message->kind == MESSAGE_ERROR)
        return between && !strstr(next->pass, "outliner") ? after : NULL;
    return log->complete && previous && !may_be_finished(before->source) ? before : NULL;
}

static void choose_dumps(LlvmMessage *message) {
    const DumpPlace *previous = last_dump_before(message->about, message->line);
    const DumpPlace *next = first_dump_after(message->about, message->line);
    if (message->kind == MESSAGE_BAD_CODE)
        message->during = previous && !previous->before ? previous : NULL;
    else if (message->kind == MESSAGE_ERROR && message->after.source == message->about)
        message->during = next && !next->before ? next : NULL;
    // A failed allocator leaves nonsense, and the code before it shows what it could not do.
    bool shows_next = !previous || (message->during == next && !is_out_of_registers(message));
    message->shown = next && shows_next ? next : previous;
}

static void attribute(Module *module, LlvmMessage *message) {
    const Log *log = module->source;
    const ModuleFunction *function = find_by_name(module, message);
    if (!function && message->function && message->kind != MESSAGE_ERROR) {
        vector_push(&module->functions,
                    (ModuleFunction){.name = message->function,
                                     .line = message->line,
                                     .source = ARENA_NEW(&module->arena, DumpPlaces, 1)});
        function = &vector_last(&module->functions);
    }
    function = function ? function : find_by_position(log, message);
    if (!function)
        return;
    message->function = function->name;
    message->about = function->source;
    choose_dumps(message);
    if (message->shown)
        message->offset = find_offset(log, message);
}

// The error itself may have gone elsewhere, or been cut from the log.
static void add_failed_allocation(Module *module, const ModuleFunction *function) {
    Log *log = module->source;
    const DumpPlaces *places = function->source;
    vector_each (const DumpPlace, place, places)
        if (place->failed_allocation && !message_about(module, places)) {
            vector_push_in(&module->arena, &log->messages,
                           (LlvmMessage){.line = place->line,
                                         .words = "its dump is marked FailedRegAlloc",
                                         .function = function->name,
                                         .after = *function,
                                         .about = places});
            choose_dumps(&vector_last(&log->messages));
        }
}

void messages_attribute(Module *module) {
    Log *log = module->source;
    vector_each (LlvmMessage, message, &log->messages)
        attribute(module, message);
    vector_each (const ModuleFunction, function, &module->functions)
        add_failed_allocation(module, function);
    for (uint32_t index = 0; index < MINIMUM(log->messages.count, MOST_NOTICES); index++) {
        Error error;
        fail_with_message(module, &log->messages.items[index], &error);
        text_format(&module->notices, "%s:%u: %s\n", module->file, error.line, error.message);
    }
    if (log->messages.count > MOST_NOTICES)
        text_format(&module->notices, "%s:%u: LLVM reports more failures from here on\n",
                    module->file, log->messages.items[MOST_NOTICES].line);
}
