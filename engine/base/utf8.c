#include "engine/base/utf8.h"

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
