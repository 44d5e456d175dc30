// What --emit prints for a function.
#pragma once

#include "engine/formats/module.h"

typedef struct Emitter {
    const char *name;
    const char *usual_stop; // where the default pipeline ends for it; NULL for its own end
    bool for_compiler;      // a program will take it as finished, so no pass may be left out
    bool for_assembler;     // llc is to make assembly of all that it gives
    // `index` is the function's in the module; `first` is true for the first one printed.
    bool (*emit)(Text *text, const Module *module, uint32_t index, Function *function, bool first,
                 Error *error);
} Emitter;

// A line of --emit stats. `file` is NULL outside a project.
void emit_figures(Text *text, const char *function, const char *file,
                  const FunctionFigures *figures);

// NULL past the last.
const Emitter *emitter_at(uint32_t index);

// In quotes, with what JSON must escape.
void emit_json_string(Text *text, const char *string);
