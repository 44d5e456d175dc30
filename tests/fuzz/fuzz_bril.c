// The reader of Bril's text.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = trial_begin(bytes, size);
    try_file(&trial, "input.bril");
    trial_end(&trial);
    return 0;
}
