#include "tui/run_options.h"

#include "tui/options.h"

#include <string.h>

static const char *kept(const char *string, Arena *arena) {
    return string ? arena_string(arena, string, strlen(string)) : NULL;
}

PassOptions run_options_copy(const PassOptions *options, Arena *arena) {
    PassOptions copy = *options;
    copy.passes = kept(options->passes, arena);
    copy.stop_after = kept(options->stop_after, arena);
    copy.allocator = kept(options->allocator, arena);
    return copy;
}

bool run_options_change(PassOptions *options, const char *words, Arena *arena, Error *error) {
    Options taken = {.passes = *options};
    char *rest, *copy = arena_string(arena, words, strlen(words));
    for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        const char *value = strcmp(word, "--no-check") ? strtok_r(NULL, " ", &rest) : "";
        if (!options_take(&taken, word + strspn(word, "-"), value ? value : "", error))
            return false;
    }
    *options = taken.passes;
    return true;
}
