// The new contents go to a draft in the same folder, which takes the file's name only once it is
// on the disk. Where the system allows, the draft has no name until then, so a kill leaves nothing.
#define _GNU_SOURCE // NOLINT: for O_TMPFILE
#include "engine/base/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_NAMES_TRIED = 1000, MOST_MILLISECONDS_FOR_LOCK = 2000 };

typedef struct Draft {
    Text destination, folder; // past any links; the folder ends with a slash
    Text name;                // empty while it has none
    int descriptor;
    bool replaces;
    struct stat old;
    FileGuard *guard;
} Draft;

bool file_is_input(const char *path, const char *input) {
    struct stat file, source;
    return input && !stat(path, &file) &&
           !(strcmp(input, "-") ? stat(input, &source) : fstat(STDIN_FILENO, &source)) &&
           source.st_dev == file.st_dev && source.st_ino == file.st_ino;
}

static size_t folder_length(const Text *path) {
    const char *slash = strrchr(text_string(path), '/');
    return slash ? (size_t)(slash + 1 - path->bytes) : 0;
}

// Unlike realpath(), this follows a link to a file that is not there yet.
static void find_destination(Draft *draft, const char *path) {
    Text *destination = &draft->destination;
    text_add(destination, path);
    char target[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++) {
        ssize_t length = readlink(text_string(destination), target, sizeof target);
        if (length <= 0)
            break;
        text_truncate(destination, *target == '/' ? 0 : folder_length(destination));
        text_add_bytes(destination, target, (size_t)length);
    }
    if (folder_length(destination))
        text_add_bytes(&draft->folder, destination->bytes, folder_length(destination));
    else
        text_add(&draft->folder, "./");
}

static bool link_draft(Draft *draft, const char *name) {
    OWNED Text open_file = {0};
    text_format(&open_file, "/proc/self/fd/%d", draft->descriptor);
    return !linkat(AT_FDCWD, open_file.bytes, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static bool create_draft(Draft *draft, const char *name) {
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    return (draft->descriptor = open(name, flags, draft->replaces ? 0600 : 0666)) >= 0;
}

static bool name_draft(Draft *draft, bool (*take)(Draft *draft, const char *name)) {
    for (int attempt = 0; attempt < MOST_NAMES_TRIED; attempt++) {
        text_format(&draft->name, "%s.passwalk-%ld-%d", draft->folder.bytes, (long)getpid(),
                    attempt);
        if (take(draft, draft->name.bytes))
            return true;
        text_truncate(&draft->name, 0);
        if (errno != EEXIST)
            break;
    }
    return false;
}

static bool open_draft(Draft *draft) {
#ifdef O_TMPFILE
    if (!access("/proc/self/fd", X_OK))
        draft->descriptor = open(draft->folder.bytes, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
#endif
    return draft->descriptor >= 0 || name_draft(draft, create_draft);
}

static bool keep_permissions(const Draft *draft) {
    // Only the superuser can give a file away, but its group may still be ours to keep.
    bool same_group = !fchown(draft->descriptor, draft->old.st_uid, draft->old.st_gid) ||
                      !fchown(draft->descriptor, (uid_t)-1, draft->old.st_gid);
    // Some file systems have no permissions to keep.
    return !fchmod(draft->descriptor, draft->old.st_mode & (same_group ? 0777 : 0707)) ||
           errno == EPERM || errno == ENOTSUP;
}

// A link cannot replace a file, so the draft then has a name of its own for a moment. Signals wait.
static bool publish(Draft *draft) {
    if (!draft->name.length && !draft->replaces && link_draft(draft, draft->destination.bytes))
        return true;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool published = (draft->name.length || name_draft(draft, link_draft)) &&
                     !rename(draft->name.bytes, draft->destination.bytes);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return published;
}

// So that the new name outlasts a power cut. The file is whole either way.
static void sync_folder(const Draft *draft) {
    int folder = open(draft->folder.bytes, O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder);
        close(folder);
    }
}

static bool fail_to_write(const char *path, Error *error) {
    return fail_at(error, (Location){.file = path}, "cannot write it: %s", strerror(errno));
}

// The wait is bounded, since some other program may keep a lock on the folder for good.
static int lock_folder(const Draft *draft) {
    int folder = open(draft->folder.bytes, O_RDONLY | O_CLOEXEC);
    for (int waited = 0; waited < MOST_MILLISECONDS_FOR_LOCK && folder >= 0 &&
                         flock(folder, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
         waited++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return folder;
}

// Another process may have written the file while the draft was being made.
static bool publish_guarded(Draft *draft, const char *path, void *context, Error *error) {
    int folder = draft->guard ? lock_folder(draft) : -1;
    bool published = (!draft->guard || access(path, F_OK) || draft->guard(context, path, error)) &&
                     (publish(draft) || fail_to_write(path, error));
    if (folder >= 0)
        close(folder);
    return published;
}

static bool write_draft(Draft *draft, const char *path, FileWriter *write, void *context,
                        Error *error) {
    FILE *file = open_draft(draft) ? fdopen(draft->descriptor, "w") : NULL;
    bool written = file ? write(context, file, error) : fail_to_write(path, error);
    if (written && (fflush(file) || ferror(file) || (draft->replaces && !keep_permissions(draft)) ||
                    fsync(draft->descriptor)))
        written = fail_to_write(path, error);
    written = written && publish_guarded(draft, path, context, error);
    if (file)
        (void)fclose(file);
    else if (draft->descriptor >= 0)
        close(draft->descriptor);
    if (written)
        sync_folder(draft);
    else if (draft->name.length)
        unlink(draft->name.bytes);
    return written;
}

bool file_write_whole(const char *path, FileGuard *guard, FileWriter *write, void *context,
                      Error *error) {
    Draft draft = {.descriptor = -1, .guard = guard};
    draft.replaces = !stat(path, &draft.old);
    if (!draft.replaces && errno != ENOENT)
        return fail_to_write(path, error);
    if (draft.replaces && !S_ISREG(draft.old.st_mode))
        return fail_at(error, (Location){.file = path}, "this is not a plain file");
    if (draft.replaces && guard && !guard(context, path, error))
        return false;
    if (draft.replaces && access(path, W_OK))
        return fail_to_write(path, error);

    // Past a limit on file sizes, a write should fail rather than end the program.
    struct sigaction ignore = {.sa_handler = SIG_IGN}, before;
    sigaction(SIGXFSZ, &ignore, &before);
    find_destination(&draft, path);
    bool written = write_draft(&draft, path, write, context, error);
    sigaction(SIGXFSZ, &before, NULL);
    text_free(&draft.destination);
    text_free(&draft.folder);
    text_free(&draft.name);
    return written;
}
