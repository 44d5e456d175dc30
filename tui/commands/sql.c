// sql [QUERY]
#include "tui/views/trace/sql.h"
#include "tui/commands/commands.h"

static bool run_sql(Session *session, const char *argument, Error *error) {
    if (*argument == '.')
        return fail_usage(error, "there are no dot commands here; `sql` alone lists the views");
    if (!sql_ask(&session->scene, *argument ? argument : NULL, error))
        return false;
    if (sql_result(&session->scene)->cut_short)
        session_say(session, "Only the first rows are shown; `export FILE.csv` writes them all.");
    return command_run(session, "show sql", error);
}

const Command sql_commands[] = {
    {"sql", "[QUERY]", "query the trace with a SELECT; alone, list the views and their columns",
     .run = run_sql},
    {0},
};
