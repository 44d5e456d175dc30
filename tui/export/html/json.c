#include "engine/formats/emit.h"
#include "tui/export/html/contents.h"

#include <string.h>

// A line's key ends with a space, which no value does.
static void begin_value(Text *json, const char *name) {
    if (json->length && !strchr("[{ ", json->bytes[json->length - 1]))
        text_add_character(json, ',');
    if (!name)
        return;
    emit_json_string(json, name);
    text_add_character(json, ':');
}

void json_begin(Text *json, const char *name, char bracket) {
    begin_value(json, name);
    text_add_character(json, bracket);
}

void json_add_string(Text *json, const char *name, const char *string) {
    begin_value(json, name);
    emit_json_string(json, string);
}

void json_add_number(Text *json, const char *name, uint32_t number) {
    begin_value(json, name);
    text_add_number(json, number);
}

void json_add_verbatim(Text *json, const char *name, const char *value) {
    begin_value(json, name);
    text_add(json, value);
}

void json_add_flag(Text *json, const char *name, bool flag) {
    json_add_verbatim(json, name, flag ? "true" : "false");
}

void json_add_numbers(Text *json, const char *name, const Numbers *numbers) {
    json_begin(json, name, '[');
    each_item (uint32_t, number, numbers)
        json_add_number(json, NULL, number);
    text_add_character(json, ']');
}
