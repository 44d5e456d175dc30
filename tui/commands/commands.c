#include "tui/commands/commands.h"

#include "tui/views/pager.h"

#include <string.h>

#define BLANKS " \t\r\n"

// Each file's commands, ending with a zeroed row.
extern const Command travel_commands[], show_commands[], cursor_commands[], find_commands[],
    files_commands[], export_commands[], run_commands[], edit_commands[], learn_commands[],
    why_commands[], origin_commands[], flow_commands[], break_commands[], sql_commands[],
    bookmarks_commands[], what_if_commands[], modify_commands[];

static const Command *const groups[] = {
    travel_commands,  show_commands,   cursor_commands, find_commands,  files_commands,
    export_commands,  run_commands,    edit_commands,   learn_commands, why_commands,
    origin_commands,  flow_commands,   break_commands,  sql_commands,   bookmarks_commands,
    what_if_commands, modify_commands,
};

const Command *command_at(uint32_t index) {
    for (uint32_t group = 0; group < COUNT_OF(groups); group++)
        for (const Command *command = groups[group]; command->name; command++)
            if (!index--)
                return command;
    return NULL;
}

// How well the beginning of a name fits; 0 if it does not. An older command outranks a newer one,
// so that a beginning keeps its meaning as commands are added.
static int rank(const char *name, const char *start, size_t length) {
    static const char first[] =
        "step back goto pass about play show full down up line focus choose select pin search next "
        "previous open function export run edit quiz answer lesson prompt help close quit";
    static const char second[] = "follow why history pressure break delete continue reverse sql "
                                 "save bookmark note unmark try runs compare modify";
    if (strncmp(name, start, length) != 0)
        return 0;
    if (!name[length] || (length == 1 && !strcmp(name, "quit"))) // a habit too strong for `quiz`
        return 4;
    return words_contain(first, name) ? 3 : words_contain(second, name) ? 2 : 1;
}

const Command *command_named(const char *name, size_t length, Error *error) {
    const Command *found = NULL, *command;
    OWNED Text names = {0};
    int best = 1;
    for (uint32_t index = 0; (command = command_at(index)); index++) {
        int fit = rank(command->name, name, length);
        if (fit > best)
            text_truncate(&names, 0);
        if (fit < best)
            continue;
        best = fit;
        found = names.length ? NULL : command;
        text_format(&names, "%s%s", found ? "" : " or ", command->name);
    }
    if (!names.length)
        fail_usage(error, "there is no command '%.*s'; `help commands` lists them", (int)length,
                   name);
    else if (!found)
        fail_usage(error, "'%.*s' could be %s", (int)length, name, names.bytes);
    return found;
}

const Catalogue catalogue = {&code_view,    &functions_view, &samples_view, &graph_view,
                             &compare_view, command_at,      command_named};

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
    session->saving.commands_run += strcmp(command->name, "prompt") != 0;
    OWNED char *argument = memory_string(line + length + strspn(line + length, BLANKS));
    for (length = strlen(argument); length && strchr(BLANKS, argument[length - 1]);)
        argument[--length] = '\0';
    return command_accepts(command, length, error) && command->run(session, argument, error) &&
           (!session->scene.trace || database_ok(session->scene.trace->database, error));
}

bool present(Session *session, const View *view) {
    session_show(session, view);
    if (session->scene.batch)
        pager_print(&session->scene, (int)session->workspace.options->width, stdout);
    return true;
}

bool present_answer(Session *session, const View *view) {
    text_truncate(&session->scene.search, 0);
    return present(session, view);
}
