// Dominator-based value numbering, after Briggs, Cooper and Simpson. Each value gets a number, and
// an expression is its operation and its operands' numbers. A walk down the dominator tree keeps a
// table of the expressions that every path has computed; one that is in it need not be again.
//
//     x = a + b      #3 is #1 + #2            x = a + b
//     c = a          c is #1            =>
//     y = b + c      #1 + #2 is there
//     print y                                 print x
//
// A PHI is met before what its back edges bring, so the walk is repeated if one of those changes.
#include "engine/analysis/flow.h"
#include "engine/check/witness.h"
#include "engine/ir/edit.h"
#include "engine/ir/question.h"
#include "engine/passes/passes.h"
#include "engine/passes/textbook.h"
#include "engine/target/teaching.h"

enum { MOST_ROWS_SHOWN = 12 };

// What is known of an operand.
typedef struct Atom {
    enum { ATOM_CONSTANT, ATOM_NUMBERED, ATOM_NOT_YET_MET } kind;
    int64_t value; // the integer, the value number or the register
} Atom;

typedef struct ValueRow {
    const Instruction *def;
    uint32_t number;
    const char *key;        // NULL if nothing can match it
    const char *expression; // as it is shown
} ValueRow;

typedef struct Numberer {
    Function *function;
    Instructions defs; // by virtual index
    uint32_t round, numbers_given;
    Numbers numbers;        // by virtual index; 0 until its def is met
    VECTOR(ValueRow) table; // a stack, with the entry block's rows at the bottom
    NameTable rows;         // from a key to the place that its row had last
    Arena arena;            // the rows' strings
    Bits visited;           // ids of blocks
    bool phi_changed;       // in one of those

    // Of the expression in hand.
    VECTOR(Atom) atoms;
    Keys order;
    Text key;
} Numberer;

static uint32_t operation_of(const Function *function, const Instruction *instruction) {
    return teaching_operation(function->target, instruction->opcode);
}

// Expressions

// Why it cannot be looked up, or NULL. A division can: if it fails, the earlier one has already.
static const char *why_opaque(const Function *function, const Instruction *def) {
    uint32_t operation = operation_of(function, def);
    if (operation == DO_PARAMETER)
        return "it is an argument";
    if (operation == DO_CALL || operation == DO_ALLOCATE)
        return "its result may differ each time";
    if (has_flag(function, def, OPCODE_LOADS))
        return "this pass does not number loads by what they read, so no two match";
    each_operand (operand, def)
        if (is_physical(register_in(operand)))
            return "a physical register may change between two reads";
    return operation >= DO_INTEGER || is_phi(def) ? NULL : "nothing is known of it";
}

// What gives the same result with the operands swapped, or 0. Floating-point sums and products are
// left out, since the order decides which of two NaNs comes out.
static uint32_t mirror_of(uint32_t operation) {
    static const uint32_t pairs[][2] = {
        {DO_ADD, DO_ADD},         {DO_MULTIPLY, DO_MULTIPLY},
        {DO_AND, DO_AND},         {DO_OR, DO_OR},
        {DO_XOR, DO_XOR},         {DO_EQUAL, DO_EQUAL},
        {DO_UNEQUAL, DO_UNEQUAL}, {DO_LESS, DO_GREATER},
        {DO_EQ, DO_EQ},           {DO_AT_MOST, DO_AT_LEAST},
        {DO_LT, DO_GT},           {DO_LE, DO_GE},
        {DO_BOTH, DO_BOTH},       {DO_EITHER, DO_EITHER},
        {DO_FEQ, DO_FEQ},         {DO_FLT, DO_FGT},
        {DO_FLE, DO_FGE},         {DO_CEQ, DO_CEQ},
        {DO_CLT, DO_CGT},         {DO_CLE, DO_CGE},
    };
    for (size_t index = 0; index < COUNT_OF(pairs); index++)
        if (pairs[index][0] == operation || pairs[index][1] == operation)
            return pairs[index][pairs[index][0] == operation];
    return 0;
}

// A name for an integer is that integer, so that a + 1 matches a + one.
static Atom atom_of(const Numberer *numberer, const Operand *operand) {
    if (operand->kind == OPERAND_IMMEDIATE)
        return (Atom){ATOM_CONSTANT, operand->immediate};
    const Instruction *def = numberer->defs.items[virtual_index(operand->reg)];
    if (def && operation_of(numberer->function, def) == DO_INTEGER)
        return (Atom){ATOM_CONSTANT, def->operands[1].immediate};
    uint32_t number = numberer->numbers.items[virtual_index(operand->reg)];
    return number ? (Atom){ATOM_NUMBERED, number} : (Atom){ATOM_NOT_YET_MET, operand->reg};
}

static bool comes_first(Atom left, Atom right) {
    return left.kind != right.kind ? left.kind > right.kind : left.value < right.value;
}

// Puts the operands in `atoms`, in an order that does not depend on how they were written, and
// returns the operation that goes with that order.
static uint32_t normalise(Numberer *numberer, const Instruction *def) {
    Keys *order = &numberer->order;
    order->count = numberer->atoms.count = 0;
    for (uint32_t index = 1; index < def->operand_count; index += 1 + is_phi(def))
        vector_push(order,
                    (uint64_t)(is_phi(def) ? def->operands[index + 1].block->id : 0) << 32 | index);
    keys_sort(order);
    vector_each (const uint64_t, key, order)
        vector_push(&numberer->atoms, atom_of(numberer, &def->operands[(uint32_t)*key]));
    Atom *atoms = numberer->atoms.items;
    uint32_t operation = operation_of(numberer->function, def), mirror = mirror_of(operation);
    if (!mirror || comes_first(atoms[0], atoms[1]))
        return operation;
    if (!comes_first(atoms[1], atoms[0]))
        return MINIMUM(operation, mirror);
    Atom first = atoms[0];
    atoms[0] = atoms[1];
    atoms[1] = first;
    return mirror;
}

// A PHI means something only in its own block.
static void make_key(Numberer *numberer, const Instruction *def, uint32_t operation) {
    Text *key = &numberer->key;
    text_truncate(key, 0);
    text_add_number(key, is_phi(def) ? -(int64_t)def->block->id : operation);
    vector_each (const Atom, atom, &numberer->atoms) {
        text_add_character(key, "=#?"[atom->kind]);
        text_add_number(key, atom->value);
    }
}

// The instruction's own right-hand side, with numbers in place of names.
static const char *spell(Numberer *numberer, const Instruction *def) {
    Function *function = numberer->function;
    if (!explaining(function))
        return "";
    OWNED Text text = {0};
    uint32_t operation = operation_of(function, def);
    const char *name = function->syntax->operator_name(operation);
    const char *infix = is_bril(function) ? NULL : name;
    if (operation >= DO_INTEGER && operation <= DO_CHARACTER) {
        const Operand *constant = &def->operands[1];
        if (!is_bril(function))
            return constant->text
                       ? constant->text
                       : arena_format(&numberer->arena, "%lld", (long long)constant->immediate);
        function->syntax->print_instruction(&text, function, def, PRINT_BRIEF);
        size_t result = strlen(virtual_of(function, result_register(def))->name);
        return arena_format(&numberer->arena, "%s", text.bytes + result + strlen(" = "));
    }
    text_add(&text, is_phi(def) ? "phi " : operation == DO_NEGATE ? "-" : "");
    if (is_bril(function) && !is_phi(def))
        text_format(&text, "%s ", name);
    for (uint32_t index = 1; index < def->operand_count; index += 1 + is_phi(def)) {
        Atom atom = atom_of(numberer, &def->operands[index]);
        if (index > 1)
            text_format(&text, " %s%s", infix ? infix : "", infix ? " " : "");
        if (atom.kind == ATOM_NOT_YET_MET)
            print_register(&text, function, (Register)atom.value);
        else
            text_format(&text, "%s%lld", atom.kind == ATOM_NUMBERED ? "#" : "",
                        (long long)atom.value);
    }
    return text_keep(&text, &numberer->arena);
}

// The table

// The newest rows come first, since a small screen shows only a few. All but the `kept` oldest are
// about to be dropped.
static void explain_table(Numberer *numberer, uint32_t kept, const ValueRow *marked,
                          const char *mark) {
    Function *function = numberer->function;
    if (!explaining(function) || !numberer->table.count)
        return;
    explain_heading(function, "number\texpression\theld by\tfrom\t");
    const ValueRow *rows = numberer->table.items;
    uint32_t older = numberer->table.count - MINIMUM(numberer->table.count, MOST_ROWS_SHOWN);
    bool far = marked && marked < rows + older;
    for (uint32_t index = numberer->table.count; index + far > older; index--) {
        const ValueRow *row = index > older ? &rows[index - 1] : marked;
        explain_row(function, "#{}\t{}\t{r}\t{}\t{}", row->number, row->expression,
                    result_register(row->def), row->def->block,
                    row == marked || row >= rows + kept ? mark : "");
    }
    if (older > far)
        explain_note(function, "The table has {n older row} too.", older - far);
}

static const ValueRow *look_up(const Numberer *numberer) {
    uint32_t index = names_find(&numberer->rows, numberer->key.bytes, numberer->key.length);
    const ValueRow *row = index < numberer->table.count ? &numberer->table.items[index] : NULL;
    return row && row->key && !strcmp(row->key, numberer->key.bytes) ? row : NULL;
}

// `opaque` is why it has no key, or NULL.
static void add_row(Numberer *numberer, const Instruction *def, const char *opaque) {
    Function *function = numberer->function;
    ValueRow row = {def, ++numberer->numbers_given, NULL, opaque ? "?" : spell(numberer, def)};
    if (!opaque) {
        row.key = arena_string(&numberer->arena, numberer->key.bytes, numberer->key.length);
        names_set(&numberer->rows, row.key, numberer->key.length, numberer->table.count);
    }
    numberer->numbers.items[virtual_index(result_register(def))] = row.number;
    vector_push(&numberer->table, row);
    if (numberer->round > 1)
        return;
    explain_table(numberer, numberer->table.count, &vector_last(&numberer->table), "new");
    explain_about(function, def);
    if (opaque)
        explain(function, STEP_NEW_VALUE, "opaque", "{r} gets a number of its own, #{}: {}.",
                result_register(def), row.number, opaque);
    else
        explain(function, STEP_NEW_VALUE, "not-in-table",
                "{r} gets the new number #{}: {} is not in the table.", result_register(def),
                row.number, row.expression);
}

static const ValueRow *row_of(const Numberer *numberer, Register holder) {
    for (uint32_t index = numberer->table.count; explaining(numberer->function) && index--;)
        if (result_register(numberer->table.items[index].def) == holder)
            return &numberer->table.items[index];
    return NULL;
}

static void replace(Numberer *numberer, Instruction *def, Register holder, const char *rule,
                    const char *cause) {
    Function *function = numberer->function;
    Register result = result_register(def);
    edit_remove(function, def);
    each_user (reader, function, result)
        numberer->phi_changed |= is_phi(reader) && bits_has(&numberer->visited, reader->block->id);
    edit_merge_register(function, result, holder, 0);
    explain_table(numberer, numberer->table.count, row_of(numberer, holder), "match");
    explain_about(function, def);
    explain(function, STEP_REDUNDANT, rule, "Read {r} in place of {r}: {}, so both are #{}.",
            holder, result, cause, numberer->numbers.items[virtual_index(holder)]);
}

// The walk

// The one register that a copy or a PHI reads, its own result aside; or 0.
static Register only_source(const Instruction *def) {
    if (def->opcode != OP_COPY && !is_phi(def))
        return 0;
    Register only = 0;
    for (uint32_t index = 1; index < def->operand_count; index += 2) {
        Register source = register_in(&def->operands[index]);
        if (!is_virtual(source) || (only && source != only && source != result_register(def)))
            return 0;
        only = source == result_register(def) ? only : source;
    }
    return only;
}

static void number_def(Numberer *numberer, Instruction *def) {
    Function *function = numberer->function;
    Register source = only_source(def);
    if (source) {
        replace(numberer, def, source, is_phi(def) ? "one-source" : "copy",
                is_phi(def) ? "the PHI has nothing else to choose" : "it is only a copy");
        return;
    }
    const char *opaque = why_opaque(function, def);
    const ValueRow *row = NULL;
    if (!opaque) {
        make_key(numberer, def, normalise(numberer, def));
        row = look_up(numberer);
    }
    if (!opaque && numberer->round == 1)
        ask_whether(function, row, "Does the table have what `{}` computes?", def);
    if (!row) {
        add_row(numberer, def, opaque);
        return;
    }
    replace(numberer, def, result_register(row->def), is_phi(def) ? "same-phi" : "in-table",
            is_phi(def) ? "their PHIs choose the same on every edge"
                        : phrase(function, "{} is in the table", row->expression));
}

static void enter_block(Numberer *numberer, const Block *block) {
    Function *function = numberer->function;
    uint32_t kept = numberer->table.count;
    while (kept && !dominates(flow_of(function), numberer->table.items[kept - 1].def->block, block))
        kept--;
    uint32_t dropped = numberer->table.count - kept;
    bits_add(&numberer->visited, block->id);
    if (numberer->round == 1 && dropped) {
        explain_table(numberer, kept, NULL, "dropped");
        explain(function, STEP_LEAVE_SCOPE, "not-dominated",
                "Going on to {}, drop {n row}: some path leads here without computing {}.", block,
                dropped, dropped > 1 ? "them" : "it");
    }
    numberer->table.count = kept;
}

// Returns whether another round may find more.
static bool walk(Numberer *numberer, const Blocks *preorder) {
    Function *function = numberer->function;
    numberer->numbers.count = numberer->table.count = numberer->numbers_given = 0;
    vector_extend(&numberer->numbers, function->virtuals.count);
    bits_clear(&numberer->visited);
    numberer->phi_changed = false;
    for (uint32_t at = 0; at < preorder->count && keep_going(function, "gvn", at, preorder->count);
         at++) {
        enter_block(numberer, preorder->items[at]);
        each_instruction (def, preorder->items[at])
            if (defines_variable(def))
                number_def(numberer, def);
    }
    names_free(&numberer->rows);
    arena_free(&numberer->arena);
    return numberer->phi_changed && !function->cancelled;
}

static bool run(Run *run) {
    Function *function = run->function;
    Numberer numberer = {.function = function, .round = 1};
    vector_extend(&numberer.defs, function->virtuals.count);
    each_entry (entry, function)
        if (defines_variable(entry))
            numberer.defs.items[virtual_index(result_register(entry))] = entry;

    while (walk(&numberer, &flow_of(function)->preorder)) {
        numberer.round++;
        explain(function, STEP_ROUND, "phi-changed",
                "A PHI's source changed after the PHI was numbered, so number everything again. "
                "Round {} shows only what it removes.",
                numberer.round);
    }
    retake_witness(run);
    vector_free(&numberer.defs, &numberer.numbers, &numberer.table, &numberer.atoms,
                &numberer.order, &numberer.visited);
    text_free(&numberer.key);
    return true;
}

const Pass gvn_pass = {
    .name = "gvn",
    .summary = "Gives equal values one number (not an interval's), and computes each only once.",
    .obstacle = not_textbook_ssa,
    .run = run,
};
