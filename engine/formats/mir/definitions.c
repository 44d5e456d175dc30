#include "engine/formats/mir/definitions.h"

#include "engine/formats/mir/abridged.h"
#include "engine/formats/mir/metadata.h"

#include <string.h>

enum { MOST_GROUPS = 16 };

static void defined_name(Span line, Text *name) {
    const char *at = span_find(line, "@");
    text_truncate(name, 0);
    if (at && at[1] == '"')
        add_ir_string(name, at + 1);
    else if (at)
        text_add_bytes(name, at + 1, strcspn(at + 1, "( \n"));
}

void list_definitions(Module *module, Span ir) {
    Text name = {0};
    uint32_t next_number =
        location_in("", module->text.bytes, (size_t)(ir.start - module->text.bytes)).line;
    each_line (line, ir) {
        uint32_t number = next_number++;
        if (!string_starts_with(line.start + strspn(line.start, " "), "define "))
            continue;
        defined_name(line, &name);
        Text keys = {0};
        text_add(&keys, "name: '");
        for (const char *at = text_string(&name); *at; at++)
            text_format(&keys, *at == '\'' ? "%c'" : "%c", *at);
        text_add(&keys, "'\n");
        MirDocument document = {
            abridge(&module->arena, span_of(text_keep(&keys, &module->arena)), number),
            .line = number};
        vector_push(
            &module->functions,
            (ModuleFunction){.name = text_keep(&name, &module->arena),
                             .line = number,
                             .source = arena_copy(&module->arena, &document, sizeof document)});
    }
}

// People break a definition, or a group of attributes, over several lines.
static const char *end_of_line_with(const char *start, char brace, const char *limit) {
    const char *found = memchr(start, brace, start < limit ? (size_t)(limit - start) : 0);
    return found ? found + strcspn(found, "\n") : MAXIMUM(limit, start + strcspn(start, "\n"));
}

typedef VECTOR(Span) AttributeGroups;

// The groups of attributes that the definition names, as one text. llc itself writes only one.
static Span named_groups(Module *module, Span definition, const NameTable *numbers,
                         const AttributeGroups *lines) {
    Span all = {0};
    uint32_t count = 0;
    for (const char *at = definition.start; at < definition.end && count < MOST_GROUPS; at++) {
        uint32_t group =
            *at == '#' ? names_find(numbers, at + 1, strspn(at + 1, "0123456789")) : NAME_ABSENT;
        if (group >= lines->count)
            continue;
        Span line = lines->items[group];
        all = count++ ? span_of(arena_format(&module->arena, "%.*s %.*s", (int)span_length(all),
                                             all.start, (int)span_length(line), line.start))
                      : line;
    }
    return all;
}

void find_definitions(Module *module, Span ir) {
    OWNED NameTable functions = {0}, groups = {0};
    OWNED AttributeGroups group_lines = {0};
    OWNED Text name = {0};
    for (uint32_t index = 0; index < module->functions.count; index++)
        names_set(&functions, module->functions.items[index].name,
                  strlen(module->functions.items[index].name), index);
    for (Span line = {ir.start, ir.start}; line.end < ir.end;) {
        line.start = line.end + strspn(line.end, " \n");
        line = line_within(line.start, ir.end);
        if (string_starts_with(line.start, "attributes #")) {
            const char *number = strchr(line.start, '#') + 1;
            line.end = end_of_line_with(line.start, '}', ir.end);
            names_set(&groups, number, strspn(number, "0123456789"), group_lines.count);
            vector_push(&group_lines, line);
        } else if (string_starts_with(line.start, "define ")) {
            line.end = end_of_line_with(line.start, '{', ir.end);
            defined_name(line, &name);
            uint32_t index = names_find(&functions, text_string(&name), name.length);
            if (index != NAME_ABSENT)
                ((MirDocument *)module->functions.items[index].source)->definition = line;
        }
    }
    vector_each (ModuleFunction, function, &module->functions) {
        MirDocument *document = function->source;
        document->attributes = named_groups(module, document->definition, &groups, &group_lines);
    }
}
