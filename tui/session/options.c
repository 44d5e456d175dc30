#include "tui/session/options.h"

#include "engine/alloc/allocators.h"
#include "engine/driver/formats.h"

#include <errno.h>
#include <stddef.h>

static void list_formats(Strings *values) {
    ADD_NAMES(values, format_at);
    vector_push(values, "pwdb");
}

static void list_targets(Strings *values) {
    for (uint32_t index = 0; target_built_in_name(index); index++)
        vector_push(values, target_built_in_name(index));
}

static void list_passes(Strings *values) {
    ADD_NAMES(values, pass_at);
}

static void list_passes_or_none(Strings *values) {
    list_passes(values);
    vector_push(values, "none");
    vector_push(values, "regalloc");
    vector_push(values, "all");
}

static void list_places(Strings *values) {
    vector_push(values, "start");
    vector_push(values, "end");
    vector_push(values, "here");
    list_passes(values);
}

static void list_allocators(Strings *values) {
    ADD_NAMES(values, allocator_at);
}

static void list_emitters(Strings *values) {
    ADD_NAMES(values, emitter_at);
}

static void list_problems(Strings *values) {
    for (uint32_t index = 0; problem_kind_name(index); index++)
        vector_push(values, problem_kind_name(index));
}

// parse_number() gives its greatest number for all that are greater.
static bool take_seed(Options *options, const char *value, Error *error) {
    options->problem.has_seed = true;
    return (parse_number(value, &options->problem.seed) && options->problem.seed < UINT32_MAX) ||
           fail_usage(error, "--seed takes a number from 0 to %u, not '%s'", UINT32_MAX - 1, value);
}

static bool take_spills(Options *options, const char *value, Error *error) {
    options->problem.has_spills = true;
    return (parse_number(value, &options->problem.spills) &&
            options->problem.spills <= MOST_ORDERED_SPILLS) ||
           fail_usage(error, "--spills takes a number from 0 to %d, not '%s'", MOST_ORDERED_SPILLS,
                      value);
}

static bool take_emitter(Options *options, const char *name, Error *error) {
    OWNED Text names = {0};
    for (uint32_t index = 0; (options->emitter = emitter_at(index)); index++) {
        if (!strcmp(options->emitter->name, name))
            return true;
        text_add_listed(&names, options->emitter->name);
    }
    return fail_usage(error, "--emit takes one of %s, not '%s'", names.bytes, name);
}

static bool take_lanes(Options *options, const char *value, Error *error) {
    options->input.lanes = strcmp(value, "on") ? LANES_OFF : LANES_ON;
    return !strcmp(value, "on") || !strcmp(value, "off") ||
           fail_usage(error, "--lanes takes on or off, not '%s'", value);
}

static bool take_phi(Options *options, const char *value, Error *error) {
    options->passes.late_phis = value && !strcmp(value, "late");
    options->passes.early_phis = value && !strcmp(value, "early");
    return !value || options->passes.late_phis || options->passes.early_phis ||
           fail_usage(error, "--phi takes early or late, not '%s'", value);
}

// The field's type tells how the value is read.
#define IS(field, Type) __builtin_types_compatible_p(__typeof__((Options){0}.field), Type)
#define SETS(field)                                                                                \
    .offset = offsetof(Options, field), .kind = IS(field, bool)       ? OPTION_FLAG                \
                                                : IS(field, uint32_t) ? OPTION_NUMBER              \
                                                : IS(field, Strings)  ? OPTION_LIST                \
                                                                      : OPTION_TEXT

const OptionRow option_rows[] = {
    {'f', "function", "NAME", "take this function alone", SETS(input.function)},
    {'p', "project", "DIR", "take FILE's flags from DIR/compile_commands.json, or open it all",
     OF_INPUT, SETS(input.project)},
    {'c', "command", "COMMAND", "run a prompt command with no terminal; may be repeated",
     SETS(commands)},
    {'o', "output", "FILE", "export the trace; the extension picks the format", SETS(outputs)},
    {0, "view", "VIEW", "the view or graph that -o draws", SETS(choices.view)},
    {0, "at", "STEPS", "the steps that -o takes: N, PASS, start, end, here or A..B",
     SETS(choices.at), .list = list_places},
    {0, "size", "WxH", "have -o draw the whole screen, of so many columns and rows",
     SETS(choices.size)},
    {0, "emit", "WHAT", "run the passes on every function, unrecorded, and print",
     .take = take_emitter, .list = list_emitters, .heading = "--emit"},
    {0, "baseline", "FILE", "with --emit stats: report what differs from that earlier output",
     SETS(baseline)},
    {0, "run", NULL, "interpret .tac or Bril after the passes; arguments follow --", SETS(run)},
    {0, "check", "ANSWER", "judge someone else's answer for the file, or a folder of them",
     SETS(answer)},
    {0, "open", NULL, "with --check: open the interface on the first fault", SETS(opens_fault)},
    {0, "problem", "KIND", "print a new problem for homework", SETS(problem.kind),
     .list = list_problems, .heading = "problems"},
    {0, "seed", "N", "which problem; the same N always gives the same", .take = take_seed},
    {0, "spills", "N", "how many names the problem must spill (1)", .take = take_spills},
    {0, "width", "N", "the width of what -c prints (100)", SETS(width), .least = 40, .most = 1000},
    {0, "format", "NAME", "the input's format, if its name does not tell", SETS(input.format),
     .list = list_formats, .heading = "formats"},
    {0, "target", "NAME|FILE", "a built-in target, or a description", OF_INPUT, SETS(input.target),
     .list = list_targets, .heading = "targets"},
    {0, "lanes", "on|off", "track sub-register lanes, or not", OF_INPUT, .take = take_lanes},
    {0, "llvm", NULL, "for source or LLVM IR: show LLVM's own passes instead", OF_INPUT,
     SETS(input.llvm)},
    {0, "clang-flag", "FLAG", "pass a flag to clang or rustc, as -- does with all that follow",
     SETS(clang_flags)},
    {0, "llc-flag", "FLAG", "pass a flag to llc; may be repeated", SETS(llc_flags)},
    {0, "passes", "A,B,...",
     "run exactly these passes, or `none`; with --llvm, `regalloc` or `all`", OF_RUN,
     SETS(passes.passes), .list = list_passes_or_none},
    {0, "stop-after", "PASS", "end the pipeline there", OF_RUN, SETS(passes.stop_after),
     .list = list_passes, .heading = "passes"},
    {0, "edits", "A,B,...", "edit .tac or Bril first, as in split-edge:loop:done", OF_RUN,
     SETS(passes.edits)},
    {'a', "allocator", "NAME", "the register allocator (greedy)", OF_RUN, SETS(passes.allocator),
     .list = list_allocators, .heading = "allocators"},
    {'k', "registers", "N", "allocate with N registers of each class", OF_RUN,
     SETS(passes.register_limit), .least = 1, .most = MOST_REGISTERS_ASKED},
    {0, "phi", "early|late", "lower PHIs before allocation (early) or after it", OF_RUN,
     .take = take_phi},
    {0, "ssa", "pruned|semi-pruned|minimal", "put textbook code in that SSA form first", OF_RUN,
     SETS(passes.ssa)},
    {0, "liveness", "blocks|statements", "work out liveness for each of those", OF_RUN,
     SETS(passes.liveness)},
    {0, "visit", "backward|forward", "the order in which liveness takes them", OF_RUN,
     SETS(passes.visit)},
    {0, "override", "WHAT", "as `spill X`, `assign X REG` or `order X Y`; may be repeated", OF_RUN,
     SETS(overrides)},
    {0, "no-check", NULL, "leave out the allocation checker", OF_RUN, SETS(passes.no_check)},
    {0, "verify", NULL, "verify the IR after every pass", SETS(passes.verify)},
    {'h', "help", NULL, "print this", SETS(help)},
    {0, "version", NULL, "print the version", SETS(version)},
    {0},
};

const OptionRow *option_named(const char *name) {
    for (const OptionRow *row = option_rows; *name && row->name; row++)
        if (!strcmp(row->name, name) || (*name == row->letter && !name[1]))
            return row;
    return NULL;
}

static bool take_number(uint32_t *number, const OptionRow *row, const char *value, Error *error) {
    *number = 0;
    return !value ||
           (parse_number(value, number) && *number >= row->least && *number <= row->most) ||
           fail_usage(error, "-%c%s takes a number from %u to %u, not '%s'",
                      row->letter ? row->letter : '-', row->letter ? "" : row->name, row->least,
                      row->most, value);
}

bool option_take(Options *options, const OptionRow *row, const char *value, Error *error) {
    void *field = (char *)options + row->offset;
    options->reshapes |= row->scope != OF_PROGRAM;
    if (row->take)
        return row->take(options, value, error);
    if (row->kind == OPTION_NUMBER)
        return take_number(field, row, value, error);
    if (row->kind == OPTION_FLAG)
        *(bool *)field = true;
    else if (row->kind == OPTION_TEXT)
        *(const char **)field = value;
    else if (value)
        vector_push((Strings *)field, value);
    else
        ((Strings *)field)->count = 0;
    return true;
}

void options_free(Options *options) {
    for (const OptionRow *row = option_rows; row->name; row++)
        if (row->kind == OPTION_LIST)
            vector_free((Strings *)(void *)((char *)options + row->offset));
    vector_free(&options->arguments);
    arena_free(&options->arena);
}

bool parse_number(const char *string, uint32_t *number) {
    char *end;
    errno = 0;
    unsigned long long value = strtoull(string, &end, 10);
    *number = errno || value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
    return *string >= '0' && *string <= '9' && !*end;
}

Strings split_words(const char *text, const char *separators) {
    size_t length = strlen(text), most = length / 2 + 1;
    Strings words = {.items = memory_allocate(1, most * sizeof(char *) + length + 1)};
    char *copy = memcpy((void *)(words.items + most), text, length + 1), *rest;
    for (char *word; (word = strtok_r(copy, separators, &rest)); copy = NULL)
        words.items[words.count++] = word;
    return words;
}

void add_literal_words(Strings *words, const char *synopsis, Arena *arena) {
    OWNED Strings parts = split_words(synopsis ? synopsis : "", "[|] ");
    vector_each (const char *, part, &parts)
        if (**part >= 'a' && **part <= 'z')
            vector_push(words, arena_string(arena, *part, strlen(*part)));
}
