// On ARM each of these needs something that MIR lacks. A macro chooses one.
#include <stdarg.h>

#if VARIABLE
int f(int count, ...) {
    va_list arguments;
    va_start(arguments, count);
    return va_arg(arguments, int);
}
#elif BY_VALUE
typedef struct Large {
    int items[40];
} Large;

int f(int index, Large large) {
    return large.items[index];
}
#else
extern _Thread_local int counter;

int f(void) {
    return counter;
}
#endif
