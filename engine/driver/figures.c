#include "engine/driver/figures.h"

#include "engine/driver/pipeline.h"
#include "engine/driver/project.h"
#include "engine/formats/json.h"

#include <float.h>
#include <math.h>

const char *figure_name(FigureKind kind) {
    static const char *const names[FIGURE_KINDS] = {"cost",      "reloads",     "reload-cost",
                                                    "spills",    "spill-cost",  "copies",
                                                    "copy-cost", "instructions"};
    return names[kind];
}

double figure_of(const FunctionFigures *figures, FigureKind kind) {
    if (!figures || (kind <= FIGURE_SPILL_COST && !figures->known.spill_code))
        return NAN;
    const Statistics *totals = &figures->totals;
    const double values[FIGURE_KINDS] = {
        [FIGURE_COST] = totals->reload_cost + totals->spill_cost + totals->copy_cost,
        [FIGURE_RELOADS] = totals->reloads,
        [FIGURE_RELOAD_COST] = totals->reload_cost,
        [FIGURE_SPILLS] = totals->spills,
        [FIGURE_SPILL_COST] = totals->spill_cost,
        [FIGURE_COPIES] = totals->copies,
        [FIGURE_COPY_COST] = totals->copy_cost,
        [FIGURE_INSTRUCTIONS] = totals->instructions,
    };
    return values[kind];
}

// Measuring

void input_for_figures(InputOptions *input, const PassOptions *passes) {
    if (input->llvm_passes == LLVM_MACHINE_PASSES && !passes->passes && !passes->stop_after)
        input->llvm_passes = LLVM_LATE_PASSES;
}

bool module_measure_function(Module *module, uint32_t index, const PassOptions *options,
                             Text *notices, Error *error) {
    PassOptions passes = *options;
    passes.no_check = true;
    passes.override_count = 0;
    Function *function = module_read_function(module, index, error);
    bool done = function && pipeline_run(function, &passes, NULL, notices, error);
    if (done) {
        FunctionFigures figures = function_figures(function);
        module->functions.items[index].figures =
            arena_copy(&module->arena, &figures, sizeof figures);
    }
    function_free(function);
    return done;
}

bool module_is_measured(const Module *module) {
    return module_is_project(module) || module->measured_count == module->functions.count;
}

bool module_measure(Module *module, const PassOptions *options, const Progress *progress,
                    Error *error) {
    for (; !module_is_measured(module); module->measured_count++) {
        if (!progress_continue(progress, "measuring the functions", module->measured_count,
                               module->functions.count))
            return fail_cancelled(error);
        module_measure_function(module, module->measured_count, options, NULL, &(Error){0});
    }
    return true;
}

// Comparing

bool figure_changed(const FigureChange *change, FigureKind kind) {
    double before = change->values[0][kind], after = change->values[1][kind];
    if (isnan(before) || isnan(after))
        return !isnan(before) || !isnan(after);
    bool is_count = kind == FIGURE_RELOADS || kind == FIGURE_SPILLS || kind == FIGURE_COPIES ||
                    kind == FIGURE_INSTRUCTIONS;
    return fabs(after - before) > (is_count ? 0 : 1e-5 * before);
}

// A function that only one side has comes last.
static double size_of_change(const FigureChange *change) {
    double size = fabs(change->values[1][FIGURE_COST] - change->values[0][FIGURE_COST]);
    return isnan(size) ? -1 : size;
}

static int compare_changes(const void *left, const void *right) {
    const FigureChange *first = left, *second = right;
    int order = COMPARE(size_of_change(second), size_of_change(first));
    return order ? order : strcmp(first->name, second->name);
}

static void add_change(FigureChanges *changes, Arena *arena, const ModuleFunction *before,
                       const ModuleFunction *after) {
    const ModuleFunction *either = after ? after : before;
    FigureChange change = {.present = {before != NULL, after != NULL}};
    bool differs = !before || !after;
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        change.values[0][kind] = figure_of(before ? before->figures : NULL, kind);
        change.values[1][kind] = figure_of(after ? after->figures : NULL, kind);
        differs |= figure_changed(&change, kind);
    }
    if (!differs)
        return;
    change.name = arena_format(arena, "%s", either->name);
    change.file = either->file ? arena_format(arena, "%s", either->file) : NULL;
    vector_push_in(arena, changes, change);
}

// A log may have several functions of one name, which are taken in order.
static const char *key_of(const ModuleFunction *function, NameTable *seen, Arena *arena) {
    const char *key =
        arena_format(arena, "%s\n%s", function->file ? function->file : "", function->name);
    uint32_t earlier = names_intern(seen, key, 0);
    names_set(seen, key, strlen(key), earlier + 1);
    return arena_format(arena, "%s\n%u", key, earlier);
}

FigureChanges figures_compare(const ModuleFunctions *before, const ModuleFunctions *after,
                              Arena *arena) {
    FigureChanges changes = {0};
    OWNED NameTable indexes = {0}, seen_before = {0}, seen_after = {0};
    OWNED Bits paired = {0};
    for (uint32_t index = 0; index < before->count; index++)
        names_intern(&indexes, key_of(&before->items[index], &seen_before, arena), index);
    vector_each (const ModuleFunction, function, after) {
        const char *key = key_of(function, &seen_after, arena);
        uint32_t index = names_find(&indexes, key, strlen(key));
        if (index != NAME_ABSENT)
            bits_add(&paired, index);
        add_change(&changes, arena, index == NAME_ABSENT ? NULL : &before->items[index], function);
    }
    for (uint32_t index = 0; index < before->count; index++)
        if (!bits_has(&paired, index))
            add_change(&changes, arena, &before->items[index], NULL);
    vector_sort(&changes, compare_changes);
    return changes;
}

// Reading

// NAN for null, or for what is no figure.
static double number_in(const yaml_node_t *node, double most) {
    const char *digits = json_scalar(node);
    char *end;
    double number = digits && *digits ? strtod(digits, &end) : NAN;
    return number >= 0 && number <= most && !*end ? number : NAN;
}

static bool take_line(ModuleFunctions *functions, Arena *arena, JsonReader *line,
                      const yaml_node_t *root) {
    const char *name = json_scalar(json_member(line, root, "function"));
    const char *file = json_scalar(json_member(line, root, "file"));
    double instructions = number_in(json_member(line, root, "instructions"), UINT32_MAX);
    double copies = number_in(json_member(line, root, "copies"), UINT32_MAX);
    double spills = number_in(json_member(line, root, "spills"), UINT32_MAX);
    double reloads = number_in(json_member(line, root, "reloads"), UINT32_MAX);
    FunctionFigures figures = {
        .totals = {.copy_cost = number_in(json_member(line, root, "copy_cost"), DBL_MAX),
                   .spill_cost = number_in(json_member(line, root, "spill_cost"), DBL_MAX),
                   .reload_cost = number_in(json_member(line, root, "reload_cost"), DBL_MAX)},
        .known.spill_code = json_member(line, root, "spills") != NULL};
    Statistics *totals = &figures.totals;
    if (!name || isnan(instructions + copies + totals->copy_cost) ||
        (figures.known.spill_code &&
         isnan(spills + reloads + totals->spill_cost + totals->reload_cost)))
        return false;
    totals->instructions = (uint32_t)instructions;
    totals->copies = (uint32_t)copies;
    totals->spills = figures.known.spill_code ? (uint32_t)spills : 0;
    totals->reloads = figures.known.spill_code ? (uint32_t)reloads : 0;
    ModuleFunction function = {.name = arena_format(arena, "%s", name),
                               .file = file ? arena_format(arena, "%s", file) : NULL,
                               .figures = arena_copy(arena, &figures, sizeof figures)};
    vector_push_in(arena, functions, function);
    return true;
}

bool figures_parse(ModuleFunctions *functions, Arena *arena, const char *file, const char *text,
                   Error *error) {
    enum { DEEPEST = 8 };
    OWNED Text line = {0};
    for (uint32_t number = 1; *text; number++, text += line.length + (text[line.length] == '\n')) {
        text_truncate(&line, 0);
        text_add_bytes(&line, text, strcspn(text, "\n"));
        if (strspn(text_string(&line), " \t") == line.length)
            continue;
        JsonReader reader = {file, "baseline", .error = error};
        bool taken = take_line(functions, arena, &reader, json_open(&reader, line.bytes, DEEPEST));
        if (!json_close(&reader) || !taken)
            return fail_at(error, (Location){file, number, 1},
                           "this is not a line that --emit stats prints");
    }
    return functions->count || fail_at(error, (Location){.file = file},
                                       "it lists no function; make it with --emit stats");
}
