// What an answer means, where that depends on the problem.
#include "engine/driver/answers/marker.h"
#include "engine/formats/textbook/tac_reader.h"

#include <ctype.h>

// Written answers

// The problem's names, by their own spelling and by that in lower case.
typedef struct KnownNames {
    VECTOR(const char *) names;
    NameTable exact, folded; // to indexes; AMBIGUOUS if two names differ only in case
    Arena *arena;
} KnownNames;

enum { AMBIGUOUS = INT32_MAX };

static const char *in_lower_case(Arena *arena, const char *name) {
    char *folded = arena_string(arena, name, strlen(name));
    for (char *at = folded; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return folded;
}

static void add_spelling(KnownNames *known, const char *name) {
    uint32_t index = known->names.count;
    const char *folded = in_lower_case(known->arena, name);
    vector_push(&known->names, name);
    names_intern(&known->exact, name, index);
    if (names_intern(&known->folded, folded, index) != index)
        names_set(&known->folded, folded, strlen(folded), AMBIGUOUS);
}

static bool is_spelled(const KnownNames *known, const Term *term) {
    return names_find(&known->exact, term->text, strlen(term->text)) != NAME_ABSENT;
}

static void respell(const KnownNames *known, Term *term) {
    if (is_spelled(known, term))
        return;
    const char *folded = in_lower_case(known->arena, term->text);
    uint32_t index = names_find(&known->folded, folded, strlen(folded));
    if (index < known->names.count)
        term->text = arena_format(known->arena, "%s", known->names.items[index]);
}

static void free_known_names(KnownNames *known) {
    vector_free(&known->names);
    names_free(&known->exact);
    names_free(&known->folded);
}

static void settle_names(WrittenClaim *claim, const KnownNames *names, const KnownNames *labels) {
    respell(claim->kind == CLAIM_IN || claim->kind == CLAIM_OUT ? labels : names, &claim->subject);
    if (claim->kind == CLAIM_PLACE)
        return;
    vector_each (Term, term, &claim->terms)
        respell(names, term);
    if (claim->terms.count == 1 && !is_spelled(names, claim->terms.items) &&
        words_contain("none empty nothing", in_lower_case(names->arena, claim->terms.items->text)))
        claim->terms.count = 0;
}

static bool gives_one_place(const Marker *marker, const KnownNames *names,
                            const WrittenClaim *claim) {
    if (!claim->may_be_place || claim->terms.count != 1 || is_spelled(names, claim->terms.items))
        return false;
    const char *place = claim->terms.items->text;
    return means_memory(place) || machine_register_called(marker, place) ||
           machine_register_number(place, strlen(place)) ||
           (!place[strspn(place, "0123456789")] && !isdigit((unsigned char)*claim->subject.text));
}

static bool has_edges_to_registers(const Function *function) {
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand->kind == OPERAND_MASK || is_physical(register_in(operand)))
                return true;
    return false;
}

// Among other edges, `a: r1` is an edge too if the graph can have such. Among places alone, a blank
// `a:` is a place that is not given.
static void settle_places(WrittenClaims *claims, Function *function, const KnownNames *names) {
    Marker marker = {.function = function};
    bool places = false, edges = false;
    vector_each (const WrittenClaim, claim, claims) {
        bool place = gives_one_place(&marker, names, claim);
        places |= place;
        edges |= !place && claim->kind == CLAIM_EDGE && claim->terms.count;
    }
    if (!places || (edges && has_edges_to_registers(function)))
        return;
    vector_each (WrittenClaim, claim, claims)
        if (gives_one_place(&marker, names, claim) || (claim->may_be_place && !edges))
            claim->kind = CLAIM_PLACE;
}

void settle_claims(WrittenClaims *claims, Function *function, Arena *arena) {
    KnownNames names = {.arena = arena}, labels = {.arena = arena};
    each_virtual (reg, function)
        add_spelling(&names, virtual_of(function, reg)->name);
    each_block (block, function)
        add_spelling(&labels, block->name);
    vector_each (WrittenClaim, claim, claims)
        settle_names(claim, &names, &labels);
    settle_places(claims, function, &names);
    free_known_names(&names);
    free_known_names(&labels);
}

// Allocated code

// Whether it reads or writes a variable at a fixed distance from a name.
static bool may_reach_frame(const Statement *statement) {
    const Term *terms = statement->terms.items;
    return (statement->operation == DO_READ_CELL ||
            (statement->operation == DO_WRITE_CELL && terms[2].kind != TERM_NUMBER)) &&
           terms[0].kind == TERM_NAME && terms[1].kind == TERM_NUMBER;
}

static void note_names(NameTable *names, const Program *program, bool with_bases) {
    vector_each (const Routine, routine, &program->routines) {
        vector_each (const Term, parameter, &routine->parameters)
            names_intern(names, parameter->text, 0);
        vector_each (const Statement, statement, &routine->statements) {
            if (statement->result.kind == TERM_NAME)
                names_intern(names, statement->result.text, 0);
            vector_each (const Term, term, &statement->terms)
                if (term->kind == TERM_NAME &&
                    (with_bases || term != statement->terms.items || !may_reach_frame(statement)))
                    names_intern(names, term->text, 0);
        }
    }
}

void settle_frame_slots(Program *answer, const Program *problem) {
    OWNED NameTable used = {0};
    note_names(&used, problem, true);
    note_names(&used, answer, false);
    vector_each (const Routine, routine, &answer->routines) {
        vector_each (Statement, statement, &routine->statements) {
            Term *terms = statement->terms.items;
            if (!may_reach_frame(statement) ||
                names_find(&used, terms[0].text, strlen(terms[0].text)) != NAME_ABSENT)
                continue;
            terms[1].text = arena_format(&answer->module->arena, terms[1].number ? "%s%+lld" : "%s",
                                         terms[0].text, (long long)terms[1].number);
            statement->spelling = NULL;
            make_spill_code(answer, statement);
        }
    }
}
