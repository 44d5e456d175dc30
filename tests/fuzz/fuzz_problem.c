// The readers of problems without code. The first byte picks one.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const names[] = {"input.graph", "input.intervals", "input.col", "input.dot"};
    if (!size)
        return 0;
    Trial trial = trial_begin(bytes + 1, size - 1);
    try_file(&trial, names[bytes[0] % COUNT_OF(names)]);
    trial_end(&trial);
    return 0;
}
