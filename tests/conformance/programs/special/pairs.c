// Register pairs that must wait on the stack, since CLOBBER takes every register.
#include <stdio.h>

#define SOME "x5", "x6", "x7", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18"
#define MORE "x8", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30", "x1"

typedef unsigned __int128 Wide;

#ifdef __aarch64__
#define CLOBBER() __asm__ volatile("" ::: SOME, MORE, "x0", "x2", "x3", "x4", "memory")

static inline Wide change(Wide *cell, Wide old, Wide new) {
    return __sync_val_compare_and_swap(cell, old, new);
}
#else
#define CLOBBER() __asm__ volatile("" ::: SOME, MORE, "x29", "x31", "memory")

// The constraint R asks for a pair, and prints as its even register.
static inline Wide change(Wide *cell, Wide old, Wide new) {
#ifdef PLAIN
    old = old >> 64 << 64 | (unsigned long)(old + 1 + new);
#else
    __asm__ volatile("addi %0, %0, 1" : "+R"(old));
    CLOBBER();
    __asm__ volatile("add %0, %0, %1" : "+R"(old) : "R"(new));
#endif
    return *cell = old;
}
#endif

__attribute__((noinline)) static Wide churn(Wide *cell, Wide seen, int turns) {
    for (int turn = 0; turn < turns; turn++) {
        seen = change(cell, seen, seen * 0x9e3779b97f4a7c15 + (Wide)turn);
        CLOBBER();
        if (turn & 1)
            seen = change(cell, seen, ~seen);
        CLOBBER();
    }
    return seen;
}

int main(int count, char **arguments) {
    (void)arguments;
    static Wide cell = (Wide)0x0123456789abcdef << 64 | 0xfedcba9876543210;
    for (int turns = count; turns < 8; turns++) {
        Wide seen = churn(&cell, cell, turns);
        printf("%lx %lx %lx %lx\n", (unsigned long)(seen >> 64), (unsigned long)seen,
               (unsigned long)(cell >> 64), (unsigned long)cell);
    }
    return 0;
}
