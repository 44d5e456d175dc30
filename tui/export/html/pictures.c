// The interference graph and the flow graph, step by step, as SVG that the page has only to show.
#include "engine/base/names.h"
#include "tui/draw/cfg_layout.h"
#include "tui/draw/graph_picture.h"
#include "tui/export/drawing.h"
#include "tui/export/html/contents.h"
#include "tui/export/svg/shapes.h"
#include "tui/views/flow/cfg_picture.h"
#include "tui/views/shared/words.h"

// Past this many steps times lines, or once the pictures take this many bytes, only the first and
// last steps and the ends of passes are drawn.
enum { MOST_WORK = 1000000, MOST_BYTES = 8 << 20 };
enum { MOST_DETAILED_BLOCKS = 8, BOX_WIDTH = 30, MOST_LANES = 12 };
enum { LONGEST_TITLE = 200 };

// In rows.
#define BOX_HEIGHT 1.05
#define BLOCK_PITCH 1.6

// A picture over time. Each element is written once, with the frames in which it is seen.
typedef struct Element {
    const char *markup; // of a <g>
    bool on_top;
    Numbers frames; // pairs: the first frame of a run, and the one after its last
} Element;

typedef struct Film {
    VECTOR(Element) elements;
    NameTable known;
    Arena arena;
    uint32_t frame;
    size_t bytes;
} Film;

static void add_element(Film *film, const Text *markup, bool on_top) {
    uint32_t index = names_find(&film->known, markup->bytes, markup->length);
    if (index == NAME_ABSENT) {
        const char *kept = arena_string(&film->arena, markup->bytes, markup->length);
        index = film->elements.count;
        film->bytes += markup->length;
        names_set(&film->known, kept, markup->length, index);
        vector_push(&film->elements, (Element){kept, on_top, {0}});
    }
    Numbers *frames = &film->elements.items[index].frames;
    if (!frames->count || vector_last(frames) < film->frame) {
        vector_push(frames, film->frame);
        vector_push(frames, 0);
    }
    vector_last(frames) = film->frame + 1;
}

static void add_markup(Text *markup, const Line *line) {
    vector_each (const GridCell, cell, line)
        if (cell->character)
            add_markup_character(markup, cell->character);
}

// Frees the picture. With a graph its subjects are registers, and otherwise blocks, which the page
// knows by their labels' positions.
static void add_frame(Film *film, Picture *picture, const Snapshot *snapshot,
                      const InterferenceGraph *graph) {
    OWNED Text markup = {0};
    text_format(&markup, "<g data-extent=\"%.0f %.0f %.0f %.0f\">", picture->least.x * CELL_WIDTH,
                picture->least.y * CELL_HEIGHT, (picture->most.x - picture->least.x) * CELL_WIDTH,
                (picture->most.y - picture->least.y) * CELL_HEIGHT);
    text_add(&markup, "</g>");
    if (picture->shapes.count)
        add_element(film, &markup, false);
    vector_each (const Shape, shape, &picture->shapes) {
        uint32_t ends[] = {shape->subjects[0], shape->subjects[1]};
        for (int end = 0; end < 2 && !graph; end++)
            ends[end] = snapshot->trace->positions.items[snapshot->blocks[ends[end]].label];
        text_truncate(&markup, 0);
        if (graph ? ends[1] != 0 : shape->kind == SHAPE_ARROW) {
            text_format(&markup, "<g data-ends=\"%u %u\">", ends[0], ends[1]);
        } else if (graph && ends[0]) {
            OWNED Line name = {0};
            add_node(&name, graph, ends[0], PLAIN, LONGEST_TITLE);
            text_format(&markup, "<g data-register=\"%u\"><title>", ends[0]);
            add_markup(&markup, &name);
            text_add(&markup, "</title>");
        } else if (!graph && shape->kind == SHAPE_BOX) {
            text_format(&markup, "<g data-position=\"%u\">", ends[0]);
        } else {
            text_add(&markup, "<g>");
        }
        svg_add_shape(&markup, shape);
        text_add(&markup, "</g>");
        add_element(film, &markup,
                    shape->kind == SHAPE_NODE || shape->kind == SHAPE_LABEL ||
                        shape->kind == SHAPE_MARK);
    }
    film->frame++;
    picture_free(picture);
}

// Frees the film.
static void add_film(Text *contents, const char *name, Film *film) {
    text_format(contents, "film-%s [", name);
    for (int on_top = 0; on_top < 2; on_top++) {
        vector_each (Element, element, &film->elements) {
            if (element->on_top != on_top)
                continue;
            json_begin(contents, NULL, '{');
            json_add_string(contents, "markup", element->markup);
            json_add_numbers(contents, "frames", &element->frames);
            text_add_character(contents, '}');
            vector_free(&element->frames);
        }
    }
    text_add(contents, "]\n");
    vector_free(&film->elements);
    names_free(&film->known);
    arena_free(&film->arena);
}

// The block's name, and its loop.
static Line caption_of(const Snapshot *snapshot, uint32_t block) {
    Line line = {0};
    line_add(&line, PLAIN, snapshot->blocks[block].name);
    const FrequencyRow *loop = &snapshot->frequencies[block];
    if (loop->loop_depth) {
        line_format(&line, FAINT, loop->loop_depth > 1 ? "  loop %u deep ×" : "  loop ×",
                    loop->loop_depth);
        add_real(&line, FAINT, loop->frequency);
    }
    line_cut(&line, BOX_WIDTH - 2);
    return line;
}

// A row for each block, so that many are seen at once.
static Picture flow_outline(const Snapshot *snapshot, const CfgLayout *layout) {
    Picture picture = {.least = {-2.0 * layout->lane_counts[ROUTE_UP] - 2, -0.5},
                       .most = {BOX_WIDTH + 2 * layout->lane_counts[ROUTE_DOWN] + 2,
                                layout->blocks.count * BLOCK_PITCH}};
    for (uint32_t place = 0; place < layout->blocks.count; place++)
        picture_add(&picture, (Shape){SHAPE_BOX, FAINT, .from = {0, place * BLOCK_PITCH},
                                      .to = {BOX_WIDTH, place * BLOCK_PITCH + BOX_HEIGHT}});
    cfg_add_edges(&picture, layout, NOWHERE);
    // In so low a box, the edges that come to its side would meet those that leave.
    vector_each (Shape, shape, &picture.shapes) {
        if (shape->kind != SHAPE_ARROW || shape->lane == shape->from.x)
            continue;
        shape->from.y += 0.4;
        shape->to.y -= 0.2;
    }
    for (uint32_t place = 0; place < layout->blocks.count; place++)
        picture_add_label(&picture, (Spot){1.5, place * BLOCK_PITCH + BOX_HEIGHT / 2}, 0,
                          caption_of(snapshot, layout->blocks.items[place].id));
    return picture;
}

// Either picture starts with the blocks' boxes, in the layout's order.
static Picture flow_picture(const Scene *scene) {
    CfgLayout layout = {0};
    cfg_lay_out(&layout, scene->snapshot, MOST_LANES);
    Picture picture = layout.blocks.count <= MOST_DETAILED_BLOCKS
                          ? cfg_picture(scene)
                          : flow_outline(scene->snapshot, &layout);
    for (uint32_t place = 0; place < layout.blocks.count; place++)
        picture.shapes.items[place].subjects[0] = layout.blocks.items[place].id;
    vector_each (Shape, shape, &picture.shapes)
        if (shape->kind == SHAPE_ARROW && shape->to.y < shape->from.y)
            shape->style = ACCENT;
    cfg_layout_free(&layout);
    return picture;
}

bool html_add_pictures(Text *contents, Scene *scene, const Request *request, Error *error) {
    uint64_t steps = request->to - request->from + 1;
    bool small = steps * scene->trace->entries.count <= MOST_WORK;
    bool done = true;
    Film graphs = {0}, flows = {0};
    InterferenceGraph graph = {0};
    Embedding embedding = {0};
    text_add(contents, "frames [");
    for (uint32_t step = request->from; done && step <= request->to; step++) {
        bool all = small && graphs.bytes + flows.bytes <= MOST_BYTES;
        if (!all && step != request->from && step != request->to &&
            step != trace_pass_of(scene->trace, step)->last_step)
            continue;
        done = export_visit(scene, request, step, error);
        json_add_number(contents, NULL, step);
        interference_graph_read(&graph, scene->snapshot);
        Picture nodes =
            graph_picture(&graph, &embedding, (GraphRequest){.chosen = subject_node(&graph)});
        Picture flow = flow_picture(scene);
        add_frame(&graphs, &nodes, scene->snapshot, &graph);
        add_frame(&flows, &flow, scene->snapshot, NULL);
    }
    text_add(contents, "]\n");
    add_film(contents, "graph", &graphs);
    add_film(contents, "cfg", &flows);
    interference_graph_free(&graph);
    return done;
}
