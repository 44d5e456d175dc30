#include "db/query/versions.h"

static bool is_version_of(const char *version, const char *name) {
    if (!string_starts_with(version, name) || version[strlen(name)] != '.')
        return false;
    const char *number = version + strlen(name) + 1;
    return *number && !number[strspn(number, "0123456789")];
}

bool print_versions(Text *text, const Snapshot *snapshot, uint32_t reg) {
    enum { MOST_VERSIONS = 8 };
    const Trace *trace = snapshot->trace;
    OWNED Bits versions = {0};
    for (uint32_t position = 0; position < trace->entries.count; position++)
        vector_each (const uint32_t, written, &snapshot->lines[position].writes)
            if (is_version_of(register_name(trace, *written), register_name(trace, reg)))
                bits_add(&versions, *written);
    // The input may have such names of its own.
    Query query =
        database_query(trace->database, "SELECT register FROM virtuals WHERE since = 0", 0, 0);
    for (uint32_t given; query_number(&query, &given);)
        if (bits_has(&versions, given))
            bits_remove(&versions, given);
    uint32_t count = 0;
    bits_each (version, &versions)
        if (count++ < MOST_VERSIONS)
            text_format(text, "%s%s", count > 1 ? ", " : "", register_name(trace, version));
    if (count > MOST_VERSIONS)
        text_format(text, " and %u more", count - MOST_VERSIONS);
    return count;
}
