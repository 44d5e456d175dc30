#include "tui/commands/commands.h"

#include "tui/views/pager.h"

#include <string.h>

#define BLANKS " \t\r\n"

extern const Command about_command, step_command, back_command, goto_command, pass_command,
    play_command, show_command, help_command, full_command, close_command, quit_command,
    down_command, up_command, line_command, focus_command, choose_command, search_command,
    next_command, previous_command, select_command, pin_command, prompt_command, open_command,
    function_command, export_command, run_command, edit_command, quiz_command, answer_command,
    lesson_command, follow_command, why_command, history_command, pressure_command, break_command,
    delete_command, continue_command, reverse_command, sql_command, save_command, bookmark_command,
    note_command, unmark_command, try_command, runs_command, compare_command, modify_command,
    origin_command, reaching_command, dominates_command, recover_command;

static const Command *const commands[] = {
    &step_command,     &back_command,     &goto_command,     &pass_command,     &about_command,
    &play_command,     &show_command,     &full_command,     &down_command,     &up_command,
    &line_command,     &focus_command,    &choose_command,   &select_command,   &pin_command,
    &search_command,   &next_command,     &previous_command, &open_command,     &function_command,
    &export_command,   &run_command,      &edit_command,     &quiz_command,     &answer_command,
    &lesson_command,   &prompt_command,   &help_command,     &close_command,    &quit_command,
    &follow_command,   &why_command,      &history_command,  &pressure_command, &break_command,
    &delete_command,   &continue_command, &reverse_command,  &sql_command,      &save_command,
    &bookmark_command, &note_command,     &unmark_command,   &try_command,      &runs_command,
    &compare_command,  &modify_command,   &origin_command,   &reaching_command, &dominates_command,
    &recover_command,
};

const Binding bindings[] = {
    {"right l space", "step", "→ ←", "one step forward, or back; also space, l and h"},
    {"left h backspace", "back", NULL, NULL},
    {"shift-right L", "step 10", "shift → ←", "ten steps; also L and H"},
    {"shift-left H", "back 10", NULL, NULL},
    {"]", "pass next", "] [", "to the end of this pass or the next, or of the one before"},
    {"[", "pass previous", NULL, NULL},
    {"{", "about previous", "{ }",
     "to the last or next step about this line, or the selected register"},
    {"}", "about next", NULL, NULL},
    {"w", "why", NULL, "why this line is there, or the selected register is where it is"},
    {"W", "history", NULL, "every step that touched it, under each of its names"},
    {"o", "origin", NULL, "where the selected register's value, or this line's, comes from"},
    {"P", "pressure", NULL, "to the highest pressure, with a list of what is live there"},
    {"b", "break here", "b B", "set or delete a breakpoint on the register or block; list them"},
    {"B", "show breakpoints", NULL, NULL},
    {"c", "continue", "c r", "to the next breakpoint, or back to the last"},
    {"r", "reverse", NULL, NULL},
    {"home g", "goto start", "home end", "to the input, or the last step; also g and G"},
    {"end G", "goto end", NULL, NULL},
    {"p", "play", NULL, "play, or pause; + and - change the speed"},
    {"+ =", "play faster", NULL, NULL},
    {"-", "play slower", NULL, NULL},
    {"down j", "down", "↑ ↓", "move the cursor; also k and j, page up and page down"},
    {"up k", "up", NULL, NULL},
    {"page-down ^F", "down page", NULL, NULL},
    {"page-up ^B", "up page", NULL, NULL},
    {"wheel-down", "down 3", NULL, NULL},
    {"wheel-up", "up 3", NULL, NULL},
    {"<", "up all", "< >", "to the top of the view, or the bottom"},
    {">", "down all", NULL, NULL},
    {".", "focus", NULL, "to each line that the step changed or is about"},
    {"tab", "show next", "tab", "the next view; shift-tab: the one before"},
    {"shift-tab", "show previous", NULL, NULL},
    {"enter", "choose", NULL, "select each register of the line in turn; in a list, go there"},
    {"n", "next", "n N", "the next or previous match, or mention of the selected register"},
    {"N", "previous", NULL, NULL},
    {"d", "next def", "d u", "the selected register's next def, or next use"},
    {"u", "next use", NULL, NULL},
    {"*", "pin", NULL, "always keep the selected register in the chart, or stop"},
    {"/", "search", NULL, "search the view"},
    {"e", "show step", NULL, "the step's reason in full"},
    {"S", "show source", NULL, "the code under its source lines, with variables' names"},
    {"t", "full", NULL, "instructions in full, or in brief"},
    {"f", "show functions", "f s", "pick a function, or a sample"},
    {"s", "show samples", NULL, NULL},
    {"m", "bookmark", "m M", "mark this step, or stop; write its note"},
    {"M", "note", NULL, NULL},
    {"'", "show bookmarks", NULL, "list the bookmarks and notes"},
    {"C", "compare", "C R", "compare this run with the one it came from; show the next run"},
    {"R", "runs next", NULL, NULL},
    {"z", "quiz", NULL, "quiz: answer for the next decision before it is shown; {esc} leaves"},
    {"x", "lesson next", "x X", "the next lesson, or the one before"},
    {"X", "lesson previous", NULL, NULL},
    {":", "prompt", NULL, "type a command; tab completes it"},
    {"? f1", "help", "?", "this help; {/} searches it"},
    {"escape", "close", "esc", "drop the search or the selection, or go back"},
    {"q", "quit", NULL, "quit"},
    {0},
};

const Command *command_at(uint32_t index) {
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

const Command *command_named(const char *name, size_t length, Error *error) {
    if (length == 1 && *name == 'q') // a habit too strong for `quiz` to break
        return &quit_command;
    const Command *found = NULL;
    OWNED Text names = {0};
    uint32_t matches = 0;
    bool settled = false;
    for (uint32_t index = 0; index < COUNT_OF(commands); index++) {
        // A beginning that fits a command up to `quit`, or up to `modify`, keeps its meaning as
        // others are added.
        settled |= matches && index &&
                   (commands[index - 1] == &quit_command || commands[index - 1] == &modify_command);
        if (strncmp(commands[index]->name, name, length) != 0 ||
            (settled && commands[index]->name[length]))
            continue;
        found = commands[index];
        text_format(&names, "%s%s", matches++ ? " or " : "", found->name);
        if (!found->name[length]) {
            matches = 1;
            break;
        }
    }
    if (!matches)
        fail_usage(error, "there is no command '%.*s'; `help commands` lists them", (int)length,
                   name);
    else if (matches > 1)
        fail_usage(error, "'%.*s' could be %s", (int)length, name, names.bytes);
    return matches == 1 ? found : NULL;
}

bool command_accepts(const Command *command, bool has_argument, Error *error) {
    if (has_argument)
        return command->arguments || fail_usage(error, "%s takes no argument", command->name);
    return !command->arguments || command->arguments[0] == '[' ||
           fail_usage(error, "%s needs %s", command->name, command->arguments);
}

bool command_run(Session *session, const char *line, Error *error) {
    line += strspn(line, BLANKS ":");
    size_t length = strcspn(line, BLANKS);
    if (!length)
        return true;
    const Command *command = command_named(line, length, error);
    if (!command || !require(session, command->needs, error))
        return false;
    session->commands_run += command != &prompt_command;
    char *argument = memory_string(line + length + strspn(line + length, BLANKS));
    for (length = strlen(argument); length && strchr(BLANKS, argument[length - 1]);)
        argument[--length] = '\0';
    bool done = command_accepts(command, length, error) && command->run(session, argument, error);
    free(argument);
    return done && (!session->trace || database_ok(session->trace->database, error));
}

const char *command_for_key(const char *key) {
    size_t length = strlen(key);
    for (const Binding *binding = bindings; length && binding->keys; binding++)
        for (const char *at = binding->keys; *at; at += strcspn(at, " "), at += *at == ' ')
            if (strcspn(at, " ") == length && !strncmp(at, key, length))
                return binding->command;
    return NULL;
}

bool may_answer(const Session *session, Error *error) {
    return !session->quiz.on || fail_usage(error, "that would give the quiz away; Esc leaves it");
}

bool present_answer(Session *session, const View *view) {
    text_truncate(&session->search, 0);
    pager_present(session, view);
    return true;
}
