#include "engine/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((cold, noinline)) static void grow(Text *text, size_t more) {
    text->capacity = (text->length + more) * 2 + 64;
    text->bytes = memory_resize(text->bytes, text->capacity, 1);
}

static void make_room(Text *text, size_t more) {
    if (text->length + more >= text->capacity)
        grow(text, more);
}

void text_add_bytes(Text *text, const char *start, size_t length) {
    make_room(text, length);
    if (length)
        memcpy(text->bytes + text->length, start, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

// Most strings are a word or two, which is copied sooner than it could be measured.
void text_add(Text *text, const char *string) {
    enum { SHORT = 16 };
    make_room(text, SHORT);
    char *end = text->bytes + text->length;
#pragma GCC unroll 16
    for (size_t length = 0; length < SHORT; length++) {
        end[length] = string[length];
        if (!end[length]) {
            text->length += length;
            return;
        }
    }
    text_add_bytes(text, string, strlen(string));
}

void text_add_character(Text *text, char character) {
    make_room(text, 1);
    char *end = text->bytes + text->length++;
    end[0] = character;
    end[1] = '\0';
}

// Printing code is mostly printing numbers, and this is several times faster than vsnprintf.
void text_add_number(Text *text, int64_t number) {
    char digits[24];
    char *first = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--first = '-';
    text_add_bytes(text, first, (size_t)(digits + sizeof digits - first));
}

void text_format_list(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    make_room(text, strlen(format) * 2);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->bytes + text->length, room, format, arguments);
    if (length >= 0 && (size_t)length >= room) {
        make_room(text, (size_t)length);
        length = vsnprintf(text->bytes + text->length, (size_t)length + 1, format, again);
    }
    va_end(again);
    text->length += (size_t)MAXIMUM(length, 0);
    text->bytes[text->length] = '\0';
}

void text_add_listed(Text *list, const char *item) {
    text_add(list, list->length ? ", " : "");
    text_add(list, item);
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

void text_truncate(Text *text, size_t length) {
    if (length >= text->length)
        return;
    text->length = length;
    text->bytes[length] = '\0';
}

void text_free(Text *text) {
    free(text->bytes);
    *text = (Text){0};
}

const char *text_keep(Text *text, Arena *arena) {
    const char *kept = arena_string(arena, text_string(text), text->length);
    text_free(text);
    return kept;
}

const char *arena_format(Arena *arena, const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    return text_keep(&text, arena);
}

bool string_starts_with(const char *string, const char *prefix) {
    for (; *prefix && *string == *prefix; prefix++)
        string++;
    return !*prefix;
}

bool string_is(const char *string, const char *start, size_t length) {
    size_t same = 0;
    while (same < length && string[same] && string[same] == start[same])
        same++;
    return same == length && !string[same];
}

bool words_contain_bytes(const char *words, const char *start, size_t length) {
    for (size_t size; *words; words += size + (words[size] == ' '))
        if ((size = strcspn(words, " ")) == length && !memcmp(words, start, length))
            return true;
    return false;
}

bool words_contain(const char *words, const char *word) {
    return words_contain_bytes(words, word, strlen(word));
}
