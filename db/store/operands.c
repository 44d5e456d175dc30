#include "db/store/operands.h"

enum { KIND_BITS = 7, HAS_MORE = 8, FLAGS_SHIFT = 4, TIE_SHIFT = 16, REFERENCE_LENGTH = 7 };

void pack_operand(Numbers *list, Operand operand) {
    bool immediate = operand.kind == OPERAND_IMMEDIATE;
    uint32_t more = immediate ? (uint32_t)((uint64_t)operand.immediate >> 32)
                              : (uint32_t)operand.tie << TIE_SHIFT | operand.subregister;
    vector_push(list, operand.kind | (more ? HAS_MORE : 0) | operand.flags << FLAGS_SHIFT);
    vector_push(list, immediate ? (uint32_t)operand.immediate : operand.number);
    if (more)
        vector_push(list, more);
}

bool unpack_operand(const Numbers *list, uint32_t *at, Operand *operand) {
    uint32_t length = *at < list->count && list->items[*at] & HAS_MORE ? 3 : 2;
    if (*at + length > list->count)
        return false;
    const uint32_t *numbers = list->items + *at;
    uint32_t more = length == 3 ? numbers[2] : 0;
    *operand = (Operand){.kind = numbers[0] & KIND_BITS, .flags = numbers[0] >> FLAGS_SHIFT};
    if (operand->kind == OPERAND_IMMEDIATE) {
        operand->immediate = (int64_t)((uint64_t)more << 32 | numbers[1]);
    } else {
        operand->number = numbers[1];
        operand->subregister = (uint16_t)more;
        operand->tie = more >> TIE_SHIFT;
    }
    *at += length;
    return true;
}

void pack_reference(Numbers *list, MemoryReference reference) {
    const Address *address = &reference.address;
    uint32_t numbers[REFERENCE_LENGTH] = {reference.kind,
                                          address->size,
                                          address->known ? (uint32_t)address->terms[0] : 0,
                                          (uint32_t)address->offset,
                                          address->kind,
                                          address->object,
                                          (uint32_t)(address->offset >> 32)};
    uint32_t length = REFERENCE_LENGTH;
    while (length && !numbers[length - 1])
        length--;
    for (uint32_t index = 0; index < length; index++)
        vector_push(list, numbers[index]);
}

MemoryReference unpack_reference(const Numbers *list) {
    uint32_t numbers[REFERENCE_LENGTH] = {0};
    for (uint32_t index = 0; index < MINIMUM(list->count, REFERENCE_LENGTH); index++)
        numbers[index] = list->items[index];
    return (MemoryReference){.kind = MINIMUM(numbers[0], ACCESS_DEF),
                             .address = {.size = numbers[1],
                                         .known = numbers[2],
                                         .terms = {numbers[2]},
                                         .offset = (uint64_t)numbers[6] << 32 | numbers[3],
                                         .kind = numbers[4],
                                         .object = numbers[5]}};
}
