// LLVM prints a block's instructions in order, and nearly all as one line each. A few print as
// several lines or as none. So the lines are shared out in order, in the way that makes them most
// like their instructions.
#include "engine/llvm/assembly/assembly.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

enum {
    SAME_MNEMONIC = 3,
    SAME_SOURCE_LINE = 2,
    SURPRISE = 5, // an ordinary instruction has no line, or one more
    SLACK = 8,    // how far the pairs may stray beyond what the two counts demand
    MOST_CELLS = 1 << 24,
    IMPOSSIBLE = INT_MIN / 2,
};

#define SILENT                                                                                     \
    "KILL IMPLICIT_DEF CFI_INSTRUCTION EH_LABEL GC_LABEL ANNOTATION_LABEL BUNDLE MEMBARRIER "      \
    "FAKE_USE PSEUDO_PROBE JUMP_TABLE_DEBUG_INFO CONSTPOOL_ENTRY"

// How the best way to a cell ends: its instruction gets its first line, a further line, or none.
typedef enum PairMove { FIRST_LINE, FURTHER_LINE, NO_LINE } PairMove;

typedef struct PairCell {
    int score;
    uint8_t move;
} PairCell;

static bool has_word(const char *text, const char *word, size_t length) {
    for (const char *at = text; *at; at++)
        if (!strncmp(at, word, length) && !isalnum((unsigned char)at[length]) &&
            (at == text || !isalnum((unsigned char)at[-1])))
            return true;
    return false;
}

static int likeness(const AssemblyLine *line, const PrintedInstruction *instruction) {
    int score = line->line && line->line == instruction->line ? SAME_SOURCE_LINE : 0;
    size_t length = strcspn(line->text, " .");
    for (const char *at = instruction->opcode; *at; at++)
        if (!strncasecmp(at, line->text, MINIMUM(length, 3))) {
            score += SAME_MNEMONIC;
            break;
        }
    for (const char *at = line->text + length; *at; at += MAXIMUM(length, 1)) {
        for (length = 0; isalnum((unsigned char)at[length]);)
            length++;
        score += length && has_word(instruction->text, at, length);
    }
    return score + (strstr(line->comment, "-byte ") && strstr(instruction->text, "%stack."));
}

// A stand-in for a sequence has a word or an underscore in its name, as in PseudoCALL or TLS_addr.
static int surprise(const PrintedInstruction *instruction) {
    const char *opcode = instruction->opcode;
    if (string_starts_with(opcode, "INLINEASM"))
        return 0;
    return strstr(opcode, "Pseudo") || strchr(opcode, '_') ? SURPRISE - 2 : SURPRISE;
}

static void consider(PairCell *cell, int score, PairMove move) {
    if (score > cell->score)
        *cell = (PairCell){score, (uint8_t)move};
}

void assembly_pair(AssemblyLine *lines, uint32_t line_count, const PrintedInstruction *instructions,
                   uint32_t count) {
    OWNED VECTOR(AssemblyLine *) code = {0};
    OWNED VECTOR(const PrintedInstruction *) printed = {0};
    for (uint32_t index = 0; index < line_count; index++)
        if (!lines[index].is_label)
            vector_push(&code, &lines[index]);
    for (const PrintedInstruction *at = instructions; at < instructions + count; at++)
        if (!words_contain(SILENT, at->opcode) && !string_starts_with(at->opcode, "DBG_"))
            vector_push(&printed, at);
    // A row is a number of instructions dealt with. A column is how many more lines than that.
    int64_t rows = printed.count, surplus = (int64_t)code.count - rows;
    int64_t least = MINIMUM(surplus, 0) - SLACK, width = MAXIMUM(surplus, 0) + SLACK + 1 - least;
    if (!rows || (rows + 1) * width > MOST_CELLS)
        return;
    OWNED PairCell *cells = memory_allocate((size_t)((rows + 1) * width), sizeof *cells);
    for (int64_t row = 0; row <= rows; row++)
        for (int64_t column = 0; column < width; column++) {
            PairCell *cell = &cells[row * width + column];
            int64_t used = row + least + column;
            cell->score = row || used ? IMPOSSIBLE : 0;
            if (!row || used < 0 || used > code.count)
                continue;
            const PrintedInstruction *instruction = printed.items[row - 1];
            int like = used ? likeness(code.items[used - 1], instruction) : 0;
            if (used)
                consider(cell, cell[-width].score + like, FIRST_LINE);
            if (used && column)
                consider(cell, cell[-1].score + like - surprise(instruction), FURTHER_LINE);
            if (column + 1 < width)
                consider(cell, cell[1 - width].score - surprise(instruction), NO_LINE);
        }
    for (int64_t row = rows, used = code.count; row && used;) {
        PairMove move = cells[row * width + used - row - least].move;
        if (move != NO_LINE)
            code.items[--used]->entry = printed.items[row - 1]->entry;
        row -= move != FURTHER_LINE;
    }
}
