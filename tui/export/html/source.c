// The source line of each instruction, and the variables that its registers hold.
#include "tui/views/shared/source.h"

#include "tui/export/drawing.h"
#include "tui/export/html/contents.h"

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

// They go by the step at which this version of the line is first shown.
static void add_names(Text *contents, const Scene *scene, uint32_t position) {
    OWNED Line line = {0};
    OWNED Text names = {0};
    if (snapshot_line(scene->snapshot, position))
        add_source_names(&line, scene, position);
    if (!line.count)
        return;
    line_print(&names, &line);
    text_format(contents, "names-%u-%u ", position, scene->snapshot->step);
    json_add_prose(contents, NULL, scene->trace, &(Numbers){0}, names.bytes);
    text_add_character(contents, '\n');
}

bool html_add_source(Text *contents, Scene *scene, const Request *request, Error *error) {
    const Source *source = scene_source(scene);
    if (!source->lines.count && !source->variables.count && !source->symbols.count)
        return true;
    add_lines(contents, source);
    scene_go(scene, request->from);
    for (uint32_t position = 0; position + 1 < scene->trace->entries.count; position++)
        add_names(contents, scene, position);
    for (uint32_t step = request->from + 1; step <= request->to; step++) {
        if (!export_visit(scene, request, step, error))
            return false;
        each_item (uint32_t, position, &scene->changed)
            add_names(contents, scene, position);
    }
    return true;
}
