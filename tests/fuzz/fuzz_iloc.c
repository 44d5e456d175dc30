// The reader of ILOC.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = trial_begin(bytes, size);
    try_file(&trial, "input.iloc");
    trial_end(&trial);
    return 0;
}
