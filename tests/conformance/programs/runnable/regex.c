// Compiles patterns with Oniguruma and finds all their matches in a text.
#include "digest.h"

// clang-format off
#define SOURCE(name) </usr/share/cargo/registry/onig_sys-69.8.0/oniguruma/src/name.c>
// clang-format on
#include SOURCE(ascii)
#include SOURCE(regcomp)
#include SOURCE(regenc)
#include SOURCE(regerror)
#include SOURCE(regexec)
#include SOURCE(regparse)
#include SOURCE(st)
#include SOURCE(unicode)
#include SOURCE(utf8)
// Each of these has a static function of the same name.
#define hash fold1_hash
#include SOURCE(unicode_fold1_key)
#undef hash
#define hash fold2_hash
#include SOURCE(unicode_fold2_key)
#undef hash
#define hash fold3_hash
#include SOURCE(unicode_fold3_key)
#undef hash
#define hash unfold_hash
#include SOURCE(unicode_unfold_key)

static const char *const patterns[] = {
    "\\b(\\w+) \\1\\b",
    "(?i)STRASSE|caf\\p{Alpha}",
    "(?<user>[a-z.]+)@(?<host>\\w+(?:\\.\\w+)+)",
    "(?<nest>\\((?:[^()\\n]|\\g<nest>)*\\))",
    "(?<=\\s)\\d{1,3}(?:,\\d{3})*(?!\\d)",
    "^.*?(?>the|a)\\s+[[:upper:]]\\w*$",
};
static const char *const words[] = {"the",      "a", "Straße", "café", "ann.lee@example.org",
                                    "(",        ")", "1,024",  "7",    "Paris",
                                    "register", "\n"};
static char text[1 << 13];

static int note_matches(const char *pattern, const UChar *end) {
    regex_t *regex;
    const UChar *source = (const UChar *)pattern, *start = (const UChar *)text;
    if (onig_new(&regex, source, source + strlen(pattern), ONIG_OPTION_NONE, ONIG_ENCODING_UTF8,
                 ONIG_SYNTAX_DEFAULT, NULL))
        return 1;
    static int ends[sizeof text];
    size_t count = 0;
    OnigRegion *region = onig_region_new();
    for (const UChar *at = start; onig_search(regex, start, end, at, end, region, 0) >= 0;
         at = start + region->end[0])
        ends[count++] = region->end[0];
    print_digest(pattern, ends, count * sizeof *ends);
    onig_region_free(region, 1);
    onig_free(regex);
    return 0;
}

int main(void) {
    char *end = text;
    while (end < text + sizeof text - 32)
        end += sprintf(end, " %s", words[next_random() % (sizeof words / sizeof *words)]);
    onig_initialize((OnigEncoding[]){ONIG_ENCODING_UTF8}, 1);
    for (size_t index = 0; index < sizeof patterns / sizeof *patterns; index++)
        if (note_matches(patterns[index], (const UChar *)end))
            return 1;
    return 0;
}
