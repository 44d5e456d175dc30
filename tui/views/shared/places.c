#include "tui/views/shared/places.h"

#include "tui/views/shared/words.h"

void add_slot_link(Line *line, const Snapshot *snapshot, uint32_t position) {
    OWNED Text number = {0};
    text_add_number(&number, snapshot_number(snapshot, snapshot_slot_holder(snapshot, position)));
    line_add_link(line, ACCENT | UNDERLINED, number.bytes, (Link){.command = "line"});
}

void add_place(Line *line, const Scene *scene, uint32_t position) {
    const Snapshot *snapshot = scene->snapshot;
    const TraceEntry *entry = &scene->trace->entries.items[position];
    const char *block = snapshot_block_name(snapshot, entry->row.block);
    if (entry->label) {
        line_format(line, PLAIN, "the top of %s", block);
        return;
    }
    add_slot_link(line, snapshot, position);
    line_format(line, PLAIN, " in %s: ", block);
    add_code(line, scene, snapshot, position, PLAIN, snapshot->lines[position].brief);
}
