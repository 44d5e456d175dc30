// A MIR body: block labels, their successor and live-in lists, and bundles.
#include "engine/formats/mir/reader.h"

#include "engine/check/verifier.h"
#include "engine/ir/edit.h"
#include "engine/ir/slots.h"

#include <string.h>

#define NO_WEIGHT UINT64_MAX

typedef struct ListedEdge {
    uint32_t from, to;
    uint64_t weight;
    const Instruction *guessed_after; // for a fall-through past an opcode that is not described
    bool absent;                      // the guess is that there is no such edge
} ListedEdge;

typedef struct Body {
    Reader *reader;
    Span rest;
    Block *block;
    VECTOR(ListedEdge) edges;
    Bits listed;    // blocks with a `successors:` line
    bool lists_all; // as llc does unless told to simplify, when it leaves out what can be inferred
    uint32_t bundle_line, instruction_count;
    Numbers edge_place; // by block id, while one block's edges are added: 1 + the edge's index
} Body;

// Blocks may be named before they appear, so their numbers are gathered first.
static bool find_labels(Reader *reader, Span body) {
    while (next_label(reader, &body)) {
        Span digits = digits_at(reader->at + 3);
        const char *number = digits.start;
        size_t length = span_length(digits);
        if (length > MOST_DIGITS)
            return syntax_error(reader, number, "this block number is too large");
        if (names_find(&reader->blocks, number, length) != NAME_ABSENT)
            return syntax_error(reader, reader->at, "there is a block bb.%.*s already", (int)length,
                                number);
        if (reader->blocks.count == MOST_INSTRUCTIONS)
            return syntax_error(reader, reader->at, "a function may have at most %d blocks",
                                MOST_INSTRUCTIONS);
        // Jump tables are read later, when a body that was copied to drop its comments is gone.
        names_set(&reader->blocks, arena_string(&reader->function->arena, number, length), length,
                  reader->blocks.count);
    }
    return true;
}

// The " (" that opens the label's attributes. Its name may hold anything, so look from the right.
static const char *attributes_start(Span label) {
    int depth = 0;
    bool quoted = false;
    for (const char *at = label.end; at-- > label.start && label.end[-1] == ')';) {
        quoted ^= *at == '"';
        depth += quoted ? 0 : (*at == ')') - (*at == '(');
        if (!depth)
            return at <= after_name(label.start) || at[-1] == ' ' || at[-1] == '\t' ? at
                                                                                    : label.end;
    }
    return label.end;
}

// label: 'bb.' number ['.' name] ['(' attributes ')'] ':'
static bool read_label(Body *body) {
    Reader *reader = body->reader;
    if (reader->end[-1] != ':')
        return syntax_error(reader, reader->end, "a block's label ends with ':'");
    char *after;
    uint32_t number = (uint32_t)strtoul(reader->at + 3, &after, 10);
    Span label = {after, reader->end - 1};
    while (label.end > label.start && label.end[-1] == ' ')
        label.end--;
    const char *attributes = attributes_start(label);
    if (*after != '.' && after + strspn(after, " \t") < attributes)
        return syntax_error(reader, after, "expected '.name', '(attributes)' or ':'");
    Block *block = body->block = edit_new_block(reader->function, NULL, number);
    block->label->line = reader->line;
    if (*after == '.')
        block->title = keep(reader, (Span){after + 1, attributes});
    if (attributes == label.end)
        return true;
    block->attributes = keep(reader, (Span){attributes + 1, label.end - 1});
    block->landing_pad = strstr(block->attributes, "landing-pad");
    block->asm_target = strstr(block->attributes, "inlineasm-br-indirect-target");
    block->address_taken = strstr(block->attributes, "address-taken");
    return true;
}

static bool end_of_item(Reader *reader) {
    skip_spaces(reader);
    return reader->at == reader->end || take(reader, ",") ||
           syntax_error(reader, reader->at, "expected ',' or the end of the line");
}

// successors: (block ['(' weight ')'] ','?)*
static bool read_successors(Body *body) {
    Reader *reader = body->reader;
    bits_add(&body->listed, body->block->id);
    while (reader->at < reader->end) {
        ListedEdge edge = {.from = body->block->id, .weight = NO_WEIGHT};
        if (!read_block_reference(reader, &edge.to))
            return false;
        if (take(reader, "(")) {
            if (!take_number(reader, &edge.weight))
                return false;
            if (!take(reader, ")"))
                return syntax_error(reader, reader->at, "expected ')' after the probability");
            body->lists_all = true;
        }
        vector_push(&body->edges, edge);
        if (!end_of_item(reader))
            return false;
    }
    return true;
}

// liveins: ('$' name [':' lanes] ','?)*
static bool read_live_ins(Body *body) {
    Reader *reader = body->reader;
    while (reader->at < reader->end) {
        const char *start = reader->at;
        Span name = take(reader, "$") ? take_word(reader, "_") : (Span){start, start};
        if (!span_length(name))
            return syntax_error(reader, start, "expected a physical register, which begins with $");
        LiveIn live_in = {physical_named(reader, name), ALL_LANES};
        skip_spaces(reader);
        if ((take(reader, ":") && !take_number(reader, &live_in.lanes)) || !end_of_item(reader))
            return false;
        if (live_in.reg)
            vector_push_in(&reader->function->arena, &body->block->live_ins, live_in);
    }
    return true;
}

static bool read_line(Body *body) {
    Reader *reader = body->reader;
    if (at_label(reader))
        return body->bundle_line
                   ? syntax_error(reader, reader->at, "the bundle on line %u is not closed",
                                  body->bundle_line)
                   : read_label(body);
    if (!body->block)
        return syntax_error(reader, reader->at, "expected a block's label, such as 'bb.0:'");
    if (take_list_name(reader, "successors"))
        return read_successors(body);
    if (take_list_name(reader, "liveins"))
        return read_live_ins(body);

    bool bundled = body->bundle_line, opens = reader->end[-1] == '{';
    bool closes = bundled && reader->end[-1] == '}';
    if (opens && bundled)
        return syntax_error(reader, reader->end - 1, "bundles do not nest");
    if (opens || closes) {
        body->bundle_line = opens ? reader->line : 0;
        if (--reader->end == reader->at && closes)
            return true;
    }
    if (++body->instruction_count > MOST_INSTRUCTIONS)
        return syntax_error(reader, reader->at, "a function may have at most %d instructions",
                            MOST_INSTRUCTIONS);
    return read_instruction(reader, bundled);
}

static bool names_block(const Instruction *instruction, const Block *block) {
    each_operand (operand, instruction)
        if (operand->kind == OPERAND_BLOCK && operand->block == block)
            return true;
    return false;
}

// With no list, a block leads to the blocks that it names, and to the next unless it cannot.
static void infer_edges(Body *body, const Block *block) {
    Function *function = body->reader->function;
    const Instruction *last = block->label;
    each_instruction (instruction, block) {
        last = instruction->debug ? last : instruction;
        each_operand (operand, instruction)
            if (operand->kind == OPERAND_BLOCK && !is_phi(instruction))
                vector_push(
                    &body->edges,
                    (ListedEdge){.from = block->id, .to = operand->block->id, .weight = NO_WEIGHT});
    }
    if (!block_falls_through(function, block))
        return;
    const Opcode *opcode = opcode_of(function, last);
    const Block *next = block->end->block;
    ListedEdge edge = {.from = block->id, .to = next->id, .weight = NO_WEIGHT};
    if (last->opcode != OP_NONE && !opcode->known) {
        // A PHI names each of its block's predecessors, which leaves nothing to guess.
        const Instruction *phi = next->label->next;
        if (is_phi(phi) ? !names_block(phi, block) : body->lists_all)
            return;
        edge.guessed_after = is_phi(phi) ? NULL : last;
        edge.absent = edge.guessed_after &&
                      (strstr(opcode->name, "RET") || strstr(opcode->name, "ret") ||
                       (last->operand_count == 1 && last->operands[0].kind == OPERAND_BLOCK));
    }
    vector_push(&body->edges, edge);
}

// Beside edges that have a weight, one that has none is never taken.
static double weight_of(const ListedEdge *edge) {
    return edge->weight == NO_WEIGHT ? 0 : (double)edge->weight;
}

// Adds one block's edges, merging repeats and scaling their weights to probabilities.
static void add_edges(Body *body, const ListedEdge *first, const ListedEdge *end) {
    Function *function = body->reader->function;
    Block *block = function->blocks.items[first->from];
    double total = 0;
    for (const ListedEdge *edge = first; edge < end; edge++)
        total += weight_of(edge);
    block->has_probabilities = total > 0;
    for (const ListedEdge *edge = first; edge < end; edge++) {
        uint32_t *place = &body->edge_place.items[edge->to];
        if (!*place) {
            edit_add_edge(function, block, function->blocks.items[edge->to], 0);
            *place = block->successors.count;
        }
        double share =
            block->has_probabilities ? weight_of(edge) / total : 1.0 / (double)(end - first);
        block->successors.items[*place - 1].probability += (uint32_t)(share * CERTAIN + 0.5);
    }
    for (const ListedEdge *edge = first; edge < end; edge++)
        body->edge_place.items[edge->to] = 0;
}

// A block with no list that plainly leads somewhere shows that lists have been left out.
static bool omits_list(const Body *body, const Block *block) {
    if (bits_has(&body->listed, block->id))
        return false;
    each_instruction (instruction, block)
        each_operand (operand, instruction)
            if (operand->kind == OPERAND_BLOCK && !is_phi(instruction))
                return true;
    return false;
}

// Gives the function the edges that are not absent, in place of those that it has.
static void set_edges(Body *body) {
    Function *function = body->reader->function;
    each_block (block, function)
        while (block->successors.count)
            edit_remove_edge(function, block, vector_last(&block->successors).block);
    OWNED VECTOR(ListedEdge) present = {0};
    vector_each (const ListedEdge, edge, &body->edges)
        if (!edge->absent)
            vector_push(&present, *edge);
    const ListedEdge *edges = present.items;
    for (uint32_t first = 0, end = 0; first < present.count; first = end) {
        while (end < present.count && edges[end].from == edges[first].from)
            end++;
        add_edges(body, edges + first, edges + end);
    }
}

// Makes these guesses present or absent, and says whether the code is then sound.
static bool try_guesses(Body *body, const uint32_t *guesses, uint32_t count, bool absent) {
    for (uint32_t index = 0; index < count; index++)
        body->edges.items[guesses[index]].absent = absent;
    set_edges(body);
    Error unused;
    return verify_as_llc(body->reader->function, true, &unused);
}

// A guessed edge must not be what brings a read no value. They are tried all at once, and on
// failure by halves. Those that are untried when the trials run out stay absent.
static void keep_sound_guesses(Body *body, const Numbers *guesses) {
    enum { MOST_TRIALS = 64 };
    slots_spread(body->reader->function);
    if (try_guesses(body, guesses->items, guesses->count, false))
        return;
    // If the fault is there without them, it is the input's.
    uint32_t trials = try_guesses(body, guesses->items, guesses->count, true) ? MOST_TRIALS : 0;
    for (uint32_t first = 0, size = guesses->count; first < guesses->count && trials; trials--) {
        size = MINIMUM(size, guesses->count - first);
        bool sound = try_guesses(body, guesses->items + first, size, false);
        for (uint32_t index = first; !sound && index < first + size; index++)
            body->edges.items[guesses->items[index]].absent = true;
        first += sound || size == 1 ? size : 0;
        size = sound ? 2 * size : (size + 1) / 2;
    }
}

static void settle_guesses(Body *body) {
    const Function *function = body->reader->function;
    OWNED Bits entered = {0};
    vector_each (const ListedEdge, edge, &body->edges)
        if (!edge->guessed_after)
            bits_add(&entered, edge->to);
    // The likeliest come first: those that are the only way into their block.
    OWNED Numbers guesses = {0};
    for (int round = 0; round < 2; round++)
        vector_each (const ListedEdge, edge, &body->edges)
            if (edge->guessed_after && !edge->absent && bits_has(&entered, edge->to) == round)
                vector_push(&guesses, (uint32_t)(edge - body->edges.items));
    if (guesses.count)
        keep_sound_guesses(body, &guesses);
    vector_each (const ListedEdge, edge, &body->edges)
        if (edge->guessed_after)
            add_notice(body->reader, edge->guessed_after->line,
                       "%s is not described, so it is a guess that %s %s; a 'successors:' line "
                       "would settle it",
                       opcode_of(function, edge->guessed_after)->name,
                       edge->guessed_after->block->name,
                       edge->absent ? "does not fall through" : "falls through");
}

static void connect_blocks(Body *body) {
    Function *function = body->reader->function;
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand->kind == OPERAND_BLOCK)
                operand->block = function->blocks.items[operand->number];
    each_block (block, function)
        body->lists_all &= !omits_list(body, block);
    each_block (block, function)
        if (!bits_has(&body->listed, block->id) && !body->reader->from_log)
            infer_edges(body, block);
    vector_extend(&body->edge_place, function->blocks.count);
    settle_guesses(body);
    set_edges(body);
}

bool read_body(Reader *reader, Span text, uint32_t line) {
    Body body = {.reader = reader, .rest = text};
    reader->line = line - 1;
    bool read = find_labels(reader, text);
    reader->line = line - 1;
    while (read && next_line(reader, &body.rest))
        read = read_line(&body);
    if (read && body.bundle_line)
        read = fail_at(reader->error, (Location){reader->module->file, body.bundle_line, 1},
                       "this bundle is not closed");
    if (read && !body.block) {
        edit_new_block(reader->function, NULL, 0)->label->line = line - 1;
        add_notice(reader, line - 1, "%s has no code; it is shown as one empty block",
                   reader->function->name);
    }
    if (read)
        connect_blocks(&body);
    vector_free(&body.edges, &body.listed, &body.edge_place);
    return read;
}
