#include "tui/app/batch.h"

#include "engine/base/process.h"
#include "engine/base/utf8.h"
#include "engine/driver/ahead.h"
#include "engine/driver/answers/answer.h"
#include "engine/driver/execute.h"
#include "engine/driver/project.h"
#include "engine/formats/mir/unrecorded.h"
#include "engine/ir/overrides.h"
#include "engine/llvm/finish.h"
#include "engine/llvm/log/log.h"
#include "tui/app/baseline.h"
#include "tui/commands/commands.h"
#include "tui/export/export.h"
#include "tui/session/input.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

// Users' text must not be able to command a terminal.
static void write_harmless(FILE *file, const char *text, size_t length) {
    for (const char *at = text; at < text + length;) {
        uint32_t code, size = utf8_decode(at, &code);
        bool control =
            (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0);
        if (size && !control)
            (void)fwrite(at, 1, size, file);
        else
            (void)putc('?', file);
        at += MAXIMUM(size, 1);
    }
}

void batch_report(const char *prefix, const char *lines) {
    (void)fflush(stdout);
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        (void)fputs(prefix, stderr);
        write_harmless(stderr, lines, length);
        (void)putc('\n', stderr);
        lines += length + (lines[length] == '\n');
    }
}

void batch_report_error(const Error *error) {
    OWNED Text text = {0};
    text_add(&text, error->file[0] ? "" : "passwalk: ");
    error_print(&text, error);
    batch_report("", text.bytes);
}

static void write_output(const Text *text, bool to_terminal) {
    if (to_terminal)
        write_harmless(stdout, text_string(text), text->length);
    else
        (void)fwrite(text_string(text), 1, text->length, stdout);
}

// A compiler that takes long, or hangs, is reported ever more rarely. Only a person is told soon.
typedef struct Waiting {
    Progress progress;
    double started, patience;
} Waiting;

static bool report_waiting(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    Waiting *waiting = context;
    bool is_compiler = string_starts_with(activity, "running ") ||
                       string_starts_with(activity, "compiling ") ||
                       string_starts_with(activity, "looking for ");
    if (is_compiler && seconds_now() - waiting->started >= waiting->patience) {
        OWNED Text line = {0};
        text_format(&line, "%s; Ctrl-C cancels", activity);
        batch_report("passwalk: ", line.bytes);
        waiting->patience = 1.5 * (seconds_now() - waiting->started) + 1;
    }
    return true;
}

static const Progress *begin_waiting(Waiting *waiting) {
    enum { SECONDS_FOR_A_PERSON = 3, SECONDS_FOR_A_LOG = 60 };
    *waiting = (Waiting){{report_waiting, waiting},
                         seconds_now(),
                         isatty(STDERR_FILENO) ? SECONDS_FOR_A_PERSON : SECONDS_FOR_A_LOG};
    return &waiting->progress;
}

void batch_print(const Text *text) {
    write_output(text, isatty(STDOUT_FILENO));
}

// The input as it was read, or made canonical, is for reading and comparing.
static bool promises_a_program(const Options *options, const Module *module) {
    const char *passes = options->passes.passes;
    return options->emitter->for_compiler && module->write_mir &&
           !(passes && (!strcasecmp(passes, "none") || !strcasecmp(passes, "canonicalize")));
}

static bool emit_function(const Options *options, Module *module, uint32_t index, bool first,
                          Bits *overrides_met, Text *output, Text *notices, Error *error) {
    Function *function = module_read_function(module, index, error);
    if (!function)
        return false;
    OWNED Text text = {0};
    PassOptions passes = options->passes;
    passes.overrides_met = overrides_met;
    if (!passes.stop_after && !pipeline_options(function, &passes).passes)
        passes.stop_after = options->emitter->usual_stop;
    passes.all_or_nothing = options->emitter->for_compiler;
    bool done = pipeline_run(function, &passes, NULL, notices, error) &&
                (!options->emitter->for_assembler || assembly_is_ready(function, error)) &&
                (!promises_a_program(options, module) ||
                 mir_records_enough(module, index, function, error)) &&
                options->emitter->emit(&text, module, index, function, first, error);
    if (done)
        text_add_bytes(output, text_string(&text), text.length);
    function_free(function);
    return done;
}

// It counts on the module's first function being the first to be written.
static bool emit_ahead(const Ahead *ahead, uint32_t index, Text *output, Text *notices) {
    Error ignored = {0};
    return emit_function(ahead->context, ahead->module, index, !index, NULL, output, notices,
                         &ignored);
}

static void write_assembly(const Options *options, const Module *module, uint32_t index,
                           const char *assembly) {
    Span part = options->input.function
                    ? assembly_of_function(assembly, module->functions.items[index].name)
                    : span_of(assembly);
    write_output(&(Text){(char *)part.start, .length = span_length(part)}, isatty(STDOUT_FILENO));
}

// Its functions were measured as it was opened.
static void emit_project(const Module *module, uint32_t first, uint32_t end) {
    OWNED Text output = {0};
    for (const ModuleFunction *function = &module->functions.items[first]; first++ < end;
         function++)
        if (function->figures)
            emit_figures(&output, function->name, function->file, function->figures);
    write_output(&output, isatty(STDOUT_FILENO));
}

// Failures elsewhere do not bear on one function that has been answered for.
static bool report_project(const Module *module, const char *function, Error *error) {
    uint32_t index;
    if (function && module_is_project(module) &&
        module_find_function(module, function, &index, &(Error){0}) &&
        module->functions.items[index].figures)
        return true;
    each_item (const char *, failure, &module->failures)
        batch_report("", failure);
    return project_succeeded(module, error);
}

// A function that fails hides none of the later ones, unless the output is of use only whole. The
// last failure is the result, and the others are reported on the way.
static bool emit_functions(const Options *options, Module *module, uint32_t first, uint32_t end,
                           Bits *overrides_met, const Progress *progress, Error *error) {
    bool done = true, written = false;
    OWNED Text output = {0};
    Ahead ahead = {.module = module, .context = options, .work = emit_ahead};
    if (end - first > 1 && !options->passes.override_count)
        ahead_run(&ahead);
    for (uint32_t index = first; index < end && !ferror(stdout); index++) {
        Error failure = {0};
        OWNED Text notices = {0};
        bool emitted = ((written || !index) && ahead_take(&ahead, index, &output, &notices)) ||
                       emit_function(options, module, index, !written, overrides_met, &output,
                                     &notices, &failure);
        batch_report("passwalk: ", text_string(&notices));
        if (emitted) {
            written = true;
            // llc would take part of a file, and leave the other functions empty.
            if (options->emitter->for_assembler && index + 1 == end) {
                OWNED Text assembly = {0};
                done = assembly_finish(&assembly, module, &output, progress, error);
                write_assembly(options, module, first, text_string(&assembly));
            } else if (!options->emitter->for_compiler || index + 1 == end) {
                write_output(&output, isatty(STDOUT_FILENO));
                text_truncate(&output, 0);
            }
            continue;
        }
        if (!done)
            batch_report_error(error);
        done = false;
        *error = failure;
        if (failure.usage || failure.cancelled || options->emitter->for_compiler)
            break;
    }
    ahead_free(&ahead);
    return done;
}

static bool emit_differences(const Options *options, Module *module, uint32_t first, uint32_t end,
                             Error *error) {
    OWNED Text report = {0};
    bool done = baseline_check(options, module, first, end, &report, error);
    write_output(&report, isatty(STDOUT_FILENO));
    return done;
}

bool batch_emit(const Options *options, Error *error) {
    Waiting waiting;
    Module *module = input_open(options->file, &options->input, begin_waiting(&waiting), error);
    if (!module)
        return false;
    uint32_t first = 0, end = module->functions.count;
    bool done = true;
    if (options->input.function) {
        done = module_find_function(module, options->input.function, &first, error);
        end = first + 1;
    }
    OWNED Bits met = {0};
    Bits *shared = end - first > 1 ? &met : NULL;
    if (done && options->baseline)
        done = emit_differences(options, module, first, end, error);
    else if (done && module_is_project(module))
        emit_project(module, first, end);
    else if (done && options->emitter->for_assembler && module->assembly.length)
        write_assembly(options, module, first, module->assembly.bytes);
    else if (done && options->emitter->for_assembler && !module->write_mir)
        done = fail_usage(error, NO_ASSEMBLY);
    else
        done =
            done && emit_functions(options, module, first, end, shared, &waiting.progress, error);
    if (done && shared && !module_is_project(module) && !ferror(stdout))
        done = overrides_all_met(options->passes.overrides, options->passes.override_count, shared,
                                 error);
    done = done && (options->input.function || log_succeeded(module, error));
    // Last, since reading a function may add to them.
    batch_report("passwalk: ", text_string(&module->notices));
    done = done && report_project(module, options->input.function, error);
    module_free(module);
    return done;
}

// A function that cannot be read hides none of the later ones.
static bool check_functions(const AllocatedAnswer *answer, const PassOptions *passes,
                            uint32_t first, uint32_t end, Verdict *worst, Error *error) {
    bool done = true;
    for (uint32_t index = first; index < end && !ferror(stdout); index++) {
        CheckedFunction checked;
        Error failure = {0};
        OWNED Text text = {0};
        if (answer_check(answer, index, NULL, &checked, &failure)) {
            Statistics own;
            bool has_own = checked.has_cost && own_cost(answer->problem, index, passes, &own);
            print_checked_function(&text, &checked, has_own ? &own : NULL);
            batch_print(&text);
            *worst = worse_verdict(*worst, checked.judgement.verdict);
        } else {
            if (!done)
                batch_report_error(error);
            done = false;
            *error = failure;
        }
        checked_function_free(&checked);
    }
    return done;
}

bool batch_check(const Options *options, Verdict *worst, Error *error) {
    Module *module = input_open(options->file, &options->input, NULL, error);
    AllocatedAnswer answer;
    if (!module || !answer_open(&answer, module, options->answer, error)) {
        module_free(module);
        return false;
    }
    const char *only = options->input.function;
    uint32_t first = 0;
    bool done = (!only || module_find_function(module, only, &first, error)) &&
                check_functions(&answer, &options->passes, first,
                                only ? first + 1 : module->functions.count, worst, error);
    batch_report("passwalk: ", text_string(&answer.problem->notices));
    batch_report("passwalk: ", text_string(&answer.code->notices));
    answer_free(&answer);
    module_free(module);
    return done;
}

static bool write_line(void *to_terminal, const Text *line, Error *error) {
    write_output(line, *(const bool *)to_terminal);
    return !ferror(stdout) || fail(error, "cannot write the output: %s", strerror(errno));
}

bool batch_interpret(const Options *options, Error *error) {
    Module *module = input_open(options->file, &options->input, NULL, error);
    if (!module)
        return false;
    bool to_terminal = isatty(STDOUT_FILENO);
    Execution execution = {.start = options->input.function,
                           .arguments = options->arguments.items,
                           .argument_count = options->arguments.count,
                           .write = write_line,
                           .context = &to_terminal};
    Text *notices = &module->notices;
    bool done = interpret_module(module, &options->passes, &execution, notices, error);
    if (done) {
        text_add(notices, "executed ");
        print_counts(notices, &execution.counts);
    }
    batch_report("passwalk: ", text_string(notices));
    module_free(module);
    return done;
}

static void report_messages(Session *session) {
    batch_report("passwalk: ", text_string(&session->prompt.message));
    text_truncate(&session->prompt.message, 0);
}

static bool export_output(Session *session, const char *path, Error *error) {
    ExportChoices choices = session->workspace.options->choices;
    // Like a compiler, `passwalk in.mir -o out.mir` writes the result and not the input.
    if (!choices.at && !session->workspace.options->commands.count &&
        exporter_for(path, error)->span == SPAN_END_OF_PASS)
        choices.at = "end";
    return require(&session->scene, SHOWS_TRACE, error) &&
           export_file(session, path, &choices, error);
}

bool batch_run(const Options *options, Error *error) {
    Session session;
    Waiting waiting;
    session_begin(&session, &catalogue, options, begin_waiting(&waiting));
    session.scene.batch = true;
    bool done = !options->file ||
                session_open_file(&session, options->file, options->input.function, error);
    report_messages(&session);
    vector_each (const char *, command, &options->commands) {
        done = done && (session.finished || command_run(&session, *command, error));
        report_messages(&session);
    }
    vector_each (const char *, path, &options->outputs) {
        done = done && export_output(&session, *path, error);
        report_messages(&session);
    }
    // The steps up to a failure were worth printing, but the run has still failed.
    if (done && session.scene.trace && *session.scene.trace->heading.failure) {
        batch_report("", session.scene.trace->heading.failure);
        done = fail(error, "the passes failed at step %u", session.scene.trace->heading.last_step);
    }
    if (done && session.workspace.module && !options->input.function)
        done = log_succeeded(session.workspace.module, error);
    if (done && session.workspace.module)
        done =
            report_project(workspace_listing(&session.workspace), options->input.function, error);
    session_end(&session);
    return done;
}
