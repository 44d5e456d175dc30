#include "tui/views/shared/links.h"

#include "tui/views/shared/words.h"

static void add_number_link(Line *line, Style style, uint32_t number, const char *command) {
    uint32_t start = line->count;
    line_link(line_format(line, style, "%u", number), start, (Link){command, NULL});
}

void add_step_link(Line *line, const Scene *scene, uint32_t step) {
    bool current = !scene->batch && step == scene->snapshot->step;
    add_number_link(line, current ? PILL | BOLD : ACCENT | UNDERLINED, step, "follow");
}

void add_slot_link(Line *line, const Snapshot *snapshot, Style style, uint32_t position) {
    uint32_t number = snapshot_number(snapshot, snapshot_slot_holder(snapshot, position));
    add_number_link(line, style, number, "line");
}

void add_place(Line *line, const Scene *scene, uint32_t position) {
    const Snapshot *snapshot = scene->snapshot;
    const TraceEntry *entry = &scene->trace->entries.items[position];
    const char *block = snapshot_block_name(snapshot, entry->row.block);
    if (entry->label) {
        line_format(line, PLAIN, "the top of %s", block);
        return;
    }
    add_slot_link(line, snapshot, ACCENT | UNDERLINED, position);
    line_format(line, PLAIN, " in %s: ", block);
    add_code(line, scene, snapshot, position, PLAIN, snapshot->lines[position].brief);
}
