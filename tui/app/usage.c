#include "tui/app/usage.h"

#include "tui/commands/commands.h"
#include "tui/export/export.h"

#include <string.h>

enum { WIDTH = 79, SUMMARY_COLUMN = 26, LIST_COLUMN = 13 };

Text usage_values(const OptionRow *option) {
    OWNED Strings values = {0};
    SCRATCH Arena arena = {0};
    Text text = {0};
    if (option->list)
        option->list(&values);
    if (option == option_named("view"))
        ADD_NAMES(&values, view_at);
    if (option == option_named("command"))
        ADD_NAMES(&values, command_at);
    add_literal_words(&values, option->argument, &arena);
    text_add(&text, "");
    vector_each (const char *, value, &values)
        text_format(&text, "%s%s", text.length ? " " : "", *value);
    return text;
}

// The head, and then the words from the column on, in as many lines as they need. Empties both.
static void print_entry(FILE *file, Text *head, int column, Text *words) {
    int width = fprintf(file, "%-*s", column - 1, head->bytes);
    for (const char *at = words->bytes; *(at += strspn(at, " "));) {
        int length = (int)strcspn(at, " ");
        if (width + 1 + length > WIDTH)
            width = fprintf(file, "\n%*s", column - 1, "") - 1;
        width += fprintf(file, " %.*s", length, at);
        at += length;
    }
    (void)putc('\n', file);
    text_free(head);
    text_free(words);
}

static void print_options(FILE *file) {
    Text head = {0}, words = {0};
    for (const OptionRow *option = option_rows; option->name; option++) {
        text_format(&head, option->letter ? "  -%c, " : "      ", option->letter);
        text_format(&head, "--%s %s", option->name, option->argument ? option->argument : "");
        text_add(&words, option->summary);
        print_entry(file, &head, SUMMARY_COLUMN, &words);
    }
    (void)putc('\n', file);
    for (const OptionRow *option = option_rows; option->name; option++) {
        if (!option->heading)
            continue;
        text_format(&head, "%s:", option->heading);
        words = usage_values(option);
        print_entry(file, &head, LIST_COLUMN, &words);
    }
    text_add(&head, "-o:");
    exporters_print_extensions(&words);
    print_entry(file, &head, LIST_COLUMN, &words);
}

void usage_print(FILE *file) {
    (void)fputs("Walk through a compiler back end's passes, one decision at a time.\n\n"
                "To begin:\n"
                "  passwalk                       lessons in register allocation, and samples\n"
                "  passwalk --llvm f.c -- -Iinc   watch LLVM's own allocator on your code\n"
                "  passwalk --llvm -p build       the same, for a compile_commands.json\n"
                "  passwalk f.tac -k 3 -a irc     allocate textbook code with three registers\n"
                "  passwalk f.tac --check ANSWER  prove an allocation right, or find its fault\n"
                "  passwalk FILE -o trace.html    export the steps; also .tex, .md and more\n"
                "In the interface, the arrows step, w says why, ? explains and q quits.\n\n"
                "usage: passwalk [FILE] [OPTION ...] [-- FLAG or ARG ...]\n\n"
                "FILE is a path, sample:NAME, or - for standard input. With -c, -o, --emit,\n"
                "--check or --run, passwalk needs no terminal.\n\n",
                file);
    print_options(file);
    (void)fputs("\nPASSWALK_CLANG and PASSWALK_LLC name the programs that compile source.\n"
                "`passwalk -c help` lists the keys and commands, and explains the terms.\n"
                "Keys and colours are set in ~/.config/passwalk/settings: see `man passwalk`.\n"
                "Exit status: 0 done, 1 bad input or a failed check, 2 bad usage, 3 undecided.\n",
                file);
}
