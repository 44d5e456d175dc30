#include "tui/views/reason.h"

#include "tui/draw/table.h"
#include "tui/views/glossary.h"
#include "tui/views/words.h"

#include <string.h>

enum { ROOMY = 14, LONGEST_EXCERPT = 4, MOST_REGISTERS_DESCRIBED = 4 };

static void add_table_row(TextTable *table, const Session *session, const DetailRow *detail) {
    Style style = strcmp(detail->kind, "heading") ? PLAIN : FAINT;
    char *cells = memory_string(detail->text);
    for (char *cell = cells, *tab = cells; tab; cell = tab ? tab + 1 : NULL) {
        if ((tab = strchr(cell, '\t')))
            *tab = '\0';
        add_words(cell == cells ? table_start_row(table) : table_next_cell(table), session, style,
                  cell);
    }
    free(cells);
}

static int draw_details(const Session *session, Area area, int y, int gap) {
    TextTable table = {0};
    vector_each (DetailRow, detail, &session->snapshot->details) {
        if (strcmp(detail->kind, "row") != 0)
            y = table_draw(area, 0, y, &table) + gap;
        if (!strcmp(detail->kind, "note"))
            y = draw_prose(session, area, y, PLAIN, detail->text);
        else
            add_table_row(&table, session, detail);
    }
    return table_draw(area, 0, y, &table);
}

static int draw_warnings(Area area, int y, Style style, const char *lines) {
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        Line line = {0};
        line_add_bytes(&line, style, lines, length);
        y = area_wrap(area, 0, y, 2, &line);
        lines += length + (lines[length] == '\n');
    }
    return y;
}

static int draw_introduction(const Session *session, Area area, int y, int gap) {
    const TraceRow *heading = &session->trace->heading;
    if (*heading->failure && !session->batch) {
        y = draw_warnings(area, y, REMOVED | BOLD, "A pass failed; End goes to that step.");
        y = draw_warnings(area, y, REMOVED, heading->failure) + gap;
    }
    if (*heading->notices && !session->batch)
        y = draw_warnings(area, y, CHANGED, heading->notices) + gap;
    size_t title = strcspn(heading->introduction, "\n");
    if (title) {
        Line line = {0};
        line_add_bytes(&line, BOLD, heading->introduction, title);
        y = area_wrap(area, 0, y, 0, &line) + gap;
        const char *rest = heading->introduction + title;
        y = draw_prose(session, area, y, PLAIN, rest + strspn(rest, "\n")) + gap;
    }
    return y;
}

// `gap` is the blank rows between parts: none where rows are scarce.
static int draw_reason(const Session *session, Area area, int y, int gap) {
    const StepRow *reason = &session->snapshot->reason;
    int start = y;
    if (!reason->step)
        y = draw_introduction(session, area, y, gap);
    Style style = !strcmp(reason->kind, "failure") ? REMOVED | BOLD : y > start ? FAINT : PLAIN;
    return draw_details(session, area, draw_prose(session, area, y, style, reason->text), gap);
}

int reason_draw(const Session *session, Area area, int y) {
    return draw_reason(session, area, y, 1);
}

static void add_related(Line *line, const Session *session, const char *relation, uint32_t reg) {
    if (!reg)
        return;
    line_format(line, FAINT, " · %s ", relation);
    add_register(line, session, session->snapshot, reg);
}

void add_register_facts(Line *line, const Session *session, uint32_t reg) {
    const VirtualRow *virtual = &session->snapshot->virtuals[reg];
    add_register(line, session, session->snapshot, reg);
    if (!virtual->life.until)
        return;
    const char *class = session->trace->classes.items[virtual->class].name;
    line_format(line, FAINT, " %s", *class ? class : "no class");
    add_related(line, session, "in", virtual->assigned);
    add_related(line, session, "spilled to", virtual->spill_slot);
    add_related(line, session, "from", virtual->parent);
    add_related(line, session, "merged into", virtual->merged_into);
    if (virtual->weight > 0) {
        line_add(line, FAINT, " · weight ");
        add_real(line, FAINT, virtual->weight);
    }
    if (*virtual->worklist)
        line_format(line, FAINT, " · on the %s", virtual->worklist);
}

// What follows the reason, as far as it fits

static int draw_excerpt(Area area, int y, int indent, Line *line) {
    int rows = MINIMUM(area.height - y, LONGEST_EXCERPT);
    if (rows > 1) {
        line_cut(line, (area.width - indent) * rows * 4 / 5);
        return area_wrap(area, 0, y, indent, line);
    }
    area_line(area, 0, y, line);
    return y + 1;
}

static int draw_subtitle(Area area, int y, const char *title) {
    area_fill(area, area_text(area, 0, y + 1, FAINT, title) + 1, area.width, y + 1, RULE, L'╌');
    return y + 2;
}

static int draw_cursor_line(Session *session, Area area, int y, bool roomy) {
    const Snapshot *snapshot = session->snapshot;
    uint32_t position = session_code_position(session);
    const InstructionRow *row = position == NOWHERE ? NULL : snapshot_line(snapshot, position);
    if (!row || !session->view->lists_code || y + (roomy ? 3 : 1) > area.height)
        return y;
    y = roomy ? draw_subtitle(area, y, "this line in full") : MAXIMUM(y, area.height - 1);
    Line line = {0};
    line_add(&line, FAINT, roomy ? "" : "▶ ");
    add_code(&line, session, snapshot, position, roomy ? PLAIN : FAINT, row->text);
    y = draw_excerpt(area, y, 2, &line);
    uint32_t made = session->trace->entries.items[position].row.first_step;
    if (made < row->life.since && y < area.height) {
        InstructionRow old;
        trace_instruction(session->trace, position, row->life.since - 1, &old);
        line_format(&line, FAINT, "before step %u: %s", row->life.since, old.text ? old.text : "");
        y = draw_excerpt(area, y, 2, &line);
        row_free(TABLE_INSTRUCTIONS, &old);
    }
    if (made && y < area.height) {
        line_format(&line, FAINT, "added by %s at step %u",
                    trace_pass_of(session->trace, made)->name, made);
        area_line(area, 0, y++, &line);
    }
    return y;
}

static int draw_register(const Session *session, Area area, int y, uint32_t reg) {
    Line line = {0};
    add_register_facts(&line, session, reg);
    area_line(area, 0, y++, &line);
    if (!liveness_main_range(&session->snapshot->liveness, reg).count || y >= area.height)
        return y;
    Text interval = {0};
    snapshot_print_interval(&interval, session->snapshot, reg);
    line_add(&line, PLAIN, "  ");
    line_add_bytes(&line, PLAIN, interval.bytes,
                   MINIMUM(interval.length, (size_t)area.width * LONGEST_EXCERPT));
    text_free(&interval);
    return draw_excerpt(area, y, 2, &line);
}

static int draw_registers(const Session *session, Area area, int y) {
    const Numbers *subjects = &session->snapshot->reason.registers;
    int described = 0;
    for (uint32_t index = 0; index <= subjects->count; index++) {
        uint32_t reg = index ? subjects->items[index - 1] : session->selected;
        if (register_kind(session->trace, reg) != REGISTER_VIRTUAL ||
            (index && reg == session->selected) || y + (described ? 2 : 4) > area.height ||
            described == MOST_REGISTERS_DESCRIBED)
            continue;
        y = draw_register(session, area, described++ ? y : draw_subtitle(area, y, "registers"),
                          reg);
    }
    return y;
}

static void draw_legend(const Session *session, Area area, int y) {
    TextTable table = {0};
    for (const Symbol *symbol = symbols; symbol->glyph; symbol++) {
        if (symbol->view != session->view || !symbol->brief)
            continue;
        bool first = table.cells.count % 4 == 0;
        line_add(first ? table_start_row(&table) : table_next_cell(&table), symbol->style,
                 symbol->glyph);
        line_add(table_next_cell(&table), FAINT, symbol->brief);
    }
    int top = area.height - table.rows - 2;
    if (!table.rows || top < y)
        area.height = 0;
    table_draw(area, 0, draw_subtitle(area, top, "marks"), &table);
}

void reason_panel(Session *session, Area rule, Area area) {
    const StepRow *reason = &session->snapshot->reason;
    bool roomy = area.height >= ROOMY;
    int y = draw_reason(session, area, 0, roomy);
    Line line = {0};
    if (y > area.height) {
        line_add_link(&line, ACCENT | BOLD, " e", (Link){"show", "step"});
        line_add(&line, FAINT, " ");
        line_add_count(&line, FAINT, (uint32_t)(y - area.height), "more line ", "more lines ");
        rule.width = area_line_before(rule, rule.width - 1, 0, &line);
    }
    line_add_link(&line, ACCENT | BOLD, reason->step ? " why " : " about ", (Link){"show", "step"});
    if (reason->step)
        line_format(&line, FAINT, "%s · %s ", reason->kind, reason->rule);
    area_line(rule, 0, 0, &line);
    if (!roomy && session->selected && y < area.height) {
        add_register_facts(&line, session, session->selected);
        area_line(area, 0, MAXIMUM(y, area.height - 2), &line);
        y = MAXIMUM(y, area.height - 2) + 1;
    }
    y = draw_cursor_line(session, area, roomy ? draw_registers(session, area, y) : y, roomy);
    draw_legend(session, area, y);
}
