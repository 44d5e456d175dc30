// The file's functions, to pick from.
#include "tui/views/view.h"

#include <string.h>

enum { NAME_COLUMN = 16 };

static uint32_t count(const Scene *scene) {
    return scene->workspace->module->functions.count;
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const ModuleFunction *function = &scene->workspace->module->functions.items[item];
    const char *readable = symbols_readable(&scene->workspace->module->symbols, function->name);
    if (!scene_matches(scene, function->name) && !scene_matches(scene, readable))
        return 0;
    bool open = scene->trace && !strcmp(scene->trace->heading.function, function->name);
    area_line_before(area, NAME_COLUMN - 2, 0, STYLED(FAINT, "%u", function->size));
    Line line = {0};
    line_add_link(&line, open ? ACCENT | BOLD : PLAIN, readable,
                  (Link){"function", function->name});
    if (scene->batch && readable != function->name)
        line_format(&line, FAINT, "  %s", function->name);
    return area_wrap(area, NAME_COLUMN, 0, NAME_COLUMN + 2, &line);
}

static void decorate(const Scene *scene, const Window *window) {
    Line line = {0};
    line_format(&line, FAINT, "instructions{plain}  {faint}%u function%s", COUNTED(count(scene)));
    if (scene->search.length)
        line_format(&line, FAINT, "; these match '%s'", scene->search.bytes);
    area_line(window->heading, 2, 0, &line);
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    jump->command = "function";
    text_add(&jump->argument, scene->workspace->module->functions.items[place.item].name);
}

const View functions_view = {
    .name = "functions",
    .summary = "the file's functions, to pick from",
    .shows = SHOWS_FILE,
    .filters = true,
    .count = count,
    .draw = draw,
    .decorate = decorate,
    .choose = choose,
    .choice = "open",
};
