// The table of views, and the operations that several share.
#include "tui/views/view.h"

static const View *const views[] = {
    &code_view,      &values_view,    &phis_view,        &registers_view, &graph_view,
    &cfg_view,       &memory_view,    &diff_view,        &pass_diff_view, &steps_view,
    &stats_view,     &intervals_view, &passes_view,      &step_view,      &source_view,
    &assembly_view,  &why_view,       &history_view,     &pressure_view,  &reaching_view,
    &dominates_view, &origin_view,    &breakpoints_view, &sql_view,       &bookmarks_view,
    &output_view,    &runs_view,      &compare_view,     &rounds_view,    &dominators_view,
    &functions_view, &changes_view,   &spills_view,      &samples_view,   &help_view,
};

const View *view_at(uint32_t index) {
    return index < COUNT_OF(views) ? views[index] : NULL;
}

const View *view_named(const char *name, Error *error) {
    OWNED Text names = {0};
    for (uint32_t index = 0; index < COUNT_OF(views); index++) {
        if (!strcmp(views[index]->name, name))
            return views[index];
        text_add_listed(&names, views[index]->name);
    }
    fail_usage(error, "there is no view '%s'; the views are %s", name, names.bytes);
    return NULL;
}

bool has_what_it_needs(const Scene *scene, Shows needs) {
    return needs == SHOWS_ITSELF ||
           (needs == SHOWS_FILE ? !!scene->workspace->module : !!scene->trace);
}

bool require(const Scene *scene, Shows needs, Error *error) {
    return has_what_it_needs(scene, needs) ||
           fail_usage(error, scene->trace ? "this saved trace holds no source; open that instead"
                             : scene->workspace->module ? "pick a function first"
                                                        : "open a file or a sample first");
}

bool view_prepare(const Scene *scene, const View *view, Error *error) {
    return require(scene, view->shows, error) && (!view->prepare || view->prepare(scene, error));
}

uint32_t one_item(const Scene *scene) {
    (void)scene;
    return 1;
}

uint32_t focus_on_top(const Scene *scene) {
    (void)scene;
    return 0;
}

uint32_t register_count(const Scene *scene) {
    return scene->trace->registers.count;
}

uint32_t focus_on_register(const Scene *scene) {
    if (scene->selected)
        return trace_family(scene->trace, scene->selected);
    vector_each (uint32_t, reg, &scene->snapshot->reason.registers)
        if (register_kind(scene->trace, *reg) == REGISTER_VIRTUAL)
            return *reg;
    return NOWHERE;
}
