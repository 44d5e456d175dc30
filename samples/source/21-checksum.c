// Checksum: tied operands (x86-64)
// Most x86 arithmetic overwrites one of its inputs. See two-address lowering choose between a
// copy, swapping the inputs and an LEA, and an early-clobber output of inline assembly.
// target: x86_64

unsigned checksum(const unsigned char *bytes, unsigned long count, unsigned seed) {
    unsigned low = seed, high = 0, mixed;
#pragma clang loop unroll(disable) vectorize(disable)
    for (unsigned long at = 0; at < count; at++) {
        low += bytes[at];
        high = (low ^ high) + (high >> 3);
    }
    __asm__("movl %2, %0; roll $7, %0; xorl %0, %1" : "=&r"(mixed), "+r"(high) : "r"(low) : "cc");
    return (mixed + seed) * (high + 4) - low;
}
