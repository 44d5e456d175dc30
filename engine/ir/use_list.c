#include "engine/ir/use_list.h"

#include "engine/ir/slots.h"

#include <string.h>

void mentions_note_added(Function *function, Register reg, Instruction *instruction) {
    Mentions *mentions = &virtual_of(function, reg)->mentions;
    Instructions *list = &mentions->list;
    if (list->count && vector_last(list) == instruction)
        return;
    mentions->in_order +=
        !list->count || (mentions->in_order == list->count && !mentions->doubts &&
                         entry_key(function, vector_last(list)) < entry_key(function, instruction));
    vector_reserve_in(&function->arena, list, 4);
    vector_push_in(&function->arena, list, instruction);
}

void mentions_note_dropped(Function *function, Register reg, const Instruction *instruction) {
    Mentions *mentions = &virtual_of(function, reg)->mentions;
    if (mentions->doubts < COUNT_OF(mentions->doubted))
        mentions->doubted[mentions->doubts] = instruction;
    mentions->doubts++;
}

static bool still_names(const Instruction *instruction, Register reg) {
    each_operand (operand, instruction)
        if (register_in(operand) == reg)
            return !instruction->removed;
    return false;
}

// With few doubts, the other instructions need not be looked into.
static void drop_lost(Mentions *mentions, Register reg) {
    Instructions *list = &mentions->list;
    bool all = mentions->doubts > COUNT_OF(mentions->doubted);
    const Instruction *first = mentions->doubted[0], *second = mentions->doubted[1];
    uint32_t kept = 0, in_order = mentions->in_order;
    for (uint32_t index = 0; index < list->count; index++) {
        Instruction *mention = list->items[index];
        if ((all || mention == first || mention == second) && !still_names(mention, reg))
            in_order -= index < mentions->in_order;
        else
            list->items[kept++] = mention;
    }
    list->count = kept;
    mentions->in_order = in_order;
    mentions->doubts = 0;
}

static uint32_t count_before(const Function *function, const Mentions *mentions, uint32_t low,
                             uint32_t key) {
    for (uint32_t high = mentions->in_order; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (entry_key(function, mentions->list.items[middle]) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void sort_in_latecomers(Function *function, Mentions *mentions) {
    Instruction **items = mentions->list.items;
    Keys *late = &function->sorting;
    late->count = 0;
    for (uint32_t index = mentions->in_order; index < mentions->list.count; index++)
        vector_push(late, (uint64_t)entry_key(function, items[index]) << 32 | items[index]->id);
    keys_sort(late);

    // Each new one's key gives way to its place among the others.
    uint32_t count = 0, place = 0;
    vector_each (uint64_t, key, late) {
        uint32_t id = (uint32_t)*key;
        place = count_before(function, mentions, place, (uint32_t)(*key >> 32));
        if ((place == mentions->in_order || items[place]->id != id) &&
            (!count || (uint32_t)late->items[count - 1] != id))
            late->items[count++] = (uint64_t)place << 32 | id;
    }
    uint32_t end = mentions->in_order;
    mentions->list.count = mentions->in_order += count;
    for (; count; count--, end = place) {
        place = (uint32_t)(late->items[count - 1] >> 32);
        memmove((void *)(items + place + count), (void *)(items + place),
                (end - place) * sizeof(Instruction *));
        items[place + count - 1] = function->entries.items[(uint32_t)late->items[count - 1]];
    }
}

void mentions_put_right(Function *function, Register reg) {
    Mentions *mentions = &virtual_of(function, reg)->mentions;
    if (mentions->doubts)
        drop_lost(mentions, reg);
    if (mentions->in_order < mentions->list.count)
        sort_in_latecomers(function, mentions);
}

Instruction *register_only_def(Function *function, Register reg) {
    const Instructions *mentions = register_mentions(function, reg);
    Instruction *found = NULL;
    vector_each (Instruction *, mention, mentions) {
        if (!instruction_writes(*mention, reg))
            continue;
        if (found)
            return NULL;
        found = *mention;
    }
    return found;
}

Instruction *register_whole_def(Function *function, Register reg) {
    Instruction *def = register_only_def(function, reg);
    for (uint32_t index = 0; def && index < def->operand_count; index++) {
        const Operand *operand = &def->operands[index];
        if (operand_writes(operand) && operand->reg == reg && operand->part)
            return NULL;
    }
    return def;
}

uint32_t register_use_count(Function *function, Register reg) {
    const Instructions *mentions = register_mentions(function, reg);
    if (!function->has_debug_instructions)
        return mentions->count;
    uint32_t count = 0;
    vector_each (Instruction *, mention, mentions)
        count += !(*mention)->debug;
    return count;
}
