#include "engine/formats/textbook/outline.h"

#include <string.h>

uint32_t outline_find(const Outline *outline, const char *label) {
    return names_find(&outline->labels, label, strlen(label));
}

// Whether the routine starts with a label that nothing jumps to, which can then be its entry.
static bool starts_with_entry_label(const Routine *routine) {
    if (!routine->statements.count || routine->statements.items[0].operation != OP_NONE)
        return false;
    const char *label = routine->statements.items[0].terms.items[0].text;
    vector_each (const Statement, statement, &routine->statements)
        vector_each (const Term, term, &statement->terms)
            if (statement->operation >= DO_JUMP && term->kind == TERM_LABEL &&
                !strcmp(term->text, label))
                return false;
    return true;
}

static bool add_labelled(Outline *outline, const Statement *statement, Error *error) {
    const Term *label = &statement->terms.items[0];
    uint32_t index = outline->blocks.count;
    uint32_t twin = names_intern(&outline->labels, label->text, index);
    if (twin != index)
        return fail_at(error, label->location, "there is already a label %s, on line %u",
                       label->text, outline->blocks.items[twin].label->location.line);
    vector_push(
        &outline->blocks,
        (SourceBlock){.first = statement + 1, .end = statement + 1, .label = label, .head = index});
    return true;
}

static bool cut(Outline *outline, const Routine *routine, Error *error) {
    const Statement *first = routine->statements.items;
    if (outline->starts_apart || !starts_with_entry_label(routine))
        vector_push(&outline->blocks, (SourceBlock){.first = first, .end = first});
    if (outline->starts_apart && first->operation != OP_NONE)
        vector_push(&outline->blocks, (SourceBlock){.first = first, .end = first});
    vector_each (const Statement, at, &routine->statements) {
        if (at->operation == OP_NONE) {
            if (!add_labelled(outline, at, error))
                return false;
            continue;
        }
        // `if ... goto A` and `goto B` are the two arms of one branch.
        if (at != first &&
            (never_falls_through(at - 1) || (is_conditional(at - 1) && at->operation != DO_JUMP))) {
            uint32_t head = vector_last(&outline->blocks).head;
            vector_push(&outline->blocks, (SourceBlock){.first = at, .head = head});
        }
        vector_last(&outline->blocks).end = at + 1;
    }
    // A last `if` falls into the return that ends every routine.
    if (routine->statements.count && is_conditional(&vector_last(&routine->statements))) {
        uint32_t head = vector_last(&outline->blocks).head;
        vector_push(&outline->blocks, (SourceBlock){.head = head});
    }
    return true;
}

static void add_successor(SourceBlock *source, uint32_t successor) {
    if (!numbers_contain(&source->successors, successor))
        vector_push(&source->successors, successor);
}

static bool link_block(Outline *outline, const Routine *routine, uint32_t index, Error *error) {
    SourceBlock *source = &outline->blocks.items[index];
    for (const Statement *at = source->first; at != source->end; at++) {
        vector_each (const Term, term, &at->terms) {
            if (term->kind != TERM_LABEL || at->operation == OP_PHI)
                continue;
            uint32_t target = outline_find(outline, term->text);
            if (target == NAME_ABSENT)
                return fail_at(error, term->location, "there is no label %s in %s", term->text,
                               routine->name);
            add_successor(source, target);
        }
    }
    if (source->first != source->end && never_falls_through(source->end - 1))
        return true;
    source->runs_off_end = index + 1 == outline->blocks.count;
    if (!source->runs_off_end)
        add_successor(source, index + 1);
    return true;
}

static void mark_reached(Outline *outline) {
    OWNED Numbers pending = {0};
    vector_push(&pending, 0);
    while (pending.count) {
        SourceBlock *source = &outline->blocks.items[vector_pop(&pending)];
        if (source->reached)
            continue;
        source->reached = true;
        vector_each (const uint32_t, successor, &source->successors)
            vector_push(&pending, *successor);
    }
}

bool outline_routine(Outline *outline, const Routine *routine, Error *error) {
    if (!cut(outline, routine, error))
        return false;
    for (uint32_t index = 0; index < outline->blocks.count; index++)
        if (!link_block(outline, routine, index, error))
            return false;
    mark_reached(outline);
    return true;
}

void outline_free(Outline *outline) {
    vector_each (SourceBlock, source, &outline->blocks)
        vector_free(&source->successors);
    vector_free(&outline->blocks);
    names_free(&outline->labels);
}
