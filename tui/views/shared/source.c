#include "tui/views/shared/source.h"

#include "db/query/why/links.h"
#include "engine/formats/demangle.h"
#include "tui/views/shared/chronicle.h"
#include "tui/views/shared/words.h"

VIEW_MEMORY(kept, Source, &source_view, source_free(memory))

const Source *scene_source(const Scene *scene) {
    Source *source = kept(scene);
    // A saved trace's input no longer has what the first run knew of its source.
    const Trace *knowing = runs_share_input(scene, 0, scene->shown_run)
                               ? scene->workspace->runs.items[0].trace
                               : scene->trace;
    if (!source->locations.count)
        source_load(source, scene->trace, knowing->database);
    return source;
}

void add_source_line(Line *line, const SourceRow *row) {
    OWNED Text place = {0};
    print_source_place(&place, row);
    line_format(line, ACCENT, "%s  {bold}%s", place.bytes, row->text);
}

void name_variables(Text *named, const Scene *scene, uint32_t step, const char *text) {
    // A scene that only glances at another run has nowhere to keep its source.
    if (!scene->states) {
        text_add(named, text);
        return;
    }
    const Source *source = scene_source(scene);
    OWNED Text names = {0};
    for (bool quoted = false; *text;) {
        size_t length = *text == '%' ? 1 + strspn(text + 1, "0123456789") : 1;
        uint32_t reg = length > 1 && !quoted && source->variables.count
                           ? trace_register_named(scene->trace, text, length)
                           : 0;
        text_truncate(&names, 0);
        if (reg)
            print_variables(&names, source, scene_chronicle(scene), reg, step, NULL);
        // "%7 (0.26)" becomes "sum (%7, 0.26)".
        bool joins = names.length && string_starts_with(text + length, " (");
        text_format(named, "%s%s%.*s%s", text_string(&names), names.length ? " (" : "", (int)length,
                    text,
                    joins          ? ", "
                    : names.length ? ")"
                                   : "");
        quoted ^= *text == '`';
        text += length + (joins ? strlen(" (") : 0);
    }
}

void add_inlined_at(Line *line, const SourceRow *caller) {
    OWNED Text place = {0};
    if (caller) {
        print_source_place(&place, caller);
        line_format(line, FAINT, "  inlined at %s", place.bytes);
    }
}

void add_demangled(Line *line, const Source *source, const char *code) {
    size_t length;
    for (const char *name; (name = next_mentioned(&code, &length));)
        if (source_demangled(source, name, length))
            line_format(line, ACCENT, "%s%s", line->count ? "  " : "",
                        source_demangled(source, name, length));
}

// `shown` is the name to give the register. See print_variables() for the rest.
static void add_variable(Line *line, const Scene *scene, uint32_t reg, uint32_t shown,
                         uint32_t step, const Numbers *among) {
    const Source *source = scene_source(scene);
    OWNED Text names = {0};
    if (source->variables.count)
        print_variables(&names, source, scene_chronicle(scene), reg, step, among);
    if (names.length) {
        line_add(line, PLAIN, line->count ? "  " : "");
        add_register(line, scene, scene->snapshot, shown);
        line_format(line, PLAIN, " %s", names.bytes);
    }
}

LineOperands line_operands(const Scene *scene, uint32_t position) {
    const TraceEntry *entry = &scene->trace->entries.items[position];
    LineOperands found = {.row = &scene->snapshot->lines[position],
                          .in_input = !entry->row.first_step};
    if (!scene_source(scene)->variables.count || entry->label)
        return found;
    uint32_t origin = entry->row.origin;
    const Chronicle *chronicle = scene_chronicle(scene);
    found.input = last_virtual_operands(
        chronicle, origin ? scene->trace->positions.items[origin] : position, 0);
    found.own = last_virtual_operands(chronicle, position, scene->snapshot->step);
    found.subject = found.row->subject;
    return found;
}

void line_operands_free(LineOperands *operands) {
    vector_free(&operands->input, &operands->own);
}

static const Numbers *inputs_that_count(const LineOperands *operands) {
    return operands->input.count ? &operands->input : NULL;
}

void add_source_names(Line *line, const Scene *scene, const LineOperands *operands, uint32_t step) {
    const InstructionRow *row = operands->row;
    const Numbers *among = inputs_that_count(operands);
    each_item (uint32_t, reg, &operands->own) {
        uint32_t assigned = location_at(scene_chronicle(scene), reg, step).assigned;
        bool rewritten = !numbers_contain(&row->writes, reg) && !numbers_contain(&row->reads, reg);
        add_variable(line, scene, reg, rewritten && assigned ? assigned : reg, step, among);
    }
    uint32_t subject = operands->subject;
    bool folded = subject && operands->in_input && !row->incoming.count &&
                  location_at(scene_chronicle(scene), subject, step).spill_slot;
    if (subject && !numbers_contain(&operands->own, subject) && (folded || !line->count))
        add_variable(line, scene, subject, subject, step, among);
    add_demangled(line, scene_source(scene), row->text);
}

Keys source_name_changes(const Scene *scene, const LineOperands *operands) {
    const Numbers *among = inputs_that_count(operands);
    Keys steps = {0};
    each_item (uint32_t, reg, &operands->own)
        add_variable_changes(&steps, scene_chronicle(scene), reg, among);
    if (operands->subject)
        add_variable_changes(&steps, scene_chronicle(scene), operands->subject, among);
    keys_sort(&steps);
    return steps;
}
