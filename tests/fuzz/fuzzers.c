// libFuzzer's entry points. An input's first line names the reader that is given the rest, and no
// mutation changes it. So one program serves every fuzzer, and a find says whose it is.
#include "tests/fuzz/fuzz.h"

#include <locale.h>

#define FILE_MARK "==> "

typedef struct FuzzedReader {
    const char *name;
    Attempt *attempt;
    const char *file; // that the input is written to, if any
    bool packed;      // it is several files, each after a line "==> NAME"
    Mutator *mutate;  // if it is no text
} FuzzedReader;

static const FuzzedReader readers[] = {
    {"mir", try_file, .file = "input.mir"},
    {"log", try_file, .file = "input.log"},
    {"decisions", try_file, .file = "input.log"},
    {"pasted", try_file, .file = "input.txt"},
    {"tac", try_file, .file = "input.tac"},
    {"iloc", try_file, .file = "input.iloc"},
    {"x86", try_file, .file = "input.x86"},
    {"bril", try_file, .file = "input.bril"},
    {"json", try_file, .file = "input.json"},
    {"problem", try_file, .packed = true},
    {"target", try_description, .packed = true},
    {"answer", try_answer, .packed = true},
    {"jit", try_jit, .file = "input.json"},
    {"project", try_project, .packed = true},
    {"baseline", try_baseline, .file = NULL},
    {"tools", try_tool_output, .file = NULL},
    {"pwdb", try_trace, .file = "input.pwdb", .mutate = mutate_trace},
    {"recovery", try_recovery, .file = NULL},
    {"prompt", try_commands, .file = NULL},
    {"keys", try_keys, .packed = true},
};

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
Mutator LLVMFuzzerCustomMutator;

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature
int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    folder_create();
    return 0;
}

// The names stay in the trial's text, which is cut up for them.
static void unpack(Trial *trial) {
    char *name = strstr(trial->text.bytes, FILE_MARK), *end;
    while (name && (end = strchr(name += strlen(FILE_MARK), '\n'))) {
        char *next = strstr(end, "\n" FILE_MARK);
        size_t length = next ? (size_t)(next++ - end) : strlen(end + 1);
        *end = '\0';
        if (folder_add(name, end + 1, length) && !trial->second_file)
            *(trial->file ? &trial->second_file : &trial->file) = name;
        name = next;
    }
}

// NULL if the first line names none.
static const FuzzedReader *reader_of(const uint8_t *bytes, size_t size) {
    const uint8_t *end = memchr(bytes, '\n', size);
    array_each (const FuzzedReader, reader, readers)
        if (end && string_is(reader->name, (const char *)bytes, (size_t)(end - bytes)))
            return reader;
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const FuzzedReader *reader = reader_of(bytes, size);
    // libFuzzer always tries an empty input.
    if (!size)
        return 0;
    if (!reader)
        trial_fault("the first line names no reader");
    size_t start = strlen(reader->name) + 1;
    Trial trial;
    trial_begin(&trial, bytes + start, size - start);
    if (reader->packed)
        unpack(&trial);
    else if ((trial.file = reader->file) &&
             !folder_add(trial.file, trial.text.bytes, trial.text.length))
        trial_fault("cannot write %s", trial.file);
    if (trial.file || !reader->packed)
        reader->attempt(&trial);
    trial_end(&trial);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    const FuzzedReader *reader = reader_of(bytes, size);
    size_t start = strlen(reader->name) + 1;
    Mutator *mutate = reader->mutate ? reader->mutate : mutate_text;
    return start + mutate(bytes + start, size - start, room - start, seed);
}
