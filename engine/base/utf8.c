#include "engine/base/utf8.h"

#include "engine/base/exhaustion.h"

#include <stdlib.h>
#include <utf8proc.h>

uint32_t utf8_decode(const char *string, uint32_t *code) {
    utf8proc_int32_t decoded = 0;
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)string, -1, &decoded);
    *code = (uint32_t)decoded;
    return decoded > 0 ? (uint32_t)length : 0;
}

void utf8_encode(Text *text, uint32_t code) {
    utf8proc_uint8_t bytes[4];
    utf8proc_ssize_t length = utf8proc_encode_char((utf8proc_int32_t)code, bytes);
    text_add_bytes(text, (const char *)bytes, (size_t)length);
}

size_t utf8_cut(const char *string, size_t most) {
    size_t length = strnlen(string, most);
    while (length && (string[length] & 0xC0) == 0x80)
        length--;
    return length;
}

bool is_invisible(uint32_t code) {
    const utf8proc_property_t *property = utf8proc_get_property((utf8proc_int32_t)code);
    // The last categories are the separators, the controls, the surrogates and private use.
    return code != ' ' && code != '\t' && code != '\n' &&
           (property->ignorable || property->category >= UTF8PROC_CATEGORY_ZS);
}

void utf8_add_normalised(Text *text, const char *start, size_t length) {
    utf8proc_uint8_t *normal;
    utf8proc_ssize_t size =
        utf8proc_map((const utf8proc_uint8_t *)start, (utf8proc_ssize_t)length, &normal,
                     UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
    if (size < 0)
        memory_exhausted();
    text_add_bytes(text, (const char *)normal, (size_t)size);
    free(normal);
}
