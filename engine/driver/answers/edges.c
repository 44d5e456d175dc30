// Marking the edges of an interference graph.
#include "engine/analysis/interference.h"
#include "engine/driver/answers/marker.h"

enum { WORK_PER_EDGE = 100 };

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

void mark_edges(Marker *marker) {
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
