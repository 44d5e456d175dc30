// A Beamer document with a frame for each step: a picture in TikZ, and the reason beside it.
#include "engine/base/embedded.h"
#include "tui/draw/nodes.h"
#include "tui/export/beamer/tex.h"
#include "tui/views/code/memory.h"

#include <string.h>

// TeX fails on a box that is metres tall, so prose is cut well short of that.
enum { MOST_FRAMES = 500, LONGEST_PROSE = 1200, WIDEST_TITLE = 60 };
// The words go under a picture with more columns than this, in all and for each of its rows.
enum { WIDEST_BESIDE = 48, FLATTEST_BESIDE = 6 };
enum { MOST_OF_STACK = 30, MOST_MERGED = 6, WIDEST_NAME = 10, WIDEST_MERGED = 60 };

static Text shortened(const char *words, int width) {
    OWNED Line line = {0};
    Text text = {0};
    line_add(&line, PLAIN, words);
    line_cut(&line, width);
    line_print(&text, &line);
    return text;
}

void tex_add_prose(Text *tex, const Scene *scene, const char *words) {
    OWNED Text cut = shortened(words, LONGEST_PROSE);
    tex_add_sentence(tex, scene, text_string(&cut));
}

static void add_remark(Text *tex, const Scene *scene, const char *remark) {
    OWNED Text words = {0};
    add_words_for_paper(&words, scene, remark);
    if (words.length) {
        text_add(tex, "\\pwremark{");
        tex_add_prose(tex, scene, words.bytes);
        text_add(tex, "}\n");
    }
}

static void add_reason(Text *tex, const Scene *scene) {
    tex_add_prose(tex, scene, scene->snapshot->reason.text);
    text_add_character(tex, '\n');
    tex_add_details(tex, scene);
    const char *introduction = strchr(scene->trace->heading.introduction, '\n');
    if (!scene->snapshot->step && introduction)
        add_remark(tex, scene, introduction + 1);
    vector_each (const DetailRow, detail, &scene->snapshot->details)
        if (!strcmp(detail->kind, "remark"))
            add_remark(tex, scene, detail->text);
}

static void add_titles(Text *tex, const Scene *scene) {
    const StepRow *reason = &scene->snapshot->reason;
    OWNED Text title = {0};
    add_trace_title(&title, scene->trace);
    OWNED Text cut = shortened(text_string(&title), WIDEST_TITLE);
    text_add(tex, "\\frametitle{");
    tex_add(tex, trace_pass_of(scene->trace, reason->step)->name);
    if (reason->step) {
        text_add(tex, ": ");
        tex_add(tex, reason->kind);
    }
    text_add(tex, "}\n\\framesubtitle{");
    tex_add(tex, text_string(&cut));
    text_format(tex, " $\\cdot$ step %u of %u}\n", reason->step, scene->trace->heading.last_step);
}

// Names the nodes, up to `most` of them. Those whose keys are highest come first.
static void add_node_list(Text *notes, const char *title, const InterferenceGraph *graph,
                          Keys *nodes, uint32_t most, int width) {
    if (!nodes->count)
        return;
    keys_sort(nodes);
    text_format(notes, "\\pwnote{%s:", title);
    for (uint32_t shown = 0; nodes->count && shown < most; shown++) {
        OWNED Line name = {0};
        add_node(&name, graph, (uint32_t)vector_pop(nodes), PLAIN, width);
        text_add(notes, shown ? ", " : " ");
        tex_add_code(notes, &name);
    }
    if (nodes->count)
        text_format(notes, " and %u more", nodes->count);
    text_add(notes, "}\n");
}

static bool is_cut_short(const Line *name) {
    vector_each (const GridCell, cell, name)
        if (cell->character == L'…')
            return true;
    return false;
}

// The merged nodes whose names the picture cuts short, and the stack.
static void add_graph_notes(Text *notes, const Snapshot *snapshot, const Picture *picture) {
    InterferenceGraph graph = {0};
    interference_graph_read(&graph, snapshot);
    OWNED Keys merged = {0}, stack = {0};
    vector_each (const Shape, node, &picture->shapes)
        if (graph.next.items[node->subjects[0]] && is_cut_short(&node->text))
            vector_push(&merged, node->subjects[0]);
    vector_each (const uint32_t, reg, &graph.virtuals)
        if (is_on_stack(snapshot, *reg))
            vector_push(&stack, snapshot->virtuals[*reg].priority << 32 | *reg);
    add_node_list(notes, "Merged", &graph, &merged, MOST_MERGED, WIDEST_MERGED);
    add_node_list(notes, "The stack, from the top", &graph, &stack, MOST_OF_STACK, WIDEST_NAME);
    interference_graph_free(&graph);
}

// False if its picture is empty.
static bool add_frame(Text *tex, Scene *scene, const Request *request, ChartPlace *place) {
    bool memory =
        !strcmp(request->view, "memory") || (!request->view_chosen && memory_is_updating(scene));
    OWNED Text notes = {0};
    text_add(tex, "\n\\begin{frame}\n");
    add_titles(tex, scene);
    Picture picture = scene->view->picture ? scene->view->picture(scene)
                                           : slide_of_code(&notes, scene, place, memory);
    bool drawn = picture.shapes.count || !scene->view->picture;
    if (scene->view == &graph_view)
        add_graph_notes(&notes, scene->snapshot, &picture);
    double across = picture.most.x - picture.least.x, down = picture.most.y - picture.least.y;
    bool wide = scene->view->picture && across > MAXIMUM(WIDEST_BESIDE, FLATTEST_BESIDE * down);
    text_add(tex, wide ? "\\pwwidestep{" : "\\pwstep{");
    if (drawn)
        tex_add_picture(tex, &picture);
    else
        text_add(tex, "\\textcolor{pwFaint}{There is nothing to draw at this step.}");
    picture_free(&picture);
    text_add(tex, "}{%\n");
    add_reason(tex, scene);
    text_format(tex, "%s}\n\\end{frame}\n", text_string(&notes));
    return drawn;
}

static bool write_beamer(Scene *scene, const Request *request, FILE *file, Error *error) {
    OWNED Text tex = {0};
    text_add(&tex, embedded_find("tui/export/beamer/preamble.tex")->text);
    tex_define_colours(&tex);
    text_add(&tex, "\n\\begin{document}\n");
    ChartPlace place = {0};
    bool done = export_show_view(scene, request, error), drawn = false;
    for (uint32_t step = request->from; done && step <= request->to; step++) {
        done = export_visit(scene, request, step, error);
        drawn |= add_frame(&tex, scene, request, &place);
        export_flush(&tex, file);
    }
    vector_free(&place.tracks.spans);
    (void)fputs("\n\\end{document}\n", file);
    return done && (drawn || fail_usage(error,
                                        "the %s view has nothing to draw at these steps, or "
                                        "too much for a slide; `at` (for -o, --at) chooses others",
                                        request->view));
}

const Exporter beamer_exporter = {.extension = ".tex",
                                  .comment = "%",
                                  .span = SPAN_RANGE,
                                  .most_steps = MOST_FRAMES,
                                  .views = (const char *const[]){"code", "memory", NULL},
                                  .takes_pictures = true,
                                  .write = write_beamer};
