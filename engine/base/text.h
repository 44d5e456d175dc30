// A growable string. A zeroed Text is empty and ready.
#pragma once

#include "engine/base/memory.h"

#include <stdarg.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

typedef struct Text {
    char *bytes;
    size_t length, capacity;
} Text;

void text_add(Text *text, const char *string);
void text_add_bytes(Text *text, const char *start, size_t length);
void text_add_character(Text *text, char character);
void text_add_number(Text *text, int64_t number);
// Adds to a list that is the whole text, with a comma unless it is the first.
void text_add_listed(Text *list, const char *item);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_format_list(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void text_truncate(Text *text, size_t length);
void text_free(Text *text);
// Moves it into the arena, and leaves it empty.
const char *text_keep(Text *text, Arena *arena);
const char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

// Never NULL, and valid until the text next changes.
static inline const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

bool string_starts_with(const char *string, const char *prefix);
// Whether it is exactly these bytes, which need no zero after them.
bool string_is(const char *string, const char *start, size_t length);
// Whether it is one of the words, which have a space between them.
bool words_contain(const char *words, const char *word);
bool words_contain_bytes(const char *words, const char *start, size_t length);
