// Each function draws some form of MIR out of llc. The last few need a real machine's features.
void sink(int);
int source(int);

int loop(const int *values, int count, int limit) {
    int previous = 0, current = 1;
    for (int index = 0; index < count && current < limit; index++) {
        int next = previous + current * values[index];
        previous = current;
        current = next > 99 ? index : next;
    }
    return previous;
}

long long wide(long long left, long long right, int count) {
    while (count--)
        left = (left ^ right) + (left >> 3);
    return left;
}

float real(float *values, int count) {
    float total = 1.5F;
    while (count--)
        total = total * values[count] + 0.25F;
    return total;
}

#ifndef __AMDGCN__
int table(int key, int value) {
    switch (key) {
    case 0:
        value = source(value);
        // fall through
    case 1:
        sink(value);
        // fall through
    case 2:
        value ^= source(3);
        // fall through
    case 3:
        sink(value + 1);
        break;
    case 4:
        return source(9);
    case 5:
        sink(7);
    }
    return value;
}

int stack(int count, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, count);
    volatile char *bytes = __builtin_alloca(count);
    bytes[0] = (char)__builtin_va_arg(arguments, int);
    __builtin_va_end(arguments);
    return source(bytes[count - 1]);
}

int assembly(int value, int other) {
    int scratch;
    __asm__ volatile("/* a; b, \"c\" */" : "+r"(value), "=&r"(scratch) : "r"(other) : "memory");
    return value + scratch + other;
}
#endif

#if (defined __x86_64__ || defined __aarch64__ || defined __riscv) && !defined PLAIN
int computed(const unsigned char *code, int value) {
    static void *const labels[] = {&&add, &&twice, &&done};
    goto *labels[*code++];
add:
    value += 3;
    goto *labels[*code++];
twice:
    value *= 2;
    goto *labels[*code++];
done:
    return value;
}

int assembly_jump(int value) {
    __asm__ goto("" : : "r"(value) : : out);
    value = source(value);
out:
    return value + 1;
}
#endif
