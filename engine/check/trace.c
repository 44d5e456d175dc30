// How a read came to get the wrong value. From the read, the search goes back through the writes of
// each region, following copies, to the one that put something else there. Where paths meet it
// takes those that do not bring the value, the shortest first.
#include "engine/check/proof.h"
#include "engine/target/teaching.h"

// A point from which the search has yet to go back: `place` does not hold `wanted` there.
typedef struct Lead {
    const PairedRegion *region;
    Cell name, place; // at the top of the region that it leads to
    uint32_t next;    // the lead that it came from, nearer to the read
    uint32_t first_move, end_move;
} Lead;

typedef enum Ending {
    ENDING_TOP,         // nothing in the region decides it
    ENDING_OVERWRITTEN, // the culprit put something else there
    ENDING_NOT_PUT,     // the value was computed elsewhere, and never brought there
    ENDING_UNKNOWN,
} Ending;

// A copy that the search went through, with what it replaced and what was wanted instead.
typedef struct PassedCopy {
    const CodeAction *action;
    Token replaced, wanted;
} PassedCopy;

typedef struct Tracer {
    Proof *proof;
    VECTOR(Lead) leads;
    VECTOR(PassedCopy) moves;
    PassedCopy blamed; // the search ends there, if it has an action
    NameTable seen;
    Arena arena;
    int64_t patience;
    VECTOR(const Instruction *) mistaken;
    const PairedRegion *loaded; // the region whose whole history the proof has
    // Where the search stands.
    Cell place;
    Token wanted;
    const PastWrite *last; // the write that ends it
} Tracer;

static bool is_place(const Proof *proof, const PastWrite *past) {
    CellKind kind = cell_kind(&proof->storage, past->write.cell);
    return kind == CELL_PLACE || kind == CELL_SLOT;
}

// An instruction first forgets a cell and then writes it, so the first of its writes has what was
// there.
static Token held_before(const PastWrites *history, const PastWrite *past) {
    Token old = past->old;
    for (const PastWrite *at = past; at >= history->items && at->writer == past->writer; at--) {
        old = at->write.cell == past->write.cell ? at->old : old;
        if (at == history->items)
            break;
    }
    return old;
}

static Ending go_back(Tracer *tracer, uint32_t moment) {
    Proof *proof = tracer->proof;
    const State *state = &proof->state;
    const PastWrites *history = &proof->history;
    const PastWrite *made = NULL;
    const CodeAction *passed = NULL;
    bool is_fresh = tracer->wanted >= proof->storage.owners.count;
    tracer->patience -= moment;
    while (moment--) {
        const PastWrite *past = &history->items[moment];
        if (!is_place(proof, past) || (past->writer == passed && passed))
            continue;
        if (made && past->writer != made->writer && is_fresh)
            break;
        Cell source = past->write.source;
        bool computes = !source || cell_kind(&proof->storage, source) == CELL_CONSTANT;
        if (past->write.cell != tracer->place) {
            made = computes && past->write.token == tracer->wanted ? past : made;
            continue;
        }
        tracer->last = past;
        Token replaced = held_before(history, past);
        if (computes || state_gives(state, replaced, tracer->wanted) ||
            (past->writer && past->writer == tracer->blamed.action &&
             tracer->wanted == tracer->blamed.wanted))
            return ENDING_OVERWRITTEN;
        passed = past->writer;
        vector_push(&tracer->moves, (PassedCopy){passed, replaced, tracer->wanted});
        tracer->place = source;
    }
    // Anything that makes the same constant would pass for the def whose store is missing.
    bool is_constant = !is_fresh && cell_kind(&proof->storage, tracer->wanted) == CELL_CONSTANT;
    tracer->last =
        is_constant && cell_kind(&proof->storage, tracer->place) == CELL_SLOT ? NULL : made;
    return !is_fresh && cell_kind(&proof->storage, tracer->wanted) == CELL_NAME ? ENDING_TOP
                                                                                : ENDING_NOT_PUT;
}

static void replay(Tracer *tracer, const PairedRegion *region, const PairedRegion *stop_edge) {
    Proof *proof = tracer->proof;
    if (tracer->loaded == region && !stop_edge)
        return;
    uint64_t effort = proof->state.effort;
    proof->stop_edge = stop_edge;
    run_region(proof, region);
    tracer->loaded = stop_edge ? NULL : region;
    tracer->patience -= (int64_t)(proof->state.effort - effort) + 16 * proof->history.count;
}

static void add_leads(Tracer *tracer, uint32_t next) {
    const PairedRegion *region = tracer->leads.items[next].region;
    vector_each (PairedRegion *, from, &region->predecessors) {
        uint32_t key[] = {(*from)->number, region->number, tracer->wanted, tracer->place};
        if (names_find(&tracer->seen, (const char *)key, sizeof key) != NAME_ABSENT)
            continue;
        names_set(&tracer->seen, arena_copy(&tracer->arena, key, sizeof key), sizeof key, 0);
        vector_push(&tracer->leads, (Lead){*from, tracer->wanted, tracer->place, next, 0, 0});
    }
}

// Leaves `*end` at the lead on which the search ends.
static Ending search(Tracer *tracer, const Misread *misread, uint32_t *end) {
    Proof *proof = tracer->proof;
    vector_push(&tracer->leads, (Lead){.region = misread->region});
    for (*end = 0; *end < tracer->leads.count && tracer->patience > 0; ++*end) {
        Lead lead = tracer->leads.items[*end];
        if (!proof->known[lead.region->number].reached)
            continue;
        replay(tracer, lead.region, *end ? tracer->leads.items[lead.next].region : NULL);
        if (*end && state_holds(&proof->state, lead.name, lead.place))
            continue;
        tracer->place = *end ? lead.place : misread->place;
        tracer->wanted = *end ? state_token(&proof->state, lead.name) : misread->wanted;
        tracer->leads.items[*end].first_move = tracer->moves.count;
        Ending ending = go_back(tracer, *end ? proof->history.count : misread->moment);
        tracer->leads.items[*end].end_move = tracer->moves.count;
        if (ending != ENDING_TOP)
            return ending;
        if (!lead.region->number && !state_gives(&proof->state, tracer->place, tracer->wanted) &&
            !lead.region->predecessors.count) {
            tracer->last = NULL;
            return ENDING_NOT_PUT;
        }
        add_leads(tracer, *end);
    }
    return ENDING_UNKNOWN;
}

static void forget_search(Tracer *tracer) {
    tracer->leads.count = tracer->moves.count = 0;
    names_free(&tracer->seen);
    arena_free(&tracer->arena);
}

// Whether the copy replaced the wanted value, on the path that the search took. `earlier` are the
// leads of that path before the copy's region, the nearest last.
static bool replaced_on_path(Tracer *scout, const Lead *leads, const Numbers *earlier,
                             const PassedCopy *copy) {
    const Storage *storage = &scout->proof->storage;
    const State *state = &scout->proof->state;
    Token place = copy->replaced, name = copy->wanted;
    for (uint32_t index = earlier->count; index-- && scout->patience > 0;) {
        if (MAXIMUM(place, name) >= storage->owners.count || MINIMUM(place, name) <= ANY_VALUE)
            return false;
        const Lead *lead = &leads[earlier->items[index]];
        replay(scout, lead->region, leads[lead->next].region);
        if (state_holds(state, name, place))
            return !state_undefined(state, state_token(state, name));
        place = state_token(state, place);
        name = state_token(state, name);
    }
    return false;
}

// The proof knows only what holds on every path, and in a loop the fault itself spoils that. So a
// search may go past the copy that destroyed the value. It is then made again, to end there.
static Ending search_nearest(Tracer *tracer, Tracer *scout, const Misread *misread, uint32_t *end) {
    tracer->blamed = (PassedCopy){0};
    Ending ending = search(tracer, misread, end);
    if (ending == ENDING_UNKNOWN)
        return ending;
    int64_t patience = scout->patience;
    OWNED Numbers earlier = {0};
    for (uint32_t at = *end;; at = tracer->leads.items[at].next) {
        const Lead *lead = &tracer->leads.items[at];
        for (uint32_t move = lead->end_move; move-- > lead->first_move;)
            if (replaced_on_path(scout, tracer->leads.items, &earlier, &tracer->moves.items[move]))
                tracer->blamed = tracer->moves.items[move];
        if (!at)
            break;
        vector_push(&earlier, at);
    }
    if (scout->patience == patience)
        return ending;
    // The scout has run other regions, so the history is no longer this search's.
    tracer->loaded = NULL;
    tracer->last = NULL;
    forget_search(tracer);
    return search(tracer, misread, end);
}

// The earlier version's name for a value, or 0. One that was given it comes before one that had it.
static Register name_of(const Proof *proof, Token token, Register other_than) {
    const CellOwner *owners = proof->storage.owners.items;
    if (token <= ANY_VALUE)
        return 0;
    vector_each (const PastWrite, past, &proof->history) {
        const CellOwner *owner = &owners[past->write.cell];
        if (past->write.token == token && owner->kind == CELL_NAME && !owner->hidden &&
            (token != ZERO || !owner->position) && owner->number != other_than)
            return owner->number;
    }
    vector_each (const Fact, fact, &proof->state.facts)
        if (fact->place == token && token != ZERO && owners[fact->name].number != other_than)
            return owners[fact->name].number;
    return 0;
}

static void note_way(Tracer *tracer, uint32_t end, const CodeAction *start, Finding *finding) {
    Arena *arena = &tracer->proof->judgement.arena;
    const Lead *leads = tracer->leads.items;
    Function *after = version_of(tracer->proof, SIDE_AFTER);
    for (uint32_t at = end;; at = leads[at].next) {
        for (uint32_t move = leads[at].end_move; move-- > leads[at].first_move;)
            if (tracer->moves.items[move].action)
                vector_push_in(arena, &finding->moves,
                               after->entries.items[tracer->moves.items[move].action->code.id]);
        vector_each (const Block *, block, &leads[at].region->sides[SIDE_AFTER].blocks) {
            start = start && *block == start->code.block ? NULL : start;
            if (!start)
                vector_push_in(arena, &finding->path, after->blocks.items[(*block)->id]);
            if (!at && *block == finding->at->block)
                break;
        }
        start = NULL;
        if (!at)
            return;
    }
}

// The reader adds these for the variables that textbook code starts with, so no line has them.
static bool is_added_start(const Function *function, const Instruction *instruction,
                           uint32_t operation) {
    return function->signature && instruction->line == function->line &&
           teaching_operation(function->target, instruction->opcode) == operation;
}

static void describe_culprit(Tracer *tracer, Finding *finding, const char *place, Text *text) {
    Proof *proof = tracer->proof;
    const CodeAction *culprit = tracer->last->writer;
    Token token = tracer->last->write.token;
    finding->culprit = culprit->source;
    finding->found = name_of(proof, token, 0);
    const char *who = mention(proof, culprit->source);
    Function *before = version_of(proof, SIDE_BEFORE);
    if (token == NO_VALUE && instruction_mask(before, &culprit->code))
        describe(text, before, "the call{} destroyed {}", on_line(proof, culprit->source), place);
    else if (is_added_start(version_of(proof, SIDE_AFTER), culprit->source, DO_UNDEFINED))
        text_add(text, "nothing has given that a value");
    else if (finding->found &&
             is_added_start(version_of(proof, SIDE_AFTER), culprit->source, DO_PARAMETER))
        describe(text, before, "that is `{r}` as it came in", finding->found);
    else if (finding->found && finding->found == finding->wanted)
        describe(text, before, "{} overwrote {} with another value of `{r}`", who, place,
                 finding->found);
    else if (finding->found)
        describe(text, before, "{} overwrote {} with `{r}`", who, place, finding->found);
    else
        describe(text, before, "{} overwrote {}", who, place);
}

static bool is_unwritten_slot(const Proof *proof, Cell cell) {
    const CodeListing *after = &proof->listings.sides[SIDE_AFTER];
    if (cell_kind(&proof->storage, cell) != CELL_SLOT)
        return false;
    vector_each (const CodeAction, action, &after->actions)
        each_operand (operand, &action->code)
            if (operand->kind == OPERAND_STACK && operand != action->from &&
                operand->number == proof->storage.owners.items[cell].number &&
                (operand == action->to || !has_flag(after->function, &action->code, OPCODE_LOADS) ||
                 has_flag(after->function, &action->code, OPCODE_STORES)))
                return false;
    return true;
}

static void describe_ending(Tracer *tracer, Ending ending, const Misread *misread, Finding *finding,
                            Text *text) {
    Proof *proof = tracer->proof;
    bool upper = misread->partly && proof->storage.owners.items[tracer->place].position;
    const char *place = upper ? "its upper part" : "it";
    if (finding->moves.count) {
        text_format(text, "%s copied that from ", mention(proof, finding->moves.items[0]));
        print_cell(text, &proof->storage, tracer->place, misread->width);
        text_add(text, ", and ");
    }
    if (ending == ENDING_OVERWRITTEN && tracer->last->writer) {
        describe_culprit(tracer, finding, place, text);
    } else if (is_unwritten_slot(proof, tracer->place)) {
        text_add(text, "nothing writes ");
        print_cell(text, &proof->storage, tracer->place, misread->width);
        finding->path.count = 0;
    } else if (ending == ENDING_NOT_PUT && tracer->last && tracer->last->writer) {
        text_format(text, "%s put the value in ", mention(proof, tracer->last->writer->source));
        print_cell(text, &proof->storage, tracer->last->write.cell, misread->width);
        text_add(text, " instead");
    } else {
        text_format(text, "nothing has put %s there",
                    upper ? "the upper part of the value" : "the value");
    }
}

// Where the later version repeats work, what seems another value may be a repeat that was mistaken.
static bool may_be_mistaken(const Tracer *tracer, const PairedRegion *region) {
    const CodeAction *culprit = tracer->last ? tracer->last->writer : NULL;
    return culprit && culprit->kind == ACTION_WORK && !culprit->effect && !culprit->loads &&
           tracer->last->write.token != NO_VALUE &&
           region->sides[SIDE_AFTER].work > region->sides[SIDE_BEFORE].work;
}

static void trace(Tracer *tracer, Tracer *scout, const Misread *misread) {
    Proof *proof = tracer->proof;
    Finding *finding = &proof->judgement.findings.items[misread->finding];
    Text text = {0};
    text_format(&text, "%s, but ", finding->sentence);
    uint32_t end;
    Ending ending = misread->place ? search_nearest(tracer, scout, misread, &end) : ENDING_UNKNOWN;
    if (ending != ENDING_UNKNOWN) {
        note_way(tracer, end, tracer->last ? tracer->last->writer : NULL, finding);
        describe_ending(tracer, ending, misread, finding, &text);
    } else {
        text_add(&text, misread->operand->flags & IS_UNDEF ? "the read is marked undef"
                        : !misread->place                  ? "it is too narrow"
                                          : "the value is not there on every path");
    }
    finding->sentence = text_keep(&text, &proof->judgement.arena);
    if (ending == ENDING_OVERWRITTEN && may_be_mistaken(tracer, tracer->leads.items[end].region))
        vector_push(&tracer->mistaken, finding->culprit);
    forget_search(tracer);
}

void trace_misreads(Proof *proof) {
    // Enough for every error of a small function, and for the first few of a huge one.
    enum { LEAST_PATIENCE = 50000000 };
    Tracer tracer = {.proof = proof, .patience = LEAST_PATIENCE + 4 * (int64_t)proof->state.effort};
    Tracer scout = {.proof = proof, .patience = LEAST_PATIENCE / 10};
    proof->phase = PHASE_TRACING;
    vector_each (const Misread, misread, &proof->misreads)
        trace(&tracer, &scout, misread);
    bool regrouped = !proof->doubtful && may_be_regrouped(proof);
    proof->phase = PHASE_REPORTING;
    if (regrouped)
        report(proof, FINDING_UNPAIRED,
               proof->judgement.findings.items[proof->misreads.items->finding].at, NULL,
               "the same values are combined in another order, which may give the same result");
    vector_each (const Instruction *, culprit, &tracer.mistaken)
        report(proof, FINDING_UNPAIRED, *culprit, NULL,
               "{} is in a block that repeats some work, so it may compute another value than it "
               "seems to",
               mention(proof, *culprit));
    vector_free(&tracer.mistaken, &tracer.leads, &tracer.moves);
}
