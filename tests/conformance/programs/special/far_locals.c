// Locals so far from both ends of the frame that llc reaches them through one base register.
int printf(const char *, ...);

__attribute__((noinline)) void use(void *pointer) {
    __asm__ volatile("" ::"r"(pointer) : "memory");
}

__attribute__((noinline)) void show(volatile int *a, volatile long *b, volatile int *c,
                                    volatile long *d) {
    printf("%d %ld %d %ld\n", *a, *b, *c, *d);
}

__attribute__((noinline)) long f(long x) {
    char above[70004];
    volatile int a = 5;
    volatile long b = x;
    volatile int c = 7;
    volatile long d = 9;
    char below[70000];
    use(below);
    use(above);
    show(&a, &b, &c, &d);
    return a + b + c + d + x;
}

int main(void) {
    printf("%ld\n", f(10));
}
