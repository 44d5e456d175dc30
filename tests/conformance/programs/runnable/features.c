// One small function for each thing that asks something special of an allocator.
#include "digest.h"

#include <alloca.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#ifdef __aarch64__
#include <arm_neon.h>
#endif

// Weak, so that the compiler can neither inline it nor assume what it leaves alone.
#define FEATURE __attribute__((weak, noinline))
#define EIGHT(each, prefix)                                                                        \
    each(prefix##0) each(prefix##1) each(prefix##2) each(prefix##3) each(prefix##4)                \
        each(prefix##5) each(prefix##6) each(prefix##7)
// More values than any of the targets has registers. The numbers are octal.
#define FORTY(each) EIGHT(each, 00) EIGHT(each, 01) EIGHT(each, 02) EIGHT(each, 03) EIGHT(each, 04)

typedef float Floats __attribute__((vector_size(16)));
typedef uint32_t Words __attribute__((vector_size(32)));
typedef struct Large {
    long items[5];
} Large;

static long numbers[64];
static jmp_buf landing;

// Overwrites the registers that a call may, so that a value left in one is lost for certain.
FEATURE long disturb(long number) {
    char text[64];
    return number * 3 + snprintf(text, sizeof text, "%g %ld", sin((double)number), number);
}

FEATURE long integer_pressure(int rounds) {
#define LOAD(n) long v##n = numbers[n];
#define MIX(n) last = v##n += (last ^ n) + (n % 13 ? (uint8_t)last : disturb(last & 0xffff));
#define SUM(n) last = (last >> 3) ^ v##n;
    long last = 1;
    FORTY(LOAD)
    while (rounds--) {
        FORTY(MIX)
        last &= 0xffffff;
    }
    FORTY(SUM)
    return last;
}

FEATURE double real_pressure(int rounds) {
#define LOAD_REAL(n) double v##n = numbers[n] / 7.0;
#define MIX_REAL(n) last = v##n = v##n * 0.5 + (n % 17 ? (float)last / 3 : disturb(n));
#define SUM_REAL(n) last = last < v##n ? last + v##n : fabs(last - 1.25 * v##n);
    double last = 1;
    FORTY(LOAD_REAL)
    while (rounds--) {
        FORTY(MIX_REAL)
    }
    FORTY(SUM_REAL)
    return last;
}

FEATURE void vectors(int rounds) {
#define LOAD_WORDS(n) Words v##n = words * (uint32_t)numbers[n];
#define MIX_WORDS(n) words = v##n += __builtin_shufflevector(words, v##n, 1, 8, 3, 2, 15, 4, 7, 6);
    Words words = {1, 2, 3, 4, 5, 6, 7, 8};
    Floats floats = {0.5f, 1.5f, -2, 9};
    EIGHT(LOAD_WORDS, 0) EIGHT(LOAD_WORDS, 01) while (rounds--) {
        EIGHT(MIX_WORDS, 0)
        floats = floats * 0.75f + (float)disturb(words[3] >> 20);
        floats[rounds & 3] -= floats[1];
        EIGHT(MIX_WORDS, 01)
    }
    print_digest("words", &words, sizeof words);
    print_digest("floats", &floats, sizeof floats);
}

#ifdef __aarch64__
FEATURE void tuples(uint8_t *bytes, int rounds) {
    uint8x16x4_t table = vld4q_u8(bytes);
    uint8x16x3_t pixels = vld3q_u8(bytes + 64);
    uint8x8x2_t pair = vld2_u8(bytes + 128);
    while (rounds--) {
        uint8x16_t first = pixels.val[0];
        pixels.val[0] = vqtbl4q_u8(table, vshrq_n_u8(pixels.val[2], 2));
        pixels.val[2] = vaddq_u8(pixels.val[1], vcombine_u8(pair.val[1], pair.val[0]));
        pixels.val[1] = first;
        table.val[2] = veorq_u8(table.val[3], first);
        pair = vld2_lane_u8(bytes + (disturb(rounds) & 63), pair, 3);
        pixels = vld3q_lane_u8(bytes + rounds, pixels, 7);
        vst3q_u8(bytes + 64, pixels);
    }
    vst4q_u8(bytes, table);
    vst2_u8(bytes + 128, pair);
}
#endif

// On ARM, MIR cannot record where these two save their arguments.
#ifndef __arm__
FEATURE double variable_arguments(const char *kinds, ...) {
    va_list arguments;
    va_start(arguments, kinds);
    double sum = 0;
    for (; *kinds; kinds++)
        sum = sum * 1.5 + (*kinds == 'd' ? va_arg(arguments, double) : va_arg(arguments, long));
    va_end(arguments);
    return sum;
}

FEATURE Large stack_arguments(long a, int b, short c, char d, long e, long f, long g, long h, int i,
                              Large large, float j, long k) {
    for (int index = 0; index < 5; index++)
        large.items[index] += disturb(a + index) * b - c * d + (e ^ f) + g * h + i * (long)j + k;
    return large;
}
#endif

FEATURE long fill(long *items, int count) {
    for (int index = 0; index < count; index++)
        items[index] = numbers[index % 64] + index;
    return (uintptr_t)items % _Alignof(max_align_t);
}

FEATURE long sized_at_run_time(int count) {
    long *items = alloca(count * sizeof *items), sum = fill(items, count);
    for (int size = 1; size < count; size += 5) {
        long more[size];
        fill(more, size);
        sum += more[size / 2] * items[size] + integer_pressure(1);
    }
    return sum;
}

// With both, the frame needs a base pointer as well as a frame pointer.
FEATURE long over_aligned(int count) {
    _Alignas(128) long aligned[16];
    long *items = alloca(count * sizeof *items), last = fill(aligned, 16) + fill(items, count);
    FORTY(LOAD)
    while (count--) {
        FORTY(MIX)
        last = (last + aligned[count % 16] + items[count]) & 0xffffff;
    }
    FORTY(SUM)
    return last;
}

#if defined __x86_64__ || defined __i386__
#define ADD_TO "add %1, %0"
#define SUM_OF_THREE "mov %1, %0; add %2, %0; add %3, %0"
#define JUMP_IF_ZERO "test %0, %0; jz %l1"
#define CLOBBER "xor %%ebx, %%ebx; xor %%ecx, %%ecx" :: : "ebx", "ecx", "cc"
#elif defined __aarch64__
#define ADD_TO "add %0, %0, %1"
#define SUM_OF_THREE "mov %0, %1; add %0, %0, %2; add %0, %0, %3"
#define JUMP_IF_ZERO "cbz %0, %l1"
#define CLOBBER "mov x20, 0; mov x9, 0" :: : "x20", "x9"
#elif defined __arm__
#define ADD_TO "adds %0, %0, %1"
#define SUM_OF_THREE "movs %0, %1; adds %0, %0, %2; adds %0, %0, %3"
#define JUMP_IF_ZERO "cmp %0, #0; bne 1f; b %l1; 1:"
#define CLOBBER "movs r4, #0; movs r2, #0" :: : "r4", "r2", "cc"
#else
#define ADD_TO "add %0, %0, %1"
#define SUM_OF_THREE "mv %0, %1; add %0, %0, %2; add %0, %0, %3"
#define JUMP_IF_ZERO "beqz %0, %l1"
#define CLOBBER "li s2, 0; li a3, 0" :: : "s2", "a3"
#endif

FEATURE long assembly(long a, long b, long c) {
    for (int round = 0; round < 9; round++) {
        long before = a, sum;
        __asm__(ADD_TO : "+r"(a) : "r"(b) : "cc");
        __asm__(SUM_OF_THREE : "=&r"(sum) : "r"(a * 3), "r"(before), "r"(c) : "cc");
        __asm__ volatile(CLOBBER);
        c = b + 1;
        __asm__ goto(JUMP_IF_ZERO : : "r"(sum & 2) : "cc" : even);
        c = disturb(sum) - before;
        b ^= sum;
    even:
        b += c;
    }
    return a ^ b ^ c;
}

// Older versions of LLVM give these instructions other operands.
FEATURE long bit_scans(const unsigned long *words, unsigned word) {
    return __builtin_clzl(words[1]) * 100 + __builtin_ctzl(words[2]) + __builtin_clz(word) * word;
}

FEATURE long computed_goto(const char *code, long a, long b) {
    static void *const labels[] = {&&add, &&swap, &&call, &&stop};
    long held = a * b;
    goto *labels[*code++ - '0'];
add:
    a += b;
    goto *labels[*code++ - '0'];
swap:
    held = a, a = b, b = held;
    goto *labels[*code++ - '0'];
call:
    b = disturb(a - held);
    goto *labels[*code++ - '0'];
stop:
    return a * 1000 + b - held;
}

FEATURE void leap(long number) {
    longjmp(landing, 1 + (number & 1));
}

// The values that outlive setjmp must not share their slots with those that die before longjmp.
FEATURE long returns_twice(long a, long b) {
    long c = disturb(a), d = disturb(b), last = 1;
    if (setjmp(landing))
        return a + b * 3 + c * 5 + d * 7;
    FORTY(LOAD)
    FORTY(MIX)
    FORTY(SUM)
    leap(last);
    return 0;
}

FEATURE long switch_table(long a, long b) {
    for (int index = 0; index < 64; index++) {
        switch (numbers[index] % 8) {
        case 0:
            a += b;
            break;
        case 1:
            b = a / (index + 1);
            // fall through
        case 2:
            a ^= b << (index & 7);
            break;
        case 3:
            b = disturb(a & 0xfff);
            continue;
        case 4:
            a = (uint8_t)(a >> 8) + (int16_t)b;
            break;
        case 6:
            b %= (uint8_t)a / (uint8_t)(index | 1) + 1;
        }
        b++;
    }
    return a - b;
}

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 Wide;
#else
typedef uint64_t Wide;
#endif

FEATURE Wide wide_integers(Wide a, Wide b) {
    for (int index = 1; index < 100; index += 7) {
        a = a * b + (a >> index % (8 * sizeof a)) + numbers[index % 64];
        b = (b << (index & 63)) - a / (b | 1) + (a < b);
    }
    return a ^ b;
}

int main(void) {
    for (int index = 0; index < 64; index++)
        numbers[index] = next_random();
    long a = numbers[0], b = numbers[1];
    printf("pressure: %ld %a\n", integer_pressure(5), real_pressure(5));
    vectors(6);
#ifdef __aarch64__
    uint8_t bytes[160];
    memcpy(bytes, numbers, sizeof bytes);
    tuples(bytes, 9);
    print_digest("tuples", bytes, sizeof bytes);
#endif
#ifndef __arm__
    printf("variable arguments: %a\n",
           variable_arguments("dldldldldldldldldld", 1.0, a, 2.0, b, 3.0, 4L, 5.0, 6L, 7.0, a, 8.0,
                              b, 9.0, 10L, 11.0, 12L, 13.0, a, 14.0));
    Large large = stack_arguments(a, 2, -3, 4, b, 6, 7, 8, 9, (Large){{a, b, 3, 4, 5}}, 10.5f, 11);
    print_digest("stack arguments", &large, sizeof large);
#endif
    printf("frames: %ld %ld\n", sized_at_run_time(23), over_aligned(4));
    printf("assembly: %ld\n", assembly(a, b, 5));
    printf("bit scans: %ld\n", bit_scans((unsigned long *)numbers, (unsigned)a));
    printf("jumps: %ld %ld %ld\n", computed_goto("0102110203", a, b), returns_twice(a, b),
           switch_table(a, b));
    Wide wide = wide_integers(a, b);
    print_digest("wide", &wide, sizeof wide);
    return 0;
}
