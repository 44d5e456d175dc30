#include "engine/passes/passes.h"
#include "tui/session/catalogue.h"

#include <strings.h>

enum { USUAL_SPEED = 2 };

Scene scene_new(const Workspace *workspace) {
    return (Scene){.workspace = workspace,
                   .view = workspace->catalogue->samples,
                   .tab = workspace->catalogue->code,
                   .states = memory_allocate(1, sizeof(ViewStates)),
                   .speed = USUAL_SPEED};
}

static void forget(ViewState *state) {
    if (state->memory && state->free_memory)
        state->free_memory(state->memory);
    state->memory = NULL;
}

void scene_leave_run(Scene *scene, bool for_good) {
    uint32_t kept = 0;
    vector_each (ViewState *, state, scene->states) {
        if ((*state)->view->spans_runs && !for_good) {
            scene->states->items[kept++] = *state;
            continue;
        }
        forget(*state);
        vector_free(&(*state)->unfolded);
        free(*state);
    }
    scene->states->count = kept;
    snapshot_free(scene->snapshot);
    scene->snapshot = NULL;
    scene->followed_from = NULL;
    scene->trace = NULL;
    scene->selected = scene->pinned.count = scene->changed.count = 0;
    scene->playing = false;
    text_truncate(&scene->search, 0);
    vector_free(&scene->quiz.graded);
    text_free(&scene->quiz.comment);
    scene->quiz = (Quiz){0};
}

void scene_free(Scene *scene) {
    scene_leave_run(scene, true);
    vector_free(scene->states);
    free(scene->states);
    vector_free(&scene->changed, &scene->pinned);
    text_free(&scene->search);
}

static Numbers copy_numbers(const Numbers *numbers) {
    Numbers copy = {0};
    vector_each (const uint32_t, number, numbers)
        vector_push(&copy, *number);
    return copy;
}

Scene scene_copy(const Scene *scene) {
    Scene copy = *scene;
    copy.snapshot = snapshot_new(scene->trace, scene->snapshot->step);
    if (quiz_is_asking(scene))
        question_pose(copy.snapshot);
    copy.changed = copy_numbers(&scene->changed);
    copy.pinned = copy_numbers(&scene->pinned);
    copy.search = copy.quiz.comment = (Text){0};
    text_add(&copy.search, text_string(&scene->search));
    text_add(&copy.quiz.comment, text_string(&scene->quiz.comment));
    copy.quiz.graded = (Bits){0};
    copy.states = memory_allocate(1, sizeof *copy.states);
    vector_each (ViewState *, original, scene->states) {
        ViewState *state = view_state(&copy, (*original)->view);
        state->scroll = (*original)->scroll;
        state->inquiry = (*original)->inquiry;
        bits_unite(&state->unfolded, &(*original)->unfolded);
        state->memory = state->view->holds_answer ? (*original)->memory : NULL;
    }
    return copy;
}

void scene_go(Scene *scene, uint32_t step) {
    snapshot_move(scene->snapshot, step);
    text_truncate(&scene->quiz.comment, 0);
    trace_changed_positions(scene->trace, step ? step - 1 : 0, step, &scene->changed);
    vector_each (ViewState *, state, scene->states)
        (*state)->scroll.placed &= !(*state)->view->focus;
}

ViewState *view_state(const Scene *scene, const View *view) {
    vector_each (ViewState *, state, scene->states)
        if ((*state)->view == view)
            return *state;
    ViewState *state = memory_allocate(1, sizeof *state);
    *state = (ViewState){.view = view, .scroll.width = (int)scene->workspace->options->width};
    vector_push(scene->states, state);
    return state;
}

void *view_memory(const Scene *scene, const View *view, size_t size,
                  void (*free_memory)(void *memory)) {
    ViewState *state = view_state(scene, view);
    if (!state->memory) {
        state->memory = memory_allocate(1, size);
        state->free_memory = free_memory;
    }
    return state->memory;
}

bool view_renew(const Scene *scene, const View *view, uint64_t key) {
    ViewState *state = view_state(scene, view);
    if (state->key != key)
        forget(state);
    state->key = key;
    return !state->memory;
}

void view_ask(const Scene *scene, const View *view, Inquiry inquiry) {
    ViewState *state = view_state(scene, view);
    forget(state);
    state->inquiry = inquiry;
    state->inquiry.made = true;
    state->scroll.top = state->scroll.cursor = (Place){0};
    state->scroll.placed = false;
}

Jump jump_from(const Scene *scene, Place place) {
    Jump jump = {NOWHERE, NOWHERE, NOWHERE, NOWHERE, .slot = NOWHERE, .topic = {0, NOWHERE}};
    scene->view->choose(scene, place, &jump);
    return jump;
}

uint32_t scene_code_position(const Scene *scene) {
    const View *code = scene->workspace->catalogue->code;
    const Scroll *scroll = &view_state(scene, code)->scroll;
    return scroll->placed ? scroll->cursor.item : code->focus(scene);
}

void scene_place_cursor(const Scene *scene, uint32_t position) {
    Scroll *scroll = &view_state(scene, scene->workspace->catalogue->code)->scroll;
    scroll->cursor = (Place){.item = position};
    scroll->placed = true;
}

uint32_t scene_changes_before(const Scene *scene, uint32_t position) {
    uint32_t low = 0;
    bisect(low, scene->changed.count, scene->changed.items[low] < position);
    return low;
}

bool scene_changed(const Scene *scene, uint32_t position) {
    uint32_t index = scene_changes_before(scene, position);
    return index < scene->changed.count && scene->changed.items[index] == position;
}

bool scene_matches(const Scene *scene, const char *text) {
    const Text *search = &scene->search;
    do
        if (!strncasecmp(text, text_string(search), search->length))
            return true;
    while (*text++);
    return false;
}

bool runs_share_input(const Scene *scene, uint32_t first, uint32_t second) {
    const SessionRun *runs = scene->workspace->runs.items;
    return runs[first].file == runs[second].file &&
           !strcmp(runs[first].trace->heading.file, runs[second].trace->heading.file) &&
           !strcmp(runs[first].trace->heading.function, runs[second].trace->heading.function);
}

PassOptions scene_run_options(const Scene *scene) {
    return scene->workspace->runs.items[scene->shown_run].options;
}

// The trace's passes up to the current one are named one by one, since a list may repeat a pass.
// With the default pipeline, though, each function has its own.
PassOptions scene_options_so_far(const Scene *scene, Text *list) {
    const Trace *trace = scene->trace;
    const PassRow *current = trace_pass_of(trace, scene->snapshot->step);
    PassOptions options = scene_run_options(scene);
    options.overridden = trace->heading.function;
    options.overrides_may_lapse = true;
    bool edited = false;
    for (const PassRow *pass = trace->passes.items; pass <= current; pass++)
        edited |= !strcmp(pass->name, memory_ssa_pass.name);
    options.edits = edited ? options.edits : NULL;
    options.stop_after = scene->snapshot->step ? current->name : NULL;
    if (options.stop_after && !options.passes)
        return options;
    for (const PassRow *pass = trace->passes.items + 1; pass <= current; pass++)
        text_format(list, "%s,", pass->name);
    options.passes = list->length ? list->bytes : "none";
    options.stop_after = NULL;
    return options;
}

Module *scene_run_module(const Scene *scene) {
    const SessionRun *run = &scene->workspace->runs.items[scene->shown_run];
    return run->module || !runs_share_input(scene, 0, scene->shown_run) ? run->module
                                                                        : scene->workspace->module;
}
