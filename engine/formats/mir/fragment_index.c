// Finds the fragments in a text. Prose, a `---` line or a repeated label ends one.
#include "engine/formats/mir/fragment.h"

#include "engine/formats/mir/machine.h"
#include "engine/formats/mir/reader.h"

#include <ctype.h>
#include <string.h>

#define DUMP_OPENING "# Machine code for function "
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz-"

const char *after_slot_index(const char *line) {
    line += strspn(line, " \t");
    size_t digits = strspn(line, "0123456789");
    bool indexed = digits && line[digits] == 'B' && strchr(" \t\n", line[digits + 1]);
    return indexed ? line + digits + 1 + strspn(line + digits + 1, " \t") : line;
}

bool is_elision(const char *line) {
    line = after_slot_index(line);
    line += strspn(line, "[<( ");
    return string_starts_with(line, "...") || string_starts_with(line, "…") ||
           string_starts_with(line, "⋮") ||
           (string_starts_with(line, "snip") && strchr("]>)\n", line[strlen("snip")]));
}

static bool is_label(const char *code) {
    return string_starts_with(code, "bb.") && isdigit((unsigned char)code[3]) &&
           (*after_name(code) == ':' || code[strcspn(code, "\n") - 1] == ':' ||
            string_starts_with(after_name(code), " (") ||
            string_starts_with(after_name(code), " :"));
}

static const char *after_flags(const char *at) {
    for (size_t length; (length = strspn(at, LOWER_CASE)) && at[length] == ' ';)
        at += length + strspn(at + length, " ");
    return at;
}

// Whether what follows an opcode is its end or an operand, and not more words.
static bool starts_operands(const char *at) {
    if (!strchr(" \t\n;", *at))
        return false;
    at += strspn(at, " \t");
    size_t number = strspn(at, "-0123456789"), word = strspn(at, LOWER_CASE);
    if (number)
        return strchr(",\n;/:", at[number + strspn(at + number, " ")]);
    return word ? words_contain_bytes(
                      "implicit implicit-def def killed undef dead renamable internal "
                      "early-clobber debug-use debug-location target-flags",
                      at, word)
                : strchr("$%@&!<{;\n", *at) != NULL;
}

// Past the '=', if the line begins with registers that it defines.
static const char *after_results(const char *code) {
    const char *first = after_flags(code), *equals = first + strcspn(first, "=;\n");
    bool defines = (*first == '%' || *first == '$') && *equals == '=';
    return defines ? equals + 1 + strspn(equals + 1, " \t") : NULL;
}

// An opcode has capitals, unlike one of LLVM IR, and more of them than a word of a sentence.
static bool is_instruction(const char *code) {
    const char *results = after_results(code);
    const char *opcode =
        results || string_starts_with(code, "frame-") || string_starts_with(code, "nofpexcept ")
            ? after_flags(results ? results : code)
            : code;
    const char *end = opcode;
    size_t capitals = 0;
    for (; isalnum((unsigned char)*end) || *end == '_'; end++)
        capitals += isupper((unsigned char)*end) != 0;
    if (!capitals || isdigit((unsigned char)*opcode))
        return false;
    if (results && *after_flags(code) == '%')
        return true;
    if (string_starts_with(opcode, "CFI_INSTRUCTION "))
        return true;
    return (capitals > 1 || (end == opcode + 1 && string_starts_with(end, " %bb.")) ||
            (results && end > opcode + 1)) &&
           starts_operands(end);
}

bool is_machine_code(const char *line) {
    const char *code = after_slot_index(line);
    return is_label(code) || (is_instruction(code) && strchr("$%", code[strcspn(code, "$%\n")]) &&
                              code[strcspn(code, "$%\n")]);
}

typedef struct FragmentFinder {
    Module *module;
    Fragment *open;     // the one that the last line of code was in, unless something has ended it
    NameTable labels;   // its blocks' numbers
    NameTable names;    // of all so far
    Span name;          // for the next, if a heading gave one
    bool in_dump;       // likewise
    size_t indentation; // of the last line of code
    bool after_code;    // the line above is one
} FragmentFinder;

static void end_fragment(FragmentFinder *finder) {
    finder->open = NULL;
    names_free(&finder->labels);
}

static void begin_fragment(FragmentFinder *finder, const char *start, uint32_t line) {
    Module *module = finder->module;
    end_fragment(finder);
    Text name = {0};
    text_add_bytes(&name, finder->name.start, span_length(finder->name));
    text_add(&name, name.length ? "" : "fragment");
    if (names_find(&finder->names, name.bytes, name.length) != NAME_ABSENT)
        text_format(&name, "@%u", line);
    finder->open = ARENA_NEW(&module->arena, Fragment, 1);
    *finder->open = (Fragment){{.yaml.text = {start, start}, .line = line}, finder->in_dump};
    ModuleFunction function = {text_keep(&name, &module->arena), line, .source = finder->open};
    names_set(&finder->names, function.name, strlen(function.name), 0);
    vector_push(&module->functions, function);
    finder->name = (Span){0};
    finder->in_dump = false;
}

// What could be prose elsewhere is code here. A mistyped instruction must be reported, not skipped.
static bool continues_code(const FragmentFinder *finder, Span line, const char *code) {
    size_t indentation = (size_t)(code - line.start);
    return finder->open &&
           (*code == '}' || after_results(code) || (is_instruction(code) && indentation) ||
            (finder->after_code &&
             (is_instruction(code) || (indentation && indentation >= finder->indentation))));
}

static bool is_boundary(const char *code) {
    return *code == '#' || string_starts_with(code, "---") || string_starts_with(code, "body:");
}

static bool is_dump_syntax(Span line, const char *code) {
    return code > line.start + strspn(line.start, " \t") || span_find(line, "<regmask") ||
           span_find(line, "$0:[") || span_find(line, "[attdialect]");
}

static void add_code(FragmentFinder *finder, Span line, const char *code, uint32_t number) {
    bool labels = is_label(code);
    Span digits = labels ? digits_at(code + strlen("bb.")) : line;
    if (!finder->open ||
        (labels && names_find(&finder->labels, digits.start, span_length(digits)) != NAME_ABSENT))
        begin_fragment(finder, line.start, number);
    if (labels)
        names_set(&finder->labels, digits.start, span_length(digits), 0);
    finder->open->document.yaml.text.end = line.end;
    finder->open->from_dump |= is_dump_syntax(line, code);
    finder->module->functions.items[finder->module->functions.count - 1].size += !labels;
    finder->indentation = (size_t)(code - line.start);
}

static void note_line(FragmentFinder *finder, Span line, uint32_t number) {
    const char *code = after_slot_index(line.start);
    bool is_code = false;
    if (string_starts_with(code, DUMP_OPENING) || string_starts_with(code, "name:")) {
        end_fragment(finder);
        finder->in_dump = *code == '#';
        code += finder->in_dump ? strlen(DUMP_OPENING) : strlen("name:");
        code += strspn(code, " '\"");
        finder->name = (Span){code, code + strcspn(code, ":'\" \n")};
    } else if (code == line.end || *code == ';' || is_elision(code) ||
               (*code == '#' && !string_starts_with(code, "# End machine code"))) {
        if (finder->open && string_starts_with(code, "; predecessors:"))
            finder->open->document.yaml.text.end = line.end;
    } else if (is_machine_code(code) || string_starts_with(code, "successors:") ||
               (string_starts_with(code, "liveins:") && span_find(line, "$")) ||
               (!is_boundary(code) && continues_code(finder, line, code))) {
        add_code(finder, line, code, number);
        is_code = true;
    } else {
        end_fragment(finder);
    }
    finder->after_code = is_code || (finder->after_code && *code == ';');
}

bool fragment_open(Module *module, const char *path, const Progress *progress, Error *error) {
    (void)path;
    (void)progress;
    FragmentFinder finder = {.module = module};
    uint32_t number = 1;
    Span text = span_of(text_string(&module->text));
    each_line (line, text)
        note_line(&finder, line, number++);
    names_free(&finder.labels);
    names_free(&finder.names);
    if (!module->functions.count)
        return fail_at(error, (Location){module->file, 1, 1},
                       "this holds no block or instruction of machine code");
    module->source = ARENA_NEW(&module->arena, Span, 1);
    module->read_function = fragment_read_function;
    return mir_choose_machine(module, (Span){0}, error);
}
