// The intervals that LLVM printed above a dump, beside those that the code implies. Value numbers
// depend on history, so only where a register is live is compared. LLVM may leave an interval
// longer than it need be, which is harmless. One that is too short lets another register overwrite
// it.
#include "engine/llvm/log/replay.h"

#include "engine/analysis/intervals.h"
#include "engine/ir/edit.h"

#include <inttypes.h>
#include <string.h>

typedef VECTOR(PrintedSegment) Coverage;

typedef struct PrintedComparison {
    Replay *replay;
    Arena arena;
    Text lacks, exceeds; // of the register in hand
} PrintedComparison;

// A dump does not give the index of the function's end, so that counts as after everything.
static uint32_t printed_slot(const Replay *replay, Slot slot) {
    const Instruction *entry = slot_entry(replay->function, slot);
    return entry->block ? replay->indexes.items[entry->id] - 1 + slot_kind(slot) : UINT32_MAX;
}

static void add_implied(const Replay *replay, const Range *range, Coverage *coverage) {
    vector_each (const Segment, segment, &range->segments)
        vector_push(coverage, (PrintedSegment){printed_slot(replay, segment->start),
                                               .end = printed_slot(replay, segment->end)});
}

static void add_printed(const Replay *replay, const char *range, Coverage *coverage) {
    const Instruction *last = replay->function->end->previous;
    while (!is_numbered(last))
        last = last->previous;
    for (PrintedSegment segment; debug_segment(&range, &segment);) {
        if (segment.end % 4 == SLOT_BLOCK && segment.end >= replay->indexes.items[last->id])
            segment.end = UINT32_MAX;
        vector_push(coverage, segment);
    }
}

static void add_gap(Arena *arena, Text *list, uint32_t start, uint32_t end, const char *lanes) {
    text_add_listed(list,
                    arena_format(arena, "[%s,%s)%s", debug_slot_name(arena, start),
                                 end == UINT32_MAX ? "end" : debug_slot_name(arena, end), lanes));
}

// Lists what `one` covers and `other` does not.
static void subtract(Arena *arena, const Coverage *one, const Coverage *other, const char *lanes,
                     Text *list) {
    uint32_t next = 0;
    vector_each (const PrintedSegment, segment, one)
        for (uint32_t at = segment->start; at < segment->end;) {
            while (next < other->count && other->items[next].end <= at)
                next++;
            const PrintedSegment *cover = next < other->count ? &other->items[next] : NULL;
            if (!cover || cover->start > at)
                add_gap(arena, list, at, cover ? MINIMUM(cover->start, segment->end) : segment->end,
                        lanes);
            at = cover ? cover->end : segment->end;
        }
}

static void compare_range(PrintedComparison *comparison, const Range *range, const char *text,
                          const char *lanes) {
    OWNED Coverage printed = {0}, implied = {0};
    add_printed(comparison->replay, text, &printed);
    add_implied(comparison->replay, range, &implied);
    subtract(&comparison->arena, &implied, &printed, lanes, &comparison->lacks);
    subtract(&comparison->arena, &printed, &implied, lanes, &comparison->exceeds);
}

// Where LLVM has subranges, so must passwalk: without them, a def of one part reads the rest.
static bool compare_interval(PrintedComparison *comparison, Register reg, const char *text) {
    Function *function = comparison->replay->function;
    const Interval *interval = interval_of(function, reg);
    text_truncate(&comparison->lacks, 0);
    text_truncate(&comparison->exceeds, 0);
    if (interval->partly_undefined || !strstr(text, " L0") != !interval->subranges.count)
        return false;
    compare_range(comparison, &interval->main, text, "");
    Lanes printed = 0;
    for (const char *at = text; (at = strstr(at, " L")); at++) {
        char *end;
        Lanes lanes = strtoull(at + strlen(" L"), &end, 16);
        vector_each (const Range, range, &interval->subranges)
            if (range->lanes & lanes)
                compare_range(
                    comparison, range, end + strspn(end, " "),
                    arena_format(&comparison->arena, " in lanes %" PRIX64, range->lanes & lanes));
        printed |= lanes;
    }
    vector_each (const Range, range, &interval->subranges)
        if (!(range->lanes & printed))
            compare_range(comparison, range, "",
                          arena_format(&comparison->arena, " in lanes %" PRIX64, range->lanes));
    return true;
}

static void explain_printed(PrintedComparison *comparison, Register reg, const char *line,
                            bool compared) {
    Function *function = comparison->replay->function;
    OWNED Text implied = {0};
    print_interval(&implied, function, interval_of(function, reg));
    explain_note(function, "Printed: {}", debug_range(line));
    explain_note(function, "Implied: {}", implied.bytes);
    if (comparison->lacks.length)
        explain(function, STEP_INTERVAL, "too-short",
                "LLVM's interval of {r} lacks {}, where the code needs it.", reg,
                comparison->lacks.bytes);
    else if (comparison->exceeds.length)
        explain(function, STEP_INTERVAL, "too-long",
                "LLVM's interval of {r} also covers {}, where the code does not need it.", reg,
                comparison->exceeds.bytes);
    else if (compared)
        explain(function, STEP_INTERVAL, "as-implied", "LLVM prints {}, as the code implies.",
                line);
    else
        explain(function, STEP_INTERVAL, "cannot-judge",
                "LLVM prints {}. It is not compared, since its lanes or some def are unknown.",
                line);
}

static bool has_printed_indexes(const Replay *replay) {
    uint32_t last = 0;
    each_entry (entry, replay->function) {
        if (!entry->block || !is_numbered(entry))
            continue;
        uint32_t index = replay->indexes.items[entry->id];
        if (last ? index <= last : index != 1)
            return false;
        last = index;
    }
    return true;
}

bool take_printed_indexes(Replay *replay) {
    if (!has_printed_indexes(replay))
        return false;
    uint32_t index = 0;
    each_entry (entry, replay->function)
        if (is_numbered(entry)) {
            index = entry->block ? replay->indexes.items[entry->id] - 1 : index + SLOT_DISTANCE;
            edit_give_index(replay->function, entry, index);
        }
    return true;
}

void compare_printed_intervals(Replay *replay) {
    Function *function = replay->function;
    if (!has_printed_indexes(replay))
        return;
    PrintedComparison comparison = {.replay = replay};
    DebugLines lines =
        log_read_section(replay->module, replay->place->intervals - 1, false, &comparison.arena);
    bool lists_all = replay->place == &vector_last(replay->places), begun = false;
    each_item (const char *, line, &lines) {
        const char *name = *line == '%' ? debug_register(&comparison.arena, line, '%') : "";
        uint32_t index = names_find(&replay->register_names, name, strlen(name));
        if (index == NAME_ABSENT ||
            (*debug_range(line) != '[' && !debug_after(debug_range(line), "EMPTY")))
            continue;
        Register reg = index | VIRTUAL_BIT;
        bool compared = compare_interval(&comparison, reg, debug_range(line));
        if (replay->differing && (comparison.lacks.length || comparison.exceeds.length))
            text_add_listed(replay->differing, name);
        if (!explaining(function) || !(lists_all || comparison.lacks.length))
            continue;
        if (!begun) {
            replay_announce_printed(replay);
            take_printed_indexes(replay);
        }
        begun = true;
        explain_about_register(function, reg);
        explain_printed(&comparison, reg, line, compared);
    }
    text_free(&comparison.lacks);
    text_free(&comparison.exceeds);
    vector_free(&lines);
    arena_free(&comparison.arena);
}
