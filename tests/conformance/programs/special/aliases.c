// A main that needs a static function and an alias.
volatile int total;

__attribute__((noinline)) static int hidden(void) {
    return total++;
}

__attribute__((noinline)) int add(int (*get)(void)) {
    return total += get();
}

int other_name(int (*get)(void)) __attribute__((alias("add")));

int main(void) {
    return other_name(hidden) + hidden();
}
