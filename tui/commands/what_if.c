// Commands that make runs, switch between them and compare them.
#include "db/query/compare.h"
#include "engine/alloc/allocators.h"
#include "tui/commands/arguments.h"
#include "tui/commands/commands.h"
#include "tui/session/keys.h"
#include "tui/session/run_options.h"
#include "tui/session/step_names.h"
#include "tui/session/variants.h"

#include <math.h>
#include <string.h>

static Subject subject_of(const Scene *scene) {
    const Trace *trace = scene->trace;
    const StepRow *step = &scene->snapshot->reason;
    Subject subject = {0};
    if (scene->selected && register_kind(trace, scene->selected) == REGISTER_VIRTUAL)
        subject.reg = register_name(trace, scene->selected);
    vector_each (uint32_t, reg, &step->registers)
        if (!subject.reg && register_kind(trace, *reg) == REGISTER_VIRTUAL)
            subject.reg = register_name(trace, *reg);
    bool joins = !strcmp(step->kind, "join") || !strcmp(step->kind, "merge") ||
                 !strcmp(step->kind, "coalesce");
    for (int side = 0; joins && step->registers.count > 1 && side < 2; side++)
        subject.joined[side] = register_name(trace, step->registers.items[side]);
    return subject;
}

// Goes to where the new run parts from the one that it came from, and says how it did.
static bool present_run(Session *session, bool same_input) {
    Scene *scene = &session->scene;
    uint32_t base = session->workspace.runs.items[scene->shown_run].base;
    Trace *before = session->workspace.runs.items[base].trace;
    uint32_t parting = first_parting(before, scene->trace, same_input);
    uint32_t last = scene->trace->heading.last_step;
    bool same_passes = before->heading.observed == scene->trace->heading.observed;
    session_go(session, same_passes ? MINIMUM(parting, last) : last);
    session_show(session, scene->tab);
    const PassRow *old = &vector_last(&before->passes), *new = &vector_last(&scene->trace->passes);
    int decimals = fabs(pass_cost(new) - pass_cost(old)) < 10;
    OWNED Text text = {0};
    text_format(&text, "Run %u ", scene->shown_run + 1);
    if (!same_passes)
        text_format(&text, "has %s allocator", before->heading.observed ? "passwalk's" : "LLVM's");
    else if (parting == NOWHERE)
        text_format(&text, "takes the same steps as run %u", base + 1);
    else
        text_format(&text, "parts from run %u at step %u", base + 1, parting);
    if (*scene->trace->heading.failure)
        text_add(&text, ", and fails");
    else if (parting != NOWHERE && !*before->heading.failure && costs_compare(before, scene->trace))
        text_format(&text, ", and costs %.*f against %.*f", decimals, pass_cost(new), decimals,
                    pass_cost(old));
    keys_add_sentence(&text, scene->batch ? "." : ". {C} compares.");
    session_say(session, "%s", text.bytes);
    return true;
}

static bool run_try(Session *session, const char *argument, Error *error) {
    Scene *scene = &session->scene;
    if (is_variant(scene, argument))
        return session_add_variant(session, argument, error) && present_run(session, false);
    PassOptions options = scene_run_options(scene);
    const PassOptions old = options;
    Subject subject = subject_of(scene);
    if (pass_named(argument) && trace_pass_named(scene->trace, argument))
        return fail_usage(error, "this run has %s already; `goto %s` goes there", argument,
                          argument);
    if (advise_running(scene, argument, error) ||
        !run_options_change(&options, argument, &subject, &session->workspace.arena, error))
        return false;
    if (!session_rerun(session, &options, error)) {
        bool inherited = false;
        for (uint32_t index = 0; index < old.override_count; index++)
            inherited |=
                string_starts_with(error->message, "cannot ") &&
                string_starts_with(error->message + strlen("cannot "), old.overrides[index]);
        return inherited &&
               fail_usage(error, "%s; `try plain ...` drops earlier overrides", error->message);
    }
    return present_run(session, true);
}

static void complete_try(const Scene *scene, Strings *words) {
    static const char *const verbs[] = {"assign", "spill",    "refuse",  "order", "simplify",
                                        "freeze", "coalesce", "select",  "plain", "k",
                                        "early",  "late",     "default", "llvm",  "passwalk"};
    for (uint32_t index = 0; index < COUNT_OF(verbs); index++)
        vector_push(words, verbs[index]);
    for (const OptionRow *row = option_rows; row->name; row++)
        if (row->scope == OF_RUN && !row->letter)
            vector_push(words, row->name);
    ADD_NAMES(words, allocator_at);
    for (uint32_t reg = 1; reg < scene->trace->registers.count; reg++)
        if (register_kind(scene->trace, reg) != REGISTER_SLOT)
            vector_push(words, register_name(scene->trace, reg));
}

// The next word, which lasts as long as the runs; `*text` moves on to the one after.
static const char *take_word(Session *session, const char **text) {
    size_t length = strcspn(*text, " \t");
    const char *word = arena_string(&session->workspace.arena, *text, length);
    *text += length + strspn(*text + length, " \t");
    return word;
}

static bool take_run(Session *session, const char **text, uint32_t *index, Error *error) {
    const char *word = take_word(session, text);
    uint32_t count = session->workspace.runs.count;
    if (!strcmp(word, "next") || !strcmp(word, "previous")) {
        *index = (session->scene.shown_run + (*word == 'n' ? 1 : count - 1)) % count;
        return count > 1 || fail_usage(error, "there is only one run; `try` makes another");
    }
    return (parse_number(word, index) && (*index)-- && *index < count) ||
           fail_usage(error, "there is no run '%s'; %s %u", word,
                      count > 1 ? "they go from 1 to" : "there is only run", count);
}

static bool run_runs(Session *session, const char *argument, Error *error) {
    uint32_t index, step = 0;
    if (!*argument)
        return command_run(session, "show runs", error);
    if (!take_run(session, &argument, &index, error))
        return false;
    uint32_t last = session->workspace.runs.items[index].trace->heading.last_step;
    if (*argument && (!parse_number(argument, &step) || step > last))
        return fail_usage(error, "run %u has steps 0 to %u, not '%s'", index + 1, last, argument);
    session_show_run(session, index);
    if (*argument)
        session_follow(session, step);
    else if (session->scene.view != &runs_view && session->scene.view != &compare_view)
        session_show(session, session->scene.tab);
    return true;
}

static bool starts_with_run(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits && strchr(" \t", text[digits]);
}

// The run that the shown one was made from; for the first, the latest.
static uint32_t usual_partner(const Scene *scene) {
    return scene->shown_run ? scene->workspace->runs.items[scene->shown_run].base
                            : scene->workspace->runs.count - 1;
}

// [N [M]], a variant, FILE or FUNCTION. The older run comes first, unless both are named.
static bool take_runs(Session *session, const char *text, uint32_t runs[2], Error *error) {
    uint32_t shown = session->scene.shown_run, other = usual_partner(&session->scene);
    if (*text && !starts_with_run(text)) {
        OWNED Text path = path_for(text);
        if (is_variant(&session->scene, text) ? !session_add_variant(session, text, error)
                                              : !session_add_file(session, path.bytes, error))
            return false;
        other = session->scene.shown_run;
        session_show_run(session, shown);
    } else if (*text) {
        if (!take_run(session, &text, &other, error))
            return false;
        runs[0] = other;
        if (*text)
            return take_run(session, &text, &runs[1], error) &&
                   (!*text || fail_usage(error, "compare takes two runs at the most"));
        other = other == shown ? usual_partner(&session->scene) : other;
    }
    runs[0] = MINIMUM(shown, other);
    runs[1] = MAXIMUM(shown, other);
    return session->workspace.runs.count > 1 ||
           fail_usage(error,
                      "there is only one run; `try` makes another, and `compare FILE` reads one");
}

// Replaces each with a new run of `canonicalize` alone on its input.
static bool canonicalize_runs(Session *session, uint32_t runs[2], Error *error) {
    uint32_t shown = session->scene.shown_run;
    bool good = true;
    for (int side = 0; good && side < 2; side++) {
        session_show_run(session, runs[side]);
        PassOptions options = {.passes = "canonicalize",
                               .register_limit = scene_run_options(&session->scene).register_limit};
        good = session_rerun(session, &options, error);
        runs[side] = session->scene.shown_run;
    }
    session_show_run(session, shown);
    return good;
}

static bool compare_runs(Session *session, const char *argument, Error *error) {
    const char *rest = argument, *word = take_word(session, &rest), *pass = NULL;
    bool canonical = !strcmp(word, "canonical");
    if (!strcmp(word, "after"))
        pass = take_word(session, &rest);
    uint32_t runs[2];
    if (!take_runs(session, canonical || pass ? rest : argument, runs, error) ||
        (canonical && !canonicalize_runs(session, runs, error)))
        return false;
    for (int side = 0; pass && side < 2; side++)
        if (!trace_pass_named(session->workspace.runs.items[runs[side]].trace, pass))
            return fail_usage(error, "run %u has no pass '%s'", runs[side] + 1, pass);
    session->scene.compared = (RunChoice){{runs[0], runs[1]}, canonical ? "canonicalize" : pass};
    view_state(&session->scene, &compare_view)->scroll.placed = false;
    return present(session, &compare_view);
}

static bool compare_all(Session *session, const char *other, Error *error) {
    if (!*other)
        return fail_usage(error,
                          "compare with what? Give a file, `llvm 19`, or flags, as in `-- -Os`");
    OWNED Text path = path_for(other);
    if (!require(&session->scene, SHOWS_FILE, error) ||
        !session_compare_all(session, path.bytes, error))
        return false;
    view_ask(&session->scene, &changes_view, (Inquiry){0});
    if (!session->workspace.comparison.changes.count) {
        session_say(session, "With %s, no function's counts or costs change.", other);
        return true;
    }
    return present_answer(session, &changes_view);
}

static bool run_compare(Session *session, const char *argument, Error *error) {
    const char *rest = argument, *word = take_word(session, &rest);
    const ModuleComparison *comparison = &session->workspace.comparison;
    if (!strcmp(word, "all") && (*rest || !session->scene.trace))
        return compare_all(session, rest, error);
    if (!strcmp(word, "changed") && *rest)
        return (comparison->other || fail_usage(error, "`compare all` must come first")) &&
               session_open_named(session, rest, error) &&
               compare_runs(session, comparison->other, error);
    if (!session->scene.trace && *argument)
        return compare_all(session, argument, error);
    return require(&session->scene, SHOWS_TRACE, error) && compare_runs(session, argument, error);
}

const Command what_if_commands[] = {
    {"try", "CHANGE ...",
     "run again with: irc, k 3, phi late, assign X REG, spill X, refuse X Y, llvm, llvm 19",
     .run = run_try, .complete = complete_try},
    {"runs", "[N|next|previous [STEP]]", "list this function's runs, or show one", .run = run_runs},
    {"compare", "[all|after PASS|canonical] [N [M]|FILE|FUNCTION|llvm]",
     "put this run beside the one it came from, another run, file, function or compiler",
     .run = run_compare, .needs = SHOWS_ITSELF, .takes_file = true},
    {0},
};
