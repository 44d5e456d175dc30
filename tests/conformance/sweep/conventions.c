// What makes a back end depart from its usual frame, calling convention or set of registers.
#include <stdarg.h>

long plain(long), many(long, long, long, long, long, long, long, long, long, long);
double real(double);
void use(void *);
__attribute__((preserve_most)) long most(long);
__attribute__((preserve_all)) long all(long);
__attribute__((returns_twice)) int twice(void *);
// LLVM 14 truly miscompiles such a function: it restores the register that has the result.
#if __clang_major__ > 14
__attribute__((preserve_all)) long across_all(const long *);
#endif
_Thread_local long local;
void *jump_buffer[5];

#define ACROSS(name, callee)                                                                       \
    long name(const long *p) {                                                                     \
        long a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6], h = p[7];       \
        long i = p[8], j = p[9], k = p[10], l = p[11], m = p[12], n = callee(a);                   \
        return many(a ^ n, b * l, c ^ m, d, e, f, g, h * k, i, j) + local;                         \
    }
ACROSS(across_plain, plain)
ACROSS(across_most, most)
ACROSS(across_all, all)

long dynamic(long size, long (*callee)(long)) {
    _Alignas(64) char fixed[70000];
    char varying[size];
    use(fixed + 66000);
    use(varying);
    return twice(fixed) ? callee(size) : fixed[69000] + size;
}

double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    double total = 0;
    while (count--)
        total += real(va_arg(list, double)) * (double)va_arg(list, long double);
    va_end(list);
    return total;
}

long choose(long which, long value, _Atomic long *shared, _Atomic char *byte) {
    switch (which) {
    case 0:
        return __c11_atomic_fetch_add(shared, value, 5);
    case 1:
        return __c11_atomic_compare_exchange_strong(shared, &value, 3, 5, 5) ? value : which;
    case 2:
        return __c11_atomic_fetch_nand(byte, (char)value, 5);
    case 3:
        __asm__ goto("" : "+r"(value) : : : failed);
        return value / 7;
    case 4:
        return (long)((unsigned __int128)value * 0x123456789abcdef >> (value & 127));
    case 5:
        return plain(value % which);
    }
failed:
    return value < 0 ? (long)__builtin_return_address(0) : (long)__builtin_frame_address(0);
}
