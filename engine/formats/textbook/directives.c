// The lines that set up the machine and the pipeline, such as ".registers 3".
#include "engine/formats/textbook/program.h"

#include <string.h>
#include <strings.h>

typedef struct Directive {
    Program *program;
    Terms words; // after its name
    Error *error;
} Directive;

static bool ends_line(const char *text) {
    return !*text || *text == '\n' || *text == '#' || string_starts_with(text, "//");
}

static Terms split_words(Program *program, const char *text, Location location) {
    static const char separators[] = " \t,;";
    Terms words = {0};
    for (const char *at = text; at += strspn(at, separators), !ends_line(at);) {
        const char *start = at;
        while (!ends_line(at) && !strchr(separators, *at))
            at++;
        Term word = {.text = arena_string(&program->module->arena, start, (size_t)(at - start)),
                     .location = location};
        word.location.column += (uint32_t)(start - text);
        program_add_term(program, &words, word);
    }
    return words;
}

static void add_register(Program *program, Terms *list, const Term *word) {
    program->plain_registers |= *word->text != '$';
    program_add_term(program, list, *word);
}

// A count, or all the registers by name.
static bool read_registers(Directive *directive) {
    Program *program = directive->program;
    const Term *word = &directive->words.items[0];
    char *end;
    long count = strtol(word->text, &end, 10);
    program->registers.count = 0;
    if (*end || directive->words.count > 1) {
        count = directive->words.count;
        vector_each (const Term, name, &directive->words)
            add_register(program, &program->registers, name);
    }
    program->register_count = (uint32_t)count;
    return (count >= FEWEST_TEACHING_REGISTERS && count <= MOST_TEACHING_REGISTERS) ||
           fail_at(directive->error, word->location, "the machine has from %d to %d registers",
                   FEWEST_TEACHING_REGISTERS, MOST_TEACHING_REGISTERS);
}

static bool read_callee_saved(Directive *directive) {
    Program *program = directive->program;
    program->lists_callee_saved = true;
    vector_each (const Term, word, &directive->words)
        if (strcasecmp(word->text, "none") != 0)
            add_register(program, &program->callee_saved, word);
    return true;
}

// What would be bad usage on the command line is bad input here.
static bool check_options(const Directive *directive, const PassOptions *options) {
    return directive->program->module->check_options(options, directive->error) ||
           fail_at(directive->error, directive->words.items[0].location, "%s",
                   directive->error->message);
}

static bool read_passes(Directive *directive) {
    Program *program = directive->program;
    Text list = {0};
    vector_each (const Term, word, &directive->words)
        text_format(&list, "%s%s", list.length ? "," : "", word->text);
    program->wishes.passes = text_keep(&list, &program->module->arena);
    return check_options(directive, &(PassOptions){.passes = program->wishes.passes});
}

static bool read_allocator(Directive *directive) {
    const char *name = directive->program->wishes.allocator = directive->words.items[0].text;
    return check_options(directive, &(PassOptions){.allocator = name});
}

static bool read_phi(Directive *directive) {
    const Term *word = &directive->words.items[0];
    bool late = directive->program->wishes.late_phis = !strcasecmp(word->text, "late");
    return late || !strcasecmp(word->text, "early") ||
           fail_at(directive->error, word->location, "expected 'early' or 'late'");
}

double parse_cost(const char *text) {
    char *end;
    double cost = strtod(text, &end);
    return !*end && !text[strspn(text, "0123456789.")] && cost >= 1e-6 && cost <= 1e12 ? cost : 0;
}

static bool read_cost(Directive *directive) {
    const Term *words = directive->words.items;
    if (directive->words.count != 2)
        return fail_at(directive->error, words->location, "expected a name and then its cost");
    for (int index = 0; index < 2; index++)
        program_add_term(directive->program, &directive->program->costs,
                         (Term){TERM_NAME, words[index].text, .location = words[index].location});
    return parse_cost(words[1].text) || fail_at(directive->error, words[1].location, COST_ADVICE);
}

static bool read_ssa(Directive *directive) {
    const char *form = directive->program->wishes.ssa = directive->words.items[0].text;
    return check_options(directive, &(PassOptions){.ssa = form});
}

static bool read_liveness(Directive *directive) {
    const char *units = directive->program->wishes.liveness = directive->words.items[0].text;
    return check_options(directive, &(PassOptions){.liveness = units});
}

static bool read_visit(Directive *directive) {
    const char *order = directive->program->wishes.visit = directive->words.items[0].text;
    return check_options(directive, &(PassOptions){.visit = order});
}

static bool read_arguments(Directive *directive) {
    Module *module = directive->program->module;
    module->arguments.count = 0;
    vector_each (const Term, word, &directive->words)
        vector_push_in(&module->arena, &module->arguments, word->text);
    return true;
}

static const struct {
    const char *name, *example;
    bool takes_list;
    bool (*read)(Directive *directive);
} kinds[] = {
    {".registers", "3", true, read_registers},
    {".callee-saved", "$r3", true, read_callee_saved},
    {".passes", "liveness, allocate", true, read_passes},
    {".allocator", "greedy", false, read_allocator},
    {".phi", "late", false, read_phi},
    {".arguments", "12, 18", true, read_arguments},
    {".cost", "x 10", true, read_cost},
    {".ssa", "minimal", false, read_ssa},
    {".liveness", "statements", false, read_liveness},
    {".visit", "forward", false, read_visit},
};

static size_t find_kind(const char *text) {
    size_t length = strcspn(text, " \t\n;#"), kind = 0;
    while (kind < COUNT_OF(kinds) &&
           (strncasecmp(text, kinds[kind].name, length) != 0 || kinds[kind].name[length]))
        kind++;
    return kind;
}

bool is_directive(const char *text) {
    return find_kind(text) < COUNT_OF(kinds);
}

static bool fail_unknown(const char *name, Location location, Error *error) {
    OWNED Text names = {0};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        text_add_listed(&names, kinds[kind].name);
    return fail_at(error, location, "there is no directive %s; the directives are %s", name,
                   names.bytes);
}

bool program_read_directive(Program *program, const char *text, Location location, Error *error) {
    Terms words = split_words(program, text, location);
    size_t kind = find_kind(text);
    if (kind == COUNT_OF(kinds))
        return fail_unknown(words.items[0].text, location, error);
    Directive directive = {.program = program,
                           .words = {.items = words.items + 1, .count = words.count - 1},
                           .error = error};
    if (!directive.words.count || (directive.words.count > 1 && !kinds[kind].takes_list))
        return fail_at(error, location, "%s takes %s, as in '%s %s'", kinds[kind].name,
                       kinds[kind].takes_list ? "one value or more" : "one value", kinds[kind].name,
                       kinds[kind].example);
    return kinds[kind].read(&directive);
}

bool program_read_comments(Program *program, Error *error) {
    Location location = {program->module->file, 1, 1};
    for (const char *line = text_string(&program->module->text); *line; location.line++) {
        const char *at = line + strspn(line, " \t");
        if (*at == '#' || string_starts_with(at, "//")) {
            at += *at == '#' ? 1 : 2;
            at += strspn(at, " \t");
            location.column = 1 + (uint32_t)(at - line);
            if (string_starts_with(at, "ARGS:"))
                read_arguments(
                    &(Directive){.program = program,
                                 .words = split_words(program, at + strlen("ARGS:"), location)});
            else if (is_directive(at) && !program_read_directive(program, at, location, error))
                return false;
        }
        line = strchr(at, '\n') + 1;
    }
    return true;
}
