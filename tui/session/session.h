// All that commands act on: what is open, what is being looked at, the prompt and what is saved.
#pragma once

#include "tui/session/catalogue.h"
#include "tui/session/recovery_file.h"

enum { PROMPT_ANSWER = '?' };

typedef struct Prompt {
    char kind;    // ':', '/' or PROMPT_ANSWER while it is open or wanted
    Text start;   // what it is to open with
    Text message; // shown until the next key
    bool message_is_error;
} Prompt;

// How much of the runs is safe in a file.
typedef struct Saving {
    Recovery recovery;
    bool reopened;                    // they were read from the open file, which is a saved trace
    const char *saved_as;             // where they were last saved, or NULL
    uint32_t saved_runs;              // how many there were then
    Work stored;                      // all that they have had when read or saved
    uint32_t commands_run, warned_at; // the count when the user was told of unsaved work
} Saving;

typedef struct Session {
    Workspace workspace;
    Scene scene;
    Prompt prompt;
    Saving saving;
    void (*lend_screen)(bool lent); // to another program, and back; NULL if there is none
    bool finished;
} Session;

void session_begin(Session *session, const Catalogue *catalogue, const Options *options,
                   const Progress *progress);
void session_end(Session *session);

// If these fail, the session stays as it was. With no function named, a file that has several
// opens on the list of them, or in batch mode on the first.
bool session_open_file(Session *session, const char *file, const char *function, Error *error);
bool session_open_function(Session *session, uint32_t index, Error *error);
// One of those that workspace_listing() has, which may be in another file.
bool session_open_named(Session *session, const char *function, Error *error);
// answer.c: opens the options' file with their answer.
bool session_open_answer(Session *session, Error *error);
// Goes to the first fault, if the runs are those of a faulty answer.
void session_show_fault(Session *session);

// Closes what is open, and takes the module over, which may be NULL. Runs are to be added next.
void session_adopt_file(Session *session, const char *file, Module *module);

void session_show_run(Session *session, uint32_t index);
// Records the open function again, and adds that as a run. If it fails, nothing is added.
bool session_rerun(Session *session, const PassOptions *options, Error *error);
// Adds a run: the same function in another input, log or saved trace, or another function by name.
bool session_add_file(Session *session, const char *file, Error *error);

// Takes the run's trace over, and shows it.
void session_add_run(Session *session, SessionRun run);

// viewing.c

void session_go(Session *session, uint32_t step);
void session_show(Session *session, const View *view);
void session_select(Session *session, uint32_t reg);
void session_say(Session *session, const char *format, ...) PRINTF_LIKE(2, 3);
void session_complain(Session *session, const Error *error);

// Puts the cursor there, and shows a view of the code.
void session_show_position(Session *session, uint32_t position);
// Shows the code at the step; Esc then returns to the list that is shown now.
void session_follow(Session *session, uint32_t step);
void session_jump(Session *session, const Jump *jump);
