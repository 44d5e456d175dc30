#include "engine/analysis/origins.h"

#include "engine/analysis/pieces.h"
#include "engine/analysis/reaching.h"

typedef struct OriginFinder {
    Function *function;
    const Numbers *subregisters;
    MovePieces pieces;
    Origins found; // the sources of one row
} OriginFinder;

static bool same_place(const Operand *first, const Operand *second) {
    return first->kind == second->kind && first->number == second->number;
}

static bool is_listed(const Origins *origins, const Origin *origin, bool by_edge) {
    vector_each (const Origin, earlier, origins)
        if (earlier->def == origin->def && same_place(&earlier->place, &origin->place) &&
            earlier->place.subregister == origin->place.subregister &&
            (!by_edge || earlier->edge == origin->edge))
            return true;
    return false;
}

static void add_found(OriginFinder *finder, Origin origin, const Instruction *def, OriginEnd end) {
    origin.def = def;
    origin.end = end;
    if (finder->found.count <= MOST_ORIGINS && !is_listed(&finder->found, &origin, true))
        vector_push(&finder->found, origin);
}

// A spill or a reload is a copy to or from its slot.
static void find_pieces(OriginFinder *finder, const Instruction *move) {
    list_pieces(finder->function, move, &finder->pieces);
    const Operand *written = first_written(move);
    bool reload = move->role == ROLE_RELOAD;
    if (!(reload || move->role == ROLE_SPILL) || move->folded || !spill_slot_operand(move))
        return;
    each_operand (source, move)
        if (!finder->pieces.count &&
            (reload ? source->kind == OPERAND_STACK : operand_reads(source) && source->reg))
            vector_push(
                &finder->pieces,
                (MovePiece){
                    written->subregister,
                    finder->function->target->subregisters.items[written->subregister].lanes,
                    (uint32_t)(source - move->operands), source->subregister});
}

// A def goes by its own name for what it writes, if that is only some of what was sought.
static Operand place_written(OriginFinder *finder, Operand sought, const Reach *reach) {
    const Function *function = finder->function;
    const Operand *written = reach->written;
    if (is_physical(register_in(written))) {
        find_pieces(finder, reach->def);
        if (reach->partial || (written == first_written(reach->def) && finder->pieces.count))
            sought.reg = written->reg;
    } else if (written->subregister &&
               (!sought.subregister ||
                operand_lanes(function, &sought) & ~operand_lanes(function, written))) {
        sought.subregister = written->subregister;
    }
    return sought;
}

static void find_defs(OriginFinder *finder, Origin sought, const Instruction *last) {
    OWNED Reaches reaches = {0};
    find_reaching(finder->function, sought.place, last, true, &reaches);
    vector_each (const Reach, reach, &reaches) {
        Origin def = sought;
        if (reach->written)
            def.place = place_written(finder, sought.place, reach);
        add_found(finder, def, reach->kind == REACH_ENTRY ? NULL : reach->def,
                  reach->kind == REACH_ENTRY     ? ORIGIN_INCOMING
                  : reach->kind == REACH_CLOBBER ? ORIGIN_CLOBBERED
                                                 : ORIGIN_GOES_ON);
    }
    if (last && !reaches.count)
        add_found(finder, sought, NULL, ORIGIN_UNDEFINED);
}

// Sources

static OriginEnd follow_piece(OriginFinder *finder, const Instruction *move, const MovePiece *piece,
                              uint32_t subregister) {
    const Function *function = finder->function;
    Hop hop =
        hop_back(piece, 1, subregister, function->target->subregisters.items[subregister].lanes);
    if (hop.kind != HOP_SOURCE)
        return ORIGIN_COMPOSED;
    const Operand *read = &move->operands[piece->source];
    Register reg = read->flags & IS_UNDEF ? 0 : register_in(read);
    uint32_t part = is_virtual(reg) ? hop.subregister : 0;
    Origin source = {.place = read->kind == OPERAND_STACK ? *read : use_of(reg, part),
                     .edge = is_phi(move) ? read[1].block : NULL};
    if (!reg && read->kind != OPERAND_STACK)
        add_found(finder, source, NULL, ORIGIN_UNDEFINED);
    else if (part && part != piece->source_subregister &&
             !numbers_contain(&finder->subregisters[class_number_of(function, reg)], part))
        return ORIGIN_NO_SUCH_SUBREGISTER;
    else
        find_defs(finder, source, source.edge ? source.edge->end->previous : move->previous);
    return ORIGIN_GOES_ON;
}

// Lists the row's sources in `found`, or says why it has none.
static OriginEnd follow(OriginFinder *finder, const Origin *origin) {
    const Instruction *move = origin->def;
    find_pieces(finder, move);
    OWNED MovePieces pieces = finder->pieces;
    finder->pieces = (MovePieces){0};
    if (!pieces.count || !same_place(first_written(move), &origin->place))
        return move->opcode == OP_IMPLICIT_DEF ? ORIGIN_UNDEFINED : ORIGIN_COMPUTED;
    uint32_t part = origin->place.subregister;
    Lanes lanes = finder->function->target->subregisters.items[part].lanes;
    Hop hop = hop_back(pieces.items, pieces.count, part, lanes);
    if (hop.kind != HOP_SEVERAL && !is_phi(move))
        return hop.piece ? follow_piece(finder, move, hop.piece, part) : ORIGIN_UNWRITTEN;
    OriginEnd end = ORIGIN_GOES_ON;
    vector_each (const MovePiece, piece, &pieces)
        if (!end && piece->lanes & lanes)
            end = follow_piece(finder, move, piece, piece->subregister ? piece->subregister : part);
    return end;
}

// The tree

static void push_found(OriginFinder *finder, Origins *waiting, const Origin *parent) {
    uint32_t count = finder->found.count;
    while (finder->found.count) {
        Origin source = vector_pop(&finder->found);
        source.opens_branch = count > 1;
        source.depth = parent->depth + source.opens_branch;
        source.in_last_branch =
            source.opens_branch ? finder->found.count == count - 1 : parent->in_last_branch;
        vector_push(waiting, source);
    }
}

bool find_origins(Function *function, const Numbers *subregisters, Operand place,
                  const Instruction *last, Origins *origins) {
    OriginFinder finder = {.function = function, .subregisters = subregisters};
    Origin root = {.place = place};
    OWNED Origins waiting = {0};
    find_defs(&finder, root, last);
    push_found(&finder, &waiting, &root);
    for (origins->count = 0; waiting.count && origins->count < MOST_ORIGINS;) {
        Origin origin = vector_pop(&waiting);
        if (!origin.end)
            origin.end = follow(&finder, &origin);
        if (!origin.end && is_listed(origins, &origin, false))
            origin.end = ORIGIN_SEEN;
        if (origin.end)
            finder.found.count = 0;
        vector_push(origins, origin);
        push_found(&finder, &waiting, &origin);
    }
    vector_free(&finder.pieces, &finder.found);
    return !waiting.count;
}
