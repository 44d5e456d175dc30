// The source line of each instruction, and the variables that its registers hold.
#include "tui/views/shared/source.h"

#include "tui/export/drawing.h"
#include "tui/export/html/contents.h"

#include <string.h>

static void add_lines(Text *contents, const Source *source) {
    text_add(contents, "sources [null");
    vector_each (const SourceRow, row, &source->lines) {
        OWNED Text place = {0};
        print_source_place(&place, row);
        json_begin(contents, NULL, '{');
        json_add_string(contents, "place", place.bytes);
        json_add_string(contents, "text", row->text);
        text_add_character(contents, '}');
    }
    text_add(contents, "]\nlocations [");
    vector_each (const LocationRow, location, &source->locations) {
        uint32_t lines[] = {location->source, location->caller};
        json_add_numbers(contents, NULL, &(Numbers){.items = lines, .count = COUNT_OF(lines)});
    }
    text_add(contents, "]\n");
}

// Adds the names at the step, if they differ from the `known` ones, which they become.
static void add_change(Text *list, Text *known, const Scene *scene, const LineOperands *operands,
                       uint32_t step) {
    OWNED Line line = {0};
    OWNED Text names = {0};
    add_source_names(&line, scene, operands, step);
    line_print(&names, &line);
    if (!strcmp(text_string(&names), text_string(known)))
        return;
    json_begin(list, NULL, '[');
    json_add_number(list, NULL, step);
    json_add_prose(list, NULL, scene->trace, &(Numbers){0}, text_string(&names));
    text_add_character(list, ']');
    text_truncate(known, 0);
    text_add(known, text_string(&names));
}

// Those of the line's present version, with the step from which each holds: a join can name a
// register and leave its line alone, and a new round of colouring can undo that.
static void add_names(Text *contents, const Scene *scene, const Request *request,
                      uint32_t position) {
    if (!snapshot_line(scene->snapshot, position))
        return;
    LineOperands operands = line_operands(scene, position);
    uint32_t step = scene->snapshot->step;
    uint32_t last = MINIMUM(operands.row->life.until - 1, request->to);
    OWNED Text list = {0}, known = {0};
    OWNED Keys changes = source_name_changes(scene, &operands);
    add_change(&list, &known, scene, &operands, step);
    each_item (uint64_t, change, &changes) {
        if (change <= step || change > last)
            continue;
        step = (uint32_t)change;
        add_change(&list, &known, scene, &operands, step);
    }
    if (list.length)
        text_format(contents, "names-%u-%u [%s]\n", position, scene->snapshot->step, list.bytes);
    line_operands_free(&operands);
}

bool html_add_source(Text *contents, Scene *scene, const Request *request, Error *error) {
    const Source *source = scene_source(scene);
    if (!source->lines.count && !source->variables.count && !source->symbols.count)
        return true;
    add_lines(contents, source);
    scene_go(scene, request->from);
    for (uint32_t position = 0; position + 1 < scene->trace->entries.count; position++)
        add_names(contents, scene, request, position);
    for (uint32_t step = request->from + 1; step <= request->to; step++) {
        if (!export_visit(scene, request, step, error))
            return false;
        each_item (uint32_t, position, &scene->changed)
            add_names(contents, scene, request, position);
    }
    return true;
}
