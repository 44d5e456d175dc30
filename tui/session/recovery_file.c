// A file is a series of fields, each ended by a zero byte:
//
//     FORMAT INPUT SAVED_AS {KIND RUN STEP NAME TEXT CONTEXT}
#include "tui/session/recovery_file.h"

#include "engine/base/file.h"
#include "engine/base/whole_file.h"
#include "tui/session/options.h"
#include "tui/session/user_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT "passwalk recovery 1"
#define FOLDER "recovery/"

void unsaved_free(Unsaved *unsaved) {
    work_free(&unsaved->work);
    vector_free(&unsaved->contexts);
}

// -1 if another process has it.
static int lock(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0 || !flock(descriptor, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK)
        return descriptor;
    close(descriptor);
    return -1;
}

void recovery_file_close(RecoveryFile *file) {
    if (file->path.length && file->lock >= 0)
        close(file->lock);
    text_free(&file->path);
    text_free(&file->contents);
    *file = (RecoveryFile){0};
}

void recovery_file_delete(RecoveryFile *file) {
    if (file->path.length)
        unlink(file->path.bytes);
    recovery_file_close(file);
}

// Writing

static void add_field(Text *text, const char *field) {
    text_add_bytes(text, field, strlen(field) + 1);
}

static Text encode(const Unsaved *unsaved) {
    Text text = {0};
    add_field(&text, FORMAT);
    add_field(&text, unsaved->input);
    add_field(&text, unsaved->saved_as);
    for (uint32_t index = 0; index < unsaved->work.count; index++) {
        const WorkItem *item = &unsaved->work.items[index];
        text_format(&text, "%u%c%u%c%u%c", item->kind, 0, item->run, 0, item->step, 0);
        add_field(&text, item->name);
        add_field(&text, item->text);
        add_field(&text, unsaved->contexts.items[index]);
    }
    return text;
}

static bool write_contents(void *contents, FILE *file, Error *error) {
    (void)error;
    (void)fwrite(((Text *)contents)->bytes, 1, ((Text *)contents)->length, file);
    return true;
}

static bool create(RecoveryFile *file, Error *error) {
    file->path = user_state_path(FOLDER "XXXXXX");
    if (!file->path.length)
        return fail(error, "neither HOME nor XDG_STATE_HOME is set");
    user_make_folders(file->path.bytes);
    if ((file->lock = mkstemp(file->path.bytes)) >= 0)
        return true;
    fail_at(error, (Location){.file = file->path.bytes}, "cannot write it: %s", strerror(errno));
    recovery_file_close(file);
    return false;
}

bool recovery_file_write(RecoveryFile *file, const Unsaved *unsaved, Error *error) {
    Text contents = encode(unsaved);
    bool current = contents.length == file->contents.length &&
                   !memcmp(contents.bytes, file->contents.bytes, contents.length);
    bool written = !current && (file->path.length || create(file, error)) &&
                   file_write_whole(file->path.bytes, NULL, write_contents, &contents, error);
    if (written) {
        close(file->lock); // that was on the file which has been replaced
        file->lock = lock(file->path.bytes);
    } else if (!file->contents.length) {
        recovery_file_delete(file);
    }
    text_free(written ? &file->contents : &contents);
    if (written)
        file->contents = contents;
    return current || written;
}

// Reading

typedef struct Fields {
    const char *next, *end;
} Fields;

static bool take_field(Fields *fields, const char **field) {
    if (fields->next >= fields->end)
        return false;
    *field = fields->next;
    fields->next += strlen(*field) + 1;
    return true;
}

static bool take_number(Fields *fields, uint32_t *number) {
    const char *field;
    return take_field(fields, &field) && parse_number(field, number);
}

static bool decode(const Text *contents, Unsaved *unsaved) {
    const char *start = arena_string(&unsaved->work.arena, text_string(contents), contents->length);
    Fields fields = {start, start + contents->length};
    const char *format, *context;
    if (!take_field(&fields, &format) || strcmp(format, FORMAT) != 0 ||
        !take_field(&fields, &unsaved->input) || !take_field(&fields, &unsaved->saved_as))
        return false;
    uint32_t runs = 0, kind;
    for (WorkItem item; fields.next < fields.end; runs += kind == WORK_RUN) {
        if (!take_number(&fields, &kind) || kind >= WORK_KINDS ||
            !take_number(&fields, &item.run) || !take_number(&fields, &item.step) ||
            !take_field(&fields, &item.name) || !take_field(&fields, &item.text) ||
            !take_field(&fields, &context))
            return false;
        if (kind == WORK_RUN ? item.run != unsaved->work.count || item.run != runs ||
                                   item.step >= MAXIMUM(runs, 1)
                             : item.run >= runs)
            return false;
        item.kind = (WorkKind)kind;
        vector_push(&unsaved->work, item);
        vector_push(&unsaved->contexts, context);
    }
    return runs;
}

// The lock comes last, so as not to hide a file from one who is looking for another input's.
static bool take_if_left(RecoveryFile *file, const char *input, Unsaved *unsaved) {
    struct stat status;
    if (stat(file->path.bytes, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    file->written_at = status.st_mtime;
    return file_read(file->path.bytes, &file->contents, &(Error){0}) &&
           decode(&file->contents, unsaved) &&
           (!strcmp(unsaved->input, input) || !strcmp(unsaved->saved_as, input)) &&
           (file->lock = lock(file->path.bytes)) >= 0;
}

bool recovery_file_find(const char *input, RecoveryFile *file, Unsaved *unsaved) {
    OWNED Text folder = user_state_path(FOLDER);
    DIR *listing = opendir(text_string(&folder));
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        RecoveryFile other = {.lock = -1};
        Unsaved held = {0};
        text_format(&other.path, "%s%s", folder.bytes, entry->d_name);
        bool wanted = *entry->d_name != '.' && take_if_left(&other, input, &held) &&
                      (!file->path.length || other.written_at > file->written_at);
        recovery_file_close(wanted ? file : &other);
        unsaved_free(wanted ? unsaved : &held);
        if (wanted)
            *file = other, *unsaved = held;
    }
    if (listing)
        (void)closedir(listing);
    return file->path.length;
}
