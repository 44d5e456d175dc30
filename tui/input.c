#include "tui/input.h"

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

static const EmbeddedFile *sample_named(const char *wanted, Error *error) {
    Text names = {0};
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
    text_free(&names);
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
