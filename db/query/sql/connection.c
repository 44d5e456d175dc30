#include "db/query/sql/connection.h"

enum { INSTRUCTIONS_BETWEEN_REPORTS = 10000 };

static int should_stop(void *context) {
    Connection *connection = context;
    connection->cancelled |= !progress_continue(connection->progress, connection->activity,
                                                connection->done, connection->total);
    connection->allowance -= MINIMUM(connection->allowance, INSTRUCTIONS_BETWEEN_REPORTS);
    return connection->cancelled || !connection->allowance;
}

void connection_begin(Connection *connection, sqlite3 *handle, const Progress *progress,
                      const char *activity) {
    *connection = (Connection){
        .handle = handle, .progress = progress, .activity = activity, .allowance = UINT64_MAX};
    if (handle)
        sqlite3_progress_handler(handle, INSTRUCTIONS_BETWEEN_REPORTS, should_stop, connection);
    else
        connection_check(connection, SQLITE_NOMEM);
}

void connection_end(Connection *connection) {
    if (connection->handle)
        sqlite3_progress_handler(connection->handle, 0, NULL, NULL);
    text_free(&connection->failure);
}

bool connection_check(Connection *connection, int status) {
    if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE &&
        !connection->status) {
        connection->status = status;
        text_add(&connection->failure, sqlite3_errcode(connection->handle) == status
                                           ? sqlite3_errmsg(connection->handle)
                                           : sqlite3_errstr(status));
    }
    return !connection->status;
}

bool connection_execute(Connection *connection, const char *format, ...) {
    OWNED Text sql = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&sql, format, arguments);
    va_end(arguments);
    if (!connection->status)
        connection_check(connection, sqlite3_exec(connection->handle, sql.bytes, NULL, NULL, NULL));
    return !connection->status;
}

sqlite3_stmt *connection_prepare(Connection *connection, const char *format, ...) {
    OWNED Text sql = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&sql, format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    if (!connection->status)
        connection_check(connection,
                         sqlite3_prepare_v2(connection->handle, sql.bytes, -1, &statement, NULL));
    return statement;
}

bool connection_next_row(Connection *connection, sqlite3_stmt *statement) {
    int status = connection->status ? SQLITE_DONE : sqlite3_step(statement);
    return connection_check(connection, status) && status == SQLITE_ROW;
}

void connection_insert(Connection *connection, sqlite3_stmt *statement, const char *types, ...) {
    va_list values;
    va_start(values, types);
    for (int index = 1; *types && !connection->status; index++, types++) {
        int status;
        if (*types == 's')
            status = sqlite3_bind_text(statement, index, va_arg(values, const char *), -1,
                                       SQLITE_STATIC);
        else if (*types == 'd')
            status = sqlite3_bind_double(statement, index, va_arg(values, double));
        else
            status = sqlite3_bind_int64(statement, index, va_arg(values, uint32_t));
        connection_check(connection, status);
    }
    va_end(values);
    connection_next_row(connection, statement);
    sqlite3_reset(statement);
    if (statement) // a reset keeps the bindings, but the caller need not keep the strings
        sqlite3_clear_bindings(statement);
}

const char *column_string(sqlite3_stmt *statement, int index) {
    const char *text = (const char *)sqlite3_column_text(statement, index);
    return text ? text : "";
}
