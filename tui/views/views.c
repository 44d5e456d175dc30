// The table of views, and the operations that several share.
#include "tui/views/view.h"

static const View *const views[] = {
    &code_view,   &values_view,      &phis_view,      &registers_view, &graph_view,
    &cfg_view,    &memory_view,      &diff_view,      &pass_diff_view, &steps_view,
    &stats_view,  &intervals_view,   &passes_view,    &step_view,      &source_view,
    &why_view,    &history_view,     &pressure_view,  &reaching_view,  &dominates_view,
    &origin_view, &breakpoints_view, &sql_view,       &bookmarks_view, &output_view,
    &runs_view,   &compare_view,     &functions_view, &samples_view,   &help_view,
};

const View *view_at(uint32_t index) {
    return index < COUNT_OF(views) ? views[index] : NULL;
}

bool has_what_it_needs(const Session *session, Shows needs) {
    return needs == SHOWS_ITSELF || (needs == SHOWS_FILE ? !!session->module : !!session->trace);
}

bool require(const Session *session, Shows needs, Error *error) {
    return has_what_it_needs(session, needs) ||
           fail_usage(error, session->trace ? "this saved trace holds no source; open that instead"
                             : session->module ? "pick a function first"
                                               : "open a file or a sample first");
}

void *view_memory(Session *session, const View *view, size_t size,
                  void (*free_memory)(void *memory)) {
    ViewState *state = session_state(session, view);
    if (!state->memory)
        state->memory = memory_allocate(1, size);
    state->free_memory = free_memory;
    return state->memory;
}

int one_heading_row(Session *session) {
    (void)session;
    return 1;
}

uint32_t one_item(Session *session) {
    (void)session;
    return 1;
}

uint32_t register_count(Session *session) {
    return session->trace->registers.count;
}

uint32_t focus_on_register(Session *session) {
    if (session->selected)
        return trace_family(session->trace, session->selected);
    vector_each (uint32_t, reg, &session->snapshot->reason.registers)
        if (register_kind(session->trace, *reg) == REGISTER_VIRTUAL)
            return *reg;
    return NOWHERE;
}
