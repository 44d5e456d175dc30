// The functions of the file or the project, to pick from.
#include "engine/driver/project.h"
#include "tui/views/view.h"

#include <string.h>

enum { NAME_COLUMN = 16 };

// What failed follows the functions.
static uint32_t count(const Scene *scene) {
    const Module *module = workspace_listing(scene->workspace);
    return module->functions.count + module->failures.count;
}

static int draw_failure(const Scene *scene, const char *failure, Area area) {
    if (!scene_matches(scene, failure))
        return 0;
    area_line_before(area, NAME_COLUMN - 2, 0, STYLED(REMOVED | BOLD, "failed"));
    return area_wrap(area, NAME_COLUMN, 0, NAME_COLUMN + 2, STYLED(REMOVED, "%s", failure));
}

static bool is_open(const Scene *scene, uint32_t index) {
    const Module *module = workspace_listing(scene->workspace);
    return scene->trace &&
           !strcmp(scene->trace->heading.function, module->functions.items[index].name) &&
           (!module_is_project(module) ||
            !strcmp(project_path_of(module, index), scene->workspace->file));
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const Module *module = workspace_listing(scene->workspace);
    if (item >= module->functions.count)
        return draw_failure(scene, module->failures.items[item - module->functions.count], area);
    const ModuleFunction *function = &module->functions.items[item];
    const char *readable = symbols_readable(&module->symbols, function->name);
    if (!scene_matches(scene, function->name) && !scene_matches(scene, readable) &&
        !(function->file && scene_matches(scene, function->file)))
        return 0;
    area_line_before(area, NAME_COLUMN - 2, 0, STYLED(FAINT, "%u", function->size));
    Line line = {0};
    // A click on a link runs its command, and on the rest of the row chooses that.
    line_add_link(&line, is_open(scene, item) ? ACCENT | BOLD : PLAIN, readable,
                  function->file ? (Link){0} : (Link){"function", function->name});
    if (function->file)
        line_format(&line, FAINT, "  %s", function->file);
    if (scene->batch && readable != function->name)
        line_format(&line, FAINT, "  %s", function->name);
    return area_wrap(area, NAME_COLUMN, 0, NAME_COLUMN + 2, &line);
}

static void decorate(const Scene *scene, const Window *window) {
    const Module *module = workspace_listing(scene->workspace);
    Line line = {0};
    line_format(&line, FAINT, "instructions{plain}  {faint}%u function%s",
                COUNTED(module->functions.count));
    if (module->failures.count)
        line_format(&line, REMOVED, "; %u failure%s at the end", COUNTED(module->failures.count));
    if (scene->search.length)
        line_format(&line, FAINT, "; these match '%s'", scene->search.bytes);
    area_line(window->heading, 2, 0, &line);
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const Module *module = workspace_listing(scene->workspace);
    if (place.item >= module->functions.count) {
        jump->refusal = module->failures.items[place.item - module->functions.count];
        return;
    }
    const ModuleFunction *function = &module->functions.items[place.item];
    jump->command = "function";
    if (function->file)
        text_format(&jump->argument, "%s:", function->file);
    text_add(&jump->argument, function->name);
}

const View functions_view = {
    .name = "functions",
    .summary = "the file's or the project's functions, to pick from",
    .shows = SHOWS_FILE,
    .filters = true,
    .count = count,
    .draw = draw,
    .decorate = decorate,
    .choose = choose,
    .choice = "open",
};
