// Keeps the program under test from starting others, and from any file outside a temporary folder.
// The linker sends its calls here: see --wrap in fuzz.mk.
#include "engine/base/file.h"
#include "engine/base/process.h"
#include "engine/base/whole_file.h"
#include "engine/driver/formats.h"
#include "tests/fuzz/fuzz.h"
#include "tui/session/user_files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8 };

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(fork) __wrap_fork;
__typeof__(fsync) __wrap_fsync;
__typeof__(process_run) __wrap_process_run;
__typeof__(file_read) __wrap_file_read, __real_file_read;
__typeof__(file_write_whole) __wrap_file_write_whole, __real_file_write_whole;
__typeof__(module_open) __wrap_module_open, __real_module_open;

static Text folder;
static int outside; // the working directory that libFuzzer's paths start from

static void remove_folder(void) {
    (void)rmdir(folder.bytes);
}

void folder_create(void) {
    text_format(&folder, "%s/passwalk-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(folder.bytes) || atexit(remove_folder) || (outside = open(".", O_RDONLY)) < 0)
        trial_fault("cannot make %s", folder.bytes);
    static const char *const homes[] = {"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TMPDIR"};
    for (size_t index = 0; index < COUNT_OF(homes); index++)
        setenv(homes[index], folder.bytes, true);
    text_add_character(&folder, '/');
}

void folder_enter(void) {
    if (chdir(folder.bytes))
        trial_fault("cannot enter %s", folder.bytes);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind;
    return place->level ? remove(path) : 0;
}

void folder_leave(void) {
    if (fchdir(outside) || nftw(folder.bytes, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS))
        trial_fault("cannot empty %s", folder.bytes);
}

static bool is_inside(const char *path, Error *error) {
    return (strcmp(path, "-") != 0 && !strstr(path, "..") &&
            (*path != '/' || string_starts_with(path, folder.bytes))) ||
           fail(error, "'%s' is outside the fuzzer's folder", path);
}

bool folder_add(const char *name, const char *bytes, size_t length) {
    if (!*name || !is_inside(name, &(Error){0}))
        return false;
    OWNED char *path = memory_string(name);
    user_make_folders(path);
    FILE *file = fopen(path, "wb");
    if (file && (fwrite(bytes, 1, length, file) != length || fclose(file)))
        trial_fault("cannot write %s", name);
    return file;
}

pid_t __wrap_fork(void) {
    errno = EPERM;
    return -1;
}

// Nothing here is worth waiting for the disk.
int __wrap_fsync(int descriptor) {
    (void)descriptor;
    return 0;
}

bool __wrap_process_run(Process *process, const char *activity, const Progress *progress,
                        Error *error) {
    (void)process, (void)progress;
    return fail(error, "%s: the fuzzer starts no programs", activity);
}

bool __wrap_file_read(const char *path, Text *text, Error *error) {
    return is_inside(path, error) && __real_file_read(path, text, error);
}

bool __wrap_file_write_whole(const char *path, FileGuard *guard, FileWriter *write, void *context,
                             Error *error) {
    return is_inside(path, error) && __real_file_write_whole(path, guard, write, context, error);
}

// A log is not read by file_read().
Module *__wrap_module_open(const char *path, const InputOptions *options, const Progress *progress,
                           Error *error) {
    return is_inside(path, error) ? __real_module_open(path, options, progress, error) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
