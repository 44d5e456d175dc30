// A program for the build: copies a template from its input to its output, and fills in each @NAME@
// from passwalk's own tables. So the manual page and the completions cannot fall behind them.
#include "db/saved/saved.h"
#include "engine/base/file.h"
#include "engine/driver/formats.h"
#include "tui/app/usage.h"
#include "tui/app/version.h"
#include "tui/commands/commands.h"
#include "tui/export/export.h"
#include "tui/session/input.h"
#include "tui/session/keys.h"

#include <string.h>

static bool takes_file(const OptionRow *option) {
    return option->argument && strstr(option->argument, "FILE");
}

static bool takes_list(const OptionRow *option) {
    return option->argument && strchr(option->argument, ',');
}

// Words

static void add_version(Text *text) {
    text_add(text, PASSWALK_VERSION);
}

static void add_samples(Text *text) {
    for (uint32_t index = 0; sample_at(index); index++) {
        OWNED Text name = sample_name(index);
        text_format(text, "%s%s", index ? " " : "", name.bytes);
    }
}

// As the alternatives of a pattern: mir|c|...
static void add_extensions(Text *text) {
    OWNED Text words = {0};
    for (uint32_t index = 0; format_at(index); index++)
        text_add(&words, format_at(index)->extensions);
    text_add(&words, SAVED_EXTENSION);
    for (const char *at = words.bytes; *at; at++)
        if (*at != '.')
            text_add_character(text, (char)(*at == ' ' ? '|' : *at));
}

// The manual page

// On a line of its own; what stands in backquotes is bold.
static void add_roff(Text *text, const char *words) {
    bool bold = false;
    text_add(text, "\\&");
    for (; *words; words++) {
        if (*words == '`')
            text_add(text, (bold = !bold) ? "\\fB" : "\\fP");
        else if (*words == '-')
            text_add(text, "\\-");
        else if (strchr("\\'^~", *words))
            text_add(text, *words == '\\'   ? "\\e"
                           : *words == '\'' ? "\\(aq"
                           : *words == '^'  ? "\\(ha"
                                            : "\\(ti");
        else
            text_add_character(text, *words);
    }
    text_add_character(text, '\n');
}

static void add_entry(Text *text, const char *name, const char *arguments, const char *summary) {
    OWNED Text head = {0};
    text_format(&head, "`%s`%s%s", name, arguments ? " " : "", arguments ? arguments : "");
    text_add(text, ".TP\n");
    add_roff(text, head.bytes);
    add_roff(text, summary);
}

static void add_manual_options(Text *text) {
    for (const OptionRow *option = option_rows; option->name; option++) {
        OWNED Text name = {0}, values = usage_values(option);
        if (option->letter)
            text_format(&name, "-%c`, `", option->letter);
        text_format(&name, "--%s", option->name);
        add_entry(text, name.bytes, option->argument, option->summary);
        // The longer lists have sections of their own.
        if (values.length &&
            (strstr(option->argument, "NAME") || strstr(option->argument, "WHAT"))) {
            text_add(text, ".br\nValues:\n");
            add_roff(text, values.bytes);
        }
    }
}

static void add_manual_keys(Text *text) {
    for (const Binding *binding = bindings; binding->keys; binding++)
        add_entry(text, binding->keys, NULL, binding->command);
}

static void add_manual_commands(Text *text) {
    const Command *command;
    for (uint32_t index = 0; (command = command_at(index)); index++)
        add_entry(text, command->name, command->arguments, command->summary);
}

static void add_manual_views(Text *text) {
    for (uint32_t index = 0; view_at(index); index++)
        add_entry(text, view_at(index)->name, NULL, view_at(index)->summary);
}

static void add_manual_passes(Text *text) {
    for (uint32_t index = 0; pass_at(index); index++)
        add_entry(text, pass_at(index)->name, NULL, pass_at(index)->summary);
}

// The shells

static void add_option_names(Text *text) {
    for (const OptionRow *option = option_rows; option->name; option++)
        text_format(text, "%s--%s", option > option_rows ? " " : "", option->name);
}

// A line for each spelling of an option that takes a value: its name, its kind, and its words.
static void add_bash_values(Text *text) {
    for (const OptionRow *option = option_rows; option->name; option++) {
        OWNED Text values = usage_values(option);
        const char *kind = takes_file(option) ? "file" : takes_list(option) ? "list" : "word";
        if (option->argument && option->letter)
            text_format(text, "-%c %s %s\n", option->letter, kind, values.bytes);
        if (option->argument)
            text_format(text, "--%s %s %s\n", option->name, kind, values.bytes);
    }
}

// For a specification of _arguments that stands in single quotes.
static void add_zsh_words(Text *text, const char *words) {
    for (; *words; words++)
        if (*words == '\'')
            text_add(text, "'\\''");
        else if (*words != '`')
            text_format(text, "%s%c", strchr("[]:\\", *words) ? "\\" : "", *words);
}

static void add_zsh_value(Text *text, const OptionRow *option) {
    OWNED Text values = usage_values(option);
    text_add_character(text, ':');
    add_zsh_words(text, option->argument);
    if (takes_file(option))
        text_format(text, ":{compadd %s; _files}", values.bytes);
    else if (values.length)
        text_format(text, takes_list(option) ? ":_sequence compadd - %s" : ":(%s)", values.bytes);
    else
        text_add(text, ": ");
}

static void add_zsh_options(Text *text) {
    for (const OptionRow *option = option_rows; option->name; option++) {
        // Those with a value may all be repeated; for most, the last one counts.
        text_add(text, option->argument ? "\n    '*'" : "\n    ");
        if (option->letter)
            text_format(text, "{-%c%s,", option->letter, option->argument ? "+" : "");
        text_format(text, "--%s%s%s'[", option->name, option->argument ? "=" : "",
                    option->letter ? "}" : "");
        add_zsh_words(text, option->summary);
        text_add_character(text, ']');
        if (option->argument)
            add_zsh_value(text, option);
        text_add_character(text, '\'');
    }
}

static const struct {
    const char *name;
    void (*add)(Text *text);
} blanks[] = {
    {"@VERSION@", add_version},
    {"@SAMPLES@", add_samples},
    {"@EXTENSIONS@", add_extensions},
    {"@EXPORTS@", exporters_print_extensions},
    {"@OPTIONS@\n", add_manual_options},
    {"@KEYS@\n", add_manual_keys},
    {"@COMMANDS@\n", add_manual_commands},
    {"@VIEWS@\n", add_manual_views},
    {"@PASSES@\n", add_manual_passes},
    {"@OPTION_NAMES@", add_option_names},
    {"@BASH_VALUES@\n", add_bash_values},
    {"@ZSH_OPTIONS@", add_zsh_options},
};

// Returns how much of the template it used.
static size_t fill_next(Text *filled, const char *at) {
    for (uint32_t index = 0; index < COUNT_OF(blanks); index++)
        if (string_starts_with(at, blanks[index].name)) {
            blanks[index].add(filled);
            return strlen(blanks[index].name);
        }
    text_add_character(filled, *at);
    return 1;
}

int main(void) {
    OWNED Text template = {0}, filled = {0};
    Error error;
    bool done = file_read("-", &template, &error);
    for (const char *at = text_string(&template); *at;)
        at += fill_next(&filled, at);
    done = done && fputs(text_string(&filled), stdout) != EOF && !fflush(stdout);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
