// llc prints its dumps a few bytes to a system call, which takes most of its time. Here each dump,
// and each line of the watcher's, is written at once. Between them nothing waits in a buffer.
#include "engine/llvm/watcher/watcher.h"

#include "engine/llvm/watcher/protocol.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { UNBUFFERED = 0, EXTERNAL_BUFFER = 2 };   // raw_ostream::BufferKind
enum { BUFFER_START = 16, BUFFER_CURSOR = 32 }; // its OutBufStart and OutBufCur

static Procedure *errs, *write_bytes, *set_buffer, *flush;
static unsigned depth;

bool is_output(Raw stream) {
    return stream == CALL(errs, 0);
}

void output_bytes(const char *bytes, size_t length) {
    CALL(write_bytes, CALL(errs, 0), bytes, length);
}

Raw output_open(void) {
    static char buffer[1 << 18];
    Raw stream = CALL(errs, 0);
    if (!depth++)
        CALL(set_buffer, stream, buffer, sizeof buffer, EXTERNAL_BUFFER);
    return stream;
}

void output_flush(void) {
    Raw stream = CALL(errs, 0);
    if (FIELD(Raw, stream, BUFFER_START) != FIELD(Raw, stream, BUFFER_CURSOR))
        CALL(flush, stream);
}

void output_take_back(void) {
    FIELD(Raw, CALL(errs, 0), BUFFER_CURSOR)--;
}

void output_close(void) {
    if (--depth)
        return;
    output_flush();
    CALL(set_buffer, CALL(errs, 0), NULL, 0, UNBUFFERED);
}

static void write_formatted(const char *format, va_list arguments) {
    char words[128];
    (void)vsnprintf(words, sizeof words, format, arguments);
    output_bytes(words, strlen(words));
}

void say(const char *format, ...) {
    output_open();
    output_bytes(WATCHER_PREFIX, strlen(WATCHER_PREFIX));
    va_list arguments;
    va_start(arguments, format);
    write_formatted(format, arguments);
    va_end(arguments);
}

void say_also(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_formatted(format, arguments);
    va_end(arguments);
}

void say_no_more(void) {
    say_also("\n");
    output_close();
}

void output_start(void) {
    errs = find_procedure("_ZN4llvm4errsEv");
    write_bytes = find_procedure("_ZN4llvm11raw_ostream5writeEPKcm");
    set_buffer = find_procedure("_ZN4llvm11raw_ostream16SetBufferAndModeEPcmNS0_10BufferKindE");
    flush = find_procedure("_ZN4llvm11raw_ostream14flush_nonemptyEv");
}
