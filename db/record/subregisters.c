// Records the parts of registers that instructions name, and the pieces that moves are made of.
#include "db/record/recorder.h"

void record_subregisters(Recorder *recorder) {
    const Target *target = recorder->function->target;
    for (uint32_t id = 1; id < target->subregisters.count; id++) {
        const Subregister *subregister = &target->subregisters.items[id];
        database_insert(recorder->database, TABLE_SUBREGISTERS,
                        &(SubregisterRow){id, subregister->name, subregister->lanes});
    }
}

void note_subregister(const Numbers *registers, Numbers *subregisters, uint32_t subregister) {
    if (!subregister)
        return;
    vector_extend(subregisters, registers->count);
    vector_last(subregisters) = subregister;
}

static uint32_t source_id(Recorder *recorder, const Operand *source) {
    if (source->kind == OPERAND_STACK)
        return spill_slot_id(recorder, source->number);
    return source->flags & IS_UNDEF ? 0 : register_id(recorder, register_in(source));
}

// A spill or a reload is a copy to or from its slot.
static void add_transfer(Recorder *recorder, const Instruction *transfer, InstructionRow *row) {
    Numbers *list = &row->pieces;
    const Operand *slot = spill_slot_operand(transfer);
    if (!slot || !row->writes.count || !row->reads.count)
        return;
    bool reload = transfer->role == ROLE_RELOAD;
    vector_push(list, subregister_listed(&row->written_subregisters, 0));
    vector_push(list, reload ? source_id(recorder, slot) : row->reads.items[0]);
    vector_push(list, reload ? 0 : subregister_listed(&row->read_subregisters, 0));
}

void record_pieces(Recorder *recorder, const Instruction *instruction, InstructionRow *row) {
    Numbers *list = &row->pieces;
    list_pieces(recorder->function, instruction, &recorder->pieces);
    vector_each (const MovePiece, piece, &recorder->pieces) {
        vector_push(list, piece->subregister);
        vector_push(list, source_id(recorder, &instruction->operands[piece->source]));
        vector_push(list, piece->source_subregister);
    }
    if ((instruction->role == ROLE_SPILL || instruction->role == ROLE_RELOAD) && !list->count &&
        !instruction->folded)
        add_transfer(recorder, instruction, row);
}
