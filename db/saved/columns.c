// Checks that each number in a trace is one of those that its column's Meaning allows.
#include "db/saved/validator.h"

#include <math.h>

static bool is_allowed(const Validator *validator, unsigned meaning, uint32_t number) {
    if (!number && meaning & OR_NONE)
        return true;
    switch ((Meaning)(meaning & ~(unsigned)OR_NONE)) {
    case A_STEP:
        return number <= validator->last_step;
    case A_STEP_OR_END:
        return number <= validator->last_step + 1;
    case A_PASS:
        return number < validator->pass_ends.count;
    case A_COUNT:
        return number <= validator->entry_count;
    case AN_ENTRY:
        return known_entry(validator, number);
    case A_SLOT:
        return known_entry(validator, number >> 2);
    case A_BLOCK:
        return bits_has(&validator->blocks, number);
    case A_CLASS:
        return bits_has(&validator->classes, number);
    case A_MASK:
        return bits_has(&validator->masks, number);
    case A_SUBREGISTER:
        return number <= validator->subregister_count;
    case A_QUESTION:
        return bits_has(&validator->questions, number);
    case A_REGISTER:
        return number && number <= validator->register_count;
    case A_VIRTUAL:
        return bits_has(&validator->virtuals, number);
    case A_PHYSICAL:
        return bits_has(&validator->physicals, number);
    case A_SPILL_SLOT:
        return bits_has(&validator->slots, number);
    default:
        return true;
    }
}

static bool is_allowed_real(const Validator *validator, unsigned meaning, double real) {
    if (isnan(real))
        return meaning & OR_NONE;
    return real >= 0 && (meaning != (A_COUNT | OR_NONE) ||
                         (real <= validator->entry_count && real == floor(real)));
}

bool check_columns(Validator *validator, const Table *table, const void *row) {
    for (uint32_t index = 0; index < table->column_count; index++) {
        const Column *column = &table->columns[index];
        void *member = row_member(row, column);
        if (column->type == COLUMN_REAL &&
            !is_allowed_real(validator, column->meaning, *(const double *)member))
            return fail(validator->error, "%s.%s cannot be %g", table->name, column->name,
                        *(const double *)member);
        Numbers numbers = column->type == COLUMN_LIST
                              ? *(const Numbers *)member
                              : (Numbers){.items = member, .count = column->type == COLUMN_NUMBER};
        vector_each (uint32_t, number, &numbers)
            if (!is_allowed(validator, column->meaning, *number))
                return fail(validator->error, "%s.%s cannot be %u", table->name, column->name,
                            *number);
    }
    return true;
}
