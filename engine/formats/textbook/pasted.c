#include "engine/formats/textbook/pasted.h"

#include "engine/base/utf8.h"

#include <string.h>
#include <utf8proc.h>

// Signs that NFKC keeps apart from those on a keyboard. One character stands for one where it can,
// so that an error's column is the file's.
static const struct {
    const char *typed, *pasted;
} signs[] = {
    {"-", "‐‑‒–—―−˗➖"},
    {"*", "×∗⋆·⋅∙✕"},
    {"/", "÷∕⁄"},
    {"&", "∧"},
    {"|", "∨∣"},
    {"^", "ˆ⊕⊻"},
    {"<<", "≪«"},
    {">>", "≫»"},
    {"==", "≡"},
    {"≤", "⩽≦"},
    {"≥", "⩾≧"},
    {":", "∶"},
    {"←", "⟵⇐⟸⇽⬅≔"},
    {"'", "‘’′ʹʼ´"},
    {"''", "″"},
    {"'''", "‴"},
    {"\"", "“”"},
    {" ", "\f"},
    {"\n", "\v\xC2\x85\u2028\u2029"},
};

// What would be typed for the character at `at`, or NULL.
static const char *typed_for(const char *at, uint32_t length) {
    char character[5] = {0};
    if (!length || (*at >= ' ' && *at <= '~'))
        return NULL;
    memcpy(character, at, length);
    for (size_t index = 0; index < COUNT_OF(signs); index++)
        if (strstr(signs[index].pasted, character))
            return signs[index].typed;
    return NULL;
}

CharacterForm character_form(uint32_t code) {
    switch (utf8proc_get_property((utf8proc_int32_t)code)->decomp_type) {
    case UTF8PROC_DECOMP_TYPE_SUB:
        return CHARACTER_SUBSCRIPT;
    case UTF8PROC_DECOMP_TYPE_SUPER:
    case UTF8PROC_DECOMP_TYPE_FRACTION:
    case UTF8PROC_DECOMP_TYPE_CIRCLE:
    case UTF8PROC_DECOMP_TYPE_SQUARE:
        return CHARACTER_NOTATION;
    default:
        return CHARACTER_PLAIN;
    }
}

// Whether the character at `at` is typed as that one. Its length if so, else 0.
static uint32_t length_if_typed(const char *at, char wanted) {
    uint32_t code, length = utf8_decode(at, &code);
    const char *typed = typed_for(at, length);
    return *at == wanted || (typed && *typed == wanted && !typed[1]) ? length : 0;
}

// How many bytes from `at` must stay as they are.
static size_t verbatim_length(const char *at, bool after_quote) {
    uint32_t code, length = utf8_decode(at, &code);
    if (!length)
        return 1;
    if ((after_quote && length_if_typed(at + length, '\'')) || character_form(code))
        return length;
    const char *end = at;
    if (*at == '#' || string_starts_with(at, "//"))
        while (*end && !length_if_typed(end, '\n'))
            end++;
    return (size_t)(end - at);
}

void respell_pasted(Text *text, bool has_characters) {
    Text plain = {0}, code = {0};
    bool after_quote = false;
    for (const char *at = text_string(text); *at;) {
        size_t kept = verbatim_length(at, after_quote);
        uint32_t length = kept ? 0 : utf8_decode(at, &(uint32_t){0});
        const char *typed = typed_for(at, length);
        text_add_bytes(&code, typed ? typed : at, typed ? strlen(typed) : length);
        // A line at a time, since normalising takes several times the text's size.
        if (kept || *at == '\n' || !at[length]) {
            utf8_add_normalised(&plain, text_string(&code), code.length);
            text_truncate(&code, 0);
            text_add_bytes(&plain, at, kept);
        }
        after_quote = has_characters && !kept && length_if_typed(at, '\'');
        at += kept + length;
    }
    text_free(&code);
    text_free(text);
    *text = plain;
}
