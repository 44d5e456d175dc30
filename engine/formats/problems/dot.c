// An undirected graph in Graphviz's language. A dashed or dotted edge is a move, as in books.
#include "engine/formats/problems/problem.h"
#include "engine/formats/problems/problems.h"

#include <string.h>
#include <strings.h>

enum { DEEPEST_SUBGRAPH = 64, MOST_JOINS = 10 * MOST_PROBLEM_FACTS };

// What the attributes of a statement say. A subgraph inherits its defaults.
typedef struct DotStyle {
    bool dashed;
    Term cost;
} DotStyle;

typedef struct DotReader {
    Problem *problem;
    Scanner *scanner;
    Numbers named; // every node that has been named, in order
    uint32_t depth, joins;
} DotReader;

static const char *peek(DotReader *reader) {
    const char *at;
    while (string_starts_with(at = scanner_peek(reader->scanner), "/*")) {
        const char *end = strstr(at + 2, "*/");
        if (end)
            scanner_advance(reader->scanner, (size_t)(end + 2 - at));
        else
            scanner_fail(reader->scanner, reader->scanner->location, "this comment never ends");
    }
    return at;
}

static bool accept(DotReader *reader, const char *token) {
    peek(reader);
    return scanner_accept(reader->scanner, token);
}

static bool accept_keyword(DotReader *reader, const char *keyword) {
    peek(reader);
    return scanner_accept_keyword(reader->scanner, keyword);
}

// Adds what stands between the quotation marks, or the outermost angle brackets, at `at`.
static const char *read_quoted(const char *at, Text *text) {
    bool angled = *at++ == '<';
    for (uint32_t open = 1; *at; at++) {
        open += angled && *at == '<';
        if (*at == (angled ? '>' : '"') && !--open)
            return at + 1;
        if (!angled && *at == '\\' && (at[1] == '"' || at[1] == '\\'))
            at++;
        text_add_character(text, *at);
    }
    return NULL;
}

// id = WORD | "-" WORD | STRING | HTML
static Term read_id(DotReader *reader, const char *what) {
    Scanner *scanner = reader->scanner;
    const char *at = peek(reader);
    if (*at == '-' && at[1] != '-' && scanner_word_length(scanner, at + 1))
        return scanner_take(scanner, TERM_NAME, 1 + scanner_word_length(scanner, at + 1));
    if (*at != '"' && *at != '<')
        return scanner_expect_word(scanner, what);
    Text text = {0};
    const char *end = read_quoted(at, &text);
    Term id = {TERM_NAME, text_keep(&text, &scanner->program->module->arena),
               .location = scanner->location};
    if (end)
        scanner_advance(scanner, (size_t)(end - at));
    else
        scanner_fail(scanner, id.location, "this string never ends");
    return id;
}

// attributes = {"[" {id "=" id [";" | ","]} "]"}
static DotStyle read_attributes(DotReader *reader, DotStyle style) {
    while (accept(reader, "[")) {
        while (!reader->scanner->failed && !accept(reader, "]")) {
            Term name = read_id(reader, "an attribute, or ']'");
            if (!accept(reader, "="))
                scanner_fail_expecting(reader->scanner, "'='");
            Term value = read_id(reader, "its value");
            if (!strcasecmp(name.text, "style"))
                style.dashed = strstr(value.text, "dashed") || strstr(value.text, "dotted");
            else if (!strcasecmp(name.text, "cost"))
                style.cost = value;
            if (!accept(reader, ","))
                accept(reader, ";");
        }
    }
    return style;
}

static void read_block(DotReader *reader, DotStyle defaults);

// end = id [":" id [":" id]] | ["subgraph" [id]] block. False for a setting: id "=" id.
static bool read_end(DotReader *reader, DotStyle defaults) {
    if (accept_keyword(reader, "subgraph") && *peek(reader) != '{')
        read_id(reader, "'{'");
    if (*peek(reader) == '{') {
        read_block(reader, defaults);
        return true;
    }
    Term name = read_id(reader, "a node, or '}'");
    if (accept(reader, "=")) {
        read_id(reader, "its value");
        return false;
    }
    bool printable = *name.text;
    for (const char *at = name.text; *at; at++)
        printable &= (unsigned char)*at >= ' ' && *at != '\x7F';
    if (!printable || *name.text == '$')
        scanner_fail(reader->scanner, name.location,
                     "a node's name is text on one line, and does not start with $");
    vector_push(&reader->named, problem_name(reader->problem, name));
    while (accept(reader, ":"))
        read_id(reader, "a port");
    return true;
}

// Each of the three is an index among the named nodes, where an end of the edge starts or stops.
static void join_ends(DotReader *reader, const uint32_t bounds[3], ProblemFact edge) {
    for (uint32_t left = bounds[0]; left < bounds[1] && !reader->scanner->failed; left++) {
        for (uint32_t right = bounds[1]; right < bounds[2]; right++) {
            edge.name = reader->named.items[left];
            edge.other = reader->named.items[right];
            problem_add(reader->problem, edge);
            if (++reader->joins > MOST_JOINS)
                scanner_fail(reader->scanner, reader->scanner->location,
                             "this is past the limit of %d edges, counting repeats", MOST_JOINS);
        }
    }
}

// statement = ("graph" | "node" | "edge") attributes | end {"--" end} attributes
static void read_statement(DotReader *reader, DotStyle *defaults) {
    if (accept_keyword(reader, "edge")) {
        defaults->dashed = read_attributes(reader, *defaults).dashed;
        return;
    }
    if (accept_keyword(reader, "graph") || accept_keyword(reader, "node")) {
        Term cost = read_attributes(reader, (DotStyle){0}).cost;
        if (cost.kind)
            scanner_fail(reader->scanner, cost.location, "give each node its own cost");
        return;
    }
    OWNED Numbers bounds = {0};
    uint32_t line = reader->scanner->location.line;
    vector_push(&bounds, reader->named.count);
    do {
        if (!read_end(reader, *defaults))
            return;
        vector_push(&bounds, reader->named.count);
    } while (accept(reader, "--"));
    DotStyle style = read_attributes(reader, *defaults);
    for (uint32_t index = 0; index + 2 < bounds.count; index++)
        join_ends(reader, bounds.items + index,
                  (ProblemFact){.kind = style.dashed ? FACT_MOVE : FACT_EDGE, .line = line});
    if (style.cost.kind && bounds.count == 2 && bounds.items[1] == bounds.items[0] + 1)
        problem_set_cost(reader->problem, vector_last(&reader->named), style.cost);
}

// block = "{" {statement [";" | ","]} "}"
static void read_block(DotReader *reader, DotStyle defaults) {
    Scanner *scanner = reader->scanner;
    if (!accept(reader, "{"))
        scanner_fail_expecting(scanner, "'{'");
    if (++reader->depth > DEEPEST_SUBGRAPH)
        scanner_fail(scanner, scanner->location, "subgraphs nest more than %d deep here",
                     DEEPEST_SUBGRAPH);
    while (!scanner->failed && !accept(reader, "}"))
        if (!accept(reader, ";") && !accept(reader, ","))
            read_statement(reader, &defaults);
    reader->depth--;
}

// file = ["strict"] "graph" [id] block
bool dot_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    (void)progress;
    Problem *problem = problem_new(module, BARE_GRAPH, error);
    DotReader reader = {problem, &problem->scanner, .depth = 0};
    Scanner *scanner = reader.scanner;
    scanner->spans_lines = true;
    scanner->failed = !program_read_comments(scanner->program, error);
    accept_keyword(&reader, "strict");
    peek(&reader);
    if (scanner_at_keyword(scanner, "digraph"))
        scanner_fail(scanner, scanner->location,
                     "interference has no direction: write 'graph', and '--' for an edge");
    if (!accept_keyword(&reader, "graph"))
        scanner_fail_expecting(scanner, "'graph'");
    if (*peek(&reader) != '{')
        read_id(&reader, "'{'");
    read_block(&reader, (DotStyle){0});
    if (*peek(&reader))
        scanner_fail_expecting(scanner, "the end of the file, after its one graph");
    vector_free(&reader.named);
    return problem_finish(problem);
}
