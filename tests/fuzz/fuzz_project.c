// The reader of compile_commands.json, and the choice of flags from it.
#include "engine/base/file.h"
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

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    OWNED Text text = {0}, notices = {0};
    SCRATCH Arena arena = {0};
    CompileCommands commands = {0};
    Error error;
    text_add_bytes(&text, (const char *)bytes, size);
    if (text_normalise(&text, DATABASE_NAME, &error) &&
        commands_parse(&commands, &arena, DATABASE_NAME, text_string(&text), &error))
        vector_each (const CompileCommand, command, &commands) {
            CommandWords flags = command_flags(command, &arena, &notices);
            vet(&flags);
        }
    return 0;
}
