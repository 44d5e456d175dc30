#include "tui/export/html/pictures.h"

#include "engine/base/names.h"
#include "tui/draw/cfg_layout.h"
#include "tui/draw/graph_picture.h"
#include "tui/draw/tracks.h"
#include "tui/export/drawing.h"
#include "tui/export/svg/shapes.h"
#include "tui/views/flow/live_sets.h"
#include "tui/views/shared/words.h"

// Past this many steps times lines, or once the pictures take this many bytes, only the first and
// last steps and the ends of passes are drawn.
enum { MOST_WORK = 1000000, MOST_BYTES = 1 << 20 };
enum { BOX_WIDTH = 26, BLOCK_PITCH = 4, LONGEST_TITLE = 200, SETS_WIDTH = 80 };

// A picture over time. Each element is written once, with the frames in which it is seen.
typedef struct Element {
    const char *markup; // what follows "<g"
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
    text_format(&markup, " data-extent=\"%.0f %.0f %.0f %.0f\">", picture->least.x * CELL_WIDTH,
                picture->least.y * CELL_HEIGHT, (picture->most.x - picture->least.x) * CELL_WIDTH,
                (picture->most.y - picture->least.y) * CELL_HEIGHT);
    if (picture->shapes.count)
        add_element(film, &markup, false);
    vector_each (const Shape, shape, &picture->shapes) {
        uint32_t ends[] = {shape->subjects[0], shape->subjects[1]};
        for (int end = 0; end < 2 && !graph; end++)
            ends[end] = snapshot->trace->positions.items[snapshot->blocks[ends[end]].label];
        text_truncate(&markup, 0);
        if (graph ? ends[1] != 0 : shape->kind == SHAPE_ARROW) {
            text_format(&markup, " data-ends=\"%u %u\">", ends[0], ends[1]);
        } else if (graph && ends[0]) {
            OWNED Line name = {0};
            add_node(&name, graph, ends[0], PLAIN, LONGEST_TITLE);
            text_format(&markup, " data-register=\"%u\"><title>", ends[0]);
            add_markup(&markup, &name);
            text_add(&markup, "</title>");
        } else if (graph) {
            text_add_character(&markup, '>');
        } else {
            text_format(&markup, " data-position=\"%u\">", ends[0]);
        }
        svg_add_shape(&markup, shape);
        add_element(film, &markup,
                    shape->kind == SHAPE_NODE || shape->kind == SHAPE_LABEL ||
                        shape->kind == SHAPE_MARK);
    }
    film->frame++;
    picture_free(picture);
}

// Frees the film.
static void write_film(Film *film, const char *name, FILE *file) {
    (void)fprintf(file, "<svg id=\"%s\">\n", name);
    for (int on_top = 0; on_top < 2; on_top++) {
        vector_each (Element, element, &film->elements) {
            if (element->on_top != on_top)
                continue;
            vector_each (uint32_t, frame, &element->frames)
                (void)fprintf(file, "%s%u",
                              frame == element->frames.items ? "<g data-frames=\"" : " ", *frame);
            (void)fprintf(file, "\"%s</g>\n", element->markup);
            vector_free(&element->frames);
        }
    }
    (void)fputs("</svg>\n", file);
    vector_free(&film->elements);
    names_free(&film->known);
    arena_free(&film->arena);
}

// The block's name, over its size and its loop.
static void add_captions(Picture *picture, const Snapshot *snapshot, uint32_t block, double y) {
    const Trace *trace = snapshot->trace;
    uint32_t count = 0;
    for (uint32_t at = trace->positions.items[snapshot->blocks[block].label] + 1;
         at + 1 < trace->entries.count && trace->entries.items[at].row.block == block; at++)
        count += snapshot_line(snapshot, at) != NULL;
    Line lines[2] = {{0}};
    line_add(&lines[0], PLAIN, snapshot->blocks[block].name);
    line_cut(&lines[0], BOX_WIDTH - 2);
    line_format(&lines[1], FAINT, "%u line%s", COUNTED(count));
    const FrequencyRow *loop = &snapshot->frequencies[block];
    if (loop->loop_depth) {
        line_format(&lines[1], FAINT, loop->loop_depth > 1 ? " · loop %u deep ×" : " · loop ×",
                    loop->loop_depth);
        add_real(&lines[1], FAINT, loop->frequency);
    }
    for (int row = 0; row < 2; row++)
        picture_add(picture, (Shape){SHAPE_LABEL, .looks = CENTRED | (row ? SMALL : 0),
                                     .from = {BOX_WIDTH / 2.0, y + row}, .text = lines[row],
                                     .subjects = {block}});
}

static Picture flow_picture(const Snapshot *snapshot) {
    CfgLayout layout = {0};
    cfg_lay_out(&layout, snapshot, MOST_TRACKS);
    Picture picture = {.least = {-2.0 * layout.lane_counts[ROUTE_UP] - 2, -0.5},
                       .most = {BOX_WIDTH + 2 * layout.lane_counts[ROUTE_DOWN] + 2,
                                layout.blocks.count * BLOCK_PITCH - 1}};
    for (uint32_t place = 0; place < layout.blocks.count; place++)
        picture_add(&picture, (Shape){SHAPE_BOX, FAINT, .from = {0, place * BLOCK_PITCH},
                                      .to = {BOX_WIDTH, place * BLOCK_PITCH + 2.5},
                                      .subjects = {layout.blocks.items[place].id}});
    cfg_add_edges(&picture, &layout, NOWHERE);
    vector_each (Shape, shape, &picture.shapes)
        if (shape->kind == SHAPE_ARROW && shape->to.y < shape->from.y)
            shape->style = ACCENT;
    for (uint32_t place = 0; place < layout.blocks.count; place++)
        add_captions(&picture, snapshot, layout.blocks.items[place].id, place * BLOCK_PITCH + 0.8);
    cfg_layout_free(&layout);
    return picture;
}

// For each step at which liveness is being solved: where the solved lines end, and the sets so far
// of the lines from there on.
static bool write_unsolved(Scene *scene, const Request *request, FILE *file, Error *error) {
    const PassRow *pass = trace_pass_named(scene->trace, "liveness");
    if (!pass || !pass->first_step)
        return true;
    uint32_t count = scene->trace->entries.count, last = MINIMUM(request->to, pass->last_step);
    bool solving = true;
    for (uint32_t step = MAXIMUM(request->from, pass->first_step - 1); solving && step <= last;
         step++) {
        if (!export_visit(scene, request, step, error))
            return false;
        LiveSets sets = live_sets_read(scene->snapshot);
        OWNED Text items = {0};
        solving = sets.solving;
        for (uint32_t position = sets.solved_end; solving && position < count - 1; position++) {
            OWNED Line line = sets_on_row(scene, &sets, position, SETS_WIDTH);
            if (!line.count)
                continue;
            text_format(&items, "<li value=\"%u\">", position);
            add_markup(&items, &line);
            text_add(&items, "</li>");
        }
        if (solving)
            (void)fprintf(file, "<ol id=\"unsolved-%u\" start=\"%u\">%s</ol>\n", step,
                          MINIMUM(sets.solved_end, count), text_string(&items));
        live_sets_free(&sets);
    }
    return true;
}

bool html_write_pictures(Scene *scene, const Request *request, FILE *file, Error *error) {
    uint64_t steps = request->to - request->from + 1;
    bool small = steps * scene->trace->entries.count <= MOST_WORK;
    bool done = write_unsolved(scene, request, file, error);
    Film graphs = {0}, flows = {0};
    InterferenceGraph graph = {0};
    Embedding embedding = {0};
    (void)fputs("<p id=\"frames\">", file);
    for (uint32_t step = request->from; done && step <= request->to; step++) {
        bool all = small && graphs.bytes + flows.bytes <= MOST_BYTES;
        if (!all && step != request->from && step != request->to &&
            step != trace_pass_of(scene->trace, step)->last_step)
            continue;
        done = export_visit(scene, request, step, error);
        (void)fprintf(file, "%c%u", step == request->from ? '[' : ',', step);
        interference_graph_read(&graph, scene->snapshot);
        Picture nodes =
            graph_picture(&graph, &embedding, (GraphRequest){.chosen = subject_node(&graph)});
        Picture flow = flow_picture(scene->snapshot);
        add_frame(&graphs, &nodes, scene->snapshot, &graph);
        add_frame(&flows, &flow, scene->snapshot, NULL);
    }
    (void)fputs("]</p>\n", file);
    write_film(&graphs, "graph", file);
    write_film(&flows, "cfg", file);
    interference_graph_free(&graph);
    return done;
}
