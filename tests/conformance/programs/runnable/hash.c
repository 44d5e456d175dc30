// Hashes inputs of many lengths with each of xxHash's functions, at once and in pieces.
#define XXH_STATIC_LINKING_ONLY
#define XXH_IMPLEMENTATION
#include "digest.h"

#include <xxhash.h>

static unsigned char input[1 << 15];
static uint64_t sums[10];

static void hash_at_once(size_t length, uint64_t seed) {
    XXH128_hash_t plain = XXH3_128bits(input, length);
    XXH128_hash_t seeded = XXH3_128bits_withSeed(input, length, seed);
    sums[0] += XXH32(input + 1, length, (uint32_t)seed);
    sums[1] += XXH64(input + 3, length, seed);
    sums[2] += XXH3_64bits(input, length) ^ XXH3_64bits_withSeed(input, length, seed);
    sums[3] += XXH3_64bits_withSecret(input, length, input + 999, 200);
    sums[4] += plain.low64 ^ seeded.high64;
    sums[5] += plain.high64 ^ seeded.low64;
}

static void hash_in_pieces(size_t piece, uint64_t seed) {
    static XXH32_state_t small;
    static XXH64_state_t large;
    static XXH3_state_t newest;
    XXH32_reset(&small, (uint32_t)seed);
    XXH64_reset(&large, seed);
    XXH3_64bits_reset_withSeed(&newest, seed);
    for (size_t at = 0; at + piece <= sizeof input; at += piece) {
        XXH32_update(&small, input + at, piece);
        XXH64_update(&large, input + at, piece);
        XXH3_64bits_update(&newest, input + at, piece);
    }
    sums[6] += XXH32_digest(&small);
    sums[7] += XXH64_digest(&large);
    sums[8] += XXH3_64bits_digest(&newest);
    sums[9] += XXH3_128bits_digest(&newest).high64;
}

int main(void) {
    for (size_t index = 0; index < sizeof input; index++)
        input[index] = (unsigned char)next_random();
    for (size_t length = 0; length < 20000; length += 1 + length / 200)
        hash_at_once(length, next_random());
    for (size_t piece = 5; piece < 3000; piece += piece / 3)
        hash_in_pieces(piece, next_random());
    for (int index = 0; index < 10; index++)
        printf("%016llx\n", (unsigned long long)sums[index]);
    return 0;
}
