// The lines that the watcher prints for one run of an allocator, from `begin` to `end`:
//
//     queue %V WEIGHT                   split %V              insert INDEX INSTRUCTION
//     turn %V WEIGHT %V INTERVAL        spill %V WEIGHT       change INDEX INSTRUCTION
//     tried $P OBSTACLE $P OBSTACLE...  slot %V NUMBER        bundled INDEX INSTRUCTION
//     assign %V WEIGHT $P               done                  remove INDEX
//     evict %V WEIGHT REASON [%V]                             renumber INDEX INDEX
#include "engine/llvm/decisions/events.h"

#include "engine/base/text.h"

#include <string.h>

static const char *const verbs[] = {
    [ALLOCATOR_QUEUE] = "queue",      [ALLOCATOR_TURN] = "turn",     [ALLOCATOR_TRY] = "tried",
    [ALLOCATOR_ASSIGN] = "assign",    [ALLOCATOR_EVICT] = "evict",   [ALLOCATOR_SPLIT] = "split",
    [ALLOCATOR_SPILL] = "spill",      [ALLOCATOR_SLOT] = "slot",     [ALLOCATOR_DONE] = "done",
    [ALLOCATOR_INSERT] = "insert",    [ALLOCATOR_CHANGE] = "change", [ALLOCATOR_REMOVE] = "remove",
    [ALLOCATOR_RENUMBER] = "renumber"};

static const char *const reasons[] = {[EVICTED_BY_WEIGHT] = "weight",
                                      [EVICTED_FOR_HINT] = "hint",
                                      [EVICTED_LAST_CHANCE] = "last-chance",
                                      [EVICTED_BY_EDIT] = "edit",
                                      [EVICTED_TO_RECOLOUR] = "recolour"};

// `count` if it is none of them.
static uint32_t place_among(const char *const *words, uint32_t count, const char *word) {
    uint32_t place = 0;
    while (place < count && (!words[place] || strcmp(words[place], word) != 0))
        place++;
    return place;
}

// "" past the last.
static const char *next_word(char **rest) {
    char *word = *rest;
    *rest += strcspn(word, " ");
    if (**rest)
        *(*rest)++ = '\0';
    return word;
}

static uint32_t next_number(char **rest) {
    return (uint32_t)strtoul(next_word(rest), NULL, 10);
}

// In a dump's form: "head {", a line for each other member, and "}".
static void add_to_bundle(AllocatorEvent *event, Arena *arena, const char *member) {
    int length = (int)strlen(event->text);
    bool is_open = strchr(event->text, '\n');
    event->text = arena_format(arena, "%.*s%s\n%s\n}", is_open ? length - 2 : length, event->text,
                               is_open ? "" : " {", member);
}

void read_watched_line(AllocatorEvents *events, Arena *arena, const char *line) {
    char *rest = arena_string(arena, line, strlen(line));
    const char *verb = next_word(&rest);
    AllocatorEvent event = {.kind = place_among(verbs, COUNT_OF(verbs), verb)};
    if (!strcmp(verb, "bundled") && events->count && vector_last(events).text) {
        next_word(&rest);
        add_to_bundle(&vector_last(events), arena, rest);
    }
    if (event.kind == COUNT_OF(verbs))
        return;
    if (event.kind == ALLOCATOR_TRY) {
        while (*(event.other = next_word(&rest))) {
            uint32_t obstacle = next_number(&rest);
            event.obstacle = MINIMUM(obstacle, OBSTACLE_UNSEEN);
            vector_push(events, event);
        }
        return;
    }
    if (!is_edit(&event))
        event.name = next_word(&rest);
    if (is_edit(&event) || event.kind == ALLOCATOR_SLOT)
        event.index = next_number(&rest);
    else
        event.weight = strtof(next_word(&rest), NULL);
    if (event.kind == ALLOCATOR_RENUMBER)
        event.new_index = next_number(&rest);
    if (event.kind == ALLOCATOR_EVICT)
        event.reason = place_among(reasons, EVICTED_TO_RECOLOUR, next_word(&rest));
    if (!is_edit(&event))
        event.other = next_word(&rest);
    event.text = rest;
    vector_push(events, event);
}
