// The reader of --baseline.
#include "engine/base/file.h"
#include "engine/driver/figures.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    OWNED Text text = {0};
    SCRATCH Arena arena = {0};
    ModuleFunctions functions = {0};
    Error error;
    text_add_bytes(&text, (const char *)bytes, size);
    if (text_normalise(&text, "old.jsonl", &error) &&
        figures_parse(&functions, &arena, "old.jsonl", text_string(&text), &error) &&
        figures_compare(&functions, &functions, &arena).count)
        trial_fault("a baseline differs from itself");
    return 0;
}
