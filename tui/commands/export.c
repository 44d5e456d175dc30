// export FILE [view VIEW] [at STEPS] [size WxH]
#include "tui/export/export.h"
#include "tui/commands/arguments.h"

#include <string.h>

#define BLANKS " \t"

// A file's name may have spaces, so it runs to the last word that ends in a format's extension.
// Returns the rest of the line.
static char *split_after_name(char *line) {
    Error unused;
    for (char *end = line + strlen(line); end > line; end--) {
        char after = *end;
        if (!strchr(BLANKS, after))
            continue;
        *end = '\0';
        if (exporter_for(line, &unused))
            return end + (after != '\0');
        *end = after;
    }
    return line + strlen(line);
}

static bool take_choices(char *words, ExportChoices *choices, Error *error) {
    char *rest;
    for (char *word = strtok_r(words, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest)) {
        const char **choice = !strcmp(word, "view")   ? &choices->view
                              : !strcmp(word, "at")   ? &choices->at
                              : !strcmp(word, "size") ? &choices->size
                                                      : NULL;
        if (!choice)
            return fail_usage(error,
                              "after the file come `view VIEW`, `at STEPS` and `size WxH`, not "
                              "'%s'; for example: export talk.tex view graph at 10..20",
                              word);
        if (*choice)
            return fail_usage(error, "give `%s` once", word);
        if (!(*choice = strtok_r(NULL, BLANKS, &rest)))
            return fail_usage(error, "`%s` needs a value", word);
    }
    return true;
}

static bool run_export(Session *session, const char *argument, Error *error) {
    OWNED Text path = path_for(argument);
    ExportChoices choices = {0};
    return take_choices(split_after_name(path.bytes), &choices, error) &&
           export_file(session, path.bytes, &choices, error);
}

static void offer_choices(const Exporter *exporter, Strings *words) {
    if (exporter_view(exporter, 0))
        vector_push(words, "view");
    if (exporter->span != SPAN_WHOLE)
        vector_push(words, "at");
    if (exporter->takes_size)
        vector_push(words, "size");
}

static bool complete_choices(const Scene *scene, const char *typed, Strings *words) {
    OWNED char *name = memory_string(typed);
    OWNED Strings choices = split_words(split_after_name(name), BLANKS);
    const char *last = choices.count ? vector_last(&choices) : "";
    Error unused;
    const Exporter *exporter = exporter_for(name, &unused);
    if (exporter && !strcmp(last, "view")) {
        for (uint32_t index = 0; exporter_view(exporter, index); index++)
            vector_push(words, exporter_view(exporter, index));
    } else if (exporter && !strcmp(last, "at")) {
        vector_push(words, "start");
        vector_push(words, "here");
        vector_push(words, "end");
        complete_pass(scene, words);
    } else if (exporter && strcmp(last, "size") != 0) {
        offer_choices(exporter, words);
    }
    return exporter;
}

const Command export_commands[] = {
    {"export", "FILE [view V] [at A..B]",
     "write the trace, some steps or a view; the extension picks the format", .run = run_export,
     .takes_file = true, .complete_rest = complete_choices},
    {0},
};
