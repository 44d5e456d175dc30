#include "engine/formats/mir/abridged.h"

#include "engine/formats/mir/reader.h"

#include <string.h>

typedef struct Abridger {
    Abridged *abridged;
    const char *at, *end;
    // A line within quotes or brackets may look like a key and be none.
    int brackets;
    bool in_doubt;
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

// Returns the copy of the line.
static const char *copy_line(Abridger *abridger, Span line) {
    Text *copy = &abridger->abridged->copy;
    vector_push(&abridger->abridged->lines, line.start);
    text_add_bytes(copy, line.start, span_length(line));
    make_strict(copy->bytes + copy->length - span_length(line));
    abridger->at = line.end;
    return copy->bytes + copy->length - span_length(line);
}

static void omit_line(Abridger *abridger, Span line) {
    vector_push(&abridger->abridged->lines, line.start);
    text_add_character(&abridger->abridged->copy, '\n');
    abridger->at = line.end;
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
            omit_line(abridger, line);
        else
            copy_line(abridger, line);
    }
}

static void abridge_registers(Abridger *abridger) {
    const char *end = abridger->at;
    for (ListedRegister listed; end < abridger->end && take_listed_register(&end, &listed);)
        continue;
    while (abridger->at < end && end < abridger->end && *end >= 'a' && *end <= 'z')
        omit_line(abridger, this_line(abridger));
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

void abridged_begin(Abridged *abridged, Span text) {
    *abridged = (Abridged){.text = text, .place = text.start};
    Abridger abridger = {.abridged = abridged, .at = text.start, .end = text.end};
    while (abridger.at < text.end) {
        const char *line = copy_line(&abridger, this_line(&abridger));
        if (string_starts_with(line, "---") && strchr(" \n", line[3]))
            abridger = (Abridger){.abridged = abridged, .at = abridger.at, .end = text.end};
        follow_nesting(&abridger, line);
        if (abridger.in_doubt || abridger.brackets)
            continue;
        if (opens_literal(line))
            abridge_literal(&abridger);
        else if (!strcmp(line, "registers:\n"))
            abridge_registers(&abridger);
    }
    yaml_parser_initialize(&abridged->parser);
    yaml_parser_set_input_string(&abridged->parser,
                                 (const unsigned char *)text_string(&abridged->copy),
                                 abridged->copy.length);
}

void abridged_free(Abridged *abridged) {
    yaml_parser_delete(&abridged->parser);
    text_free(&abridged->copy);
    vector_free(&abridged->lines);
}

// Columns count characters. Moving on from the last answer keeps a long line cheap.
const char *abridged_place(Abridged *abridged, yaml_mark_t mark) {
    if (mark.line >= abridged->lines.count)
        return abridged->text.end;
    bool onward = mark.line == abridged->mark.line && mark.column >= abridged->mark.column;
    const char *at = onward ? abridged->place : abridged->lines.items[mark.line];
    for (size_t column = onward ? abridged->mark.column : 0;
         column < mark.column && at < abridged->text.end; column++)
        do
            at++;
        while ((*at & 0xC0) == 0x80);
    abridged->mark = mark;
    return abridged->place = at;
}
