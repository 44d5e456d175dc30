#include "engine/analysis/pieces.h"

bool is_plain_bitcast(const Function *function, const Instruction *instruction) {
    return has_flag(function, instruction, OPCODE_BITCAST) &&
           !has_flag(function, instruction, OPCODE_SIDE_EFFECTS | OPCODE_LOADS | OPCODE_STORES) &&
           instruction->operand_count == 2 && operand_writes(instruction->operands) &&
           register_in(&instruction->operands[1]) && !operand_writes(&instruction->operands[1]);
}

// `into` and `from` are further parts of the result and of the source operand. False if the
// description does not say how they compose with the operands' own.
static bool add_piece(const Function *function, const Instruction *instruction, MovePieces *pieces,
                      uint32_t into, uint32_t source, uint32_t from) {
    const Target *target = function->target;
    uint32_t subregister = target_compose(target, instruction->operands[0].subregister, into);
    uint32_t source_subregister =
        target_compose(target, instruction->operands[source].subregister, from);
    vector_push(pieces, (MovePiece){subregister, target->subregisters.items[subregister].lanes,
                                    source, source_subregister});
    return (subregister || !into) && (source_subregister || !from);
}

// 0 if it is given as a number, whose meaning depends on LLVM's version.
static uint32_t subregister_at(const Instruction *instruction, uint32_t index) {
    return index < instruction->operand_count &&
                   instruction->operands[index].kind == OPERAND_SUBREGISTER
               ? instruction->operands[index].number
               : 0;
}

static bool add_pieces(const Function *function, const Instruction *move, MovePieces *pieces) {
    bool understood = true;
    switch (move->opcode) {
    case OP_PHI:
    case OP_GENERIC_PHI:
        for (uint32_t index = 1; index < move->operand_count; index += 2)
            add_piece(function, move, pieces, 0, index, 0);
        return true;
    case OP_REG_SEQUENCE:
        for (uint32_t index = 1; understood && index < move->operand_count; index += 2)
            understood =
                subregister_at(move, index + 1) &&
                add_piece(function, move, pieces, subregister_at(move, index + 1), index, 0);
        return understood;
    case OP_INSERT_SUBREG:
        return subregister_at(move, 3) && add_piece(function, move, pieces, 0, 1, 0) &&
               add_piece(function, move, pieces, subregister_at(move, 3), 2, 0);
    case OP_SUBREG_TO_REG:
        return subregister_at(move, 3) &&
               add_piece(function, move, pieces, subregister_at(move, 3), 2, 0);
    case OP_EXTRACT_SUBREG:
        return subregister_at(move, 2) &&
               add_piece(function, move, pieces, 0, 1, subregister_at(move, 2));
    default:
        return ((move->opcode == OP_COPY && move->operand_count > 1) ||
                is_plain_bitcast(function, move)) &&
               add_piece(function, move, pieces, 0, 1, 0);
    }
}

void list_pieces(const Function *function, const Instruction *instruction, MovePieces *pieces) {
    pieces->count = 0;
    if (!add_pieces(function, instruction, pieces))
        pieces->count = 0;
}

Hop hop_back(const MovePiece *pieces, uint32_t count, uint32_t subregister, Lanes lanes) {
    while (count--) {
        const MovePiece *piece = &pieces[count];
        if (piece->subregister == subregister)
            return (Hop){HOP_SOURCE, piece, piece->source_subregister};
        if (!piece->subregister)
            return (Hop){piece->source_subregister ? HOP_COMPOSED : HOP_SOURCE, piece, subregister};
        if (piece->lanes & lanes)
            return (Hop){!subregister || lanes & ~piece->lanes ? HOP_SEVERAL : HOP_COMPOSED, piece,
                         0};
    }
    return (Hop){.kind = HOP_UNWRITTEN};
}
