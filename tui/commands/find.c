// Commands that select a register or search for text, and go from one find to the next.
#include "tui/commands/arguments.h"
#include "tui/views/pager.h"
#include "tui/views/shared/listing.h"

#include <string.h>

static void say_why_absent(Session *session, uint32_t reg) {
    const VirtualRow *virtual = &session->scene.snapshot->virtuals[reg];
    const char *name = register_name(session->scene.trace, reg);
    if (virtual->merged_into)
        session_say(session, "%s has been merged into %s.", name,
                    register_name(session->scene.trace, virtual->merged_into));
    else if (register_kind(session->scene.trace, reg) == REGISTER_VIRTUAL && !virtual->life.until)
        session_say(session, "%s is made at a later step.", name);
    else
        session_say(session, "The code has no such mention of %s at this step.", name);
}

static bool is_mention(const Scene *scene, uint32_t position, bool defs, bool uses) {
    const InstructionRow *line = &scene->snapshot->lines[position];
    uint32_t reg = scene->selected;
    return (defs && mentions_register(scene->trace, &line->writes, reg)) ||
           (uses && mentions_register(scene->trace, &line->reads, reg)) ||
           (defs && uses && line->subject == reg);
}

// Looks from the line after `start`, going round at the end.
static void go_to_mention(Session *session, uint32_t start, bool backwards, bool defs, bool uses) {
    uint32_t count = session->scene.trace->entries.count, at = MINIMUM(start, count - 1);
    for (uint32_t tried = 0; tried < count; tried++) {
        at = (at + (backwards ? count - 1 : 1)) % count;
        if (is_mention(&session->scene, at, defs, uses)) {
            session_show_position(session, at);
            return;
        }
    }
    say_why_absent(session, session->scene.selected);
}

static bool run_select(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    uint32_t reg = *argument ? register_named(scene, argument, error) : 0;
    if (*argument && !reg)
        return false;
    session_select(session, reg);
    const Scroll *scroll = pager_scroll(scene);
    if (!reg || !scene->view->lists_code)
        return true;
    // The cursor stays if the register is in sight.
    int rows = 0;
    for (uint32_t at = scroll->top.item; at < listing_count(scene) && rows < scroll->shown.height;
         at++) {
        if (is_mention(scene, at, true, true))
            return true;
        rows += snapshot_line(scene->snapshot, at) != NULL;
    }
    go_to_mention(session, NOWHERE, false, true, true);
    return true;
}

static bool require_selection(const Scene *scene, Error *error) {
    return scene->selected || fail_usage(error, "select a register first, with Enter or a click");
}

static bool run_pin(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    uint32_t reg = *argument ? register_named(scene, argument, error) : scene->selected;
    if (*argument ? !reg : !require_selection(scene, error))
        return false;
    Numbers *pinned = &scene->pinned;
    uint32_t count = pinned->count;
    for (uint32_t index = 0; index < pinned->count; index++)
        if (pinned->items[index] == reg)
            pinned->items[index] = vector_pop(pinned);
    if (pinned->count == count)
        vector_push(pinned, reg);
    if (!scene->batch)
        session_say(session, "%s is %s.", register_name(scene->trace, reg),
                    pinned->count > count ? "pinned: the chart shows it wherever it is live"
                                          : "no longer pinned");
    return true;
}

static bool find_text(Session *session, bool backwards) {
    if (!pager_find(&session->scene, backwards))
        session_say(session, "This view has no '%s'.", session->scene.search.bytes);
    return true;
}

static bool run_search(Session *session, const char *argument, Error *error) {
    (void)error;
    text_truncate(&session->scene.search, 0);
    text_add(&session->scene.search, argument);
    if (!*argument)
        session->prompt.kind = '/';
    return !*argument || session->scene.view->filters || find_text(session, false);
}

static bool find_again(Session *session, const char *what, bool backwards, Error *error) {
    bool defs = strcmp(what, "use") != 0, uses = strcmp(what, "def") != 0;
    if (*what && defs && uses)
        return fail_usage(error, "give def, use or nothing, not '%s'", what);
    if (!*what && session->scene.search.length)
        return find_text(session, backwards);
    if (!require_selection(&session->scene, error))
        return false;
    go_to_mention(session, scene_code_position(&session->scene), backwards, defs, uses);
    return true;
}

static bool run_next(Session *session, const char *argument, Error *error) {
    return find_again(session, argument, false, error);
}

static bool run_previous(Session *session, const char *argument, Error *error) {
    return find_again(session, argument, true, error);
}

const Command find_commands[] = {
    {"select", "[REGISTER]", "highlight a register, or none", .run = run_select,
     .complete = complete_register},
    {"pin", "[REGISTER]", "always keep a register in the chart, or stop", .run = run_pin,
     .complete = complete_register},
    {"search", "[TEXT]", "find text in the view; a list to pick from keeps only the matches",
     .run = run_search, .needs = SHOWS_ITSELF},
    {"next", "[def|use]", "go to the next match, or mention of the selected register",
     .run = run_next, .needs = SHOWS_ITSELF},
    {"previous", "[def|use]", "the same, backwards", .run = run_previous, .needs = SHOWS_ITSELF},
    {0},
};
