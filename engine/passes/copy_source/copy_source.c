// Copy sources. No join can remove a copy between register files, but the value may have been in
// the right file earlier. This pass walks back to there, and has the copy read that instead.
//
//     %f:float = COPY %a:integer       =>
//     %b:integer = COPY %f:float               %b:integer = COPY %a:integer
#include "engine/alloc/code/components.h"
#include "engine/analysis/flow.h"
#include "engine/analysis/obstacles.h"
#include "engine/ir/annotations.h"
#include "engine/ir/edit.h"
#include "engine/ir/explain.h"
#include "engine/passes/copy_source/trail.h"
#include "engine/passes/lane_names.h"
#include "engine/passes/passes.h"

// The new source lives longer than its kill flags say.
static void clear_kills(Function *function, Register reg) {
    each_user (user, function, reg)
        each_use (operand, user, reg)
            if (operand->flags & IS_KILLED)
                edit_flags(function, user, operand, operand->flags & ~(IS_KILLED | IS_DEAD));
}

// A PHI like the link's own, of the better sources.
static Operand twin_phi(Function *function, const TrailLink *link, const Operand *better,
                        uint32_t register_class) {
    Instruction *phi = link->def;
    Operand *operands =
        arena_copy(&function->arena, phi->operands, phi->operand_count * sizeof *operands);
    operands[0] = def_of(edit_new_register(function, NULL, register_class), 0);
    for (uint32_t index = link->first; index < link->end; index++)
        operands[1 + 2 * (index - link->first)] = better[index];
    edit_insert_new(function, phi, OP_PHI, operands, phi->operand_count)->origin = phi;
    return use_of(operands[0].reg, 0);
}

// The trail is explained once the new PHIs are in, since they move the slot indexes.
static Operand better_source(const Trail *trail, uint32_t register_class) {
    Operand better[MOST_LINKS] = {0};
    for (uint32_t index = trail->links.count; index--;) {
        const TrailLink *link = &trail->links.items[index];
        if (link->accepted)
            clear_kills(trail->function, link->reg);
        better[index] = link->accepted ? use_of(link->reg, link->subregister)
                        : is_phi(link->def)
                            ? twin_phi(trail->function, link, better, register_class)
                            : better[link->first];
    }
    trail_explain(trail);
    for (uint32_t index = trail->links.count; index--;) {
        const TrailLink *link = &trail->links.items[index];
        if (!link->accepted && is_phi(link->def))
            explain_note(trail->function,
                         "A new PHI in {} gathers the better sources of {r} in {r}.",
                         link->def->block, link->reg, better[index].reg);
    }
    return better[0];
}

// Returns the instruction that now reads it.
static Instruction *set_source(Function *function, Instruction *move, uint32_t index,
                               Operand source) {
    if (is_plain_bitcast(function, move)) {
        Instruction *copy =
            edit_insert_copy(function, move, move->operands[0], source, ROLE_INPUT, move);
        edit_remove(function, move);
        return copy;
    }
    if (move->opcode == OP_EXTRACT_SUBREG)
        make_plain_copy(function, move, move->operands[0], &source);
    else
        edit_operand(function, move, index, source);
    return move;
}

// Whether it does nothing but give one virtual register a value.
static bool is_plain_move(const Function *function, const Instruction *move,
                          const MovePieces *pieces) {
    return pieces->count && is_virtual(register_in(move->operands)) && !move->bundled &&
           !move->next->bundled && !defines_symbol(move) &&
           !(move->operands[move->operand_count - 1].flags & IS_IMPLICIT) &&
           class_of(function, move->operands[0].reg)->known;
}

// A link comes before those that its def reads, so one sweep finds all that are left unread.
static void remove_bypassed(Trail *trail) {
    Function *function = trail->function;
    vector_each (const TrailLink, link, &trail->links) {
        if (link->accepted || link->def->removed || register_use_count(function, link->reg) > 1)
            continue;
        list_pieces(function, link->def, &trail->pieces);
        if (!is_plain_move(function, link->def, &trail->pieces))
            continue;
        explain_about(function, link->def);
        edit_remove(function, link->def);
        Instructions debug = *register_uses(function, link->reg);
        vector_each (Instruction *, user, &debug)
            for (uint32_t index = 0; index < (*user)->operand_count; index++)
                if (register_in(&(*user)->operands[index]) == link->reg)
                    drop_debug_operand(function, *user, index);
        explain(function, STEP_REMOVE_DEF, "bypassed",
                "Remove the {} that made {r}: nothing reads it any more.",
                opcode_of(function, link->def)->name, link->reg);
    }
}

static void improve(Trail *trail, Instruction *move, MovePiece piece) {
    Function *function = trail->function;
    Register result = move->operands[0].reg;
    Operand source = move->operands[piece.source];
    ClassSubregister destination = {class_number_of(function, result), piece.subregister};
    if (!is_virtual(register_in(&source)) || !operand_reads(&source) ||
        trail_accepts(trail, destination, source.reg, piece.source_subregister))
        return;
    const char *opcode = opcode_of(function, move)->name;
    bool bitcast = is_plain_bitcast(function, move);
    if (has_upper_bits_promised(function, result)) {
        explain(function, STEP_KEEP_SOURCE, "upper-bits",
                "Keep the {} at {i}: a SUBREG_TO_REG counts on how it writes {r}.", opcode, move,
                result);
        return;
    }
    bool found = trail_walk(trail, destination, source.reg, piece.source_subregister,
                            bitcast && !piece.subregister);
    if (!found) {
        trail_explain(trail);
        explain(function, STEP_KEEP_SOURCE, trail_stop_rule(trail),
                "The {} at {i} must cross from {r} ({c}) to {r} ({c}): {}.", opcode, move,
                source.reg, class_number_of(function, source.reg), result,
                destination.register_class, trail_stop_reason(trail));
        return;
    }
    Operand better = better_source(trail, destination.register_class);
    move = set_source(function, move, piece.source, better);
    explain_about_register(function, better.reg);
    explain(function, STEP_NEW_SOURCE, trail->phis ? "through-phis" : "same-file",
            "Copy {} into {r} at {i}, instead of {r}: it holds the same value, and is in the right "
            "register file already.",
            subregister_phrase(function, better.reg, better.subregister), result, move, source.reg);
    remove_bypassed(trail);
}

static bool run(Run *run) {
    Function *function = run->function;
    Trail trail = {.function = function};
    OWNED MovePieces pieces = {0};
    const Blocks *order = &flow_of(function)->order;
    for (uint32_t at = 0;
         at < order->count && keep_going(function, "copy-source", at, order->count); at++) {
        each_instruction (move, order->items[at]) {
            list_pieces(function, move, &pieces);
            if (move->removed || !is_plain_move(function, move, &pieces) || is_phi(move) ||
                move->opcode == OP_SUBREG_TO_REG)
                continue;
            // The base of an INSERT_SUBREG is tied to its result.
            for (uint32_t index = move->opcode == OP_INSERT_SUBREG; index < pieces.count; index++)
                improve(&trail, move, pieces.items[index]);
        }
    }
    trail_free(&trail);
    return true;
}

static bool obstacle(Function *function, Text *reason) {
    return lacks_description(function, "which classes share a register file", reason) ||
           allocated_already(function, reason);
}

const Pass copy_source_pass = {
    .name = "copy-source",
    .summary = "Follows each copy between register files back to a source in the right one.",
    .obstacle = obstacle,
    .run = run,
};
