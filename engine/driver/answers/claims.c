#include "engine/driver/answers/claims.h"

#include "engine/formats/textbook/pasted.h"
#include "engine/formats/textbook/scanner.h"

#define FUNCTION_LINE "# function "

static void add_word(Scanner *scanner, WrittenClaim *claim, const char *what) {
    program_add_term(scanner->program, &claim->terms, scanner_expect_word(scanner, what));
}

static bool accept_colon(Scanner *scanner) {
    return scanner_accept(scanner, ":") || scanner_accept(scanner, "->") ||
           scanner_accept(scanner, "→");
}

// Whether the claim ends here: at the end of the line, or at a comma before that or another claim.
static bool at_claim_end(const Scanner *scanner) {
    Scanner ahead = *scanner;
    bool comma = scanner_accept(&ahead, ",");
    if (scanner_at_statement_end(&ahead))
        return true;
    size_t length = scanner_word_length(&ahead, ahead.at);
    scanner_advance(&ahead, length);
    return comma && length && !scanner_at_statement_end(&ahead) &&
           (strchr("=([", *ahead.at) || accept_colon(&ahead));
}

// set = "∅" | "-" | "{" {NAME [","]} "}" | {NAME [","]}
static void parse_set(Scanner *scanner, WrittenClaim *claim) {
    if (scanner_accept(scanner, "∅") || scanner_accept(scanner, "-"))
        return;
    bool braced = scanner_accept(scanner, "{");
    while (!at_claim_end(scanner) && *scanner_peek(scanner) != '}') {
        add_word(scanner, claim, "a name");
        if (!at_claim_end(scanner))
            scanner_accept(scanner, ",");
    }
    if (braced)
        scanner_expect(scanner, "}");
}

// sets = ("in" | "out") ("(" NAME ")" | "[" NAME "]") "=" set
static bool accept_sets(Scanner *scanner, WrittenClaim *claim) {
    Scanner ahead = *scanner;
    bool in = scanner_accept_keyword(&ahead, "in");
    if ((!in && !scanner_accept_keyword(&ahead, "out")) || scanner_at_statement_end(&ahead) ||
        !strchr("([", *ahead.at))
        return false;
    const char *closing = *ahead.at == '(' ? ")" : "]";
    scanner_advance(&ahead, 1);
    *scanner = ahead;
    *claim =
        (WrittenClaim){in ? CLAIM_IN : CLAIM_OUT,
                       .subject = scanner_expect_word(scanner, "a label or a statement's number")};
    scanner_expect(scanner, closing);
    scanner_expect(scanner, "=");
    parse_set(scanner, claim);
    return true;
}

static bool accept_dash(Scanner *scanner) {
    return scanner_accept(scanner, "--") || scanner_accept(scanner, "-");
}

// claim = sets | NAME "=" [place {"," place}] | NAME (":" | "->") set | chain {"," chain}
// chain = NAME ("-" | "--") NAME {("-" | "--") NAME}
static void parse_claim(Scanner *scanner, WrittenClaims *claims) {
    WrittenClaim claim;
    Arena *arena = &scanner->program->module->arena;
    if (accept_sets(scanner, &claim)) {
        vector_push_in(arena, claims, claim);
        return;
    }
    claim = (WrittenClaim){CLAIM_EDGE, .subject = scanner_expect_word(scanner, "a name")};
    if (accept_colon(scanner)) {
        claim.may_be_place = true;
        parse_set(scanner, &claim);
    } else if (scanner_accept(scanner, "=")) {
        claim.kind = CLAIM_PLACE;
        if (*claim.subject.text == '$')
            scanner_fail(scanner, claim.subject.location, "the name comes first, as in 'a = $r1'");
        while (!at_claim_end(scanner) && (!claim.terms.count || scanner_accept(scanner, ",")))
            add_word(scanner, &claim, "a register, or 'spill'");
    } else if (!accept_dash(scanner)) {
        scanner_fail_expecting(scanner, "'=' and a place, or '-' and a neighbour");
    } else {
        for (add_word(scanner, &claim, "a name"); !at_claim_end(scanner);
             add_word(scanner, &claim, "a name")) {
            vector_push_in(arena, claims, claim);
            Term next = scanner_accept(scanner, ",") ? scanner_expect_word(scanner, "a name")
                                                     : claim.terms.items[0];
            claim = (WrittenClaim){CLAIM_EDGE, .subject = next};
            if (!accept_dash(scanner))
                scanner_fail_expecting(scanner, "'-' and a neighbour");
        }
    }
    vector_push_in(arena, claims, claim);
}

static WrittenClaims *claims_of(Module *module, NameTable *names, const char *name, size_t length) {
    name = arena_string(&module->arena, name, length);
    uint32_t index = names_intern(names, name, module->functions.count);
    if (index == module->functions.count)
        vector_push(&module->functions,
                    (ModuleFunction){name, .source = ARENA_NEW(&module->arena, WrittenClaims, 1)});
    return module->functions.items[index].source;
}

// It goes on past a bad line, since the count of those tells a slip from a file of code.
bool claims_read(Module *module, bool *likely, Error *error) {
    respell_pasted(&module->text, false);
    Scanner scanner = scanner_start(program_new(module, &tac_dialect), "_.'$%", false, error);
    OWNED NameTable names = {0};
    WrittenClaims *claims = NULL;
    uint32_t good = 0, bad = 0;
    Error later;
    while (*scanner.at) {
        if (string_starts_with(scanner.at + strspn(scanner.at, " "), FUNCTION_LINE)) {
            const char *name = scanner.at + strspn(scanner.at, " ") + strlen(FUNCTION_LINE);
            size_t length = strcspn(name, " \t\n");
            if (name[length + strspn(name + length, " \t")] == '\n')
                claims = claims_of(module, &names, name, length);
        }
        if (!scanner_at_statement_end(&scanner)) {
            claims = claims ? claims : claims_of(module, &names, "", 0);
            do
                parse_claim(&scanner, claims);
            while (scanner_accept(&scanner, ",") && !scanner_at_statement_end(&scanner));
            if (!scanner_at_statement_end(&scanner))
                scanner_fail_expecting(&scanner, "the end of the line");
            // A label alone would do as a node with no neighbours.
            good += !scanner.failed &&
                    (vector_last(claims).kind != CLAIM_EDGE || vector_last(claims).terms.count);
        }
        if (scanner.failed) {
            bad++;
            scanner.failed = false;
            scanner.error = &later;
            scanner_advance(&scanner, strcspn(scanner.at, "\n"));
        }
        scanner_advance(&scanner, *scanner.at != '\0');
    }
    *likely = good > bad;
    return !bad;
}

// In a .tex file the blocks stand in comments.
bool keep_answer_blocks(Text *text) {
    Text kept = {0};
    bool found = false, inside = false;
    size_t margin = 0;
    for (const char *at = text_string(text); *at; at += *at == '\n') {
        const char *end = at + strcspn(at, "\n"), *first = at + strspn(at, "% \t");
        size_t fence = strspn(first, "`");
        if (fence >= strlen("```")) {
            inside = !inside && string_starts_with(first + fence, ANSWER_BLOCK);
            margin = *at == '%';
            found |= inside;
        } else if (inside && at < end) {
            text_add_bytes(&kept, at + margin, (size_t)(end - at) - margin);
        }
        text_add_character(&kept, '\n');
        at = end;
    }
    text_free(found ? text : &kept);
    *text = found ? kept : *text;
    return found;
}
