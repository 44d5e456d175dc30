// Outputs of asm goto that must be spilled, on the way through and at each label.
int printf(const char *, ...);

#if __x86_64__
#define REAL "x"
#define SET(out, in) "mov %[" #in "], %[" #out "]\n"
#define SET_REAL(out, in) "movq %[" #in "], %[" #out "]\n"
#define IF_ZERO(in, label) "test %[" #in "], %[" #in "]\n jz %l[" #label "]\n"
#define SAVED "rbx", "r12", "r13", "r14", "r15"
#elif __aarch64__
#define REAL "w"
#define SET(out, in) "mov %[" #out "], %[" #in "]\n"
#define SET_REAL(out, in) "fmov %d[" #out "], %[" #in "]\n"
#define IF_ZERO(in, label) "cbz %[" #in "], %l[" #label "]\n"
#define SAVED                                                                                      \
    "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "d8", "d9", "d10",       \
        "d11", "d12", "d13", "d14", "d15"
#else
#define REAL "f"
#define SET(out, in) "mv %[" #out "], %[" #in "]\n"
#define SET_REAL(out, in) "fmv.d.x %[" #out "], %[" #in "]\n"
#define IF_ZERO(in, label) "beqz %[" #in "], %l[" #label "]\n"
#define SAVED                                                                                      \
    "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "fs0", "fs1", "fs2",       \
        "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11"
#endif

static volatile long calls;

__attribute__((noinline)) static void call(void) {
    calls++;
}

// After this, no register holds what it did.
#define SCRAMBLE()                                                                                 \
    do {                                                                                           \
        call();                                                                                    \
        __asm__ volatile("" ::: SAVED);                                                            \
    } while (0)

__attribute__((noinline)) double real(long bits, long go) {
    double a;
    __asm__ goto(SET_REAL(a, bits) IF_ZERO(go, out)
                 : [a] "=" REAL(a)
                 : [bits] "r"(bits), [go] "r"(go)::out);
    SCRAMBLE();
    return a;
out:
    SCRAMBLE();
    return a + 1;
}

__attribute__((noinline)) long two_labels(long x, long y) {
    long a, b;
    __asm__ goto(SET(a, x) SET(b, y) IF_ZERO(x, first) IF_ZERO(y, second)
                 : [a] "=&r"(a), [b] "=&r"(b)
                 : [x] "r"(x), [y] "r"(y)::first, second);
    SCRAMBLE();
    return a * 3 + b;
first:
    SCRAMBLE();
    return b * 5 + y;
second:
    SCRAMBLE();
    return a * 7 + x;
}

__attribute__((noinline)) long shared_label(long x, long y) {
    long a;
    __asm__ goto(SET(a, y) IF_ZERO(x, out) : [a] "=&r"(a) : [x] "r"(x), [y] "r"(y)::out);
    SCRAMBLE();
    x += a;
    __asm__ goto(SET(a, x) IF_ZERO(y, out) : [a] "=&r"(a) : [x] "r"(x), [y] "r"(y)::out);
    SCRAMBLE();
    a *= 11;
out:
    SCRAMBLE();
    return a;
}

__attribute__((noinline)) long tied_in_loop(long n) {
    long a = 1, sum = 0;
again:
    SCRAMBLE();
    sum = sum * 3 + a++;
    if (--n < 0)
        return sum;
    __asm__ goto(IF_ZERO(odd, again) SET(a, n) : [a] "+r"(a) : [odd] "r"(n & 1), [n] "r"(n)::again);
    SCRAMBLE();
    sum += a;
    goto again;
}

int main(void) {
    for (long x = 0; x < 3; x++)
        for (long y = 0; y < 3; y++)
            printf("%g %ld %ld %ld\n", real(0x4045000000000000 + (x << 48), y),
                   two_labels(x * 4, y * 9), shared_label(x * 4, y * 9), tied_in_loop(x * 3 + y));
}
