// Marking a written answer: its names, its findings, and the walk that says what is live.
#include "engine/analysis/intervals.h"
#include "engine/driver/answers/marker.h"

#include <strings.h>

enum { MOST_WORK = 400000000 };

Marker marker_new(Function *function, const Routine *routine) {
    Marker marker = {.function = function, .routine = routine, .work_left = MOST_WORK};
    vector_extend(&marker.live.positions,
                  function->target->registers.count + function->virtuals.count);
    each_virtual (reg, function)
        names_intern(&marker.names, virtual_of(function, reg)->name, reg);
    return marker;
}

void marker_free(Marker *marker) {
    names_free(&marker->names);
    vector_free(&marker->live.list, &marker->live.positions);
}

void mark_words(Marker *marker, const Instruction *at, Register wanted, Register found,
                const Word *words) {
    Judgement *judgement = marker->judgement;
    judgement->verdict = VERDICT_WRONG;
    if (judgement->findings.count >= MOST_FINDINGS) {
        judgement->unlisted++;
        return;
    }
    Text text = {0};
    describe_words(&text, marker->function, words);
    Finding finding = {.kind = FINDING_WRITTEN,
                       .certain = true,
                       .at = at ? at : marker->function->first,
                       .original = marker->claims ? at : NULL, // else `at` is in other code
                       .sentence = text_keep(&text, &judgement->arena),
                       .wanted = wanted,
                       .found = found};
    vector_push_in(&judgement->arena, &judgement->findings, finding);
}

bool keep_marking(Marker *marker, uint64_t work) {
    marker->work_left -= (int64_t)work;
    return marker->work_left >= 0;
}

Register machine_register_called(const Marker *marker, const char *name) {
    const Target *target = marker->function->target;
    name += *name == '$' || *name == '%';
    for (Register reg = 1; reg < target->registers.count; reg++)
        if (!strcasecmp(target->registers.items[reg].name, name))
            return reg;
    return 0;
}

Register register_claimed(Marker *marker, const Term *term) {
    Register reg = names_find(&marker->names, term->text, strlen(term->text));
    if (reg == NAME_ABSENT && !(reg = machine_register_called(marker, term->text)))
        mark_error(marker, NULL, 0, 0, "line {} of the answer has `{}`, which {} does not",
                   term->location.line, term->text,
                   marker->function->problem ? "the problem" : marker->function->name);
    return reg;
}

bool claims_have(const WrittenClaims *claims, ClaimKind kind) {
    vector_each (const WrittenClaim, claim, claims)
        if (claim->kind == kind)
            return true;
    return false;
}

Numbers names_in_order(Function *function) {
    Numbers names = {0};
    each_virtual (reg, function) {
        if (!register_use_count(function, reg))
            continue;
        vector_push(&names, reg);
        Register *at = &vector_last(&names);
        for (; at > names.items &&
               strcmp(virtual_of(function, at[-1])->name, virtual_of(function, reg)->name) > 0;
             at--)
            *at = at[-1];
        *at = reg;
    }
    return names;
}

// Liveness

static void live_add(Marker *marker, Register reg) {
    if (!reg || is_live(marker, reg))
        return;
    vector_push(&marker->live.list, reg);
    marker->live.positions.items[name_index(marker->function, reg)] = marker->live.list.count;
}

static void live_remove(Marker *marker, Register reg) {
    LiveNames *live = &marker->live;
    uint32_t position = live->positions.items[name_index(marker->function, reg)];
    if (!position)
        return;
    Register last = live->list.items[position - 1] = vector_last(&live->list);
    live->list.count--;
    live->positions.items[name_index(marker->function, last)] = position;
    live->positions.items[name_index(marker->function, reg)] = 0;
}

void live_at_end(Marker *marker, const Block *block) {
    while (marker->live.list.count)
        live_remove(marker, vector_last(&marker->live.list));
    vector_each (const Edge, edge, &block->successors)
        vector_each (const LiveIn, live_in, &edge->block->live_ins)
            live_add(marker, live_in->reg);
    each_virtual (reg, marker->function)
        if (live_out_of(marker->function, reg, block))
            live_add(marker, reg);
    keep_marking(marker, 4 * (uint64_t)marker->function->virtuals.count);
}

void live_add_results(Marker *marker, const Instruction *instruction) {
    each_operand (operand, instruction)
        if (operand_writes(operand))
            live_add(marker, register_in(operand));
}

void live_step_back(Marker *marker, const Instruction *instruction) {
    each_operand (operand, instruction)
        if (operand_writes(operand))
            live_remove(marker, register_in(operand));
    each_operand (operand, instruction)
        if (operand_reads(operand) && !is_phi(instruction))
            live_add(marker, operand->reg);
    keep_marking(marker, instruction->operand_count);
}

Judgement mark_claims(const WrittenClaims *claims, Function *before, Function *after,
                      const Routine *routine) {
    Judgement judgement = {0};
    Marker marker = marker_new(after, routine);
    marker.claims = claims;
    marker.judgement = &judgement;
    if (claims_have(claims, CLAIM_PLACE))
        mark_places(&marker, before);
    for (ClaimKind kind = CLAIM_IN; kind <= CLAIM_OUT; kind++)
        if (claims_have(claims, kind))
            mark_live_sets(&marker, kind);
    if (claims_have(claims, CLAIM_EDGE))
        mark_edges(&marker);
    if (!keep_marking(&marker, 0)) {
        vector_push_in(&judgement.arena, &judgement.findings,
                       (Finding){.kind = FINDING_UNDESCRIBED,
                                 .at = after->first,
                                 .sentence = "so much is live at once that the marking gave up"});
        judgement.verdict = judgement.verdict ? judgement.verdict : VERDICT_UNDECIDED;
    }
    marker_free(&marker);
    return judgement;
}
