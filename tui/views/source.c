// A source line stands above each run of its instructions, and variables stand beside them.
#include "tui/views/source.h"

#include "db/why/causes.h"
#include "engine/formats/demangle.h"
#include "tui/views/chain.h"
#include "tui/views/listing.h"
#include "tui/views/reason.h"
#include "tui/views/words.h"

static void free_source(void *memory) {
    source_free(memory);
    free(memory);
}

const Source *session_source(Session *session) {
    Source *source = view_memory(session, &source_view, sizeof *source, free_source);
    if (!source->locations.count)
        source_load(source, session->trace);
    return source;
}

void add_source_line(Line *line, const SourceRow *row) {
    Text place = {0};
    print_source_place(&place, row);
    line_format(line, ACCENT, "%s  ", place.bytes);
    line_add(line, BOLD, row->text);
    text_free(&place);
}

void add_variables(Line *line, Session *session, const Numbers *registers, uint32_t step,
                   bool physical) {
    const Source *source = session_source(session);
    Text names = {0};
    for (uint32_t index = 0; source->variables.count && index < registers->count; index++) {
        uint32_t reg = registers->items[index],
                 assigned = session->snapshot->virtuals[reg].assigned;
        text_truncate(&names, 0);
        print_variables(&names, source, session_chronicle(session), reg, step);
        if (!names.length)
            continue;
        line_add(line, PLAIN, line->count ? "  " : "");
        add_register(line, session, session->snapshot, physical && assigned ? assigned : reg);
        line_format(line, PLAIN, " %s", names.bytes);
    }
    text_free(&names);
}

static void add_virtuals(const Trace *trace, const Numbers *operands, Numbers *found) {
    vector_each (uint32_t, reg, operands)
        if (register_kind(trace, *reg) == REGISTER_VIRTUAL && !numbers_contain(found, *reg))
            vector_push(found, *reg);
}

static void add_remarks(Line *line, Session *session, uint32_t position) {
    const Source *source = session_source(session);
    const InstructionRow *row = &session->snapshot->lines[position];
    Numbers registers = {0};
    add_virtuals(session->trace, &row->writes, &registers);
    add_virtuals(session->trace, &row->reads, &registers);
    bool rewritten = !registers.count && source->variables.count;
    if (rewritten)
        registers =
            last_virtual_operands(session_chronicle(session), position, session->snapshot->step);
    if (!registers.count && row->subject)
        vector_push(&registers, row->subject);
    add_variables(line, session, &registers, session->snapshot->step, rewritten);
    vector_free(&registers);
    size_t length;
    for (const char *rest = row->text, *name; (name = next_mentioned(&rest, &length));)
        if (source_demangled(source, name, length))
            line_format(line, ACCENT, "%s%s", line->count ? "  " : "",
                        source_demangled(source, name, length));
}

// Whether its line differs from that of the last instruction above it in the block to have one.
static bool begins_run(const Source *source, const Snapshot *snapshot, uint32_t position) {
    const LocationRow *own = &source->locations.items[position];
    while (own->source && position-- && !snapshot->trace->entries.items[position].label) {
        const LocationRow *above = &source->locations.items[position];
        if (above->source && snapshot_line(snapshot, position))
            return above->source != own->source || above->caller != own->caller;
    }
    return own->source;
}

static int draw_source_line(Session *session, uint32_t position, Area area) {
    const Source *source = session_source(session);
    const SourceRow *caller = source_caller_of(source, position);
    Line line = {0};
    add_source_line(&line, source_line_of(source, position));
    if (caller) {
        Text place = {0};
        print_source_place(&place, caller);
        line_format(&line, FAINT, "  inlined at %s", place.bytes);
        text_free(&place);
    }
    int x = 3 + listing_number_width(session->trace);
    if (session->batch)
        return area_wrap(area, x, 0, x + 4, &line);
    area_line(area, x, 0, &line);
    return 1;
}

static int draw(Session *session, uint32_t position, Area area) {
    bool exists = snapshot_line(session->snapshot, position);
    int above = exists && begins_run(session_source(session), session->snapshot, position)
                    ? draw_source_line(session, position, area)
                    : 0;
    int width = MINIMUM(area.width * 62 / 100, 72);
    area.scrolled -= above; // what follows is drawn that many rows down
    int rows = listing_draw(session, position, area, width);
    if (!exists || !(session->batch || area_shows(area, 0)))
        return above + rows;
    Line line = {0};
    add_remarks(&line, session, position);
    int remark_rows = session->batch ? area_wrap(area, width + 1, 0, width + 3, &line) : 1;
    area_line(area, width + 1, 0, &line);
    return above + MAXIMUM(rows, remark_rows);
}

static uint32_t count(Session *session) {
    const Source *source = session_source(session);
    return source->lines.count || source->variables.count || source->symbols.count
               ? listing_count(session)
               : 0;
}

const View source_view = {
    .name = "source",
    .summary = "the code under its source lines, with the variables that its registers hold",
    .lists_code = true,
    .count = count,
    .draw = draw,
    .empty = "This function has no debug information. Open C or C++, or MIR or IR made with -g.",
    .panel = reason_panel,
    .focus = listing_focus,
    .choose = listing_choose,
    .choice = "select",
};
