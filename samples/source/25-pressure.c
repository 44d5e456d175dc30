// Too many values (x86-64)
// More values live across the call than there are preserved registers, so the allocator must
// evict, split and spill. The loop's values weigh most.
// target: x86_64

void report(long total);

long pressure(const long *terms, long count) {
    long a = terms[0], b = terms[1], c = terms[2], d = terms[3], e = terms[4], total = 0;
#pragma clang loop unroll(disable) vectorize(disable)
    for (long x = 0; x < count; x++) {
        total += (((a * x + b) * x + c) * x + d) ^ e;
        if (__builtin_expect(total > 1000000, 0))
            report(total);
    }
    return total + a + e;
}
