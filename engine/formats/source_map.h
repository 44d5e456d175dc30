// What debug information says of a function's input: the source line of each instruction, and the
// variable that each virtual register holds.
#pragma once

#include "engine/formats/module.h"

typedef struct SourceLine {
    const char *file;
    uint32_t number;
    const char *text; // NULL if the file could not be read, or has changed
} SourceLine;

// The lines are counted from 1 in SourceMap.lines.
typedef struct SourcePlace {
    uint32_t entry, line;
    uint32_t caller; // for inlined code, the function's own line that calls it; or 0
} SourcePlace;

typedef struct SourceVariable {
    Register reg;
    const char *name;
} SourceVariable;

// A zeroed one is empty.
typedef struct SourceMap {
    VECTOR(SourceLine) lines;
    VECTOR(SourcePlace) places;
    VECTOR(SourceVariable) variables;
    // The function's own and those it refers to, if they were demangled.
    VECTOR(MangledName) symbols;
    NameTable line_numbers; // by "number file"
    Numbers placed;         // by entry: 1 + its index in `places`, or 0
    const Module *module;
    Arena arena;
} SourceMap;

// The function must be as it was read. The map must not outlive the module. What cannot be
// understood is left out, so this never fails. Replaying a log then adds what later dumps say.
void source_map_read(SourceMap *map, const Module *module, uint32_t index, Function *function);
// Fills in the text of the lines.
void source_map_quote(SourceMap *map);
void source_map_free(SourceMap *map);

// A file that debug information names. A zeroed one is empty.
typedef struct SourceText {
    Text text;
    Numbers starts; // of its lines
} SourceText;

// It stays empty if the file cannot be read, or may have changed since the module was compiled.
void source_text_read(SourceText *source, const Module *module, const char *path);
// The text from that line on, counting from 1; NULL if there is none.
const char *source_text_line(const SourceText *source, uint32_t number);
void source_text_free(SourceText *source);
