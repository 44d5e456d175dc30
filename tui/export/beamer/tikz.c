// A picture in TikZ. Across, the unit is a letter's width; down, a row.
#include "tui/export/beamer/tex.h"

#define ROW_IN_EMS 1.15 // as in preamble.tex

static void add_options(Text *tex, const Shape *shape, const char *kind) {
    text_format(tex, "[%s, pw %s", tex_colour(shape->style), kind);
    if (shape->style & BOLD)
        text_format(tex, ", pw heavy %s", kind);
    for (uint32_t bit = 0; shape->looks >> bit; bit++)
        if (shape->looks >> bit & 1 && look_name(1U << bit))
            text_format(tex, ", pw %s", look_name(1U << bit));
}

static void add_label(Text *tex, const Shape *label) {
    // TeX would take the blanks that it starts with for one.
    OWNED Line text = {0};
    vector_each (GridCell, cell, &label->text)
        if (text.count || cell->character != ' ')
            vector_push(
                &text,
                (GridCell){cell->character, label->looks & SOLID ? PLAIN : cell->style, {0}});
    if (!text.count)
        return;
    double x = label->from.x + (label->looks & CENTRED ? 0 : label->text.count - text.count - 0.5);
    text_add(tex, "\\node");
    add_options(tex, label, "label");
    text_format(tex, "] at (%.2f,%.2f) {%s{", x, label->from.y,
                text.items[0].style & UNDERLINED ? "\\underline" : "");
    tex_add_code(tex, &text);
    text_add(tex, "}};\n");
}

static void add_part(Text *tex, const Shape *shape) {
    static const char *const kinds[] = {
        [SHAPE_BOX] = "box", [SHAPE_LINE] = "line", [SHAPE_ARROW] = "arrow", [SHAPE_BAR] = "bar"};
    if (shape->kind == SHAPE_LABEL) {
        add_label(tex, shape);
        return;
    }
    text_add(tex, "\\path");
    add_options(tex, shape, kinds[shape->kind]);
    if (shape->looks & (TINTED | SOLID))
        text_format(tex, ", fill=%s%s", tex_colour(shape->style),
                    shape->looks & SOLID ? "" : "!14");
    if (shape->looks & ROUND)
        text_format(tex, ", rounded corners=%.2fem",
                    (shape->to.y - shape->from.y) * ROW_IN_EMS * 0.47);
    Spot corners[MOST_CORNERS];
    const char *joint = shape->kind == SHAPE_BOX ? " rectangle" : " --";
    for (int corner = 0, count = shape_corners(shape, corners); corner < count; corner++)
        text_format(tex, "%s (%.2f,%.2f)", corner ? joint : "]", corners[corner].x,
                    corners[corner].y);
    text_add(tex, ";\n");
}

void tex_add_picture(Text *tex, const Picture *picture) {
    text_format(tex, "\\begin{tikzpicture}[pw picture]\n\\path (%.2f,%.2f) (%.2f,%.2f);\n",
                picture->least.x, picture->least.y, picture->most.x, picture->most.y);
    vector_each (const Shape, shape, &picture->shapes)
        shape_each_part(shape, add_part, tex);
    text_add(tex, "\\end{tikzpicture}");
}
