// Nine values are live across a call that preserves six registers.
void report(long);

long evictions(const long *terms, long count) {
    long a = terms[0], b = terms[1], c = terms[2], d = terms[3], e = terms[4], g = terms[5],
         sum = 0;
    for (long x = 0; x < count; x++) {
        sum += (((a * x + b) * x + c) * x + d) ^ e;
        report(sum);
        sum ^= g;
    }
    return sum + a + e;
}
