// Commands that change what is on screen.
#include "tui/commands/commands.h"
#include "tui/session/saved.h"
#include "tui/views/shared/glossary.h"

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

static bool run_show(Session *session, const char *argument, Error *error) {
    const View *view = session->scene.tab;
    if (!words_contain("next previous", argument))
        view = view_named(argument, error);
    else if (session->scene.view->has_tab)
        view = tab_beside(view, *argument == 'n');
    return view && view_prepare(&session->scene, view, error) && present(session, view);
}

static bool run_help(Session *session, const char *argument, Error *error) {
    (void)error;
    session_show(session, &help_view);
    text_truncate(&session->scene.search, 0);
    text_add(&session->scene.search, argument);
    return present(session, &help_view);
}

static void complete_help(const Scene *scene, Strings *words) {
    complete_show(scene, words);
    ADD_NAMES(words, command_at);
    ADD_NAMES(words, pass_at);
    for (const GlossaryTerm *term = terms; term->name; term++)
        vector_push(words, term->name);
}

static bool run_full(Session *session, const char *argument, Error *error) {
    (void)argument, (void)error;
    session->scene.full_text = !session->scene.full_text;
    return true;
}

static bool run_close(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    (void)argument;
    const View *home = scene->trace                ? scene->tab
                       : session->workspace.module ? &functions_view
                                                   : &samples_view;
    if (scene->search.length)
        text_truncate(&scene->search, 0);
    else if (scene->view != home)
        session_show(session, home);
    else if (scene->followed_from)
        session_show(session, scene->followed_from);
    else if (scene->selected)
        session_select(session, 0);
    else if (scene->quiz.on)
        return command_run(session, "quiz off", error);
    else if (scene->trace)
        session_show(session, &code_view);
    return true;
}

static bool run_prompt(Session *session, const char *argument, Error *error) {
    (void)argument, (void)error;
    session->prompt.kind = ':';
    return true;
}

static bool run_quit(Session *session, const char *argument, Error *error) {
    (void)argument;
    session->finished = session_may_close(session, error);
    return session->finished;
}

const Command show_commands[] = {
    {"show", "VIEW", "show a view, or the next or previous; with -c, print it", .run = run_show,
     .complete = complete_show, .needs = SHOWS_ITSELF},
    {"help", "[WORD]", "show the help, or the parts that have the word", .run = run_help,
     .complete = complete_help, .needs = SHOWS_ITSELF},
    {"full", NULL, "show instructions in full, or in brief again", .run = run_full},
    {"close", NULL, "drop the search or the selection, or go back to the code", .run = run_close,
     .needs = SHOWS_ITSELF},
    {"prompt", NULL, "open the prompt", .run = run_prompt, .needs = SHOWS_ITSELF},
    {"quit", NULL, "leave passwalk", .run = run_quit, .needs = SHOWS_ITSELF},
    {0},
};
