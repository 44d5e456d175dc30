#include "tui/app/baseline.h"

#include "engine/base/file.h"
#include "engine/driver/figures.h"
#include "engine/driver/project.h"

#include <math.h>

enum { MOST_NAMED = 10 };

static bool read_baseline(const char *path, ModuleFunctions *functions, Arena *arena,
                          Error *error) {
    OWNED Text text = {0};
    return file_read(path, &text, error) && text_normalise(&text, path, error) &&
           figures_parse(functions, arena, path, text_string(&text), error);
}

static bool has_risen(const FigureChange *change, FigureKind kind) {
    double before = change->values[0][kind], after = change->values[1][kind];
    return change->present[1] && figure_changed(change, kind) && !isnan(before) &&
           (isnan(after) || after > before);
}

static void add_figure(Text *text, double figure) {
    if (isnan(figure))
        text_add(text, "unknown");
    else
        text_format(text, figure == floor(figure) && figure < 1e10 ? "%.0f" : "%.6g", figure);
}

static void describe(Text *text, const FigureChange *change) {
    if (!change->present[0] || !change->present[1]) {
        text_add(text, change->present[0] ? " gone" : " new");
        return;
    }
    const char *separator = " ";
    for (FigureKind kind = FIGURE_RELOADS; kind < FIGURE_KINDS; kind++) {
        if (!figure_changed(change, kind))
            continue;
        text_format(text, "%s%s ", separator, figure_name(kind));
        add_figure(text, change->values[0][kind]);
        text_add(text, " -> ");
        add_figure(text, change->values[1][kind]);
        separator = ", ";
    }
}

bool baseline_check(const Options *options, Module *module, uint32_t first, uint32_t end,
                    Text *report, Error *error) {
    SCRATCH Arena arena = {0};
    ModuleFunctions before = {0}, after = {module->functions.items + first, .count = end - first};
    if (!read_baseline(options->baseline, &before, &arena, error))
        return false;
    for (uint32_t index = first; index < end && !module_is_project(module); index++)
        if (!module_measure_function(module, index, &options->passes, NULL, error))
            return false;
    FigureChanges changes = figures_compare(&before, &after, &arena);
    OWNED Text names = {0};
    uint32_t risen = 0, added = 0;
    vector_each (const FigureChange, change, &changes) {
        // With -f, the others have not gone.
        if (!change->present[1] && options->input.function)
            continue;
        added += !change->present[0];
        text_format(report, "%s%s%s:", change->file ? change->file : "", change->file ? ":" : "",
                    change->name);
        describe(report, change);
        text_add_character(report, '\n');
        if ((has_risen(change, FIGURE_SPILL_COST) || has_risen(change, FIGURE_RELOAD_COST)) &&
            risen++ < MOST_NAMED)
            text_add_listed(&names, change->name);
    }
    // Or else the wrong file would pass for ever.
    if (added == after.count && !options->input.function)
        return fail_at(error, (Location){.file = options->baseline},
                       "it has none of these functions");
    return !risen ||
           fail(error, "the cost of spills or reloads rose in %u function%s: %s%s", risen,
                risen == 1 ? "" : "s", names.bytes, risen > MOST_NAMED ? " and others" : "");
}
