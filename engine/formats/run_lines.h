// The llc commands in a test's RUN lines. Only the flags that choose the machine, or that take
// registers from the allocator, are read; nothing in a file is ever run.
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

// Each flag is -NAME=VALUE. Like the list of commands, it lives in an arena.
typedef VECTOR(const char *) LlcCommand;
typedef VECTOR(LlcCommand) LlcCommands;

// Those that have such a flag, in the order of the text.
LlcCommands run_lines_read(Arena *arena, const char *text);
// Adds a RUN line with those of the flags that would be read back, if there are any.
void run_line_write(Text *text, const char *const *flags, uint32_t count);

// The value of the command's last flag of this name, or NULL.
const char *llc_command_value(const LlcCommand *command, const char *name);
// Its -mtriple, or else its -march, or else NULL.
const char *llc_command_machine(const LlcCommand *command);
// What follows "-NAME=" in the flag; NULL if it has another name.
const char *llc_flag_value(const char *flag, const char *name);
