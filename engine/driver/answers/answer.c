#include "engine/driver/answers/answer.h"

#include "engine/analysis/obstacles.h"
#include "engine/driver/answers/marker.h"
#include "engine/driver/answers/readings.h"
#include "engine/driver/pipeline.h"
#include "engine/formats/homework/homework.h"
#include "engine/formats/problems/problems.h"
#include "engine/passes/passes.h"

const Pass *rewriting_asked(const Module *problem) {
    const PassOptions *given = problem->options.passes;
    const Program *program = problem->source;
    const char *list = given && given->passes ? given->passes : program->wishes.passes;
    const Pass *last = list ? last_pass_without_allocating(list) : NULL;
    return last == &ssa_pass || last == &phi_elimination_pass ? last : NULL;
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

void check_code(const AllocatedAnswer *answer, CheckedFunction *checked) {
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
    else if (last == &phi_elimination_pass || has_phis(after))
        require_no_phis(&checked->judgement, after);
    else
        require_registers(answer, checked);
    checked->needs_no_registers = last;
}

uint32_t sorts_answered(const CheckedFunction *checked) {
    uint32_t sorts = checked->after && !checked->claims ? 1U << SORT_CODE : 0;
    for (ClaimKind kind = CLAIM_PLACE; checked->claims && kind <= CLAIM_EDGE; kind++)
        sorts |= (uint32_t)claims_have(checked->claims, kind) << kind;
    return sorts;
}

// What --problem printed has set questions, unless other passes are given.
static uint32_t sorts_asked(const Module *problem) {
    const PassOptions *given = problem->options.passes;
    if (!is_generated_problem(problem->introduction) || (given && given->passes))
        return 0;
    return !module_has_code(problem)  ? 1U << CLAIM_PLACE
           : rewriting_asked(problem) ? 1U << SORT_CODE
                                      : 1U << CLAIM_IN | 1U << CLAIM_OUT | 1U << CLAIM_EDGE;
}

static void require_all_parts(const Module *problem, CheckedFunction *checked) {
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
    else if (!checked->reading_in_doubt &&
             find_counterexample(&checked->counterexample, answer->problem, checked->before,
                                 checked->after))
        judgement->verdict = VERDICT_WRONG;
}

// `claims` is NULL if the answer is code.
static bool read_and_judge(const AllocatedAnswer *answer, WrittenClaims *claims,
                           const Progress *progress, CheckedFunction *checked, Error *error) {
    if (!claims && answer->problem->format->teaching)
        return check_textbook_code(answer, progress, checked, error);
    Function *after = checked->after =
        claims ? module_read_function(answer->problem, checked->index, error)
               : module_read_function(answer->code, checked->counterpart, error);
    if (!after)
        return false;
    after->progress = progress;
    if (claims) {
        settle_claims(claims, after, &answer->code->arena);
        checked->judgement =
            mark_claims(claims, checked->before, after,
                        after->problem ? NULL : routine_of(answer->problem, checked->index));
    } else {
        check_code(answer, checked);
    }
    return true;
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
    WrittenClaims *claims =
        answer->written ? answer->code->functions.items[counterpart].source : NULL;
    checked->claims = claims;
    if (claims && !claims->count)
        return true;
    if (!read_and_judge(answer, claims, progress, checked, error))
        return false;
    checked->after->progress = NULL;
    require_all_parts(answer->problem, checked);
    add_evidence(answer, checked);
    return !checked->after->cancelled || fail_cancelled(error);
}

void checked_function_free(CheckedFunction *checked) {
    judgement_free(&checked->judgement);
    function_free(checked->before);
    function_free(checked->after);
    text_free(&checked->counterexample);
    text_free(&checked->arrivals);
    *checked = (CheckedFunction){0};
}
