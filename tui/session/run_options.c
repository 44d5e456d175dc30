#include "tui/session/run_options.h"

#include "engine/alloc/allocators.h"
#include "engine/ir/overrides.h"
#include "tui/session/options.h"

#include <string.h>

#define BLANKS " \t"

typedef struct OptionChange {
    Options taken;
    Strings words;
    uint32_t next;
    const Subject *subject;
    Arena *arena;
    Error *error;
} OptionChange;

static const char *kept(const char *string, Arena *arena) {
    return string ? arena_string(arena, string, strlen(string)) : NULL;
}

PassOptions run_options_copy(const PassOptions *options, Arena *arena) {
    PassOptions copy = *options;
    copy.passes = kept(options->passes, arena);
    copy.stop_after = kept(options->stop_after, arena);
    copy.edits = kept(options->edits, arena);
    copy.allocator = kept(options->allocator, arena);
    copy.ssa = kept(options->ssa, arena);
    copy.liveness = kept(options->liveness, arena);
    copy.visit = kept(options->visit, arena);
    copy.overridden = kept(options->overridden, arena);
    const char **overrides = ARENA_NEW(arena, const char *, options->override_count + 1);
    for (uint32_t index = 0; index < options->override_count; index++)
        overrides[index] = kept(options->overrides[index], arena);
    copy.overrides = overrides;
    return copy;
}

// As a shell would write it, with '\'' for a quote. Returns what follows.
static const char *read_quoted(const char *at, Text *word) {
    for (at++; *at; at++) {
        bool escaped = string_starts_with(at, "'\\''");
        if (*at == '\'' && !escaped)
            return at + 1;
        text_add_character(word, *at);
        at += escaped ? strlen("\\''") : 0;
    }
    return at;
}

// Only a word's first character opens a quotation, since b' is a register's name.
static void read_words(OptionChange *change, const char *at) {
    OWNED Text word = {0};
    while (*(at += strspn(at, BLANKS))) {
        text_truncate(&word, 0);
        if (*at == '\'') {
            at = read_quoted(at, &word);
        } else {
            text_add_bytes(&word, at, strcspn(at, BLANKS "="));
            at += word.length;
            at += *at == '=';
        }
        vector_push(&change->words, kept(text_string(&word), change->arena));
    }
}

static uint32_t words_left(const OptionChange *change) {
    return change->words.count - change->next;
}

static const char *next_word(OptionChange *change) {
    return words_left(change) ? change->words.items[change->next++] : NULL;
}

// Passes over a word that only makes the command read well, unless it is needed as a name.
static void skip_filler(OptionChange *change, const char *filler, uint32_t names_to_come) {
    change->next +=
        words_left(change) > names_to_come && !strcmp(change->words.items[change->next], filler);
}

// Whether the override is an assignment or a spill of the register.
static bool places(const char *override, const char *name) {
    const char *named = strchr(override, ' ');
    return named &&
           (string_starts_with(override, "assign ") || string_starts_with(override, "spill ")) &&
           string_starts_with(++named, name) && strchr(" ", named[strlen(name)]);
}

static void add_override(OptionChange *change, const char *verb, const char *first,
                         const char *second) {
    OWNED Text words = {0};
    text_format(&words, "%s %s%s%s", verb, first, second ? " " : "", second ? second : "");
    Strings *overrides = &change->taken.overrides;
    uint32_t count = 0;
    vector_each (const char *, old, overrides)
        if (strcmp(*old, words.bytes) != 0 && !(places(words.bytes, first) && places(*old, first)))
            overrides->items[count++] = *old;
    overrides->count = count;
    vector_push(overrides, kept(words.bytes, change->arena));
}

// spill [X]
static bool take_spill(OptionChange *change) {
    const char *name = words_left(change) ? next_word(change) : change->subject->reg;
    if (name)
        add_override(change, "spill", name, NULL);
    return name || fail_usage(change->error, "name the register to spill, or select one");
}

// assign [X] [to] REGISTER
static bool take_assignment(OptionChange *change) {
    bool named = words_left(change) > 1 &&
                 (words_left(change) > 2 || strcmp(change->words.items[change->next], "to") != 0);
    const char *name = named ? next_word(change) : change->subject->reg;
    skip_filler(change, "to", 1);
    const char *physical = next_word(change);
    if (!name || !physical || (!named && *physical != '$'))
        return fail_usage(change->error, "assign takes a virtual register and a physical one");
    OWNED Text spelled = {0};
    text_format(&spelled, "$%s", physical + (*physical == '$'));
    add_override(change, "assign", name, spelled.bytes);
    return true;
}

// refuse [join] [X [and] Y]
static bool take_refusal(OptionChange *change) {
    skip_filler(change, "join", words_left(change) == 1 ? 0 : 2);
    bool named = words_left(change);
    const char *first = named ? next_word(change) : change->subject->joined[0];
    skip_filler(change, "and", 1);
    const char *second = named ? next_word(change) : change->subject->joined[1];
    if (second)
        add_override(change, "refuse", first, second);
    return second ||
           fail_usage(change->error, "name the two registers to keep apart, or go to their join");
}

// A list of names runs to the next override's verb. The other choices take two words.
static bool take_choice(OptionChange *change, const char *verb) {
    bool lists = override_takes_list(override_kind_named(verb));
    OWNED Text names = {0};
    for (uint32_t count = 0; words_left(change) && (lists || count < 2); count++) {
        if (count && override_kind_named(change->words.items[change->next]) != OVERRIDE_KIND_COUNT)
            break;
        text_format(&names, count ? " %s" : "%s", next_word(change));
    }
    add_override(change, verb, text_string(&names), NULL);
    return true;
}

// The value "default" takes an option back.
static bool take_option(OptionChange *change, const OptionRow *row, const char *name) {
    const char *value = row->argument ? next_word(change) : NULL;
    if (row->argument && !value)
        return fail_usage(change->error, "%s needs a value", name);
    return option_take(&change->taken, row, value && strcmp(value, "default") != 0 ? value : NULL,
                       change->error);
}

static bool take_word(OptionChange *change, const char *typed) {
    const char *word = strcmp(typed, "K") ? typed + strspn(typed, "-") : "k";
    const OptionRow *row = option_named(word);
    if (row && row->scope == OF_RUN)
        return take_option(change, row, word);
    for (uint32_t index = 0; allocator_at(index); index++)
        if (!strcmp(word, allocator_at(index)->name))
            return option_take(&change->taken, option_named("allocator"), word, change->error);
    if (!strcmp(word, "spill"))
        return take_spill(change);
    if (!strcmp(word, "assign"))
        return take_assignment(change);
    if (!strcmp(word, "refuse"))
        return take_refusal(change);
    if (override_kind_named(word) != OVERRIDE_KIND_COUNT)
        return take_choice(change, word);
    if (words_contain("basic fast pbqp", word))
        return fail_usage(change->error,
                          "%s is an allocator of LLVM's; `try llvm -regalloc=%s` runs it", word,
                          word);
    if (strcmp(word, "plain") != 0)
        return fail_usage(change->error,
                          "cannot try '%s'; try an allocator such as irc, k N, phi early|late, "
                          "passes A,B, assign X REG, spill X, refuse X Y, order X Y, plain or llvm",
                          typed);
    change->taken.overrides.count = 0;
    return true;
}

bool run_options_change(PassOptions *options, const char *words, const Subject *subject,
                        Arena *arena, Error *error) {
    OptionChange change = {
        .taken.passes = *options, .subject = subject, .arena = arena, .error = error};
    Strings *overrides = &change.taken.overrides;
    for (uint32_t index = 0; index < options->override_count; index++)
        vector_push(overrides, options->overrides[index]);
    read_words(&change, words);
    bool good = true;
    while (good && words_left(&change))
        good = take_word(&change, next_word(&change));
    change.taken.passes.overrides = overrides->items;
    change.taken.passes.override_count = overrides->count;
    if (good)
        *options = run_options_copy(&change.taken.passes, arena);
    vector_free(overrides, &change.words);
    return good && pipeline_check_options(options, error);
}
