// What one action, on either side of the proof, does to the state.
#include "engine/check/proof.h"

static inline void stage_each(Proof *proof, Cells cells, Token token) {
    Write *writes = state_stage_many(&proof->state, cells.count);
    for (uint32_t index = 0; index < cells.count; index++)
        writes[index] = (Write){cells.items[index], token, NO_VALUE};
}

static inline void stage_loss(Proof *proof, Side side, const Operand *def) {
    stage_each(proof, cells_disturbed(&proof->storage, side, def), NO_VALUE);
}

static inline void stage_zeros(Proof *proof, Side side, const Operand *def) {
    stage_each(proof, cells_above(&proof->storage, side, def, 0), ZERO);
}

void stage_losses(Proof *proof, Side side, const CodeAction *work) {
    const Instruction *code = &work->code;
    each_operand (operand, code)
        if (operand_writes(operand))
            stage_loss(proof, side, operand);
    // What a call or assembly leaves above its results is not known.
    if (work->kind == ACTION_MOVE || code->opcode == OP_INLINEASM ||
        code->opcode == OP_INLINEASM_BR || has_flag(version_of(proof, side), code, OPCODE_CALL))
        return;
    each_operand (operand, code)
        if (operand_writes(operand) && !(operand->flags & IS_MARKER))
            stage_zeros(proof, side, operand);
}

void stage_implicit_losses(Proof *proof, Side side, const CodeAction *action) {
    const Opcode *opcode = opcode_of(version_of(proof, side), &action->code);
    for (uint32_t index = 0; index < opcode->implicit_def_count; index++) {
        Operand def = def_of(opcode->implicit_defs[index], 0);
        stage_loss(proof, side, &def);
    }
}

void stage_masks(Proof *proof, Side side, const CodeAction *work) {
    each_operand (operand, &work->code)
        if (operand->kind == OPERAND_MASK)
            stage_each(proof, cells_clobbered(&proof->storage, side, operand->number), NO_VALUE);
}

void stage_tokens(Proof *proof, Cells cells, TokenRun run) {
    Write *writes = state_stage_many(&proof->state, cells.count);
    const Token *tokens = proof->tokens.items;
    for (uint32_t index = 0; index < cells.count; index++)
        writes[index] = (Write){.cell = cells.items[index],
                                .token = index < run.count ? tokens[run.first + index] : NO_VALUE};
}

static void stage_cells(Proof *proof, Cells to, Cells from) {
    Write *writes = state_stage_many(&proof->state, to.count);
    for (uint32_t index = 0; index < to.count; index++) {
        Cell source = index < from.count ? from.items[index] : NO_VALUE;
        writes[index] = (Write){to.items[index], state_token(&proof->state, source), source};
    }
}

static inline Cells source_cells(Proof *proof, Side side, const Operand *operand,
                                 uint32_t subregister) {
    return operand->flags & IS_UNDEF ? (Cells){0}
                                     : cells_of(&proof->storage, side, operand, subregister);
}

Cells cells_read(Proof *proof, const OperandPair *pair) {
    Cells cells = source_cells(proof, SIDE_AFTER, pair->after, pair->subregister);
    return pair->bytes ? cells_within(&proof->storage, SIDE_AFTER, pair->after, pair->bytes, cells)
                       : cells;
}

// In the earlier version a copy promises nothing of what lies above it, but passes on the zeros
// that its source has there, and SUBREG_TO_REG makes them part of its result.
static void stage_hidden(Proof *proof, const CodeAction *move, Cells above, const Operand *from) {
    Cells sources = above.count && !(from->flags & IS_UNDEF)
                        ? cells_above(&proof->storage, SIDE_BEFORE, from, 0)
                        : (Cells){0};
    const CellOwner *owners = proof->storage.owners.items;
    for (uint32_t index = 0; index < above.count; index++) {
        if (index < sources.count && owners[sources.items[index]].hidden &&
            (owners[above.items[index]].hidden || move->code.opcode == OP_SUBREG_TO_REG))
            state_stage_copy(&proof->state, above.items[index], sources.items[index]);
        else
            state_stage(&proof->state, above.items[index], NO_VALUE);
    }
}

// A copy within one register becomes no instruction, so it clears nothing; any other does.
static void stage_copy(Proof *proof, Side side, const CodeAction *move, uint32_t subregister,
                       const Operand *from) {
    const Operand *to = move->code.operands;
    Cells sources = source_cells(proof, side, from, 0);
    Cells destinations = cells_of(&proof->storage, side, to, subregister);
    Cells above = cells_above(&proof->storage, side, to, subregister);
    if (to->kind == OPERAND_STACK)
        sources = cells_within(&proof->storage, side, from,
                               proof->listings.slots.items[to->number].size, sources);
    stage_cells(proof, destinations, sources);
    if (side == SIDE_BEFORE)
        stage_hidden(proof, move, above, from);
    else if (sources.count && destinations.count && sources.items[0] == destinations.items[0])
        stage_cells(proof, above, above);
    else
        stage_each(proof, above, ZERO);
}

void stage_phi(Proof *proof, Side side, const EdgeMove *source) {
    stage_copy(proof, side, source->phi, 0, source->source);
}

static bool moves_nothing(Side side, const Instruction *move) {
    const Operand *to = move->operands, *from = move->operands + 1;
    if (move->opcode == OP_KILL)
        return side == SIDE_AFTER || !move->operand_count || !is_virtual(register_in(to));
    return move->opcode == OP_COPY && !(from->flags & IS_UNDEF) && register_in(to) &&
           to->reg == register_in(from) && to->subregister == from->subregister &&
           !(to->flags & IS_UNDEF && is_virtual(to->reg));
}

static void stage_pseudo(Proof *proof, Side side, const CodeAction *move) {
    const Instruction *code = &move->code;
    const Operand *operands = code->operands;
    if (moves_nothing(side, code))
        return;
    stage_losses(proof, side, move);
    Operand piece;
    switch (code->opcode) {
    case OP_KILL:
        if (code->operand_count > 1 && register_in(&operands[1]) == operands[0].reg)
            stage_copy(proof, side, move, 0, &operands[1]);
        break;
    case OP_COPY:
        stage_copy(proof, side, move, 0, &operands[1]);
        break;
    case OP_INSERT_SUBREG:
        stage_copy(proof, side, move, 0, &operands[1]);
        // As with any def of a part, writing $eax leaves nothing of the old $rax.
        piece = def_of(operands[0].reg, operands[3].number);
        stage_loss(proof, side, &piece);
        stage_copy(proof, side, move, operands[3].number, &operands[2]);
        break;
    case OP_SUBREG_TO_REG:
        stage_copy(proof, side, move, operands[3].number, &operands[2]);
        break;
    case OP_EXTRACT_SUBREG:
        piece = operands[1];
        piece.subregister =
            (uint16_t)target_compose(proof->listings.target, piece.subregister, operands[2].number);
        stage_copy(proof, side, move, 0, &piece);
        break;
    case OP_REG_SEQUENCE:
        for (uint32_t index = 1; index + 1 < code->operand_count; index += 2)
            if (operands[index + 1].kind == OPERAND_SUBREGISTER)
                stage_copy(proof, side, move, operands[index + 1].number, &operands[index]);
        break;
    default:
        break;
    }
}

static void stage_transfer(Proof *proof, Side side, const CodeAction *move, const Operand *to,
                           const Operand *from) {
    Storage *storage = &proof->storage;
    // A swap's operands are defs, whose `undef` says nothing of what is read.
    bool swaps = move->kind == ACTION_SWAP;
    Cells sources = swaps ? cells_of(storage, side, from, 0) : source_cells(proof, side, from, 0);
    Cells destinations =
        swaps ? cells_of(storage, side, to, 0) : cells_used(storage, side, &move->code, to);
    stage_cells(proof, cells_within(storage, side, to, move->bytes, destinations),
                cells_within(storage, side, from, move->bytes, sources));
}

void stage_move(Proof *proof, Side side, const CodeAction *move) {
    if (move->kind == ACTION_MOVE) {
        stage_pseudo(proof, side, move);
        return;
    }
    stage_implicit_losses(proof, side, move);
    stage_losses(proof, side, move);
    stage_transfer(proof, side, move, move->to, move->from);
    if (move->kind == ACTION_SWAP) {
        stage_zeros(proof, side, move->from);
        stage_transfer(proof, side, move, move->from, move->to);
    }
}
