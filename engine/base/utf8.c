#include "engine/base/utf8.h"

static uint32_t length_for(uint32_t code) {
    return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

uint32_t utf8_decode(const char *string, uint32_t *code) {
    const unsigned char *bytes = (const unsigned char *)string;
    *code = bytes[0];
    if (*code < 0x80)
        return *code != 0;
    uint32_t length = *code >= 0xF0 ? 4 : *code >= 0xE0 ? 3 : 2;
    *code &= 0xFFU >> length;
    for (uint32_t index = 1; index < length; index++) {
        if ((bytes[index] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[index] & 0x3F);
    }
    return bytes[0] >= 0xC0 && is_unicode_character(*code) && length_for(*code) == length ? length
                                                                                          : 0;
}

void utf8_encode(Text *text, uint32_t code) {
    uint32_t rest = length_for(code) - 1;
    text_add_character(text, (char)(rest ? 0xFF80U >> rest | code >> 6 * rest : code));
    while (rest--)
        text_add_character(text, (char)(0x80 | (code >> 6 * rest & 0x3F)));
}
