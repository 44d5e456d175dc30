// Marking live-in and live-out sets, which go by blocks or by statements.
#include "engine/driver/answers/marker.h"

#include <ctype.h>

// A block or a statement. A statement is all the instructions of one line.
typedef struct SetSite {
    const char *name;
    const Instruction *first, *last; // a label, if the block is empty
    bool required, claimed;
} SetSite;

typedef struct SetSites {
    VECTOR(SetSite) list;
    NameTable indexes;
} SetSites;

// What passwalk puts at the top for the names that are live into the function.
static bool is_entry_def(const Function *function, const Instruction *instruction) {
    uint32_t operation = teaching_operation(function->target, instruction->opcode);
    return (operation == DO_PARAMETER || operation == DO_UNDEFINED) &&
           instruction->line == function->line && instruction->block == function->first->block;
}

// Of two with one name, the later counts.
static void add_site(SetSites *sites, SetSite site) {
    names_set(&sites->indexes, site.name, strlen(site.name), sites->list.count);
    vector_push(&sites->list, site);
}

static SetSite *find_site(const SetSites *sites, const char *name) {
    uint32_t index = names_find(&sites->indexes, name, strlen(name));
    return index < sites->list.count ? &sites->list.items[index] : NULL;
}

static void list_blocks(const Function *function, SetSites *sites) {
    each_block (block, function) {
        const Instruction *first = block->label->next, *last = block->end->previous;
        while (first != block->end && is_entry_def(function, first))
            first = first->next;
        SetSite site = {block->name, first == block->end ? NULL : first, last,
                        .required = block->label->line != 0};
        add_site(sites, site);
    }
}

// Where the code does not number them, they count from 1.
static void list_statements(const Marker *marker, SetSites *sites) {
    const Routine *routine = marker->routine;
    const Terms *numbers = &routine->numbers;
    uint32_t closing = routine->live_out.count ? routine->live_out.items[0].location.line : 0;
    uint32_t line = 0, count = 0;
    SetSite *open = NULL;
    vector_each (SetSite, block, &sites->list)
        block->required = false;
    each_entry (entry, marker->function) {
        if (entry->opcode == OP_NONE || !entry->line || entry->line < line ||
            is_entry_def(marker->function, entry) || entry->line == closing)
            continue;
        if (entry->line == line) {
            if (open)
                open->last = entry;
            continue;
        }
        line = entry->line;
        uint32_t earlier = count;
        while (count < numbers->count && numbers->items[count].location.line <= line)
            count++;
        open = NULL;
        if (numbers->count && count == earlier)
            continue;
        const char *name = numbers->count ? numbers->items[count - 1].text
                                          : arena_format(&marker->function->arena, "%u", ++count);
        add_site(sites, (SetSite){name, entry, entry, .required = true});
        open = &vector_last(&sites->list);
    }
}

// A number may name a block too. It is a statement's if any number in the answer is no block's.
static void list_sites(const Marker *marker, SetSites *sites) {
    list_blocks(marker->function, sites);
    bool by_statement = false;
    vector_each (const WrittenClaim, claim, marker->claims)
        by_statement |= (claim->kind == CLAIM_IN || claim->kind == CLAIM_OUT) &&
                        isdigit((unsigned char)*claim->subject.text) &&
                        !find_site(sites, claim->subject.text);
    if (by_statement)
        list_statements(marker, sites);
}

// Adds what is live before the instruction, or after it.
static void add_live(Marker *marker, const Instruction *point, bool before, Bits *set) {
    live_at_end(marker, point->block);
    for (const Instruction *at = point->block->end->previous; at != point; at = at->previous)
        live_step_back(marker, at);
    if (before)
        live_step_back(marker, point);
    each_item (Register, reg, &marker->live.list)
        bits_add(set, name_index(marker->function, reg));
}

static Bits true_set(Marker *marker, const SetSite *site, ClaimKind kind) {
    Bits set = {0};
    if (kind == CLAIM_IN && site->first) {
        add_live(marker, site->first, true, &set);
        return set;
    }
    // `if c goto A else goto B` is left from two blocks.
    for (const Instruction *at = site->first; at && at != site->last; at = at->next)
        if (at->opcode != OP_NONE && at->next->opcode == OP_NONE)
            add_live(marker, at, false, &set);
    add_live(marker, site->last, false, &set);
    return set;
}

static void mark_set(Marker *marker, const WrittenClaim *claim, const SetSite *site) {
    const char *side = claim->kind == CLAIM_IN ? "in" : "out";
    const Instruction *at = claim->kind == CLAIM_IN && site->first ? site->first : site->last;
    uint32_t line = claim->subject.location.line;
    OWNED Bits live = true_set(marker, site, claim->kind), listed = {0};
    vector_each (const Term, term, &claim->terms) {
        Register reg = register_claimed(marker, term);
        bits_add(&listed, name_index(marker->function, reg));
        if (reg && !bits_has(&live, name_index(marker->function, reg)))
            mark_error(marker, at, reg, 0,
                       "line {} of the answer has `{r}` in {}({}), but no path from there reads "
                       "it before writing it",
                       line, reg, side, site->name);
    }
    bits_subtract(&live, &listed);
    uint32_t physicals = marker->function->target->registers.count;
    bits_each (index, &live) {
        Register reg = index < physicals ? index : (index - physicals) | VIRTUAL_BIT;
        mark_error(marker, at, reg, 0,
                   "line {} of the answer lacks `{r}` in {}({}): a path from there reads it "
                   "before writing it",
                   line, reg, side, site->name);
    }
}

void mark_live_sets(Marker *marker, ClaimKind kind) {
    const char *side = kind == CLAIM_IN ? "in" : "out";
    if (!marker->routine) {
        mark_error(marker, NULL, 0, 0, "the answer has {} sets, but the problem has no code", side);
        return;
    }
    SetSites sites = {0};
    list_sites(marker, &sites);
    vector_each (const WrittenClaim, claim, marker->claims) {
        if (claim->kind != kind || !keep_marking(marker, 0))
            continue;
        SetSite *site = find_site(&sites, claim->subject.text);
        if (site) {
            site->claimed = true;
            mark_set(marker, claim, site);
        } else {
            mark_error(marker, NULL, 0, 0,
                       "line {} of the answer has {}({}), but there is no such label or statement",
                       claim->subject.location.line, side, claim->subject.text);
        }
    }
    vector_each (const SetSite, site, &sites.list)
        if (site->required && !site->claimed && keep_marking(marker, 0))
            mark_error(marker, site->last, 0, 0, "{}({}) is missing", side, site->name);
    vector_free(&sites.list);
    names_free(&sites.indexes);
}

static void print_true_set(Text *text, Marker *marker, const Numbers *names, const SetSite *site,
                           ClaimKind kind) {
    Function *function = marker->function;
    OWNED Bits live = true_set(marker, site, kind);
    OWNED Text members = {0};
    each_item (Register, reg, names)
        if (bits_has(&live, name_index(function, reg)))
            describe(&members, function, members.length ? ", {r}" : "{r}", reg);
    text_format(text, "%s(%s) = {%s}\n", kind == CLAIM_IN ? "in" : "out", site->name,
                text_string(&members));
}

void print_true_sets(Text *text, Function *function, const Routine *routine, bool by_statement) {
    Marker marker = marker_new(function, routine);
    SetSites sites = {0};
    list_blocks(function, &sites);
    if (by_statement)
        list_statements(&marker, &sites);
    OWNED Numbers names = names_in_order(function);
    for (Register reg = 1; reg < function->target->registers.count; reg++)
        vector_push(&names, reg);
    for (ClaimKind kind = CLAIM_IN; kind <= CLAIM_OUT; kind++)
        vector_each (const SetSite, site, &sites.list)
            if (site->required)
                print_true_set(text, &marker, &names, site, kind);
    vector_free(&sites.list);
    names_free(&sites.indexes);
    marker_free(&marker);
}
