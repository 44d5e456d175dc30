#include "engine/formats/run_lines.h"

#include <ctype.h>
#include <string.h>

static const char flags_with_values[] =
    "mtriple march mcpu mattr target-abi frame-pointer reserve-regs-for-regalloc";
// The relocation models that take a register for themselves.
static const char reserving_models[] = "rwpi ropi-rwpi";

typedef struct Collector {
    Arena *arena;
    LlcCommand command;
    const char *awaiting; // the name of a flag whose value is the next word
} Collector;

// A value with anything else in it is one that the test runner or the shell would first change.
static bool is_plain(const char *value) {
    for (const char *at = value; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("+-_,.", *at))
            return false;
    return *value;
}

static void add_flag(Collector *collector, const char *name, const char *value) {
    if (is_plain(value))
        vector_push_in(collector->arena, &collector->command,
                       arena_format(collector->arena, "-%s=%s", name, value));
}

static void add_word(Collector *collector, const char *word) {
    const char *awaiting = collector->awaiting;
    collector->awaiting = NULL;
    if (awaiting)
        add_flag(collector, awaiting, word);
    if (awaiting || *word != '-')
        return;
    word += strspn(word, "-");
    const char *name = arena_string(collector->arena, word, strcspn(word, "="));
    const char *value = strchr(word, '=');
    if (!strcmp(name, "stackrealign") && (!value || words_contain("1 true", value + 1)))
        add_flag(collector, name, "true");
    else if (value &&
             (words_contain(flags_with_values, name) ||
              (!strcmp(name, "relocation-model") && words_contain(reserving_models, value + 1))))
        add_flag(collector, name, value + 1);
    else if (words_contain(flags_with_values, name))
        collector->awaiting = name;
}

static void end_command(Collector *collector, LlcCommands *commands) {
    if (collector->command.count)
        vector_push_in(collector->arena, commands, collector->command);
    *collector = (Collector){.arena = collector->arena};
}

// Returns whether the line ends in a backslash, and so goes on in the next RUN line.
static bool read_line(Collector *collector, const char *at, LlcCommands *commands) {
    OWNED Text word = {0};
    bool goes_on = false;
    while (*(at += strspn(at, " \t\r")) && *at != '\n') {
        goes_on = *at == '\\';
        if (strchr("|&;", *at))
            end_command(collector, commands);
        at += strchr("|&;\\", *at) != NULL;
        text_truncate(&word, 0);
        for (; !strchr(" \t\r\n|&;\\", *at); at++)
            if (*at != '"' && *at != '\'')
                text_add_character(&word, *at);
        if (word.length)
            add_word(collector, word.bytes);
    }
    return goes_on;
}

LlcCommands run_lines_read(Arena *arena, const char *text) {
    LlcCommands commands = {0};
    Collector collector = {.arena = arena};
    for (const char *at = text; (at = strstr(at, "RUN:")); at += strcspn(at, "\n")) {
        const char *start = at;
        while (start > text && strchr("#; \t", start[-1]))
            start--;
        if ((start == text || start[-1] == '\n') &&
            !read_line(&collector, at + strlen("RUN:"), &commands))
            end_command(&collector, &commands);
    }
    end_command(&collector, &commands);
    return commands;
}

void run_line_write(Text *text, const char *const *flags, uint32_t count) {
    Arena arena = {0};
    Collector collector = {.arena = &arena};
    for (uint32_t index = 0; index < count; index++)
        add_word(&collector, flags[index]);
    for (uint32_t index = 0; index < collector.command.count; index++)
        text_format(text, "%s %s", index ? "" : "# RUN: llc", collector.command.items[index]);
    if (collector.command.count)
        text_add(text, " %s\n");
    arena_free(&arena);
}

const char *llc_flag_value(const char *flag, const char *name) {
    flag += strspn(flag, "-");
    return string_starts_with(flag, name) && flag[strlen(name)] == '=' ? flag + strlen(name) + 1
                                                                       : NULL;
}

const char *llc_command_value(const LlcCommand *command, const char *name) {
    const char *value = NULL;
    for (uint32_t index = command->count; index-- && !value;)
        value = llc_flag_value(command->items[index], name);
    return value;
}

const char *llc_command_machine(const LlcCommand *command) {
    const char *triple = llc_command_value(command, "mtriple");
    return triple ? triple : llc_command_value(command, "march");
}
