// The samples are written for the terminal. In the page a key is also a button, since a phone has
// none, and a view is a link. What the page cannot do is left out.
#include "tui/export/drawing.h"
#include "tui/export/html/contents.h"

#include <string.h>

#define VIEW(name, title) PROSE_MARK "view=" name " " title PROSE_MARK
#define KEY(action, key) PROSE_MARK "action=" action " " key PROSE_MARK

static const struct {
    const char *terminal, *page;
} rewordings[] = {
    {"Press →", "Press " KEY("step", "→")},
    {"then →", "then " KEY("step", "→")},
    {"or →", "or " KEY("step", "→")},
    {"Press z", "Press " KEY("quiz", "z")},
    {"or z ", "or " KEY("quiz", "z") " "},
    {"Press ]", "Press " KEY("next-pass", "]")},
    {"? explains every mark and term, and home",
     KEY("help", "?") " explains every mark and term, and " KEY("first", "Home")},
    {"tab for", "open " VIEW("values", "Values") " for"},
    {"Tab reaches the cfg view, which", "The " VIEW("cfg", "Control flow") " view"},
    {"Tab reaches the phis view, which", "The " VIEW("phis", "PHIs") " view"},
    {"`:show cfg`", "The " VIEW("cfg", "Control flow") " view"},
    {"Press tab until the graph view shows, and then →",
     "Open the " VIEW("graph", "Interference") " view, and then press " KEY("step", "→")},
    {"Type :run and press enter:", "When it runs,"},
    {"Type :run 100 and press enter:", "Given 100,"},
    {"Type :run 7 2 and press enter:", "Given 7 and 2,"},
    {": type :try dsatur", ""},
    {"Type :try briggs, which", "Others do better: briggs, which"},
    {":try optimal", "optimal"},
    {":try belady", "belady"},
};

// A sentence that still has one of these needs the terminal.
static const char *const terminal_words[] = {
    " :", "`:", "Tab ", "Press x", "press x", "edit the code", "end of both",
};

// A line may be broken at any of the phrase's spaces.
static bool starts_with_phrase(const char *text, const char *phrase) {
    for (; *phrase; text++, phrase++)
        if (*text != *phrase && !(*text == '\n' && *phrase == ' '))
            return false;
    return true;
}

// Returns how much of the words it has dealt with.
static size_t reword_start(Text *reworded, const char *words) {
    for (uint32_t index = 0; index < COUNT_OF(rewordings); index++) {
        if (starts_with_phrase(words, rewordings[index].terminal)) {
            text_add(reworded, rewordings[index].page);
            return strlen(rewordings[index].terminal);
        }
    }
    text_add_character(reworded, *words);
    return 1;
}

static bool needs_terminal(const char *sentence, size_t length) {
    for (size_t at = 0; at < length; at++)
        for (uint32_t index = 0; index < COUNT_OF(terminal_words); index++)
            if (starts_with_phrase(sentence + at, terminal_words[index]))
                return true;
    return *sentence == ':';
}

void reword_question(Text *reworded, const char *words) {
    static const char spelling[] = "Write each as x-y. ";
    const char *found = strstr(words, spelling);
    text_add_bytes(reworded, words, found ? (size_t)(found - words) : 0);
    text_add(reworded, found ? found + strlen(spelling) : words);
}

void reword_lesson(Text *reworded, const char *words) {
    OWNED Text whole = {0};
    while (*words)
        words += reword_start(&whole, words);
    size_t length;
    for (const char *rest = text_string(&whole); (length = sentence_length(rest)); rest += length)
        if (!needs_terminal(rest, length))
            text_add_bytes(reworded, rest, length);
}
