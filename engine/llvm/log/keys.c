// Instructions are compared by 64-bit hashes, at several degrees of likeness.
#include "engine/llvm/log/replay.h"

#include <string.h>

enum { HINTS = IS_KILLED | IS_DEAD | IS_RENAMABLE };

static uint64_t add_register(uint64_t key, const Operand *operand, Likeness likeness) {
    if (likeness == LIKE_IN_SHAPE)
        return hash_number(key, operand_writes(operand) * 2 + !operand->reg);
    uint64_t flags = likeness == LIKE_EXACTLY ? operand->flags : operand->flags & ~HINTS;
    return hash_number(operand->tie ? hash_number(key, operand->tie) : key,
                       flags << 48 | (uint64_t)operand->subregister << 32 | operand->reg);
}

static uint64_t add_operand(uint64_t key, const Operand *operand, Likeness likeness) {
    key += (uint64_t)operand->kind << 61;
    switch ((OperandKind)operand->kind) {
    case OPERAND_REGISTER:
        return add_register(key, operand, likeness);
    case OPERAND_IMMEDIATE:
        return hash_number(key, (uint64_t)operand->immediate);
    case OPERAND_BLOCK:
        return likeness == LIKE_ANYWHERE ? key : hash_number(key, operand->block->id);
    case OPERAND_TEXT:
        return hash_string(key, operand->text);
    default:
        return hash_number(key, operand->number);
    }
}

uint64_t member_key(const Instruction *member) {
    uint64_t key = hash_number(0, member->opcode);
    each_operand (operand, member)
        if (!(operand->flags & IS_IMPLICIT))
            key = operand->kind == OPERAND_REGISTER ? hash_number(key, operand->reg)
                                                    : add_operand(key, operand, LIKE_IN_ESSENCE);
    return key | 1;
}

uint64_t instruction_key(const Instruction *head, Likeness likeness) {
    if (likeness == LIKE_IN_SHAPE && head->next->bundled)
        likeness = LIKE_IN_ESSENCE;
    uint64_t key = 0;
    for (const Instruction *member = head; member == head || member->bundled;
         member = member->next) {
        key = hash_number(key, member->opcode);
        each_operand (operand, member)
            if (likeness != LIKE_IN_SHAPE || !(operand->flags & IS_IMPLICIT))
                key = add_operand(key, operand, likeness);
        if (likeness == LIKE_EXACTLY)
            key = hash_string(hash_string(hash_string(key, member->flags), member->annotations),
                              member->memory);
    }
    return key | 1;
}

static bool is_same_text(const char *one, const char *other) {
    return one && other ? !strcmp(one, other) : one == other;
}

static bool is_same_operand(const Operand *one, const Operand *other) {
    if (one->kind != other->kind)
        return false;
    if (one->kind == OPERAND_REGISTER)
        return one->reg == other->reg && one->flags == other->flags && one->tie == other->tie &&
               one->subregister == other->subregister;
    return one->kind == OPERAND_TEXT
               ? is_same_text(one->text, other->text)
               : add_operand(0, one, LIKE_EXACTLY) == add_operand(0, other, LIKE_EXACTLY);
}

// A pass leaves most instructions as they were, which is quicker to see than to hash.
static bool is_plainly_same(const Instruction *one, const Instruction *other, Likeness likeness) {
    if (one->opcode != other->opcode || one->operand_count != other->operand_count ||
        one->next->bundled || other->next->bundled)
        return false;
    for (uint32_t index = 0; index < one->operand_count; index++)
        if (!is_same_operand(&one->operands[index], &other->operands[index]))
            return false;
    return likeness != LIKE_EXACTLY ||
           (is_same_text(one->flags, other->flags) && is_same_text(one->memory, other->memory) &&
            is_same_text(one->annotations, other->annotations));
}

bool are_alike(const Instruction *one, const Instruction *other, Likeness likeness) {
    return is_plainly_same(one, other, likeness) ||
           instruction_key(one, likeness) == instruction_key(other, likeness);
}
