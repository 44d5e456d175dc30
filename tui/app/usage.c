#include "tui/app/usage.h"

#include "engine/alloc/allocators.h"
#include "engine/driver/formats.h"
#include "tui/commands/commands.h"
#include "tui/export/export.h"

#include <ctype.h>
#include <string.h>

enum { WIDTH = 79, SUMMARY_COLUMN = 26, LIST_COLUMN = 13 };

#define SAVED_FORMAT "pwdb"

// For any table that has an X_at() and names.
#define ADD_NAMES(words, row_at)                                                                   \
    for (uint32_t index = 0; row_at(index); index++)                                               \
    text_format(words, " %s", row_at(index)->name)

static void add_formats(Text *words) {
    ADD_NAMES(words, format_at);
    text_add(words, " " SAVED_FORMAT);
}

static void add_targets(Text *words) {
    for (uint32_t index = 0; target_built_in_name(index); index++)
        text_format(words, " %s", target_built_in_name(index));
}

static void add_passes(Text *words) {
    ADD_NAMES(words, pass_at);
}

static void add_passes_or_none(Text *words) {
    add_passes(words);
    text_add(words, " none");
}

static void add_places(Text *words) {
    text_add(words, " start end here");
    add_passes(words);
}

static void add_allocators(Text *words) {
    ADD_NAMES(words, allocator_at);
}

static void add_emitters(Text *words) {
    ADD_NAMES(words, emitter_at);
}

static void add_views(Text *words) {
    ADD_NAMES(words, view_at);
}

static void add_commands(Text *words) {
    ADD_NAMES(words, command_at);
}

static const struct {
    const char *option;
    const char *heading; // NULL: --help does not list them
    void (*add)(Text *words);
} lists[] = {
    {"format", "formats", add_formats},
    {"target", "targets", add_targets},
    {"stop-after", "passes", add_passes},
    {"allocator", "allocators", add_allocators},
    {"emit", "--emit", add_emitters},
    {"passes", NULL, add_passes_or_none},
    {"at", NULL, add_places},
    {"view", NULL, add_views},
    {"command", NULL, add_commands},
};

void usage_add_values(Text *words, const OptionRow *option) {
    for (uint32_t index = 0; index < COUNT_OF(lists); index++)
        if (!strcmp(lists[index].option, option->name))
            lists[index].add(words);
    // An argument such as on|off spells its own.
    if (!option->argument || !islower((unsigned char)*option->argument))
        return;
    text_add_character(words, ' ');
    for (const char *at = option->argument; *at; at++)
        text_add_character(words, (char)(*at == '|' ? ' ' : *at));
}

void usage_add_extensions(Text *words) {
    text_add_character(words, ' ');
    for (uint32_t index = 0; format_at(index); index++)
        text_add(words, format_at(index)->extensions);
    text_add(words, "." SAVED_FORMAT);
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
    const OptionRow *option;
    for (uint32_t index = 0; (option = option_at(index)); index++) {
        Text head = {0}, words = {0};
        if (option->code < FIRST_CODE_WITHOUT_LETTER)
            text_format(&head, "  -%c, ", option->code);
        else
            text_add(&head, "      ");
        text_format(&head, "--%s %s", option->name, option->argument ? option->argument : "");
        text_add(&words, option->summary);
        print_entry(file, &head, SUMMARY_COLUMN, &words);
    }
}

static void print_list(FILE *file, const char *heading, void (*add)(Text *words)) {
    Text head = {0}, words = {0};
    text_format(&head, "%s:", heading);
    add(&words);
    print_entry(file, &head, LIST_COLUMN, &words);
}

void usage_print(FILE *file) {
    (void)fputs("Walk through a compiler back end's passes, one decision at a time.\n\n"
                "usage: passwalk [FILE]                  the interface; no FILE: the samples\n"
                "       passwalk FILE -c COMMAND ...     run prompt commands, print and exit\n"
                "       passwalk FILE -o OUT             export the trace\n"
                "       passwalk FILE --emit WHAT        print the result of the passes\n"
                "       passwalk FILE --run [-- ARG ...] interpret that result\n\n"
                "FILE is a path, sample:NAME, or - with --format.\n\n",
                file);
    print_options(file);
    (void)putc('\n', file);
    for (uint32_t index = 0; index < COUNT_OF(lists); index++)
        if (lists[index].heading)
            print_list(file, lists[index].heading, lists[index].add);
    print_list(file, "-o", exporters_print_extensions);
    (void)fputs("\nPASSWALK_CLANG and PASSWALK_LLC name the programs that compile source.\n"
                "`passwalk -c help` lists the keys and commands, and explains the terms.\n"
                "Keys and colours are set in ~/.config/passwalk/settings: see `man passwalk`.\n"
                "Exit status: 0 done, 1 bad input or a failed check, 2 bad usage.\n",
                file);
}
