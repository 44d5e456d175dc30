// The code as lines of text under slot indexes, while a debug log is read. The log gives an edit
// only by index, and does not say when an insertion pushes later indexes up. So the numbering is
// followed here: a new instruction takes the middle of its gap, and where there is no gap, those
// after it are spaced by 8 until they are in order. A removed instruction keeps its index.
#pragma once

#include "engine/llvm/decisions/events.h"

#define NO_PLACE UINT32_MAX

typedef struct IndexedLine {
    enum { LINE_GONE, LINE_LABEL, LINE_INSTRUCTION, LINE_BUNDLE } kind;
    uint32_t index;
    uint32_t reported; // 1 + the index by which the events know it, or 0
    const char *text;  // NULL for an instruction that the log has not printed yet
    bool touched, rewritten;
} IndexedLine;

typedef VECTOR(IndexedLine *) IndexedLines;

typedef struct IndexList {
    Arena *arena;
    IndexedLines lines;   // by rising index
    IndexedLines touched; // since the last report
} IndexList;

// Adds the next line of a dump; "" ends the function.
void index_list_append(IndexList *list, uint32_t index, const char *text);
// The place in `lines` of the first with this index or a later one.
uint32_t index_list_from(const IndexList *list, uint32_t index);
// The place of the instruction or label that has the index, or NO_PLACE.
uint32_t index_list_find(const IndexList *list, uint32_t index);
// The nearest place before or after this one whose line is not gone, or NO_PLACE.
uint32_t index_list_neighbour(const IndexList *list, uint32_t place, bool after);
// The index that an instruction would get directly after this place, or 0 if none can go there.
uint32_t index_list_predict(const IndexList *list, uint32_t place);
// NULL if nothing can go there.
IndexedLine *index_list_insert(IndexList *list, uint32_t place);
// These pass over NULL, a label, and a bundle, of which the log prints only single members.
void index_list_rewrite(IndexList *list, IndexedLine *line, const char *text);
void index_list_remove(IndexList *list, IndexedLine *line);
// Adds the edits since the last call.
void index_list_report(IndexList *list, AllocatorEvents *events);

static inline IndexedLine *index_list_line(const IndexList *list, uint32_t index) {
    uint32_t place = index_list_find(list, index);
    return place == NO_PLACE ? NULL : list->lines.items[place];
}
