// A flag is taken only if it is of a sort listed here. That leaves out -Xclang, -B, --config and
// whatever else names a program, a plugin or a file of more flags.
//
// clang must also split the words into flags as is done here. So no value looks like a flag, but
// those of -mllvm. The -f and -m flags come after these, since one of them may take the next word.
#include "engine/llvm/project/commands.h"

#include "engine/base/file.h"

#include <sys/stat.h>

enum { MOST_RESPONSE_FILES = 16, LARGEST_RESPONSE_MEGABYTES = 1, MOST_NOTICES = 100 };

// These take a value, joined or as the next word.
#define PREPROCESSOR                                                                               \
    "-I -D -U -isystem -iquote -idirafter -isysroot -imacros -iframework -F --sysroot= --sysroot " \
    "--gcc-toolchain="
// These mean nothing for the code. The first sort take the next word.
#define IDLE_PAIRS                                                                                 \
    "-o -MF -MT -MQ -MJ -L -l -u -z -T -Xlinker -Xassembler --serialize-diagnostics "              \
    "-framework -filelist -force_load"
#define IDLE                                                                                       \
    "-o -c -S -M -W -w -v -L -l -pipe -pedantic -static -shared -rdynamic -pie -no-pie -Q "        \
    "-fdiagnostics- -fcolor- -fno-color- -fmessage-length -fdebug-prefix-map -fdebug-compilation " \
    "-fno-verbose-asm -fno-lto -fno-fat-lto"
#define REFUSED_PAIRS "-Xclang -Xpreprocessor -B --config -wrapper -specs --param -include-pch"

#define FOR_CODE "-f -m -O -g -std= --std= -stdlib= -nostdinc -nostdlibinc -pthread -ansi -pg"
#define PAIRS_FOR_CODE "-mthread-model -meabi"
// Those among them that load, run or write something, or that give no machine code.
#define NOT_FOR_CODE                                                                               \
    "-fplugin -fpass-plugin -flto -ffat-lto -fthin -funified-lto -fwhole-program-vtables "         \
    "-fmodule -fcxx-modules -fimplicit-module -fprebuilt -fdeps -fdepfile -foffload "              \
    "-fopenmp-targets -fcuda -fhip -fgpu -fsycl -fuse-l -fembed -femit-interface -fsyntax-only "   \
    "-fdriver-only -fno-integrated -ftime- -fproc-stat -fcrash -fstack-usage -ftest-coverage "     \
    "-fsave-optimization -foptimization-record -fdump -fcodegen-data -fcas -fapinotes -module "    \
    "-multi-lib -mcpu=help -mtune=help -gen- -gcc- -gsplit-dwarf -gmodules"
// Parts of the names of LLVM's own options that do the same.
#define NOT_FOR_BACK_END                                                                           \
    "load exec view dot print dump write file path dir output log stats help debug"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.+"

typedef struct FlagFilter {
    Arena *arena;
    CommandWords taken, last;
    Text *notices;
    size_t left_out, files_read;
} FlagFilter;

// The length of the first of the words that the flag starts with, or 0.
static size_t prefix_among(const char *prefixes, const char *flag) {
    for (size_t length; *prefixes; prefixes += length + (prefixes[length] == ' '))
        if (!strncmp(flag, prefixes, length = strcspn(prefixes, " ")))
            return length;
    return 0;
}

static bool is_plain_name(const char *name) {
    return *name && !name[strspn(name, NAME_LETTERS)];
}

// clang reads a word that starts with @ as a file of flags, and finds --driver-mode= anywhere.
static bool is_plain_value(const char *value) {
    return *value && *value != '@' && *value != '-';
}

static void take(FlagFilter *filter, const char *flag) {
    vector_push_in(filter->arena, &filter->taken, flag);
}

// Returns false. Files of flags can name each other millions of times.
PRINTF_LIKE(2, 3) static bool leave_out(FlagFilter *filter, const char *format, ...) {
    if (filter->left_out++ >= MOST_NOTICES)
        return false;
    va_list arguments;
    va_start(arguments, format);
    text_add(filter->notices, "left out ");
    text_format_list(filter->notices, format, arguments);
    text_add_character(filter->notices, '\n');
    va_end(arguments);
    return false;
}

static void refuse(FlagFilter *filter, const char *flag, const char *value) {
    leave_out(filter, "the project's flag %s%s%s; to have it, give it after --", flag,
              value ? " " : "", value ? value : "");
}

// A switch or a number, or the name of an allocator or a scheduler.
static bool is_safe_for_back_end(const char *option) {
    size_t length = strcspn(option, "=");
    for (size_t at = 0; at < length; at++)
        if (option[at - (at > 0)] == '-' && prefix_among(NOT_FOR_BACK_END, option + at))
            return false;
    const char *value = option + length + 1;
    return *option == '-' && strspn(option, NAME_LETTERS) == length &&
           (!option[length] || !value[strspn(value, "0123456789")] ||
            words_contain("true false", value) ||
            (is_plain_name(value) &&
             prefix_among("regalloc misched= pre-RA-sched= split-spill-mode= x86-asm-syntax=",
                          option + strspn(option, "-"))));
}

// False if it is not such a flag.
static bool take_pair(FlagFilter *filter, const char *flag, const char *value) {
    bool literal = is_plain_value(value), plain = literal && is_plain_name(value);
    if (!strcmp(flag, "-include") && literal) {
        // Given to the driver, it would pick up a header that another compiler precompiled.
        const char *const words[] = {"-Xclang", flag, "-Xclang", value};
        array_each (const char *const, word, words)
            take(filter, *word);
    } else if (words_contain("-target --target", flag) && plain) {
        take(filter, arena_format(filter->arena, "--target=%s", value));
    } else if ((words_contain(PREPROCESSOR, flag) && literal) ||
               (words_contain(PAIRS_FOR_CODE " -arch", flag) && plain) ||
               (!strcmp(flag, "-x") && words_contain("c c++ c-header c++-header", value)) ||
               (!strcmp(flag, "-mllvm") && is_safe_for_back_end(value))) {
        take(filter, flag);
        take(filter, value);
    } else if (words_contain(REFUSED_PAIRS " -include -target --target -arch -x -mllvm", flag) ||
               words_contain(PREPROCESSOR " " PAIRS_FOR_CODE, flag)) {
        refuse(filter, flag, value);
    } else {
        return words_contain(IDLE_PAIRS, flag);
    }
    return true;
}

static void take_single(FlagFilter *filter, const char *flag) {
    size_t length = prefix_among(PREPROCESSOR, flag);
    if (string_starts_with(flag, "-Wp,-D") || string_starts_with(flag, "-Wp,-U")) {
        for (const char *at = flag + strlen("-Wp"); *at == ','; at += 1 + strcspn(at + 1, ","))
            take_single(filter, arena_string(filter->arena, at + 1, strcspn(at + 1, ",")));
    } else if (prefix_among("--target= -mllvm=", flag)) {
        const char *value = strchr(flag, '=') + 1;
        take_pair(filter, flag[1] == '-' ? "--target" : "-mllvm", value);
    } else if (string_starts_with(flag, "-xc")) {
        take_pair(filter, "-x", flag + strlen("-x"));
    } else if (string_starts_with(flag, "-ffile-prefix-map=")) {
        // The source is still to be found.
        take_single(filter, arena_format(filter->arena, "-fmacro%s", flag + strlen("-ffile")));
    } else if (prefix_among(IDLE, flag) || *flag != '-') {
        return;
    } else if (length > strlen("-I") && flag[length - 1] != '=' && flag[length]) {
        // Left joined, it might spell a longer flag.
        take_pair(filter, arena_string(filter->arena, flag, length), flag + length);
    } else if (length && is_plain_value(flag + length)) {
        take(filter, flag);
    } else if (prefix_among(FOR_CODE, flag) && !prefix_among(NOT_FOR_CODE " -mllvm", flag) &&
               !strchr(flag, '@')) {
        vector_push_in(filter->arena, &filter->last, flag);
    } else {
        refuse(filter, flag, NULL);
    }
}

static bool read_response_file(FlagFilter *filter, const char *directory, const char *word,
                               CommandWords *words) {
    if (filter->files_read == MOST_RESPONSE_FILES)
        return leave_out(filter, "the flags in %s: a command may have at most %d such files", word,
                         MOST_RESPONSE_FILES);
    SCRATCH Arena arena = {0};
    const char *path = path_from(&arena, directory, word + 1);
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return leave_out(filter, "the flags in %s: there is no such regular file", word);
    if (status.st_size > LARGEST_RESPONSE_MEGABYTES << 20)
        return leave_out(filter, "the flags in %s: such a file may have at most %d MB", word,
                         LARGEST_RESPONSE_MEGABYTES);
    filter->files_read++;
    OWNED Text text = {0};
    Error error;
    if (!file_read(path, &text, &error) || !text_normalise(&text, path, &error))
        return leave_out(filter, "the flags in %s: %s", word, error.message);
    split_command(words, filter->arena, text_string(&text));
    return true;
}

static void expand(FlagFilter *filter, const char *directory, const CommandWords *words,
                   CommandWords *expanded) {
    each_item (const char *, word, words) {
        CommandWords inner = {0};
        if (*word == '@' && read_response_file(filter, directory, word, &inner))
            expand(filter, directory, &inner, expanded);
        else
            vector_push_in(filter->arena, expanded, word);
    }
}

// The name aarch64-linux-gnu-g++-12 tells a target and a language. Wrappers may come before it.
static void follow_compiler(FlagFilter *filter, const CommandWords *words) {
    for (uint32_t index = 0; index < words->count && *words->items[index] != '-'; index++) {
        const char *slash = strrchr(words->items[index], '/');
        const char *name = slash ? slash + 1 : words->items[index], *own = name;
        while (own && !(prefix_among("gcc g++ clang cc c++", own) && !strstr(own, "cache")))
            own = strchr(own, '-') ? strchr(own, '-') + 1 : NULL;
        if (!own || strchr(name, '='))
            continue;
        const char *triple = arena_string(filter->arena, name, (size_t)(own - name) - (own > name));
        if (strchr(triple, '-'))
            take_pair(filter, "--target", triple);
        if (strstr(own, "++"))
            take_pair(filter, "-x", "c++");
        return;
    }
}

CommandWords command_flags(const CompileCommand *command, Arena *arena, Text *notices) {
    FlagFilter filter = {.arena = arena, .notices = notices};
    CommandWords words = {0};
    expand(&filter, command->directory, &command->words, &words);
    take(&filter, "-O0"); // as for any compiler that is told nothing else
    // What is a warning to the project's compiler may be an error to clang.
    take(&filter, "-Wno-everything");
    take(&filter, "-Werror=ignored-optimization-argument");
    follow_compiler(&filter, &words);
    for (uint32_t index = 1; index < words.count; index++) {
        const char *const *at = &words.items[index];
        uint32_t left = words.count - index;
        if (**at != '-')
            continue;
        // CMake names a precompiled header and its source so, for clang.
        if (left >= 4 && !strcmp(at[0], "-Xclang") && !strcmp(at[2], "-Xclang") &&
            words_contain("-include -include-pch", at[1]))
            index += 3 * take_pair(&filter, at[1], at[3]);
        else if (left >= 2 && take_pair(&filter, at[0], at[1]))
            index++;
        else
            take_single(&filter, at[0]);
    }
    each_item (const char *, flag, &filter.last)
        take(&filter, flag);
    if (filter.left_out > MOST_NOTICES)
        text_format(notices, "left out more of the project's flags than those %d\n", MOST_NOTICES);
    return filter.taken;
}
