// Random programs that are busy with memory, and the means to read and run them.
#pragma once

#include "engine/check/interpreter/interpreter.h"
#include "engine/formats/module.h"

typedef struct MemoryProgram {
    uint32_t seed;
    bool bril;
    Text source;
    Module *module;
    VECTOR(Function *) functions;
} MemoryProgram;

// Every fourth is Bril. The rest are random_program()'s, with loads, stores, steps of two
// pointers and more back edges strewn through them.
MemoryProgram memory_program(uint32_t seed);
// Reads its functions afresh.
void memory_program_read(MemoryProgram *program, uint32_t register_count);
void memory_program_free(MemoryProgram *program);

// Returns whether it ran to its end. What it prints is added to `output`, if that is not NULL.
// Only the execution's `touch` and `context` need be set.
bool memory_program_run(MemoryProgram *program, Execution execution, Text *output);
