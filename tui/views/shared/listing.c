#include "tui/views/shared/listing.h"

#include "engine/ir/slots.h"
#include "tui/views/shared/words.h"

#include <string.h>

enum { MOST_SUCCESSORS_SHOWN = 3 };

uint32_t listing_count(Session *session) {
    return session->trace->entries.count - 1;
}

uint32_t listing_focus(Session *session) {
    const Trace *trace = session->trace;
    const StepRow *reason = &session->snapshot->reason;
    uint32_t instruction = NOWHERE, label = NOWHERE;
    vector_each (uint32_t, entry, &reason->entries) {
        uint32_t position = trace->positions.items[*entry];
        uint32_t *first = trace->entries.items[position].label ? &label : &instruction;
        if (session_changed(session, position) && first == &instruction)
            return position;
        if (*first == NOWHERE && snapshot_line(session->snapshot, position))
            *first = position;
    }
    if (instruction != NOWHERE)
        return instruction;
    if (session->changed.count)
        return session->changed.items[0];
    if (label != NOWHERE)
        return label;
    vector_each (uint32_t, reg, &reason->registers) {
        LiveRange range = liveness_main_range(&session->snapshot->liveness, *reg);
        if (range.count)
            return point_position(range.items[0]->start);
    }
    return reason->step ? NOWHERE : 0;
}

bool mentions_register(const Trace *trace, const Numbers *operands, uint32_t reg) {
    vector_each (uint32_t, operand, operands)
        if (trace_related(trace, *operand, reg))
            return true;
    return false;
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
bool listing_choose(Session *session, Place place, Error *error) {
    (void)error;
    const InstructionRow *row = &session->snapshot->lines[place.item];
    uint32_t original = row->subject;
    OWNED Numbers choices = {0};
    offer(session->trace, &choices, &row->writes);
    offer(session->trace, &choices, &row->reads);
    offer(session->trace, &choices, &(Numbers){.items = &original, .count = original != 0});
    uint32_t next = 0;
    for (uint32_t index = 0; index < choices.count; index++)
        next = choices.items[index] == session->selected ? index + 1 : next;
    if (!choices.count)
        session_say(session, "This line has no register to select.");
    session_select(session, next < choices.count ? choices.items[next] : 0);
    return true;
}

int listing_number_width(const Trace *trace) {
    return digit_count(trace->entries.count * SLOT_DISTANCE);
}

void listing_add_role(Line *line, const Session *session, const Snapshot *snapshot,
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
    if (*tag && row->subject) {
        line_add(line, PLAIN, " ");
        add_register(line, session, snapshot, row->subject);
    }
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

static void draw_mark(const Session *session, uint32_t position, Area area) {
    const EntryRow *entry = &session->trace->entries.items[position].row;
    if (!session_changed(session, position))
        return;
    if (!snapshot_line(session->snapshot, position))
        area_put(area, 1, 0, REMOVED | BOLD, '-');
    else if (entry->first_step == session->snapshot->step)
        area_put(area, 1, 0, ADDED | BOLD, '+');
    else
        area_put(area, 1, 0, CHANGED | BOLD, '~');
}

int listing_draw(Session *session, uint32_t position, Area area, int width) {
    const Snapshot *snapshot = session->snapshot;
    const TraceEntry *entry = &session->trace->entries.items[position];
    const InstructionRow *row = snapshot_line(snapshot, position);
    bool wraps = session->full_text || session->batch;
    if (!row && !session_changed(session, position))
        return 0;
    if (!area_shows(area, 0) && !wraps)
        return 1;
    InstructionRow ghost = {0};
    if (!row)
        trace_instruction(session->trace, position, snapshot->step, &ghost);
    if (!row && !ghost.text)
        return 1;
    bool subject = numbers_contain(&snapshot->reason.entries, entry->row.id);
    area = area_take_left(&area, width - 1);
    draw_mark(session, position, area);
    Line line = {0}, role = {0};
    int x = 2 + listing_number_width(session->trace);
    if (row && entry->numbered)
        line_format(&line, subject ? ACCENT | BOLD : FAINT, "%u",
                    snapshot_number(snapshot, position));
    area_line_before(area, x, 0, &line);
    x += entry->label ? 1 : 3;

    Style style = !row                                ? REMOVED
                  : !strcmp(entry->row.kind, "debug") ? FAINT
                  : entry->label || subject           ? BOLD
                                                      : PLAIN;
    add_code(&line, session, snapshot, position, style, chosen_text(session, row ? row : &ghost));
    if (entry->label)
        add_block_facts(&line, snapshot, entry->row.block, area.width - x);
    if (row)
        listing_add_role(&role, session, snapshot, row);
    if (role.count)
        area.width = area_line_before(area, area.width, 0, &role) - 1;
    row_free(TABLE_INSTRUCTIONS, &ghost);
    if (wraps)
        return area_wrap(area, x, 0, x + 2, &line);
    area_line(area, x, 0, &line);
    return 1;
}

void listing_draw_heading(Session *session, const Window *window, int width, uint32_t left_out) {
    const Snapshot *snapshot = session->snapshot;
    uint32_t first = window->rows.items[0].item, last = vector_last(&window->rows).item;
    const TraceEntry *top = &session->trace->entries.items[first];
    uint32_t above = session_changes_before(session, first);
    uint32_t below = session->changed.count - session_changes_before(session, last + 1);
    Area area = window->heading;
    area.width = MINIMUM(area.width, width - 1);
    Line line = {0};
    if (left_out) {
        if (session->batch)
            line_add_count(&line, FAINT, left_out, "register not drawn", "registers not drawn");
        else
            line_format(&line, FAINT, "%u more ›", left_out);
        area.width = area_line_before(area, area.width, 0, &line) - 2;
    }
    if ((above || below) && !session->batch) {
        line_add_link(&line, FAINT, "changes", (Link){"focus", ""});
        if (above)
            line_format(&line, CHANGED, " ↑%u", above);
        if (below)
            line_format(&line, CHANGED, " ↓%u", below);
        area.width = area_line_before(area, area.width, 0, &line) - 1;
    }
    int x = 3 + listing_number_width(session->trace);
    if (top->label)
        return;
    line_format(&line, FAINT, "in %s", snapshot_block_name(snapshot, top->row.block));
    uint32_t fitting = x + line_width(&line) <= area.width ? line.count : 0;
    add_loop(&line, &snapshot->frequencies[top->row.block]);
    line.count = x + line_width(&line) <= area.width ? line.count : fitting;
    area_line(area, x, 0, &line);
}
