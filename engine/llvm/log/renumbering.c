// A dump that has the same code under other virtual register numbers shows no change.
#include "engine/llvm/log/replay.h"

#include "engine/ir/edit.h"

#include <string.h>

typedef struct Renumbering {
    Replay *replay;
    Register *new_of, *old_of; // by virtual index
    VECTOR(Operand) operands;
    bool any;
} Renumbering;

// Whether `fresh` is `old`, with each register always standing for the same other one.
static bool is_renumbered(Renumbering *renumbering, const Instruction *old,
                          const Instruction *fresh) {
    if (old->operand_count != fresh->operand_count || old->bundled != fresh->bundled)
        return false;
    renumbering->operands.count = 0;
    for (uint32_t index = 0; index < old->operand_count; index++) {
        Operand operand = old->operands[index];
        Register from = register_in(&operand), to = register_in(&fresh->operands[index]);
        if (is_virtual(from) && is_virtual(to)) {
            Register *new_one = &renumbering->new_of[virtual_index(from)];
            Register *old_one = &renumbering->old_of[virtual_index(to)];
            if ((*new_one || *old_one) && *new_one != to)
                return false;
            *old_one = from;
            *new_one = operand.reg = to;
            renumbering->any |= from != to;
        }
        vector_push(&renumbering->operands, operand);
    }
    Instruction expected = *old, found = *fresh;
    expected.operands = renumbering->operands.items;
    expected.next = found.next = renumbering->replay->function->end;
    return are_alike(&expected, &found, LIKE_EXACTLY);
}

static bool only_renumbers(Renumbering *renumbering) {
    const Replay *replay = renumbering->replay;
    const Instruction *old = replay->function->first;
    each_entry (fresh, replay->dump.code) {
        if (!old || !is_renumbered(renumbering, old, fresh) ||
            (fresh->opcode == OP_NONE && fresh->block &&
             (!old->block || !same_live_ins(old->block, fresh->block))))
            return false;
        old = old->next;
    }
    return !old && renumbering->any;
}

static void renumber(Renumbering *renumbering) {
    Replay *replay = renumbering->replay;
    Function *function = replay->function;
    vector_each (const VirtualRegister, fresh, &replay->dump.code->virtuals) {
        Register reg = names_find(&replay->register_names, fresh->name, strlen(fresh->name));
        if (!bits_has(&replay->introduced, reg))
            virtual_of(function, reg | VIRTUAL_BIT)->parent = renumbering->old_of[reg];
        if (fresh->register_class)
            edit_set_class(function, reg | VIRTUAL_BIT, fresh->register_class);
    }
    each_entry (entry, function) {
        each_operand (operand, entry) {
            if (!is_virtual(register_in(operand)))
                continue;
            Operand renamed = *operand;
            renamed.reg = renumbering->new_of[virtual_index(operand->reg)];
            edit_operand(function, entry, (uint32_t)(operand - entry->operands), renamed);
        }
        introduce_registers(replay, entry);
    }
}

bool adopt_numbering(Replay *replay) {
    uint32_t count = replay->function->virtuals.count;
    Renumbering renumbering = {.replay = replay,
                               .new_of = memory_allocate(count, sizeof(Register)),
                               .old_of = memory_allocate(count, sizeof(Register))};
    bool adopted =
        !replay->flow_changed && !is_allocator(replay->place) && only_renumbers(&renumbering);
    if (adopted)
        renumber(&renumbering);
    replay->renumbered |= adopted;
    free(renumbering.new_of);
    free(renumbering.old_of);
    vector_free(&renumbering.operands);
    return adopted;
}
