#include "engine/driver/answers/answer.h"

#include "engine/driver/answers/marker.h"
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

const Routine *routine_of(const Module *module, uint32_t index) {
    return &((const Program *)module->source)->routines.items[index];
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
    else if (!checked->meaning_in_doubt &&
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
    *checked = (CheckedFunction){0};
}
