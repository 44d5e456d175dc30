#include "engine/check/witness.h"

#include "engine/ir/copy.h"

Witness *witness_new(const Function *function) {
    Witness *witness = memory_allocate(1, sizeof *witness);
    witness->code = function_copy(function);
    return witness;
}

void witness_free(Witness *witness) {
    if (!witness)
        return;
    function_free(witness->code);
    text_free(&witness->passes);
    free(witness);
}

void retake_witness(Run *run) {
    if (!run->witness)
        return;
    witness_free(run->witness);
    run->witness = witness_new(run->function);
    run->witness->after = run->pass->name;
    run->may_have_changed = false;
}

static bool same_operand(const Function *function, const Operand *now, const Operand *then) {
    Register reg = register_in(now);
    if (now->kind != then->kind || now->subregister != then->subregister ||
        (now->flags ^ then->flags) & ~(IS_KILLED | IS_DEAD))
        return false;
    if (is_virtual(reg) && virtual_of(function, reg)->placement.assigned)
        return false;
    return now->kind == OPERAND_BLOCK ? now->block->number == then->block->number
                                      : reg == register_in(then);
}

bool witness_is_unchanged(const Witness *witness, const Function *function) {
    const Instruction *then = witness->code->first;
    each_entry (now, function) {
        if (!then || then->opcode != now->opcode || then->operand_count != now->operand_count)
            return false;
        for (uint32_t index = 0; !now->debug && index < now->operand_count; index++)
            if (!same_operand(function, &now->operands[index], &then->operands[index]))
                return false;
        then = then->next;
    }
    return !then;
}
