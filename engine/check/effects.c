// What one instruction, on either side of the proof, does to the state.
#include "engine/check/proof.h"

#include "engine/analysis/pieces.h"
#include "engine/ir/explain.h"

static void stage_loss(Proof *proof, Side side, const Operand *def) {
    Cells cells;
    cells_disturbed(&proof->storage, side, def, &cells);
    for (uint32_t index = 0; index < cells.count; index++)
        state_stage(&proof->state, cells.items[index], NO_VALUE);
}

// An implicit def of a register that is also read implicitly says that the rest of it lives on.
static bool only_keeps_alive(const Instruction *instruction, const Operand *def) {
    each_operand (operand, instruction)
        if (def->flags & operand->flags & IS_IMPLICIT && !operand_writes(operand) &&
            register_in(operand) == def->reg)
            return true;
    return false;
}

static void stage_losses(Proof *proof, Side side, const Instruction *instruction) {
    each_operand (operand, instruction)
        if (operand_writes(operand) && !only_keeps_alive(instruction, operand))
            stage_loss(proof, side, operand);
}

static void stage_cells(Proof *proof, const Cells *to, const Cells *from) {
    for (uint32_t index = 0; index < to->count; index++)
        state_stage(&proof->state, to->items[index],
                    index < from->count ? state_token(&proof->state, from->items[index])
                                        : NO_VALUE);
}

static void cells_read(Proof *proof, Side side, const Operand *operand, uint32_t subregister,
                       Cells *cells) {
    cells->count = 0;
    if (!(operand->flags & IS_UNDEF))
        cells_of(&proof->storage, side, operand, subregister, cells);
}

void stage_copy(Proof *proof, Side side, const Operand *to, uint32_t subregister,
                const Operand *from) {
    Cells sources, destinations;
    cells_read(proof, side, from, 0, &sources);
    cells_of(&proof->storage, side, to, subregister, &destinations);
    if (to->kind == OPERAND_STACK)
        cells_truncate(&proof->storage, from, proof->function->spill_slots.items[to->number].size,
                       &sources);
    stage_cells(proof, &destinations, &sources);
}

// LLVM deletes a copy of a register to itself, so that even $eax = COPY $eax clears nothing.
static bool moves_nothing(const Proof *proof, Side side, const Instruction *move) {
    if (move->opcode == OP_KILL)
        return side == SIDE_FINAL || !move->operand_count ||
               !is_virtual(register_in(move->operands));
    if (move->opcode != OP_COPY || move->operands[1].flags & IS_UNDEF)
        return false;
    Operand to = move->operands[0], from = move->operands[1];
    if (side == SIDE_FINAL) {
        to = operand_placed(proof->function, &to);
        from = operand_placed(proof->function, &from);
    }
    return register_in(&to) && to.reg == register_in(&from) && to.subregister == from.subregister &&
           !(to.flags & IS_UNDEF && is_virtual(to.reg));
}

void stage_move(Proof *proof, Side side, const Instruction *move) {
    const Operand *operands = move->operands;
    if (is_phi(move) || moves_nothing(proof, side, move))
        return;
    stage_losses(proof, side, move);
    Cells sources, destinations;
    switch (move->opcode) {
    case OP_KILL:
        if (move->operand_count > 1 && register_in(&operands[1]) == operands[0].reg)
            stage_copy(proof, side, operands, 0, &operands[1]);
        break;
    case OP_COPY:
        stage_copy(proof, side, operands, 0, &operands[1]);
        break;
    case OP_INSERT_SUBREG:
        stage_copy(proof, side, operands, 0, &operands[1]);
        // As with any def of a part, writing $eax leaves nothing of the old $rax.
        if (operands[3].kind == OPERAND_SUBREGISTER) {
            Operand subregister = def_of(operands[0].reg, operands[3].number);
            stage_loss(proof, side, &subregister);
        }
        stage_copy(proof, side, operands, operands[3].number, &operands[2]);
        break;
    case OP_SUBREG_TO_REG:
        stage_copy(proof, side, operands, operands[3].number, &operands[2]);
        break;
    case OP_EXTRACT_SUBREG:
        cells_read(proof, side, &operands[1], operands[2].number, &sources);
        cells_of(&proof->storage, side, operands, 0, &destinations);
        stage_cells(proof, &destinations, &sources);
        break;
    case OP_REG_SEQUENCE:
        for (uint32_t index = 1; index + 1 < move->operand_count; index += 2)
            if (operands[index + 1].kind == OPERAND_SUBREGISTER)
                stage_copy(proof, side, operands, operands[index + 1].number, &operands[index]);
        break;
    default:
        break;
    }
}

void stage_transfer(Proof *proof, const Instruction *final) {
    const Match *match = &proof->matching.matches[final->id];
    Cells sources, destinations;
    cells_read(proof, SIDE_FINAL, match->from, 0, &sources);
    cells_of(&proof->storage, SIDE_FINAL, match->to, 0, &destinations);
    cells_truncate(&proof->storage, match->from, match->bytes, &sources);
    cells_truncate(&proof->storage, match->to, match->bytes, &destinations);
    stage_losses(proof, SIDE_FINAL, final);
    stage_cells(proof, &destinations, &sources);
}

void stage_masks(Proof *proof, const Instruction *input) {
    each_operand (operand, input) {
        if (operand->kind != OPERAND_MASK)
            continue;
        const Numbers *cells = cells_clobbered(&proof->storage, operand->number);
        vector_each (const Cell, cell, cells)
            state_stage(&proof->state, *cell, NO_VALUE);
    }
}

// Gives the def's cells the tokens from `first` on, as far as the input's result reaches.
static void stage_result(Proof *proof, Side side, const Operand *def, Token first, uint32_t count) {
    Cells cells;
    cells_of(&proof->storage, side, def, 0, &cells);
    for (uint32_t index = 0; index < cells.count; index++)
        state_stage(&proof->state, cells.items[index], index < count ? first + index : NO_VALUE);
}

// A bitcast is kept like any instruction, but its result is the value that it read.
static void stage_bitcast(Proof *proof, const Instruction *input, const Match *match) {
    stage_copy(proof, SIDE_INPUT, input->operands, 0, &input->operands[1]);
    const Operand *final[2] = {0};
    for (uint32_t index = 0; match && index < match->readings->count; index++)
        final[match->readings->pairs[index].input - input->operands] =
            match->readings->pairs[index].final;
    if (final[0] && final[1])
        stage_copy(proof, SIDE_FINAL, final[0], 0, final[1]);
}

void stage_results(Proof *proof, const Instruction *input, const Instruction *final) {
    const Match *match = final ? &proof->matching.matches[final->id] : NULL;
    const Instruction *model = match ? match->input : input;
    if (input)
        stage_losses(proof, SIDE_INPUT, input);
    if (final)
        stage_losses(proof, SIDE_FINAL, final);
    if (input && is_plain_bitcast(proof->function, input)) {
        stage_bitcast(proof, input, match);
        return;
    }
    each_operand (def, model) {
        if (!operand_writes(def))
            continue;
        Cells names;
        cells_of(&proof->storage, SIDE_INPUT, def, 0, &names);
        Token first = def == model->operands ? proof->constants[model->id] : NO_VALUE;
        if (!first) {
            first = proof->state.next_token;
            proof->state.next_token += names.count;
        }
        if (input)
            stage_result(proof, SIDE_INPUT, def, first, names.count);
        // No rewrite exchanges results, so any reading will do.
        for (uint32_t index = 0; match && index < match->readings->count; index++)
            if (match->readings->pairs[index].input == def)
                stage_result(proof, SIDE_FINAL, match->readings->pairs[index].final, first,
                             names.count);
    }
}

static bool is_read(const Pair *pair) {
    return !(pair->input->flags & (IS_DEF | IS_UNDEF));
}

static bool gets_its_value(Proof *proof, const Instruction *input, const Pair *pair) {
    Cells names, places;
    cells_looked_at(&proof->storage, input, pair->input, &names);
    cells_read(proof, SIDE_FINAL, pair->final, pair->subregister, &places);
    for (uint32_t index = 0; index < names.count; index++)
        if (!(index < places.count
                  ? state_holds(&proof->state, names.items[index], places.items[index])
                  : state_undefined(&proof->state, names.items[index])))
            return false;
    return true;
}

// Whether an early-clobber result lands on a defined input other than the one tied to it.
static bool destroys_early(Proof *proof, const Instruction *final, const Pair *def,
                           const Pair *read) {
    if (!is_read(read) || (is_physical(def->input->reg) && is_physical(read->input->reg)) ||
        (read->final->tie && &final->operands[read->final->tie - 1] == def->final))
        return false;
    Cells results, names, places;
    cells_of(&proof->storage, SIDE_FINAL, def->final, 0, &results);
    cells_of(&proof->storage, SIDE_INPUT, read->input, 0, &names);
    cells_of(&proof->storage, SIDE_FINAL, read->final, read->subregister, &places);
    for (uint32_t index = 0; index < MINIMUM(names.count, places.count); index++)
        for (uint32_t result = 0; result < results.count; result++)
            if (results.items[result] == places.items[index] &&
                !state_undefined(&proof->state, names.items[index]))
                return true;
    return false;
}

static bool check_early_clobbers(Proof *proof, const Instruction *final, const Reading *reading) {
    const Pair *end = reading->pairs + reading->count;
    for (const Pair *def = reading->pairs; def < end; def++) {
        if (!((def->input->flags | def->final->flags) & IS_EARLY_CLOBBER))
            continue;
        for (const Pair *read = reading->pairs; read < end; read++)
            if (destroys_early(proof, final, def, read))
                return reject(&proof->matching, final,
                              "it may write {r} before it reads {r} from there",
                              register_in(def->final), read->input->reg);
    }
    return true;
}

bool check_reads(Proof *proof, const Instruction *final) {
    const Match *match = &proof->matching.matches[final->id];
    const Pair *likeliest = NULL;
    uint32_t fewest = UINT32_MAX;
    for (const Reading *reading = match->readings; reading; reading = reading->next) {
        const Pair *wrong = NULL;
        uint32_t reads = 0, faults = 0;
        for (const Pair *pair = reading->pairs; pair < reading->pairs + reading->count; pair++) {
            reads += is_read(pair);
            if (is_read(pair) && !gets_its_value(proof, match->input, pair) && !faults++)
                wrong = pair;
        }
        if (!faults) {
            proof->blocks[final->block->id].reads += reads;
            return check_early_clobbers(proof, final, reading);
        }
        likeliest = faults < fewest ? wrong : likeliest;
        fewest = MINIMUM(fewest, faults);
    }
    return reject_read(proof, final, likeliest);
}
