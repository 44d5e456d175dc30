#include "engine/check/interpreter/values.h"

#include "engine/base/utf8.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *value_kind_name(ValueKind kind) {
    static const char *const names[] = {
        [VALUE_NOTHING] = "nothing",
        [VALUE_INTEGER] = "an int",
        [VALUE_BOOLEAN] = "a bool",
        [VALUE_FLOAT] = "a float",
        [VALUE_CHARACTER] = "a char",
        [VALUE_POINTER] = "a pointer",
        [VALUE_CALLERS] = "the caller's value, which may only be saved and put back",
    };
    return names[kind];
}

// As Bril's reference interpreter does.
static void print_float(Text *text, double real) {
    if (isnan(real))
        text_add(text, "NaN");
    else if (isinf(real))
        text_add(text, real < 0 ? "-Infinity" : "Infinity");
    else if (real != 0 && fabs(log10(fabs(real))) >= 10)
        text_format(text, "%.17e", real);
    else
        text_format(text, "%.17f", real);
}

void print_value(Text *text, Value value) {
    if (value.kind == VALUE_BOOLEAN)
        text_add(text, value.number ? "true" : "false");
    else if (value.kind == VALUE_FLOAT)
        print_float(text, value.real);
    else if (value.kind == VALUE_CHARACTER)
        utf8_encode(text, (uint32_t)value.number);
    else if (value.kind == VALUE_POINTER)
        text_format(text, "region%u[%" PRId64 "]", value.region + 1, value.number);
    else
        text_add_number(text, value.number);
}

bool kind_of_type(const char *type, ValueKind *kind) {
    static const char *const types[] = {
        [VALUE_NOTHING] = "any", [VALUE_INTEGER] = "int",    [VALUE_BOOLEAN] = "bool",
        [VALUE_FLOAT] = "float", [VALUE_CHARACTER] = "char", [VALUE_POINTER] = "ptr<"};
    for (*kind = 0; *kind < COUNT_OF(types); ++*kind)
        if (*kind == VALUE_POINTER ? string_starts_with(type, types[*kind])
                                   : !strcmp(type, types[*kind]))
            return true;
    return false;
}

bool types_agree(const char *first, const char *second) {
    size_t length = strcspn(first, "<>");
    if (string_is("any", first, length) || string_is("any", second, strcspn(second, "<>")))
        return true;
    return first[length] == '<' ? !strncmp(first, second, length + 1) &&
                                      types_agree(first + length + 1, second + length + 1)
                                : !strcmp(first, second);
}

bool parse_value(const char *string, const char *type, Value *value) {
    if (type && !strcmp(type, "any"))
        return parse_value(string, "int", value) || parse_value(string, "bool", value) ||
               parse_value(string, "float", value) || parse_value(string, "char", value);
    char *end;
    errno = 0;
    if (!type || !strcmp(type, "int")) {
        *value = (Value){.kind = VALUE_INTEGER, .number = strtoll(string, &end, 10)};
        return *string && !*end && !errno;
    }
    if (!strcmp(type, "float")) {
        *value = (Value){.kind = VALUE_FLOAT, .real = strtod(string, &end)};
        return *string && !*end;
    }
    if (!strcmp(type, "bool")) {
        *value = (Value){.kind = VALUE_BOOLEAN, .number = !strcmp(string, "true")};
        return value->number || !strcmp(string, "false");
    }
    uint32_t code, length = utf8_decode(string, &code);
    *value = (Value){.kind = VALUE_CHARACTER, .number = code};
    return !strcmp(type, "char") && length && !string[length];
}
