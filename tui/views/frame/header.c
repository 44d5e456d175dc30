// The rows above the view.
#include "tui/session/input.h"
#include "tui/views/frame/frame.h"
#include "tui/views/view.h"

#include <math.h>
#include <string.h>

static void add_run_number(Line *line, const Scene *scene) {
    uint32_t start = line_format(line, BAR_FAINT, " · ")->count;
    line_format(line, BAR | BOLD, "run %u of %u", scene->shown_run + 1,
                scene->workspace->runs.count);
    line_link(line, start, (Link){"show", "runs"});
}

static const char *whose_passes(const Trace *trace) {
    bool allocates = !isnan(vector_last(&trace->passes).spills);
    if (trace->heading.observed)
        return allocates ? "LLVM's allocator" : "observed in LLVM";
    return allocates ? "passwalk's allocator" : "";
}

void header_draw_title(const Scene *scene, Area *area) {
    Area bar = area_take_top(area, 1), left = bar;
    const Trace *trace = scene->trace;
    Line line = {0};
    if (trace) {
        if (scene->playing)
            line_format(&line, BAR, "▶ %u a second   ", scene->speed);
        line_add(&line, BAR_FAINT, "step ");
        line_format(&line, BAR | BOLD, "%u", scene->snapshot->step);
        line_format(&line, BAR_FAINT, " of %u ", trace->heading.last_step);
        left.width = area_line_before(bar, bar.width, 0, &line) - 2;
    }
    line_add_link(&line, BAR_FAINT, " passwalk ", (Link){"show", "samples"});
    line_add(&line, BAR_FAINT, "› ");
    if (trace) {
        const SessionRun *run = &scene->workspace->runs.items[scene->shown_run];
        const char *path = run->file ? run->file : scene->workspace->file;
        const char *file = strrchr(path, '/');
        line_add_link(&line, BAR | BOLD, trace->title, (Link){"show", "functions"});
        if (scene->workspace->runs.count > 1)
            add_run_number(&line, scene);
        else if (lesson_number(scene->workspace->file))
            line_format(&line, BAR, " · lesson %u of %u", lesson_number(scene->workspace->file),
                        lesson_count());
        const char *facts[] = {lesson_number(scene->workspace->file) ? "" : whose_passes(trace),
                               run->variant && strchr(run->variant, ' ') ? run->variant : "",
                               trace->heading.target, trace->heading.options,
                               file ? file + 1 : path};
        array_each (const char *, fact, facts)
            if (**fact)
                line_format(&line, BAR_FAINT, " · %s", *fact);
    } else {
        const char *file =
            scene->workspace->file ? scene->workspace->file : scene->workspace->options->file;
        line_add(&line, BAR, file ? file : "a debugger for compiler back ends");
    }
    area_line(left, 0, 0, &line);
    area_fill(bar, 0, bar.width, 0, BAR, ' ');
}

// The timeline

typedef enum Density { TICKED, SPACED, TIGHT } Density;

static Line pass_label(const Scene *scene, const PassRow *pass, Density density) {
    uint32_t step = scene->snapshot->step;
    bool current = pass == trace_pass_of(scene->trace, step);
    bool failed = *scene->trace->heading.failure && pass == &vector_last(&scene->trace->passes);
    Style style = current ? PILL | BOLD : failed ? REMOVED : pass->last_step < step ? PLAIN : FAINT;
    Line line = {0};
    line_format(&line, style, current || density != TIGHT ? " %s" : "%s", pass->name);
    if (current && pass->id)
        line_format(&line, PILL, " %u/%u", step + 1 - pass->first_step,
                    pass->last_step + 1 - pass->first_step);
    if (failed)
        line_add(&line, style, " ✗");
    else if (!current && density == TICKED)
        line_add(&line, ADDED, pass->last_step < step ? " ✓" : "  ");
    line_add(&line, style, current || density != TIGHT ? " " : "");
    line_link(&line, 0, (Link){"goto", pass->name});
    return line;
}

static int label_width(const Scene *scene, const PassRow *pass, Density density) {
    OWNED Line line = pass_label(scene, pass, density);
    return line_width(&line) + (density == TIGHT);
}

static int labels_width(const Scene *scene, const PassRow *first, const PassRow *last,
                        Density density) {
    int width = 0;
    for (; first <= last; first++)
        width += label_width(scene, first, density);
    return width;
}

// The same at every step, so that the row keeps its shape: it allows for the longest count.
static Density density_for(const Trace *trace, int width) {
    int letters = 0, count = 0, passes = (int)trace->passes.count;
    vector_each (const PassRow, pass, &trace->passes) {
        letters += (int)strlen(pass->name);
        count = MAXIMUM(count, 2 * digit_count(pass->last_step + 1 - pass->first_step));
    }
    int spare = width - letters - count;
    return spare >= passes * 4 ? TICKED : spare >= passes * 2 + 2 ? SPACED : TIGHT;
}

static void draw_track(const Scene *scene, const PassRow *pass, Area area) {
    uint64_t step = scene->snapshot->step, steps = pass->last_step + 1 - pass->first_step;
    uint64_t done = step < pass->first_step ? 0 : MINIMUM(step + 1 - pass->first_step, steps);
    int filled = (int)((done * (uint64_t)area.width + steps - 1) / steps);
    for (int x = 0; x < area.width; x++) {
        area_put(area, x, 1, x < filled ? ACCENT : RULE, x < filled ? L'━' : L'─');
        area_link(area, x, 1, (Link){"goto", pass->name});
    }
}

void header_draw_timeline(const Scene *scene, Area *area, bool with_track) {
    Area rows = area_take_top(area, with_track ? 3 : 1);
    const PassRow *first = scene->trace->passes.items, *last = &vector_last(&scene->trace->passes);
    const PassRow *current = trace_pass_of(scene->trace, scene->snapshot->step);
    Density density = density_for(scene->trace, rows.width);
    while (first < current &&
           labels_width(scene, first, MINIMUM(current + 1, last), density) >= rows.width)
        first++;
    if (first->id)
        area_put(rows, 0, 0, FAINT, L'‹');
    area_take_left(&rows, density == TIGHT || with_track);
    if (labels_width(scene, first, last, density) > rows.width + 1) {
        area_put(rows, rows.width - 1, 0, FAINT, L'›');
        rows.width--;
        while (last > current && labels_width(scene, first, last, density) > rows.width + 1)
            last--;
    }
    // With a track, the passes share the width equally if they can.
    int share = with_track ? rows.width / (int)(last - first + 1) : 0;
    for (const PassRow *pass = first; pass <= last; pass++)
        share = label_width(scene, pass, density) < share ? share : 0;
    for (const PassRow *pass = first; pass <= last; pass++) {
        Area cell = area_take_left(&rows, share ? share : label_width(scene, pass, density));
        Line label = pass_label(scene, pass, density);
        area_line(cell, 0, 0, &label);
        cell.width--;
        if (with_track)
            draw_track(scene, pass, cell);
    }
}

static void add_tab(Line *line, const View *view, bool current, bool tight) {
    uint32_t start = line->count;
    line_format(line, FAINT, " %s%s", view->name, tight ? "" : " ");
    for (uint32_t at = start + 1; current && at + !tight < line->count; at++)
        line->items[at].style = ACCENT | BOLD | UNDERLINED;
    line_link(line, start, (Link){"show", view->name});
}

// Returns where the current one ends.
static int add_tabs(Line *line, const Scene *scene, bool tight) {
    const View *view;
    int current_end = 0;
    line->count = 0;
    for (uint32_t index = 0; (view = view_at(index)); index++) {
        if (view == scene->view || (view->has_tab && scene->view->has_tab))
            add_tab(line, view, view == scene->view, tight);
        current_end = view == scene->view ? line_width(line) : current_end;
    }
    line_add(line, FAINT, tight ? " " : "");
    return current_end;
}

void header_draw_tabs(const Scene *scene, Area rule) {
    Line line = {0};
    int current_end = add_tabs(&line, scene, false);
    if (line_width(&line) >= rule.width)
        current_end = add_tabs(&line, scene, true);
    if (current_end >= rule.width - 2) {
        line.count = 0;
        add_tab(&line, scene->view, true, false);
    }
    area_line(rule, 1, 0, &line);
}
