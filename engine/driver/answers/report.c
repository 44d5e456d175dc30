// A verdict as text.
#include "engine/driver/answers/answer.h"
#include "engine/ir/explain.h"

static const char *const sort_names[] = {
    [CLAIM_PLACE] = "places", [CLAIM_IN] = "in", [CLAIM_OUT] = "out", [CLAIM_EDGE] = "edges"};

void print_sorts(Text *text, uint32_t sorts) {
    for (uint32_t sort = 0; sort <= SORT_CODE; sort++)
        if (sorts >> sort & 1)
            text_format(text, text->length ? " %s" : "%s",
                        sort == SORT_CODE ? "code" : sort_names[sort]);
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
             after->file, checked->before->file, checked->judgement.tally.reads);
    if (virtuals && !after->signature && strcmp(after->syntax->name, "jit") != 0)
        describe(text, after, "    it is not fully allocated: it still has {n virtual register}\n",
                 virtuals);
}

// It leaves out the arguments that have one name in both.
static void print_arrivals(Text *text, const Signature *original, const Signature *answer) {
    if (!answer->infers_parameters)
        return;
    OWNED Text list = {0};
    for (uint32_t index = 0; index < original->parameters.count; index++) {
        const char *name = original->parameters.items[index].name;
        const Parameter *input = &answer->parameters.items[index];
        if (!input->unread && strcmp(input->name, name) != 0)
            text_format(&list, "%s`%s` in %s", list.length ? ", " : "", name, input->name);
    }
    if (list.length)
        text_format(text, "    it has no heading, so it is taken to start with %s\n", list.bytes);
}

void print_checked_function(Text *text, const CheckedFunction *checked, const Statistics *own) {
    const Judgement *judgement = &checked->judgement;
    text_format(text, "%s: %s\n", checked->before->name, verdict_name(judgement->verdict));
    if (!checked->after)
        text_add(text, "    the answer has no function of this name\n");
    else if (judgement->verdict == VERDICT_PROVED)
        (checked->claims ? print_claims_proved : print_proof)(text, checked);
    if (checked->after && !checked->claims && checked->after->signature)
        print_arrivals(text, checked->before->signature, checked->after->signature);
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
