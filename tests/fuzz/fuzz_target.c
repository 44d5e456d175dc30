// The reader of target descriptions. An input is a description and then, from a line "---", MIR to
// allocate for it.
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Trial trial = trial_begin(bytes, size);
    char *description = memory_string(text_string(&trial.text));
    char *mir = strstr(description, "\n---");
    text_truncate(&trial.text, 0);
    if (mir) {
        text_add(&trial.text, ++mir);
        *mir = '\0';
    }
    trial.options.input = (InputOptions){.target = "input.target", .description = description};
    trial.trusts_target = false;
    try_file(&trial, "input.mir");
    free(description);
    trial_end(&trial);
    return 0;
}
