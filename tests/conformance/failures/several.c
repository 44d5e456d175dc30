/* LLVM fails on every function whose name begins with bad, and on no other. */
#if defined __x86_64__
#define MOST "rax", "rbx", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"
#elif defined __aarch64__
#define MOST                                                                                       \
    "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",       \
        "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", \
        "x28", "x30"
#else
#define MOST "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r12", "lr"
#endif

int first(int a) {
    __asm__ volatile("nop" : : "r"(a));
    return a + 1;
}

void bad_registers(long a, long b, long c) {
    __asm__ volatile("nop" : : "r"(a));
    __asm__ volatile("/* this one */" : : "r"(a), "r"(b), "r"(c) : MOST);
    __asm__ volatile("nop" : : "r"(b));
}

int middle(int a) {
    __asm__ volatile("nop" : : "r"(a));
    return a * 3;
}

void bad_mnemonic(void) {
    __asm__ volatile("nop");
    __asm__ volatile("frob /* this one */");
}

int last(int a) {
    return a * 5;
}
