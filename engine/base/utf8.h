// Characters as UTF-8, whatever the locale.
#pragma once

#include "engine/base/text.h"

static inline bool is_unicode_character(int64_t code) {
    return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

// Returns the character's length in bytes; 0 at the string's end, or if it is malformed.
uint32_t utf8_decode(const char *string, uint32_t *code);
void utf8_encode(Text *text, uint32_t code);
