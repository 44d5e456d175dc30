// A view, or the whole screen, drawn from its cells. Every run of text is placed by its column, so
// the picture keeps its shape whichever font the reader has.
#include "tui/draw/colours.h"
#include "tui/export/drawing.h"
#include "tui/export/svg/shapes.h"
#include "tui/views/frame/frame.h"
#include "tui/views/pager.h"
#include "tui/views/shared/words.h"

#include <string.h>

// Renderers refuse a picture much taller than this many rows.
enum { MOST_ROWS = 1500, MARGIN = 12, BASELINE = 14, ONE_LINE = 200 };

#define FONTS "'DejaVu Sans Mono', Menlo, Consolas, monospace"

typedef struct Theme {
    uint32_t ink, paper;
    Background background;
} Theme;

static const Theme page_theme = {.ink = PAPER_INK, .paper = 0xffffff, .background = ON_LIGHT};
static const Theme screen_theme = {.ink = 0xdcdee2, .paper = 0x181a1f, .background = ON_DARK};

static Theme look_of(Style style, Theme theme) {
    Colours colours = style_colours(style, theme.background);
    Theme look = {colour_rgb(colours.foreground, theme.ink),
                  colour_rgb(colours.background, theme.paper), theme.background};
    return style & INVERSE ? (Theme){look.paper, look.ink, theme.background} : look;
}

static void add_backgrounds(Text *svg, const GridCell *row, int width, int y, Theme theme) {
    for (int x = 0, end = 0; x < width; x = end) {
        uint32_t paper = look_of(row[x].style, theme).paper;
        while (end < width && look_of(row[end].style, theme).paper == paper)
            end++;
        if (paper != theme.paper)
            text_format(
                svg, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>\n",
                x * CELL_WIDTH, y * CELL_HEIGHT, (end - x) * CELL_WIDTH, CELL_HEIGHT, paper);
    }
}

static bool is_ascii_letter(const GridCell *cell) {
    return cell->character > ' ' && cell->character <= '~';
}

// A run is ASCII in one style with single spaces, or one other character, which may come from a
// font of another width.
static int run_end(const GridCell *row, int width, int start) {
    int end = start + 1;
    if (!is_ascii_letter(&row[start]))
        return end + (end < width && !row[end].character);
    for (int at = end; at < width && at <= end + 1 && row[at].style == row[start].style; at++) {
        if (is_ascii_letter(&row[at]))
            end = at + 1;
        else if (row[at].character != ' ')
            break;
    }
    return end;
}

static void add_run(Text *svg, const GridCell *row, int start, int end, int y, Theme theme) {
    Style style = row[start].style;
    text_format(svg, "<text y=\"%d\" ", y * CELL_HEIGHT + BASELINE);
    if (end - start > 1 && is_ascii_letter(&row[start]))
        text_format(svg, "x=\"%d\" textLength=\"%d\"", start * CELL_WIDTH,
                    (end - start) * CELL_WIDTH);
    else
        text_format(svg, "x=\"%g\" text-anchor=\"middle\"", (start + end) * CELL_WIDTH / 2.0);
    text_format(svg, " fill=\"#%06x\"%s>", look_of(style, theme).ink,
                style & BOLD ? " font-weight=\"bold\"" : "");
    for (int x = start; x < end && row[x].character; x++)
        add_markup_character(svg, row[x].character);
    text_add(svg, "</text>\n");
    if (style & UNDERLINED)
        text_format(svg, "<path stroke=\"#%06x\" d=\"M%d %d.5h%d\"/>\n", look_of(style, theme).ink,
                    start * CELL_WIDTH, y * CELL_HEIGHT + BASELINE + 2, (end - start) * CELL_WIDTH);
}

static void add_cells(Text *svg, const Grid *grid, Theme theme) {
    Shapes shapes[2][COLOUR_COUNT] = {0}; // by whether they are inverse, and by colour
    for (int y = 0; y < grid->height; y++) {
        const GridCell *row = grid_cell(grid, 0, y);
        add_backgrounds(svg, row, grid->width, y, theme);
        for (int x = 0, end; x < grid->width; x = end) {
            Style style = row[x].style;
            end = run_end(row, grid->width, x);
            if (row[x].character > ' ' &&
                !shapes_add(&shapes[!!(style & INVERSE)][style & COLOUR_MASK], row[x].character, x,
                            y))
                add_run(svg, row, x, end, y, theme);
        }
    }
    for (int inverse = 0; inverse < 2; inverse++)
        for (int colour = 0; colour < COLOUR_COUNT; colour++)
            shapes_write(&shapes[inverse][colour],
                         look_of((Style)(colour | inverse * INVERSE), theme).ink, svg);
}

// The picture, which may be empty, stands above the cells.
static void write_picture(const Scene *scene, const Picture *picture, const Grid *grid, Theme theme,
                          FILE *file) {
    int across = (int)((picture->most.x - picture->least.x) * CELL_WIDTH);
    int down = (int)((picture->most.y - picture->least.y) * CELL_HEIGHT);
    down += down ? CELL_HEIGHT : 0;
    int width = MAXIMUM(grid->width * CELL_WIDTH, across) + 2 * MARGIN;
    int height = down + grid->height * CELL_HEIGHT + 2 * MARGIN;
    OWNED Text svg = {0};
    text_format(&svg,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                "viewBox=\"0 0 %d %d\" font-family=\"" FONTS "\" font-size=\"14.95\">\n<title>",
                width, height, width, height);
    add_escaped(&svg, scene->trace->heading.function, add_markup_character);
    text_format(&svg,
                ": %s at step %u</title>\n"
                "<rect width=\"%d\" height=\"%d\" rx=\"8\" fill=\"#%06x\"/>\n",
                scene->view->name, scene->snapshot->step, width, height, theme.paper);
    if (picture->shapes.count) {
        text_format(&svg,
                    "<g class=\"shapes\" xml:space=\"preserve\" transform=\"translate(%g %g)\">\n",
                    (width - across) / 2.0 - picture->least.x * CELL_WIDTH,
                    MARGIN - picture->least.y * CELL_HEIGHT);
        svg_add_picture(&svg, picture);
        text_add(&svg, "</g>\n");
    }
    text_format(&svg, "<g transform=\"translate(%d %d)\">\n", MARGIN, MARGIN + down);
    add_cells(&svg, grid, theme);
    text_add(&svg, "</g>\n</svg>\n");
    export_flush(&svg, file);
}

static bool append_page(void *context, const Grid *page) {
    Grid *whole = context;
    for (int index = 0; index < page->width * page->height; index++)
        vector_push(&whole->cells, page->cells.items[index]);
    whole->width = page->width;
    whole->height += page->height;
    return whole->height <= MOST_ROWS;
}

// The step's number and sentence. Returns how many rows they take.
static int draw_caption(const Scene *scene, Area area) {
    area_fill(area, 0, area.width, 0, RULE, L'─');
    Line line = {0};
    line_format(&line, BOLD, "%s{faint} · step %u · %s  ", scene->trace->heading.function,
                scene->snapshot->step, trace_pass_of(scene->trace, scene->snapshot->step)->name);
    add_words(&line, scene, PLAIN, scene->snapshot->reason.text);
    return area_wrap(area, 0, 1, 0, &line);
}

static void draw_whole_view(Scene *scene, Picture *picture, Grid *grid) {
    scene->batch = true;
    export_each_page(scene, append_page, grid);
    if (scene->view->picture && grid->height <= MOST_ROWS)
        *picture = scene->view->picture(scene);
    if (picture->shapes.count) {
        // The graph's lists say more than its picture, so they stay.
        int rows = grid->height;
        if (scene->view == &graph_view)
            rows = MINIMUM(graph_view.draw(scene, 0, (Area){.width = grid->width}), rows);
        grid->height -= rows;
        grid->cells.count = (uint32_t)(grid->width * grid->height);
        memmove(grid->cells.items, grid_cell(grid, 0, rows), grid->cells.count * sizeof(GridCell));
    }
    if (!scene->view->panel)
        return;
    Grid caption = {0};
    int rows = draw_caption(scene, (Area){.width = grid->width});
    draw_caption(scene, grid_clear(&caption, grid->width, rows));
    append_page(grid, &caption);
    grid_free(&caption);
}

// An empty view says why it is so, and that is the error.
static bool require_something(Scene *scene, Error *error) {
    if (pager_scroll(scene)->cursor.item != NOWHERE)
        return true;
    OWNED Text why = {0};
    pager_each_page(scene, ONE_LINE, page_append, &why);
    return fail_usage(error, "the %s view has nothing to draw at step %u. %.*s", scene->view->name,
                      scene->snapshot->step, (int)strcspn(text_string(&why), "\n"),
                      text_string(&why));
}

static bool write_svg(Scene *scene, const Request *request, FILE *file, Error *error) {
    if (!export_visit(scene, request, request->to, error) ||
        !export_show_view(scene, request, error) || !require_something(scene, error))
        return false;
    Grid grid = {0};
    Picture picture = {0};
    scene->batch = false;
    if (request->width)
        frame_draw(scene, NULL, &grid, request->width, request->height);
    else
        draw_whole_view(scene, &picture, &grid);
    bool fits = grid.height <= MOST_ROWS;
    if (fits)
        write_picture(scene, &picture, &grid, request->width ? screen_theme : page_theme, file);
    picture_free(&picture);
    grid_free(&grid);
    return fits || fail_usage(error,
                              "the %s view is over %d rows tall, too much for a picture; "
                              "`size 160x60` (for -o, --size) draws one screen of it, and .txt all",
                              request->view, MOST_ROWS);
}

const Exporter svg_exporter = {.extension = ".svg",
                               .span = SPAN_STEP,
                               .any_view = true,
                               .takes_size = true,
                               .write = write_svg};
