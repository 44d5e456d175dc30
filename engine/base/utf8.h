// Characters as UTF-8, whatever the locale.
#pragma once

#include "engine/base/text.h"

static inline bool is_unicode_character(int64_t code) {
    return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

// Returns the character's length in bytes; 0 at the string's end, or if it is malformed.
uint32_t utf8_decode(const char *string, uint32_t *code);
void utf8_encode(Text *text, uint32_t code);
// The length of its longest start that has at most so many bytes, and cuts no character in two.
size_t utf8_cut(const char *string, size_t most);

// Whether it shows as a space or as nothing, or means whatever one font makes of it. A plain
// space, a tab and a line feed do not count.
bool is_invisible(uint32_t code);
// Adds the bytes in Unicode's form NFKC, in which a ligature is two letters and an italic letter a
// plain one. They must be UTF-8.
void utf8_add_normalised(Text *text, const char *start, size_t length);
