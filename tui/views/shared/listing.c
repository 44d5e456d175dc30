#include "tui/views/shared/listing.h"

#include "engine/ir/slots.h"
#include "tui/views/shared/words.h"

#include <string.h>

enum { MOST_SUCCESSORS_SHOWN = 3 };

uint32_t listing_count(const Scene *scene) {
    return scene->trace->entries.count - 1;
}

uint32_t listing_focus(const Scene *scene) {
    const Trace *trace = scene->trace;
    const StepRow *reason = &scene->snapshot->reason;
    uint32_t instruction = NOWHERE, label = NOWHERE;
    vector_each (uint32_t, entry, &reason->entries) {
        uint32_t position = trace->positions.items[*entry];
        uint32_t *first = trace->entries.items[position].label ? &label : &instruction;
        if (scene_changed(scene, position) && first == &instruction)
            return position;
        if (*first == NOWHERE && snapshot_line(scene->snapshot, position))
            *first = position;
    }
    if (instruction != NOWHERE)
        return instruction;
    if (scene->changed.count)
        return scene->changed.items[0];
    if (label != NOWHERE)
        return label;
    vector_each (uint32_t, reg, &reason->registers) {
        LiveRange range = liveness_main_range(&scene->snapshot->liveness, *reg);
        if (range.count)
            return point_position(range.items[0]->start);
    }
    return reason->step ? NOWHERE : 0;
}

static void offer(const Trace *trace, Numbers *choices, const Numbers *registers) {
    vector_each (uint32_t, reg, registers) {
        bool incidental = register_kind(trace, *reg) == REGISTER_PHYSICAL &&
                          trace->registers.items[*reg].bank == NO_BANK;
        if (!incidental && !numbers_contain(choices, *reg))
            vector_push(choices, *reg);
    }
}

// Selects each of the line's registers in turn, and then none.
void listing_choose(const Scene *scene, Place place, Jump *jump) {
    const InstructionRow *row = &scene->snapshot->lines[place.item];
    uint32_t original = row->subject;
    OWNED Numbers choices = {0};
    offer(scene->trace, &choices, &row->writes);
    offer(scene->trace, &choices, &row->reads);
    offer(scene->trace, &choices, &(Numbers){.items = &original, .count = original != 0});
    uint32_t next = 0;
    for (uint32_t index = 0; index < choices.count; index++)
        next = choices.items[index] == scene->selected ? index + 1 : next;
    if (!choices.count)
        jump->remark = "This line has no register to select.";
    jump->reg = next < choices.count ? choices.items[next] : 0;
}

void add_instruction(Line *line, const Scene *scene, uint32_t position) {
    add_code(line, scene, scene->snapshot, position, PLAIN,
             chosen_text(scene, &scene->snapshot->lines[position]));
}

Line interval_line(const Scene *scene, const Snapshot *snapshot, uint32_t reg) {
    Line line = {0};
    OWNED Text interval = {0};
    snapshot_print_interval(&interval, snapshot, reg);
    add_register(&line, scene, snapshot, reg);
    return *line_format(&line, PLAIN, " %s", interval.bytes);
}

int listing_number_width(const Trace *trace) {
    return digit_count(trace->entries.count * SLOT_DISTANCE);
}

int listing_draw_number(const Snapshot *snapshot, uint32_t position, Area area, int y,
                        Style style) {
    int end = 2 + listing_number_width(snapshot->trace);
    if (snapshot_line(snapshot, position) && snapshot->trace->entries.items[position].numbered)
        area_line_before(area, end, y, STYLED(style, "%u", snapshot_number(snapshot, position)));
    return end;
}

void listing_add_role(Line *line, const Scene *scene, const Snapshot *snapshot,
                      const InstructionRow *row) {
    static const struct {
        const char *role, *tag;
    } tags[] = {{"input", ""},
                {"jump", "new edge"},
                {"phi-source", "φ copy"},
                {"phi-result", "φ result"},
                {"tie-copy", "tie"},
                {"part-copy", "part"},
                {"rematerialised", "remat"}};
    const char *tag = row->role;
    for (uint32_t index = 0; index < COUNT_OF(tags); index++)
        tag = strcmp(row->role, tags[index].role) ? tag : tags[index].tag;
    line_add(line, row->subject ? CHANGED : FAINT, tag);
    if (*tag && row->subject)
        add_register(line_format(line, PLAIN, " "), scene, snapshot, row->subject);
}

static void add_loop(Line *line, const FrequencyRow *frequency) {
    if (!frequency->loop_depth)
        return;
    line_add(line, FAINT, "  loop");
    if (frequency->loop_depth > 1)
        line_format(line, FAINT, " %u deep", frequency->loop_depth);
    line_add(line, FAINT, " ×");
    add_real(line, FAINT, frequency->frequency);
}

// Adds as much of the block's successors and loop as there is room for.
static void add_block_facts(Line *line, const Snapshot *snapshot, uint32_t block, int room) {
    const Numbers *successors = &snapshot->blocks[block].successors;
    uint32_t fitting = line->count;
    for (uint32_t index = 0; index < MINIMUM(successors->count, MOST_SUCCESSORS_SHOWN); index++) {
        const char *name = snapshot_block_name(snapshot, successors->items[index]);
        line_add(line, FAINT, index ? " " : " → ");
        line_add_link(line, FAINT, name, (Link){"line", name});
    }
    if (successors->count > MOST_SUCCESSORS_SHOWN)
        line_format(line, FAINT, " +%u", successors->count - MOST_SUCCESSORS_SHOWN);
    fitting = line->count = line_width(line) <= room ? line->count : fitting;
    add_loop(line, &snapshot->frequencies[block]);
    line->count = line_width(line) <= room ? line->count : fitting;
}

int listing_draw(const Scene *scene, uint32_t position, Area area, int width) {
    const Snapshot *snapshot = scene->snapshot;
    const TraceEntry *entry = &scene->trace->entries.items[position];
    const InstructionRow *row = snapshot_line(snapshot, position);
    bool wraps = scene->full_text || scene->batch;
    if (!row && !scene_changed(scene, position))
        return 0;
    if (!scene->full_text && !strcmp(entry->row.kind, "debug") && !scene_changed(scene, position))
        return 0;
    if (!area_shows(area, 0) && !wraps)
        return 1;
    InstructionRow ghost = {0};
    if (!row)
        trace_instruction(scene->trace, position, snapshot->step, &ghost);
    if (!row && !ghost.text)
        return 1;
    bool subject = numbers_contain(&snapshot->reason.entries, entry->row.id);
    area = area_take_left(&area, width - 1);
    bool added = entry->row.first_step == snapshot->step;
    if (scene_changed(scene, position))
        area_put(area, 1, 0,
                 (!row    ? REMOVED
                  : added ? ADDED
                          : CHANGED) |
                     BOLD,
                 !row    ? '-'
                 : added ? '+'
                         : '~');
    Line line = {0}, role = {0};
    int x = listing_draw_number(snapshot, position, area, 0, subject ? ACCENT | BOLD : FAINT);
    x += entry->label ? 1 : 3;

    Style style = !row                                ? REMOVED
                  : !strcmp(entry->row.kind, "debug") ? FAINT
                  : entry->label || subject           ? BOLD
                                                      : PLAIN;
    add_code(&line, scene, snapshot, position, style, chosen_text(scene, row ? row : &ghost));
    if (entry->label)
        add_block_facts(&line, snapshot, entry->row.block, area.width - x);
    if (row)
        listing_add_role(&role, scene, snapshot, row);
    if (role.count)
        area.width = area_line_before(area, area.width, 0, &role) - 1;
    row_free(TABLE_INSTRUCTIONS, &ghost);
    if (wraps)
        return area_wrap(area, x, 0, x + 2, &line);
    area_line(area, x, 0, &line);
    return 1;
}

void listing_draw_heading(const Scene *scene, const Window *window, int width, uint32_t left_out) {
    const Snapshot *snapshot = scene->snapshot;
    uint32_t first = window->rows.items[0].item, last = vector_last(&window->rows).item;
    const TraceEntry *top = &scene->trace->entries.items[first];
    uint32_t above = scene_changes_before(scene, first);
    uint32_t below = scene->changed.count - scene_changes_before(scene, last + 1);
    Area area = window->heading;
    area.width = MINIMUM(area.width, width - 1);
    Line line = {0};
    if (left_out && scene->batch)
        line_format(&line, FAINT, "%u register%s not drawn", COUNTED(left_out));
    else if (left_out)
        line_format(&line, FAINT, "%u more ›", left_out);
    if (left_out)
        area.width = area_line_before(area, area.width, 0, &line) - 2;
    if ((above || below) && !scene->batch) {
        line_add_link(&line, FAINT, "changes", (Link){"focus", ""});
        if (above)
            line_format(&line, CHANGED, " ↑%u", above);
        if (below)
            line_format(&line, CHANGED, " ↓%u", below);
        area.width = area_line_before(area, area.width, 0, &line) - 1;
    }
    int x = 3 + listing_number_width(scene->trace);
    if (top->label)
        return;
    line_format(&line, FAINT, "in %s", snapshot_block_name(snapshot, top->row.block));
    uint32_t fitting = x + line_width(&line) <= area.width ? line.count : 0;
    add_loop(&line, &snapshot->frequencies[top->row.block]);
    line.count = x + line_width(&line) <= area.width ? line.count : fitting;
    area_line(area, x, 0, &line);
}
