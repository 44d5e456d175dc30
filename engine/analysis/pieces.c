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
    uint32_t part = target_compose(target, instruction->operands[0].part, into);
    uint32_t source_part = target_compose(target, instruction->operands[source].part, from);
    vector_push(pieces, (MovePiece){part, target->parts.items[part].lanes, source, source_part});
    return (part || !into) && (source_part || !from);
}

// 0 if it is given as a number, whose meaning depends on LLVM's version.
static uint32_t part_at(const Instruction *instruction, uint32_t index) {
    return index < instruction->operand_count && instruction->operands[index].kind == OPERAND_PART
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
            understood = part_at(move, index + 1) &&
                         add_piece(function, move, pieces, part_at(move, index + 1), index, 0);
        return understood;
    case OP_INSERT_SUBREG:
        return part_at(move, 3) && add_piece(function, move, pieces, 0, 1, 0) &&
               add_piece(function, move, pieces, part_at(move, 3), 2, 0);
    case OP_SUBREG_TO_REG:
        return part_at(move, 3) && add_piece(function, move, pieces, part_at(move, 3), 2, 0);
    case OP_EXTRACT_SUBREG:
        return part_at(move, 2) && add_piece(function, move, pieces, 0, 1, part_at(move, 2));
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

Hop hop_back(const MovePiece *pieces, uint32_t count, uint32_t part, Lanes lanes) {
    while (count--) {
        const MovePiece *piece = &pieces[count];
        if (piece->part == part)
            return (Hop){HOP_SOURCE, piece, piece->source_part};
        if (!piece->part)
            return (Hop){piece->source_part ? HOP_COMPOSED : HOP_SOURCE, piece, part};
        if (piece->lanes & lanes)
            return (Hop){!part || lanes & ~piece->lanes ? HOP_SEVERAL : HOP_COMPOSED, piece, 0};
    }
    return (Hop){.kind = HOP_UNWRITTEN};
}
