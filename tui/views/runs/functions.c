// The functions of the file or the project, to pick from.
#include "tui/views/runs/functions.h"

#include "engine/driver/project.h"
#include "tui/session/keys.h"
#include "tui/views/shared/words.h"

#include <math.h>
#include <string.h>

// Beyond so many instructions, a module is measured only when the user asks.
enum { MOST_MEASURED_AT_ONCE = 50000 };
enum { FAILURE_COLUMN = 16, COST_WIDTH = 10 };

typedef struct ListedFunction {
    const ModuleFunction *function;
    double key;       // the greatest goes first
    const char *name; // NULL unless it decides
} ListedFunction;

typedef VECTOR(ListedFunction) ListedFunctions;

VIEW_MEMORY(kept, ListedFunctions, &functions_view, vector_free(memory))

const char *function_order_name(uint32_t order) {
    return order == ORDER_OF_NAMES ? "name" : order == ORDER_OF_FILE ? "file" : figure_name(order);
}

// Until it is measured, only the size of its input is known.
static double figure_shown(const ModuleFunction *function, FigureKind kind) {
    return kind == FIGURE_INSTRUCTIONS && !function->figures ? function->size
                                                             : figure_of(function->figures, kind);
}

static int compare_listed(const void *left, const void *right) {
    const ListedFunction *first = left, *second = right;
    int order = first->name ? strcmp(first->name, second->name) : COMPARE(second->key, first->key);
    return order ? order : COMPARE(first->function, second->function);
}

static const ModuleFunction *function_at(const Scene *scene, uint32_t item) {
    const Module *module = workspace_listing(scene->workspace);
    uint32_t order = scene->function_order;
    if (view_renew(scene, &functions_view,
                   (uint64_t)module->measured_count * FUNCTION_ORDERS + order)) {
        ListedFunctions *list = kept(scene);
        vector_each (const ModuleFunction, function, &module->functions) {
            double key = order < FIGURE_KINDS ? figure_shown(function, order) : 0;
            const char *name =
                order == ORDER_OF_NAMES ? symbols_readable(&module->symbols, function->name) : NULL;
            vector_push(list, (ListedFunction){function, isnan(key) ? -1 : key, name});
        }
        vector_sort(list, compare_listed);
    }
    return kept(scene)->items[item].function;
}

static bool prepare(const Scene *scene, Error *error) {
    const Workspace *workspace = scene->workspace;
    Module *module = workspace_listing(workspace);
    uint64_t size = 0;
    vector_each (const ModuleFunction, function, &module->functions)
        size += function->size;
    return (size > MOST_MEASURED_AT_ONCE && !scene->batch) ||
           module_measure(module, &workspace->options->passes, workspace->progress, error);
}

// 0 for a column that is left out. Each needs a screen so wide, unless the list is sorted by it.
static int column_width(const Scene *scene, Area area, FigureKind kind) {
    static const int screens[FIGURE_KINDS] = {
        [FIGURE_RELOADS] = 60,      [FIGURE_SPILLS] = 60,       [FIGURE_COPIES] = 60,
        [FIGURE_INSTRUCTIONS] = 90, [FIGURE_RELOAD_COST] = 120, [FIGURE_SPILL_COST] = 120,
        [FIGURE_COPY_COST] = 120,
    };
    if (area.width < screens[kind] && kind != scene->function_order)
        return 0;
    return kind == FIGURE_COST ? COST_WIDTH : (int)strlen(figure_name(kind)) + 2;
}

// What failed follows the functions.
static uint32_t count(const Scene *scene) {
    const Module *module = workspace_listing(scene->workspace);
    return module->functions.count + module->failures.count;
}

static int draw_failure(const Scene *scene, const char *failure, Area area) {
    if (!scene_matches(scene, failure))
        return 0;
    area_line_before(area, FAILURE_COLUMN - 2, 0, STYLED(REMOVED | BOLD, "failed"));
    return area_wrap(area, FAILURE_COLUMN, 0, FAILURE_COLUMN + 2, STYLED(REMOVED, "%s", failure));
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
    const ModuleFunction *function = function_at(scene, item);
    const char *readable = symbols_readable(&module->symbols, function->name);
    if (!scene_matches(scene, function->name) && !scene_matches(scene, readable) &&
        !(function->file && scene_matches(scene, function->file)))
        return 0;
    Line line = {0};
    int x = 0;
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        if (!column_width(scene, area, kind))
            continue;
        double figure = figure_shown(function, kind);
        if (!function->figures && !isnan(figure))
            line_add(&line, FAINT, "input ");
        add_real(&line, figure == 0 ? FAINT : kind == scene->function_order ? BOLD : PLAIN, figure);
        x += column_width(scene, area, kind);
        area_line_before(area, x, 0, &line);
    }
    // A click on a link runs its command, and on the rest of the row chooses that.
    line_add_link(&line,
                  is_open(scene, (uint32_t)(function - module->functions.items)) ? ACCENT | BOLD
                                                                                 : PLAIN,
                  readable, function->file ? (Link){0} : (Link){"function", function->name});
    if (function->file)
        line_format(&line, FAINT, "  %s", function->file);
    if (scene->batch && readable != function->name)
        line_format(&line, FAINT, "  %s", function->name);
    return area_wrap(area, x + 2, 0, x + 4, &line);
}

static void decorate(const Scene *scene, const Window *window) {
    const Module *module = workspace_listing(scene->workspace);
    Line line = {0};
    int x = 0;
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        if (!column_width(scene, window->heading, kind))
            continue;
        line_add_link(&line, kind == scene->function_order ? ACCENT | BOLD | UNDERLINED : FAINT,
                      figure_name(kind), (Link){"sort", figure_name(kind)});
        x += column_width(scene, window->heading, kind);
        area_line_before(window->heading, x, 1, &line);
    }
    line_format(&line, FAINT, "%u function%s", COUNTED(module->functions.count));
    OWNED Text offer = {0};
    keys_add_sentence(&offer, "; {O} measures their spills");
    if (module_is_measured(module) || scene->function_order >= FIGURE_INSTRUCTIONS)
        line_format(&line, FAINT, ", by %s", function_order_name(scene->function_order));
    else
        line_add(&line, CHANGED, offer.bytes);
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
    const ModuleFunction *function = function_at(scene, place.item);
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
    .prepare = prepare,
    .heading = 2,
    .count = count,
    .draw = draw,
    .decorate = decorate,
    .choose = choose,
    .choice = "open",
};
