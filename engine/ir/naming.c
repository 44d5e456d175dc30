#include "engine/ir/naming.h"

#include <string.h>

enum { MOST_PRIMES = 2 };

// Adds `mark` and a number to the stem until the name is new. The table also keeps the last number
// tried, under the stem and the mark and a space, so that making many names takes linear time.
static const char *first_free(Function *function, NameTable *taken, Text *name, char mark,
                              uint32_t number) {
    size_t stem = name->length;
    text_format(name, "%c ", mark);
    const char *key = arena_string(&function->arena, name->bytes, name->length);
    uint32_t last = names_find(taken, key, stem + 2);
    number = last == NAME_ABSENT ? number : MAXIMUM(number, last + 1);
    for (;; number++) {
        text_truncate(name, stem);
        if (mark == '\'' && number <= MOST_PRIMES)
            text_add_bytes(name, "''", number);
        else
            text_format(name, "%c%u", mark, number);
        if (names_find(taken, name->bytes, name->length) == NAME_ABSENT)
            break;
    }
    names_set(taken, key, stem + 2, number);
    const char *kept = text_keep(name, &function->arena);
    names_intern(taken, kept, 0);
    return kept;
}

const char *naming_numbered(Function *function, NameTable *taken, const char *stem,
                            uint32_t first) {
    if (!first && names_find(taken, stem, strlen(stem)) == NAME_ABSENT) {
        const char *kept = arena_string(&function->arena, stem, strlen(stem));
        names_intern(taken, kept, 0);
        return kept;
    }
    Text name = {0};
    text_add(&name, stem);
    return first_free(function, taken, &name, '.', first ? first : 2);
}

static const char *name_register(Function *function, Register parent) {
    if (!parent)
        return naming_numbered(function, &function->register_names, "temp", 0);
    const char *stem = virtual_of(function, parent)->name;
    Text name = {0};
    text_add_bytes(&name, stem, strcspn(stem, "'"));
    return first_free(function, &function->register_names, &name, '\'', 1);
}

static const char *name_block(Function *function, const Block *from, const Block *to) {
    OWNED Text stem = {0};
    text_format(&stem, "%s.%s", from->name, to ? to->name + (to->name[0] == '.') : "next");
    return naming_numbered(function, &function->block_names, stem.bytes, 0);
}

static void print_slot_name(Text *text, uint32_t number) {
    text_format(text, "$stack.%u", number);
}

const Naming readable_naming = {
    .name_register = name_register, .name_block = name_block, .print_slot = print_slot_name};

void print_spill_slot(Text *text, const Function *function, uint32_t slot) {
    uint32_t number = function->spill_slots.items[slot].number;
    if (function->syntax->naming)
        function->syntax->naming->print_slot(text, number);
    else
        text_format(text, "%%stack.%u", number);
}
