// The counts and costs of a module's functions, and how two sets of them differ.
#pragma once

#include "engine/formats/module.h"

typedef enum FigureKind {
    FIGURE_COST, // the three costs together
    FIGURE_RELOADS,
    FIGURE_RELOAD_COST,
    FIGURE_SPILLS,
    FIGURE_SPILL_COST,
    FIGURE_COPIES,
    FIGURE_COPY_COST,
    FIGURE_INSTRUCTIONS,
    FIGURE_KINDS,
} FigureKind;

const char *figure_name(FigureKind kind); // "reload-cost"
// NAN if it is not known, or there are no figures.
double figure_of(const FunctionFigures *figures, FigureKind kind);

// Has LLVM print only the passes that figures rest on, where `passes` lets it run to the end.
void input_for_figures(InputOptions *input, const PassOptions *passes);
// Runs the passes on a function, unrecorded and unchecked, and keeps its figures in the module.
// `notices` may be NULL.
bool module_measure_function(Module *module, uint32_t index, const PassOptions *options,
                             Text *notices, Error *error);
// The same for each that has not been tried. One whose passes fail is left with no figures, so this
// fails only when cancelled.
bool module_measure(Module *module, const PassOptions *options, const Progress *progress,
                    Error *error);
bool module_is_measured(const Module *module);

typedef struct FigureChange {
    const char *name, *file;
    bool present[2]; // before and after, like the values
    double values[2][FIGURE_KINDS];
} FigureChange;

typedef VECTOR(FigureChange) FigureChanges;

// The functions whose figures differ, those whose cost has changed most first. It is all in the
// arena.
FigureChanges figures_compare(const ModuleFunctions *before, const ModuleFunctions *after,
                              Arena *arena);
// But for the rounding of --emit stats.
bool figure_changed(const FigureChange *change, FigureKind kind);

// Reads what --emit stats printed. The list is in the arena.
bool figures_parse(ModuleFunctions *functions, Arena *arena, const char *file, const char *text,
                   Error *error);
