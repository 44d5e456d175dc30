#include "tui/views/shared/words.h"

#include "engine/ir/slots.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

void add_register(Line *line, const Scene *scene, const Snapshot *snapshot, uint32_t reg) {
    add_register_name(line, scene->trace, reg, register_style(snapshot, reg), scene->selected);
}

static bool continues_name(char character) {
    return isalnum((unsigned char)character) || character & 0x80 || character == '_' ||
           character == '.' || character == '\'';
}

// The register that a word names, or starts with: %7 in "%7.sub_32bit" and in "%7's".
static uint32_t register_starting(const Trace *trace, const char *word, size_t length) {
    for (size_t end = length; trace && end; end--) {
        bool boundary = end == length || word[end] == '.' || word[end] == '\'';
        uint32_t reg = boundary ? trace_register_named(trace, word, end) : 0;
        if (reg)
            return reg;
    }
    // x86 with variables writes %rax for $rax.
    char respelled[sizeof "$rax"] = "$";
    if (!trace || *word != '%' || length < 3 || length > strlen("%rax") || word[1] != 'r')
        return 0;
    memcpy(respelled + 1, word + 1, length - 1);
    return trace_register_named(trace, respelled, length);
}

// How a text's registers get their colours.
typedef struct Colouring {
    const Snapshot *snapshot;
    uint32_t position; // NOWHERE in prose
    Numbers results;   // those of the instruction that its text has yet to mention
} Colouring;

// Results are printed first, so a written register's first mention is its def.
static bool take_result(Colouring *colouring, uint32_t reg) {
    vector_each (uint32_t, result, &colouring->results) {
        if (*result == reg) {
            *result = 0;
            return true;
        }
    }
    return false;
}

static Style mention_style(Colouring *colouring, uint32_t reg) {
    const Snapshot *snapshot = colouring->snapshot;
    const LiveSegment *segment = NULL;
    if (colouring->position != NOWHERE && register_kind(snapshot->trace, reg) == REGISTER_VIRTUAL)
        segment = live_at(liveness_main_range(&snapshot->liveness, reg),
                          point_at(snapshot_slot_holder(snapshot, colouring->position),
                                   take_result(colouring, reg) ? SLOT_REGISTER : SLOT_BLOCK));
    return segment ? segment_style(snapshot, segment) : register_style(snapshot, reg);
}

// Whether the words after an "a" show it to be a name, and not the article.
static bool follows_a_name(const char *rest) {
    if (*rest != ' ' || !islower((unsigned char)rest[1]))
        return *rest != ' ' || !(isalnum((unsigned char)rest[1]) || rest[1] == '`');
    OWNED Text word = {0};
    text_add_bytes(&word, rest + 1, strspn(rest + 1, "abcdefghijklmnopqrstuvwxyz"));
    const char *last = word.bytes + word.length - 1;
    bool verb = word.length > 1 && *last == 's' && !strchr("su", last[-1]);
    return verb || words_contain("and as at before by can cannot could for from got in into must "
                                 "next now on or to until went will with would",
                                 word.bytes);
}

// A plain word is a register only if the step is about it. A number, which DIMACS has for a name,
// cannot be told from a degree or a cost, so it is left plain.
static bool is_mention(const Numbers *subjects, uint32_t reg, const char *word) {
    if (isdigit((unsigned char)*word))
        return false;
    return !isalpha((unsigned char)*word) ||
           (numbers_contain(subjects, reg) && (!strchr("aA", *word) || follows_a_name(word + 1)));
}

uint32_t register_mentioned(const Trace *trace, const Numbers *subjects, const char *text,
                            size_t *length) {
    *length = 1;
    if (*text == '%' || *text == '$' || continues_name(*text))
        while (continues_name(text[*length]))
            ++*length;
    uint32_t reg = register_starting(trace, text, *length);
    if (!reg || (subjects && !is_mention(subjects, reg, text)))
        return 0;
    *length = strlen(register_name(trace, reg));
    return reg;
}

static void add_coloured(Line *line, const Scene *scene, Colouring *colouring, Style style,
                         const char *text) {
    bool muted = style == FAINT || style == REMOVED;
    const Numbers *subjects = colouring->position == NOWHERE && colouring->snapshot
                                  ? &colouring->snapshot->reason.registers
                                  : NULL;
    while (*text) {
        size_t length;
        uint32_t reg = register_mentioned(scene->trace, subjects, text, &length);
        if (reg) {
            uint32_t first = line->count;
            add_register_name(line, scene->trace, reg,
                              muted || quiz_hides_intervals(scene)
                                  ? style
                                  : mention_style(colouring, reg) | (style & BOLD),
                              scene->selected);
            if (*text == '%')
                line->items[first].character = '%';
        } else {
            bool filler =
                colouring->position != NOWHERE && !muted &&
                ((length == 1 && strchr(",=_", *text)) || string_starts_with(text, "$noreg"));
            line_add_bytes(line, filler ? FAINT : style, text, length);
        }
        text += length;
    }
}

void add_words(Line *line, const Scene *scene, Style style, const char *text) {
    add_coloured(line, scene, &(Colouring){scene->snapshot, NOWHERE, {0}}, style, text);
}

void add_code(Line *line, const Scene *scene, const Snapshot *snapshot, uint32_t position,
              Style style, const char *text) {
    OWNED Numbers results = {0};
    vector_each (const uint32_t, reg, &snapshot->lines[position].writes)
        vector_push(&results, *reg);
    add_coloured(line, scene, &(Colouring){snapshot, position, results}, style, text);
}

void add_point(Line *line, const Snapshot *snapshot, Style style, Point point) {
    OWNED Text text = {0};
    snapshot_print_point(&text, snapshot, point);
    line_add(line, style, text.bytes);
}

void add_real(Line *line, Style style, double real) {
    if (isnan(real))
        line_add(line, FAINT, "–");
    else if (isinf(real))
        line_add(line, style, "∞");
    else
        line_format(line, style, fabs(real) >= 100 && fabs(real) < 1e7 ? "%.0f" : "%.3g", real);
}

const char *chosen_text(const Scene *scene, const InstructionRow *row) {
    return scene->full_text ? row->text : row->brief;
}

int draw_prose(const Scene *scene, Area area, int y, Style style, const char *text) {
    OWNED Text paragraph = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        bool kept = !length || *text == ' ';
        text_add(&paragraph, paragraph.length ? " " : "");
        text_add_bytes(&paragraph, text, length);
        text += length + (text[length] == '\n');
        if (!kept && *text && *text != '\n' && *text != ' ')
            continue;
        Line line = {0};
        add_words(&line, scene, style, paragraph.bytes);
        y = area_wrap(area, 0, y, 0, &line);
        text_truncate(&paragraph, 0);
    }
    return y;
}

int draw_note(const Scene *scene, const Bookmark *bookmark, Area area, int y) {
    Line line = {0};
    line_format(&line, CHANGED | BOLD, "◆ %s{changed}%s",
                *bookmark->name || *bookmark->note ? bookmark->name : "bookmark",
                *bookmark->name && *bookmark->note ? ": " : "");
    add_words(&line, scene, CHANGED, bookmark->note);
    return area_wrap(area, 0, y, 2, &line);
}
