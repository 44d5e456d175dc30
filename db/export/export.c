#include "db/export/export.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const Exporter exporters[] = {
    {.extension = ".jsonl", .write = export_jsonl},
};

const Exporter *exporter_for(const char *path, Error *error) {
    const char *extension = strrchr(path, '.');
    for (uint32_t index = 0; extension && index < COUNT_OF(exporters); index++)
        if (!strcasecmp(extension, exporters[index].extension))
            return &exporters[index];
    Text known = {0};
    for (uint32_t index = 0; index < COUNT_OF(exporters); index++)
        text_format(&known, "%s%s", index ? ", " : "", exporters[index].extension);
    fail_usage(error, "the name '%s' does not tell a format to export; end it with %s", path,
               known.bytes);
    text_free(&known);
    return NULL;
}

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

bool export_trace(Trace *trace, const char *path, const char *input, const Progress *progress,
                  Error *error) {
    const Exporter *exporter = exporter_for(path, error);
    mode_t mode;
    if (!exporter || !may_replace(path, input, &mode, error))
        return false;
    char *resolved = realpath(path, NULL); // so that a link stays one
    const char *destination = resolved ? resolved : path;
    Text draft = {0};
    text_format(&draft, "%s.XXXXXX", destination);
    int descriptor = mkstemp(draft.bytes);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool written =
        file ? exporter->write(trace, file, progress, error) : fail_to_write(path, error);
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
