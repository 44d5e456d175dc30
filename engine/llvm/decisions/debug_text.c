#include "engine/llvm/decisions/debug_text.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_INDEX = 1 << 30 };

static const char *skip_space(const char *text) {
    return text + strspn(text, " \t");
}

const char *debug_after(const char *line, const char *words) {
    return string_starts_with(line, words) ? skip_space(line + strlen(words)) : NULL;
}

static const char *end_of_name(const char *sign) {
    do
        sign++;
    while (isalnum((unsigned char)*sign) || *sign == '_');
    return sign;
}

const char *debug_register(Arena *arena, const char *text, char sign) {
    const char *start = strchr(text, sign);
    return start ? arena_string(arena, start, (size_t)(end_of_name(start) - start)) : "";
}

const char *debug_range(const char *text) {
    const char *start = strchr(text, '%');
    return start ? skip_space(end_of_name(start)) : "";
}

float debug_weight(const char *text) {
    const char *weight = strstr(text, "weight:");
    return weight ? strtof(weight + strlen("weight:"), NULL) : 0;
}

const char *debug_slot(const char *text, uint32_t *slot) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    unsigned long index = strtoul(text, &end, 10);
    const char *letters = SLOT_LETTERS, *letter = *end ? strchr(letters, *end) : NULL;
    if (!letter || index > LARGEST_INDEX || index % 4)
        return NULL;
    *slot = (uint32_t)index + (uint32_t)(letter - letters);
    return skip_space(end + 1);
}

bool debug_segment(const char **text, PrintedSegment *segment) {
    const char *at = **text == '[' ? debug_slot(*text + 1, &segment->start) : NULL;
    at = at && *at == ',' ? debug_slot(at + 1, &segment->end) : NULL;
    if (!at || *at != ':')
        return false;
    char *end;
    segment->value = (uint32_t)strtoul(at + 1, &end, 10);
    *text = end + (*end == ')');
    return *end == ')';
}

const char *debug_slot_name(Arena *arena, uint32_t slot) {
    return arena_format(arena, "%u%c", index_of_slot(slot), SLOT_LETTERS[slot & 3]);
}
