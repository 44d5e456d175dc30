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

// Heavy lines are what the last step changed.
static bool append_light_page(void *text, const Grid *page) {
    static const wchar_t heavy[] = L"┃╋┻┳", light[] = L"│┼┴┬";
    vector_each (GridCell, cell, &page->cells)
        if (cell->character && wcschr(heavy, cell->character))
            cell->character = light[wcschr(heavy, cell->character) - heavy];
    return page_append(text, page);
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

// The opening

static void write_title(Solution *solution) {
    const Trace *trace = solution->scene->trace;
    const Request *request = solution->request;
    const char *introduction = trace->heading.introduction;
    size_t title = strcspn(introduction, "\n");
    if (title)
        document_heading(&solution->document, 1, STYLED(PLAIN, "%.*s", (int)title, introduction));
    else
        document_heading(&solution->document, 1,
                         STYLED(PLAIN, "%s, step by step", trace->heading.function));
    OWNED Text text = {0};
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
            table_add_row(&table, PLAIN, "%s", detail->text);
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
    OWNED Line line = memory_access_line(scene, position);
    return line.count && vector_last(&line).character != ' ';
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
        table_add_row(&table, PLAIN, "at\tblock\tcode\tmemory SSA");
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
    document_heading(&solution->document, 3,
                     STYLED(PLAIN, "Step %u: %s", reason->step, reason->kind));
    document_prose(&solution->document, reason->text, false);
    write_details(solution);
    solution->stale |= scene->changed.count != 0;
    if (view)
        write_view(solution, view, page_append);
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
            table_add_row(&table, PLAIN, "virtual register\tis kept in");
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
    if (snapshot->step == pass->last_step)
        document_heading(&solution->document, 3, STYLED(PLAIN, "The code after %s", pass->name));
    else
        document_heading(&solution->document, 3,
                         STYLED(PLAIN, "The code after step %u", snapshot->step));
    write_code(solution);
    if (placed)
        write_placements(solution);
}

static void write_summary(Solution *solution) {
    TextTable table = {0};
    table_add_row(&table, PLAIN, "after\tinstructions\tPHIs\tcopies\tspills\treloads");
    vector_each (const PassRow, pass, &solution->scene->trace->passes) {
        table_add_row(&table, PLAIN,
                      isnan(pass->spills) ? "%s\t%u\t%u\t%u\t–\t–" : "%s\t%u\t%u\t%u\t%.0f\t%.0f",
                      pass->name, pass->instructions, pass->phis, pass->copies, pass->spills,
                      pass->reloads);
    }
    document_heading(&solution->document, 2, STYLED(PLAIN, "Summary"));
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
            document_heading(&solution->document, 2, STYLED(PLAIN, "%s", pass->name));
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
    document_heading(&solution->document, 2,
                     STYLED(PLAIN, request->from > 1 ? "The code so far" : "The code"));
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

static bool write_solution(Scene *scene, const Request *request, FILE *file, Error *error) {
    Solution solution = {scene, request,
                         .document = {file, .width = (int)scene->workspace->options->width}};
    solution.document.markdown = !strcmp(request->exporter->extension, ".md");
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
    write_view(&solution, view, page_append);
    return done;
}

const Exporter text_exporter = {.extension = ".txt",
                                .comment = "#",
                                .span = SPAN_RANGE,
                                .most_steps = MOST_STEPS,
                                .any_view = true,
                                .write = write_solution};
const Exporter markdown_exporter = {.extension = ".md",
                                    .comment = "<!--",
                                    .comment_end = " -->",
                                    .span = SPAN_RANGE,
                                    .most_steps = MOST_STEPS,
                                    .any_view = true,
                                    .write = write_solution};
