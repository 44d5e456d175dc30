// The formats with a fact to a line: .graph, .intervals and DIMACS. See docs/reference/problems.md.
#include "engine/formats/problems/problem.h"
#include "engine/formats/problems/problems.h"
#include "engine/formats/textbook/pasted.h"

#include <inttypes.h>
#include <string.h>

// line = "move" NAME [","] NAME | NAME ":" {NAME [","]} | chain {"," chain}
// chain = NAME {("-" | "--") NAME}
static void read_graph_line(Problem *problem) {
    Scanner *scanner = &problem->scanner;
    ProblemFact fact = {.line = scanner->location.line};
    fact.kind = problem_accept_keyword(problem, "move") ? FACT_MOVE : FACT_EDGE;
    fact.name = problem_read_name(problem);
    if (fact.kind == FACT_MOVE) {
        scanner_accept(scanner, ",");
        fact.other = problem_read_name(problem);
        problem_add(problem, fact);
        return;
    }
    bool lists = scanner_accept(scanner, ":");
    while (!scanner_at_statement_end(scanner)) {
        bool comma = scanner_accept(scanner, ",");
        if (!lists && !comma && !scanner_accept(scanner, "--") && !scanner_accept(scanner, "-"))
            scanner_fail_expecting(scanner, "'-' and a neighbour, or ':' and all of them");
        fact.other = problem_read_name(problem);
        if (lists || !comma)
            problem_add(problem, fact);
        fact.name = lists ? fact.name : fact.other;
    }
}

bool graph_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    respell_pasted(&module->text, false);
    return problem_read_lines(problem_new(module, BARE_GRAPH, error), read_graph_line, progress);
}

// range = "[" POINT "," POINT ("]" | ")") | POINT ["," | "-" | ".."] POINT
static void read_range(Problem *problem, uint32_t name) {
    Scanner *scanner = &problem->scanner;
    Location location = scanner_location(scanner);
    bool bracketed = scanner_accept(scanner, "[");
    int64_t start = problem_read_integer(problem, "a whole number, where the interval starts");
    if (!scanner_accept(scanner, ",") && !scanner_accept(scanner, "-"))
        scanner_accept(scanner, "..");
    int64_t end = problem_read_integer(problem, "a whole number, where the interval ends");
    bool open = bracketed && scanner_accept(scanner, ")");
    if (bracketed && !open && !scanner_accept(scanner, "]"))
        scanner_fail_expecting(scanner, "']' or ')'");
    if (end < start || (open && end == start))
        scanner_fail(scanner, location, "this interval is empty: it ends before it starts");
    problem_add(problem, (ProblemFact){FACT_START, name, .point = start, .line = location.line});
    problem_add(problem, (ProblemFact){open ? FACT_END_BEFORE : FACT_END, name, .point = end,
                                       .line = location.line});
}

// line = NAME [":" | "="] range {[","] range}
static void read_intervals_line(Problem *problem) {
    Scanner *scanner = &problem->scanner;
    uint32_t name = problem_read_name(problem);
    if (!scanner_accept(scanner, ":"))
        scanner_accept(scanner, "=");
    do
        read_range(problem, name);
    while (scanner_accept(scanner, ",") || !scanner_at_statement_end(scanner));
}

bool intervals_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    respell_pasted(&module->text, false);
    return problem_read_lines(problem_new(module, BARE_INTERVALS, error), read_intervals_line,
                              progress);
}

// DIMACS

static uint32_t read_node_number(Problem *problem) {
    Scanner *scanner = &problem->scanner;
    Location location = scanner_location(scanner);
    int64_t number = problem_read_integer(problem, "a node's number");
    if (!problem->names.count)
        scanner_fail(scanner, location, "a line such as 'p edge 5 7' must come first");
    else if (number < 1 || number > problem->names.count)
        scanner_fail(scanner, location, "the nodes are numbered from 1 to %u",
                     problem->names.count);
    return (uint32_t)number - 1;
}

// heading = "p" WORD NODES EDGES, from after the letter. Returns the number of edges.
static int64_t read_heading(Problem *problem) {
    Scanner *scanner = &problem->scanner;
    Location location = scanner->location;
    if (problem->names.count)
        scanner_fail(scanner, location, "there is already a 'p' line");
    if (!problem_accept_keyword(problem, "edge") && !problem_accept_keyword(problem, "edges") &&
        !problem_accept_keyword(problem, "col"))
        scanner_fail_expecting(scanner, "'edge'");
    int64_t nodes = problem_read_integer(problem, "the number of nodes");
    Arena *arena = &scanner->program->module->arena;
    for (int64_t number = 1; number <= nodes && !scanner->failed; number++)
        problem_name(problem, (Term){TERM_NAME, arena_format(arena, "%" PRId64, number),
                                     .location = location});
    return problem_read_integer(problem, "the number of edges");
}

// edge = "e" NODE NODE, from after the letter. Published graphs have loops, which colouring
// ignores.
static void read_edge(Problem *problem) {
    Scanner *scanner = &problem->scanner;
    ProblemFact edge = {FACT_EDGE, read_node_number(problem), .line = scanner->location.line};
    edge.other = read_node_number(problem);
    if (edge.name != edge.other)
        problem_add(problem, edge);
    else if (!scanner->failed)
        text_format(&scanner->program->module->notices,
                    "%s:%u: an edge from a node to itself is left out\n", scanner->location.file,
                    edge.line);
}

// line = "c" [DIRECTIVE | COMMENT] | heading | edge | "n" NODE COST
bool dimacs_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    (void)progress;
    Problem *problem = problem_new(module, BARE_GRAPH, error);
    Scanner *scanner = &problem->scanner;
    int64_t promised = 0, listed = 0;
    for (const char *at; *(at = scanner_peek(scanner));) {
        if (*at == 'c' || *at == 'C') {
            const char *comment = at + 1 + strspn(at + 1, " \t");
            scanner_advance(scanner, (size_t)(comment - at));
            if (is_directive(comment))
                scanner_read_directive(scanner);
            scanner_advance(scanner, strcspn(scanner->at, "\n"));
        } else if (problem_accept_keyword(problem, "p")) {
            promised = read_heading(problem);
        } else if (problem_accept_keyword(problem, "e")) {
            read_edge(problem);
            listed++;
        } else if (problem_accept_keyword(problem, "n")) {
            uint32_t node = read_node_number(problem);
            problem_set_cost(problem, node, scanner_expect_word(scanner, "its cost"));
        } else if (*at != '\n') {
            scanner_fail_expecting(scanner, "a line that starts with c, p, e or n");
        }
        if (*scanner_peek(scanner) && !scanner_accept(scanner, "\n"))
            scanner_fail_expecting(scanner, "the end of the line");
    }
    // Some files count an edge from both its ends, and some list it so.
    if (listed < promised && 2 * listed != promised)
        text_format(&module->notices,
                    "%s: the 'p' line says %" PRId64 " edges, but there are %" PRId64 "\n",
                    module->file, promised, listed);
    return problem_finish(problem);
}
