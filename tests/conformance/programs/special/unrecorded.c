// Each macro chooses a function whose MIR lacks something that llc needs.
int printf(const char *, ...);
volatile int count = 40;

__attribute__((noinline)) void use(void *pointer) {
    __asm__ volatile("" ::"r"(pointer) : "memory");
}

// With these the frame needs a base pointer.
#define LOCALS                                                                                     \
    _Alignas(64) long aligned[8] = {value};                                                        \
    char variable[count];                                                                          \
    use(aligned);                                                                                  \
    use(variable)

#if CLOBBERED_BASE
long f(long value) {
    LOCALS;
    __asm__ volatile("xor %%ebx, %%ebx" ::: "rbx");
    return aligned[0];
}
#elif JUMP_WITH_BASE
void *buffer[5];

long f(long value) {
    LOCALS;
    return __builtin_setjmp(buffer) ? aligned[0] : 0;
}
#elif CALL_LOSES_BASE
__attribute__((preserve_none)) void g(void);

long f(long value) {
    LOCALS;
    g();
    return aligned[0];
}
#elif TABLE_AND_ASSEMBLY
#define CASE(n)                                                                                    \
    case n:                                                                                        \
        count = count * (n + 2) + count / (n + 3);                                                 \
        break;
#define CASES(n) CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 3) CASE(n + 4) CASE(n + 5)

__attribute__((noinline)) long f(long value) {
    switch (value) { CASES(0) CASES(6) CASES(12) }
    __asm__ volatile("nop");
    return count;
}

int main(void) {
    printf("%ld\n", f(count / 10));
}
#endif
