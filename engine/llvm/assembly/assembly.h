// The assembly that clang and llc print, for any target. Their comments tell where a function and
// each of its blocks begin, and `.loc` tells the source line.
//
//   read.c    one function's lines
//   pair.c    which machine instruction each line was printed for
#pragma once

#include "engine/formats/mir/mir.h"

#define NO_BLOCK_NUMBER UINT32_MAX

// An instruction or a label. Other directives, and labels for debug information, are left out.
typedef struct AssemblyLine {
    const char *text, *comment; // with single spaces; the comment without its mark
    bool is_label;
    uint32_t block; // LLVM's number for the one that it is in
    const char *file;
    uint32_t line, column; // the line is 0 if it has none
    const char *quoted;    // the text of that line, where a trace has supplied it
    uint32_t entry;        // the id of the instruction that it was printed for, or 0
} AssemblyLine;

typedef VECTOR(AssemblyLine) AssemblyLines;

// The next function's name from `*assembly` on, which it moves; no start if there is none.
Span assembly_next_function(const char **assembly);
// All that is printed for the function; no start if it is not there.
Span assembly_of_function(const char *assembly, const char *name);
// Adds nothing if the function is not there. The strings go in the arena.
void assembly_read(AssemblyLines *lines, Arena *arena, const char *assembly, const char *name);

typedef struct PrintedInstruction {
    uint32_t entry;
    const char *opcode, *text;
    uint32_t line; // in the source, or 0
} PrintedInstruction;

// Sets the entry of each line of one block, from that block's instructions as LLVM last had them.
void assembly_pair(AssemblyLine *lines, uint32_t line_count, const PrintedInstruction *instructions,
                   uint32_t count);
