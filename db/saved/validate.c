// The tables are read twice: first to learn which things exist, and when; then to check each row
// against that.
#include "db/saved/validator.h"

#include <math.h>
#include <string.h>

// Ids index arrays, so they cannot be much greater than a real function's would be.
enum {
    MOST_ENTRIES = 1 << 24,
    MOST_UNUSED_IDS = 1 << 16,
    MOST_CLASSES = 1 << 16,
    MOST_PHYSICALS = 1 << 15,
    MOST_FAMILIES = 256,
    MOST_BANKS = 1024,
};

typedef bool RowCheck(Validator *validator, const void *row);

bool expect(Validator *validator, bool condition, const char *otherwise) {
    return condition || fail(validator->error, "%s: %s", validator->table, otherwise);
}

static bool learn_heading(Validator *validator, const void *row) {
    validator->last_step = ((const TraceRow *)row)->last_step;
    validator->observed = ((const TraceRow *)row)->observed;
    return expect(validator, !validator->row, "there is more than one row");
}

static bool learn_pass(Validator *validator, const void *row) {
    const PassRow *pass = row;
    uint32_t first = validator->row ? vector_last(&validator->pass_ends) + 1 : 0;
    vector_push(&validator->pass_ends, pass->last_step);
    // A log may begin with the allocator's dump, and then its assignments are steps.
    return expect(validator,
                  pass->id == validator->row && pass->first_step == first &&
                      pass->last_step >= first &&
                      (pass->id || !pass->last_step || validator->observed),
                  "they do not follow each other") &&
           expect(validator, *pass->name, "one has no name");
}

static bool learn_question(Validator *validator, const void *row) {
    uint32_t step = ((const QuestionRow *)row)->step;
    if (!expect(validator, step && step <= validator->last_step, "one is about no step"))
        return false;
    bits_add(&validator->ids[A_QUESTION], step);
    return true;
}

static bool learn_entry(Validator *validator, const void *row) {
    const EntryRow *entry = row;
    uint32_t count = validator->entry_count;
    bool label = !strcmp(entry->kind, "label"), last = entry->position + 1 == count;
    bool instruction = !strcmp(entry->kind, "instruction") || !strcmp(entry->kind, "bundled") ||
                       !strcmp(entry->kind, "debug");
    if (!expect(validator, entry->position == validator->row, "the positions have a gap") ||
        !expect(validator,
                last ? !strcmp(entry->kind, "end") && !entry->id && !entry->block
                     : label || (instruction && entry->position),
                "one is of the wrong kind for its place") ||
        !expect(validator,
                entry->id < count + MOST_UNUSED_IDS && !known_entry(validator, entry->id),
                "an id is too great, or is used twice") ||
        !expect(validator,
                label ? entry->block < count + MOST_UNUSED_IDS &&
                            !is_allowed(validator, A_BLOCK, entry->block)
                      : last || is_allowed(validator, A_BLOCK, entry->block),
                "one is in the wrong block"))
        return false;
    vector_extend(&validator->entries, entry->id + 1);
    validator->entries.items[entry->id] = (KnownEntry){true,
                                                       label,
                                                       entry->position,
                                                       entry->block,
                                                       entry->first_step,
                                                       entry->origin,
                                                       validator->last_label};
    if (label)
        bits_add(&validator->ids[A_BLOCK], entry->block);
    validator->last_label = label ? entry->id : validator->last_label;
    return true;
}

static bool learn_bank(Validator *validator, const char *name) {
    size_t length = strlen(name);
    if (names_find(&validator->banks, name, length) == NAME_ABSENT)
        names_set(&validator->banks, arena_string(&validator->arena, name, length), length, 0);
    return expect(validator, validator->banks.count <= MOST_BANKS, "there are too many banks");
}

static bool learn_register(Validator *validator, const void *row) {
    const RegisterRow *reg = row;
    bool virtual = !strcmp(reg->kind, "virtual"), physical = !strcmp(reg->kind, "physical");
    if (!expect(validator, reg->id == ++validator->register_count, "the ids have a gap"))
        return false;
    bits_add(&validator->ids[virtual ? A_VIRTUAL : physical ? A_PHYSICAL : A_SPILL_SLOT], reg->id);
    return expect(validator, virtual || physical || !strcmp(reg->kind, "slot"),
                  "one is of no known kind") &&
           expect(validator, *reg->name, "one has no name") &&
           expect(validator, physical || virtual == (*reg->bank != 0), "one has the wrong bank") &&
           expect(validator,
                  reg->families.count == reg->units.count &&
                      reg->families.count <= (physical ? MOST_FAMILIES : 0),
                  "one has the wrong families") &&
           learn_bank(validator, reg->bank);
}

static bool learn_id(Validator *validator, Bits *ids, uint32_t id, const Numbers *registers) {
    if (!expect(validator, id < MOST_CLASSES && registers->count <= MOST_PHYSICALS,
                "an id is too great, or a list too long"))
        return false;
    bits_add(ids, id);
    return true;
}

static bool learn_class(Validator *validator, const void *row) {
    const ClassRow *class = row;
    return expect(validator, class->width <= MOST_FAMILIES, "a class is too wide") &&
           learn_id(validator, &validator->ids[A_CLASS], class->id, &class->allocatable) &&
           learn_bank(validator, class->bank);
}

static bool learn_subregister(Validator *validator, const void *row) {
    return expect(validator, ((const SubregisterRow *)row)->id == ++validator->subregister_count,
                  "the ids have a gap");
}

static bool learn_mask(Validator *validator, const void *row) {
    const MaskRow *mask = row;
    return learn_id(validator, &validator->ids[A_MASK], mask->id, &mask->clobbered);
}

static const struct {
    RowCheck *learn, *check;
} checks[TABLE_COUNT] = {
    [TABLE_TRACE] = {.learn = learn_heading},
    [TABLE_PASSES] = {.learn = learn_pass},
    [TABLE_STEPS] = {.check = check_step},
    [TABLE_QUESTIONS] = {.learn = learn_question},
    [TABLE_ENTRIES] = {.learn = learn_entry},
    [TABLE_REGISTERS] = {.learn = learn_register},
    [TABLE_CLASSES] = {.learn = learn_class},
    [TABLE_SUBREGISTERS] = {.learn = learn_subregister},
    [TABLE_MASKS] = {.learn = learn_mask},
    [TABLE_INSTRUCTIONS] = {.check = check_instruction},
    [TABLE_BLOCKS] = {.check = check_block},
    [TABLE_VIRTUALS] = {.check = check_virtual},
    [TABLE_SEGMENTS] = {.check = check_segment},
    [TABLE_ACCESSES] = {.check = check_access},
};

bool is_allowed(const Validator *validator, unsigned meaning, uint32_t number) {
    if (!number && meaning & OR_NONE)
        return true;
    switch (meaning &= ~(unsigned)OR_NONE) {
    case ANY_NUMBER:
        return true;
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
    case A_SUBREGISTER:
        return number <= validator->subregister_count;
    case A_REGISTER:
        return number && number <= validator->register_count;
    default:
        return bits_has(&validator->ids[meaning], number);
    }
}

static bool is_allowed_real(const Validator *validator, unsigned meaning, double real) {
    if (isnan(real))
        return meaning & OR_NONE;
    return real >= 0 && (meaning != (A_COUNT | OR_NONE) ||
                         (real <= validator->entry_count && real == floor(real)));
}

static bool check_columns(Validator *validator, const Table *table, const void *row) {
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

static bool keep_going(Validator *validator, TableId id) {
    return progress_continue(validator->progress, "checking the trace", id, TABLE_COUNT) ||
           fail_cancelled(validator->error);
}

// With `columns`, each row's columns are checked first.
static bool check_rows(Validator *validator, TableId id, bool columns, RowCheck *check) {
    const Table *table = table_of(id);
    Query query =
        database_rows(validator->database, id, table->key_count ? "" : "ORDER BY 1", 0, 0);
    OWNED void *row = memory_allocate(1, table->row_size);
    bool sound = true;
    validator->table = table->name;
    for (validator->row = 0; sound && query_row(&query, row); validator->row++) {
        const Lifetime *life = table->key_count ? row : NULL;
        sound = expect(validator, !life || life->since < life->until,
                       "a version ends before it begins") &&
                (!columns || check_columns(validator, table, row)) &&
                (!check || check(validator, row)) && keep_going(validator, id);
        row_free(id, row);
    }
    query_end(&query);
    return sound;
}

static bool learn_lives(Validator *validator, TableId id) {
    Query query = database_select(validator->database, 0, "SELECT %s, since, until FROM %s",
                                  table_of(id)->columns[0].name, table_of(id)->name);
    for (uint32_t thing; query_number(&query, &thing);)
        vector_push(&validator->lives[id],
                    (LifeSpan){thing, {query_column(&query, 1), query_column(&query, 2)}});
    validator->table = table_of(id)->name;
    return expect(validator, spans_join(&validator->lives[id]), "a thing has two versions at once");
}

// Following origins must come to an end. Each chain is marked with where it was entered.
static bool check_origins(Validator *validator) {
    OWNED uint32_t *entered = memory_allocate(validator->entries.count, sizeof *entered);
    bool circular = false;
    for (uint32_t first = 1; !circular && first < validator->entries.count; first++) {
        uint32_t id = first;
        for (; id && !entered[id]; id = validator->entries.items[id].origin)
            entered[id] = first;
        circular = entered[id] == first;
    }
    validator->table = "entries";
    return expect(validator, !circular, "one is its own origin");
}

static bool check_outline(Validator *validator) {
    const Spans *lines = &validator->lives[TABLE_INSTRUCTIONS];
    uint32_t steps = database_number(validator->database, "SELECT count(*) FROM steps", 0, 0);
    validator->table = "trace";
    return expect(validator,
                  database_number(validator->database, "SELECT count(*) FROM trace", 0, 0),
                  "it is empty") &&
           expect(validator,
                  validator->pass_ends.count &&
                      vector_last(&validator->pass_ends) == validator->last_step &&
                      steps - 1 == validator->last_step,
                  "its passes and steps do not end at its last step") &&
           expect(validator,
                  validator->entry_count > 1 && validator->entry_count <= MOST_ENTRIES &&
                      spans_cover(lines, 0, (Lifetime){0, validator->last_step + 1}),
                  "its code has no end") &&
           expect(validator, bits_count(&validator->ids[A_PHYSICAL]) <= MOST_PHYSICALS,
                  "it has too many physical registers");
}

static bool validate(Validator *validator) {
    validator->entry_count =
        database_number(validator->database, "SELECT count(*) FROM entries", 0, 0);
    for (TableId id = 0; id < TABLE_COUNT; id++)
        if ((checks[id].learn && !check_rows(validator, id, false, checks[id].learn)) ||
            (table_of(id)->key_count == 1 && !learn_lives(validator, id)))
            return false;
    bool sound = check_outline(validator);
    for (TableId id = 0; sound && id < TABLE_COUNT; id++)
        sound = check_rows(validator, id, true, checks[id].check);
    return sound && check_origins(validator) && check_links(validator) && check_ranges(validator);
}

bool trace_validate(Database *database, const Progress *progress, Error *error) {
    Validator validator = {.database = database, .progress = progress, .error = error};
    bool sound = validate(&validator);
    for (Meaning meaning = 0; meaning < MEANING_COUNT; meaning++)
        vector_free(&validator.ids[meaning]);
    for (TableId id = 0; id < TABLE_COUNT; id++)
        vector_free(&validator.lives[id]);
    vector_free(&validator.pass_ends, &validator.entries, &validator.links, &validator.segments);
    names_free(&validator.banks);
    arena_free(&validator.arena);
    return database_ok(database, error) && sound;
}
