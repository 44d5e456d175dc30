// Formats numbers and strings with stb_sprintf.
#define STB_SPRINTF_IMPLEMENTATION
#include "digest.h"

#include <stb/stb_sprintf.h>

static char text[1 << 16];

int main(void) {
    for (int round = 0; round < 40; round++) {
        char *end = text;
        for (int line = 0; line < 100; line++) {
            int number = (int)next_random() - (1 << 23), width = line % 20;
            long long wide = (long long)number * next_random() * line;
            double real = number / (1.0 + next_random() % (1 << line % 24));
            end +=
                stbsp_sprintf(end, "%d %+8d %-*u|%#x %o %b %lld %'lld %$d %c\n", number, line,
                              width, number, number, number, line, wide, wide, number, 'a' + width);
            end += stbsp_sprintf(end, "%f %.*e %g %a %'012.3f %G\n", real, width, real * 1e40, real,
                                 real, real, real * 1e-200);
            end += stbsp_snprintf(end, 30, "%s|%*s|%-9.*s|%%", "some text", width, "right", width,
                                  "left of the margin");
        }
        print_digest("text", text, end - text);
    }
    return 0;
}
