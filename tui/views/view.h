// The table of views, and what they share. tui/session/catalogue.h says what a view is.
#pragma once

#include "tui/session/session.h"

extern const View code_view, values_view, phis_view, registers_view, graph_view, cfg_view,
    memory_view, diff_view, pass_diff_view, steps_view, stats_view, intervals_view, passes_view,
    step_view, source_view, assembly_view, why_view, history_view, pressure_view, reaching_view,
    dominates_view, origin_view, breakpoints_view, sql_view, bookmarks_view, output_view, runs_view,
    compare_view, rounds_view, dominators_view, functions_view, changes_view, spills_view,
    samples_view, help_view;

// NULL past the last.
const View *view_at(uint32_t index);
const View *view_named(const char *name, Error *error);

// Whether the scene has open what a view or a command needs.
bool has_what_it_needs(const Scene *scene, Shows needs);
bool require(const Scene *scene, Shows needs, Error *error);
// Does its slow work, ahead of showing or exporting it. Fails if the view cannot be shown.
bool view_prepare(const Scene *scene, const View *view, Error *error);

// Operations that several views share.
uint32_t one_item(const Scene *scene);
uint32_t register_count(const Scene *scene);
uint32_t focus_on_top(const Scene *scene);
// The selected register, or else the step's first virtual one.
uint32_t focus_on_register(const Scene *scene);
