// The decisions that -debug-only=regalloc prints for the greedy allocator. A turn looks like this:
//
//     selectOrSplit GR64:%3 [224r,368B:0) 0@224r  weight:1.818783e-02
//     RS_Assign Cascade 0
//     evicting $r12 interference: Cascade 1
//     unassigning %0 from $r12: R12B R12BH R12WH
//     assigning %3 to $r12: ...
//     queuing new interval: %0 [176r,368B:0) 0@176r  weight:1.744924e-02
#include "engine/llvm/decisions/debug_reader.h"

#include <ctype.h>
#include <string.h>

static AllocatorEvent event_about(GreedyReader *reader, AllocatorEventKind kind, const char *text) {
    return (AllocatorEvent){kind, debug_register(reader->arena, text, '%'),
                            .weight = debug_weight(text)};
}

// Reports a split or a spill once all its lines have been read.
static void settle(GreedyReader *reader) {
    if (reader->splits)
        vector_push(reader->events, (AllocatorEvent){ALLOCATOR_SPLIT, .name = reader->subject});
    index_list_report(&reader->code, reader->events);
    vector_each (const AllocatorEvent, event, &reader->queued)
        vector_push(reader->events, *event);
    reader->queued.count = reader->separated.count = 0;
    reader->splits = false;
}

static void begin_turn(GreedyReader *reader, const char *rest) {
    settle(reader);
    AllocatorEvent turn = event_about(reader, ALLOCATOR_TURN, rest);
    char *register_class = arena_string(reader->arena, rest, strcspn(rest, ":%"));
    for (char *at = register_class; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    turn.other = register_class;
    turn.text = debug_range(rest);
    vector_push(reader->events, turn);
    reader->turn = reader->events->count;
    reader->subject = turn.name;
    reader->copies_early = true;
    reader->missed_hint = reader->last_chance = false;
    reader->reason = EVICTED_BY_EDIT;
}

// The log says that no register was free, but not which were tried. The description has those.
static void note_none_free(GreedyReader *reader, const char *rest) {
    (void)rest;
    reader->missed_hint = false;
    AllocatorEvent *turn = reader->turn ? &reader->events->items[reader->turn - 1] : NULL;
    if (!turn || turn->obstacle)
        return;
    turn->obstacle = OBSTACLE_UNSEEN;
    const Function *function = reader->function;
    uint32_t number = names_find(&function->target->class_names, turn->other, strlen(turn->other));
    if (!function->variant || number >= function->variant->classes.count)
        return;
    each_item (uint32_t, physical, &function->variant->classes.items[number].order)
        if (!is_reserved(function, physical))
            vector_push(reader->events, (AllocatorEvent){ALLOCATOR_TRY,
                                                         .other = arena_format(
                                                             reader->arena, "$%s",
                                                             physical_of(function, physical)->name),
                                                         .obstacle = OBSTACLE_UNSEEN});
}

static void assign(GreedyReader *reader, const char *rest) {
    AllocatorEvent event = event_about(reader, ALLOCATOR_ASSIGN, rest);
    event.other = debug_register(reader->arena, rest, '$');
    vector_push(reader->events, event);
}

static void unassign(GreedyReader *reader, const char *rest) {
    AllocatorEvent event = event_about(reader, ALLOCATOR_EVICT, rest);
    event.reason = reader->reason;
    vector_push(reader->events, event);
}

static void enqueue(GreedyReader *reader, const char *rest) {
    AllocatorEvent event = event_about(reader, ALLOCATOR_QUEUE, rest);
    uint32_t line = names_find(&reader->intervals, event.name, strlen(event.name));
    if (!reader->turn && line != NAME_ABSENT)
        event.weight = debug_weight(reader->lines->items[line]);
    vector_push(&reader->queued, event);
}

static void enqueue_new(GreedyReader *reader, const char *rest) {
    debug_note_new_interval(reader, rest);
    enqueue(reader, rest);
}

static void spill(GreedyReader *reader, const char *rest) {
    settle(reader);
    vector_push(reader->events, event_about(reader, ALLOCATOR_SPILL, rest));
    reader->subject = vector_last(reader->events).name;
    reader->reason = EVICTED_BY_EDIT;
}

static void note_slot(GreedyReader *reader, const char *rest) {
    vector_push(reader->events, (AllocatorEvent){ALLOCATOR_SLOT, .name = reader->subject,
                                                 .index = (uint32_t)strtoul(rest, NULL, 10)});
}

static void end_queue(GreedyReader *reader, EvictionReason reason) {
    if (!reader->done) {
        settle(reader);
        vector_push(reader->events, (AllocatorEvent){.kind = ALLOCATOR_DONE});
    }
    reader->done = true;
    reader->reason = reason;
}

// The lines that say only why the next register to be taken back is.
static void note_reason(GreedyReader *reader, const char *line) {
    if (string_starts_with(line, "missed hint ") || strstr(line, " is available at cost "))
        reader->missed_hint = *line == 'm';
    else if (string_starts_with(line, "evicting "))
        reader->reason = reader->missed_hint ? EVICTED_FOR_HINT : EVICTED_BY_WEIGHT;
    else if (string_starts_with(line, "Try last chance recoloring"))
        reader->last_chance = true;
    else if (string_starts_with(line, "Trying to reconcile hints"))
        end_queue(reader, EVICTED_TO_RECOLOUR);
    else if (string_starts_with(line, "For Slot"))
        end_queue(reader, EVICTED_BY_EDIT);
    if (reader->last_chance && !reader->done)
        reader->reason = EVICTED_LAST_CHANCE;
}

static void read_line(GreedyReader *reader, const char *line) {
    static const struct {
        const char *words;
        void (*read)(GreedyReader *reader, const char *rest);
    } forms[] = {{"selectOrSplit ", begin_turn}, {"RS_", note_none_free},
                 {"assigning ", assign},         {"unassigning ", unassign},
                 {"Enqueuing ", enqueue},        {"queuing new interval:", enqueue_new},
                 {"Inline spilling ", spill},    {"Merged spilled regs: SS#", note_slot}};
    for (size_t index = 0; index < COUNT_OF(forms); index++) {
        const char *rest = debug_after(line, forms[index].words);
        if (rest) {
            forms[index].read(reader, rest);
            return;
        }
    }
    note_reason(reader, line);
    debug_read_edit(reader, line);
}

// Returns the number of the first line after the code.
static uint32_t read_code(GreedyReader *reader) {
    uint32_t number = 0, slot = 0;
    while (number < reader->lines->count) {
        const char *line = reader->lines->items[number++], *text = debug_slot(line, &slot);
        if (string_starts_with(line, "# End machine code"))
            break;
        if (text) {
            index_list_append(&reader->code, index_of_slot(slot), text);
            debug_note_def(reader, text);
        } else if (*line == '%' && !reader->code.lines.count) {
            names_set(&reader->intervals, line, strcspn(line, " "), number - 1);
        }
    }
    index_list_append(&reader->code, index_of_slot(slot) + SLOT_DISTANCE, "");
    return number;
}

void read_debug_allocation(AllocatorEvents *events, Arena *arena, const DebugLines *lines,
                           const Function *function) {
    GreedyReader reader = {arena,          function,     events, {.arena = arena},
                           .lines = lines, .subject = ""};
    for (uint32_t number = read_code(&reader); number < lines->count; number++)
        read_line(&reader, lines->items[number]);
    end_queue(&reader, EVICTED_BY_EDIT);
    settle(&reader);
    names_free(&reader.intervals);
    names_free(&reader.originals);
    vector_free(&reader.code.lines, &reader.code.touched, &reader.queued, &reader.separated,
                &reader.defs);
}
