#include "db/export/whole_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const char *path, Error *error) {
    return fail_at(error, (Location){.file = path}, "cannot write it: %s", strerror(errno));
}

// Finds the permissions that the new file should have, unless what is there must not be replaced.
static bool may_replace(const char *path, const char *input, mode_t *mode, Error *error) {
    struct stat old, source;
    if (stat(path, &old)) {
        mode_t mask = umask(0);
        umask(mask);
        *mode = 0666 & ~mask;
        return true;
    }
    *mode = old.st_mode & 0777;
    if (input && !stat(input, &source) && source.st_dev == old.st_dev &&
        source.st_ino == old.st_ino)
        return fail_at(error, (Location){.file = path}, "this is the input; choose another name");
    if (!S_ISREG(old.st_mode))
        return fail_at(error, (Location){.file = path}, "this is not a plain file");
    return !access(path, W_OK) || fail_to_write(path, error);
}

bool write_whole_file(const char *path, const char *input, FileWriter *write, void *context,
                      Error *error) {
    mode_t mode;
    if (!may_replace(path, input, &mode, error))
        return false;
    char *resolved = realpath(path, NULL); // so that a link stays one
    const char *destination = resolved ? resolved : path;
    Text draft = {0};
    text_format(&draft, "%s.XXXXXX", destination);
    int descriptor = mkstemp(draft.bytes);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool written = file ? write(context, file, error) : fail_to_write(path, error);
    if (written && (fflush(file) || ferror(file) || fchmod(descriptor, mode) || fsync(descriptor) ||
                    rename(draft.bytes, destination)))
        written = fail_to_write(path, error);
    if (file)
        (void)fclose(file);
    if (!written && descriptor >= 0)
        unlink(draft.bytes);
    text_free(&draft);
    free(resolved);
    return written;
}
