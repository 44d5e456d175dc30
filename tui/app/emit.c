#include "tui/app/emit.h"

#include "engine/base/pages.h"
#include "engine/driver/ahead.h"
#include "engine/driver/project.h"
#include "engine/formats/mir/unrecorded.h"
#include "engine/ir/overrides.h"
#include "engine/llvm/finish.h"
#include "engine/llvm/log/log.h"
#include "tui/app/baseline.h"
#include "tui/app/console.h"
#include "tui/session/input.h"

#include <strings.h>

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
    size_t length = output->length;
    PassOptions passes = options->passes;
    passes.overrides_met = overrides_met;
    if (!passes.stop_after && !pipeline_options(function, &passes).passes)
        passes.stop_after = options->emitter->usual_stop;
    passes.all_or_nothing = options->emitter->for_compiler;
    bool done = pipeline_run(function, &passes, NULL, notices, error) &&
                (!options->emitter->for_assembler || assembly_is_ready(function, error)) &&
                (!promises_a_program(options, module) ||
                 mir_records_enough(module, index, function, error)) &&
                options->emitter->emit(output, module, index, function, first, error);
    if (!done)
        text_truncate(output, length);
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
    console_print(&(Text){(char *)part.start, .length = span_length(part)});
}

// Its functions were measured as it was opened.
static void emit_project(const Module *module, uint32_t first, uint32_t end) {
    OWNED Text output = {0};
    for (const ModuleFunction *function = &module->functions.items[first]; first++ < end;
         function++)
        if (function->figures)
            emit_figures(&output, function->name, function->file, function->figures);
    console_print(&output);
}

bool report_project(const Module *module, const char *function, Error *error) {
    uint32_t index;
    if (function && module_is_project(module) &&
        module_find_function(module, function, &index, &(Error){0}) &&
        module->functions.items[index].figures)
        return true;
    each_item (const char *, failure, &module->failures)
        console_report("", failure);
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
    // llc would take part of a file, and leave the other functions empty.
    bool holds_back = options->emitter->for_assembler ||
                      (options->emitter->for_compiler && !ahead_went_smoothly(&ahead));
    for (uint32_t index = first; index < end && !ferror(stdout); index++) {
        Error failure = {0};
        OWNED Text notices = {0};
        bool emitted = ((written || !index) && ahead_take(&ahead, index, &output, &notices)) ||
                       emit_function(options, module, index, !written, overrides_met, &output,
                                     &notices, &failure);
        console_report("passwalk: ", text_string(&notices));
        if (emitted) {
            written = true;
            if (options->emitter->for_assembler && index + 1 == end) {
                OWNED Text assembly = {0};
                done = assembly_finish(&assembly, module, &output, progress, error);
                write_assembly(options, module, first, text_string(&assembly));
            } else if (!holds_back || index + 1 == end) {
                console_print(&output);
                text_truncate(&output, 0);
            }
            continue;
        }
        if (!done)
            console_report_error(error);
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
    console_print(&report);
    return done;
}

bool batch_emit(const Options *options, Error *error) {
    prefer_large_pages();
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
    console_report("passwalk: ", text_string(&module->notices));
    done = done && report_project(module, options->input.function, error);
    module_free(module);
    return done;
}
