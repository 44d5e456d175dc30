#include "tui/session/options.h"

#include "engine/driver/formats.h"
#include "tui/app/usage.h"
#include "tui/export/export.h"
#include "tui/session/saved.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>

enum { USUAL_WIDTH = 100, LEAST_WIDTH = 40, MOST_WIDTH = 1000 };

// Those that have no letter.
enum {
    OPTION_EMIT = FIRST_CODE_WITHOUT_LETTER,
    OPTION_VIEW,
    OPTION_AT,
    OPTION_SIZE,
    OPTION_RUN,
    OPTION_FORMAT,
    OPTION_TARGET,
    OPTION_LANES,
    OPTION_CLANG_FLAG,
    OPTION_LLC_FLAG,
    OPTION_PASSES,
    OPTION_STOP_AFTER,
    OPTION_EDITS,
    OPTION_PHI,
    OPTION_OVERRIDE,
    OPTION_NO_CHECK,
    OPTION_VERIFY,
    OPTION_LLVM,
    OPTION_WIDTH,
    OPTION_VERSION,
};

static const OptionRow rows[] = {
    {'f', "function", "NAME", "take this function alone"},
    {'c', "command", "COMMAND", "run a prompt command with no terminal; may be repeated"},
    {'o', "output", "FILE", "export the trace; the extension picks the format"},
    {OPTION_VIEW, "view", "VIEW", "the view or graph that -o draws"},
    {OPTION_AT, "at", "STEPS", "the steps that -o takes: N, PASS, start, end, here or A..B"},
    {OPTION_SIZE, "size", "WxH", "have -o draw the whole screen, of so many columns and rows"},
    {OPTION_EMIT, "emit", "WHAT", "run the passes on every function, unrecorded, and print"},
    {OPTION_RUN, "run", NULL, "interpret .tac or Bril after the passes; arguments follow --"},
    {OPTION_WIDTH, "width", "N", "the width of what -c prints (100)"},
    {OPTION_FORMAT, "format", "NAME", "the input's format, if its name does not tell"},
    {OPTION_TARGET, "target", "NAME|FILE", "a built-in target, or a description"},
    {OPTION_LANES, "lanes", "on|off", "track sub-register lanes, or not"},
    {OPTION_LLVM, "llvm", NULL, "for C, C++ or LLVM IR: show llc's own passes instead"},
    {OPTION_CLANG_FLAG, "clang-flag", "FLAG", "pass a flag to clang; may be repeated"},
    {OPTION_LLC_FLAG, "llc-flag", "FLAG", "pass a flag to llc; may be repeated"},
    {OPTION_PASSES, "passes", "A,B,...", "run exactly these passes, or `none`"},
    {OPTION_STOP_AFTER, "stop-after", "PASS", "end the pipeline there"},
    {OPTION_EDITS, "edits", "A,B,...", "edit .tac or Bril first, as in split-edge:loop:done"},
    {'a', "allocator", "NAME", "the register allocator (greedy)"},
    {'k', "registers", "N", "allocate with N registers of each class"},
    {OPTION_PHI, "phi", "early|late", "lower PHIs before allocation (early) or after it"},
    {OPTION_OVERRIDE, "override", "WHAT",
     "`assign X REG`, `spill X` or `refuse X Y`; may be repeated"},
    {OPTION_NO_CHECK, "no-check", NULL, "leave out the allocation checker"},
    {OPTION_VERIFY, "verify", NULL, "verify the IR after every pass"},
    {'h', "help", NULL, "print this"},
    {OPTION_VERSION, "version", NULL, "print the version"},
};

const OptionRow *option_at(uint32_t index) {
    return index < COUNT_OF(rows) ? &rows[index] : NULL;
}

bool parse_number(const char *string, uint32_t *number) {
    char *end;
    errno = 0;
    unsigned long long value = strtoull(string, &end, 10);
    *number = errno || value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
    return *string >= '0' && *string <= '9' && !*end;
}

static bool take_number(const char *option, const char *value, uint32_t least, uint32_t most,
                        uint32_t *number, Error *error) {
    return (parse_number(value, number) && *number >= least && *number <= most) ||
           fail_usage(error, "%s takes a number from %u to %u, not '%s'", option, least, most,
                      value);
}

static void add_emitter_names(Text *text) {
    for (uint32_t index = 0; emitter_at(index); index++)
        text_format(text, "%s%s", index ? ", " : "", emitter_at(index)->name);
}

static bool take_emitter(Options *options, const char *name, Error *error) {
    for (uint32_t index = 0; (options->emitter = emitter_at(index)); index++)
        if (!strcmp(options->emitter->name, name))
            return true;
    OWNED Text names = {0};
    add_emitter_names(&names);
    fail_usage(error, "--emit takes one of %s, not '%s'", names.bytes, name);
    return false;
}

static bool take_option(Options *options, int code, const char *value, Error *error) {
    switch (code) {
    case 'f':
        options->input.function = value;
        break;
    case 'c':
        vector_push(&options->commands, value);
        break;
    case 'o':
        vector_push(&options->outputs, value);
        return exporter_for(value, error);
    case OPTION_VIEW:
        options->choices.view = value;
        break;
    case OPTION_AT:
        options->choices.at = value;
        break;
    case OPTION_SIZE:
        options->choices.size = value;
        break;
    case OPTION_EMIT:
        return take_emitter(options, value, error);
    case OPTION_WIDTH:
        return take_number("--width", value, LEAST_WIDTH, MOST_WIDTH, &options->width, error);
    case OPTION_FORMAT:
        options->input.format = value;
        break;
    case OPTION_TARGET:
        options->input.target = value;
        break;
    case OPTION_LANES:
        options->input.lanes = strcmp(value, "on") ? LANES_OFF : LANES_ON;
        return !strcmp(value, "on") || !strcmp(value, "off") ||
               fail_usage(error, "--lanes takes on or off, not '%s'", value);
    case OPTION_CLANG_FLAG:
        vector_push(&options->clang_flags, value);
        break;
    case OPTION_LLC_FLAG:
        vector_push(&options->llc_flags, value);
        break;
    case OPTION_PASSES:
        options->passes.passes = value;
        break;
    case OPTION_EDITS:
        options->passes.edits = value;
        break;
    case OPTION_STOP_AFTER:
        options->passes.stop_after = value;
        break;
    case OPTION_PHI:
        options->passes.late_phis = !strcmp(value, "late");
        options->passes.early_phis = !strcmp(value, "early");
        return options->passes.late_phis || options->passes.early_phis ||
               fail_usage(error, "--phi takes early or late, not '%s'", value);
    case OPTION_OVERRIDE:
        vector_push(&options->overrides, value);
        break;
    case 'a':
        options->passes.allocator = value;
        break;
    case 'k':
        return take_number("-k", value, 1, MOST_REGISTERS_ASKED, &options->passes.register_limit,
                           error);
    default:
        options->passes.no_check |= code == OPTION_NO_CHECK;
        options->input.llvm |= code == OPTION_LLVM;
        options->passes.verify |= code == OPTION_VERIFY;
        options->run |= code == OPTION_RUN;
        options->help |= code == 'h';
        options->version |= code == OPTION_VERSION;
    }
    return true;
}

bool options_take(Options *options, const char *name, const char *value, Error *error) {
    for (const OptionRow *row = rows; row < rows + COUNT_OF(rows); row++)
        if (!strcmp(row->name, name) || (*name == row->code && !name[1]))
            return take_option(options, row->code, value, error);
    return fail_usage(error, "there is no option --%s", name);
}

static bool take_file(Options *options, const char *file, Error *error) {
    if (options->file)
        return fail_usage(error, "give one file, not both '%s' and '%s'%s", options->file, file,
                          options->run ? "; a program's arguments follow --"
                                       : "; the command `compare FILE` opens a second");
    options->file = file;
    return true;
}

static bool take_arguments(Options *options, int count, char **arguments, Error *error) {
    struct option named[COUNT_OF(rows) + 1] = {0};
    // With "-" a file comes in its turn, as code 1; with ":" getopt prints nothing.
    char letters[2 * COUNT_OF(rows) + 3] = "-:", *letter = letters + 2;
    for (uint32_t index = 0; index < COUNT_OF(rows); index++) {
        const OptionRow *row = &rows[index];
        named[index] = (struct option){row->name, row->argument != NULL, NULL, row->code};
        if (row->code < OPTION_EMIT)
            *letter++ = (char)row->code;
        if (row->code < OPTION_EMIT && row->argument)
            *letter++ = ':';
    }
    for (int code, at = 1; (code = getopt_long(count, arguments, letters, named, NULL)) != -1;
         at = optind) {
        if (code == ':')
            return fail_usage(error, "%s needs a value", arguments[at]);
        if (code == '?')
            return fail_usage(error, "there is no option %s; --help lists them%s", arguments[at],
                              strchr("OgDIm", arguments[at][1])
                                  ? ", and --clang-flag passes one on to clang"
                                  : "");
        if (!(code == 1 ? take_file(options, optarg, error)
                        : take_option(options, code, optarg, error)))
            return false;
    }
    for (; optind < count; optind++)
        if (options->run && options->file)
            vector_push(&options->arguments, arguments[optind]);
        else if (!take_file(options, arguments[optind], error))
            return false;
    return true;
}

static const char *program_named_by(const char *variable) {
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

static bool check_export_choices(const Options *options, Error *error) {
    const ExportChoices *choices = &options->choices;
    if (!options->outputs.count && (choices->view || choices->at || choices->size))
        return fail_usage(error, "--view, --at and --size choose what -o writes; give -o FILE");
    vector_each (const char *, path, &options->outputs)
        if (!request_check(exporter_for(*path, error), choices, error))
            return false;
    return true;
}

static bool check_saved_trace(const Options *options, Error *error) {
    const PassOptions *passes = &options->passes;
    if (!options->file || !is_saved_trace(options->file, options->input.format))
        return true;
    if (options->emitter || options->run)
        return fail_usage(error, "--emit and --run take source; for a saved trace, use -o or -c");
    bool reshaped = passes->passes || passes->stop_after || passes->allocator ||
                    passes->register_limit || passes->late_phis || passes->early_phis ||
                    passes->no_check || options->input.target || options->input.lanes ||
                    options->input.llvm;
    return !reshaped ||
           fail_usage(error, "a saved trace keeps its own options; `try` runs it with others");
}

bool options_parse(Options *options, int count, char **arguments, Error *error) {
    *options = (Options){.width = USUAL_WIDTH};
    if (!take_arguments(options, count, arguments, error))
        return false;
    options->input.register_count = options->passes.register_limit;
    options->passes.overrides = options->overrides.items;
    options->passes.override_count = options->overrides.count;
    options->passes.overridden = options->input.function;
    options->input.clang = program_named_by("PASSWALK_CLANG");
    options->input.llc = program_named_by("PASSWALK_LLC");
    options->input.clang_flags = options->clang_flags.items;
    options->input.clang_flag_count = options->clang_flags.count;
    options->input.llc_flags = options->llc_flags.items;
    options->input.llc_flag_count = options->llc_flags.count;
    if (options->help || options->version)
        return true;
    if (options->emitter && (options->commands.count || options->outputs.count))
        return fail_usage(error, "--emit records no trace, so it cannot go with -c or -o; to save "
                                 "what it prints, use > FILE");
    if (options->run && (options->emitter || options->commands.count || options->outputs.count))
        return fail_usage(error, "--run cannot go with --emit, -c or -o; -c has a `run` command");
    if (!options->file &&
        (options->run || options->emitter || options->outputs.count || options->input.function))
        return fail_usage(error, "give a file to read; `-c 'show samples'` lists the samples");
    return check_saved_trace(options, error) && check_export_choices(options, error) &&
           ((options->file && format_may_be_log(options->file, &options->input)) ||
            pipeline_check_options(&options->passes, error));
}

void options_free(Options *options) {
    vector_free(&options->commands);
    vector_free(&options->overrides);
    vector_free(&options->outputs);
    vector_free(&options->arguments);
    vector_free(&options->clang_flags);
    vector_free(&options->llc_flags);
}
