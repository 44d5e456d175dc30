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

static void complete_show(const Scene *scene, Strings *words) {
    for (uint32_t index = 0; view_at(index); index++)
        if (has_what_it_needs(scene, view_at(index)->shows))
            vector_push(words, view_at(index)->name);
}

static const View *view_named(const Scene *scene, const char *name, Error *error) {
    if (!strcmp(name, "next") || !strcmp(name, "previous"))
        return scene->view->has_tab ? tab_beside(scene->tab, *name == 'n') : scene->tab;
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
    const View *view = view_named(&session->scene, argument, error);
    if (!view || !require(&session->scene, view->shows, error))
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
    text_truncate(&session->scene.search, 0);
    text_add(&session->scene.search, argument);
    pager_present(session, &help_view);
    return true;
}

static void complete_help(const Scene *scene, Strings *words) {
    complete_show(scene, words);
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
    session->scene.full_text = !session->scene.full_text;
    return true;
}

const Command full_command = {
    .name = "full", .summary = "show instructions in full, or in brief again", .run = run_full};

static bool run_close(Session *session, const char *argument, Error *error) {
    (void)argument;
    const View *home = session->scene.trace        ? session->scene.tab
                       : session->workspace.module ? &functions_view
                                                   : &samples_view;
    if (session->scene.search.length)
        text_truncate(&session->scene.search, 0);
    else if (session->scene.view != home)
        session_show(session, home);
    else if (session->scene.followed_from)
        session_show(session, session->scene.followed_from);
    else if (session->scene.selected)
        session_select(session, 0);
    else if (session->scene.quiz.on)
        return command_run(session, "quiz off", error);
    else if (session->scene.trace)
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
    session->prompt.kind = ':';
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
