// What is being looked at: a run, a step and a view. It is all that a view is given, and to read
// only. The user has one scene, and each export has its own.
#pragma once

#include "tui/draw/grid.h"
#include "tui/session/quiz.h"
#include "tui/session/workspace.h"

typedef struct View View;

typedef struct Scroll {
    Place top, cursor;
    bool placed;       // if not, the cursor goes to what the step is about
    int width, height; // of the whole view, with its heading
    Area shown;        // where they were last drawn
} Scroll;

// What a command has asked of a view, which answers it again at each step.
typedef struct Inquiry {
    bool made;
    Topic topic;
    uint32_t position, subregister; // a second line, or a part of the register
} Inquiry;

// What a view keeps between drawings. It goes when another function or run is shown.
typedef struct ViewState {
    const View *view;
    Scroll scroll;
    Inquiry inquiry;
    Bits unfolded; // items
    void *memory;
    uint64_t key;                      // see view_renew()
    void (*free_memory)(void *memory); // NULL if it is borrowed
} ViewState;

typedef VECTOR(ViewState *) ViewStates;

// What the compare view shows.
typedef struct RunChoice {
    uint32_t runs[2];
    const char *pass; // the one after which their code is lined up; NULL leaves that to the view
} RunChoice;

typedef struct Scene {
    const Workspace *workspace;
    bool batch; // there is no screen: `show` prints, and nothing is cut short

    uint32_t shown_run; // an index; the user counts from 1
    RunChoice compared;
    Trace *trace; // the shown run's; NULL until a function is open, like the snapshot
    Snapshot *snapshot;
    Numbers changed; // the positions that the step added, rewrote or removed, rising

    const View *view;
    const View *tab;           // the last one shown that has a tab
    const View *followed_from; // the one whose link led here, or NULL
    ViewStates *states;        // the one part that drawing may change
    uint32_t selected;         // a register, or 0
    Numbers pinned;
    bool full_text;
    uint32_t function_order; // see tui/views/runs/functions.h
    Text search;
    Quiz quiz;
    bool playing;
    uint32_t speed; // in steps a second
} Scene;

Scene scene_new(const Workspace *workspace);
// One that starts out the same and moves on its own. It must be freed before the original changes.
Scene scene_copy(const Scene *scene);
void scene_free(Scene *scene);
// Forgets all that is in terms of the shown trace; `for_good`, of the other runs too.
void scene_leave_run(Scene *scene, bool for_good);
void scene_go(Scene *scene, uint32_t step);

ViewState *view_state(const Scene *scene, const View *view);
// What a view keeps between drawings; zeroed at first, and again when another run is shown.
void *view_memory(const Scene *scene, const View *view, size_t size,
                  void (*free_memory)(void *memory));
// Defines `Type *name(scene)`, which gets that. The other arguments release the parts of `memory`.
#define VIEW_MEMORY(name, Type, view, ...)                                                         \
    static void free_##name(void *block) {                                                         \
        Type *memory = block;                                                                      \
        __VA_ARGS__;                                                                               \
        free(memory);                                                                              \
    }                                                                                              \
    static Type *name(const Scene *scene) {                                                        \
        return view_memory(scene, view, sizeof(Type), free_##name);                                \
    }
// Has the view forget what it keeps, unless that was made for this key. True if it has nothing now.
bool view_renew(const Scene *scene, const View *view, uint64_t key);
// Has the view forget what it keeps, and start from its top.
void view_ask(const Scene *scene, const View *view, Inquiry inquiry);

// Where the cursor is in the code, whichever view is shown.
uint32_t scene_code_position(const Scene *scene);
void scene_place_cursor(const Scene *scene, uint32_t position);

// How many of the step's changes lie before the position.
uint32_t scene_changes_before(const Scene *scene, uint32_t position);
bool scene_changed(const Scene *scene, uint32_t position);
// For a view that shows only what matches the search.
bool scene_matches(const Scene *scene, const char *text);

// The shown run's, for a what-if to start from.
PassOptions scene_run_options(const Scene *scene);
// What repeats the shown run up to the end of the current pass. It may point into `list`.
PassOptions scene_options_so_far(const Scene *scene, Text *list);
Module *scene_run_module(const Scene *scene); // NULL if it cannot be run again
// Whether the two runs started from the very same text.
bool runs_share_input(const Scene *scene, uint32_t first, uint32_t second);
