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

void sample_print_name(Text *text, const EmbeddedFile *sample) {
    const char *name = sample->path + strlen(SAMPLE_FOLDER);
    name += strspn(name, "0123456789-");
    text_add_bytes(text, name, strcspn(name, "."));
}

uint32_t lesson_count(void) {
    uint32_t count = 0;
    while (sample_at(count) &&
           strtol(sample_at(count)->path + strlen(SAMPLE_FOLDER), NULL, 10) == count + 1)
        count++;
    return count;
}

uint32_t lesson_number(const char *name) {
    OWNED Text lesson = {0};
    uint32_t number = name ? lesson_count() : 0;
    for (; number; number--) {
        text_truncate(&lesson, 0);
        text_add(&lesson, SAMPLE_PREFIX);
        sample_print_name(&lesson, sample_at(number - 1));
        if (!strcmp(lesson.bytes, name))
            break;
    }
    return number;
}

static const EmbeddedFile *sample_named(const char *wanted, Error *error) {
    OWNED Text names = {0};
    const EmbeddedFile *sample;
    for (uint32_t index = 0; (sample = sample_at(index)); index++) {
        text_add(&names, index ? ", " : "");
        size_t start = names.length;
        sample_print_name(&names, sample);
        if (!strcmp(names.bytes + start, wanted))
            break;
    }
    if (!sample)
        fail(error, "there is no sample '%s'; the samples are %s", wanted, text_string(&names));
    return sample;
}

Module *input_open(const char *name, const InputOptions *options, const Progress *progress,
                   Error *error) {
    if (!string_starts_with(name, SAMPLE_PREFIX))
        return module_open(name, options, progress, error);
    const EmbeddedFile *sample = sample_named(name + strlen(SAMPLE_PREFIX), error);
    return sample ? module_open_text(sample->path, sample->text, sample->length, options, progress,
                                     error)
                  : NULL;
}
