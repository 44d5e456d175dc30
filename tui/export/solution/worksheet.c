// A worksheet and its key have the same parts. Where the one has a question and lines to fill in,
// the other has those lines complete, in the form that --check reads.
#include "engine/alloc/allocators.h"
#include "engine/analysis/flow.h"
#include "engine/driver/answers/answer.h"
#include "engine/formats/textbook/tac.h"
#include "engine/ir/question.h"
#include "engine/target/teaching.h"
#include "tui/export/beamer/tex.h"
#include "tui/export/sheet.h"
#include "tui/export/solution/paper.h"
#include "tui/views/view.h"

#include <string.h>

enum { LINES_FOR_CODE = 36 };

typedef struct Sheet {
    Scene *scene;
    Module *module;
    Function *input, *result; // before the passes, and after
    PassOptions options;
    uint32_t index, parts;
    bool is_key;
    Paper paper;
} Sheet;

bool is_sheet(const char *view) {
    return view && words_contain("worksheet key", view);
}

bool sheet_check(const Exporter *exporter, const ExportChoices *choices, Error *error) {
    if (!words_contain(".md .tex", exporter->extension))
        return fail_usage(error, "a %s is written as .md or .tex", choices->view);
    return !(choices->at || choices->size) ||
           fail_usage(error, "a %s takes no steps or size; --passes chooses what it asks",
                      choices->view);
}

static const PassRow *pass_of(const Sheet *sheet, const char *name) {
    return trace_pass_named(sheet->scene->trace, name);
}

static void add_picture(Sheet *sheet, const View *view, uint32_t step) {
    scene_go(sheet->scene, step);
    if (view->picture)
        paper_picture(&sheet->paper, view->picture(sheet->scene));
}

// The problem

static bool is_for_passwalk(const char *line) {
    return words_contain_bytes(
        ".registers .allocator .passes .phi .ssa .liveness .visit .arguments", line,
        strcspn(line, " \t\n"));
}

// As the teacher wrote it, less the comments, which may hold remarks on the answer.
static void add_source(Text *lines, const char *at) {
    for (size_t length; *at; at += length + (at[length] == '\n')) {
        length = strcspn(at, "\n");
        const char *first = at + strspn(at, " \t"), *end = first;
        while (end < at + length && *end != '#' && !string_starts_with(end, "//"))
            end++;
        if (end > first && !is_for_passwalk(first))
            text_format(lines, "%.*s\n", (int)(end - at), at);
    }
}

static void write_problem(Sheet *sheet) {
    Function *input = sheet->input;
    OWNED Text lines = {0}, lowered = {0};
    add_source(&lines, text_string(&sheet->module->text));
    paper_listing(&sheet->paper, &lines, LISTING_TO_READ);
    if (input->problem == BARE_GRAPH)
        add_picture(sheet, &graph_view, 0);
    each_virtual (reg, input)
        if (!input->problem && !lowered.length &&
            !strstr(text_string(&lines), virtual_of(input, reg)->name))
            print_blocks(&lowered, input);
    if (!lowered.length)
        return;
    paper_prose(&sheet->paper, "With its temporaries named, that is:");
    paper_listing(&sheet->paper, &lowered, LISTING_TO_READ);
}

static void write_opening(Sheet *sheet) {
    const char *introduction = sheet->scene->trace->heading.introduction;
    OWNED Text title = {0};
    text_add_bytes(&title, introduction, strcspn(introduction, "\n"));
    if (!title.length || sheet->module->functions.count > 1)
        text_format(&title, title.length ? ": %s" : "%s", sheet->input->name);
    text_add(&title, sheet->is_key ? " · key" : " · worksheet");
    paper_heading(&sheet->paper, 1, title.bytes);
    if (!sheet->is_key)
        write_problem(sheet);
}

// The parts

static void begin_part(Sheet *sheet, const char *title, const char *question) {
    OWNED Text heading = {0};
    text_format(&heading, "%u. %s", ++sheet->parts, title);
    paper_heading(&sheet->paper, 2, heading.bytes);
    if (!sheet->is_key)
        paper_prose(&sheet->paper, "%s", question);
}

// The worksheet keeps each line up to the first of `signs`.
static void write_answers(Sheet *sheet, const Text *answers, const char *signs, ListingUse use) {
    OWNED Text lines = {0};
    for (const char *at = text_string(answers); *at; at += strcspn(at, "\n") + 1) {
        size_t length = strcspn(at, "\n");
        text_add_bytes(&lines, at,
                       sheet->is_key ? length : MINIMUM(strcspn(at, signs) + 1, length));
        text_add_character(&lines, '\n');
    }
    paper_listing(&sheet->paper, &lines, use);
}

static void write_claims(Sheet *sheet, const Text *claims) {
    OWNED Text lines = {0};
    if (sheet->module->functions.count > 1)
        text_format(&lines, "# function %s\n", sheet->input->name);
    text_add(&lines, text_string(claims));
    write_answers(sheet, &lines, "=:", sheet->is_key ? LISTING_OF_ANSWERS : LISTING_TO_FILL_IN);
}

static void ask_for_live_sets(Sheet *sheet) {
    const char *unit = sheet->options.liveness;
    bool by_statement = unit ? !strcmp(unit, "statements") : sheet->input->blocks.count == 1;
    OWNED Text claims = {0};
    print_true_sets(&claims, sheet->input, routine_of(sheet->module, sheet->index), by_statement);
    begin_part(sheet, "Live sets",
               by_statement
                   ? "Which names are live before each statement, and which after it? Statements "
                     "with no number count from 1, a line each. Write a set as `{x, y}`, or `{}`."
                   : "Which names are live at the top of each block, and which at its end? Write a "
                     "set as `{x, y}`, or `{}`.");
    write_claims(sheet, &claims);
    if (sheet->is_key && !by_statement && !pass_of(sheet, "allocate"))
        add_picture(sheet, &cfg_view, pass_of(sheet, "liveness")->last_step);
}

static void ask_for_edges(Sheet *sheet) {
    OWNED Text claims = {0};
    print_true_edges(&claims, sheet->input);
    begin_part(sheet, "Interference",
               "List each name's neighbours in the interference graph. Two names interfere if one "
               "is written while the other is live, unless it is written by a copy of the other.");
    write_claims(sheet, &claims);
    if (sheet->is_key && !pass_of(sheet, "allocate"))
        add_picture(sheet, &graph_view, 0);
}

static void add_effect_of_calls(Text *question, Function *function) {
    const Mask *mask = NULL;
    each_entry (entry, function)
        mask = mask ? mask : instruction_mask(function, entry);
    OWNED Text kept = {0};
    for (Register reg = 1; mask && reg <= teaching_register_count(function->target); reg++)
        if (bits_has(&mask->preserved, reg))
            describe(&kept, function, kept.length ? ", {r}" : " but {r}", reg);
    if (mask)
        text_format(question, " A call destroys every register%s.", text_string(&kept));
}

// The order in which the nodes were taken, and the reason for each spill.
static void write_working(Sheet *sheet, const PassRow *pass) {
    Scene *scene = sheet->scene;
    OWNED Text order = {0}, spills = {0};
    uint32_t builds = 0;
    for (uint32_t step = pass->first_step; step <= pass->last_step; step++) {
        scene_go(scene, step);
        const StepRow *reason = &scene->snapshot->reason;
        builds += !strcmp(reason->kind, "build");
        if (builds == 1 && reason->registers.count &&
            words_contain("simplify potential-spill spill visit", reason->kind))
            text_add_listed(&order, register_name(scene->trace, reason->registers.items[0]));
        if (words_contain("potential-spill actual-spill spill evict", reason->kind))
            text_format(&spills, "%s\n\n", reason->text);
    }
    if (order.length)
        paper_prose(&sheet->paper, "The nodes are taken in the order %s.", order.bytes);
    for (char *at = spills.bytes, *end; at && (end = strstr(at, "\n\n")); at = end + 2)
        paper_prose(&sheet->paper, "%.*s", (int)(end - at), at);
}

static bool ask_for_places(Sheet *sheet, Error *error) {
    const Allocator *allocator = allocator_chosen(&sheet->options);
    Function *input = sheet->input;
    bool colours = allocator->needs == NEEDS_GRAPH;
    OWNED Text question = {0}, claims = {0};
    const Emitter *emitter = emitter_at(0);
    for (uint32_t index = 1; strcmp(emitter->name, "assignment") != 0; index++)
        emitter = emitter_at(index);
    if (!emitter->emit(&claims, sheet->module, sheet->index, sheet->result, true, error))
        return false;
    text_add(&question,
             input->problem == BARE_INTERVALS ? "A square bracket includes its end. " : "");
    text_format(&question, "Follow the `%s` allocator. (%s)", allocator->name, allocator->summary);
    if (colours)
        text_format(&question, " %s Of equal nodes, take the one that is named first.",
                    spill_cost_rule(input));
    add_effect_of_calls(&question, input);
    describe(&question, input,
             " There are {} registers, {r} to {r}. Give each name one, or write `spill`.",
             teaching_register_count(input->target), 1, teaching_register_count(input->target));
    begin_part(sheet, "Registers", question.bytes);
    // The emitter has named the function already, if that is needed.
    if (*text_string(&claims) == '#')
        write_answers(sheet, &claims, "=", sheet->is_key ? LISTING_OF_ANSWERS : LISTING_TO_FILL_IN);
    else
        write_claims(sheet, &claims);
    if (!sheet->is_key)
        return true;
    const PassRow *pass = pass_of(sheet, "allocate");
    write_working(sheet, pass);
    if (colours) {
        add_picture(sheet, &graph_view, pass->last_step);
    } else {
        OWNED Text notes = {0};
        ChartPlace place = {0};
        paper_picture(&sheet->paper, slide_of_code(&notes, sheet->scene, &place, false));
        vector_free(&place.tracks.spans);
    }
    return true;
}

static bool is_in_frontier(const Flow *flow, const Block *block, const Block *join) {
    bool reaches = false;
    each_item (Block *, predecessor, &join->predecessors)
        reaches |= dominates(flow, block, predecessor);
    return reaches && (block == join || !dominates(flow, block, join));
}

static void ask_for_frontiers(Sheet *sheet) {
    const Flow *flow = flow_of(sheet->input);
    OWNED Text lines = {0};
    each_block (block, sheet->input) {
        OWNED Text frontier = {0};
        each_block (join, sheet->input)
            if (is_in_frontier(flow, block, join))
                text_add_listed(&frontier, join->name);
        const Block *above = flow->dominator.items[block->id];
        text_format(&lines, "%s: idom %s, frontier {%s}\n", block->name,
                    above ? above->name : "none", text_string(&frontier));
    }
    begin_part(sheet, "Immediate dominators and frontiers",
               "Give each block's immediate dominator, and then its dominance frontier.");
    write_answers(sheet, &lines, ":", sheet->is_key ? LISTING_TO_READ : LISTING_TO_WRITE_ON);
    if (sheet->is_key)
        add_picture(sheet, &dominators_view, pass_of(sheet, "ssa")->last_step);
}

static void ask_for_code(Sheet *sheet, const char *title, const char *question) {
    OWNED Text code = {0};
    begin_part(sheet, title, question);
    if (sheet->is_key)
        tac_write_function(&code, sheet->module, sheet->result);
    for (int line = 0;
         !sheet->is_key && line < (sheet->paper.document.markdown ? 1 : LINES_FOR_CODE); line++)
        text_add_character(&code, '\n');
    paper_listing(&sheet->paper, &code, sheet->is_key ? LISTING_OF_ANSWERS : LISTING_TO_FILL_IN);
}

static bool write_parts(Sheet *sheet, Error *error) {
    bool allocates = pass_of(sheet, "allocate");
    bool rewrites = !allocates && (pass_of(sheet, "phi-elim") || pass_of(sheet, "ssa"));
    if (!allocates && !rewrites && !pass_of(sheet, "liveness"))
        return fail_usage(error, "a worksheet asks about liveness, ssa, phi-elim or allocate, and "
                                 "this run has none of them");
    if (rewrites && !words_contain("tac iloc x86", sheet->module->format->name))
        return fail_usage(error, "a worksheet on ssa or phi-elim needs .tac, not Bril");
    write_opening(sheet);
    if (rewrites && pass_of(sheet, "phi-elim")) {
        ask_for_code(sheet, "Copies for PHIs",
                     "Write the whole program with no PHI. You may add copies, names and blocks. A "
                     "block's PHIs all read before any of them writes.");
    } else if (rewrites) {
        ask_for_frontiers(sheet);
        ask_for_code(sheet, "SSA form",
                     "Write the whole program so that each name is assigned once. Write a PHI as "
                     "`x.3 = phi(x.1: B1, x.2: B4)`.");
    } else if (!sheet->input->problem) {
        ask_for_live_sets(sheet);
        if (!allocates || allocator_chosen(&sheet->options)->needs == NEEDS_GRAPH)
            ask_for_edges(sheet);
    }
    return !allocates || ask_for_places(sheet, error);
}

// A trace does not hold the answers in the input's names, so the passes are run again.
static bool solve(Sheet *sheet, Error *error) {
    Module *module = sheet->module;
    if (!module || !module->format->teaching)
        return fail_usage(error, "a worksheet is made from textbook code, a graph or intervals");
    if (!module_find_function(module, sheet->scene->trace->heading.function, &sheet->index,
                              error) ||
        !(sheet->input = module_read_function(module, sheet->index, error)) ||
        !(sheet->result = module_read_function(module, sheet->index, error)))
        return false;
    if (function_instruction_count(sheet->input) > MOST_QUIZZED_INSTRUCTIONS)
        return fail_usage(error, "a worksheet holds a problem of at most %d lines",
                          MOST_QUIZZED_INSTRUCTIONS);
    PassOptions options = scene_run_options(sheet->scene);
    sheet->options = pipeline_options(sheet->input, &options);
    return pipeline_run(sheet->result, &options, sheet->scene->workspace->progress, NULL, error);
}

bool write_sheet(Scene *scene, const Request *request, FILE *file, Error *error) {
    bool markdown = !strcmp(request->exporter->extension, ".md");
    Sheet sheet = {scene, scene_run_module(scene), .is_key = !strcmp(request->view, "key"),
                   .paper = paper_begin(scene, file, markdown)};
    scene->batch = true;
    scene->selected = 0;
    bool done = solve(&sheet, error) && write_parts(&sheet, error);
    paper_end(&sheet.paper);
    function_free(sheet.input);
    function_free(sheet.result);
    return done;
}
