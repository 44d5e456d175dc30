#include "engine/ir/annotations.h"

#include <string.h>

static const char number_word[] = "debug-instr-number ";

static const char *find(const Instruction *instruction, const char *word) {
    return instruction->annotations ? strstr(instruction->annotations, word) : NULL;
}

uint32_t debug_instruction_number(const Instruction *instruction) {
    const char *at = find(instruction, number_word);
    return at ? (uint32_t)strtoul(at + strlen(number_word), NULL, 10) : 0;
}

const char *annotations_unnumbered(Function *function, const Instruction *instruction) {
    const char *all = instruction->annotations, *at = find(instruction, number_word);
    if (!at)
        return all;
    const char *rest = at + strcspn(at, ",");
    rest += strspn(rest, ", ");
    OWNED Text text = {0};
    text_format(&text, "%.*s%s", (int)(at - all), all, rest);
    while (text.length && strchr(", ", text.bytes[text.length - 1]))
        text_truncate(&text, text.length - 1);
    return text.length ? arena_string(&function->arena, text.bytes, text.length) : NULL;
}

bool defines_symbol(const Instruction *instruction) {
    return find(instruction, "-instr-symbol");
}
