// Which instruction of the dump is which of the function's. Within each block they are aligned
// several times, by ever weaker likenesses, each time only in the gaps that are left.
#include "engine/llvm/log/replay.h"

#include <ctype.h>
#include <string.h>

typedef uint64_t KeyOf(Replay *replay, const Instruction *head, bool in_dump);

static void list_heads(Version *version, const Block *block, uint32_t id) {
    version->first_in.items[id] = version->heads.count;
    each_instruction (instruction, block) {
        if (instruction->bundled)
            continue;
        vector_push(&version->heads, instruction);
        vector_push(&version->partners, NO_PARTNER);
        vector_push(&version->distant, NO_PARTNER);
        vector_push(&version->keys, 0);
    }
    version->end_in.items[id] = version->heads.count;
}

static void version_reset(Version *version, uint32_t block_count) {
    version->heads.count = version->partners.count = version->distant.count = 0;
    version->keys.count = version->first_in.count = version->end_in.count = 0;
    vector_extend(&version->first_in, block_count);
    vector_extend(&version->end_in, block_count);
}

void version_free(Version *version) {
    vector_free(&version->heads, &version->first_in, &version->end_in, &version->partners,
                &version->distant, &version->keys);
}

// Families

Register family_of(Replay *replay, Register reg) {
    uint32_t *above = replay->families.items;
    if (!is_virtual(reg))
        return reg;
    while (above[virtual_index(reg)]) {
        Register parent = above[virtual_index(reg)], grandparent = above[virtual_index(parent)];
        reg = above[virtual_index(reg)] = grandparent ? grandparent : parent;
    }
    return reg;
}

static int compare_substitutions(const void *left, const void *right) {
    const Substitution *one = left, *other = right;
    return one->from != other->from     ? COMPARE(one->from, other->from)
           : one->place != other->place ? COMPARE(one->place, other->place)
                                        : COMPARE(one->operand, other->operand);
}

static void note_substitutions(Replay *replay, uint32_t place, const Instruction *kept) {
    const Instruction *fresh = replay->fresh.heads.items[place];
    uint32_t count = MINIMUM(kept->operand_count, fresh->operand_count);
    for (uint32_t index = 0; index < count; index++) {
        const Operand *before = &kept->operands[index], *after = &fresh->operands[index];
        Register from = register_in(before), to = register_in(after);
        if (!is_virtual(from) || !to || from == to ||
            (before->flags ^ after->flags) & (IS_DEF | IS_IMPLICIT))
            continue;
        vector_push(&replay->substitutions, (Substitution){from, to, place, index});
        Register one = family_of(replay, from), other = family_of(replay, to);
        if (is_virtual(to) && one != other)
            replay->families.items[virtual_index(other)] = one;
    }
}

static bool registers_differ(const Instruction *one, const Instruction *other) {
    for (uint32_t index = 0; index < MINIMUM(one->operand_count, other->operand_count); index++)
        if (register_in(&one->operands[index]) != register_in(&other->operands[index]))
            return true;
    return false;
}

static void find_substitutions(Replay *replay) {
    replay->substitutions.count = 0;
    for (uint32_t place = 0; place < replay->fresh.heads.count; place++) {
        const Instruction *kept = kept_as(replay, place), *fresh = replay->fresh.heads.items[place];
        // The rewriter turns a copy that it does not need into a KILL.
        if (kept && !kept->debug && !kept->next->bundled && registers_differ(kept, fresh) &&
            (are_alike(kept, fresh, LIKE_IN_SHAPE) ||
             (replay->by_index && kept->opcode == OP_COPY && fresh->opcode == OP_KILL)))
            note_substitutions(replay, place, kept);
    }
    vector_sort(&replay->substitutions, compare_substitutions);
}

// Keys. Every one has the same parameters, and few need them all.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static uint32_t index_of(const Replay *replay, const Instruction *entry, bool in_dump) {
    if (in_dump)
        return replay->dump.indexes.items[entry->line - replay->dump.first_line];
    return entry->id < replay->indexes.count ? replay->indexes.items[entry->id] : 0;
}

static bool is_single(const Instruction *head) {
    return !head->debug && !head->next->bundled;
}

static uint64_t by_index(Replay *replay, const Instruction *head, bool in_dump) {
    return is_single(head) ? index_of(replay, head, in_dump) : 0;
}

static uint64_t by_essence(Replay *replay, const Instruction *head, bool in_dump) {
    return head->debug ? 0 : instruction_key(head, LIKE_IN_ESSENCE);
}

// All copies have one shape, so they wait until the registers' families are known.
static uint64_t by_shape(Replay *replay, const Instruction *head, bool in_dump) {
    return is_single(head) && head->opcode != OP_COPY ? instruction_key(head, LIKE_IN_SHAPE) : 0;
}

static uint64_t by_families(Replay *replay, const Instruction *head, bool in_dump) {
    if (!is_single(head) || head->opcode != OP_COPY)
        return 0;
    return (uint64_t)family_of(replay, head->operands[0].reg) << 32 |
           family_of(replay, head->operands[1].reg);
}

static uint64_t by_source(Replay *replay, const Instruction *head, bool in_dump) {
    return is_single(head) && head->opcode == OP_COPY ? family_of(replay, head->operands[1].reg)
                                                      : 0;
}

static Register result_of(const Instruction *head) {
    const Operand *first = head->operands;
    return is_single(head) && head->operand_count && operand_writes(first) &&
                   !(first->flags & IS_IMPLICIT)
               ? first->reg
               : 0;
}

static uint64_t by_opcode_and_result(Replay *replay, const Instruction *head, bool in_dump) {
    return is_single(head) ? (uint64_t)head->opcode << 32 | family_of(replay, result_of(head)) : 0;
}

// ADD64rr and ADD64rm are one operation.
static uint64_t operation_key(const Replay *replay, const Instruction *head, uint64_t key) {
    if (!is_single(head) || head->opcode <= OP_DBG_LABEL)
        return 0;
    const char *name = opcode_of(replay->function, head)->name;
    for (const char *at = name; at == name || isupper((unsigned char)*at); at++)
        key = hash_number(key, (unsigned char)*at);
    return key | 1;
}

static uint64_t by_operation(Replay *replay, const Instruction *head, bool in_dump) {
    return operation_key(replay, head, family_of(replay, result_of(head)));
}

// An allocator may fold a slot into an instruction, and rename all its other registers too.
static uint64_t by_folded_operation(Replay *replay, const Instruction *head, bool in_dump) {
    bool fits = in_dump && spill_slot_operand(head);
    each_operand (operand, head)
        fits |= !in_dump && is_virtual(register_in(operand)) && operand_reads(operand);
    return fits && is_allocator(replay->place) ? operation_key(replay, head, 0) : 0;
}

// Slots are shared out anew, and all else in their spill code stays.
static uint64_t by_spill_code(Replay *replay, const Instruction *head, bool in_dump) {
    if (!is_single(head) || !spill_slot_operand(head))
        return 0;
    uint64_t key = head->opcode;
    each_operand (operand, head)
        key = hash_number(key, register_in(operand));
    return key | 1;
}

// PHIs stay at the top of their block, where what replaces them may not go.
static uint64_t by_result(Replay *replay, const Instruction *head, bool in_dump) {
    return is_phi(head) ? 0 : family_of(replay, result_of(head));
}

// The move that a copy is lowered to may write a wider register than the copy did.
static uint64_t by_lowered_result(Replay *replay, const Instruction *head, bool in_dump) {
    if (!is_physical(result_of(head)) || (head->opcode == OP_COPY) == in_dump)
        return 0;
    const PhysicalRegister *result = physical_of(replay->function, result_of(head));
    return result->units.count ? result->units.items[0].unit + UINT64_C(1) : 0;
}

static uint64_t by_virtual_result(Replay *replay, const Instruction *head, bool in_dump) {
    return is_virtual(result_of(head)) ? result_of(head) : 0;
}

static uint64_t by_essence_and_block(Replay *replay, const Instruction *head, bool in_dump) {
    const Block *block = in_dump ? replay->blocks.items[head->block->id] : head->block;
    return head->debug ? 0 : hash_number(instruction_key(head, LIKE_IN_ESSENCE), block->id) | 1;
}

// A jump that goes from one block and comes to another has not moved.
static uint64_t by_essence_unless_branch(Replay *replay, const Instruction *head, bool in_dump) {
    each_operand (operand, head)
        if (operand->kind == OPERAND_BLOCK)
            return 0;
    return by_essence(replay, head, in_dump);
}

static uint64_t by_debug_shape(Replay *replay, const Instruction *head, bool in_dump) {
    return head->debug ? instruction_key(head, LIKE_IN_SHAPE) : 0;
}

// NOLINTEND(misc-unused-parameters)

// Rounds

static bool set_keys(Replay *replay, Version *version, KeyOf *key_of) {
    bool any = false;
    for (uint32_t place = 0; place < version->heads.count; place++) {
        bool free_yet = version->partners.items[place] == NO_PARTNER &&
                        version->distant.items[place] == NO_PARTNER;
        version->keys.items[place] =
            free_yet ? key_of(replay, version->heads.items[place], version == &replay->fresh) : 0;
        any |= version->keys.items[place] != 0;
    }
    return any;
}

static Stretch in_block(Version *version, const Block *block) {
    return (Stretch){version->keys.items, version->partners.items,
                     version->first_in.items[block->id], version->end_in.items[block->id]};
}

static void match_in_place(Replay *replay, KeyOf *key_of) {
    if (set_keys(replay, &replay->old, key_of) && set_keys(replay, &replay->fresh, key_of))
        vector_each (Block *, block, &replay->blocks)
            align_in_order(in_block(&replay->old, *block), in_block(&replay->fresh, *block));
}

static Stretch anywhere(Version *version) {
    return (Stretch){version->keys.items, version->distant.items, 0, version->heads.count};
}

static void match_anywhere(Replay *replay, KeyOf *key_of, Pairing pairing) {
    if (set_keys(replay, &replay->old, key_of) && set_keys(replay, &replay->fresh, key_of))
        align_in_any_order(anywhere(&replay->old), anywhere(&replay->fresh), pairing);
}

// The rewriter leaves every slot index as it finds it. Other passes may not, and one that has no
// name, such as the PBQP allocator, has no dump even in a log of every pass.
static bool indexes_hold(const Replay *replay) {
    if (!is_rewriter(replay->place) || !replay->follows_on ||
        !(replay->allocator || replay->place[-1].before))
        return false;
    each_block (fresh, replay->dump.code) {
        uint32_t index = index_of(replay, fresh->label, true);
        if (!index || index != index_of(replay, replay->blocks.items[fresh->id]->label, false))
            return false;
    }
    return true;
}

static void match_by_likeness(Replay *replay) {
    if (!strcmp(replay->place->pass, "stack-slot-coloring"))
        match_in_place(replay, by_spill_code);
    match_in_place(replay, by_essence);
    match_anywhere(replay, by_essence_and_block, PAIR_IN_TURN);
    match_anywhere(replay, by_essence_unless_branch, PAIR_UNIQUE);
    match_in_place(replay, by_shape);
    find_substitutions(replay);
    match_in_place(replay, by_families);
    match_in_place(replay, by_opcode_and_result);
    match_in_place(replay, by_operation);
    match_in_place(replay, by_folded_operation);
    match_in_place(replay, by_source);
    match_in_place(replay, by_result);
    if (!strcmp(replay->place->pass, "postrapseudos"))
        match_in_place(replay, by_lowered_result);
    match_anywhere(replay, by_virtual_result, PAIR_UNIQUE);
}

void match_instructions(Replay *replay) {
    Function *function = replay->function;
    version_reset(&replay->old, function->blocks.count);
    version_reset(&replay->fresh, function->blocks.count);
    each_block (block, function)
        list_heads(&replay->old, block, block->id);
    each_block (fresh, replay->dump.code)
        list_heads(&replay->fresh, fresh, replay->blocks.items[fresh->id]->id);
    replay->families.count = 0;
    vector_extend(&replay->families, function->virtuals.count);

    replay->by_index = indexes_hold(replay);
    if (replay->by_index) {
        match_in_place(replay, by_index);
        match_in_place(replay, by_essence);
    } else {
        match_by_likeness(replay);
    }
    match_in_place(replay, by_debug_shape);
    find_substitutions(replay);
}
