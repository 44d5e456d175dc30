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

const Catalogue catalogue = {&code_view, &functions_view, &samples_view, command_at, command_named};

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
    if (!command || !require(&session->scene, command->needs, error))
        return false;
    session->saving.commands_run += command != &prompt_command;
    char *argument = memory_string(line + length + strspn(line + length, BLANKS));
    for (length = strlen(argument); length && strchr(BLANKS, argument[length - 1]);)
        argument[--length] = '\0';
    bool done = command_accepts(command, length, error) && command->run(session, argument, error);
    free(argument);
    return done && (!session->scene.trace || database_ok(session->scene.trace->database, error));
}

bool may_answer(const Scene *scene, Error *error) {
    return !scene->quiz.on || fail_usage(error, "that would give the quiz away; Esc leaves it");
}

bool present_answer(Session *session, const View *view) {
    text_truncate(&session->scene.search, 0);
    pager_present(session, view);
    return true;
}
