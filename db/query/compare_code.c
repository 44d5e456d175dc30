#include "db/query/compare_code.h"

#include "engine/match/align.h"

#include <ctype.h>
#include <string.h>

typedef enum TokenKind { TOKEN_END, TOKEN_TEXT, TOKEN_NAME, TOKEN_PHYSICAL } TokenKind;

typedef struct Token {
    TokenKind kind;
    const char *start;
    size_t length;
    uint32_t name; // a register's id, or the count of those + a block's
} Token;

typedef struct Side {
    const Trace *trace;
    const Snapshot *snapshot;
    NameTable blocks;
    Numbers lines;    // positions
    Numbers partners; // by name: 1 + the other side's name that it has stood against, or 0
} Side;

static void side_begin(Side *side, const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    *side = (Side){.trace = trace, .snapshot = snapshot};
    for (uint32_t position = 0; position + 1 < trace->entries.count; position++)
        if (snapshot_line(snapshot, position) &&
            strcmp(trace->entries.items[position].row.kind, "debug") != 0)
            vector_push(&side->lines, position);
    for (uint32_t block = 0; block < trace->block_count; block++) {
        const BlockRow *row = &snapshot->blocks[block];
        if (row->life.until)
            names_set(&side->blocks, row->name, strlen(row->name), block);
    }
    vector_extend(&side->partners, trace->registers.count + trace->block_count);
}

static void side_end(Side *side) {
    names_free(&side->blocks);
    vector_free(&side->lines);
    vector_free(&side->partners);
}

static bool in_word(char character) {
    return isalnum((unsigned char)character) || character & 0x80 ||
           (character && strchr("_.'", character));
}

// Whether the token is a register or a block. A block is mentioned as %bb.7 or .loop.
static bool recognise(const Side *side, Token *token) {
    const Trace *trace = side->trace;
    uint32_t reg = trace_register_named(trace, token->start, token->length);
    bool marked = strchr("%.", *token->start);
    uint32_t block = names_find(&side->blocks, token->start, token->length);
    if (block == NAME_ABSENT && marked)
        block = names_find(&side->blocks, token->start + 1, token->length - 1);
    if (!reg && block == NAME_ABSENT)
        return false;
    token->kind =
        reg && register_kind(trace, reg) == REGISTER_PHYSICAL ? TOKEN_PHYSICAL : TOKEN_NAME;
    token->name = reg ? reg : trace->registers.count + block;
    return true;
}

// What says nothing about the code: where it came from, and the numbers of metadata.
static const char *skip_asides(const char *at) {
    static const char *const asides[] = {", debug-location !", " debug-location !", "!"};
    for (uint32_t index = 0; index < COUNT_OF(asides); index++) {
        if (string_starts_with(at, asides[index]) &&
            isdigit((unsigned char)at[strlen(asides[index])])) {
            at += strlen(asides[index]);
            return at + strspn(at, "0123456789");
        }
    }
    return at;
}

static Token next_token(const Side *side, const char **text) {
    const char *start = skip_asides(*text);
    size_t length = *start != '\0';
    if (length && (strchr("%$", *start) || in_word(*start)))
        while (in_word(start[length]))
            length++;
    Token token = {length ? TOKEN_TEXT : TOKEN_END, start, length, 0};
    // A name may be only the word's beginning, as in %7.sub_32bit or at the end of a sentence.
    while (token.length &&
           !((token.length == length || start[token.length] == '.') && recognise(side, &token)))
        token.length--;
    token.length = token.length ? token.length : length;
    *text = start + token.length;
    // What follows a block's name is the title that the IR gave it.
    if (token.kind == TOKEN_NAME && token.name >= side->trace->registers.count)
        *text = start + length;
    return token;
}

static const char *text_at(const Side *side, uint32_t position) {
    const InstructionRow *row = snapshot_line(side->snapshot, position);
    return side->trace->entries.items[position].label ? row->brief : row->text;
}

// Two names correspond from when they first stand against each other.
static bool correspond(Side sides[2], uint32_t first, uint32_t second) {
    if (!sides[0].partners.count)
        return true;
    uint32_t *forth = &sides[0].partners.items[first], *back = &sides[1].partners.items[second];
    if (!*forth && !*back) {
        *forth = second + 1;
        *back = first + 1;
    }
    return *forth == second + 1;
}

static bool same_text(Side sides[2], const char *left, const char *right) {
    for (;;) {
        Token first = next_token(&sides[0], &left), second = next_token(&sides[1], &right);
        if (first.kind != second.kind || first.kind == TOKEN_END)
            return first.kind == second.kind;
        if (first.kind == TOKEN_NAME ? !correspond(sides, first.name, second.name)
                                     : first.length != second.length ||
                                           memcmp(first.start, second.start, first.length) != 0)
            return false;
    }
}

static bool same_line(Side sides[2], uint32_t left, uint32_t right) {
    return same_text(sides, text_at(&sides[0], left), text_at(&sides[1], right));
}

bool same_but_for_names(Trace *const traces[2], const StepRow rows[2]) {
    Side sides[] = {{.trace = traces[0]}, {.trace = traces[1]}};
    return same_text(sides, rows[0].text, rows[1].text);
}

bool same_code(Snapshot *const snapshots[2]) {
    Side sides[2];
    side_begin(&sides[0], snapshots[0]);
    side_begin(&sides[1], snapshots[1]);
    bool same = sides[0].lines.count == sides[1].lines.count;
    for (uint32_t index = 0; same && index < sides[0].lines.count; index++)
        same = same_line(sides, sides[0].lines.items[index], sides[1].lines.items[index]);
    side_end(&sides[0]);
    side_end(&sides[1]);
    return same;
}

// Lines are paired by their shape: the brief text without its registers and blocks. In two runs
// on one file, an instruction of the input goes by its line there instead.
static void list_shapes(const Side *side, bool one_file, Keys *shapes) {
    vector_each (uint32_t, position, &side->lines) {
        const InstructionRow *row = snapshot_line(side->snapshot, *position);
        uint32_t line = side->trace->entries.items[*position].row.line;
        uint32_t shape = one_file ? line : 0;
        const char *text = shape ? "" : row->brief;
        for (Token token; (token = next_token(side, &text)).kind != TOKEN_END;)
            for (size_t index = 0; token.kind == TOKEN_TEXT && index < token.length; index++)
                shape = shape * 31 + (unsigned char)token.start[index];
        vector_push(shapes, shape + UINT64_C(1)); // 0 would fit nothing
    }
}

void pair_lines(Snapshot *const snapshots[2], bool one_file, LinePairs *pairs) {
    Side sides[2];
    Keys shapes[2] = {0};
    Numbers partners[2] = {0};
    for (int side = 0; side < 2; side++) {
        side_begin(&sides[side], snapshots[side]);
        list_shapes(&sides[side], one_file, &shapes[side]);
        while (partners[side].count < shapes[side].count)
            vector_push(&partners[side], NO_PARTNER);
    }
    align_in_order((Stretch){shapes[0].items, partners[0].items, 0, shapes[0].count},
                   (Stretch){shapes[1].items, partners[1].items, 0, shapes[1].count});
    for (uint32_t next[2] = {0}; next[0] < partners[0].count || next[1] < partners[1].count;) {
        // Between two matches, the lines that are left over share rows.
        bool matched = next[0] < partners[0].count && partners[0].items[next[0]] == next[1];
        LinePair pair = {{NOWHERE, NOWHERE}, false};
        for (int side = 0; side < 2; side++)
            if (matched || (next[side] < partners[side].count &&
                            partners[side].items[next[side]] == NO_PARTNER))
                pair.positions[side] = sides[side].lines.items[next[side]++];
        pair.same = matched && same_line(sides, pair.positions[0], pair.positions[1]);
        vector_push(pairs, pair);
    }
    for (int side = 0; side < 2; side++) {
        side_end(&sides[side]);
        vector_free(&shapes[side]);
        vector_free(&partners[side]);
    }
}
