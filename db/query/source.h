// The source behind a trace: its instructions' lines, its registers' variables, its symbols.
#pragma once

#include "db/query/why/chronicle.h"

typedef struct Source {
    VECTOR(SourceRow) lines;
    VECTOR(LocationRow) locations; // by position; the lines are counted from 1, and 0 is none
    VECTOR(VariableRow) variables;
    Keys by_register; // each variable's register, then its index; sorted
    VECTOR(SymbolRow) symbols;
} Source;

// From the trace's database, or that of another run of the same input.
void source_load(Source *source, const Trace *trace, Database *database);
void source_free(Source *source);

// An instruction that a pass made has the line of the one that it was made for. NULL if none.
const SourceRow *source_line_of(const Source *source, uint32_t position);
// For inlined code, the function's own line that calls it; or NULL.
const SourceRow *source_caller_of(const Source *source, uint32_t position);
// "gcd.c:12"
void print_source_place(Text *text, const SourceRow *line);

typedef VECTOR(const char *) VariableNames;

// The variables that a virtual register holds at the step. It has those of what was joined into
// it, or else of what it was made from. `among`, unless NULL, lists the only registers of the input
// that count.
VariableNames variables_held(const Source *source, const Chronicle *chronicle, uint32_t reg,
                             uint32_t step, const Numbers *among);
// Adds, in no order, every step at which those may change or the register moves.
void add_variable_changes(Keys *steps, const Chronicle *chronicle, uint32_t reg,
                          const Numbers *among);
// Adds the first few of its variables, with commas between.
void print_variables(Text *text, const Source *source, const Chronicle *chronicle, uint32_t reg,
                     uint32_t step, const Numbers *among);
// NULL if the name has no other form.
const char *source_demangled(const Source *source, const char *name, size_t length);
