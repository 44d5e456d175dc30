// The last line: the keys that matter now, the most useful first.
#include "tui/session/input.h"
#include "tui/session/keys.h"
#include "tui/views/frame/frame.h"
#include "tui/views/view.h"

enum { GAP = 2 };

typedef struct KeyHint {
    const char *keys, *action;
    const char *command; // what a click on it runs
} KeyHint;

typedef VECTOR(KeyHint) KeyHints;

static void offer(KeyHints *hints, bool wanted, const char *keys, const char *action,
                  const char *command) {
    if (wanted)
        vector_push(hints, (KeyHint){keys, action, command});
}

static const char *choice_of(const View *view) {
    return view->choice ? view->choice : "see in code";
}

static void offer_for_lists(KeyHints *hints, const Scene *scene) {
    const View *view = scene->view;
    offer(hints, view->choose, "enter", choice_of(view), "choose");
    offer(hints, true, "↑/↓", view->choose ? "move" : "scroll", "down");
    offer(hints, view == &functions_view, "O", "sort", "sort");
    offer(hints, view == &samples_view, ">", "real code", "down all");
    offer(hints, true, "/", "search", "search");
    offer(hints, scene->trace || scene->search.length || view == &help_view, "esc",
          scene->search.length ? "clear" : "back", "close");
}

static void offer_for_trace(KeyHints *hints, const Scene *scene) {
    const View *view = scene->view;
    bool selected = scene->selected && view->lists_code, searching = scene->search.length;
    bool ended = scene->snapshot->step == scene->trace->heading.last_step;
    uint32_t lesson = lesson_number(scene->workspace->file);
    bool quiz = scene->quiz.on;
    offer(hints, scene->playing, "p", "pause", "play");
    offer(hints, scene->playing, "+/-", "speed", "play faster");
    offer(hints, view->moves_by_item, "enter", choice_of(view), "choose");
    offer(hints, view->moves_by_item, "↑/↓", "move", "down");
    offer(hints, view == &breakpoints_view, "b", "delete", "break here");
    offer(hints, !view->moves_by_item, "←/→", "step", "step");
    offer(hints, scene->followed_from && !searching, "esc", "back", "close");
    bool runs = scene->workspace->runs.count > 1;
    offer(hints, runs, "C", "compare", "compare");
    offer(hints, runs, "R", "next run", "runs next");
    offer(hints, lesson && ended, "x", lesson < lesson_count() ? "next lesson" : "real code",
          "lesson next");
    offer(hints, quiz && !ended, "z", "next question", "quiz");
    offer(hints, quiz && view->has_tab && !searching && !selected, "esc", "leave quiz", "close");
    offer(hints, lesson && !quiz && !ended && !view->moves_by_item, "z", "quiz", "quiz");
    offer(hints, !view->has_tab, "esc", "back", "close");
    offer(hints, searching, "n/N", "next match", "next");
    offer(hints, selected && !searching, "n/N", "next mention", "next");
    offer(hints, view->has_tab && (searching || (selected && !scene->followed_from)), "esc",
          "clear", "close");
    offer(hints, !quiz && (view->has_tab || view->lists_code || view->names_topics), "w", "why",
          "why");
    offer(hints, !quiz && (selected || view->names_topics), "W", "history", "history");
    offer(hints,
          !lesson && !quiz && view->has_tab && vector_last(&scene->trace->passes).reloads > 0, "$",
          "spills", "show spills");
    offer(hints, scene->trace->has_source && view->has_tab, "S", "source", "show source");
    offer(hints, scene->trace->has_source && view->has_tab, "A", "assembly", "show asm");
    offer(hints, scene->workspace->breakpoints.count, "c/r", "breakpoint", "continue");
    offer(hints, ended, "home", "rewind", "goto start");
    offer(hints, selected, "d", "def", "next def");
    offer(hints, selected, "u", "use", "next use");
    offer(hints, selected, "*", "pin", "pin");
    offer(hints, true, "[/]", "pass", "pass next");
    offer(hints, view->has_tab, "tab", "view", "show next");
    offer(hints, !view->moves_by_item, "↑/↓", view->choose ? "move" : "scroll", "down");
    offer(hints, view->choose && !view->moves_by_item && !ended, "enter", choice_of(view),
          "choose");
    offer(hints, !scene->playing && !ended, "p", "play", "play");
    offer(hints,
          scene->workspace->module && workspace_listing(scene->workspace)->functions.count > 1, "f",
          "functions", "show functions");
    offer(hints, !lesson && !quiz && !ended && question_from(scene->trace, 0), "z", "quiz", "quiz");
    offer(hints, true, "s", "samples", "show samples");
    offer(hints, true, "/", "search", "search");
    offer(hints, view->lists_code, "t", scene->full_text ? "brief text" : "full text", "full");
    offer(hints, view != &step_view, "e", "explain", "show step");
}

// The hints name the usual keys, one or a pair such as "n/N".
static Text keys_now(const char *usual) {
    Text keys = {0};
    OWNED Text first = {0};
    const char *slash = strchr(usual + 1, '/');
    text_add_bytes(&first, usual, slash ? (size_t)(slash - usual) : strlen(usual));
    keys_add_in_place_of(&keys, first.bytes);
    size_t length = keys.length;
    text_add(&keys, slash && length ? "/" : "");
    if (slash && !keys_add_in_place_of(&keys, slash + 1))
        text_truncate(&keys, length);
    return keys;
}

static void add_hint(Line *line, const KeyHint *hint) {
    Link link = {hint->command, ""};
    OWNED Text keys = keys_now(hint->keys);
    if (keys.length) {
        line_pad(line, line->count ? line_width(line) + GAP : 0);
        line_add_link(line, ACCENT | BOLD, keys.bytes, link);
        line_add_link(line, PLAIN, " ", link);
        line_add_link(line, PLAIN, hint->action, link);
    }
}

void hints_draw(const Scene *scene, Area area) {
    Line line = {0}, always = {0};
    if (area.width >= 100 || !scene->trace)
        add_hint(&always, &(KeyHint){":", "command", "prompt"});
    if (area.width >= 30 && scene->view != &help_view)
        add_hint(&always, &(KeyHint){"?", "help", "help"});
    add_hint(&always, &(KeyHint){"q", "quit", "quit"});
    int room = area_line_before(area, area.width - 1, 0, &always) - 1 - GAP;
    OWNED KeyHints hints = {0};
    bool of_runs = scene->view == &runs_view || scene->view == &compare_view;
    (scene->view->shows == SHOWS_TRACE && !of_runs ? offer_for_trace : offer_for_lists)(&hints,
                                                                                        scene);
    vector_each (KeyHint, hint, &hints) {
        uint32_t fitting = line.count;
        add_hint(&line, hint);
        line.count = line_width(&line) <= room ? line.count : fitting;
    }
    area_line(area, 1, 0, &line);
}
