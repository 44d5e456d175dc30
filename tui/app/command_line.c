#include "tui/app/command_line.h"

#include "engine/driver/formats.h"
#include "engine/llvm/log/log.h"
#include "engine/llvm/project/commands.h"
#include "tui/export/sheet.h"
#include "tui/session/saved.h"

#include <getopt.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

// getopt's code for a long option is FIRST_CODE plus its place in the table.
enum { USUAL_WIDTH = 100, FIRST_CODE = 256 };

static bool take_file(Options *options, const char *file, Error *error) {
    if (options->file)
        return fail_usage(error, "give one file, not both '%s' and '%s'%s", options->file, file,
                          options->run ? "; a program's arguments follow --"
                                       : "; the command `compare FILE` opens a second");
    options->file = file;
    return true;
}

static bool take_arguments(Options *options, int count, char **arguments, Error *error) {
    OWNED VECTOR(struct option) named = {0};
    OWNED Text letters = {0};
    text_add(&letters, "-:"); // with "-" a file comes in its turn, as code 1; ":" silences getopt
    for (const OptionRow *row = option_rows; row->name; row++) {
        int code = FIRST_CODE + (int)named.count;
        vector_push(&named, (struct option){row->name, row->argument != NULL, NULL, code});
        if (row->letter)
            text_format(&letters, "%c%s", row->letter, row->argument ? ":" : "");
    }
    vector_push(&named, (struct option){0});
    for (int code, at = 1;
         (code = getopt_long(count, arguments, letters.bytes, named.items, NULL)) != -1;
         at = optind) {
        if (code == ':')
            return fail_usage(error, "%s needs a value", arguments[at]);
        if (code == '?')
            return fail_usage(
                error, "there is no option %s; --help lists them%s", arguments[at],
                strchr("OgDIm", arguments[at][1]) ? ", and clang's own flags follow --" : "");
        const OptionRow *row = code >= FIRST_CODE ? &option_rows[code - FIRST_CODE]
                                                  : option_named((char[]){(char)code, 0});
        if (!(row ? option_take(options, row, optarg, error) : take_file(options, optarg, error)))
            return false;
    }
    for (; optind < count; optind++)
        if (options->run && options->file)
            vector_push(&options->arguments, arguments[optind]);
        else if (options->file ? format_takes_flags(options->file, &options->input)
                               : !!options->input.project)
            vector_push(&options->clang_flags, arguments[optind]);
        else if (options->file && *arguments[optind] == '-')
            return fail_usage(error,
                              "what follows -- is for clang or rustc, but %s is not their source",
                              options->file);
        else if (!take_file(options, arguments[optind], error))
            return false;
    return true;
}

// With no file, -p stands for the database itself.
static bool choose_project(Options *options, Error *error) {
    if (options->input.project && !options->file) {
        options->file = database_path(&options->arena, options->input.project);
        options->input.format = "project";
        if (access(options->file, F_OK))
            return fail(
                error,
                "there is no %s; `cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON` or `bear -- make` "
                "writes one",
                options->file);
    }
    struct stat status;
    bool exists = !options->file || !stat(options->file, &status);
    if (options->file && exists && S_ISDIR(status.st_mode))
        return fail_at(
            error, (Location){.file = options->file},
            "this is a folder; name a file, or give -p before one that has a " DATABASE_NAME);
    if (!exists && options->input.project && strcmp(options->file, "-") != 0 &&
        !complete_project_path(&options->arena, options->input.project, &options->file, error))
        return false;
    return !options->emitter || !options->file || !strcmp(options->emitter->name, "stats") ||
           !format_is_project(options->file, &options->input) ||
           fail_usage(error,
                      "of a whole project, --emit prints only stats; name a file after -p DIR");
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
        if (!exporter_for(*path, error) || !(is_sheet(choices->view) ? sheet_check : request_check)(
                                               exporter_for(*path, error), choices, error))
            return false;
    return true;
}

static bool check_saved_trace(const Options *options, Error *error) {
    if (!options->file || !is_saved_trace(options->file, options->input.format))
        return true;
    if (options->emitter || options->run || options->answer)
        return fail_usage(error,
                          "--check, --emit and --run take source; for a saved trace, use -o or -c");
    return !options->reshapes ||
           fail_usage(error, "a saved trace keeps its own options; `try` runs it with others");
}

static LlvmPasses llvm_passes_needed(const Options *options) {
    const PassOptions *passes = &options->passes;
    if (options->emitter && options->emitter->for_assembler)
        return LLVM_NO_PASSES;
    if (passes->passes && !strcasecmp(passes->passes, ALL_PASSES))
        return LLVM_ALL_PASSES;
    if (passes->passes)
        return strcasecmp(passes->passes, ALLOCATION_PASSES) ? LLVM_MACHINE_PASSES
                                                             : LLVM_ALLOCATION_PASSES;
    return options->emitter && !strcmp(options->emitter->name, "stats") && !passes->stop_after
               ? LLVM_LATE_PASSES
               : LLVM_MACHINE_PASSES;
}

static bool check_problem(Options *options, Error *error) {
    options->problem.registers = options->passes.register_limit;
    if (!options->problem.kind)
        return fail_usage(error, "--seed and --spills go with --problem KIND");
    return !(options->file || options->outputs.count || options->commands.count ||
             options->emitter || options->run || options->answer || options->choices.view ||
             options->passes.allocator || options->passes.passes) ||
           fail_usage(error, "--problem takes only --seed, -k and --spills, and prints an input "
                             "file; save that with > FILE, and then open it");
}

bool command_line_read(Options *options, int count, char **arguments, Error *error) {
    *options = (Options){.width = USUAL_WIDTH};
    if (!take_arguments(options, count, arguments, error))
        return false;
    options->input.llvm_passes = llvm_passes_needed(options);
    options->input.passes = &options->passes;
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
    if (options->problem.kind || options->problem.has_seed || options->problem.has_spills)
        return check_problem(options, error);
    if (!choose_project(options, error))
        return false;
    if (options->emitter && (options->commands.count || options->outputs.count))
        return fail_usage(error, "--emit records no trace, so it cannot go with -c or -o; to save "
                                 "what it prints, use > FILE");
    if (options->baseline && (!options->emitter || strcmp(options->emitter->name, "stats") != 0 ||
                              options->overrides.count))
        return fail_usage(error, "--baseline goes with --emit stats, and with no --override");
    if (options->run && (options->emitter || options->commands.count || options->outputs.count))
        return fail_usage(error, "--run cannot go with --emit, -c or -o; -c has a `run` command");
    if (options->answer && (options->run || options->emitter))
        return fail_usage(error, "--check cannot go with --emit or --run");
    if (options->opens_fault && !options->answer)
        return fail_usage(error, "--open shows what --check finds; give --check ANSWER");
    if (!options->file && (options->run || options->answer || options->emitter ||
                           options->outputs.count || options->input.function))
        return fail_usage(error, "give a file to read; `-c 'show samples'` lists the samples");
    return check_saved_trace(options, error) && check_export_choices(options, error) &&
           ((options->file && format_may_be_log(options->file, &options->input)) ||
            pipeline_check_options(&options->passes, error));
}
