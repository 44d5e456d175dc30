#include "engine/base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { TAB_WIDTH = 8, FIRST_PIECE = 1 << 12 };

bool file_read(const char *path, Text *text, Error *error) {
    Location location = {.file = path};
    FILE *file = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    if (!file)
        return fail_at(error, location, "cannot open it: %s", strerror(errno));
    struct stat status;
    size_t size =
        fstat(fileno(file), &status) || !S_ISREG(status.st_mode) ? 0 : (size_t)status.st_size;
    bool too_large = size > LARGEST_FILE;
    // A regular file comes in one piece, straight to its place.
    for (size_t room = MAXIMUM(size + 1, FIRST_PIECE); !too_large; room = text->length) {
        room = MINIMUM(room, LARGEST_FILE + 1 - text->length);
        text->capacity = text->length + room + 1;
        text->bytes = memory_resize(text->bytes, text->capacity, 1);
        size_t length = fread(text->bytes + text->length, 1, room, file);
        text->bytes[text->length += length] = '\0';
        too_large = text->length > LARGEST_FILE;
        if (length < room)
            break;
    }
    bool read = !ferror(file) || fail_at(error, location, "cannot read it: %s", strerror(errno));
    if (file != stdin)
        (void)fclose(file);
    if (too_large)
        return fail_at(error, location, "it is larger than the limit of %d MB", LARGEST_FILE >> 20);
    return read;
}

static bool refuse_binary(const char *start, const char *zero, const char *file, Error *error) {
    Location location = {file, 1, 1};
    if (string_starts_with(start, "\xFF\xFE") || string_starts_with(start, "\xFE\xFF") ||
        zero - start < 2)
        return fail_at(error, location, "this is UTF-16 or binary data; save it as UTF-8 text");
    location = location_in(file, start, (size_t)(zero - start));
    return fail_at(error, location, "there is a zero byte here, so this is not a text file");
}

bool text_normalise(Text *text, const char *file, Error *error) {
    const char *at = text_string(text);
    if (strlen(at) < text->length)
        return refuse_binary(at, at + strlen(at), file, error);
    if (text->length && at[text->length - 1] == '\n' && *at != '\xEF' && !strchr(at, '\r') &&
        !strchr(at, '\t'))
        return true;
    Text plain = {0};
    for (at += string_starts_with(at, "\xEF\xBB\xBF") ? 3 : 0; *at;) {
        size_t indent = 0;
        for (; *at == ' ' || *at == '\t'; at++)
            indent += *at == ' ' ? 1 : TAB_WIDTH - indent % TAB_WIDTH;
        while (indent--)
            text_add_character(&plain, ' ');
        size_t length = strcspn(at, "\r\n");
        text_add_bytes(&plain, at, length);
        text_add_character(&plain, '\n');
        at += length;
        at += *at == '\r';
        at += *at == '\n';
    }
    text_free(text);
    *text = plain;
    return true;
}
