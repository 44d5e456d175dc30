#include "engine/formats/mir/reader.h"

#include "engine/ir/edit.h"

#include <errno.h>
#include <string.h>

const char *span_find(Span span, const char *wanted) {
    size_t length = strlen(wanted);
    for (const char *at = span.start; at && (size_t)(span.end - at) >= length; at++) {
        at = memchr(at, *wanted, (size_t)(span.end - at) - length + 1);
        if (!at || !memcmp(at, wanted, length))
            return at;
    }
    return NULL;
}

bool syntax_error(Reader *reader, const char *at, const char *format, ...) {
    Location location = {reader->module->file, reader->line, 1};
    for (const char *before = reader->line_start; before < at; before++)
        location.column += (*before & 0xC0) != 0x80;
    // It comes with code pasted from a web page, and cannot be seen in the excerpt.
    if (string_starts_with(at, "\xC2\xA0"))
        return fail_at(reader->error, location, "this is a no-break space; use a plain one");
    va_list arguments;
    va_start(arguments, format);
    fail_at_list(reader->error, location, format, arguments);
    va_end(arguments);
    return false;
}

bool reader_begin(Reader *reader, Module *module, uint32_t index, Error *error) {
    const ModuleFunction *listed = &module->functions.items[index];
    Function *function = function_new(listed->name, module->target, &mir_syntax);
    *reader =
        (Reader){.module = module, .function = function, .target = module->target, .error = error};
    function->file = module->file;
    function->line = listed->line;
    function->tracks_lanes = module->options.lanes == LANES_AS_TARGET
                                 ? module->target->tracks_lanes
                                 : module->options.lanes == LANES_ON;
    return mir_apply_directives(module, function, error);
}

void reader_free(Reader *reader) {
    names_free(&reader->registers);
    names_free(&reader->blocks);
    vector_free(&reader->operands);
    text_free(&reader->scratch);
    if (reader->notices.length)
        reader->function->notices = text_keep(&reader->notices, &reader->function->arena);
}

void add_notice(Reader *reader, uint32_t line, const char *format, ...) {
    text_format(&reader->notices, "%s:%u: ", reader->module->file, line);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&reader->notices, format, arguments);
    va_end(arguments);
    text_add_character(&reader->notices, '\n');
}

void add_flaw(Reader *reader, uint32_t line, const char *cause) {
    Function *function = reader->function;
    if (function->flaw)
        return;
    add_notice(reader, line, "%s. The passes that would change %s are left out", cause,
               function->name);
    function->flaw = arena_format(&function->arena, "on line %u, %s", line, cause);
}

bool take_number(Reader *reader, uint64_t *number) {
    if (reader->at == reader->end || !is_digit(*reader->at))
        return syntax_error(reader, reader->at, "expected a number");
    char *end;
    errno = 0;
    *number = strtoull(reader->at, &end, (reader->at[1] | 32) == 'x' ? 16 : 10);
    if (errno)
        return syntax_error(reader, reader->at, "this number is too large");
    reader->at = end;
    skip_spaces(reader);
    return true;
}

const char *keep(Reader *reader, Span span) {
    while (span.end > span.start && (span.end[-1] == ' ' || span.end[-1] == '\t'))
        span.end--;
    return arena_string(&reader->function->arena, span.start, span_length(span));
}

Span digits_at(const char *start) {
    while (start[0] == '0' && is_digit(start[1]))
        start++;
    const char *end = start;
    while (is_digit(*end))
        end++;
    return (Span){start, end};
}

Register virtual_named(Reader *reader, Span name) {
    Function *function = reader->function;
    uint32_t number = 0;
    const char *digit = name.start + 1;
    for (; digit < name.end && is_digit(*digit); digit++)
        number = number * 10 + (uint32_t)(*digit - '0');
    bool numbered = digit == name.end;
    if (numbered && number < reader->registers_in_order)
        return number | VIRTUAL_BIT;
    Text *spelling = &reader->scratch;
    text_truncate(spelling, 0);
    text_add_character(spelling, '%');
    name.start = numbered ? digits_at(name.start + 1).start : name.start + 1;
    text_add_bytes(spelling, name.start, span_length(name));
    uint32_t index = names_find(&reader->registers, spelling->bytes, spelling->length);
    if (index != NAME_ABSENT)
        return index | VIRTUAL_BIT;
    Register reg = edit_new_register(function, spelling->bytes, 0);
    index = virtual_index(reg);
    if (numbered && number == index && index == reader->registers_in_order)
        reader->registers_in_order++;
    else
        names_set(&reader->registers, virtual_of(function, reg)->name, spelling->length, index);
    if (numbered)
        function->next_register_number = MAXIMUM(function->next_register_number, number + 1);
    return reg;
}

static const char *lower_case(Reader *reader, Span name) {
    const char *capital = name.start;
    while (capital < name.end && (*capital < 'A' || *capital > 'Z'))
        capital++;
    if (capital == name.end)
        return name.start;
    text_truncate(&reader->scratch, 0);
    text_add_bytes(&reader->scratch, name.start, span_length(name));
    for (char *at = reader->scratch.bytes; *at; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at |= 32;
    return reader->scratch.bytes;
}

Register physical_named(Reader *reader, Span name) {
    return target_register(reader->target, lower_case(reader, name), span_length(name));
}

uint32_t class_named(Reader *reader, Span name) {
    const char *lower = lower_case(reader, name);
    size_t length = span_length(name);
    return length == 1 && *lower == '_' ? 0 : target_class(reader->target, lower, length);
}
