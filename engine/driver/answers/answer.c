#include "engine/driver/answers/answer.h"

#include "engine/base/file.h"
#include "engine/driver/answers/marker.h"
#include "engine/driver/formats.h"
#include "engine/driver/pipeline.h"
#include "engine/formats/homework/homework.h"
#include "engine/formats/problems/problem.h"
#include "engine/ir/explain.h"
#include "engine/llvm/log/log.h"
#include "engine/passes/passes.h"
#include "engine/target/teaching.h"

#include <sys/stat.h>

enum { LARGEST_ANSWER_MB = 16 };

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
static bool open_textbook(AllocatedAnswer *answer, Module *alone, Error *error) {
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
    if (answer->code && answer->code->read_function != problem_lower)
        settle_frame_slots(answer->code->source, answer->problem->source);
    module_free(alone);
    return answer->code;
}

// What came from a pipe or a worksheet cannot be read again, and is taken to be in the problem's
// language.
static Module *open_alone(const Module *problem, const char *path, const Text *text, bool in_sheet,
                          InputOptions options, Error *error) {
    struct stat status;
    if (!in_sheet && !stat(path, &status) && S_ISREG(status.st_mode))
        return module_open(path, &options, NULL, error);
    options.format = problem->format->kept_as;
    return module_open_text(path, text_string(text), text->length, &options, NULL, error);
}

static bool has_code(Module *problem) {
    return problem->read_function != problem_lower;
}

// `ssa` or `phi-elim`, if the passes that the problem or --passes lists end with that and do not
// allocate; else NULL. The answer is then code that keeps its names.
static const Pass *rewriting_asked(const Module *problem) {
    const PassOptions *given = problem->options.passes;
    const Program *program = problem->source;
    const char *list = given && given->passes ? given->passes : program->wishes.passes;
    if (!list || strstr(list, allocate_pass.name))
        return NULL;
    const char *name = strrchr(list, ',') ? strrchr(list, ',') + 1 : list;
    const Pass *last = pass_named(name + strspn(name, " "));
    return last == &ssa_pass || last == &phi_elimination_pass ? last : NULL;
}

// The answer is written if its lines are claims, whatever the file is called.
static bool open_written_or_textbook(AllocatedAnswer *answer, const char *path, Error *error) {
    OWNED Text text = {0};
    if (!file_read(path, &text, error) || !text_normalise(&text, path, error))
        return false;
    if (text.length > LARGEST_ANSWER_MB << 20)
        return fail_at(error, (Location){.file = path}, "it is larger than the limit of %d MB",
                       LARGEST_ANSWER_MB);
    bool in_sheet = answer->in_sheet = keep_answer_blocks(&text);
    Module *written = answer->code = memory_allocate(1, sizeof *written);
    written->file = arena_format(&written->arena, "%s", path);
    text_add(&written->text, text_string(&text));
    bool likely;
    if (claims_read(written, &likely, error))
        return (answer->written = written->functions.count) ||
               fail_at(error, (Location){.file = path}, "there is no answer in it");
    error_quote(error, text_string(&written->text));
    if (!has_code(answer->problem) || (likely && !rewriting_asked(answer->problem)))
        return false;
    module_free(written);
    answer->code = NULL;
    Error as_code = {0};
    Module *alone = open_alone(answer->problem, path, &text, in_sheet, (InputOptions){0}, &as_code);
    // Its own directives may be all that is wrong, and the problem's machine overrides them.
    if (!alone)
        alone = open_alone(answer->problem, path, &text, in_sheet,
                           (InputOptions){.machine = answer->problem->target}, &as_code);
    // Where nothing says that it is code, the fault in its claims stands.
    if (!alone && !as_code.usage)
        *error = as_code;
    return alone && open_textbook(answer, alone, error);
}

bool answer_open(AllocatedAnswer *answer, Module *problem, const char *path, Error *error) {
    *answer = (AllocatedAnswer){.problem = problem};
    InputOptions options = {.machine = problem->target, .lanes = problem->options.lanes};
    bool opened =
        is_code(problem, error) &&
        (problem->format->teaching ? open_written_or_textbook(answer, path, error)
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
    bool unnamed = !*answer->code->functions.items[0].name && answer->problem->options.function;
    return count == 1 && (answer->problem->functions.count == 1 || unnamed) ? 0 : NAME_ABSENT;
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

const Routine *routine_of(const Module *module, uint32_t index) {
    return &((const Program *)module->source)->routines.items[index];
}

// x86 computes on memory, which its reader does through a temporary. That needs no register.
static void require_registers(const AllocatedAnswer *answer, CheckedFunction *checked) {
    const Program *program = answer->code->source;
    OWNED NameTable temporaries = {0};
    OWNED Bits excused = {0};
    vector_each (const Statement, statement,
                 &routine_of(answer->code, checked->counterpart)->statements)
        if (program->dialect->two_address && statement->result.made_up &&
            (statement->operation == DO_RELOAD || statement->operation == DO_READ_CELL ||
             statement->operation == DO_LOW_BYTE))
            names_intern(&temporaries, statement->result.text, 0);
    each_virtual (reg, checked->after) {
        const char *name = virtual_of(checked->after, reg)->name;
        if (names_find(&temporaries, name, strlen(name)) != NAME_ABSENT)
            bits_add(&excused, virtual_index(reg));
    }
    require_allocation(&checked->judgement, checked->after, &excused);
}

static const Instruction *first_to_write_a_place(const Function *function) {
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand->kind == OPERAND_STACK ||
                (operand_writes(operand) && is_physical(register_in(operand))))
                return entry;
    return NULL;
}

static void require_single_assignment(Judgement *judgement, const Function *before,
                                      Function *after) {
    Marker marker = {.function = after, .judgement = judgement};
    each_virtual (reg, after) {
        const Instruction *first = NULL;
        each_user (user, after, reg) {
            if (first && instruction_writes(user, reg))
                mark_error(&marker, user, reg, 0, "line {} assigns `{r}`, as line {} did already",
                           user->line, reg, first->line);
            first = !first && instruction_writes(user, reg) ? user : first;
        }
    }
    // Registers and slots are no way round that, unless the problem has them too.
    const Instruction *placed = first_to_write_a_place(after);
    if (placed && !first_to_write_a_place(before))
        mark_error(&marker, placed, 0, 0, "line {} writes a register or a slot, and not a name",
                   placed->line);
}

static void require_no_phis(Judgement *judgement, Function *after) {
    Marker marker = {.function = after, .judgement = judgement};
    each_entry (entry, after)
        if (is_phi(entry))
            mark_error(&marker, entry, 0, 0, "line {} is still a PHI", entry->line);
}

static bool has_variables(Function *function) {
    each_virtual (reg, function)
        if (register_use_count(function, reg))
            return true;
    return false;
}

static void check_code(const AllocatedAnswer *answer, CheckedFunction *checked) {
    Function *before = checked->before, *after = checked->after;
    release_if_renamable(before, after, &before->variant->frame.frame_pointer);
    release_if_renamable(before, after, &before->variant->frame.base_pointer);
    // The problem says which registers are reserved, whatever the answer's file leaves out.
    bits_copy(&after->reserved, &before->reserved);
    checked->judgement = check(before, after);
    if (!after->signature)
        return;
    // Code with no variable left is an allocation, unless a worksheet asked for something else.
    const Pass *last =
        answer->in_sheet || has_variables(after) ? rewriting_asked(answer->problem) : NULL;
    if (last == &ssa_pass)
        require_single_assignment(&checked->judgement, before, after);
    else if (last == &phi_elimination_pass)
        require_no_phis(&checked->judgement, after);
    else
        require_registers(answer, checked);
    checked->needs_no_registers = last;
}

static const char *const sort_names[] = {
    [CLAIM_PLACE] = "places", [CLAIM_IN] = "in", [CLAIM_OUT] = "out", [CLAIM_EDGE] = "edges"};

void print_sorts(Text *text, uint32_t sorts) {
    for (uint32_t sort = 0; sort <= SORT_CODE; sort++)
        if (sorts >> sort & 1)
            text_format(text, text->length ? " %s" : "%s",
                        sort == SORT_CODE ? "code" : sort_names[sort]);
}

uint32_t sorts_answered(const CheckedFunction *checked) {
    uint32_t sorts = checked->after && !checked->claims ? 1U << SORT_CODE : 0;
    for (ClaimKind kind = CLAIM_PLACE; checked->claims && kind <= CLAIM_EDGE; kind++)
        sorts |= (uint32_t)claims_have(checked->claims, kind) << kind;
    return sorts;
}

// What --problem printed has set questions, unless other passes are given.
static uint32_t sorts_asked(Module *problem) {
    const PassOptions *given = problem->options.passes;
    if (!is_generated_problem(problem->introduction) || (given && given->passes))
        return 0;
    return !has_code(problem)         ? 1U << CLAIM_PLACE
           : rewriting_asked(problem) ? 1U << SORT_CODE
                                      : 1U << CLAIM_IN | 1U << CLAIM_OUT | 1U << CLAIM_EDGE;
}

static void require_all_parts(Module *problem, CheckedFunction *checked) {
    static const char *const parts[] = {[CLAIM_PLACE] = "each name's place",
                                        [CLAIM_IN] = "the live-in sets",
                                        [CLAIM_OUT] = "the live-out sets",
                                        [CLAIM_EDGE] = "the edges",
                                        [SORT_CODE] = "the rewritten code"};
    Marker marker = {.function = checked->after, .judgement = &checked->judgement};
    uint32_t missing = sorts_asked(problem) & ~sorts_answered(checked);
    for (uint32_t sort = 0; sort <= SORT_CODE; sort++)
        if (missing >> sort & 1)
            mark_error(&marker, NULL, 0, 0, "unanswered: the problem asks for {}", parts[sort]);
}

// A run that goes otherwise settles what the checker could not.
static void add_evidence(const AllocatedAnswer *answer, CheckedFunction *checked) {
    Judgement *judgement = &checked->judgement;
    if (checked->claims && !claims_have(checked->claims, CLAIM_PLACE))
        return;
    if (checked->needs_no_registers && judgement->verdict == VERDICT_PROVED)
        return;
    if ((checked->has_cost = judgement->verdict == VERDICT_PROVED))
        checked->cost = allocation_cost(checked->before, checked->after);
    else if (find_counterexample(&checked->counterexample, answer->problem, checked->before,
                                 checked->after))
        judgement->verdict = VERDICT_WRONG;
}

bool answer_check(const AllocatedAnswer *answer, uint32_t index, const Progress *progress,
                  CheckedFunction *checked, Error *error) {
    *checked = (CheckedFunction){.before = module_read_function(answer->problem, index, error),
                                 .index = index,
                                 .file = answer->code->file,
                                 .judgement.verdict = VERDICT_WRONG};
    uint32_t counterpart = checked->counterpart = find_counterpart(answer, index);
    if (!checked->before || counterpart == NAME_ABSENT)
        return checked->before;
    checked->claims = answer->written ? answer->code->functions.items[counterpart].source : NULL;
    if (checked->claims && !checked->claims->count)
        return true;
    Function *after = checked->after = answer->written
                                           ? module_read_function(answer->problem, index, error)
                                           : module_read_function(answer->code, counterpart, error);
    if (!after)
        return false;
    after->progress = progress;
    if (answer->written) {
        settle_claims(answer->code->functions.items[counterpart].source, after,
                      &answer->code->arena);
        checked->judgement =
            mark_claims(checked->claims, checked->before, after,
                        after->problem ? NULL : routine_of(answer->problem, index));
    } else {
        check_code(answer, checked);
    }
    after->progress = NULL;
    require_all_parts(answer->problem, checked);
    add_evidence(answer, checked);
    return !after->cancelled || fail_cancelled(error);
}

void checked_function_free(CheckedFunction *checked) {
    judgement_free(&checked->judgement);
    function_free(checked->before);
    function_free(checked->after);
    text_free(&checked->counterexample);
    *checked = (CheckedFunction){0};
}

static void print_claims_proved(Text *text, const CheckedFunction *checked) {
    static const char *const sorts[] = {[CLAIM_PLACE] = "the places are valid",
                                        [CLAIM_IN] = "the live-in sets are right",
                                        [CLAIM_OUT] = "the live-out sets are right",
                                        [CLAIM_EDGE] = "the edges are right"};
    for (ClaimKind kind = CLAIM_PLACE; kind <= CLAIM_EDGE; kind++)
        if (claims_have(checked->claims, kind))
            text_format(text, "    %s\n", sorts[kind]);
}

static void print_cost(Text *text, const char *whose, const Statistics *cost) {
    text_format(text, "    %s costs %g: %u cop%s, %u spill%s, %u reload%s\n", whose,
                total_cost(cost), cost->copies, cost->copies == 1 ? "y" : "ies", cost->spills,
                cost->spills == 1 ? "" : "s", cost->reloads, cost->reloads == 1 ? "" : "s");
}

static void print_proof(Text *text, const CheckedFunction *checked) {
    Function *after = checked->after;
    uint32_t virtuals = 0;
    each_virtual (reg, after)
        virtuals += register_use_count(after, reg) > 0;
    describe(text, after, "    each read in {} gets what it gets in {}, on every path: {n read}\n",
             after->file, checked->before->file, checked->judgement.reads);
    if (virtuals && !after->signature && strcmp(after->syntax->name, "jit") != 0)
        describe(text, after, "    it is not fully allocated: it still has {n virtual register}\n",
                 virtuals);
}

void print_checked_function(Text *text, const CheckedFunction *checked, const Statistics *own) {
    const Judgement *judgement = &checked->judgement;
    text_format(text, "%s: %s\n", checked->before->name, verdict_name(judgement->verdict));
    if (!checked->after)
        text_add(text, "    the answer has no function of this name\n");
    else if (judgement->verdict == VERDICT_PROVED)
        (checked->claims ? print_claims_proved : print_proof)(text, checked);
    vector_each (const Finding, finding, &judgement->findings) {
        text_add(text, finding->certain || is_doubt(finding->kind) ? "    " : "    perhaps: ");
        print_finding(text, finding);
        text_add_character(text, '\n');
    }
    if (judgement->unlisted)
        text_format(text, "    and %u more\n", judgement->unlisted);
    if (checked->counterexample.length)
        text_format(text, "    %s\n", checked->counterexample.bytes);
    if (checked->has_cost)
        print_cost(text, "the answer", &checked->cost);
    if (checked->has_cost && own)
        print_cost(text, "passwalk's own", own);
}
