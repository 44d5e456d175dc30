// Styled text and screens, as TeX.
#include "engine/base/utf8.h"
#include "tui/draw/colours.h"
#include "tui/export/beamer/tex.h"
#include "tui/views/shared/words.h"

#include <string.h>

static const char *const colour_names[FIRST_HUE] = {
    [PLAIN] = "pwPlain", [FAINT] = "pwFaint",     [ACCENT] = "pwAccent",
    [ADDED] = "pwAdded", [REMOVED] = "pwRemoved", [CHANGED] = "pwChanged",
};
static const char *const hue_names[HUE_COUNT] = {"pwA", "pwB", "pwC", "pwD",
                                                 "pwE", "pwF", "pwG", "pwH"};

const char *tex_colour(Style style) {
    int colour = style & COLOUR_MASK;
    const char *name = colour < FIRST_HUE ? colour_names[colour] : hue_names[colour - FIRST_HUE];
    return name ? name : colour_names[FAINT];
}

void tex_define_colours(Text *tex) {
    for (int colour = 0; colour < COLOUR_COUNT; colour++)
        if (colour >= FIRST_HUE || colour_names[colour])
            text_format(tex, "\\definecolor{%s}{HTML}{%06X}\n", tex_colour((Style)colour),
                        rgb_on_paper((Style)colour));
}

// What passwalk's own sentences and a teacher's names are likely to hold.
static const struct {
    wchar_t character;
    const char *formula;
} formulas[] = {
    {L'→', "\\rightarrow"},
    {L'←', "\\leftarrow"},
    {L'×', "\\times"},
    {L'−', "-"},
    {L'≤', "\\leq"},
    {L'≥', "\\geq"},
    {L'≠', "\\neq"},
    {L'∞', "\\infty"},
    {L'·', "\\cdot"},
    {L'…', "\\ldots"},
    {L'∪', "\\cup"},
    {L'∅', "\\emptyset"},
    {L'✓', "\\surd"},
    {L'✗', "\\times"},
    {L'●', "\\bullet"},
    {L'┴', "\\bot"},
    {L'′', "'"},
    {L'–', "\\mbox{--}"},
    {L'—', "\\mbox{---}"},
    {L'α', "\\alpha"},
    {L'β', "\\beta"},
    {L'γ', "\\gamma"},
    {L'δ', "\\delta"},
    {L'ε', "\\epsilon"},
    {L'θ', "\\theta"},
    {L'λ', "\\lambda"},
    {L'μ', "\\mu"},
    {L'π', "\\pi"},
    {L'σ', "\\sigma"},
    {L'τ', "\\tau"},
    {L'φ', "\\phi"},
    {L'ω', "\\omega"},
};

static bool is_accented_letter(wchar_t character) {
    return character >= L'À' && character <= L'ÿ' && !wcschr(L"Ð×Þð÷þ", character);
}

static void add_beyond_ascii(Text *tex, wchar_t character) {
    for (uint32_t index = 0; index < COUNT_OF(formulas); index++) {
        if (formulas[index].character == character) {
            text_format(tex, "$%s$", formulas[index].formula);
            return;
        }
    }
    if (character >= L'₀' && character <= L'₉') {
        text_format(tex, "${}_%d$", (int)(character - L'₀'));
    } else if (is_accented_letter(character)) {
        utf8_encode(tex, (uint32_t)character);
    } else {
        text_format(tex, "\\pwunicode{%04X}{", (unsigned)character);
        utf8_encode(tex, (uint32_t)character);
        text_add_character(tex, '}');
    }
}

static void add_character(Text *tex, wchar_t character) {
    if (character > '~')
        add_beyond_ascii(tex, character);
    else if (strchr("%&#", character))
        text_format(tex, "\\%c", (char)character);
    else if (strchr("\\{}$_^~<>|\"`", character))
        text_format(tex, "\\pwascii{%d}", (int)character);
    else if (strchr("-'", character) && tex->length && tex->bytes[tex->length - 1] == character)
        text_format(tex, "{}%c", (char)character); // or the two would make a dash or a quote
    else
        text_add_character(tex, (char)character);
}

void tex_add(Text *tex, const char *words) {
    add_escaped(tex, words, add_character);
}

static void add_cells(Text *tex, const GridCell *cell, const GridCell *end) {
    enum { LONGEST_WORD = 24 };
    int word = 0;
    while (cell < end) {
        const char *colour = tex_colour(cell->style);
        bool plain = colour == tex_colour(PLAIN);
        // \textcolor drops a blank that it starts with.
        if (!plain)
            text_format(tex, "\\textcolor{%s}{%s", colour, cell->character == ' ' ? "{}" : "");
        for (; cell < end && tex_colour(cell->style) == colour; cell++) {
            if (cell->character)
                add_character(tex, cell->character);
            // A long name, or a merged node's, would stick out of the column.
            word = cell->character == ' ' ? 0 : word + 1;
            if (cell->character == '&' || word > LONGEST_WORD)
                text_add(tex, "\\allowbreak{}");
        }
        text_add(tex, plain ? "" : "}");
    }
}

void tex_add_code(Text *tex, const Line *line) {
    text_add(tex, "\\texttt{");
    if (line->count)
        add_cells(tex, line->items, line->items + line->count);
    text_add_character(tex, '}');
}

static void add_prose(Text *tex, const Scene *scene, const char *words) {
    OWNED Line line = {0};
    add_words(&line, scene, PLAIN, words);
    for (uint32_t at = 0, end = 0; at < line.count; at = end) {
        const GridCell *cells = line.items;
        while (end < line.count && cells[end].link.argument == cells[at].link.argument)
            end++;
        // A name of plain letters may as well be a word, such as "a".
        bool code = cells[at].link.argument && strchr("%$", *cells[at].link.argument);
        for (uint32_t index = at; !code && index < end; index++)
            line.items[index].style = PLAIN;
        text_add(tex, code ? "\\texttt{" : "");
        add_cells(tex, cells + at, cells + end);
        text_add(tex, code ? "}" : "");
    }
}

void tex_add_sentence(Text *tex, const Scene *scene, const char *words) {
    OWNED char *copy = memory_string(words);
    char *rest = copy;
    for (char *open, *close;
         (open = strchr(rest, '`')) && (close = strchr(open + 1, '`')) && close > open + 1;
         rest = close + 1) {
        *open = *close = '\0';
        add_prose(tex, scene, rest);
        OWNED Line code = {0};
        add_words(&code, scene, PLAIN, open + 1);
        tex_add_code(tex, &code);
    }
    add_prose(tex, scene, rest);
}
