// The code at the end of a pass, as MIR or textbook code. A trace holds only text, so the passes
// are run again up to there; the engine is deterministic, and they do the same.
#include "engine/analysis/obstacles.h"
#include "engine/formats/mir/unrecorded.h"
#include "engine/formats/problems/problem.h"
#include "engine/formats/textbook/tac.h"
#include "engine/passes/passes.h"
#include "tui/export/drawing.h"

#include <string.h>

// How far code has come along llc's pipeline.
typedef enum CodeStage {
    STAGE_UNKNOWN,
    STAGE_SSA,
    STAGE_TIED,
    STAGE_UNTIED,
    STAGE_COALESCED,
    STAGE_ALLOCATED,
} CodeStage;

// These names are the same in every version of llc, which the coalescer's own is not.
static const char *const llc_flags[] = {
    [STAGE_SSA] = "-start-before=phi-node-elimination",
    [STAGE_TIED] = "-start-after=phi-node-elimination",
    [STAGE_UNTIED] = "-start-after=twoaddressinstruction",
    [STAGE_COALESCED] = "-start-before=rename-independent-subregs",
    [STAGE_ALLOCATED] = "-start-after=virtregrewriter",
};

typedef struct Writing {
    Scene *scene;
    Module *module;
    const PassRow *pass;
    Text code;
    CodeStage stage; // the earliest of any function
} Writing;

typedef bool FunctionWriter(Writing *writing, Function *function, Error *error);

static bool has_run(const Writing *writing, const Pass *wanted) {
    for (const PassRow *pass = writing->scene->trace->passes.items; pass <= writing->pass; pass++)
        if (!strcmp(pass->name, wanted->name))
            return true;
    return false;
}

// The input as it was read, or made canonical, is for reading and comparing too. It is written
// even if llc could not go on with it, and then does not say that llc can.
static bool may_write_mir(Writing *writing, uint32_t index, const Function *function,
                          Error *error) {
    if (mir_records_enough(writing->module, index, function, error))
        return true;
    writing->stage = STAGE_UNKNOWN;
    return !writing->pass->id || (writing->pass->id == 1 && has_run(writing, &canonicalize_pass));
}

static bool add_function(Writing *writing, uint32_t index, PassOptions options, FunctionWriter *add,
                         Error *error) {
    Module *module = writing->module;
    Function *function = module_read_function(module, index, error);
    // What a compiler will take as done may have no pass left out.
    options.all_or_nothing = module->write_mir;
    bool done =
        function &&
        pipeline_run(function, &options, writing->scene->workspace->progress, NULL, error) &&
        (!module->write_mir || may_write_mir(writing, index, function, error)) &&
        add(writing, function, error);
    function_free(function);
    return done;
}

// The whole file, so that the result is a program; with -f, as for --emit, the one function.
static bool add_functions(Writing *writing, FunctionWriter *add, Error *error) {
    const Scene *scene = writing->scene;
    OWNED Text list = {0};
    PassOptions options = scene_options_so_far(scene, &list);
    bool done = true;
    for (uint32_t index = 0; done && index < writing->module->functions.count; index++) {
        bool shown =
            !strcmp(writing->module->functions.items[index].name, scene->trace->heading.function);
        if (shown || !scene->workspace->options->input.function)
            done = add_function(writing, index, options, add, error);
        if (!done && !shown && !error->cancelled && !error->usage)
            fail_at(error, (Location){error->file, error->line, error->column},
                    "%s; with -f, the other functions are left out", error->message);
    }
    return done;
}

static bool begin(Writing *writing, Scene *scene, const Request *request, Error *error) {
    *writing = (Writing){.scene = scene,
                         .module = scene_run_module(scene),
                         .pass = trace_pass_of(scene->trace, request->to),
                         .stage = STAGE_ALLOCATED};
    if (!writing->module)
        return fail_usage(error, "this trace holds no source to run the passes on again; "
                                 "`view code` in a .txt has the code as text");
    if (writing->module->read_function == problem_lower)
        return fail_usage(
            error, "this problem has no code to write; `--emit assignment` prints its answer");
    return export_visit(scene, request, request->to, error);
}

// Writes the code under its title, and frees it.
static void finish(Writing *writing, const char *mark, FILE *file) {
    (void)fprintf(file,
                  writing->pass->id ? "%s The code after %s\n" : "%s The code as it was read\n",
                  mark, writing->pass->name);
    if (writing->module->write_mir && writing->stage)
        (void)fprintf(file, "# Go on with llc %s\n", llc_flags[writing->stage]);
    export_flush(&writing->code, file);
    text_free(&writing->code);
}

// MIR

static CodeStage stage_of(const Writing *writing, Function *function) {
    if (!has_virtual_registers(function))
        return has_run(writing, &rewrite_pass) ? STAGE_ALLOCATED : STAGE_UNKNOWN;
    each_virtual (reg, function)
        if (virtual_of(function, reg)->type) // instructions are yet to be selected
            return STAGE_UNKNOWN;
    bool tied = two_address_pass.wanted(function, &(PassOptions){0});
    if (has_phis(function))
        return has_run(writing, &two_address_pass) || has_run(writing, &coalesce_pass)
                   ? STAGE_UNKNOWN
                   : STAGE_SSA;
    if (tied)
        return STAGE_TIED;
    return has_run(writing, &coalesce_pass) || has_run(writing, &allocate_pass) ? STAGE_COALESCED
                                                                                : STAGE_UNTIED;
}

static bool is_all_virtual(const Instruction *phi) {
    each_operand (operand, phi)
        if (operand->kind != OPERAND_BLOCK && !is_virtual(register_in(operand)))
            return false;
    return true;
}

static bool add_mir(Writing *writing, Function *function, Error *error) {
    each_entry (entry, function)
        if (is_phi(entry) && !is_all_virtual(entry))
            return fail_usage(
                error,
                "after %s the PHIs name physical registers and spill slots, which MIR "
                "does not allow; choose `at phi-elim`, or a pass before allocate",
                writing->pass->name);
    // A function that never had a virtual register is ready for any stage.
    if (function->virtuals.count || writing->module->functions.count == 1)
        writing->stage = MINIMUM(writing->stage, stage_of(writing, function));
    writing->module->write_mir(&writing->code, writing->module, function, !writing->code.length);
    return true;
}

static bool write_mir(Scene *scene, const Request *request, FILE *file, Error *error) {
    Writing writing;
    if (!begin(&writing, scene, request, error))
        return false;
    if (writing.module->format->teaching)
        return fail_usage(error, "this is code for the teaching machine, which llc does not know; "
                                 ".tac holds it");
    if (!writing.module->write_mir)
        return fail_usage(
            error, "a log or a fragment lacks the IR and the stack frame that MIR needs; have "
                   "llc write it with -stop-after=PASS, or export a .txt with `view code`");
    bool done = add_functions(&writing, add_mir, error);
    if (writing.stage == STAGE_ALLOCATED && !has_run(&writing, &rewrite_pass))
        writing.stage = STAGE_UNKNOWN;
    finish(&writing, request->exporter->comment, file);
    return done;
}

const Exporter mir_exporter = {
    .extension = ".mir", .comment = "#", .span = SPAN_END_OF_PASS, .write = write_mir};

// Textbook code

static bool add_tac(Writing *writing, Function *function, Error *error) {
    (void)error;
    if (!writing->code.length) {
        PassOptions options = scene_run_options(writing->scene);
        options = pipeline_options(function, &options);
        tac_write_directives(
            &writing->code, writing->module, function,
            (Wishes){.allocator = options.allocator, .late_phis = options.late_phis});
    }
    tac_write_function(&writing->code, writing->module, function);
    return true;
}

static bool write_textbook(Scene *scene, const Request *request, FILE *file, Error *error) {
    const char *wanted = request->exporter->extension + 1;
    Writing writing;
    if (!begin(&writing, scene, request, error))
        return false;
    const Format *format = writing.module->format;
    if (!format->teaching)
        return fail_usage(
            error, "this is code for a real machine, which .%s cannot hold; %s", wanted,
            writing.module->write_mir ? ".mir does" : "`view code` in a .txt has it as text");
    if (!words_contain("tac iloc x86", format->name))
        return fail_usage(
            error, "Bril has types and operations that .%s lacks; `--emit code` prints it", wanted);
    if (strcmp(format->name, wanted) != 0)
        return fail_usage(error, "code is written in the notation that it came in, so choose .%s",
                          format->name);
    bool done = add_functions(&writing, add_tac, error);
    finish(&writing, tac_comment_mark(writing.module), file);
    return done;
}

#define TEXTBOOK_EXPORTER .span = SPAN_END_OF_PASS, .write = write_textbook

const Exporter tac_exporter = {.extension = ".tac", .comment = "#", TEXTBOOK_EXPORTER};
const Exporter iloc_exporter = {.extension = ".iloc", .comment = "//", TEXTBOOK_EXPORTER};
const Exporter x86_exporter = {.extension = ".x86", .comment = "#", TEXTBOOK_EXPORTER};
