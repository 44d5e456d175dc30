// The addresses of .tac and Bril code. Each result is followed through copies, sums and constants.
// Any other value goes by its register and its def, so this holds before SSA and after allocation.
#include "db/query/memory/memory.h"

#include "engine/ir/slots.h"

#include <ctype.h>
#include <string.h>

typedef struct Evaluator {
    const Snapshot *snapshot;
    Address *results; // by position
    uint32_t position;
    const InstructionRow *row;
    uint32_t reads_taken;
} Evaluator;

static Address opaque(Point def, uint32_t reg) {
    return (Address){.known = true, .terms = {(uint64_t)def << 32 | reg}};
}

static Address own_result(const Evaluator *evaluator, ObjectKind kind, uint32_t object) {
    Address result = opaque(point_at(evaluator->position, SLOT_REGISTER), 0);
    result.kind = kind;
    result.object = object;
    return result;
}

static Address next_read(Evaluator *evaluator) {
    const Numbers *reads = &evaluator->row->reads;
    if (evaluator->reads_taken == reads->count)
        return (Address){0};
    uint32_t reg = reads->items[evaluator->reads_taken++];
    const LiveSegment *segment = live_at(liveness_main_range(&evaluator->snapshot->liveness, reg),
                                         point_at(evaluator->position, SLOT_BLOCK));
    if (!segment)
        return (Address){0};
    const Address *result = &evaluator->results[point_position(segment->def)];
    return result->known ? *result : opaque(segment->def, reg);
}

// The number that the text starts with, or else the next register that the instruction reads.
static Address value_at(Evaluator *evaluator, const char *text) {
    const char *digits = text + (*text == '-');
    if (!isdigit((unsigned char)*digits))
        return next_read(evaluator);
    uint64_t number = strtoull(digits, NULL, *digits == '0' && tolower(digits[1]) == 'x' ? 16 : 10);
    return (Address){.known = true, .offset = digits == text ? number : -number};
}

static Address combine(const Evaluator *evaluator, Address left, Address right, bool subtract) {
    Address sum;
    right.offset = subtract ? -right.offset : right.offset;
    bool simple = left.known && right.known && !(subtract && right.terms[0]) &&
                  address_add(&sum, &left, &right);
    return simple ? sum : own_result(evaluator, left.kind, left.object);
}

// sum = value [(" + " | " - ") value]
static Address sum_at(Evaluator *evaluator, const char *text) {
    Address left = value_at(evaluator, text);
    text += strcspn(text, " ]");
    bool subtract = string_starts_with(text, " - ");
    if (!subtract && !string_starts_with(text, " + "))
        return left;
    return combine(evaluator, left, value_at(evaluator, text + strlen(" + ")), subtract);
}

static bool is_opcode(const Evaluator *evaluator, const char *name) {
    return !strcmp(evaluator->row->opcode, name);
}

static Address result_of(Evaluator *evaluator) {
    const InstructionRow *row = evaluator->row;
    const char *equals = strstr(row->brief, " = "), *last_word = strrchr(row->brief, ' ');
    bool subtract = is_opcode(evaluator, "SUBTRACT");
    bool sums = subtract || is_opcode(evaluator, "ADD") || is_opcode(evaluator, "POINTER_ADD");
    if (sums && row->reads.count == 2) {
        Address left = next_read(evaluator);
        return combine(evaluator, left, next_read(evaluator), subtract);
    }
    if (sums && equals)
        return sum_at(evaluator, equals + strlen(" = "));
    if (is_opcode(evaluator, "INTEGER") && last_word)
        return value_at(evaluator, last_word + 1);
    if (is_opcode(evaluator, "COPY"))
        return next_read(evaluator);
    if (is_opcode(evaluator, "ALLOCATE"))
        return own_result(evaluator, OBJECT_ALLOCATION, evaluator->position);
    return is_opcode(evaluator, "PARAMETER") ? own_result(evaluator, OBJECT_OUTSIDE, 0)
                                             : (Address){0};
}

static void locate(Evaluator *evaluator, MemoryLine *line) {
    const char *cell = strstr(evaluator->row->brief, "M[");
    bool frees = is_opcode(evaluator, "FREE");
    line->allocates = is_opcode(evaluator, "ALLOCATE");
    if (line->allocates)
        line->address = evaluator->results[evaluator->position];
    else if (cell && (is_opcode(evaluator, "READ_CELL") || is_opcode(evaluator, "WRITE_CELL")))
        line->address = sum_at(evaluator, cell + strlen("M["));
    else if (frees || is_opcode(evaluator, "LOAD") || is_opcode(evaluator, "STORE"))
        line->address = next_read(evaluator);
    line->address.size = !line->allocates && !frees;
}

void find_teaching_addresses(MemoryMap *map, const Numbers *order) {
    Address *results = memory_allocate(map->lines.count, sizeof *results);
    vector_each (const uint32_t, position, order) {
        Evaluator evaluator = {map->snapshot, results, *position, &map->snapshot->lines[*position],
                               0};
        results[*position] = result_of(&evaluator);
        if (map->lines.items[*position].kind)
            locate(&evaluator, &map->lines.items[*position]);
    }
    free(results);
}
