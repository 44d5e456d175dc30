// A walk through the steps as an asciicast v2 recording: a line of JSON that describes the
// terminal, then one for each step with the rows of the screen that it changes.
#include "engine/base/utf8.h"
#include "tui/draw/colours.h"
#include "tui/export/drawing.h"
#include "tui/views/frame/frame.h"

#include <string.h>

enum { USUAL_WIDTH = 120, USUAL_HEIGHT = 34, MOST_STEPS = 5000, LETTERS_A_SECOND = 40 };

#define SHORTEST_PAUSE 1.0
#define LONGEST_PAUSE 6.0
#define CONTROL "\\u001b["

static void add_json_character(Text *text, wchar_t character) {
    if (character == '"' || character == '\\')
        text_add_character(text, '\\');
    utf8_encode(text, (uint32_t)character);
}

static void add_style(Text *text, Style style) {
    Colours colours = style_colours(style, ON_ANY);
    text_format(text, CONTROL "0%s%s%s", style & BOLD ? ";1" : "", style & UNDERLINED ? ";4" : "",
                style & INVERSE ? ";7" : "");
    if (colours.foreground != OWN_COLOUR)
        text_format(text, ";38;5;%d", colours.foreground);
    if (colours.background != OWN_COLOUR)
        text_format(text, ";48;5;%d", colours.background);
    text_add_character(text, 'm');
}

// It starts and ends in the plain style.
static void add_row(Text *text, const Grid *screen, int y) {
    const GridCell *row = grid_cell(screen, 0, y);
    int end = screen->width;
    while (end && row[end - 1].character == ' ' && row[end - 1].style == PLAIN)
        end--;
    text_format(text, CONTROL "%d;1H" CONTROL "K", y + 1);
    Style style = PLAIN;
    for (int x = 0; x < end; x++) {
        if (!row[x].character)
            continue;
        if (row[x].style != style)
            add_style(text, style = row[x].style);
        add_json_character(text, row[x].character);
    }
    if (style != PLAIN)
        add_style(text, PLAIN);
}

static bool same_row(const Grid *screen, const Grid *before, int y) {
    for (int x = 0; before->height && x < screen->width; x++) {
        const GridCell *cell = grid_cell(screen, x, y), *old = grid_cell(before, x, y);
        if (cell->character != old->character || cell->style != old->style)
            return false;
    }
    return before->height;
}

static void add_screen(Text *text, const Grid *screen, const Grid *before, double time) {
    text_format(text, "[%.2f, \"o\", \"%s", time,
                before->height ? "" : CONTROL "?25l" CONTROL "2J");
    for (int y = 0; y < screen->height; y++)
        if (!same_row(screen, before, y))
            add_row(text, screen, y);
    text_add(text, "\"]\n");
}

// Players list markers as chapters.
static void add_marker(Text *text, const PassRow *pass, double time) {
    text_format(text, "[%.2f, \"m\", \"", time);
    add_escaped(text, pass->name, add_json_character);
    text_add(text, "\"]\n");
}

static void add_header(Text *text, const Trace *trace, int width, int height) {
    OWNED Text title = {0};
    add_trace_title(&title, trace);
    text_format(text, "{\"version\": 2, \"width\": %d, \"height\": %d, \"title\": \"", width,
                height);
    add_escaped(text, text_string(&title), add_json_character);
    text_add(text, "\", \"env\": {\"TERM\": \"xterm-256color\"}}\n");
}

static double time_to_read(const char *sentence) {
    return MINIMUM(SHORTEST_PAUSE + (double)strlen(sentence) / LETTERS_A_SECOND, LONGEST_PAUSE);
}

static bool write_cast(Scene *scene, const Request *request, FILE *file, Error *error) {
    int width = request->width ? request->width : USUAL_WIDTH;
    int height = request->height ? request->height : USUAL_HEIGHT;
    OWNED Text text = {0};
    Grid screens[2] = {{0}};
    double time = 0;
    add_header(&text, scene->trace, width, height);
    scene->batch = false;
    bool done = export_show_view(scene, request, error);
    for (uint32_t step = request->from; done && step <= request->to; step++) {
        done = export_visit(scene, request, step, error);
        frame_draw(scene, NULL, &screens[step % 2], width, height);
        add_screen(&text, &screens[step % 2], &screens[1 - step % 2], time);
        const PassRow *pass = trace_pass_of(scene->trace, step);
        if (step == pass->first_step)
            add_marker(&text, pass, time);
        time += time_to_read(scene->snapshot->reason.text);
        export_flush(&text, file);
    }
    // This also gives the last step its time on screen.
    (void)fprintf(file, "[%.2f, \"o\", \"" CONTROL "?25h\"]\n", time);
    grid_free(&screens[0]);
    grid_free(&screens[1]);
    return done;
}

const Exporter cast_exporter = {.extension = ".cast",
                                .span = SPAN_RANGE,
                                .most_steps = MOST_STEPS,
                                .any_view = true,
                                .takes_size = true,
                                .write = write_cast};
