#include "tui/session/input.h"
#include "engine/driver/formats.h"

#include <string.h>

#define SAMPLE_FOLDER "samples/"

const EmbeddedFile *sample_at(uint32_t index) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (string_starts_with(file->path, SAMPLE_FOLDER) && !index--)
            return file;
    return NULL;
}

Text sample_name(uint32_t index) {
    const char *name = sample_at(index)->path + strlen(SAMPLE_FOLDER);
    name += strspn(name, "0123456789-");
    Text text = {0};
    text_format(&text, SAMPLE_PREFIX "%.*s", (int)strcspn(name, "."), name);
    return text;
}

// Counting from 1; 0 if there is none. Lists the names that it passes over.
static uint32_t sample_number(const char *wanted, Text *others) {
    for (uint32_t index = 0; sample_at(index); index++) {
        OWNED Text name = sample_name(index);
        if (!strcmp(name.bytes, wanted))
            return index + 1;
        text_add_listed(others, name.bytes + strlen(SAMPLE_PREFIX));
    }
    return 0;
}

uint32_t lesson_count(void) {
    uint32_t count = 0;
    while (sample_at(count) && string_starts_with(sample_at(count)->text, "# Lesson "))
        count++;
    return count;
}

uint32_t lesson_number(const char *name) {
    OWNED Text others = {0};
    uint32_t number =
        name && string_starts_with(name, SAMPLE_PREFIX) ? sample_number(name, &others) : 0;
    return number <= lesson_count() ? number : 0;
}

bool is_lesson_path(const char *path) {
    for (uint32_t index = lesson_count(); index--;)
        if (!strcmp(sample_at(index)->path, path))
            return true;
    return false;
}

Module *input_open(const char *name, const InputOptions *options, const Progress *progress,
                   Error *error) {
    if (!string_starts_with(name, SAMPLE_PREFIX))
        return module_open(name, options, progress, error);
    OWNED Text others = {0};
    const EmbeddedFile *sample = sample_at(sample_number(name, &others) - 1);
    if (sample)
        return module_open_text(sample->path, sample->text, sample->length, options, progress,
                                error);
    fail(error, "there is no sample '%s'; the samples are %s", name + strlen(SAMPLE_PREFIX),
         others.bytes);
    return NULL;
}
