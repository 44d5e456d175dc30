// Keeps the program under test from starting others, and from any file outside a temporary folder.
// The linker sends its calls here: see --wrap in fuzz.mk.
#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/whole_file.h"
#include "engine/driver/formats.h"
#include "tests/fuzz/fuzz.h"
#include "tui/commands/commands.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(process_run) __wrap_process_run;
__typeof__(file_read) __wrap_file_read, __real_file_read;
__typeof__(file_write_whole) __wrap_file_write_whole, __real_file_write_whole;
__typeof__(module_open) __wrap_module_open, __real_module_open;

static Text folder;
static bool folder_used;

static void remove_folder(void) {
    folder_empty();
    (void)rmdir(folder.bytes);
}

// False for a name that might lead elsewhere.
static bool path_inside(Text *path, const char *name, Error *error) {
    if (!folder.length) {
        text_format(&folder, "%s/passwalk-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
        if (!mkdtemp(folder.bytes) || atexit(remove_folder))
            trial_fault("cannot make %s", folder.bytes);
    }
    if (!*name || *name == '.' || strchr(name, '/'))
        return fail(error, "'%s' is outside the fuzzer's folder", name);
    folder_used = true;
    text_format(path, "%s/%s", folder.bytes, name);
    return true;
}

void folder_add(const char *name, const Text *text) {
    Text path = {0};
    Error error;
    FILE *file = path_inside(&path, name, &error) ? fopen(path.bytes, "wb") : NULL;
    if (!file || fwrite(text_string(text), 1, text->length, file) != text->length || fclose(file))
        trial_fault("cannot write %s", name);
    text_free(&path);
}

void folder_empty(void) {
    DIR *listing = folder_used ? opendir(folder.bytes) : NULL;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        (void)unlinkat(dirfd(listing), entry->d_name, 0);
    (void)closedir(listing);
    folder_used = false;
}

bool __wrap_process_run(Process *process, const char *activity, const Progress *progress,
                        Error *error) {
    (void)process, (void)progress;
    return fail(error, "%s: the fuzzer starts no programs", activity);
}

bool __wrap_file_read(const char *name, Text *text, Error *error) {
    Text path = {0};
    bool read = path_inside(&path, name, error) && __real_file_read(path.bytes, text, error);
    text_free(&path);
    return read;
}

bool __wrap_file_write_whole(const char *name, FileGuard *guard, FileWriter *write, void *context,
                             Error *error) {
    (void)guard;
    Text path = {0};
    bool written = path_inside(&path, name, error) &&
                   __real_file_write_whole(path.bytes, NULL, write, context, error);
    text_free(&path);
    return written;
}

// A log is not read by file_read().
Module *__wrap_module_open(const char *name, const InputOptions *options, const Progress *progress,
                           Error *error) {
    Text path = {0};
    Module *module = NULL;
    if (path_inside(&path, name, error))
        module = __real_module_open(format_may_be_log(name, options) ? path.bytes : name, options,
                                    progress, error);
    text_free(&path);
    return module;
}

static bool refuse(Session *session, const char *argument, Error *error) {
    (void)session, (void)argument;
    return fail(error, "the fuzzer does not run this command");
}

const Command __wrap_edit_commands[] = {{"edit", NULL, "", .run = refuse}, {0}};

// Recovery files are outside the folder.
bool __wrap_recovery_take(Session *session, bool wanted, Error *error);
bool __wrap_recovery_take(Session *session, bool wanted, Error *error) {
    (void)wanted;
    return refuse(session, "", error);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
