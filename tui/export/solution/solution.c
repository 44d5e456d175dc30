// A worked solution to hand out: the code as it was given, then pass by pass each decision with
// its reason and what it changed, and the code as the pass leaves it.
#include "tui/export/drawing.h"
#include "tui/export/solution/document.h"
#include "tui/views/code/chart_area.h"
#include "tui/views/code/memory.h"
#include "tui/views/pager.h"
#include "tui/views/shared/glossary.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 10000, MOST_LINES_OF_VIEWS = 200000, MOST_ACCESSES = 40 };

typedef struct Solution {
    Scene *scene;
    const Request *request;
    Document document;
    bool stale; // the code, an interval or a placement has changed since the code was last listed
} Solution;

static bool append_page(void *text, const Grid *page) {
    grid_print(text, page);
    return true;
}

// Heavy lines are what the last step changed.
static bool append_light_page(void *text, const Grid *page) {
    static const wchar_t heavy[] = L"┃╋┻┳", light[] = L"│┼┴┬";
    vector_each (GridCell, cell, &page->cells)
        if (cell->character && wcschr(heavy, cell->character))
            cell->character = light[wcschr(heavy, cell->character) - heavy];
    return append_page(text, page);
}

static void write_view(Solution *solution, const View *view, PageTaker *append) {
    OWNED Text lines = {0};
    solution->scene->view = view;
    if (solution->document.markdown)
        export_each_page(solution->scene, append, &lines);
    else
        pager_each_page(solution->scene, solution->document.width, append, &lines);
    document_listing(&solution->document, &lines, "text");
}

// Without the marks of the last step, which would mean nothing here.
static void write_code(Solution *solution) {
    Scene *scene = solution->scene;
    uint32_t changes = scene->changed.count;
    scene->changed.count = 0;
    write_view(solution, &code_view, append_light_page);
    scene->changed.count = changes;
    solution->stale = false;
}

static void write_teaching(Solution *solution, const char *words, bool quoted) {
    OWNED Text kept = {0};
    add_words_for_paper(&kept, solution->scene, words);
    document_prose(&solution->document, text_string(&kept), quoted);
}

// Cells have tabs between them.
static void add_table_row(TextTable *table, const char *cells) {
    for (Line *line = table_start_row(table);; line = table_next_cell(table)) {
        size_t length = strcspn(cells, "\t");
        line_add_bytes(line, PLAIN, cells, length);
        if (!cells[length])
            return;
        cells += length + 1;
    }
}

// The opening

static void write_title(Solution *solution) {
    const Trace *trace = solution->scene->trace;
    const Request *request = solution->request;
    const char *introduction = trace->heading.introduction;
    size_t title = strcspn(introduction, "\n");
    OWNED Text text = {0};
    text_add_bytes(&text, introduction, title);
    if (!title)
        text_format(&text, "%s, step by step", trace->heading.function);
    document_heading(&solution->document, 1, text.bytes);
    text_truncate(&text, 0);
    text_add(&text, "Worked solution · ");
    add_trace_title(&text, trace);
    if (request->from == request->to)
        text_format(&text, " · step %u of %u", request->to, trace->heading.last_step);
    else if (request->narrowed)
        text_format(&text, " · steps %u to %u of %u", request->from, request->to,
                    trace->heading.last_step);
    document_prose(&solution->document, text.bytes, false);
    write_teaching(solution, introduction + title, false);
    document_prose(&solution->document, trace->heading.notices, false);
}

static void write_legend(Solution *solution) {
    OWNED Text text = {0};
    text_add(&text, "Beside the code, each register has a line that runs down the page for as long "
                    "as it is live; the last column counts those that are. The marks:");
    for (const Symbol *symbol = symbols, *first = NULL; symbol->glyph; symbol++) {
        if (symbol->view != &code_view || !symbol->brief || symbol->style & BOLD)
            continue;
        text_format(&text, "%s %s %s", first ? ";" : "", symbol->glyph, symbol->brief);
        first = symbol;
    }
    text_add_character(&text, '.');
    document_prose(&solution->document, text.bytes, false);
}

// A step

static void write_details(Solution *solution) {
    TextTable table = {0};
    bool headed = false;
    vector_each (const DetailRow, detail, &solution->scene->snapshot->details) {
        bool heading = !strcmp(detail->kind, "heading"), row = !strcmp(detail->kind, "row");
        if (!row) {
            document_table(&solution->document, &table, headed);
            headed = heading;
        }
        if (heading || row)
            add_table_row(&table, detail->text);
        else if (!strcmp(detail->kind, "remark"))
            write_teaching(solution, detail->text, true);
        else
            document_prose(&solution->document, detail->text, false);
    }
    document_table(&solution->document, &table, headed);
}

static void add_changed_line(Text *lines, const Solution *solution, char mark, const char *code,
                             bool label) {
    OWNED Line line = {0};
    line_format(&line, PLAIN, "%s%c %s%s", solution->document.markdown ? "" : "    ", mark,
                label ? "" : "    ", code);
    line_print(lines, &line);
    text_add_character(lines, '\n');
}

static void add_change(Text *lines, const Solution *solution, uint32_t position) {
    const Scene *scene = solution->scene;
    const InstructionRow *new = snapshot_line(scene->snapshot, position);
    bool label = scene->trace->entries.items[position].label;
    InstructionRow old;
    trace_instruction(scene->trace, position, scene->snapshot->step - 1, &old);
    // A change that the brief text hides is shown in full.
    bool full = scene->full_text || (old.text && new && !strcmp(old.brief, new->brief));
    if (old.text && (!new || strcmp(old.text, new->text) != 0))
        add_changed_line(lines, solution, '-', full ? old.text : old.brief, label);
    if (new && (!old.text || strcmp(old.text, new->text) != 0))
        add_changed_line(lines, solution, '+', full ? new->text : new->brief, label);
    row_free(TABLE_INSTRUCTIONS, &old);
}

// The lines that the step changed, under their blocks' labels.
static void write_changes(Solution *solution) {
    const Scene *scene = solution->scene;
    OWNED Text lines = {0};
    uint32_t block = NOWHERE;
    vector_each (const uint32_t, position, &scene->changed) {
        const TraceEntry *entry = &scene->trace->entries.items[*position];
        const BlockRow *row = &scene->snapshot->blocks[entry->row.block];
        if (entry->row.block != block && !entry->label && row->life.until)
            add_changed_line(
                &lines, solution, ' ',
                scene->snapshot->lines[scene->trace->positions.items[row->label]].brief, true);
        block = entry->row.block;
        add_change(&lines, solution, *position);
    }
    document_listing(&solution->document, &lines, "diff");
}

static bool has_access(Scene *scene, uint32_t position) {
    Line line = memory_access_line(scene, position);
    bool has = line.count && vector_last(&line).character != ' ';
    vector_free(&line);
    return has;
}

static void add_access_row(TextTable *table, Scene *scene, uint32_t position) {
    const Snapshot *snapshot = scene->snapshot;
    const TraceEntry *entry = &scene->trace->entries.items[position];
    const InstructionRow *row = snapshot_line(snapshot, position);
    Line *number = table_start_row(table);
    if (row)
        line_format(number, PLAIN, "%u", snapshot_number(snapshot, position));
    line_add(table_next_cell(table), PLAIN, snapshot_block_name(snapshot, entry->row.block));
    line_add(table_next_cell(table), PLAIN, row && !entry->label ? row->brief : "");
    *table_next_cell(table) = memory_access_line(scene, position);
}

// The defs, uses and phis that the updater's steps speak of; of many, those around the step.
static void write_accesses(Solution *solution) {
    Scene *scene = solution->scene;
    OWNED Numbers positions = {0};
    uint32_t focus = memory_view.focus(scene), before = 0;
    for (uint32_t position = 0; position < scene->trace->entries.count; position++) {
        if (!has_access(scene, position))
            continue;
        vector_push(&positions, position);
        before += focus != NOWHERE && position < focus;
    }
    uint32_t shown = MINIMUM(positions.count, MOST_ACCESSES);
    uint32_t first = MINIMUM(before - MINIMUM(before, shown / 2), positions.count - shown);
    TextTable table = {0};
    if (shown)
        add_table_row(&table, "at\tblock\tcode\tmemory SSA");
    for (uint32_t index = first; index < first + shown; index++)
        add_access_row(&table, scene, positions.items[index]);
    document_table(&solution->document, &table, true);
    if (shown < positions.count)
        document_prose(&solution->document, "Only the accesses nearest to the step are listed.",
                       false);
}

static void write_step(Solution *solution, const View *view) {
    const Scene *scene = solution->scene;
    const StepRow *reason = &scene->snapshot->reason;
    OWNED Text title = {0};
    text_format(&title, "Step %u: %s", reason->step, reason->kind);
    document_heading(&solution->document, 3, title.bytes);
    document_prose(&solution->document, reason->text, false);
    write_details(solution);
    solution->stale |= scene->changed.count != 0;
    if (view)
        write_view(solution, view, append_page);
    else
        write_changes(solution);
    if (!view && memory_is_updating(scene))
        write_accesses(solution);
}

// The end of a pass, and of the whole

static void write_placements(Solution *solution) {
    const Scene *scene = solution->scene;
    const Trace *trace = scene->trace;
    TextTable table = {0};
    for (uint32_t reg = 0; reg < trace->registers.count; reg++) {
        if (register_kind(trace, reg) != REGISTER_VIRTUAL || !chart_location(scene->snapshot, reg))
            continue;
        if (!table.rows)
            add_table_row(&table, "virtual register\tis kept in");
        line_add(table_start_row(&table), PLAIN, register_name(trace, reg));
        line_add(table_next_cell(&table), PLAIN,
                 register_name(trace, chart_location(scene->snapshot, reg)));
    }
    document_table(&solution->document, &table, true);
}

static void write_outcome(Solution *solution, const PassRow *pass) {
    const Snapshot *snapshot = solution->scene->snapshot;
    bool placed = snapshot->placed_count && !strcmp(pass->name, "allocate");
    if (!solution->stale && !placed)
        return;
    OWNED Text title = {0};
    if (snapshot->step == pass->last_step)
        text_format(&title, "The code after %s", pass->name);
    else
        text_format(&title, "The code after step %u", snapshot->step);
    document_heading(&solution->document, 3, title.bytes);
    write_code(solution);
    if (placed)
        write_placements(solution);
}

static void write_summary(Solution *solution) {
    TextTable table = {0};
    OWNED Text row = {0};
    add_table_row(&table, "after\tinstructions\tPHIs\tcopies\tspills\treloads");
    vector_each (const PassRow, pass, &solution->scene->trace->passes) {
        text_truncate(&row, 0);
        text_format(&row, "%s\t%u\t%u\t%u", pass->name, pass->instructions, pass->phis,
                    pass->copies);
        text_format(&row, isnan(pass->spills) ? "\t–\t–" : "\t%.0f\t%.0f", pass->spills,
                    pass->reloads);
        add_table_row(&table, row.bytes);
    }
    document_heading(&solution->document, 2, "Summary");
    document_table(&solution->document, &table, true);
}

static bool write_steps(Solution *solution, const View *view, Error *error) {
    Scene *scene = solution->scene;
    const Request *request = solution->request;
    uint32_t first = MAXIMUM(request->from, 1);
    for (uint32_t step = first; step <= request->to; step++) {
        const PassRow *pass = trace_pass_of(scene->trace, step);
        if (!export_visit(scene, request, step, error))
            return false;
        if (step == first || step == pass->first_step) {
            document_heading(&solution->document, 2, pass->name);
            document_prose(&solution->document, pass->summary, false);
        }
        write_step(solution, view);
        if (!view && (step == request->to || step == pass->last_step))
            write_outcome(solution, pass);
    }
    return true;
}

static bool write_whole(Solution *solution, const View *view, Error *error) {
    Scene *scene = solution->scene;
    const Request *request = solution->request;
    scene_go(scene, request->from ? request->from - 1 : 0);
    write_title(solution);
    document_heading(&solution->document, 2, request->from > 1 ? "The code so far" : "The code");
    if (!scene->snapshot->step) {
        document_prose(&solution->document, scene->snapshot->reason.text, false);
        write_details(solution);
    }
    write_code(solution);
    write_legend(solution);
    if (!write_steps(solution, view, error))
        return false;
    if (!request->narrowed && request->to)
        write_summary(solution);
    return true;
}

static bool write_solution(Scene *scene, const Request *request, Document document, Error *error) {
    Solution solution = {.scene = scene, .request = request, .document = document};
    solution.document.width = (int)scene->workspace->options->width;
    scene->batch = true;
    if (!request->view_chosen)
        return write_whole(&solution, NULL, error);
    if (!export_show_view(scene, request, error))
        return false;
    const View *view = scene->view;
    uint64_t steps = request->to - request->from + 1, items = view->count(scene);
    if (steps > 1 && steps * items > MOST_LINES_OF_VIEWS)
        return fail_usage(error,
                          "the %s view at each of these steps would fill thousands of pages; "
                          "leave the view out, or narrow the steps with `at %u..%u` (for -o, --at)",
                          view->name, request->from,
                          request->from + (uint32_t)(MAXIMUM(MOST_LINES_OF_VIEWS / items, 1)) - 1);
    if (steps > 1)
        return write_whole(&solution, view, error);
    bool done = export_visit(scene, request, request->to, error);
    write_view(&solution, view, append_page);
    return done;
}

static bool write_text(Scene *scene, const Request *request, FILE *file, Error *error) {
    return write_solution(scene, request, (Document){.file = file}, error);
}

static bool write_markdown(Scene *scene, const Request *request, FILE *file, Error *error) {
    return write_solution(scene, request, (Document){.file = file, .markdown = true}, error);
}

const Exporter text_exporter = {.extension = ".txt",
                                .span = SPAN_RANGE,
                                .most_steps = MOST_STEPS,
                                .any_view = true,
                                .write = write_text};
const Exporter markdown_exporter = {.extension = ".md",
                                    .span = SPAN_RANGE,
                                    .most_steps = MOST_STEPS,
                                    .any_view = true,
                                    .write = write_markdown};
