// More long doubles than x87 has registers, live across calls, loops and conversions.
#include <stdio.h>

__attribute__((noinline)) static long double twist(long double a, long double b) {
    return a > b ? a * 0.75L - b : b / 3 + a;
}

__attribute__((noinline)) static long double mix(float narrow, double wide, long turns) {
    long double a = narrow, b = wide, c = turns, d = 1, e = 0, f = 2.5L, g = -3, h = 7, i = 0.1L;
    for (long turn = 0; turn < turns; turn++) {
        a = b * 0.5L + c, b = c - d / 7, c = d + e * i, d = e - f, e = f / 3 + g;
        if (turn & 1)
            f = twist(g, h) + (float)a;
        g = h < i ? (double)b : (long)c % 5;
        h = i - a / 9, i = -i;
    }
    return a + b + c + d + e + f + g + h + i;
}

int main(int count, char **arguments) {
    (void)arguments;
    for (long turns = count; turns < 12; turns++)
        printf("%La\n", mix(1.5f * turns, 0.1 * count, turns));
    return 0;
}
