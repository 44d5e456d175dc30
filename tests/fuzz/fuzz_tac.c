// The reader of textbook code.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = trial_begin(bytes, size);
    try_file(&trial, "input.tac");
    trial_end(&trial);
    return 0;
}
