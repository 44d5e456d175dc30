// What the user has open and is looking at. Commands change it, and views draw it.
#pragma once

#include "db/saved/work.h"
#include "db/snapshot/snapshot.h"
#include "tui/app/options.h"
#include "tui/draw/grid.h"
#include "tui/session/quiz.h"

enum { PROMPT_ANSWER = '?' };

// A view is a list of items, each some rows tall.
typedef struct Place {
    uint32_t item;
    int row;
} Place;

typedef struct Scroll {
    Place top, cursor;
    bool placed;       // if not, the cursor goes to what the step is about
    int width, height; // of the whole view, with its heading
    Area shown;        // where they were last drawn
} Scroll;

// What a view keeps between drawings. It goes when another function or run is shown.
typedef struct ViewState {
    const struct View *view;
    Scroll scroll;
    void *memory;
    void (*free_memory)(void *memory);
} ViewState;

// One recording of the open function. A what-if is another run, with other options.
typedef struct SessionRun {
    Trace *trace;
    PassOptions options; // its strings are in the session's arena
    Module *module;      // one of the session's other modules; NULL for its own
    const char *file;    // as it was named, if the run is of another file than the session's
    uint32_t base;       // the index of the run that was shown when it was made
    uint32_t step;       // where it was left
} SessionRun;

typedef struct Breakpoint {
    uint32_t number;
    char *words; // see db/query/breakpoints.h
} Breakpoint;

// What the compare view shows.
typedef struct RunChoice {
    uint32_t runs[2];
    const char *pass; // the one after which their code is lined up; NULL leaves that to the view
} RunChoice;

typedef struct Session {
    const Options *options;
    const Progress *progress;
    bool batch; // there is no screen: `show` prints, and nothing is cut short

    char *file;                // NULL until one is open
    Module *module;            // likewise; a saved trace may have none
    VECTOR(char *) files_read; // every one that has been opened or compared
    struct Recovery *recovery; // see recovery.h
    VECTOR(SessionRun) runs;
    uint32_t shown_run; // an index; the user counts from 1
    RunChoice compared;
    VECTOR(Module *) other_modules; // other files, and this one read for other teaching machines
    Arena arena;                    // goes with the runs
    bool reopened;                  // they were read from the file, which is a saved trace
    const char *saved_as;           // where they were last saved, or NULL
    uint32_t saved_runs;            // how many there were then
    Work stored;                    // all that they have had when read or saved
    Trace *trace; // the shown run's; NULL until a function is open, like the snapshot
    Snapshot *snapshot;
    Numbers changed; // the positions that the step added, rewrote or removed, rising

    const struct View *view;
    const struct View *tab;           // the last one shown that has a tab
    const struct View *followed_from; // the one whose link led here, or NULL
    VECTOR(ViewState *) states;
    uint32_t selected; // a register, or 0
    Numbers pinned;
    bool full_text;
    Text search;
    Quiz quiz;
    VECTOR(Breakpoint) breakpoints; // they outlast the run and the function
    uint32_t breakpoints_made;

    Text message; // shown until the next key
    bool message_is_error;
    char prompt;       // ':', '/' or PROMPT_ANSWER while the prompt is open or wanted
    Text prompt_start; // what it is to open with
    uint32_t commands_run, warned_at; // the count when the user was told of unsaved work
    uint32_t speed;                   // of playing, in steps a second
    bool playing, finished;
} Session;

void session_begin(Session *session, const Options *options, const Progress *progress);
void session_end(Session *session);

// If these fail, the session stays as it was. With no function named, a file that has several
// opens on the list of them, or in batch mode on the first.
bool session_open_file(Session *session, const char *file, const char *function, Error *error);
bool session_open_function(Session *session, uint32_t index, Error *error);

// Closes what is open, and takes the module over, which may be NULL. Runs are to be added next.
void session_adopt_file(Session *session, const char *file, Module *module);

void session_show_run(Session *session, uint32_t index);
// Records the open function again, and adds that as a run. If it fails, nothing is added.
bool session_rerun(Session *session, const PassOptions *options, Error *error);
// The module itself; or, if its teaching machine has another size, one that is read again from its
// text and lasts as long as the runs. NULL if that fails.
Module *session_resize_machine(Session *session, Module *module, uint32_t count, Error *error);
// The shown run's, for a what-if to start from.
PassOptions session_run_options(const Session *session);
// What repeats the shown run up to the end of the current pass. It may point into `list`.
PassOptions session_options_so_far(const Session *session, Text *list);
Module *session_run_module(const Session *session); // NULL if it cannot be run again
// Adds a run: the same function in another input, log or saved trace, or another function by name.
bool session_add_file(Session *session, const char *file, Error *error);
// Whether the two runs started from the very same text.
bool session_same_input(const Session *session, uint32_t first, uint32_t second);

// Adds one, unless there is one with these words.
const Breakpoint *session_add_breakpoint(Session *session, const char *words);
Breakpoint *session_find_breakpoint(const Session *session, const char *words); // or NULL

// viewing.c

void session_go(Session *session, uint32_t step);
void session_show(Session *session, const struct View *view);
void session_select(Session *session, uint32_t reg);
void session_say(Session *session, const char *format, ...) PRINTF_LIKE(2, 3);
void session_complain(Session *session, const Error *error);

ViewState *session_state(Session *session, const struct View *view);
// Where the cursor is in the code, whichever view is shown.
uint32_t session_code_position(Session *session);
// Puts it there, and shows a view of the code.
void session_show_position(Session *session, uint32_t position);

// How many of the step's changes lie before the position.
uint32_t session_changes_before(const Session *session, uint32_t position);
bool session_changed(const Session *session, uint32_t position);
// For a view that shows only what matches the search.
bool session_matches(const Session *session, const char *text);
