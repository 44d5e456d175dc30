// Compresses text with the LZMA SDK, by each of its two strategies, and expands it again.
#define _7ZIP_ST
#include "digest.h"

#include <lzma/LzFind.c>
#include <lzma/LzmaDec.c>
#include <lzma/LzmaEnc.c>
#include <stdlib.h>

static Byte text[1 << 15], packed[1 << 16], unpacked[sizeof text];

static void *allocate(void *allocator, size_t size) {
    return malloc(size);
}

static void release(void *allocator, void *bytes) {
    free(bytes);
}

static int round_trip(int level) {
    ISzAlloc allocator = {allocate, release};
    CLzmaEncProps settings;
    LzmaEncProps_Init(&settings);
    settings.level = level;
    settings.dictSize = sizeof text;
    Byte header[LZMA_PROPS_SIZE];
    SizeT header_size = sizeof header, packed_size = sizeof packed, size = sizeof unpacked;
    ELzmaStatus status;
    if (LzmaEncode(packed, &packed_size, text, sizeof text, &settings, header, &header_size, 0,
                   NULL, &allocator, &allocator) ||
        LzmaDecode(unpacked, &size, packed, &packed_size, header, header_size, LZMA_FINISH_END,
                   &status, &allocator))
        return 1;
    print_digest("packed", packed, packed_size);
    return memcmp(text, unpacked, sizeof text) != 0;
}

int main(void) {
    for (size_t at = 0; at < sizeof text;) {
        size_t distance = 1 + next_random() % 2000, length = next_random() % 12;
        text[at++] = 'a' + next_random() % 20;
        for (; length && distance <= at && at < sizeof text; length--, at++)
            text[at] = text[at - distance];
    }
    return round_trip(1) || round_trip(9);
}
