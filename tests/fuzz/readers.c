// The readers whose results go through no passes.
#include "engine/base/file.h"
#include "engine/driver/figures.h"
#include "engine/llvm/assembly/assembly.h"
#include "engine/llvm/llvm_tools.h"
#include "engine/llvm/project/commands.h"
#include "tests/fuzz/fuzz.h"

// The value of another flag may be anything but a flag or a file of them.
static void vet(const CommandWords *flags) {
    for (uint32_t index = 0; index < flags->count; index++) {
        const char *flag = flags->items[index];
        if (*flag != '-' || strstr(flag, "-fplugin") == flag ||
            strstr(flag, "-fpass-plugin") == flag ||
            (!strcmp(flag, "-Xclang") && strcmp(flags->items[index + 1], "-include") != 0))
            trial_fault("the flag %s was taken", flag);
        if (!strcmp(flag, "-Xclang"))
            index += 3;
        else if (words_contain(
                     "-I -D -U -F -isystem -iquote -idirafter -isysroot -imacros -iframework "
                     "--sysroot --sysroot= --gcc-toolchain= -arch -x -mllvm",
                     flag) ||
                 (words_contain("-mthread-model -meabi", flag) && index + 1 < flags->count &&
                  *flags->items[index + 1] != '-'))
            index++;
        const char *value = flags->items[index];
        if (*value == '@' || (*value == '-' && value != flag && strcmp(flag, "-mllvm") != 0))
            trial_fault("%s was taken as a value", value);
    }
}

// compile_commands.json with its response files, and the choice of flags from them.
void try_project(Trial *trial) {
    OWNED Text text = {0}, notices = {0};
    SCRATCH Arena arena = {0};
    CompileCommands commands = {0};
    Error error;
    if (file_read(trial->file, &text, &error) && text_normalise(&text, trial->file, &error) &&
        commands_parse(&commands, &arena, trial->file, text_string(&text), &error))
        vector_each (const CompileCommand, command, &commands) {
            CommandWords flags = command_flags(command, &arena, &notices);
            vet(&flags);
        }
}

void try_baseline(Trial *trial) {
    SCRATCH Arena arena = {0};
    ModuleFunctions functions = {0};
    Error error;
    if (text_normalise(&trial->text, "old.jsonl", &error) &&
        figures_parse(&functions, &arena, "old.jsonl", text_string(&trial->text), &error) &&
        figures_compare(&functions, &functions, &arena).count)
        trial_fault("a baseline differs from itself");
}

// Inline assembly can fill it with any text.
static void read_assembly(const char *text) {
    OWNED AssemblyLines lines = {0};
    OWNED VECTOR(PrintedInstruction) instructions = {0};
    SCRATCH Arena arena = {0};
    assembly_read(&lines, &arena, text, "f");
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
}

// The text is also the source that they quote.
static void read_diagnostics(Trial *trial) {
    Process llc = {.input = trial->text.bytes,
                   .input_length = trial->text.length,
                   .messages = trial->text,
                   .message_file = one_in(trial, 2),
                   .status = one_in(trial, 4) ? -1 : 1};
    vector_push(&llc.arguments, "/bin/llc");
    Error error = {0};
    OWNED Text said = {0};
    llvm_tools_fail(&llc, "input.ll", &error);
    error_print(&said, &error);
    vector_free(&llc.arguments);
}

// What clang and llc print, but for their logs.
void try_tool_output(Trial *trial) {
    read_assembly(trial->text.bytes);
    read_diagnostics(trial);
}
