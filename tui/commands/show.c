// Commands that change what is on screen.
#include "tui/commands/commands.h"
#include "tui/session/saved.h"
#include "tui/views/pager.h"
#include "tui/views/shared/glossary.h"

#include <string.h>

static const View *tab_beside(const View *tab, bool after) {
    const View *first = NULL, *previous = NULL, *view;
    for (uint32_t index = 0; (view = view_at(index)); index++) {
        if (!view->has_tab)
            continue;
        if (after ? previous == tab : view == tab && previous)
            return after ? view : previous;
        first = first ? first : view;
        previous = view;
    }
    return after ? first : previous;
}

static void complete_show(Session *session, Strings *words) {
    for (uint32_t index = 0; view_at(index); index++)
        if (has_what_it_needs(session, view_at(index)->shows))
            vector_push(words, view_at(index)->name);
}

static const View *view_named(const Session *session, const char *name, Error *error) {
    if (!strcmp(name, "next") || !strcmp(name, "previous"))
        return session->view->has_tab ? tab_beside(session->tab, *name == 'n') : session->tab;
    for (uint32_t index = 0; view_at(index); index++)
        if (!strcmp(view_at(index)->name, name))
            return view_at(index);
    OWNED Text names = {0};
    for (uint32_t index = 0; view_at(index); index++)
        text_add_listed(&names, view_at(index)->name);
    fail_usage(error, "there is no view '%s'; the views are %s", name, names.bytes);
    return NULL;
}

static bool run_show(Session *session, const char *argument, Error *error) {
    const View *view = view_named(session, argument, error);
    if (!view || !require(session, view->shows, error))
        return false;
    pager_present(session, view);
    return true;
}

const Command show_command = {
    .name = "show",
    .arguments = "VIEW",
    .summary = "show a view, or the next or previous; with -c, print it",
    .needs = SHOWS_ITSELF,
    .run = run_show,
    .complete = complete_show,
};

static bool run_help(Session *session, const char *argument, Error *error) {
    (void)error;
    session_show(session, &help_view);
    text_truncate(&session->search, 0);
    text_add(&session->search, argument);
    pager_present(session, &help_view);
    return true;
}

static void complete_help(Session *session, Strings *words) {
    complete_show(session, words);
    for (uint32_t index = 0; command_at(index); index++)
        vector_push(words, command_at(index)->name);
    for (uint32_t index = 0; pass_at(index); index++)
        vector_push(words, pass_at(index)->name);
    for (const Term *term = terms; term->name; term++)
        vector_push(words, term->name);
}

const Command help_command = {
    .name = "help",
    .arguments = "[WORD]",
    .summary = "show the help, or the parts that have the word",
    .needs = SHOWS_ITSELF,
    .run = run_help,
    .complete = complete_help,
};

static bool run_full(Session *session, const char *argument, Error *error) {
    (void)argument, (void)error;
    session->full_text = !session->full_text;
    return true;
}

const Command full_command = {
    .name = "full", .summary = "show instructions in full, or in brief again", .run = run_full};

static bool run_close(Session *session, const char *argument, Error *error) {
    (void)argument;
    const View *home = session->trace    ? session->tab
                       : session->module ? &functions_view
                                         : &samples_view;
    if (session->search.length)
        text_truncate(&session->search, 0);
    else if (session->view != home)
        session_show(session, home);
    else if (session->followed_from)
        session_show(session, session->followed_from);
    else if (session->selected)
        session_select(session, 0);
    else if (session->quiz.on)
        return command_run(session, "quiz off", error);
    else if (session->trace)
        session_show(session, &code_view);
    return true;
}

const Command close_command = {
    .name = "close",
    .summary = "drop the search or the selection, or go back to the code",
    .needs = SHOWS_ITSELF,
    .run = run_close,
};

static bool run_prompt(Session *session, const char *argument, Error *error) {
    (void)argument, (void)error;
    session->prompt = ':';
    return true;
}

const Command prompt_command = {
    .name = "prompt", .summary = "open the prompt", .needs = SHOWS_ITSELF, .run = run_prompt};

static bool run_quit(Session *session, const char *argument, Error *error) {
    (void)argument;
    session->finished = session_may_close(session, error);
    return session->finished;
}

const Command quit_command = {
    .name = "quit", .summary = "leave passwalk", .needs = SHOWS_ITSELF, .run = run_quit};
