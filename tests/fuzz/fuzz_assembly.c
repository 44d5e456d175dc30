// The reader of assembly, which inline assembly can fill with any text, and the pairing of lines.
#include "engine/llvm/assembly/assembly.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    OWNED Text text = {0};
    OWNED AssemblyLines lines = {0};
    OWNED VECTOR(PrintedInstruction) instructions = {0};
    SCRATCH Arena arena = {0};
    text_add_bytes(&text, (const char *)bytes, size);
    assembly_read(&lines, &arena, text_string(&text), "f");
    vector_each (const AssemblyLine, line, &lines)
        if (strlen(line->text) % 5)
            vector_push(&instructions, (PrintedInstruction){instructions.count + 1, line->comment,
                                                            line->text, line->line});
    assembly_pair(lines.items, lines.count, instructions.items, instructions.count);
    uint32_t last = 0;
    vector_each (const AssemblyLine, line, &lines) {
        if (line->entry && line->entry < last)
            trial_fault("the lines are paired out of order");
        last = MAXIMUM(last, line->entry);
    }
    return 0;
}
