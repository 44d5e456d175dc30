#include "engine/driver/recognise.h"

#include "engine/formats/mir/fragment.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// Evidence, line by line

typedef struct Evidence {
    unsigned content;
    bool has_name, has_body, has_document;    // MIR's keys and its `---`
    bool has_banner, in_dump, dump_is_elided; // a log's
    bool has_intervals, has_entry;            // its INTERVALS section, and then the code's start
    uint32_t whole_dumps, elided_dumps;
    bool declares, is_cxx;
    uint32_t lines, statements, actions; // of .tac; an action is no label or directive
    unsigned dialects;                   // of .tac, whose instructions it has
    bool has_braces;                     // other than round a set of live names
} Evidence;

static bool first_word_among(const char *line, const char *words) {
    size_t length = 0;
    while (isalnum((unsigned char)line[length]) || line[length] == '_')
        length++;
    return words_contain_bytes(words, line, length);
}

// A test quotes what it expects of llc after a prefix, as in `# CHECK-NEXT:`.
static bool is_expectation(const char *line) {
    const char *word = line + strspn(line, "#; ");
    size_t length = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    return (*line == '#' || *line == ';') && length && word[length] == ':';
}

// Colours and a CI server's prefixes may stand round these.
static void weigh_as_log(Evidence *evidence, Span line) {
    if (is_expectation(line.start))
        return;
    evidence->has_banner |=
        span_find(line, "*** IR Dump ") || span_find(line, "*** Bad machine code");
    evidence->has_intervals |= span_find(line, "********** INTERVALS ") != 0;
    evidence->has_entry |=
        evidence->has_intervals && string_starts_with(line.start, "0B") &&
        string_starts_with(line.start + 2 + strspn(line.start + 2, " \t"), "bb.0");
    evidence->dump_is_elided |= is_elision(line.start);
    if (span_find(line, "# Machine code for function ")) {
        evidence->in_dump = true;
        evidence->dump_is_elided = false;
    } else if (evidence->in_dump && span_find(line, "# End machine code for function ")) {
        ++*(evidence->dump_is_elided ? &evidence->elided_dumps : &evidence->whole_dumps);
        evidence->in_dump = false;
    }
}

static void weigh_as_c(Evidence *evidence, Span line) {
    const char *at = line.start;
    bool includes = string_starts_with(at, "#include");
    evidence->declares |=
        includes || string_starts_with(at, "#define ") ||
        first_word_among(at, "void char short int long float double signed unsigned bool _Bool "
                             "struct union enum typedef static extern inline const auto size_t "
                             "int32_t int64_t uint8_t uint32_t uint64_t __attribute__ template "
                             "namespace class");
    evidence->is_cxx |=
        (includes && span_find(line, "<") && !span_find(line, ".")) ||
        (first_word_among(at, "template") && span_find(line, "<")) ||
        (first_word_among(at, "namespace class") && span_find(line, "{")) ||
        string_starts_with(at, "using namespace ") || string_starts_with(at, "public:") ||
        (!strchr("/*", *at) && (span_find(line, "std::") || span_find(line, "catch (")));
}

// The dialect of .tac whose instruction this is, after any number and label; or 0.
static unsigned dialect_of(Span line) {
    const char *colon = span_find(line, ":");
    const char *at = colon && colon[1] != '=' ? colon + 1 : line.start;
    at += strspn(at, " \t0123456789().");
    if (span_find(line, "=>") || span_find(line, "⇒") || span_find(line, "->") ||
        span_find(line, "→") || first_word_among(at, "output"))
        return first_word_among(at, "load loadI loadAI loadAO store storeAI storeAO add addI sub "
                                    "subI mult multI lshift rshift i2i cbr jumpI output")
                   ? HOLDS_ILOC
                   : 0;
    return first_word_among(at, "movq addq subq negq imulq xorq cmpq callq retq") ? HOLDS_X86 : 0;
}

static void weigh_as_tac(Evidence *evidence, Span line) {
    if (*line.start == '#' || string_starts_with(line.start, "//"))
        return;
    unsigned dialect = dialect_of(line);
    bool lists_live = !strncasecmp(line.start, "live", strlen("live"));
    bool acts = dialect || span_find(line, "=") || span_find(line, "<-") || span_find(line, "←") ||
                span_find(line, "goto ") || span_find(line, "GOTO ") ||
                first_word_among(line.start, "return print Return Print RETURN PRINT jmp");
    evidence->dialects |= dialect;
    evidence->has_braces |= !lists_live && (span_find(line, "{") || span_find(line, "}"));
    evidence->lines++;
    evidence->actions += acts;
    evidence->statements += acts || lists_live || *line.start == '.' || line.end[-1] == ':' ||
                            line.end[-1] == ')' ||
                            first_word_among(line.start, "LABEL param call pushq popq");
}

static void weigh_line(Evidence *evidence, Span line) {
    const char *at = line.start;
    evidence->has_name |= string_starts_with(at, "name:");
    evidence->has_body |= string_starts_with(at, "body:");
    evidence->has_document |= string_starts_with(at, "---");
    if (string_starts_with(at, "--- |"))
        evidence->content |= HOLDS_MIR;
    else if (string_starts_with(at, "define ") && span_find(line, " @") && span_find(line, "("))
        evidence->content |= HOLDS_IR;
    else if ((*at == '@' && at[strcspn(at, "={\n")] == '{') || span_find(line, " = const "))
        evidence->content |= HOLDS_BRIL;
    else if (is_machine_code(at))
        evidence->content |= HOLDS_FRAGMENT;
    weigh_as_log(evidence, line);
    weigh_as_c(evidence, line);
    weigh_as_tac(evidence, line);
}

// MIR and logs hold IR and blocks as parts of themselves, and nearly anything looks like .tac.
// Assembly that stands beside other code is only what came of that.
static unsigned settle(unsigned content) {
    if (content & (HOLDS_LOG | HOLDS_MIR))
        return content & HOLDS_LOG ? HOLDS_LOG : HOLDS_MIR;
    if (content & HOLDS_CXX)
        content &= ~(unsigned)HOLDS_C;
    unsigned dialects = HOLDS_ILOC | HOLDS_X86, others = content & ~(dialects | HOLDS_TAC);
    return others ? others : content & dialects ? content & dialects : content;
}

static unsigned recognise_piece(Span text) {
    Evidence evidence = {0};
    each_line (line, text) {
        line.start += strspn(line.start, " \t");
        if (line.start < line.end)
            weigh_line(&evidence, line);
    }
    unsigned content = evidence.content;
    bool has_braces = span_find(text, "{") && span_find(text, "}");
    if (evidence.has_name && (evidence.has_body || evidence.has_document))
        content |= HOLDS_MIR;
    if (evidence.whole_dumps > evidence.elided_dumps ||
        (evidence.has_entry && !evidence.in_dump && !evidence.dump_is_elided) ||
        (evidence.has_banner && !(content & (HOLDS_FRAGMENT | HOLDS_MIR))))
        content |= HOLDS_LOG;
    if (evidence.declares && has_braces && span_find(text, "(") && !(content & HOLDS_BRIL))
        content |= evidence.is_cxx ? HOLDS_CXX : HOLDS_C;
    if (evidence.lines && text.start[strspn(text.start, " \n")] == '{' &&
        span_find(text, "\"functions\""))
        content |= HOLDS_JSON;
    if (evidence.actions && 2 * evidence.statements > evidence.lines && !evidence.has_braces)
        content |= evidence.dialects ? evidence.dialects : HOLDS_TAC;
    return settle(content);
}

// Reports

// A run of lines that are all in one fence, all quoted, or all neither.
typedef struct ReportPiece {
    size_t start, end; // in the report's plain text
    bool wrapped;
    unsigned content;
} ReportPiece;

typedef struct Report {
    Text plain; // with no quoting, and an empty line for each fence
    VECTOR(ReportPiece) pieces;
} Report;

static const char *after_quoting(const char *line) {
    while (line[strspn(line, " ")] == '>' && strspn(line, " ") < 4) {
        line += strspn(line, " ") + 1;
        line += *line == ' ';
    }
    return line;
}

// Code copied from a web page has no-break spaces for its indentation.
static void add_plain_line(Text *text, Span line) {
    for (const char *at; (at = span_find(line, "\xC2\xA0")); line.start = at + 2) {
        text_add_bytes(text, line.start, (size_t)(at - line.start));
        text_add_character(text, ' ');
    }
    text_add_bytes(text, line.start, span_length(line));
}

static Report read_report(const char *text) {
    Report report = {0};
    bool fenced = false, was_quoted = false;
    vector_push(&report.pieces, (ReportPiece){0});
    for (const char *at = text; *at; at += *at == '\n') {
        Span line = {after_quoting(at), at + strcspn(at, "\n")};
        const char *first = line.start + strspn(line.start, " ");
        bool quoted = line.start > at || (was_quoted && first == line.end);
        bool fence = string_starts_with(first, "```") || string_starts_with(first, "~~~");
        // Two fences on one line hold just what is between them.
        const char *inner = first + strspn(first, "`"),
                   *close = fence ? span_find((Span){inner, line.end}, "```") : NULL;
        if (close)
            line = (Span){inner, close};
        else if (fence)
            fenced = !fenced;
        if (fence || (quoted != was_quoted && !fenced))
            vector_push(&report.pieces, (ReportPiece){.start = report.plain.length,
                                                      .wrapped = fenced || quoted || close});
        if (!fence || close)
            add_plain_line(&report.plain, line);
        text_add_character(&report.plain, '\n');
        report.pieces.items[report.pieces.count - 1].end = report.plain.length;
        was_quoted = quoted;
        at += strcspn(at, "\n");
    }
    const char *plain = text_string(&report.plain);
    vector_each (ReportPiece, piece, &report.pieces)
        piece->content = recognise_piece((Span){plain + piece->start, plain + piece->end});
    return report;
}

static void report_free(Report *report) {
    text_free(&report->plain);
    vector_free(&report->pieces);
}

// Source may have a fence in a comment, or a line that begins with `>`; then it is no report.
static unsigned content_of(const Report *report, bool *is_report) {
    unsigned bare = 0, wrapped = 0;
    vector_each (const ReportPiece, piece, &report->pieces)
        *(piece->wrapped ? &wrapped : &bare) |= piece->content;
    const char *plain = text_string(&report->plain);
    *is_report = wrapped && !(bare & (HOLDS_C | HOLDS_CXX | HOLDS_LOG));
    if (*is_report || report->pieces.count == 1)
        return settle(bare | wrapped);
    return recognise_piece((Span){plain, plain + report->plain.length});
}

unsigned recognise(const char *text) {
    Report report = read_report(text);
    bool is_report;
    unsigned content = content_of(&report, &is_report);
    report_free(&report);
    return content;
}

static size_t common_indentation(Span text) {
    size_t least = SIZE_MAX;
    for (const char *at = text.start; at < text.end; at += strcspn(at, "\n") + 1)
        if (at[strspn(at, " ")] != '\n')
            least = MINIMUM(least, strspn(at, " "));
    return least;
}

// In MIR and fragments, `---` keeps one piece from the next, and a command line names the target.
static void add_piece(Text *text, Span piece, bool kept, unsigned wanted) {
    bool is_mir = wanted & (HOLDS_MIR | HOLDS_FRAGMENT);
    size_t indentation = wanted & HOLDS_MIR ? common_indentation(piece) : 0;
    each_line (line, piece) {
        if (is_mir && line.start == piece.start && text->length &&
            (!kept || line.start == line.end))
            text_add(text, "--- ");
        if (kept)
            line.start += MINIMUM(indentation, span_length(line));
        else if (is_mir && span_find(line, "-mtriple"))
            text_add(text, "# ");
        else
            line.start = line.end;
        text_add_bytes(text, line.start, span_length(line));
        text_add_character(text, '\n');
    }
}

void unwrap_report(Text *text, unsigned wanted) {
    Report report = read_report(text_string(text));
    bool is_report;
    unsigned content = content_of(&report, &is_report), found = 0;
    vector_each (const ReportPiece, piece, &report.pieces)
        found |= piece->content & wanted;
    // What llc says of a dump may stand anywhere in a log.
    bool whole = wanted & HOLDS_LOG || !is_report;
    bool changes = is_report ? found : content & wanted & (HOLDS_MIR | HOLDS_FRAGMENT);
    const char *plain = text_string(&report.plain);
    if (changes)
        text_truncate(text, 0);
    vector_each (const ReportPiece, piece, &report.pieces)
        if (changes)
            add_piece(text, (Span){plain + piece->start, plain + piece->end},
                      whole || piece->content & wanted, wanted);
    report_free(&report);
}
