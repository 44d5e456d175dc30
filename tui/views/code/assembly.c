// The final assembly. A source line has one colour, here and in the panel that shows the source.
#include "db/query/spill_code.h"
#include "db/store/operands.h"
#include "engine/formats/source_map.h"
#include "tui/session/final_code.h"
#include "tui/views/pager.h"
#include "tui/views/shared/chronicle.h"
#include "tui/views/shared/listing.h"
#include "tui/views/shared/source.h"

enum { NO_HUE = 0, MNEMONIC_WIDTH = 8, WIDEST_CODE = 38 };

typedef struct QuotedLine {
    const char *text; // as the trace has it
    Style hue;
} QuotedLine;

typedef struct QuotedFile {
    const char *path;
    SourceText source;        // empty if the file is not at hand
    VECTOR(QuotedLine) lines; // those with code here
    NameTable indexes;        // into `lines`, by line number
} QuotedFile;

typedef struct AssemblyView {
    bool made;
    FinalCode code;
    Text failure;
    VECTOR(QuotedFile) files;
} AssemblyView;

static void free_files(AssemblyView *view) {
    vector_each (QuotedFile, file, &view->files) {
        source_text_free(&file->source);
        vector_free(&file->lines);
        names_free(&file->indexes);
    }
    vector_free(&view->files);
}

VIEW_MEMORY(kept, AssemblyView, &assembly_view, final_code_free(&memory->code),
            text_free(&memory->failure), free_files(memory))

static QuotedFile *file_named(const AssemblyView *view, const char *path) {
    vector_each (QuotedFile, file, &view->files)
        if (!strcmp(file->path, path))
            return file;
    return NULL;
}

// It has no text and NO_HUE if the line has no code here.
static QuotedLine quoted_line(const QuotedFile *file, uint32_t line) {
    OWNED Text number = {0};
    text_add_number(&number, line);
    uint32_t index = names_find(&file->indexes, number.bytes, number.length);
    return index < file->lines.count ? file->lines.items[index] : (QuotedLine){"", (Style)NO_HUE};
}

static Style hue_of(const QuotedFile *file, uint32_t line) {
    return quoted_line(file, line).hue;
}

// Lines take the colours in turn as their code comes, so that neighbours differ.
static void quote_sources(AssemblyView *view, const Scene *scene) {
    uint32_t coloured = 0;
    vector_each (AssemblyLine, line, &view->code.lines) {
        uint32_t position = final_code_position(&view->code, line);
        const SourceRow *place =
            scene->trace->heading.observed || position == NOWHERE || line->is_label
                ? NULL
                : source_line_of(scene_source(scene), position);
        if (place) {
            line->file = arena_string(&view->code.arena, place->file, strlen(place->file));
            line->line = place->line;
            line->quoted = arena_format(&view->code.arena, "%s", place->text);
        }
        if (!line->line)
            continue;
        if (!file_named(view, line->file)) {
            vector_push(&view->files, (QuotedFile){.path = line->file});
            if (scene_run_module(scene))
                source_text_read(&vector_last(&view->files).source, scene_run_module(scene),
                                 line->file);
        }
        QuotedFile *file = file_named(view, line->file);
        if (hue_of(file, line->line) == NO_HUE) {
            names_intern(&file->indexes, arena_format(&view->code.arena, "%u", line->line),
                         file->lines.count);
            vector_push(&file->lines, (QuotedLine){line->quoted ? line->quoted : "",
                                                   FIRST_HUE + coloured++ % HUE_COUNT});
        }
    }
}

static bool make(const Scene *scene, const Progress *progress, Error *error) {
    AssemblyView *view = kept(scene);
    if (view->made && !view->failure.length)
        return true;
    view->made = true;
    text_truncate(&view->failure, 0);
    if (final_code_make(&view->code, scene, progress, error)) {
        quote_sources(view, scene);
        return true;
    }
    final_code_free(&view->code);
    text_add(&view->failure, error->message);
    return false;
}

// Where there is no assembly, the view itself says why.
static bool prepare(const Scene *scene, Error *error) {
    return make(scene, scene->workspace->progress, error) || !error->cancelled;
}

// An export, or another run, comes to the view with no command to prepare it.
static const AssemblyView *view_of(const Scene *scene) {
    if (!kept(scene)->made)
        make(scene, NULL, &(Error){0});
    return kept(scene);
}

static uint32_t count(const Scene *scene) {
    return MAXIMUM(view_of(scene)->code.lines.count, 1);
}

// A file's text goes on past the line.
static void add_source_text(Line *line, Style style, const char *text) {
    line_add_bytes(line, style, text, strcspn(text, "\n"));
}

// "reload sum" or "remat limit". An instruction that does more than that has it folded in.
static void add_mark(Line *mark, const Scene *scene, const InstructionRow *row,
                     const char *comment) {
    bool moves = row && words_contain("spill reload", row->role);
    bool reloads = strstr(comment, " Reload"), spills = strstr(comment, " Spill");
    bool repeats = row && !strcmp(row->role, "rematerialised");
    if (!moves && !repeats && !(row && row->subject && (reloads || spills))) {
        if (reloads || spills)
            line_add(mark, FAINT, comment);
        return;
    }
    bool folded = moves ? row->traits & TRAIT_FOLDED : reloads || spills;
    line_format(mark, CHANGED | BOLD, "%s%s", folded ? "folded " : "",
                moves     ? row->role
                : reloads ? "reload"
                : spills  ? "spill"
                          : "remat");
    OWNED Numbers served = registers_served(scene->trace, row);
    each_item (uint32_t, reg, &served) {
        OWNED Text names = {0};
        print_variables(&names, scene_source(scene), scene_chronicle(scene), reg, NO_STEP, NULL);
        line_format(mark, CHANGED | BOLD, "%s %s", reg == served.items[0] ? "" : " +",
                    names.length ? names.bytes : register_name(scene->trace, reg));
    }
}

static bool begins_run(const AssemblyLines *lines, const AssemblyLine *line) {
    const AssemblyLine *above = line;
    while (above > lines->items && !(--above)->line && !above->is_label)
        continue;
    return above == line || above->line != line->line || strcmp(above->file, line->file) != 0;
}

static void add_quoted_line(Line *text, const AssemblyView *view, const AssemblyLine *line,
                            const SourceRow *caller) {
    const QuotedFile *file = file_named(view, line->file);
    OWNED Text place = {0};
    print_source_place(&place, &(SourceRow){.file = line->file, .line = line->line});
    line_add(text, hue_of(file, line->line), place.bytes);
    const char *quoted = quoted_line(file, line->line).text;
    if (*quoted)
        add_source_text(line_format(text, PLAIN, "  "), hue_of(file, line->line),
                        quoted + strspn(quoted, " "));
    add_inlined_at(text, caller);
}

// For inlined code, the function's own line that calls it; or NULL.
static const SourceRow *caller_of(const Scene *scene, const AssemblyView *view,
                                  const AssemblyLine *line) {
    uint32_t position = line->line ? final_code_position(&view->code, line) : NOWHERE;
    return position == NOWHERE ? NULL : source_caller_of(scene_source(scene), position);
}

static int draw(const Scene *scene, uint32_t item, Area area) {
    const AssemblyView *view = view_of(scene);
    if (view->failure.length)
        return area_wrap_text(area, 2, 0, 2, PLAIN, view->failure.bytes);
    if (!scene->batch && !area_shows(area, 0))
        return 1;
    const AssemblyLine *line = &view->code.lines.items[item];
    uint32_t position = line->is_label ? NOWHERE : final_code_position(&view->code, line);
    const InstructionRow *row =
        position == NOWHERE ? NULL : snapshot_line(view->code.last, position);
    int x = 2 + listing_number_width(scene->trace);
    if (row)
        area_line_before(area, x, 0,
                         STYLED(FAINT, "%u", snapshot_number(view->code.last, position)));
    if (line->is_label) {
        area_line(area, x + 1, 0,
                  STYLED(ACCENT | BOLD, "%s{faint}  %s", line->text, line->comment));
        return 1;
    }
    Style hue = line->line ? hue_of(file_named(view, line->file), line->line) : PLAIN;
    if (line->line)
        area_put(area, x + 1, 0, hue, L'█');
    Line text = {0}, mark = {0};
    size_t length = strcspn(line->text, " ");
    line_add_bytes(&text, hue | BOLD, line->text, length);
    line_pad(&text, MNEMONIC_WIDTH - 1);
    line_add(&text, PLAIN, line->text + length);
    add_mark(&mark, scene, row, line->comment);
    if (row)
        add_demangled(&mark, scene_source(scene), row->text);
    line_pad(&text, MAXIMUM(MINIMUM(WIDEST_CODE, area.width * 45 / 100), line_width(&text) + 2));
    line_append(&text, &mark);
    if (line->line && begins_run(&view->code.lines, line))
        add_quoted_line(line_format(&text, PLAIN, "%s", mark.count ? "  " : ""), view, line,
                        caller_of(scene, view, line));
    vector_free(&mark);
    if (scene->batch)
        return area_wrap(area, x + 3, 0, x + 5 + WIDEST_CODE, &text);
    area_line(area, x + 3, 0, &text);
    return 1;
}

// The cursor's, or else the nearest above it or below it that has a source line.
static const AssemblyLine *line_at_cursor(const AssemblyLines *lines, uint32_t item) {
    for (uint32_t distance = 0; item < lines->count && distance < lines->count; distance++) {
        if (distance <= item && lines->items[item - distance].line)
            return &lines->items[item - distance];
        if (item + distance < lines->count && lines->items[item + distance].line)
            return &lines->items[item + distance];
    }
    return NULL;
}

// Without the file, the trace still has the lines that have code. NULL past the file's end.
static const char *text_of(const QuotedFile *file, uint32_t line) {
    if (file->source.starts.count)
        return source_text_line(&file->source, line);
    const char *kept_text = quoted_line(file, line).text;
    return *kept_text ? kept_text : "…";
}

static void draw_source(const Scene *scene, Area rule, Area area) {
    const AssemblyView *view = view_of(scene);
    uint32_t item = pager_scroll(scene)->cursor.item;
    const AssemblyLine *at = line_at_cursor(&view->code.lines, item);
    const QuotedFile *file = at ? file_named(view, at->file) : NULL;
    if (!file ||
        !(source_text_line(&file->source, at->line) || *quoted_line(file, at->line).text)) {
        area_wrap_text(area, 0, 0, 0, FAINT,
                       file ? "The source cannot be read, or has changed."
                            : "This code has no source lines.");
        return;
    }
    const char *slash = strrchr(file->path, '/');
    area_line(rule, 1, 0, STYLED(BOLD, " %s ", slash ? slash + 1 : file->path));
    uint32_t half = (uint32_t)MAXIMUM(area.height - 1, 0) / 2;
    uint32_t first = at->line > half ? at->line - half : 1;
    int x = digit_count(first + (uint32_t)area.height);
    for (int y = 0; y < area.height; y++) {
        uint32_t number = first + (uint32_t)y;
        const char *quoted = text_of(file, number);
        if (!quoted)
            break;
        Style hue = hue_of(file, number);
        bool own = number == at->line && at == &view->code.lines.items[item];
        area_line_before(area, x, y, STYLED(own ? hue | INVERSE : FAINT, "%u", number));
        if (hue != NO_HUE)
            area_put(area, x + 1, y, hue, L'█');
        Line text = {0};
        add_source_text(&text, hue == NO_HUE ? FAINT : own ? hue | BOLD : hue, quoted);
        area_line(area, x + 3, y, &text);
    }
}

static int heading_rows(const Scene *scene) {
    return !scene->batch;
}

static void decorate(const Scene *scene, const Window *window) {
    area_line(window->heading, 2, 0,
              STYLED(FAINT, "%s",
                     scene->trace->heading.observed
                         ? "The assembly that LLVM printed, after the last step"
                         : "The assembly that llc makes of passwalk's allocation"));
}

// The line of the instruction at the cursor in the code, if that lasts to the end.
static uint32_t focus(const Scene *scene) {
    const FinalCode *code = &view_of(scene)->code;
    uint32_t position = scene_code_position(scene);
    vector_each (const AssemblyLine, line, &code->lines)
        if (!line->is_label && line->entry && final_code_position(code, line) == position)
            return (uint32_t)(line - code->lines.items);
    return NOWHERE;
}

static void choose(const Scene *scene, Place place, Jump *jump) {
    const FinalCode *code = &view_of(scene)->code;
    const AssemblyLine *line = code->lines.count ? &code->lines.items[place.item] : NULL;
    uint32_t position = line && !line->is_label ? final_code_position(code, line) : NOWHERE;
    if (position == NOWHERE) {
        jump->refusal = line && line->is_label ? "this is a label; choose an instruction"
                                               : "llc added this line after the last step";
        return;
    }
    jump->step = code->last->step;
    jump->position = jump->topic.position = position;
    jump->returns = true;
}

const View assembly_view = {
    .name = "asm",
    .summary = "the final assembly beside its source, with spills and reloads marked",
    .names_topics = true,
    .moves_by_item = true,
    .prepare = prepare,
    .count = count,
    .draw = draw,
    .decorate = decorate,
    .heading_rows = heading_rows,
    .panel = draw_source,
    .focus = focus,
    .choose = choose,
    .choice = "machine code",
};
