#include "engine/ir/use_list.h"

#include "engine/ir/slots.h"

#include <string.h>

enum { USUAL_USERS = 4 };

void use_list_note_added(Function *function, Instruction *instruction, const Operand *operand) {
    UseList *use_list = &virtual_of(function, operand->reg)->use_list;
    Instructions *list = &use_list->list;
    use_list->operands++;
    use_list->defs += operand_writes(operand);
    if (list->count && vector_last(list) == instruction)
        return;
    use_list->in_order +=
        !list->count || (use_list->in_order == list->count && !use_list->doubted &&
                         entry_key(function, vector_last(list)) < entry_key(function, instruction));
    vector_reserve_in(&function->arena, list, MAXIMUM(list->count + 1, USUAL_USERS));
    list->items[list->count++] = instruction;
}

// By its address, so that a long list can be sifted without a look into each instruction.
static uint64_t doubt_bit(const Instruction *instruction) {
    return UINT64_C(1) << ((uintptr_t)instruction * UINT64_C(0x9E3779B97F4A7C15) >> 58);
}

void use_list_note_dropped(Function *function, const Instruction *instruction,
                           const Operand *operand) {
    UseList *use_list = &virtual_of(function, operand->reg)->use_list;
    use_list->operands--;
    use_list->defs -= operand_writes(operand);
    use_list->doubted |= doubt_bit(instruction);
}

static void drop_lost(UseList *use_list, Register reg) {
    Instruction **items = use_list->list.items;
    uint32_t kept = 0, count = use_list->list.count, were_in_order = use_list->in_order;
    uint64_t doubted = use_list->doubted;
    for (uint32_t index = 0; index < count; index++) {
        Instruction *user = items[index];
        if (doubted & doubt_bit(user) && (user->removed || !next_use(user, user->operands, reg)))
            use_list->in_order -= index < were_in_order;
        else
            items[kept++] = user;
    }
    use_list->list.count = kept;
    use_list->doubted = 0;
}

static void sort_in_latecomers(Function *function, UseList *use_list) {
    Instruction **items = use_list->list.items;
    Keys *late = &function->sorting;
    late->count = 0;
    for (uint32_t index = use_list->in_order; index < use_list->list.count; index++)
        vector_push(late, (uint64_t)entry_key(function, items[index]) << 32 | items[index]->id);
    keys_sort(late);

    // Each new one's key gives way to its place among the others.
    uint32_t count = 0, place = 0;
    vector_each (uint64_t, key, late) {
        uint32_t id = (uint32_t)*key;
        bisect(place, use_list->in_order, entry_key(function, items[place]) < *key >> 32);
        if ((place == use_list->in_order || items[place]->id != id) &&
            (!count || (uint32_t)late->items[count - 1] != id))
            late->items[count++] = (uint64_t)place << 32 | id;
    }
    uint32_t end = use_list->in_order;
    use_list->list.count = use_list->in_order += count;
    for (; count; count--, end = place) {
        place = (uint32_t)(late->items[count - 1] >> 32);
        memmove((void *)(items + place + count), (void *)(items + place),
                (end - place) * sizeof(Instruction *));
        items[place + count - 1] = function->entries.items[(uint32_t)late->items[count - 1]];
    }
}

void use_list_update(Function *function, Register reg) {
    UseList *use_list = &virtual_of(function, reg)->use_list;
    if (!use_list->operands)
        use_list->list.count = use_list->in_order = 0;
    if (use_list->doubted)
        drop_lost(use_list, reg);
    if (use_list->in_order < use_list->list.count)
        sort_in_latecomers(function, use_list);
}

Instruction *register_only_def(Function *function, Register reg) {
    Instruction *found = NULL;
    each_user (user, function, reg) {
        if (!instruction_writes(user, reg))
            continue;
        if (found)
            return NULL;
        if (virtual_of(function, reg)->use_list.defs == 1)
            return user;
        found = user;
    }
    return found;
}

Instruction *register_whole_def(Function *function, Register reg) {
    Instruction *def = register_only_def(function, reg);
    if (def)
        each_use (operand, def, reg)
            if (operand_writes(operand) && operand->subregister)
                return NULL;
    return def;
}

uint32_t register_use_count(Function *function, Register reg) {
    const Instructions *use_list = register_uses(function, reg);
    if (!function->has_debug_instructions)
        return use_list->count;
    uint32_t count = 0;
    vector_each (Instruction *, user, use_list)
        count += !(*user)->debug;
    return count;
}
