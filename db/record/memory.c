// Records what the memory view needs: what each opcode does to memory, and the updater's own memory
// SSA for as long as it keeps one. At any other step the view builds it from the code.
#include "db/record/recorder.h"

#include "db/store/accesses.h"

void record_opcodes(Recorder *recorder) {
    const Function *function = recorder->function;
    bits_each (number, &recorder->opcodes) {
        const Opcode *opcode = &function->target->opcodes.items[number];
        const char *memory =
            opcode->known ? access_kind_names[opcode_access(function, number)] : "unknown";
        database_insert(recorder->database, TABLE_OPCODES,
                        &(OpcodeRow){opcode->name, memory, opcode->flags});
    }
    vector_free(&recorder->opcodes);
}

void record_access(Recorder *recorder, uint32_t entry) {
    MemorySsa *ssa = recorder->function->memory;
    const Access *access = ssa ? access_at(ssa, entry) : NULL;
    vector_extend(&recorder->accesses, entry + 1);
    AccessRow row = {0};
    bool exists = access && access->kind;
    if (exists)
        row = access_row(access, entry);
    update_row(recorder, TABLE_ACCESSES, &recorder->accesses.items[entry], exists ? &row : NULL);
    access_row_free(&row);
}

void record_last_accesses(Recorder *recorder) {
    vector_each (AccessRow, row, &recorder->accesses)
        update_row(recorder, TABLE_ACCESSES, row, NULL);
    vector_free(&recorder->accesses);
}
