#include "engine/formats/mir/abridged.h"

#include "engine/formats/mir/reader.h"

#include <string.h>

// Each costs a search of its document.
enum { MOST_DEFAULTS = 100, LONGEST_KEY = 48 };

typedef struct Abridger {
    Text copy;
    VECTOR(CopiedLine) lines;
    const char *at, *end;
    uint32_t line;
    // A line within quotes or brackets may look like a key and be none.
    int brackets;
    bool in_doubt;
    size_t document; // where this one starts in the copy
    uint32_t defaults_tried;
    bool in_frame; // among the simple entries of frameInfo
} Abridger;

static inline bool skip(const char **at, const char *words) {
    bool found = !strncmp(*at, words, strlen(words));
    *at += found ? strlen(words) : 0;
    return found;
}

static Span take_name(const char **at) {
    const char *start = *at, *end = start;
    while ((*end >= 'a' && *end <= 'z') || (*end >= '0' && *end <= '9') || *end == '_')
        end++;
    return (Span){start, *at = end};
}

bool take_listed_register(const char **line, ListedRegister *listed) {
    const char *at = *line;
    if (!skip(&at, "  - { id: "))
        return false;
    *listed = (ListedRegister){.id = digits_at(at)};
    if (listed->id.start != at || listed->id.end == at || span_length(listed->id) > MOST_DIGITS)
        return false;
    at = listed->id.end;
    if (!skip(&at, ", class: ") || !span_length(listed->class_name = take_name(&at)))
        return false;
    if (skip(&at, ", preferred-register: '")) {
        bool physical = skip(&at, "$");
        if (!physical)
            skip(&at, "%");
        Span name = take_name(&at);
        listed->preferred = physical ? name : (Span){0};
        if (!skip(&at, "'"))
            return false;
    }
    skip(&at, ", flags: [  ]");
    if (!skip(&at, " }\n"))
        return false;
    *line = at;
    return true;
}

static Span this_line(const Abridger *abridger) {
    const char *end = memchr(abridger->at, '\n', (size_t)(abridger->end - abridger->at));
    return (Span){abridger->at, end ? end + 1 : abridger->end};
}

// For LLVM, a document may begin after any `...`, and three characters of Unicode end no line.
static void make_strict(char *line) {
    if (string_starts_with(line, "...") && strchr(" \t\n", line[3]))
        memset(line, '-', 3);
    else if (string_starts_with(line, "%YAML") || string_starts_with(line, "%TAG"))
        *line = '#';
    bool names = string_starts_with(line, "name:");
    for (char last = '\0', *at = line; *at; at++) {
        // It also passes over a comma that follows no item.
        if (*at == ',' && (last == ',' || last == '{' || last == '[') && !names)
            *at = ' ';
        else if (*at == '\xC2' && at[1] == '\x85')
            at[1] = '\xA0';
        else if (*at == '\xE2' && at[1] == '\x80' && (at[2] == '\xA8' || at[2] == '\xA9'))
            at[2] = '\xA6';
        last = *at == ' ' ? last : *at;
    }
}

static void note_line(Abridger *abridger) {
    vector_push(&abridger->lines,
                (CopiedLine){abridger->at, abridger->line, (uint32_t)abridger->copy.length});
}

static void pass_line(Abridger *abridger, Span line) {
    abridger->at = line.end;
    abridger->line++;
}

// Returns the copy of the line.
static const char *copy_line(Abridger *abridger, Span line) {
    Text *copy = &abridger->copy;
    note_line(abridger);
    text_add_bytes(copy, line.start, span_length(line));
    make_strict(copy->bytes + copy->length - span_length(line));
    pass_line(abridger, line);
    return copy->bytes + copy->length - span_length(line);
}

// Whether it is whole, and printable ASCII. libyaml is left to judge any other character.
static bool is_ordinary(Span line) {
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t odd = 0, word;
    const char *at = line.start, *last = line.end - 1;
    for (; last - at >= (int)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        odd |= word | (word - ones * ' ') | (word + ones);
    }
    while (at < last && *at >= ' ' && *at <= '~')
        at++;
    return at == last && *last == '\n' && !(odd & ones * 0x80);
}

// The first line stays, since it sets the indentation.
static void abridge_literal(Abridger *abridger) {
    size_t indent = strspn(abridger->at, " ");
    if (!indent || strchr("\t\n", abridger->at[indent]))
        return;
    for (bool first = true; abridger->at < abridger->end; first = false) {
        Span line = this_line(abridger);
        size_t spaces = strspn(line.start, " ");
        if (spaces < indent && line.start[spaces] != '\n')
            return;
        if (!first && is_ordinary(line))
            pass_line(abridger, line);
        else
            copy_line(abridger, line);
    }
}

static void abridge_registers(Abridger *abridger) {
    const char *end = abridger->at;
    uint32_t count = 0;
    for (ListedRegister listed; end < abridger->end && take_listed_register(&end, &listed);)
        count++;
    if (end < abridger->end && *end >= 'a' && *end <= 'z') {
        abridger->at = end;
        abridger->line += count;
    }
}

// The key of a line that is `key: word`, `key: []` or `key: ''`, indented so; or else no span.
static Span simple_key(const char *line, size_t indent, Span *value) {
    if (strspn(line, " ") != indent)
        return (Span){0};
    const char *at = line + indent;
    while (is_letter(*at) || *at == '_')
        at++;
    Span key = {line + indent, at};
    if (!span_length(key) || span_length(key) > LONGEST_KEY || !skip(&at, ": "))
        return (Span){0};
    value->start = at += strspn(at, " ");
    if (is_alphanumeric(*at) || !(skip(&at, "[]") || skip(&at, "''")))
        while (is_alphanumeric(*at))
            at++;
    value->end = at;
    return at > value->start && *at == '\n' ? key : (Span){0};
}

// Of two entries with one key, the last counts.
static bool may_repeat(const Abridger *abridger, Span key) {
    char word[LONGEST_KEY + 1] = "";
    memcpy(word, key.start, span_length(key));
    return strstr(abridger->copy.bytes + abridger->document, word);
}

// After a simple entry, another can go without changing how the next line is read.
static void abridge_defaults(Abridger *abridger, const char *above) {
    size_t indent = *above == ' ' && abridger->in_frame ? 2 : 0;
    Span key, value;
    if (!simple_key(above, indent, &value).start)
        return;
    while (abridger->at < abridger->end && (key = simple_key(abridger->at, indent, &value)).start) {
        const char *next = value.end + 1;
        bool is_default = !is_alphanumeric(*value.start) ||
                          string_is("false", value.start, span_length(value)) ||
                          string_is("0", value.start, span_length(value));
        bool is_needed = string_is("name", key.start, span_length(key)) ||
                         string_is("body", key.start, span_length(key));
        size_t next_indent = strspn(next, " ");
        if (!is_default || is_needed || next >= abridger->end ||
            (next_indent && next_indent != indent) || !is_letter(next[next_indent]) ||
            ++abridger->defaults_tried > MOST_DEFAULTS || may_repeat(abridger, key))
            return;
        pass_line(abridger, (Span){abridger->at, next});
    }
}

// Any string but a simple one that ends on its line leaves the rest of the document in doubt.
static void follow_nesting(Abridger *abridger, const char *line) {
    for (const char *at = line; (at = strpbrk(at, "'\"[]{}#")); at++) {
        abridger->brackets += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (*at == '#' && at == line + strspn(line, " ") && !abridger->brackets)
            return;
        if (!strchr("'\"#", *at))
            continue;
        const char *close = strchr(at + 1, *at);
        if (*at != '\'' || at == line || at[-1] != ' ' || !close || !strchr(" ,\n", close[1])) {
            abridger->in_doubt = true;
            return;
        }
        at = close;
    }
}

static bool opens_literal(const char *line) {
    return (skip(&line, "--- ") || skip(&line, "body: ")) &&
           !strcmp(line + strspn(line, " "), "|\n");
}

Abridged abridge(Arena *arena, Span text, uint32_t line) {
    Abridger abridger = {.at = text.start, .end = text.end, .line = line};
    while (abridger.at < text.end) {
        const char *copy = copy_line(&abridger, this_line(&abridger));
        if (string_starts_with(copy, "---") && strchr(" \n", copy[3])) {
            abridger.brackets = 0;
            abridger.in_doubt = false;
            abridger.document = vector_last(&abridger.lines).offset;
            abridger.defaults_tried = 0;
        }
        // Anything else under that key might open a string of several lines.
        Span value;
        abridger.in_frame = !strcmp(copy, "frameInfo:\n") ||
                            (abridger.in_frame && simple_key(copy, 2, &value).start);
        follow_nesting(&abridger, copy);
        if (abridger.in_doubt || abridger.brackets)
            continue;
        if (opens_literal(copy))
            abridge_literal(&abridger);
        else if (!strcmp(copy, "registers:\n"))
            abridge_registers(&abridger);
        else
            abridge_defaults(&abridger, copy);
    }
    note_line(&abridger);
    Abridged abridged = {
        text, span_of(text_keep(&abridger.copy, arena)),
        arena_copy(arena, abridger.lines.items, abridger.lines.count * sizeof(CopiedLine)),
        abridger.lines.count - 1};
    vector_free(&abridger.lines);
    return abridged;
}

void abridged_begin(AbridgedParser *parser, Abridged source) {
    *parser = (AbridgedParser){.source = source, .place = source.text.start};
    yaml_parser_initialize(&parser->parser);
    yaml_parser_set_input_string(&parser->parser, (const unsigned char *)source.copy.start,
                                 span_length(source.copy));
}

void abridged_end(AbridgedParser *parser) {
    yaml_parser_delete(&parser->parser);
}

// Columns count characters. Moving on from the last answer keeps a long line cheap.
const char *abridged_place(AbridgedParser *parser, yaml_mark_t mark) {
    const Abridged *source = &parser->source;
    if (mark.line >= source->line_count)
        return source->text.end;
    bool onward = mark.line == parser->mark.line && mark.column >= parser->mark.column;
    const char *at = onward ? parser->place : source->lines[mark.line].start;
    for (size_t column = onward ? parser->mark.column : 0;
         column < mark.column && at < source->text.end; column++)
        do
            at++;
        while ((*at & 0xC0) == 0x80);
    parser->mark = mark;
    return parser->place = at;
}

uint32_t abridged_line(const AbridgedParser *parser, yaml_mark_t mark) {
    return parser->source.lines[MINIMUM(mark.line, parser->source.line_count)].number;
}

Span abridged_entries_below(const AbridgedParser *parser, yaml_mark_t mark) {
    const Abridged *source = &parser->source;
    if (mark.line + 1 >= source->line_count)
        return (Span){0};
    const CopiedLine *line = &source->lines[mark.line];
    Span below = {line->start + (line[1].offset - line->offset), line[1].start};
    return span_length(below) && is_letter(*below.start) ? below : (Span){0};
}

Abridged abridged_part(AbridgedParser *parser, yaml_mark_t start, yaml_mark_t end) {
    const Abridged *whole = &parser->source;
    const CopiedLine *first = &whole->lines[MINIMUM(start.line, whole->line_count)];
    const CopiedLine *last = &whole->lines[MINIMUM(end.line, whole->line_count)];
    Span text = {first->start, abridged_place(parser, end)};
    const char *copy = whole->copy.start;
    return (Abridged){text,
                      {copy + first->offset, copy + last->offset + (text.end - last->start)},
                      first,
                      (uint32_t)(last - first) + (text.end > last->start)};
}
