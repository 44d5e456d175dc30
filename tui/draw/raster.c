// Draws a picture on the grid: boxes, arrows and bars in box-drawing characters, and lines at an
// angle in Braille dots, or in ASCII with - | / and \.
#include "tui/draw/picture.h"

#include <math.h>

enum { NO_DOTS = 0x2800, DOTS_ACROSS = 2, DOTS_DOWN = 4, DASH = 2 };

static int whole(double coordinate) {
    return (int)lround(coordinate);
}

// Lines

static void put_dot(Area area, int x, int y, Style style) {
    static const wchar_t bits[DOTS_DOWN][DOTS_ACROSS] = {{1, 8}, {2, 16}, {4, 32}, {64, 128}};
    if (x < 0 || y < 0)
        return;
    const GridCell *cell = area_cell(area, x / DOTS_ACROSS, y / DOTS_DOWN);
    wchar_t dots = cell && (cell->character & ~0xFF) == NO_DOTS ? cell->character : NO_DOTS;
    area_put(area, x / DOTS_ACROSS, y / DOTS_DOWN, style,
             dots | bits[y % DOTS_DOWN][x % DOTS_ACROSS]);
}

// `height` is how far down its cell the line passes, from 0 to 1.
static wchar_t letter_for(int across, int down, double height) {
    if (abs(down) > 2 * abs(across))
        return '|';
    if (2 * abs(down) > abs(across))
        return (across > 0) == (down > 0) ? '\\' : '/';
    return height < 0.3 ? '\'' : height < 0.7 ? '-' : '.';
}

static void draw_line(Area area, const Shape *line) {
    bool dotted = glyph(NO_DOTS) == NO_DOTS, dashed = line->looks & DASHED;
    bool faded = line->looks & FADED;
    Style style = faded && line->style == FAINT ? RULE : line->style;
    int left = whole(line->from.x), top = whole(line->from.y);
    int across = whole(line->to.x) - left, down = whole(line->to.y) - top;
    int steps =
        MAXIMUM(abs(across) * (dotted ? DOTS_ACROSS : 1), abs(down) * (dotted ? DOTS_DOWN : 1));
    for (int step = 1; step < steps; step++) {
        double x = left + 0.49 + (double)across * step / steps;
        double y = top + 0.49 + (double)down * step / steps;
        if (faded && step % 2)
            continue;
        if (!dotted)
            area_put(area, (int)x, (int)y, style,
                     faded    ? '.'
                     : dashed ? '~'
                              : letter_for(across, down, y - floor(y)));
        else if (faded || !dashed || step / DASH % 2)
            put_dot(area, (int)(x * DOTS_ACROSS), (int)(y * DOTS_DOWN), style);
    }
}

// Boxes and arrows. Their lines join where one turns or ends; elsewhere they only cross.

enum { RIGHT = 1, LEFT = 2, DOWN = 4, UP = 8, JOINED = 16, ON_BOX = 32 };

typedef struct Junction {
    uint8_t arms;
    Style style;
} Junction;

static void add_stretch(Area area, Junction *junctions, const Shape *shape, Spot from, Spot to) {
    int left = whole(MINIMUM(from.x, to.x)), right = whole(MAXIMUM(from.x, to.x));
    int top = whole(MINIMUM(from.y, to.y)), bottom = whole(MAXIMUM(from.y, to.y));
    for (int y = MAXIMUM(top, area.scrolled); y <= bottom && y < area.scrolled + area.height; y++) {
        for (int x = MAXIMUM(left, 0); x <= right && x < area.width; x++) {
            Junction *junction = &junctions[(y - area.scrolled) * area.width + x];
            if (!(junction->arms & ON_BOX) && !(junction->style & BOLD))
                junction->style = shape->style;
            bool ends = (x == left && y == top) || (x == right && y == bottom);
            junction->arms |= (x < right ? RIGHT : 0) | (x > left ? LEFT : 0) |
                              (y < bottom ? DOWN : 0) | (y > top ? UP : 0) | (ends ? JOINED : 0) |
                              (shape->kind == SHAPE_BOX ? ON_BOX : 0);
        }
    }
}

// Where its head goes: beside the box that it comes to, or on that box's top.
static Spot head_of(const Shape *arrow) {
    return (Spot){arrow->to.x + COMPARE(arrow->lane, arrow->to.x), arrow->to.y};
}

static void add_outline(Area area, Junction *junctions, const Shape *shape) {
    Spot from = shape->from, to = shape->to;
    Spot corners[] = {from, {to.x, from.y}, to, {from.x, to.y}, from};
    int count = COUNT_OF(corners);
    if (shape->kind == SHAPE_ARROW) {
        count = shape_corners(shape, corners);
        corners[count - 1] = head_of(shape);
    }
    for (int corner = 1; corner < count; corner++)
        add_stretch(area, junctions, shape, corners[corner - 1], corners[corner]);
}

// They give way to text that is there already, such as a box's title.
static void draw_outlines(const Picture *picture, Area area) {
    OWNED Junction *junctions =
        memory_allocate((size_t)area.width * area.height + 1, sizeof *junctions);
    vector_each (const Shape, shape, &picture->shapes)
        if (shape->kind == SHAPE_BOX || shape->kind == SHAPE_ARROW)
            add_outline(area, junctions, shape);
    for (int index = 0; index < area.width * area.height; index++) {
        int arms = junctions[index].arms, x = index % area.width;
        if (arms)
            area_fill(area, x, x + 1, area.scrolled + index / area.width, junctions[index].style,
                      arms & LEFT && !(arms & JOINED) ? L'─' : L" ╶╴─╷╭╮┬╵╰╯┴│├┤┼"[arms % JOINED]);
    }
}

// Arrows share lanes, so a dashed one is told by a sign where it joins its lane.
static void draw_arrow_signs(Area area, const Shape *arrow) {
    Spot head = head_of(arrow);
    const GridCell *cell = area_cell(area, whole(head.x), whole(head.y));
    bool straight = arrow->lane == head.x;
    if (cell)
        area_put(area, whole(head.x), whole(head.y), straight ? arrow->style : cell->style,
                 L"►▼◄"[1 + COMPARE(arrow->lane, head.x)]);
    if (arrow->looks & DASHED)
        area_put(area, whole(arrow->lane), whole(arrow->from.y), CHANGED, L'◆');
}

// Signs and text

static void put_sign(Area area, const Shape *shape, int y, wchar_t sign) {
    static const wchar_t light[] = L"│┬┴┼", heavy[] = L"┃┳┻╋";
    const wchar_t *found = shape->style & BOLD ? wcschr(light, sign) : NULL;
    area_put(area, whole(shape->from.x), y, shape->style, found ? heavy[found - light] : sign);
    area_link(area, whole(shape->from.x), y, shape->link);
}

static void draw_node(Area area, const Shape *node, int x, int y) {
    Line line = {0};
    if (node->looks & CENTRED) {
        line_add(&line, node->style | INVERSE, " ");
        line_append(&line, &node->text);
        line_add(&line, node->style | INVERSE, " ");
        area_line(area, x - line_width(&line) / 2, y, &line);
        return;
    }
    line_append(&line, &node->text);
    if (node->note.count && node->sign != L'✗') {
        line_add(&line, node->style & COLOUR_MASK, " ");
        uint32_t sigil = node->note.items[0].character == '$';
        line_append(&line, &(Line){node->note.items + sigil, .count = node->note.count - sigil});
    }
    area_put(area, x, y, node->style | BOLD, node->sign);
    area_put(area, x + (node->looks & LEFTWARD ? -1 : 1), y, PLAIN, ' ');
    if (node->looks & LEFTWARD)
        area_line_before(area, x - 1, y, &line);
    else
        area_line(area, x + 2, y, &line);
}

static void draw_shape(Area area, const Shape *shape) {
    int x = whole(shape->from.x), y = whole(shape->from.y);
    Line line = {0};
    switch (shape->kind) {
    case SHAPE_LINE:
        draw_line(area, shape);
        break;
    case SHAPE_ARROW:
        draw_arrow_signs(area, shape);
        break;
    case SHAPE_BAR:
        for (y = (int)ceil(shape->from.y); y < shape->to.y; y++)
            put_sign(area, shape, y, shape->looks & DASHED ? L'┊' : L'│');
        break;
    case SHAPE_MARK:
        put_sign(area, shape, y, shape->sign);
        line_append(&line, &shape->text);
        area_line(area, x + 1, y, &line);
        break;
    case SHAPE_NODE:
        draw_node(area, shape, x, y);
        break;
    case SHAPE_LABEL:
        line_append(&line, &shape->text);
        area_line(area, shape->looks & CENTRED ? MAXIMUM(x - line_width(&line) / 2, 0) : x, y,
                  &line);
        break;
    case SHAPE_BOX:
        break;
    }
}

void picture_draw(const Picture *picture, Area area) {
    draw_outlines(picture, area);
    vector_each (const Shape, shape, &picture->shapes)
        draw_shape(area, shape);
}

int picture_draw_whole(Picture picture, Area area) {
    int rows = picture.shapes.count ? (int)picture.most.y : 0;
    picture_draw(&picture, area);
    picture_free(&picture);
    return rows;
}
