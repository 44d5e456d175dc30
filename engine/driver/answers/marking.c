// Marking a written answer: its names, the walk that says what is live, and its edges.
#include "engine/analysis/interference.h"
#include "engine/analysis/intervals.h"
#include "engine/driver/answers/marker.h"

#include <strings.h>

enum { PATIENCE = 400000000, WORK_PER_EDGE = 100 };

Marker marker_new(Function *function, const Routine *routine) {
    Marker marker = {.function = function, .routine = routine, .patience = PATIENCE};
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
    if (judgement->findings.count >= MOST_FINDINGS) {
        judgement->unlisted++;
        return;
    }
    Text text = {0};
    describe_words(&text, marker->function, words);
    Finding finding = {.kind = FINDING_WRITTEN,
                       .certain = true,
                       .at = at ? at : marker->function->first,
                       .original = at,
                       .sentence = text_keep(&text, &judgement->arena),
                       .wanted = wanted,
                       .found = found};
    vector_push_in(&judgement->arena, &judgement->findings, finding);
    judgement->verdict = VERDICT_WRONG;
}

bool keep_marking(Marker *marker, uint64_t work) {
    marker->patience -= (int64_t)work;
    return marker->patience >= 0;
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

// Edges

typedef struct KnownEdge {
    Register written, live;
    const Instruction *at;
    bool required, claimed;
} KnownEdge;

typedef struct KnownEdges {
    VECTOR(KnownEdge) list;
    NameTable indexes;
    Arena keys;
} KnownEdges;

static uint64_t edge_key(Register one, Register other) {
    return (uint64_t)MINIMUM(one, other) << 32 | MAXIMUM(one, other);
}

static KnownEdge *find_edge(const KnownEdges *edges, uint64_t key) {
    uint32_t index = names_find(&edges->indexes, (const char *)&key, sizeof key);
    return index < edges->list.count ? &edges->list.items[index] : NULL;
}

// Books differ on a copy's two sides and on the machine's registers, so those edges are optional.
static void note_edges(Marker *marker, KnownEdges *edges, const Instruction *at, Register written) {
    Register source = is_plain_copy(at) ? at->operands[1].reg : 0;
    each_item (Register, live, &marker->live.list) {
        KnownEdge edge = {written, live, at,
                          .required = live != source && is_virtual(written & live)};
        uint64_t key = edge_key(written, live);
        KnownEdge *known = find_edge(edges, key);
        if (live == written || !keep_marking(marker, known ? 4 : WORK_PER_EDGE))
            continue;
        if (!known) {
            names_set(&edges->indexes, arena_copy(&edges->keys, &key, sizeof key), sizeof key,
                      edges->list.count);
            vector_push(&edges->list, edge);
        } else if (edge.required) {
            *known = edge;
        }
    }
}

static void find_edges(Marker *marker, KnownEdges *edges) {
    Function *function = marker->function;
    each_block (block, function) {
        if (keep_marking(marker, 0))
            live_at_end(marker, block);
        for (const Instruction *at = block->end->previous;
             at != block->label && keep_marking(marker, 0); at = at->previous) {
            const Mask *mask = instruction_mask(function, at);
            for (Register reg = 1; mask && reg < function->target->registers.count; reg++)
                if (!bits_has(&mask->preserved, reg))
                    note_edges(marker, edges, at, reg);
            live_add_results(marker, at);
            each_operand (operand, at)
                if (operand_writes(operand))
                    note_edges(marker, edges, at, operand->reg);
            live_step_back(marker, at);
        }
    }
}

static void free_edges(KnownEdges *edges) {
    vector_free(&edges->list);
    names_free(&edges->indexes);
    arena_free(&edges->keys);
}

static void mark_claimed_edges(Marker *marker, const KnownEdges *edges, const WrittenClaim *claim) {
    Register one = register_claimed(marker, &claim->subject);
    vector_each (const Term, term, &claim->terms) {
        Register other = register_claimed(marker, term);
        KnownEdge *edge = find_edge(edges, edge_key(one, other));
        if (edge)
            edge->claimed = true;
        else if (one && other && (one == other || is_virtual(one | other)))
            mark_error(marker, NULL, one, other,
                       "line {} of the answer has the edge {r} - {r}, but {}", term->location.line,
                       one, other,
                       one == other                ? "nothing interferes with itself"
                       : marker->function->problem ? "they do not interfere"
                                                   : "neither is written while the other is live");
    }
}

static void mark_edges(Marker *marker) {
    KnownEdges edges = {0};
    find_edges(marker, &edges);
    vector_each (const WrittenClaim, claim, marker->claims)
        if (claim->kind == CLAIM_EDGE && keep_marking(marker, 0))
            mark_claimed_edges(marker, &edges, claim);
    for (uint32_t index = edges.list.count; index-- && keep_marking(marker, 0);) {
        const KnownEdge *edge = &edges.list.items[index];
        if (!edge->required || edge->claimed)
            continue;
        if (marker->function->problem)
            mark_error(marker, edge->at, edge->live, edge->written, "the edge {r} - {r} is missing",
                       edge->live, edge->written);
        else
            mark_error(marker, edge->at, edge->live, edge->written,
                       "the edge {r} - {r} is missing: line {} writes `{r}` while `{r}` is live",
                       edge->live, edge->written, edge->at->line, edge->written, edge->live);
    }
    free_edges(&edges);
}

void print_true_edges(Text *text, Function *function) {
    Marker marker = marker_new(function, NULL);
    KnownEdges edges = {0};
    find_edges(&marker, &edges);
    OWNED Numbers names = names_in_order(function);
    each_item (Register, reg, &names) {
        describe(text, function, "{r}:", reg);
        each_item (Register, other, &names) {
            const KnownEdge *edge = find_edge(&edges, edge_key(reg, other));
            if (edge && edge->required)
                describe(text, function, " {r}", other);
        }
        text_add_character(text, '\n');
    }
    free_edges(&edges);
    marker_free(&marker);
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
