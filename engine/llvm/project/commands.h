// A compilation database, compile_commands.json: how each file of a project is compiled.
// It is someone else's text, so its commands are read and never run.
#pragma once

#include "engine/base/error.h"
#include "engine/base/vector.h"

#define DATABASE_NAME "compile_commands.json"

typedef VECTOR(const char *) CommandWords; // in an arena

typedef struct CompileCommand {
    const char *directory, *path; // both absolute, with links followed
    const char *file;             // as the command spells it
    CommandWords words;
} CompileCommand;

typedef VECTOR(CompileCommand) CompileCommands; // in an arena

// `place` is the database, or the folder that holds it.
const char *database_path(Arena *arena, const char *place);
// The text must be normalised. `file` is where it came from.
bool commands_parse(CompileCommands *commands, Arena *arena, const char *file, const char *text,
                    Error *error);
// The first for the file; NULL if there is none.
const CompileCommand *command_for(const CompileCommands *commands, const char *path);
// The same from the database at `place`, with an error if there is none.
const CompileCommand *command_look_up(Arena *arena, const char *place, const char *path,
                                      Error *error);
// Replaces the end of a path, as the list of functions shows it, with that of the project's one
// file that ends so. Leaves it alone if none does.
bool complete_project_path(Arena *arena, const char *place, const char **path, Error *error);

// As a shell would, but that nothing is expanded.
void split_command(CommandWords *words, Arena *arena, const char *line);
// The path itself if it is absolute.
const char *path_from(Arena *arena, const char *directory, const char *path);

// flags.c

// Those of the command's flags that bear on the code, and that can neither make clang run or load
// anything nor write a file. Adds a line to `notices` for each other that might have mattered.
CommandWords command_flags(const CompileCommand *command, Arena *arena, Text *notices);
