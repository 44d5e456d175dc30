// The one rule for replacing a file: it may hold nothing that would be lost. That rules out
// whatever has been opened, whatever passwalk did not write, and another's notes.
#include "db/saved/saved.h"
#include "engine/base/file.h"
#include "engine/base/whole_file.h"
#include "tui/export/export.h"
#include "tui/session/saved.h"

#include <errno.h>
#include <sys/stat.h>

#define SEAL " Exported by passwalk, which replaces it unless it is edited: "
#define FOREIGN "this is a file that passwalk did not write"
#define ADVICE "choose another name, or delete it first"

// Exports that their user may go on to edit

// Line ends do not count, since version control may change them.
static uint32_t seal_of(const char *start, const char *end) {
    uint32_t hash = 0x811C9DC5;
    for (; start < end; start++)
        if (*start != '\r')
            hash = (hash ^ (unsigned char)*start) * 0x01000193;
    return hash;
}

void export_seal(const Exporter *exporter, const char *text, size_t length, FILE *file) {
    (void)fwrite(text, 1, length, file);
    (void)fprintf(file, "%s" SEAL "%08x%s\n", exporter->comment, seal_of(text, text + length),
                  exporter->comment_end ? exporter->comment_end : "");
}

// Why the text is to be kept; NULL if it is an export as passwalk left it.
static const char *reason_to_keep(const char *text) {
    const char *seal = NULL;
    for (const char *at = text; (at = strstr(at, SEAL)); at++)
        seal = at;
    if (!seal)
        return FOREIGN;
    const char *comment = seal;
    while (comment > text && strchr("#/%<!-", comment[-1]))
        comment--;
    char *end;
    bool intact = strtoul(seal + strlen(SEAL), &end, 16) == seal_of(text, comment);
    return intact && !end[strspn(end, " ->\r\n")] ? NULL : "this was edited after it was exported";
}

// Exports for programs to read, which are known by how they begin

// A query may have any columns, so a table is known only by its heading's quotes and line end.
static bool is_table(const char *head) {
    const char *end = head + strcspn(head, "\n");
    return *head == '"' && end - head > 2 && string_starts_with(end - 2, "\"\r\n");
}

static bool begins_as_export(const char *extension, const char *head) {
    static const struct {
        const char *extension, *start, *later;
    } signs[] = {
        {".html", "<!DOCTYPE html>", "<title>passwalk</title>"},
        {".svg", "<svg xmlns=", "font-size=\"14.95\">"},
        {".jsonl", "{\"format\":\"passwalk-trace\"", ""},
        {".cast", "{\"version\": 2, ", "[0.00, \"o\", \"\\u001b[?25l"},
        {".csv", "\"step\",\"pass\",\"kind\",\"rule\",", ""},
    };
    for (size_t index = 0; index < COUNT_OF(signs); index++)
        if (!strcmp(extension, signs[index].extension) &&
            string_starts_with(head, signs[index].start) && strstr(head, signs[index].later))
            return true;
    return !strcmp(extension, ".csv") && is_table(head);
}

// An export may be larger than any file that is read whole.
static bool read_start(const char *path, Text *head, Error *error) {
    char start[1 << 16];
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail_at(error, (Location){.file = path}, "cannot open it: %s", strerror(errno));
    text_add_bytes(head, start, fread(start, 1, sizeof start, file));
    (void)fclose(file);
    return true;
}

// The rule

static bool was_opened(const Session *session, const char *path) {
    bool opened = file_is_input(path, session->workspace.options->input.target);
    vector_each (char *, file, &session->workspace.files_read)
        opened |= file_is_input(path, *file);
    vector_each (const SessionRun, run, &session->workspace.runs)
        opened |= strcmp(run->trace->heading.file, "-") != 0 &&
                  file_is_input(path, run->trace->heading.file);
    return opened;
}

// What these runs once had, and the user has since removed, may go. `own`: they were read from
// this file, or last saved to it.
static bool check_saved_trace(const Session *session, const char *path, bool saving, bool own,
                              Error *error) {
    Work stored = {0}, held = {0};
    OWNED Text loss = {0};
    Error unread = {0};
    bool readable = saved_read_work(path, &stored, &unread);
    bool scripted = session->scene.batch && !own;
    if (saving)
        session_add_work(session, &held);
    for (uint32_t index = 0; saving && !scripted && index < session->saving.stored.count; index++)
        work_add(&held, session->saving.stored.items[index]);
    bool loses = work_describe_loss(&stored, &held, scripted, &loss);
    Location location = {.file = path};
    if (!readable)
        fail_at(error, location, "%s. It may hold notes; " ADVICE, unread.message);
    else if (loses && own)
        fail_at(error, location,
                "it was saved from elsewhere meanwhile, with %s that would be lost; choose "
                "another name",
                loss.bytes);
    else if (loses)
        fail_at(error, location, "replacing it would lose %s; " ADVICE, loss.bytes);
    work_free(&stored);
    work_free(&held);
    return readable && !loses;
}

bool export_may_replace(const Session *session, const Exporter *exporter, const char *path,
                        Error *error) {
    Location location = {.file = path};
    bool saving = !strcmp(exporter->extension, SAVED_EXTENSION);
    bool own =
        saving && (file_is_input(path, session->saving.saved_as) ||
                   (session->saving.reopened && file_is_input(path, session->workspace.file)));
    if (!own && was_opened(session, path))
        return fail_at(error, location, "this is the input; choose another name");
    if (saved_is_database(path))
        return check_saved_trace(session, path, saving, own, error);
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return true;
    OWNED Text text = {0};
    if (!(exporter->comment ? file_read : read_start)(path, &text, error))
        return false;
    if (!text.length || begins_as_export(exporter->extension, text.bytes))
        return true;
    const char *reason = exporter->comment ? reason_to_keep(text.bytes) : FOREIGN;
    return !reason || fail_at(error, location, "%s; " ADVICE, reason);
}
