// Edits the function, as a what-if run that repairs memory SSA.
#include "engine/passes/edits/edits.h"
#include "engine/passes/passes.h"
#include "engine/target/teaching.h"
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"

#include <string.h>

// The last step of the shown run at which the code is what the next edit will find, PHIs aside.
static uint32_t step_of_edits(const Trace *trace) {
    const PassRow *pass = trace_pass_named(trace, memory_ssa_pass.name);
    return pass ? pass->last_step : 0;
}

static bool is_counted(const Snapshot *snapshot, uint32_t position) {
    const InstructionRow *row = snapshot_line(snapshot, position);
    return row && strcmp(row->opcode, "PHI") != 0;
}

// Slot indexes change from step to step, so a line is kept as BLOCK+N.
static bool add_line(Text *edits, const Scene *scene, uint32_t position, Error *error) {
    if (position >= scene->trace->entries.count - 1)
        return fail_usage(error, "the cursor is on no line; give a slot index or a block");
    const TraceEntry *entries = scene->trace->entries.items;
    Snapshot *edited = snapshot_new(scene->trace, step_of_edits(scene->trace));
    bool there = entries[position].label ? snapshot_line(edited, position) != NULL
                                         : is_counted(edited, position);
    uint32_t before = 0;
    for (uint32_t at = position; !entries[at].label && !entries[--at].label;)
        before += is_counted(edited, at);
    text_format(edits, ":%s+%u", snapshot_block_name(edited, entries[position].row.block), before);
    snapshot_free(edited);
    return there || fail_usage(error, "that line is a PHI, or is not in the code where the edits "
                                      "are made, between ssa and the other passes");
}

static bool add_argument(Text *edits, const Scene *scene, const char *word, bool line,
                         Error *error) {
    uint32_t number;
    if (line && !strcmp(word, "here"))
        return add_line(edits, scene, scene_code_position(scene), error);
    if (!line || !parse_number(word, &number) || label_named(scene->snapshot, word) != NOWHERE) {
        text_format(edits, ":%s", word);
        return true;
    }
    uint32_t position = snapshot_position_numbered(scene->snapshot, number);
    if (position >= scene->trace->entries.count - 1 ||
        snapshot_number(scene->snapshot, position) != number)
        return fail_usage(error, "there is no slot index %s at this step", word);
    return add_line(edits, scene, position, error);
}

// A store may be written as in the code: "M[p + 8] = x" becomes "p+8 x".
static Text plain_words(const char *at) {
    Text words = {0};
    text_add(&words, "");
    for (bool inside = false; *at; at++) {
        bool opens = string_starts_with(at, "M[");
        inside = opens || (inside && *at != ']');
        at += opens;
        if (strchr("[]=:,\t", *at))
            text_add_character(&words, ' ');
        else if (*at != ' ' || !inside)
            text_add_character(&words, *at);
    }
    return words;
}

static bool add_edit(Text *edits, const Scene *scene, const char *argument, Error *error) {
    OWNED Text plain = plain_words(argument);
    OWNED Strings words = split_words(plain.bytes, " ");
    const EditKind *kind = edit_kind_named(words.count ? words.items[0] : "", error);
    if (!kind)
        return false;
    bool line = string_starts_with(kind->arguments, "LINE");
    text_add(edits, kind->name);
    for (uint32_t index = 1; index < words.count; index++, line = false)
        if (!add_argument(edits, scene, words.items[index], line, error))
            return false;
    return !line || strchr(kind->arguments, ' ') || add_argument(edits, scene, "here", true, error);
}

// `run` compiles every function with these options, and only this one is to be edited.
static void name_function(Text *edits, const Scene *scene) {
    const char *last = NULL;
    for (const char *at = text_string(edits); *at; at += strcspn(at, ",") + 1)
        last = string_starts_with(at, "in:") ? at : last;
    OWNED Text item = {0};
    text_format(&item, "in:%s,", scene->trace->heading.function);
    if (last ? !string_starts_with(last, item.bytes)
             : scene->workspace->module && scene->workspace->module->functions.count > 1)
        text_add(edits, item.bytes);
}

static void show_last_edit(Session *session) {
    uint32_t step = database_number(session->scene.trace->database,
                                    "SELECT max(step) FROM steps WHERE kind = 'edit'", 0, 0);
    session_show(session, &memory_view);
    session_go(session, step);
    if (!session->scene.batch)
        session_say(session, "This is run %u. Step on to watch the repair.",
                    session->workspace.runs.count);
}

static bool list_edits(Session *session) {
    OWNED Text edits = {0};
    const EditKind *kind;
    for (uint32_t index = 0; (kind = edit_kind_at(index)); index++)
        text_format(&edits, "%s%s%s%s", index ? ", " : "", kind->name, *kind->arguments ? " " : "",
                    kind->arguments);
    session_say(session, "The edits are %s.", edits.bytes);
    return true;
}

static bool run_modify(Session *session, const char *argument, Error *error) {
    if (strcmp(session->scene.trace->heading.target, TEACHING_TARGET) != 0)
        return fail_usage(error, "only .tac and Bril can be modified");
    if (!*argument)
        return list_edits(session);
    PassOptions options = scene_run_options(&session->scene);
    OWNED Text edits = {0};
    if (options.edits)
        text_format(&edits, "%s,", options.edits);
    name_function(&edits, &session->scene);
    bool done = add_edit(&edits, &session->scene, argument, error);
    options.edits = edits.bytes;
    done = done && session_rerun(session, &options, error);
    if (done)
        show_last_edit(session);
    return done;
}

static void complete_modify(const Scene *scene, Strings *words) {
    (void)scene;
    ADD_NAMES(words, edit_kind_at);
}

const Command modify_commands[] = {
    {"modify", "[EDIT ...]",
     "edit .tac or Bril in a new run, and watch memory SSA be repaired: insert-store LINE "
     "ADDRESS VALUE, remove-store LINE, split-block LINE; remove-edge, "
     "remove-duplicate-edge, split-edge or merge-blocks FROM TO; remove-unreachable; "
     "single-back-edge HEADER; clone-block BLOCK PREDECESSOR; clone-loop HEADER "
     "[CONDITION]",
     .run = run_modify, .complete = complete_modify},
    {0},
};
