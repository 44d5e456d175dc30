#include "engine/passes/copy_source/trail.h"

#include "engine/ir/explain.h"
#include "engine/passes/lane_names.h"

static const struct {
    const char *rule, *reason;
} stops[] = {
    [STOP_COMPUTED] = {"computed", "{} is computed, not copied"},
    [STOP_UNDEFINED] = {"undefined", "{} is undefined"},
    [STOP_PHYSICAL] = {"physical-register", "{} is physical, and may have changed since"},
    [STOP_SEVERAL_DEFS] = {"not-ssa", "{} is not written just once and whole"},
    [STOP_SEVERAL_SUBREGISTERS] = {"several-parts", "{} has no one source"},
    [STOP_COMPOSED] = {"part-of-part", "{} is a part of a part of its source"},
    [STOP_NO_SUCH_SUBREGISTER] = {"no-such-part", "the source of {} has no such part"},
    [STOP_UPPER_BITS] = {"upper-bits", "a SUBREG_TO_REG counts on how {} is written"},
    [STOP_PHI] = {"phi", "{} comes from a PHI, and only a bitcast is worth a new one"},
    [STOP_CYCLE] = {"cycle", "{} comes round a loop from itself"},
    [STOP_MANY_PHIS] = {"many-phis", "{} comes from a tenth PHI"},
    [STOP_TOO_LONG] = {"too-long", "the chain is given up at {} as too long"},
};

bool trail_accepts(Trail *trail, ClassSubregister destination, Register reg, uint32_t subregister) {
    const Function *function = trail->function;
    return is_virtual(reg) &&
           share_register_file(function->target, &trail->files, destination,
                               (ClassSubregister){class_number_of(function, reg), subregister});
}

bool has_upper_bits_promised(Function *function, Register reg) {
    each_user (user, function, reg)
        if (user->opcode == OP_SUBREG_TO_REG && instruction_reads(user, reg))
            return true;
    return false;
}

static bool comes_from_itself(const Trail *trail, uint32_t index) {
    const TrailLink *links = trail->links.items;
    for (uint32_t above = index; above;)
        if (links[above = links[above].parent].reg == links[index].reg)
            return true;
    return false;
}

// Adds the link for one input of a link's def.
static TrailStop add_link(Trail *trail, uint32_t parent, const MovePiece *piece, uint32_t wanted) {
    const Function *function = trail->function;
    TrailLink from = trail->links.items[parent];
    Hop hop = hop_back(piece, 1, wanted, function->target->subregisters.items[wanted].lanes);
    const Operand *source = &from.def->operands[piece->source];
    if (hop.kind != HOP_SOURCE)
        return hop.kind == HOP_SEVERAL ? STOP_SEVERAL_SUBREGISTERS : STOP_COMPOSED;
    if (!register_in(source))
        return STOP_UNDEFINED;
    uint32_t has = is_virtual(source->reg) ? class_number_of(function, source->reg) : 0;
    if (has && target_class_with_subregister(function->target, has, hop.subregister, 0) != has)
        return STOP_NO_SUCH_SUBREGISTER;
    if (trail->links.count == MOST_LINKS)
        return STOP_TOO_LONG;
    vector_push(&trail->links, (TrailLink){source->reg, has ? hop.subregister : 0, parent,
                                           .undefined = !operand_reads(source)});
    trail->links.items[parent].end = trail->links.count;
    return STOP_NONE;
}

static TrailStop follow_phi(Trail *trail, uint32_t index) {
    TrailStop stop = ++trail->phis > MOST_PHIS ? STOP_MANY_PHIS : STOP_NONE;
    for (uint32_t edge = 0; !stop && edge < trail->pieces.count; edge++)
        stop = add_link(trail, index, &trail->pieces.items[edge],
                        trail->links.items[index].subregister);
    return stop;
}

static TrailStop follow_def(Trail *trail, uint32_t index, bool through_phis) {
    Function *function = trail->function;
    TrailLink *link = &trail->links.items[index];
    link->first = link->end = trail->links.count;
    list_pieces(function, link->def, &trail->pieces);
    if (!trail->pieces.count)
        return link->def->opcode == OP_IMPLICIT_DEF ? STOP_UNDEFINED : STOP_COMPUTED;
    if (is_plain_bitcast(function, link->def) && has_upper_bits_promised(function, link->reg))
        return STOP_UPPER_BITS;
    if (is_phi(link->def))
        return through_phis ? follow_phi(trail, index) : STOP_PHI;
    Hop hop = hop_back(trail->pieces.items, trail->pieces.count, link->subregister,
                       function->target->subregisters.items[link->subregister].lanes);
    return hop.piece ? add_link(trail, index, hop.piece, link->subregister)
                     : STOP_SEVERAL_SUBREGISTERS;
}

// A register with one def holds the same value wherever the copy's own source does.
static TrailStop visit(Trail *trail, uint32_t index, ClassSubregister destination,
                       bool through_phis) {
    TrailLink *link = &trail->links.items[index];
    if (link->undefined)
        return STOP_UNDEFINED;
    if (!is_virtual(link->reg))
        return STOP_PHYSICAL;
    link->def = register_whole_def(trail->function, link->reg);
    if (!link->def)
        return STOP_SEVERAL_DEFS;
    link->accepted = trail_accepts(trail, destination, link->reg, link->subregister);
    if (link->accepted)
        return STOP_NONE;
    return comes_from_itself(trail, index) ? STOP_CYCLE : follow_def(trail, index, through_phis);
}

bool trail_walk(Trail *trail, ClassSubregister destination, Register source, uint32_t subregister,
                bool through_phis) {
    trail->links.count = trail->phis = 0;
    trail->stop = STOP_NONE;
    vector_push(&trail->links, (TrailLink){.reg = source, .subregister = subregister});
    for (uint32_t index = 0; !trail->stop && index < trail->links.count; index++) {
        trail->stop = visit(trail, index, destination, through_phis);
        trail->stopped_at = index;
    }
    return !trail->stop;
}

static const char *link_verdict(const Trail *trail, uint32_t index) {
    const TrailLink *link = &trail->links.items[index];
    if (trail->stop && index >= trail->stopped_at)
        return index == trail->stopped_at ? "stop" : "not tried";
    return link->accepted ? "take it" : "go on";
}

void trail_explain(const Trail *trail) {
    Function *function = trail->function;
    explain_heading(function, "source\tclass\tmade by\tso");
    for (uint32_t index = 0; explaining(function) && index < trail->links.count; index++) {
        const TrailLink *link = &trail->links.items[index];
        explain_row(function, "{}\t{}\t{}\t{}",
                    subregister_phrase(function, link->reg, link->subregister),
                    is_virtual(link->reg) ? class_of(function, link->reg)->name : "",
                    link->def ? phrase(function, "{} at {i}", opcode_of(function, link->def)->name,
                                       link->def)
                              : "",
                    link_verdict(trail, index));
    }
}

const char *trail_stop_rule(const Trail *trail) {
    return stops[trail->stop].rule;
}

const char *trail_stop_reason(const Trail *trail) {
    const TrailLink *link = &trail->links.items[trail->stopped_at];
    return phrase(trail->function, stops[trail->stop].reason,
                  subregister_phrase(trail->function, link->reg, link->subregister));
}

void trail_free(Trail *trail) {
    vector_free(&trail->links, &trail->pieces, &trail->files);
}
