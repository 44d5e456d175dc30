// All that passwalk knows of version 1 of the format.
#include "db/saved/migration.h"

#include "db/store/operands.h"
#include "engine/analysis/statistics.h"
#include "engine/formats/mir/memory.h"
#include "engine/target/teaching.h"

#include <ctype.h>

// Version 1 has 0 for a count of spill code that no pass could have made yet.
static void clear_unknown_figures(Database *run) {
    bool observed = database_number(run, "SELECT observed FROM trace", 0, 0);
    KnownFigures known = {0};
    Query query = database_rows(run, TABLE_PASSES, "ORDER BY id", 0, 0);
    for (PassRow pass; query_row(&query, &pass); row_free(TABLE_PASSES, &pass)) {
        const char *stopped =
            "SELECT kind = 'failure' OR rule = 'cannot-run' FROM steps WHERE step = ?1";
        if (!database_number(run, stopped, pass.last_step, 0))
            known_figures_add(&known, pass.name, observed, !pass.id);
        known_figures_add_unchanged(&known, pass.unchanged);
        if (!known.spill_code)
            database_number(run,
                            "UPDATE passes SET spills = NULL, reloads = NULL, spill_cost = NULL, "
                            "reload_cost = NULL WHERE id = ?1",
                            pass.id, 0);
        if (!known.rematerialised)
            database_number(run, "UPDATE passes SET rematerialised = NULL WHERE id = ?1", pass.id,
                            0);
    }
}

// Version 1 has no operands. Those that bear on values and addresses are derived from its lists of
// registers and, for constants and memory operands, from the printed code.

typedef struct Upgrade {
    Bits slots;
    bool teaching;
    NameTable bases;
    Arena arena;
    InstructionRow row;
    uint32_t reads_taken;
} Upgrade;

static void add_place(Upgrade *upgrade, uint32_t id, uint32_t subregister, uint16_t flags) {
    bool slot = bits_has(&upgrade->slots, id);
    pack_operand(&upgrade->row.operands, (Operand){.kind = slot ? OPERAND_STACK : OPERAND_REGISTER,
                                                   .flags = slot ? 0 : flags,
                                                   .subregister = (uint16_t)subregister,
                                                   .number = id});
}

static void add_read(Upgrade *upgrade) {
    const InstructionRow *row = &upgrade->row;
    uint32_t index = upgrade->reads_taken++;
    if (index < row->reads.count)
        add_place(upgrade, row->reads.items[index],
                  subregister_listed(&row->read_subregisters, index), 0);
}

static void add_value(Upgrade *upgrade, const char *text, bool negated) {
    const char *digits = text + (*text == '-');
    bool hexadecimal = *digits == '0' && tolower((unsigned char)digits[1]) == 'x';
    uint64_t number = strtoull(digits, NULL, hexadecimal ? 16 : 10);
    number = negated != (digits != text) ? -number : number;
    if (isdigit((unsigned char)*digits))
        pack_operand(&upgrade->row.operands,
                     (Operand){.kind = OPERAND_IMMEDIATE, .immediate = (int64_t)number});
    else
        add_read(upgrade);
}

// The teaching machine's constants, as in "x = 4", "x = y + 4" and "M[p - 4]".
static void add_constants(Upgrade *upgrade) {
    const InstructionRow *row = &upgrade->row;
    bool cell = words_contain("READ_CELL WRITE_CELL", row->opcode);
    const char *text = strstr(row->brief, cell ? "M[" : "= ");
    if (text && !strcmp(row->opcode, "INTEGER")) {
        add_value(upgrade, strrchr(text, ' ') + 1, false);
    } else if (text &&
               (cell || (words_contain("ADD SUBTRACT", row->opcode) && row->reads.count < 2))) {
        add_value(upgrade, text + 2, false);
        text += 2 + strcspn(text + 2, " ]");
        bool minus = string_starts_with(text, " - ");
        add_value(upgrade, minus || string_starts_with(text, " + ") ? text + 3 : "0",
                  cell && minus);
    }
}

// Each piece is a part of the result, a source, and a part of that.
static void add_sources(Upgrade *upgrade) {
    const InstructionRow *row = &upgrade->row;
    bool sequence = !strcmp(row->opcode, "REG_SEQUENCE");
    bool inserts = words_contain("INSERT_SUBREG SUBREG_TO_REG", row->opcode);
    bool extracts = !strcmp(row->opcode, "EXTRACT_SUBREG");
    if (!strcmp(row->opcode, "SUBREG_TO_REG"))
        pack_operand(&upgrade->row.operands, (Operand){.kind = OPERAND_IMMEDIATE});
    for (uint32_t index = 0; index < row->pieces.count / 3; index++) {
        const uint32_t *piece = &row->pieces.items[3 * index];
        add_place(upgrade, piece[1], extracts ? 0 : piece[2], 0);
        if (2 * index + 1 < row->incoming.count)
            pack_operand(
                &upgrade->row.operands,
                (Operand){.kind = OPERAND_BLOCK, .number = row->incoming.items[2 * index + 1]});
        else if (sequence || extracts || (inserts && 3 * index + 3 == row->pieces.count))
            pack_operand(&upgrade->row.operands,
                         (Operand){.kind = OPERAND_SUBREGISTER, .number = piece[extracts ? 2 : 0]});
    }
}

static void add_reference(Upgrade *upgrade) {
    const char *text = upgrade->row.text, *memory = strstr(text, " :: ");
    if (!memory)
        return;
    OWNED VECTOR(Operand) slots = {0};
    for (const char *at = text; (at = strstr(at, " %stack.")) && at < memory;)
        vector_push(&slots, (Operand){.kind = OPERAND_TEXT, .text = ++at});
    Instruction model = {.operands = slots.items,
                         .operand_count = slots.count,
                         .memory = arena_string(&upgrade->arena, memory, strlen(memory))};
    pack_reference(&upgrade->row.reference, read_memory_operands(&model, &upgrade->bases));
}

static void upgrade_row(Upgrade *upgrade) {
    InstructionRow *row = &upgrade->row;
    bool transfers = words_contain("spill reload", row->role) && !row->incoming.count;
    bool moves = row->pieces.count && !transfers;
    row->traits = TRAIT_PARTIAL | (transfers && !row->pieces.count ? TRAIT_FOLDED : 0);
    // What a COPY reads after its source is implicit.
    bool copies = !strcmp(row->opcode, "COPY");
    upgrade->reads_taken = !moves   ? 0
                           : copies ? 1 + !!row->written_subregisters.count
                                    : row->reads.count;
    for (uint32_t index = 0; index < row->writes.count; index++) {
        uint32_t reg = row->writes.items[index],
                 part = subregister_listed(&row->written_subregisters, index);
        add_place(upgrade, reg, part,
                  IS_DEF | (part && !numbers_contain(&row->reads, reg) ? IS_UNDEF : 0));
        if (moves && !index)
            add_sources(upgrade);
    }
    if (upgrade->teaching)
        add_constants(upgrade);
    while (upgrade->reads_taken < row->reads.count)
        add_read(upgrade);
    if (row->mask)
        pack_operand(&row->operands, (Operand){.kind = OPERAND_MASK, .number = row->mask});
    add_reference(upgrade);
}

static void derive_operands(Database *run) {
    Upgrade upgrade = {
        .teaching = database_number(run, "SELECT target = '" TEACHING_TARGET "' FROM trace", 0, 0)};
    Query query = database_query(
        run,
        "SELECT id FROM registers WHERE kind = 'slot' AND id <= (SELECT count(*) FROM registers)",
        0, 0);
    for (uint32_t id; query_number(&query, &id);)
        bits_add(&upgrade.slots, id);
    OWNED VECTOR(InstructionRow) rows = {0};
    rows_read(&rows, database_rows(run, TABLE_INSTRUCTIONS, "", 0, 0));
    database_execute(run, "DELETE FROM instructions");
    vector_each (InstructionRow, row, &rows) {
        upgrade.row = *row;
        upgrade.row.operands = upgrade.row.reference = (Numbers){0};
        upgrade_row(&upgrade);
        database_insert(run, TABLE_INSTRUCTIONS, &upgrade.row);
        vector_free(&upgrade.row.operands, &upgrade.row.reference);
        row_free(TABLE_INSTRUCTIONS, row);
    }
    // A label's opcode was NULL until it was read.
    database_execute(run, "UPDATE instructions SET opcode = NULL WHERE opcode = ''");
    database_number(
        run,
        "UPDATE opcodes SET flags = CASE memory WHEN 'use' THEN ?1 WHEN 'def' THEN ?2 ELSE 0 END",
        OPCODE_LOADS, OPCODE_STORES);
    database_number(run,
                    "UPDATE opcodes SET flags = ?1 WHERE memory = 'none' AND name IN (SELECT "
                    "opcode FROM instructions WHERE pieces != '[]')",
                    OPCODE_BITCAST, 0);
    vector_free(&upgrade.slots);
    names_free(&upgrade.bases);
    arena_free(&upgrade.arena);
}

// Version 1 tells the versions of a variable x only by their names: x.1, x.2 and so on.
static void record_versions(Database *run) {
    database_execute(
        run, "INSERT INTO decisions (step, id, kind, register, other, entry, cause, cause_step) "
             "SELECT born, made.id, 'version', made.id, variable.id, 0, 0, 0 "
             "FROM (SELECT register, min(since) AS born FROM virtuals GROUP BY 1) "
             "JOIN passes ON passes.name = 'ssa' AND born BETWEEN first_step AND last_step "
             "JOIN registers AS made ON made.id = register JOIN registers AS variable ON "
             "variable.name = substr(made.name, 1, length(rtrim(made.name, '0123456789')) - 1)");
}

void migrate_run(Database *run, uint32_t version) {
    if (version > 1)
        return;
    clear_unknown_figures(run);
    record_versions(run);
    derive_operands(run);
}
