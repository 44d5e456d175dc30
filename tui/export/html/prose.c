#include "engine/base/embedded.h"
#include "tui/export/html/contents.h"
#include "tui/views/shared/source.h"
#include "tui/views/shared/words.h"

#include <string.h>

// A user's text must not be able to make a control.
static void add_unmarked(Text *text, const char *words) {
    for (size_t length; *words; words += length + (words[length] != '\0')) {
        length = strcspn(words, PROSE_MARK);
        text_add_bytes(text, words, length);
        text_add(text, words[length] ? "\uFFFD" : "");
    }
}

// The controls that are in it already are left alone.
static void add_marked(Text *json, const char *name, const Trace *trace, const Numbers *subjects,
                       const char *words) {
    OWNED Text marked = {0};
    bool in_control = false;
    for (size_t length; *words; words += length) {
        in_control ^= *words == *PROSE_MARK;
        uint32_t reg = register_mentioned(trace, subjects, words, &length);
        if (reg && !in_control)
            text_format(&marked, PROSE_MARK "%u %.*s" PROSE_MARK, reg, (int)length, words);
        else
            text_add_bytes(&marked, words, length);
    }
    json_add_string(json, name, text_string(&marked));
}

void json_add_prose(Text *json, const char *name, const Trace *trace, const Numbers *subjects,
                    const char *words) {
    OWNED Text plain = {0};
    add_unmarked(&plain, words);
    add_marked(json, name, trace, subjects, text_string(&plain));
}

void json_add_sentence(Text *json, const char *name, const Scene *scene, const Numbers *subjects,
                       uint32_t step, const char *words) {
    OWNED Text named = {0};
    name_variables(&named, scene, step, words);
    json_add_prose(json, name, scene->trace, subjects, text_string(&named));
}

void json_add_lesson(Text *json, const char *name, const Trace *trace, const Numbers *subjects,
                     const char *words) {
    OWNED Text plain = {0}, reworded = {0};
    add_unmarked(&plain, words);
    bool built_in = embedded_find(trace->heading.file);
    if (built_in)
        reword_lesson(&reworded, text_string(&plain));
    add_marked(json, name, trace, subjects, text_string(built_in ? &reworded : &plain));
}
