// The reader of x86 with variables.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = trial_begin(bytes, size);
    try_file(&trial, "input.x86");
    trial_end(&trial);
    return 0;
}
