// Values that live into landing pads, in registers and on the stack. It needs no headers.
long risky(long);
double risky_real(double);
void note(long);

struct Guard {
    long value;
    ~Guard() {
        note(value);
    }
};

long retry(const long *terms, int count) {
    long a = terms[0], b = terms[1], c = terms[2], d = terms[3], e = terms[4], f = terms[5];
    long g = terms[6], h = terms[7], i = terms[8], j = terms[9], k = terms[10], l = terms[11];
    double real = 1;
    while (count--) {
        try {
            Guard outer{a ^ l};
            a += risky(b) * c;
            b = risky(a - d) + e;
            Guard inner{b * k};
            real += risky_real(real * f);
            l = k, k = j, j = i, i = h, h = g;
            g = risky(l);
        } catch (long thrown) {
            c += thrown * a;
            d ^= risky(h + b);
        } catch (...) {
            e -= g + i;
            f *= j;
        }
    }
    return a + b + c + d + e + f + g + h + i + j + k + l + static_cast<long>(real);
}
