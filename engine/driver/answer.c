#include "engine/driver/answer.h"

#include "engine/driver/formats.h"
#include "engine/ir/explain.h"
#include "engine/llvm/log/log.h"
#include "engine/target/teaching.h"

static Module *open_again(const Module *module, InputOptions options, Error *error) {
    options.format = module->format->kept_as;
    return module_open_text(module->file, text_string(&module->text), module->text.length, &options,
                            NULL, error);
}

static bool is_code(const Module *module, Error *error) {
    return module->read_function != log_read_function ||
           fail_usage(error,
                      "--check compares two files of code, and %s is a log; the passes of a "
                      "log are judged as it opens",
                      module->file);
}

// Textbook code is first read for the machine that it asks for, in case the problem names none.
static bool open_textbook(AllocatedAnswer *answer, const char *path, Error *error) {
    Module *alone = module_open(path, &(InputOptions){0}, NULL, error);
    bool opened = alone && is_code(alone, error) &&
                  (alone->format->teaching ||
                   fail_at(error, (Location){.file = alone->file},
                           "this is no .tac or Bril, so it cannot be an allocation of %s",
                           answer->problem->file));
    if (opened && answer->problem->any_register_count) {
        InputOptions options = answer->problem->options;
        options.register_count = MAXIMUM(teaching_register_count(alone->target),
                                         teaching_register_count(answer->problem->target));
        answer->problem = open_again(answer->problem, options, error);
        opened = answer->resized = answer->problem;
    }
    if (opened)
        answer->code = open_again(alone, (InputOptions){.machine = answer->problem->target}, error);
    module_free(alone);
    return answer->code;
}

bool answer_open(AllocatedAnswer *answer, Module *problem, const char *path, Error *error) {
    *answer = (AllocatedAnswer){.problem = problem};
    InputOptions options = {.machine = problem->target, .lanes = problem->options.lanes};
    bool opened =
        is_code(problem, error) &&
        (problem->format->teaching ? open_textbook(answer, path, error)
                                   : (answer->code = module_open(path, &options, NULL, error)) &&
                                         is_code(answer->code, error));
    if (!opened)
        answer_free(answer);
    return opened;
}

void answer_free(AllocatedAnswer *answer) {
    module_free(answer->code);
    if (answer->resized)
        module_free(answer->problem);
    *answer = (AllocatedAnswer){0};
}

// Where each file has one function, its name does not matter. The search starts at the same index.
static uint32_t find_counterpart(const AllocatedAnswer *answer, uint32_t index) {
    uint32_t count = answer->code->functions.count;
    for (uint32_t step = 0; step < count; step++)
        if (!strcmp(answer->code->functions.items[(index + step) % count].name,
                    answer->problem->functions.items[index].name))
            return (index + step) % count;
    return count == 1 && answer->problem->functions.count == 1 ? 0 : NAME_ABSENT;
}

// Where LLVM's rule for a frame or base pointer is unclear, the reader reserves it. But llc marks
// no reserved register renamable.
static void release_if_renamable(Function *before, const Function *after, const Numbers *pointer) {
    each_entry (entry, after)
        each_operand (operand, entry)
            if (operand->flags & IS_RENAMABLE && is_physical(register_in(operand)) &&
                numbers_contain(pointer, operand->reg)) {
                vector_each (const Register, reg, pointer)
                    bits_remove(&before->reserved, *reg);
                return;
            }
}

bool answer_check(const AllocatedAnswer *answer, uint32_t index, const Progress *progress,
                  CheckedFunction *checked, Error *error) {
    *checked = (CheckedFunction){.before = module_read_function(answer->problem, index, error),
                                 .judgement.verdict = VERDICT_WRONG};
    uint32_t counterpart = find_counterpart(answer, index);
    if (!checked->before || counterpart == NAME_ABSENT)
        return checked->before;
    Function *after = checked->after = module_read_function(answer->code, counterpart, error);
    if (!after)
        return false;
    release_if_renamable(checked->before, after, &checked->before->variant->frame.frame_pointer);
    release_if_renamable(checked->before, after, &checked->before->variant->frame.base_pointer);
    // The problem says which registers are reserved, whatever the answer's file leaves out.
    bits_copy(&after->reserved, &checked->before->reserved);
    after->progress = progress;
    checked->judgement = check(checked->before, after);
    after->progress = NULL;
    if (after->signature)
        require_allocation(&checked->judgement, after);
    return !after->cancelled || fail_cancelled(error);
}

void checked_function_free(CheckedFunction *checked) {
    judgement_free(&checked->judgement);
    function_free(checked->before);
    function_free(checked->after);
}

static void print_proof(Text *text, const CheckedFunction *checked) {
    Function *after = checked->after;
    uint32_t virtuals = 0;
    each_virtual (reg, after)
        virtuals += register_use_count(after, reg) > 0;
    describe(text, after, "    each read in {} gets what it gets in {}, on every path: {n read}\n",
             after->file, checked->before->file, checked->judgement.reads);
    if (virtuals)
        describe(text, after, "    it is not fully allocated: it still has {n virtual register}\n",
                 virtuals);
}

void print_checked_function(Text *text, const CheckedFunction *checked) {
    const Judgement *judgement = &checked->judgement;
    text_format(text, "%s: %s\n", checked->before->name, verdict_name(judgement->verdict));
    if (!checked->after)
        text_add(text, "    the answer has no function of this name\n");
    else if (judgement->verdict == VERDICT_PROVED)
        print_proof(text, checked);
    vector_each (const Finding, finding, &judgement->findings) {
        text_add(text, finding->certain || is_doubt(finding->kind) ? "    " : "    perhaps: ");
        print_finding(text, finding);
        text_add_character(text, '\n');
    }
    if (judgement->unlisted)
        text_format(text, "    and %u more\n", judgement->unlisted);
}
