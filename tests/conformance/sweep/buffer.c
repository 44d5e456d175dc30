// llc writes its log a word at a time, which takes nine tenths of its run. Preloaded, this
// gathers those writes.
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

__attribute__((constructor)) static void begin(void) {
    static char buffer[1 << 16];
    (void)setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
}

ssize_t write(int file, const void *bytes, size_t count) {
    return file == STDERR_FILENO ? (ssize_t)fwrite(bytes, 1, count, stderr)
                                 : writev(file, &(struct iovec){(void *)bytes, count}, 1);
}
