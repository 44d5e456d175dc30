#include "engine/formats/problems/problem.h"

#include "engine/formats/problems/problems.h"

#include <errno.h>
#include <string.h>

Problem *problem_new(Module *module, ProblemKind kind, Error *error) {
    Problem *problem = ARENA_NEW(&module->arena, Problem, 1);
    problem->kind = kind;
    problem->scanner = scanner_start(program_new(module, &tac_dialect), "_.'%", false, error);
    return problem;
}

static Arena *arena_of(const Problem *problem) {
    return &problem->scanner.program->module->arena;
}

uint32_t problem_name(Problem *problem, Term name) {
    if (problem->scanner.failed)
        return 0;
    uint32_t index = names_intern(&problem->indexes, name.text, problem->names.count);
    if (index == MOST_PROBLEM_NAMES)
        scanner_fail(&problem->scanner, name.location, "this is past the limit of %d names",
                     MOST_PROBLEM_NAMES);
    else if (index == problem->names.count)
        vector_push_in(arena_of(problem), &problem->names, (ProblemName){.name = name});
    return index;
}

static bool is_new_edge(Problem *problem, ProblemFact edge) {
    uint32_t ends[] = {MINIMUM(edge.name, edge.other), MAXIMUM(edge.name, edge.other)};
    if (names_find(&problem->edges, (const char *)ends, sizeof ends) != NAME_ABSENT)
        return false;
    names_set(&problem->edges, arena_copy(arena_of(problem), ends, sizeof ends), sizeof ends, 0);
    return true;
}

void problem_add(Problem *problem, ProblemFact fact) {
    Scanner *scanner = &problem->scanner;
    Location location = {scanner->location.file, fact.line, 0};
    if (scanner->failed)
        return;
    if (problem->kind == BARE_GRAPH && fact.name == fact.other)
        scanner_fail(scanner, location, "%s cannot be joined to itself",
                     problem->names.items[fact.name].name.text);
    else if (problem->facts.count == MOST_PROBLEM_FACTS)
        scanner_fail(scanner, location, "this is past the limit of %d %s", MOST_PROBLEM_FACTS,
                     problem->kind == BARE_GRAPH ? "edges and moves" : "starts and ends");
    else if (fact.kind != FACT_EDGE || is_new_edge(problem, fact))
        vector_push_in(arena_of(problem), &problem->facts, fact);
}

uint32_t problem_read_name(Problem *problem) {
    return problem_name(problem, scanner_expect_word(&problem->scanner, "a name"));
}

int64_t problem_read_integer(Problem *problem, const char *what) {
    Scanner *scanner = &problem->scanner;
    const char *at = scanner_peek(scanner);
    char *end;
    errno = 0;
    int64_t number = strtoll(at, &end, 10);
    if (!is_digit(*at) || errno ||
        (scanner_word_length(scanner, end) && !string_starts_with(end, "..")))
        scanner_fail_expecting(scanner, what);
    else
        scanner_advance(scanner, (size_t)(end - at));
    return number;
}

void problem_set_cost(Problem *problem, uint32_t name, Term cost) {
    Scanner *scanner = &problem->scanner;
    if (scanner->failed)
        return;
    ProblemName *named = &problem->names.items[name];
    if (!parse_cost(cost.text))
        scanner_fail(scanner, cost.location, COST_ADVICE);
    else if (named->cost.kind)
        scanner_fail(scanner, cost.location, "%s already has a cost, on line %u", named->name.text,
                     named->cost.location.line);
    named->cost = cost;
}

// colour = "$" NAME | "r" DIGITS, or any name if `.registers` has listed them so
static void read_colour(Problem *problem, uint32_t name) {
    Scanner *scanner = &problem->scanner;
    const char *at = scanner_peek(scanner);
    size_t length = (*at == '$') + scanner_word_length(scanner, at + (*at == '$'));
    if (!length ||
        (*at != '$' && !machine_register_number(at, length) && !scanner->program->plain_registers))
        scanner_fail_expecting(scanner, "a machine register, such as $r1");
    if (scanner->failed)
        return;
    ProblemName *named = &problem->names.items[name];
    if (named->colour.kind)
        scanner_fail(scanner, scanner->location, "%s already has a register, on line %u",
                     named->name.text, named->colour.location.line);
    if (++problem->precoloured > MOST_PRECOLOURED)
        scanner_fail(scanner, scanner->location, "this is past the limit of %d precoloured names",
                     MOST_PRECOLOURED);
    named->colour = scanner_take(scanner, TERM_REGISTER, length);
}

bool problem_accept_keyword(Problem *problem, const char *keyword) {
    Scanner ahead = problem->scanner;
    bool found = scanner_accept_keyword(&ahead, keyword) &&
                 scanner_word_length(&ahead, scanner_peek(&ahead));
    return scanner_commit_if(&problem->scanner, &ahead, found);
}

static bool at_colouring(const Problem *problem) {
    Scanner ahead = problem->scanner;
    scanner_advance(&ahead, scanner_word_length(&ahead, scanner_peek(&ahead)));
    return scanner_accept(&ahead, "=") && !scanner_accept(&ahead, "[");
}

// line = DIRECTIVE | "cost" NAME ["="] NUMBER | NAME "=" colour | the format's own
static void read_any_line(Problem *problem, void (*read_line)(Problem *problem)) {
    Scanner *scanner = &problem->scanner;
    if (*scanner_peek(scanner) == '.') {
        scanner_read_directive(scanner);
    } else if (problem_accept_keyword(problem, "cost")) {
        uint32_t name = problem_read_name(problem);
        scanner_accept(scanner, "=");
        problem_set_cost(problem, name, scanner_expect_word(scanner, "its cost"));
    } else if (at_colouring(problem)) {
        uint32_t name = problem_read_name(problem);
        scanner_expect(scanner, "=");
        read_colour(problem, name);
    } else {
        read_line(problem);
    }
}

bool problem_read_lines(Problem *problem, void (*read_line)(Problem *problem),
                        const Progress *progress) {
    Scanner *scanner = &problem->scanner;
    while (scanner_continues(scanner, progress)) {
        if (scanner_at_statement_end(scanner)) {
            scanner_advance(scanner, 1);
        } else {
            read_any_line(problem, read_line);
            if (!scanner_at_statement_end(scanner))
                scanner_fail_expecting(scanner, "the end of the line");
        }
    }
    return problem_finish(problem);
}

static int compare_points(const void *left, const void *right) {
    const ProblemFact *first = left, *second = right;
    int order = COMPARE(first->point, second->point);
    order = order ? order : COMPARE(first->kind, second->kind);
    return order ? order : COMPARE(first->name, second->name);
}

bool problem_finish(Problem *problem) {
    Scanner *scanner = &problem->scanner;
    Program *program = scanner->program;
    Module *module = program->module;
    Location start = {module->file, 1, 1};

    for (uint32_t index = 0; index < program->costs.count; index += 2)
        problem_set_cost(problem, problem_name(problem, program->costs.items[index]),
                         program->costs.items[index + 1]);
    names_free(&problem->indexes);
    names_free(&problem->edges);
    if (!problem->names.count)
        scanner_fail(scanner, start, "this file has no %s",
                     problem->kind == BARE_GRAPH ? "node" : "interval");
    if (scanner->failed)
        return false;
    if (problem->kind == BARE_INTERVALS)
        vector_sort(&problem->facts, compare_points);

    // The machine is built for a routine that names the same registers, and makes no call.
    Routine *routine = program_add_routine(program, "main", start);
    vector_each (const ProblemName, name, &problem->names)
        program_add_term(program, &routine->parameters, name->colour);
    program->lists_callee_saved = true;

    if (!program_finish(program, scanner->error))
        return false;
    for (uint32_t index = 0; index < problem->names.count; index++)
        problem->names.items[index].colour = routine->parameters.items[index];
    module->functions.items[0].size = problem->facts.count;
    module->source = problem;
    module->read_function = problem_lower;
    return true;
}

bool module_has_code(const Module *module) {
    return module->read_function != problem_lower;
}

bool is_bare_graph(const Module *module) {
    return module && !module_has_code(module) &&
           ((const Problem *)module->source)->kind == BARE_GRAPH;
}
