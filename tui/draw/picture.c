#include "tui/draw/picture.h"

#define ASPECT 2.1       // a cell's height over its width
#define NODE_RADIUS 0.95 // these are in rows
#define DEF_RADIUS 0.4
#define DOT_RADIUS 0.22

typedef void PartDrawer(Text *output, const Shape *part);

void picture_add(Picture *picture, Shape shape) {
    vector_push(&picture->shapes, shape);
}

void picture_add_label(Picture *picture, Spot spot, unsigned looks, Line text) {
    picture_add(picture, (Shape){.kind = SHAPE_LABEL, .looks = looks, .from = spot, .text = text});
}

void picture_append(Picture *picture, Picture *more) {
    vector_each (const Shape, shape, &more->shapes)
        picture_add(picture, *shape);
    vector_free(&more->shapes);
}

void picture_free(Picture *picture) {
    vector_each (Shape, shape, &picture->shapes)
        vector_free(&shape->text, &shape->note);
    vector_free(&picture->shapes);
}

const char *look_name(Look look) {
    static const char *const names[] = {
        [DASHED] = "dashed", [CENTRED] = "centred", [FADED] = "faded",
        [SMALL] = "small",   [SOLID] = "solid",     [BORDERLESS] = "borderless"};
    return names[look];
}

int shape_corners(const Shape *shape, Spot corners[MOST_CORNERS]) {
    int count = 0;
    corners[count++] = shape->from;
    if (shape->kind == SHAPE_ARROW && shape->lane != shape->from.x) {
        corners[count++] = (Spot){shape->lane, shape->from.y};
        corners[count++] = (Spot){shape->lane, shape->to.y};
    }
    corners[count++] = shape->to;
    return count;
}

// A disc round the shape's spot, stretched if it must be to hold so many columns.
static Shape disc(const Shape *shape, double radius, double columns, unsigned looks) {
    double across = MAXIMUM(radius * ASPECT, columns / 2);
    return (Shape){.kind = SHAPE_BOX,
                   .style = shape->style,
                   .looks = looks,
                   .from = {shape->from.x - across, shape->from.y - radius},
                   .to = {shape->from.x + across, shape->from.y + radius}};
}

static Shape caption(const Shape *shape, double down, unsigned looks, Line text) {
    return (Shape){.kind = SHAPE_LABEL,
                   .looks = CENTRED | looks,
                   .from = {shape->from.x, shape->from.y + down},
                   .text = text};
}

// A read is a tick, and a def a disc: hollow if it is dead, or where a value comes into a block.
static void draw_mark(const Shape *mark, PartDrawer *draw, Text *output) {
    Spot spot = mark->from;
    double reach = mark->sign == L'◆' ? 1.4 : 0.6;
    if (wcschr(L"┼┴◆", mark->sign))
        draw(output, &(Shape){.kind = SHAPE_LINE,
                              .style = mark->style | BOLD,
                              .from = {spot.x - reach, spot.y},
                              .to = {spot.x + reach, spot.y}});
    if (wcschr(L"┼┴", mark->sign) || (mark->sign == L'┬' && !mark->text.count))
        return;
    OWNED Line number = {0};
    line_add(&number, mark->style, mark->sign == L'φ' ? "φ" : "");
    line_append(&number, &mark->text);
    unsigned fill = wcschr(L"○φ┬", mark->sign) ? 0 : SOLID;
    Shape parts[] = {disc(mark, number.count ? DEF_RADIUS : DOT_RADIUS, number.count,
                          fill | (mark->sign == L'▲' ? 0 : ROUND)),
                     caption(mark, 0, SMALL | fill, number)};
    for (int part = 0; part < (number.count ? 2 : 1); part++)
        draw(output, &parts[part]);
}

static void draw_node(const Shape *node, PartDrawer *draw, Text *output) {
    unsigned looks = node->sign == L'■'   ? TINTED
                     : node->sign == L'·' ? ROUND | DASHED
                     : node->note.count   ? ROUND | TINTED
                                          : ROUND;
    Shape parts[] = {disc(node, NODE_RADIUS,
                          MAXIMUM(node->text.count, node->note.count * SMALL_WIDTH) + 1.6, looks),
                     caption(node, node->note.count ? -0.3 : 0, 0, node->text),
                     caption(node, 0.42, SMALL, node->note)};
    for (int part = 0; part < (node->note.count ? 3 : 2); part++)
        draw(output, &parts[part]);
}

void shape_each_part(const Shape *shape, PartDrawer *draw, Text *output) {
    if (shape->kind == SHAPE_MARK)
        draw_mark(shape, draw, output);
    else if (shape->kind == SHAPE_NODE)
        draw_node(shape, draw, output);
    else
        draw(output, shape);
}
