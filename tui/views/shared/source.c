// A source line stands above each run of its instructions, and variables stand beside them.
#include "tui/views/shared/source.h"

#include "db/query/why/causes.h"
#include "engine/formats/demangle.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/reason.h"
#include "tui/views/shared/words.h"
#include "tui/views/trace/chain.h"

static void free_source(void *memory) {
    source_free(memory);
    free(memory);
}

const Source *session_source(Session *session) {
    Source *source = view_memory(session, &source_view, sizeof *source, free_source);
    // A saved trace's input no longer has what the first run knew of its source.
    const Trace *knowing = session_same_input(session, 0, session->shown_run)
                               ? session->runs.items[0].trace
                               : session->trace;
    if (!source->locations.count)
        source_load(source, session->trace, knowing->database);
    return source;
}

void add_source_line(Line *line, const SourceRow *row) {
    OWNED Text place = {0};
    print_source_place(&place, row);
    line_format(line, ACCENT, "%s  ", place.bytes);
    line_add(line, BOLD, row->text);
}

// `shown` is the name to give the register. See print_variables() for the rest.
static void add_variable(Line *line, Session *session, uint32_t reg, uint32_t shown, uint32_t step,
                         const Numbers *among) {
    const Source *source = session_source(session);
    OWNED Text names = {0};
    if (source->variables.count)
        print_variables(&names, source, session_chronicle(session), reg, step, among);
    if (names.length) {
        line_add(line, PLAIN, line->count ? "  " : "");
        add_register(line, session, session->snapshot, shown);
        line_format(line, PLAIN, " %s", names.bytes);
    }
}

void add_variables(Line *line, Session *session, const Numbers *registers) {
    vector_each (uint32_t, reg, registers)
        add_variable(line, session, *reg, *reg, NO_STEP, NULL);
}

// Joins give a register many variables. The instruction as it was in the input says which it has
// here.
static void add_operands(Line *line, Session *session, uint32_t position) {
    const Snapshot *snapshot = session->snapshot;
    const Chronicle *chronicle = session_chronicle(session);
    const InstructionRow *row = &snapshot->lines[position];
    const EntryRow *entry = &session->trace->entries.items[position].row;
    uint32_t first = entry->origin ? session->trace->positions.items[entry->origin] : position;
    Numbers input = last_virtual_operands(chronicle, first, 0);
    Numbers operands = last_virtual_operands(chronicle, position, snapshot->step);
    bool folded = row->subject && !entry->first_step && !row->incoming.count &&
                  snapshot->virtuals[row->subject].spill_slot;
    vector_each (uint32_t, reg, &operands) {
        uint32_t assigned = snapshot->virtuals[*reg].assigned;
        bool rewritten =
            !numbers_contain(&row->writes, *reg) && !numbers_contain(&row->reads, *reg);
        add_variable(line, session, *reg, rewritten && assigned ? assigned : *reg, snapshot->step,
                     input.count ? &input : NULL);
    }
    if (!numbers_contain(&operands, row->subject) && (folded || (row->subject && !line->count)))
        add_variable(line, session, row->subject, row->subject, snapshot->step,
                     input.count ? &input : NULL);
    vector_free(&input);
    vector_free(&operands);
}

static void add_remarks(Line *line, Session *session, uint32_t position) {
    const Source *source = session_source(session);
    const InstructionRow *row = &session->snapshot->lines[position];
    if (source->variables.count && !session->trace->entries.items[position].label)
        add_operands(line, session, position);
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
        OWNED Text place = {0};
        print_source_place(&place, caller);
        line_format(&line, FAINT, "  inlined at %s", place.bytes);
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
    .empty =
        "This function has no debug information. Open C or C++, or MIR, IR or a log made with -g.",
    .panel = reason_panel,
    .focus = listing_focus,
    .choose = listing_choose,
    .choice = "select",
};
