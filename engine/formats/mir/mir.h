// LLVM's machine IR, as llc 14 to 22 write it and as people do.
//
//   index.c        finds the functions in the YAML stream
//   definitions.c  what the IR says of each
//   abridged.c     spares libyaml most of the text
//   machine.c      the target, and the flags that llc would be given
//   function.c     one function's YAML: registers, stack, jump tables, what is reserved
//   body.c         its blocks and edges
//   lines.c        its statements and comments
//   instruction.c  one line of its body
//   fragment.h     blocks with no function round them
//   print.c        instructions as text;  write.c  the whole file again
#pragma once

#include "engine/formats/module.h"

extern const Syntax mir_syntax;

// What may stand before a register, in the order that LLVM prints them, up to one with no word.
typedef struct FlagWord {
    const char *word;
    uint16_t flags;
} FlagWord;
extern const FlagWord flag_words[];

bool mir_open(Module *module, const char *path, const Progress *progress, Error *error);
bool mir_read_function(Module *module, uint32_t index, Function **function, Error *error);
bool mir_apply_directives(const Module *module, Function *function, Error *error);
// Turns the operands that list a call's preserved registers into masks.
void mir_read_listed_masks(Function *function);
void mir_write(Text *text, const Module *module, Function *function, bool first);

// A piece of the module's text.
typedef struct Span {
    const char *start, *end;
} Span;

typedef struct CopiedLine {
    const char *start; // in the text
    uint32_t number;   // there
    uint32_t offset;   // in the copy
} CopiedLine;

// A piece of the module's text, and the copy of it that libyaml is given: see abridged.h.
typedef struct Abridged {
    Span text, copy;
    const CopiedLine *lines; // and one more, which stands for the end
    uint32_t line_count;
} Abridged;

// ModuleFunction.source. Module.source is a Span: the document that holds the IR.
typedef struct MirDocument {
    Abridged yaml; // a fragment has only the text
    uint32_t line;
    Span definition; // its `define` line in the IR, if any
    Span attributes; // the `attributes` lines that it names
    const struct MirMachine *machine;
} MirDocument;

// Function.source: the YAML that is written back as it came.
typedef struct MirKept {
    const char *keys;            // whole top-level entries
    const char *live_ins;        // the items of `liveins`, a line each
    const char *stack;           // the items of `stack`
    const char *jump_table_kind; // or NULL
} MirKept;

static inline size_t span_length(Span span) {
    return (size_t)(span.end - span.start);
}

static inline Span span_of(const char *string) {
    return (Span){string, string + strlen(string)};
}

// The line that starts here, without its \n; empty at the limit.
static inline Span line_within(const char *start, const char *limit) {
    if (start >= limit)
        return (Span){start, start};
    const char *end = strchr(start, '\n');
    return end ? (Span){start, end} : span_of(start);
}

#define each_line(line, text)                                                                      \
    for (Span line = line_within((text).start, (text).end); (line).start < (text).end;             \
         (line) = line_within((line).end + 1, (text).end))

// Where `wanted` first stands in the span, or NULL.
const char *span_find(Span span, const char *wanted);
