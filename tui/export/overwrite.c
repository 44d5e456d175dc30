// The one rule for replacing a file: it may hold nothing that would be lost. That rules out
// whatever has been opened, whatever passwalk did not write, and another's notes.
#include "db/saved/saved.h"
#include "engine/base/file.h"
#include "engine/base/whole_file.h"
#include "engine/driver/answers/claims.h"
#include "engine/driver/formats.h"
#include "engine/driver/pipeline.h"
#include "engine/driver/recognise.h"
#include "tui/export/export.h"
#include "tui/session/saved.h"
#include "tui/views/view.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define TITLE "# The code "
#define GRAPH_SETTINGS "<br/> >\n  labelloc=t fontname=Helvetica pad=0.2\n"
#define SEAL " Exported by passwalk, which replaces it unless it is edited: "
#define FOREIGN "this is source that passwalk did not write"
#define UNKNOWN "this is a file that passwalk did not write"
#define ADVICE "choose another name, or delete it first"

// Exported code

// Line ends do not count, since version control may change them.
static uint32_t seal_of(const char *start, const char *end) {
    uint32_t hash = 0x811C9DC5;
    for (; start < end; start++)
        if (*start != '\r')
            hash = (hash ^ (unsigned char)*start) * 0x01000193;
    return hash;
}

void export_seal(const char *code, size_t length, FILE *file) {
    (void)fwrite(code, 1, length, file);
    (void)fprintf(file, "%s" SEAL "%08x\n", *code == '/' ? "//" : "#",
                  seal_of(code, code + length));
}

static bool has_title(const char *code) {
    OWNED Text title = {0};
    text_add_bytes(&title, code, strcspn(code, "\r\n"));
    const char *line = text_string(&title);
    return !strcmp(line, TITLE "as it was read") ||
           (string_starts_with(line, TITLE "after ") && pass_named(line + strlen(TITLE "after ")));
}

// Why the code is to be kept; NULL if it is an export as passwalk left it.
static const char *reason_to_keep_code(const char *code) {
    const char *seal = NULL;
    for (const char *at = code; (at = strstr(at, SEAL)); at++)
        seal = at;
    // Older exports have none.
    if (!seal)
        return has_title(code) || strstr(code, GRAPH_SETTINGS) ? NULL : FOREIGN;
    const char *mark = seal;
    while (mark > code && strchr("#/", mark[-1]))
        mark--;
    char *end;
    bool intact = strtoul(seal + strlen(SEAL), &end, 16) == seal_of(code, mark);
    return intact && !end[strspn(end, "\r\n->")] ? NULL : "this was edited after it was exported";
}

// Exported prose

// A view by itself has no title, but leaves the first column to the cursor.
static bool is_lone_view(const char *text) {
    for (const char *at = text; *at; at += strcspn(at, "\n"), at += *at == '\n') {
        bool is_fence = *at == '`' && (at == text ? string_starts_with(at + strspn(at, "`"), "text")
                                                  : !at[strspn(at, "`\r\n")]);
        if (!is_fence && !strchr(" \r\n", *at))
            return false;
    }
    return true;
}

// One with no items is a sentence, known by its words up to a key's name or the first wrap.
static bool is_empty_view(const char *text) {
    enum { TELLING = 24, LONGEST = 300 };
    const char *words = *text == '`' ? text + strcspn(text, "\n") : text;
    words += strspn(words, "\r\n");
    for (uint32_t index = 0; strlen(words) < LONGEST && view_at(index); index++) {
        const char *empty =
            view_at(index)->empty ? view_at(index)->empty : "There is nothing here.";
        if (!strncmp(words, empty, MINIMUM(strcspn(empty, "{"), TELLING)))
            return true;
    }
    return false;
}

// Indented source leaves the first column empty too, but unlike a view it can be read.
static bool is_textbook_code(const char *text) {
    bool opens = false;
    for (uint32_t index = 0; !opens && format_at(index); index++) {
        InputOptions options = {.format = format_at(index)->name};
        Module *module = format_at(index)->teaching ? module_open_text("text", text, strlen(text),
                                                                       &options, NULL, &(Error){0})
                                                    : NULL;
        opens = module;
        module_free(module);
    }
    return opens;
}

// An attachment or a report is opened by its content, whatever its name. A worksheet may have been
// filled in.
static const char *reason_to_keep_prose(const char *text) {
    if (strstr(text, "```" ANSWER_BLOCK) || strstr(text, "<!-- #" SEAL))
        return reason_to_keep_code(text);
    bool exported = strstr(text, "Worked solution · ") || is_empty_view(text) ||
                    (is_lone_view(text) && !is_textbook_code(text));
    return exported ? NULL : UNKNOWN;
}

// Other exports

// A query may have any columns, so a table is known only by its heading's quotes and line end.
static bool is_table(const char *head) {
    const char *end = head + strcspn(head, "\n");
    return *head == '"' && end - head > 2 && string_starts_with(end - 2, "\"\r\n");
}

static const char *reason_to_keep_other(const char *head) {
    static const struct {
        const char *start, *later;
    } signs[] = {
        {"<!DOCTYPE html>", "<title>passwalk</title>"},
        {"<svg xmlns=", "font-size=\"14.95\">"},
        {"% Made by passwalk;", ""},
        {"{\"format\":\"passwalk-trace\"", ""},
        {"{\"version\": 2, ", "[0.00, \"o\", \"\\u001b[?25l"},
        {"\"step\",\"pass\",\"kind\",\"rule\",", ""},
    };
    for (size_t index = 0; index < COUNT_OF(signs); index++)
        if (string_starts_with(head, signs[index].start) && strstr(head, signs[index].later))
            return NULL;
    return is_table(head) ? NULL : UNKNOWN;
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

// Kinds of file

typedef const char *Judge(const char *contents);

// By the name that the path leads to, past any links.
static Judge *judge_for(const char *path) {
    char *real = realpath(path, NULL), *extension = real ? strrchr(real, '.') : NULL;
    for (char *at = extension; at && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    bool source = extension && words_contain(".target .h .hpp", extension);
    for (uint32_t index = 0; extension && format_at(index); index++)
        source |= words_contain(format_at(index)->extensions, extension);
    bool prose = extension && words_contain(".txt .md", extension);
    free(real);
    return source ? reason_to_keep_code : prose ? reason_to_keep_prose : reason_to_keep_other;
}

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

bool export_may_replace(const Session *session, const char *path, bool saving, Error *error) {
    Location location = {.file = path};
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
    Judge *judge = judge_for(path);
    OWNED Text code = {0};
    bool read = (judge == reason_to_keep_other ? read_start : file_read)(path, &code, error);
    const char *reason = !code.length ? NULL : *code.bytes ? judge(code.bytes) : UNKNOWN;
    return read && (!reason || fail_at(error, location, "%s; " ADVICE, reason));
}
