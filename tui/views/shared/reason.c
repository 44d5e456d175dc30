#include "tui/views/shared/reason.h"

#include "tui/draw/table.h"
#include "tui/session/keys.h"
#include "tui/views/shared/glossary.h"
#include "tui/views/shared/source.h"
#include "tui/views/shared/words.h"

#include <string.h>

enum { ROOMY = 14, LONGEST_EXCERPT = 4, MOST_REGISTERS_DESCRIBED = 4, MOST_EARLIER_STEPS = 6 };

void add_table_row(TextTable *table, const Scene *scene, const DetailRow *detail) {
    Style style = strcmp(detail->kind, "heading") ? PLAIN : FAINT;
    OWNED char *cells = memory_string(detail->text);
    for (char *cell = cells, *tab = cells; tab; cell = tab ? tab + 1 : NULL) {
        if ((tab = strchr(cell, '\t')))
            *tab = '\0';
        add_words(cell == cells ? table_start_row(table) : table_next_cell(table), scene, style,
                  cell);
    }
}

static bool is_remark(const DetailRow *detail) {
    return !strcmp(detail->kind, "remark");
}

// Beside a bar, which sets a teacher's words apart from the pass's.
static int draw_remarks(const Scene *scene, Area area, int y, int gap) {
    Area words = area;
    area_take_left(&words, 2);
    vector_each (DetailRow, detail, &scene->snapshot->details) {
        if (!is_remark(detail))
            continue;
        y += gap;
        for (int end = draw_prose(scene, words, y, PLAIN, detail->text); y < end; y++)
            area_put(area, 0, y, ACCENT | BOLD, L'┃');
    }
    return y;
}

static int draw_quiz_comment(const Scene *scene, Area area, int y, int gap) {
    const Quiz *quiz = &scene->quiz;
    if (!quiz->comment.length)
        return y;
    bool right = quiz->grade == GRADE_RIGHT, wrong = quiz->grade == GRADE_WRONG;
    Style style = right ? ADDED : wrong ? REMOVED : CHANGED;
    const char *sign = right ? "✓ " : wrong ? "✗ " : "";
    return area_wrap(area, 0, y, 2, STYLED(style | BOLD, "%s%s", sign, quiz->comment.bytes)) + gap;
}

static int draw_question(const Scene *scene, Area area, int y, int gap) {
    if (scene->snapshot->details.count)
        y = draw_remarks(scene, area, y, 0) + gap;
    y = draw_prose(scene, area, y, BOLD, scene->snapshot->reason.text) + gap;
    if (scene->quiz.comment.length)
        return draw_quiz_comment(scene, area, y, 0);
    return draw_prose(scene, area, y, FAINT, quiz_instructions(scene));
}

static int draw_details(const Scene *scene, Area area, int y, int gap) {
    TextTable table = {0};
    vector_each (DetailRow, detail, &scene->snapshot->details) {
        if (is_remark(detail))
            continue;
        if (strcmp(detail->kind, "row") != 0)
            y = table_draw(area, 0, y, &table) + gap;
        if (!strcmp(detail->kind, "note"))
            y = draw_prose(scene, area, y, PLAIN, detail->text);
        else
            add_table_row(&table, scene, detail);
    }
    return table_draw(area, 0, y, &table);
}

static int draw_introduction(const Scene *scene, Area area, int y, int gap) {
    const TraceRow *heading = &scene->trace->heading;
    if (*heading->failure && !scene->batch) {
        OWNED Text advice = {0};
        keys_add_sentence(&advice, "A pass failed. Press {end} to go to that step.");
        y = area_wrap_text(area, 0, y, 2, REMOVED | BOLD, advice.bytes);
        y = area_wrap_text(area, 0, y, 2, REMOVED, heading->failure) + gap;
    }
    if (*heading->notices && !scene->batch)
        y = area_wrap_text(area, 0, y, 2, CHANGED, heading->notices) + gap;
    size_t title = strcspn(heading->introduction, "\n");
    if (title) {
        y = area_wrap(area, 0, y, 0, STYLED(BOLD, "%.*s", (int)title, heading->introduction)) + gap;
        const char *rest = heading->introduction + title;
        y = draw_prose(scene, area, y, PLAIN, rest + strspn(rest, "\n")) + gap;
    }
    return y;
}

// `gap` is the blank rows between parts: none where rows are scarce.
static int draw_reason(const Scene *scene, Area area, int y, int gap) {
    const StepRow *reason = &scene->snapshot->reason;
    if (quiz_is_asking(scene))
        return draw_question(scene, area, y, gap);
    const Bookmark *bookmark = bookmark_at(&scene->trace->bookmarks, scene->snapshot->step);
    y = bookmark ? draw_note(scene, bookmark, area, y) + gap : y;
    int start = y = draw_quiz_comment(scene, area, y, gap);
    if (!reason->step)
        y = draw_introduction(scene, area, y, gap);
    Style style = !strcmp(reason->kind, "failure") ? REMOVED | BOLD : y > start ? FAINT : PLAIN;
    OWNED Text named = {0};
    name_variables(&named, scene, reason->step, reason->text);
    y = draw_remarks(scene, area, draw_prose(scene, area, y, style, text_string(&named)), gap);
    return draw_details(scene, area, y, gap);
}

int reason_rows_wanted(const Scene *scene, int width) {
    const Snapshot *snapshot = scene->snapshot;
    bool teaches = !snapshot->step || quiz_is_asking(scene) || scene->quiz.comment.length ||
                   (snapshot->details.count && is_remark(&vector_last(&snapshot->details)));
    return teaches ? draw_reason(scene, (Area){.width = width}, 0, 0) : 0;
}

int reason_draw(const Scene *scene, Area area, int y) {
    return draw_reason(scene, area, y, 1);
}

static void add_related(Line *line, const Scene *scene, const char *relation, uint32_t reg) {
    if (reg)
        add_register(line_format(line, FAINT, " · %s ", relation), scene, scene->snapshot, reg);
}

void add_register_facts(Line *line, const Scene *scene, uint32_t reg) {
    const VirtualRow *virtual = &scene->snapshot->virtuals[reg];
    add_register(line, scene, scene->snapshot, reg);
    if (!virtual->life.until)
        return;
    const char *class = scene->trace->classes.items[virtual->class].name;
    line_format(line, FAINT, " %s", *class ? class : "no class");
    add_related(line, scene, "in", virtual->assigned);
    add_related(line, scene, "spilled to", virtual->spill_slot);
    add_related(line, scene, "from", virtual->parent);
    add_related(line, scene, "merged into", virtual->merged_into);
    if (virtual->weight > 0)
        add_real(line_format(line, FAINT, " · weight "), FAINT, virtual->weight);
    bool named =
        words_contain("queue stack", virtual->worklist) || strstr(virtual->worklist, " list");
    if (*virtual->worklist)
        line_format(line, FAINT, " · on the %s%s", virtual->worklist, named ? "" : " list");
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

static const InstructionRow *line_at_cursor(const Scene *scene) {
    uint32_t position = scene->view->lists_code ? scene_code_position(scene) : NOWHERE;
    return position == NOWHERE ? NULL : snapshot_line(scene->snapshot, position);
}

static int draw_cursor_line(const Scene *scene, Area area, int y) {
    const InstructionRow *row = line_at_cursor(scene);
    if (!row || y + 3 > area.height)
        return y;
    uint32_t position = scene_code_position(scene);
    y = draw_subtitle(area, y, "this line in full");
    Line line = {0};
    add_code(&line, scene, scene->snapshot, position, PLAIN, row->text);
    y = draw_excerpt(area, y, 2, &line);
    uint32_t made = scene->trace->entries.items[position].row.first_step;
    if (made < row->life.since && y < area.height) {
        InstructionRow old;
        trace_instruction(scene->trace, position, row->life.since - 1, &old);
        line_format(&line, FAINT, "before step %u: %s", row->life.since, old.text ? old.text : "");
        y = draw_excerpt(area, y, 2, &line);
        row_free(TABLE_INSTRUCTIONS, &old);
    }
    const char *pass = trace_pass_of(scene->trace, made)->name;
    if (made && y < area.height)
        area_line(area, 0, y++, STYLED(FAINT, "added by %s at step %u", pass, made));
    return y;
}

static int draw_register(const Scene *scene, Area area, int y, uint32_t reg) {
    Line line = {0};
    add_register_facts(&line, scene, reg);
    area_line(area, 0, y++, &line);
    if (!liveness_main_range(&scene->snapshot->liveness, reg).count || y >= area.height)
        return y;
    OWNED Text interval = {0};
    snapshot_print_interval(&interval, scene->snapshot, reg);
    return draw_excerpt(area, y, 2,
                        STYLED(PLAIN, "  %.*s", area.width * LONGEST_EXCERPT, interval.bytes));
}

static int draw_registers(const Scene *scene, Area area, int y) {
    const Numbers *subjects = &scene->snapshot->reason.registers;
    int described = 0;
    for (uint32_t index = 0; index <= subjects->count; index++) {
        uint32_t reg = index ? subjects->items[index - 1] : scene->selected;
        if (register_kind(scene->trace, reg) != REGISTER_VIRTUAL ||
            (index && reg == scene->selected) || y + (described ? 2 : 4) > area.height ||
            described == MOST_REGISTERS_DESCRIBED)
            continue;
        y = draw_register(scene, area, described++ ? y : draw_subtitle(area, y, "registers"), reg);
    }
    return y;
}

static void draw_earlier_steps(const Scene *scene, Area area, int y) {
    uint32_t step = scene->snapshot->step;
    int rows = MINIMUM(MINIMUM(area.height - y - 2, MOST_EARLIER_STEPS), (int)step - 1);
    y = rows > 0 ? draw_subtitle(area, y, "before this") : y;
    for (; rows > 0; rows--) {
        StepRow row;
        trace_step(scene->trace, --step, &row);
        area_line(area, 0, y++, STYLED(FAINT, "%u %s", step, row.text ? row.text : ""));
        row_free(TABLE_STEPS, &row);
    }
}

static bool in_legend(const Scene *scene, const Symbol *symbol) {
    // While liveness is being solved, the code view has sets, and then a chart with plainer marks.
    const PassRow *liveness = trace_pass_named(scene->trace, "liveness");
    uint32_t step = scene->snapshot->step;
    if (scene->view == &code_view && liveness && step + 1 >= liveness->first_step &&
        step <= liveness->last_step)
        return false;
    return symbol->view == scene->view && symbol->brief;
}

// At the bottom of the area, which it shortens.
static void draw_legend(const Scene *scene, Area *area, int y) {
    TextTable table = {0};
    for (const Symbol *symbol = symbols; symbol->glyph; symbol++) {
        if (!in_legend(scene, symbol))
            continue;
        bool first = table.cells.count % 4 == 0;
        line_add(first ? table_start_row(&table) : table_next_cell(&table), symbol->style,
                 symbol->glyph);
        line_add(table_next_cell(&table), FAINT, symbol->brief);
    }
    bool fits = table.rows && y + table.rows + 3 <= area->height;
    Area legend = area_take_bottom(area, fits ? table.rows + 3 : 0);
    table_draw(legend, 0, draw_subtitle(legend, 0, "marks"), &table);
}

static void draw_short_legend(const Scene *scene, Area area) {
    Line line = {0};
    for (const Symbol *symbol = symbols; symbol->glyph; symbol++) {
        if (!in_legend(scene, symbol))
            continue;
        uint32_t fitting = line.count;
        line_format(&line, symbol->style, "%s%s{faint} %s", fitting ? "  " : "", symbol->glyph,
                    symbol->brief);
        line.count = line_width(&line) <= area.width ? line.count : fitting;
    }
    area_line(area, 0, 0, &line);
}

// A row each, from the bottom up.
static void draw_footnotes(const Scene *scene, Area area) {
    Line line = {0};
    const InstructionRow *row = line_at_cursor(scene);
    if (row && (strcmp(row->text, row->brief) != 0 || text_width(row->text) > area.width / 3) &&
        !scene->full_text) {
        line_add(&line, FAINT, "▶ ");
        add_words(&line, scene, FAINT, row->text);
        area_line(area_take_bottom(&area, 1), 0, 0, &line);
    }
    if (scene->selected) {
        add_register_facts(&line, scene, scene->selected);
        area_line(area_take_bottom(&area, 1), 0, 0, &line);
    }
    draw_short_legend(scene, area_take_bottom(&area, 1));
}

static void draw_panel_title(const Scene *scene, Area rule, int hidden_rows) {
    const StepRow *reason = &scene->snapshot->reason;
    Line line = {0};
    if (hidden_rows > 0) {
        OWNED Text key = {0};
        keys_add_sentence(&key, " {e} ");
        line_add_link(&line, ACCENT | BOLD, key.bytes, (Link){"show", "step"});
        line_format(&line, PLAIN, "%d more line%s ", COUNTED(hidden_rows));
        rule.width = area_line_before(rule, rule.width - 1, 0, &line);
    }
    if (scene->quiz.on) {
        OWNED Text score = {0};
        quiz_print_score(&score, &scene->quiz);
        rule.width = area_line_before(rule, rule.width - 1, 0, STYLED(FAINT, " %s ", score.bytes));
    }
    const char *title = quiz_is_asking(scene) ? " quiz " : reason->step ? " why " : " about ";
    line_add_link(&line, ACCENT | BOLD, title, (Link){"show", "step"});
    if (reason->step && !quiz_is_asking(scene))
        line_format(&line, FAINT, "%s · %s ", reason->kind, reason->rule);
    area_line(rule, 0, 0, &line);
}

void reason_panel(const Scene *scene, Area rule, Area area) {
    bool roomy = area.height >= ROOMY;
    int y = draw_reason(scene, area, 0, roomy);
    draw_panel_title(scene, rule, y - area.height);
    if (quiz_hides_intervals(scene))
        return;
    if (!roomy) {
        area_take_top(&area, y);
        draw_footnotes(scene, area);
        return;
    }
    y = draw_cursor_line(scene, area, draw_registers(scene, area, y));
    draw_legend(scene, &area, y);
    draw_earlier_steps(scene, area, y);
}
