// Blocks or instructions pasted from a report, in MIR's syntax or a dump's, without the rest of
// their function.
#pragma once

#include "engine/formats/mir/mir.h"

bool fragment_open(Module *module, const char *path, const Progress *progress, Error *error);
bool fragment_read_function(Module *module, uint32_t index, Function **function, Error *error);

// ModuleFunction.source.
typedef struct Fragment {
    MirDocument document;
    bool from_dump;
} Fragment;

// These take the start of a line, which ends with \n or the text.

// Past the indentation and a dump's slot index.
const char *after_slot_index(const char *line);
// A label, or an instruction that names a register or a block: nothing that prose could be.
bool is_machine_code(const char *line);
// A line such as `...` or `<snip>`, which stands for code that was left out.
bool is_elision(const char *line);
