// The addresses of machine code, as its memory operands give them:
//
//     MOV32mr %stack.0, 1, $noreg, 4, $noreg, %1 :: (volatile store (s32) into %ir.x + 4, align 4)
#include "engine/formats/mir/memory.h"

#include "engine/formats/mir/mir.h"

#include <string.h>

// Where the character after this one is, or after the quoted name that starts here.
static const char *step_over(const char *at) {
    const char *close = *at == '"' ? strchr(at + 1, '"') : NULL;
    return close ? close + 1 : at + 1;
}

// Finds a whole word outside quotes, and returns what follows it; or NULL.
static const char *after_word(Span piece, const char *word) {
    size_t length = strlen(word);
    for (const char *at = piece.start; at + length < piece.end; at = step_over(at))
        if (*at == *word && (at == piece.start || at[-1] == ' ') && !strncmp(at, word, length) &&
            at[length] == ' ')
            return at + length + 1;
    return NULL;
}

// Moves to the next memory operand, without its parentheses. False if there is no other.
static bool next_piece(Span *piece) {
    const char *at = strchr(piece->end, '(');
    if (!at)
        return false;
    piece->start = ++at;
    for (int depth = 1; *at && (depth += (*at == '(') - (*at == ')'));)
        at = step_over(at);
    piece->end = at;
    return true;
}

// type = "(s" BITS ")" | "(<" COUNT " x s" BITS ">)". Any other has no size that is sure.
static uint32_t size_of(const char *type) {
    char *end = NULL;
    unsigned long count = string_starts_with(type, "(<") ? strtoul(type + 2, &end, 10) : 1;
    const char *scalar = !end                             ? type + (*type == '(')
                         : string_starts_with(end, " x ") ? end + 3
                                                          : "";
    unsigned long bits = *scalar == 's' ? strtoul(scalar + 1, NULL, 10) : 0;
    return count <= UINT16_MAX && bits <= UINT16_MAX ? (uint32_t)((count * bits + 7) / 8) : 0;
}

static void find_object(Address *address, const char *base) {
    static const char *const constants[] = {"constant-pool", "got", "jump-table"};
    if (string_starts_with(base, "%stack.")) {
        address->kind = OBJECT_STACK_SLOT;
        address->object = (uint32_t)strtoul(base + strlen("%stack."), NULL, 10);
    } else if (*base == '@' || string_starts_with(base, "%fixed-stack.")) {
        // A global may be another's alias, and the slots of arguments may overlap.
        address->kind = OBJECT_OUTSIDE;
    }
    for (uint32_t index = 0; index < COUNT_OF(constants); index++)
        address->kind =
            string_starts_with(base, constants[index]) ? OBJECT_CONSTANT : address->kind;
}

static Address address_in(Span piece, const char *type, NameTable *bases) {
    const char *base = after_word(piece, "from");
    base = base ? base : after_word(piece, "into");
    base = base ? base : after_word(piece, "on");
    Address address = {0};
    if (!base)
        return address;
    find_object(&address, base);
    // The other bases, such as "constant-pool" and "stack", each stand for many places.
    address.known = (*base == '%' && !string_starts_with(base, "%ir.<")) || *base == '@';
    const char *end = base;
    while (end < piece.end && *end != ' ' && *end != ',')
        end = step_over(end);
    size_t length = (size_t)(end - base);
    if (names_find(bases, base, length) == NAME_ABSENT)
        names_set(bases, base, length, bases->count + 1);
    address.terms[0] = names_find(bases, base, length);
    if (string_starts_with(end, " + ") || string_starts_with(end, " - "))
        address.offset = strtoull(end + 3, NULL, 10) * (end[1] == '-' ? UINT64_MAX : 1);
    address.size = size_of(type);
    return address;
}

// Others may not be moved across it, whatever their addresses.
static bool is_ordered(Span piece) {
    static const char *const words[] = {"volatile", "monotonic", "acquire",
                                        "release",  "acq_rel",   "seq_cst"};
    for (uint32_t index = 0; index < COUNT_OF(words); index++)
        if (after_word(piece, words[index]))
            return true;
    return false;
}

// An instruction with one memory operand and one stack slot touches that slot.
static void find_slot_operand(Address *address, const Instruction *instruction) {
    const char *slot = NULL;
    uint32_t count = 0;
    each_operand (operand, instruction) {
        if (operand->kind == OPERAND_TEXT && string_starts_with(operand->text, "%stack.")) {
            slot = operand->text;
            count++;
        }
    }
    if (!address->kind && count == 1)
        find_object(address, slot);
}

MemoryReference read_memory_operands(const Instruction *instruction, NameTable *bases) {
    MemoryReference reference = {0};
    bool one_place = true;
    for (Span piece = {.end = instruction->memory}; piece.end && next_piece(&piece);) {
        const char *load = after_word(piece, "load"), *store = after_word(piece, "store");
        if (!load && !store)
            continue;
        bool ordered = is_ordered(piece);
        Address address = address_in(piece, store ? store : load, bases);
        one_place &= !ordered &&
                     (!reference.kind || alias(&reference.address, &address).answer == ALIAS_MUST);
        reference.kind = store || ordered ? ACCESS_DEF : MAXIMUM(reference.kind, ACCESS_USE);
        reference.address = address;
    }
    if (!one_place)
        reference.address = (Address){0};
    else if (reference.kind)
        find_slot_operand(&reference.address, instruction);
    return reference;
}
