// Reads a fragment as a function, by giving it surroundings:
//
//     before:                      leads to the blocks that nothing else does
//       %5 = DEFINED_OUTSIDE       for each register that may be read before it is defined
//     unlabelled:                  the instructions above the first label
//     ...                          the fragment's own blocks
//     after:                       where a conditional branch at the end falls through
//     bb.7.outside:                empty, for each block that is only named
//
// Each is left out unless it is needed, and a notice tells of each that is there.
#include "engine/formats/mir/fragment.h"

#include "engine/analysis/intervals.h"
#include "engine/analysis/units.h"
#include "engine/check/verifier.h"
#include "engine/formats/mir/frame.h"
#include "engine/formats/mir/reader.h"
#include "engine/ir/edit.h"
#include "engine/ir/slots.h"

#include <stdio.h>
#include <string.h>

#define OUTSIDE_DEF "DEFINED_OUTSIDE"
#define EMPTY_BLOCK "bb.%u%s:\nsuccessors:\n"

enum { MOST_LISTED = 8, EMPTY_BLOCK_LINES = 2 };

typedef struct NamedEdge {
    uint32_t from, to; // block numbers
} NamedEdge;

typedef struct FragmentReader {
    Reader reader;
    const Fragment *fragment;
    Text body, copy; // `code` with surroundings; the reader's table of blocks points into these
    Text code;       // the fragment's lines, with only what a body may hold
    Numbers labelled, named; // block numbers
    VECTOR(NamedEdge) from_comments;
    uint32_t unused_number, last_line, elision_line;
    bool starts_unlabelled;
    Block *before, *unlabelled, *after;
    Bits reached; // by block id
} FragmentReader;

// Some names, and a count of the rest.
typedef struct Listing {
    Text text;
    uint32_t count;
} Listing;

static void list_name(Listing *listing, const char *name) {
    if (listing->count++ < MOST_LISTED)
        text_add_listed(&listing->text, name);
}

static void tell(FragmentReader *completion, const char *lead, Listing *listing, const char *rest) {
    if (listing->count > MOST_LISTED)
        text_format(&listing->text, " and %u more", listing->count - MOST_LISTED);
    if (listing->count)
        add_notice(&completion->reader, completion->fragment->document.line, "%s%s%s", lead,
                   listing->text.bytes, rest);
    text_free(&listing->text);
}

// The text

// A number that is too large is left for the reader to refuse.
static bool find_number(Span *text, const char *prefix, uint32_t *number) {
    for (const char *at; (at = span_find(*text, prefix));) {
        Span digits = digits_at(text->start = at + strlen(prefix));
        *number = (uint32_t)strtoul(digits.start, NULL, 10);
        if (span_length(digits) && span_length(digits) <= MOST_DIGITS)
            return true;
    }
    return false;
}

static void note_numbers(FragmentReader *completion, Span code) {
    Function *function = completion->reader.function;
    bool lists_predecessors = string_starts_with(code.start, "; predecessors:");
    if (!lists_predecessors)
        code.end = code.start + strcspn(code.start, ";\n");
    uint32_t number;
    Span rest = code;
    if (string_starts_with(code.start, "bb.") && find_number(&rest, "bb.", &number))
        vector_push(&completion->labelled, number);
    const Numbers *labelled = &completion->labelled;
    completion->starts_unlabelled |= !labelled->count;
    for (rest = code; find_number(&rest, "%bb.", &number);) {
        vector_push(&completion->named, number);
        if (lists_predecessors && labelled->count)
            vector_push(&completion->from_comments,
                        (NamedEdge){number, labelled->items[labelled->count - 1]});
    }
    for (rest = code; find_number(&rest, "%stack.", &number);)
        function->next_stack_number = MAXIMUM(function->next_stack_number, number + 1);
}

// Lines and columns stay as they were.
static void tidy_lines(FragmentReader *completion) {
    const MirDocument *document = &completion->fragment->document;
    Text *text = &completion->code;
    completion->last_line = document->line - 1;
    each_line (line, document->yaml.text) {
        const char *at = line.start;
        Span code = {after_slot_index(at), line.end};
        completion->last_line++;
        if (is_elision(at) && !completion->elision_line)
            completion->elision_line = completion->last_line;
        if (!is_elision(at) && *code.start != '#') {
            note_numbers(completion, code);
            // In a dump, a bundle's brace comes after the comment.
            size_t length = *code.start == ';' ? 0 : strcspn(code.start, ";\n");
            bool opens = length && code.start + length < code.end && code.end[-1] == '{';
            text_format(text, "%*s", (int)(code.start - at), "");
            text_add_bytes(text, code.start, opens ? length : span_length(code));
            text_add(text, opens ? "{" : "");
        }
        text_add_character(text, '\n');
    }
}

// Leaves in `named` the blocks that have no label, once each.
static void find_outside_blocks(FragmentReader *completion) {
    Numbers *named = &completion->named, *labelled = &completion->labelled;
    vector_sort(named, numbers_compare);
    vector_sort(labelled, numbers_compare);
    uint32_t kept = 0, next = 0;
    vector_each (uint32_t, number, named) {
        while (next < labelled->count && labelled->items[next] < *number)
            next++;
        if ((next == labelled->count || labelled->items[next] != *number) &&
            (!kept || named->items[kept - 1] != *number))
            named->items[kept++] = *number;
    }
    named->count = kept;
    completion->unused_number =
        MAXIMUM(kept ? named->items[kept - 1] + 1 : 0,
                labelled->count ? labelled->items[labelled->count - 1] + 1 : 0);
}

static Block *block_numbered(const FragmentReader *completion, uint32_t number) {
    char digits[16];
    size_t length = (size_t)snprintf(digits, sizeof digits, "%u", number);
    uint32_t id = names_find(&completion->reader.blocks, digits, length);
    return id == NAME_ABSENT ? NULL : completion->reader.function->blocks.items[id];
}

// Its number is made up, so it goes by a word.
static Block *name_added_block(FragmentReader *completion, uint32_t offset, const char *name) {
    Block *block = block_numbered(completion, completion->unused_number + offset);
    if (block) {
        edit_rename_block(completion->reader.function, block, name, block->number);
        block->label->line = 0;
    }
    return block;
}

static bool read_with_surroundings(FragmentReader *completion) {
    Reader *reader = &completion->reader;
    uint32_t unused = completion->unused_number;
    Text *body = &completion->body;
    text_format(body, EMPTY_BLOCK, unused, "");
    if (completion->starts_unlabelled)
        text_format(body, "bb.%u:\n", unused + 1);
    text_add(body, text_string(&completion->code));
    text_format(body, EMPTY_BLOCK, unused + 2, "");
    vector_each (uint32_t, number, &completion->named)
        text_format(body, EMPTY_BLOCK, *number, ".outside");
    Span text = {body->bytes, body->bytes + body->length};
    bool read = read_body(
        reader, reader->from_log ? text : without_comments(text, &completion->copy),
        completion->fragment->document.line - EMPTY_BLOCK_LINES - completion->starts_unlabelled);
    if (!read) {
        reader->error->line = MINIMUM(reader->error->line, completion->last_line);
        return false;
    }
    completion->before = name_added_block(completion, 0, "before");
    completion->unlabelled = name_added_block(completion, 1, "unlabelled");
    completion->after = name_added_block(completion, 2, "after");
    return true;
}

// The edges

static bool is_outside(const FragmentReader *completion, const Block *block) {
    return block->id > completion->after->id;
}

static void join(FragmentReader *completion, Block *from, Block *to) {
    if (!block_has_successor(from, to))
        edit_add_edge(completion->reader.function, from, to, 0);
}

// A dump lists every edge, but the list may have been cut off.
static void add_unlisted_edges(FragmentReader *completion, Block *block) {
    each_instruction (instruction, block)
        each_operand (operand, instruction)
            if (operand->kind == OPERAND_BLOCK && !is_phi(instruction))
                join(completion, block, operand->block);
    if ((block->successors.count || block == completion->unlabelled) &&
        block_falls_through(completion->reader.function, block))
        join(completion, block, block->end->block);
}

static void add_edges_from_outside(FragmentReader *completion) {
    Function *function = completion->reader.function;
    vector_each (NamedEdge, edge, &completion->from_comments) {
        Block *from = block_numbered(completion, edge->from);
        Block *to = block_numbered(completion, edge->to);
        // It may be the unlabelled block, by its true number.
        if (from && to && is_outside(completion, from) &&
            !(completion->unlabelled && block_has_successor(completion->unlabelled, to)))
            join(completion, from, to);
    }
    each_entry (entry, function)
        each_operand (operand, entry)
            if (is_phi(entry) && operand->kind == OPERAND_BLOCK &&
                (is_outside(completion, operand->block) || entry->block == completion->unlabelled))
                join(completion, operand->block, entry->block);
}

// A PHI knows the unlabelled block by a number, and nothing tells which.
static void add_unlabelled_sources(FragmentReader *completion) {
    Reader *reader = &completion->reader;
    Listing blocks = {0};
    vector_each (Edge, edge, &completion->unlabelled->successors) {
        if (is_phi(edge->block->label->next))
            list_name(&blocks, edge->block->name);
        each_phi (phi, edge->block) {
            reader->operands.count = 0;
            each_operand (operand, phi)
                vector_push(&reader->operands, *operand);
            Operand source = use_of(phi->operands[0].reg, 0);
            source.flags = IS_UNDEF;
            vector_push(&reader->operands, source);
            vector_push(&reader->operands, block_operand(completion->unlabelled));
            edit_set_operands(reader->function, phi, &reader->operands);
        }
    }
    tell(completion, "the PHIs of ", &blocks,
         " are given an undef source for the first block, whose label is missing");
}

static void enter(FragmentReader *completion, Block *block) {
    join(completion, completion->before, block);
    OWNED Blocks pending = {0};
    bits_add(&completion->reached, block->id);
    vector_push(&pending, block);
    while (pending.count) {
        const Block *next = vector_pop(&pending);
        vector_each (const Edge, edge, &next->successors)
            if (!bits_has(&completion->reached, edge->block->id)) {
                bits_add(&completion->reached, edge->block->id);
                vector_push(&pending, edge->block);
            }
    }
}

// First the blocks that nothing leads to; then cycles, by way of a block outside if they have one.
static void enter_unreached_blocks(FragmentReader *completion) {
    for (int round = 0; round < 3; round++)
        each_block (block, completion->reader.function) {
            bool fits = round == 0 ? !block->predecessors.count
                                   : round == 2 || is_outside(completion, block);
            if (fits && block != completion->before && !is_phi(block->label->next) &&
                !bits_has(&completion->reached, block->id))
                enter(completion, block);
        }
}

static void complete_edges(FragmentReader *completion) {
    Function *function = completion->reader.function;
    Block *after = completion->after;
    each_block (block, function)
        if (completion->reader.from_log && !block->successors.count)
            add_unlisted_edges(completion, block);
    if (!after->predecessors.count || after->predecessors.items[0]->successors.count == 1)
        edit_remove_block(function, after);
    add_edges_from_outside(completion);
    if (completion->unlabelled)
        add_unlabelled_sources(completion);
    enter_unreached_blocks(completion);
    Listing outside = {0};
    each_block (block, function) {
        vector_each (Edge, edge, &block->successors)
            if (!block->has_probabilities)
                edge->probability = CERTAIN / block->successors.count;
        if (is_outside(completion, block)) {
            block->label->line = 0;
            list_name(&outside, block->name);
        }
    }
    if (!after->removed)
        list_name(&outside, "`after`, where the last block falls through");
    tell(completion,
         "blocks that it lacks are shown empty, with only the edges that it tells of: ", &outside,
         "");
}

// The registers

static void define_outside(FragmentReader *completion) {
    Function *function = completion->reader.function;
    uint32_t opcode = target_opcode(function->target, OUTSIDE_DEF, strlen(OUTSIDE_DEF));
    function->target->opcodes.items[opcode] = (Opcode){
        .name = OUTSIDE_DEF, .known = true, .flags = OPCODE_SIDE_EFFECTS | OPCODE_VARIADIC};
    Listing never = {0}, sometimes = {0};
    OWNED Numbers undefined = {0};
    each_virtual (reg, function) {
        const Interval *interval = interval_of(function, reg);
        if (!interval->undefined_read)
            continue;
        vector_push(&undefined, reg);
        list_name(interval->main.values.count ? &sometimes : &never,
                  virtual_of(function, reg)->name);
    }
    vector_each (Register, reg, &undefined)
        edit_insert_new(function, completion->before->end, opcode, (Operand[]){def_of(*reg, 0)}, 1);
    tell(completion, "it reads but does not define ", &never,
         "; " OUTSIDE_DEF " stands for a def that is assumed to come before it");
    tell(completion, "some path reads ", &sometimes,
         " before the fragment's own def; " OUTSIDE_DEF " stands for another that is assumed to "
         "come before it");
}

static void complete(FragmentReader *completion) {
    Reader *reader = &completion->reader;
    Function *function = reader->function;
    const MirDocument *document = &completion->fragment->document;
    add_notice(reader, document->line,
               "the code from here to line %u is read as a fragment of a function; nothing is "
               "assumed to be live after it, and the frame pointer is assumed to be reserved",
               completion->last_line);
    if (completion->elision_line)
        add_notice(reader, completion->elision_line,
                   "code is left out here; it is assumed to touch no register");
    if (reader->from_log)
        mir_read_listed_masks(function);
    const char *gap = reserve_registers(function, document, &(FrameInfo){.needs_pointer = true});
    if (gap)
        add_flaw(reader, document->line, gap);
    slots_spread(function);
    complete_edges(completion);
    define_outside(completion);
    Block *before = completion->before, *first = before->end->block;
    if (before->label->next == before->end && before->successors.count == 1 &&
        before->successors.items[0].block == first)
        edit_remove_block(function, before);
    complete_live_ins(function);
    Error flaw;
    if (!verify_input(function, &flaw))
        add_flaw(reader, flaw.line, flaw.message);
}

bool fragment_read_function(Module *module, uint32_t index, Function **function, Error *error) {
    FragmentReader completion = {.fragment = module->functions.items[index].source};
    bool read = reader_begin(&completion.reader, module, index, error);
    *function = completion.reader.function;
    completion.reader.from_log = completion.fragment->from_dump;
    tidy_lines(&completion);
    find_outside_blocks(&completion);
    read = read && read_with_surroundings(&completion);
    if (read)
        complete(&completion);
    reader_free(&completion.reader);
    text_free(&completion.code);
    text_free(&completion.body);
    text_free(&completion.copy);
    vector_free(&completion.labelled, &completion.named, &completion.from_comments,
                &completion.reached);
    return read;
}
