#include "engine/llvm/decisions/index_list.h"

#include <string.h>

// Only the ends of a long gap can bear on the instructions beside it.
enum { GAP_EDGE = 32 * SLOT_DISTANCE };

static IndexedLine *new_line(IndexList *list, IndexedLine model) {
    return arena_copy(list->arena, &model, sizeof model);
}

void index_list_append(IndexList *list, uint32_t index, const char *text) {
    uint32_t last = list->lines.count ? vector_last(&list->lines)->index : 0;
    if (list->lines.count && index <= last)
        return;
    // A gap in a dump is where instructions were removed.
    for (uint32_t gone = last - last % SLOT_DISTANCE + SLOT_DISTANCE; gone < index;
         gone += SLOT_DISTANCE) {
        if (gone > last + GAP_EDGE && gone + GAP_EDGE < index)
            gone = index - index % SLOT_DISTANCE - GAP_EDGE;
        vector_push(&list->lines, new_line(list, (IndexedLine){LINE_GONE, .index = gone}));
    }
    IndexedLine line = {LINE_INSTRUCTION, index, index + 1, .text = text};
    if (!*text || string_starts_with(text, "bb."))
        line.kind = LINE_LABEL;
    else if (text[strlen(text) - 1] == '{')
        line.kind = LINE_BUNDLE;
    vector_push(&list->lines, new_line(list, line));
}

uint32_t index_list_from(const IndexList *list, uint32_t index) {
    uint32_t place = 0;
    bisect(place, list->lines.count, list->lines.items[place]->index < index);
    return place;
}

uint32_t index_list_find(const IndexList *list, uint32_t index) {
    uint32_t place = index_list_from(list, index);
    const IndexedLine *line = place < list->lines.count ? list->lines.items[place] : NULL;
    return line && line->index == index && line->kind != LINE_GONE ? place : NO_PLACE;
}

uint32_t index_list_neighbour(const IndexList *list, uint32_t place, bool after) {
    if (place == NO_PLACE)
        return NO_PLACE;
    do
        place = after ? place + 1 : place - 1;
    while (place < list->lines.count && list->lines.items[place]->kind == LINE_GONE);
    return place < list->lines.count ? place : NO_PLACE;
}

uint32_t index_list_predict(const IndexList *list, uint32_t place) {
    if (place == NO_PLACE || place + 1 >= list->lines.count)
        return 0;
    uint32_t index = list->lines.items[place]->index;
    uint32_t half = index_of_slot((list->lines.items[place + 1]->index - index) / 2);
    return index + (half ? half : SLOT_DISTANCE / 2);
}

static void touch(IndexList *list, IndexedLine *line) {
    if (!line->touched)
        vector_push(&list->touched, line);
    line->touched = true;
}

IndexedLine *index_list_insert(IndexList *list, uint32_t place) {
    uint32_t index = index_list_predict(list, place++);
    if (!index)
        return NULL;
    IndexedLines *lines = &list->lines;
    IndexedLine *made = new_line(list, (IndexedLine){LINE_INSTRUCTION, .index = index});
    vector_insert(lines, place, made);
    touch(list, made);
    while (++place < lines->count && lines->items[place]->index <= index) {
        lines->items[place]->index = index += SLOT_DISTANCE / 2;
        touch(list, lines->items[place]);
    }
    return made;
}

void index_list_rewrite(IndexList *list, IndexedLine *line, const char *text) {
    if (!line || line->kind != LINE_INSTRUCTION || !*text)
        return;
    line->text = text;
    line->rewritten = true;
    touch(list, line);
}

void index_list_remove(IndexList *list, IndexedLine *line) {
    if (!line || line->kind != LINE_INSTRUCTION)
        return;
    line->kind = LINE_GONE;
    touch(list, line);
}

static int by_falling_index(const void *left, const void *right) {
    return COMPARE((*(IndexedLine *const *)right)->index, (*(IndexedLine *const *)left)->index);
}

// Indexes only rise, so renumbering from the end keeps them in order all the while.
void index_list_report(IndexList *list, AllocatorEvents *events) {
    vector_sort(&list->touched, by_falling_index);
    each_item (IndexedLine *, line, &list->touched)
        if (line->reported && line->kind == LINE_GONE) {
            vector_push(events, (AllocatorEvent){ALLOCATOR_REMOVE, .index = line->reported - 1});
            line->reported = 0;
        }
    each_item (IndexedLine *, line, &list->touched)
        if (line->reported && line->reported != line->index + 1)
            vector_push(events, (AllocatorEvent){ALLOCATOR_RENUMBER, .index = line->reported - 1,
                                                 .new_index = line->index});
    while (list->touched.count) {
        IndexedLine *line = vector_pop(&list->touched);
        bool changes = line->rewritten && line->kind != LINE_GONE;
        if (changes)
            vector_push(events,
                        (AllocatorEvent){line->reported ? ALLOCATOR_CHANGE : ALLOCATOR_INSERT,
                                         .text = line->text, .index = line->index});
        if (changes || line->reported)
            line->reported = line->index + 1;
        line->touched = line->rewritten = false;
    }
}
