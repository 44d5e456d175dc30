// Random x86 programs in SSA form are run after every step of phi-elim and two-address, and must
// always compute what they did at first.
#include "engine/analysis/intervals.h"
#include "engine/check/verifier.h"
#include "engine/driver/pipeline.h"
#include "engine/ir/observer.h"

#include "tests/unit/fixture.h"

enum { PROGRAMS = 80, MOST_BLOCKS = 7, VALUES = 6, PHIS = 3, MOST_REGISTERS = 512, OUTPUTS = 40 };

// Block n defines %(n * VALUES) and on. It can read its own earlier values and its dominators'.
typedef struct Writer {
    uint64_t seed;
    uint32_t count;
    uint32_t arms[MOST_BLOCKS][2];    // the second is the next block, or an explicit jump
    uint32_t dominators[MOST_BLOCKS]; // a bit for each
    Text text;
} Writer;

static bool leads(const Writer *writer, uint32_t from, uint32_t to) {
    return writer->arms[from][0] == to || writer->arms[from][1] == to;
}

static void choose_graph(Writer *writer) {
    uint32_t count = writer->count = 2 + fixture_random(&writer->seed, MOST_BLOCKS - 1);
    for (uint32_t block = 0; block < count; block++) {
        uint32_t next = fixture_random(&writer->seed, 2);
        writer->arms[block][next] = block + 1 < count ? block + 1 : 1;
        writer->arms[block][!next] = 1 + fixture_random(&writer->seed, count - 1);
        writer->dominators[block] = block ? UINT32_MAX : 1;
    }
    for (uint32_t round = 0; round < count; round++)
        for (uint32_t to = 1; to < count; to++)
            for (uint32_t from = 0; from < count; from++)
                if (leads(writer, from, to))
                    writer->dominators[to] &= writer->dominators[from] | 1U << to;
}

static uint32_t any_value(Writer *writer, uint32_t block, uint32_t defined) {
    for (;;) {
        uint32_t value = fixture_random(&writer->seed, writer->count * VALUES);
        uint32_t home = value / VALUES;
        if (home == block ? value % VALUES < defined : writer->dominators[block] >> home & 1)
            return value;
    }
}

static void write_phi(Writer *writer, uint32_t block) {
    const char *separator = "PHI";
    for (uint32_t from = 0; from < writer->count; from++) {
        if (!leads(writer, from, block))
            continue;
        // Reading the block's own PHIs round a loop makes swaps and cycles.
        bool cycle = writer->dominators[from] >> block & 1 && fixture_random(&writer->seed, 2);
        uint32_t source = cycle ? block * VALUES + fixture_random(&writer->seed, PHIS)
                                : any_value(writer, from, VALUES);
        text_format(&writer->text, "%s %%%u, %%bb.%u", separator, source, from);
        separator = ",";
    }
}

static void write_operation(Writer *writer, uint32_t block, uint32_t index) {
    static const char *const opcodes[] = {"ADD32rr", "SUB32rr", "XOR32rr", "IMUL32rr"};
    uint32_t left = any_value(writer, block, index), right = any_value(writer, block, index);
    uint32_t choice = fixture_random(&writer->seed, COUNT_OF(opcodes) + 1);
    if (choice < COUNT_OF(opcodes))
        text_format(&writer->text, "%%%u:gr32 = %s %%%u, %%%u, implicit-def dead $eflags",
                    block * VALUES + index, opcodes[choice], left, right);
    else
        text_format(&writer->text,
                    "CMP32rr %%%u, %%%u, implicit-def $eflags\n"
                    "%%%u:gr32 = CMOV32rr %%%u, %%%u, %u, implicit $eflags",
                    left, right, block * VALUES + index, left, right,
                    2 + fixture_random(&writer->seed, 4));
}

static void write_block(Writer *writer, uint32_t block) {
    Text *text = &writer->text;
    text_format(text, "bb.%u:\n", block);
    for (uint32_t index = 0; index < VALUES; index++) {
        if (index < PHIS)
            text_format(text, "%%%u:gr32 = ", block * VALUES + index);
        if (index >= PHIS)
            write_operation(writer, block, index);
        else if (block)
            write_phi(writer, block);
        else
            text_format(text, "MOV32ri %u", fixture_random(&writer->seed, INT32_MAX));
        text_add_character(text, '\n');
    }
    uint32_t shown = any_value(writer, block, VALUES), compared = any_value(writer, block, VALUES);
    text_format(text,
                "$eax = COPY %%%u\nCMP32rr %%%u, %%%u, implicit-def $eflags\n"
                "JCC_1 %%bb.%u, 2, implicit $eflags\n",
                shown, shown, compared, writer->arms[block][0]);
    if (writer->arms[block][1] != block + 1 || fixture_random(&writer->seed, 2))
        text_format(text, "JMP_1 %%bb.%u\n", writer->arms[block][1]);
}

typedef struct Machine {
    uint32_t values[MOST_REGISTERS];
    uint32_t left, right; // as last compared
    uint32_t outputs[OUTPUTS], output_count;
} Machine;

static uint32_t value_of(const Machine *machine, const Operand *operand) {
    if (operand->kind == OPERAND_IMMEDIATE)
        return (uint32_t)operand->immediate;
    return is_virtual(register_in(operand)) ? machine->values[virtual_index(operand->reg)] : 0;
}

// Conditions 2 to 5 are below, not below, equal and not equal.
static bool holds(const Machine *machine, int64_t condition) {
    assert_in_range(condition, 2, 5);
    return (condition < 4 ? machine->left < machine->right : machine->left == machine->right) !=
           (condition & 1);
}

static uint32_t compute(const Machine *machine, const char *opcode, const Operand *operands) {
    uint32_t left = value_of(machine, &operands[1]);
    if (!strcmp(opcode, "COPY") || !strcmp(opcode, "MOV32ri"))
        return left;
    uint32_t right = value_of(machine, &operands[2]);
    if (!strcmp(opcode, "ADD32rr"))
        return left + right;
    if (!strcmp(opcode, "SUB32rr"))
        return left - right;
    if (!strcmp(opcode, "XOR32rr"))
        return left ^ right;
    if (!strcmp(opcode, "IMUL32rr"))
        return left * right;
    if (!strcmp(opcode, "CMOV32rr"))
        return holds(machine, operands[3].immediate) ? right : left;
    assert_string_equal(opcode, "LEA64_32r");
    return left + right * value_of(machine, &operands[3]) + value_of(machine, &operands[4]);
}

// The PHIs of a block all read before any writes.
static const Instruction *enter(Machine *machine, const Block *from, const Block *to) {
    assert_true(block_has_successor(from, to));
    uint32_t arriving[PHIS] = {0}, count = 0;
    const Instruction *at;
    for (at = to->label->next; is_phi(at); at = at->next, count++)
        for (uint32_t index = 1; index < at->operand_count; index += 2)
            if (at->operands[index + 1].block == from)
                arriving[count] = value_of(machine, &at->operands[index]);
    for (at = to->label->next, count = 0; is_phi(at); at = at->next)
        machine->values[virtual_index(at->operands[0].reg)] = arriving[count++];
    return at;
}

static Machine evaluate(const Function *function) {
    Machine machine = {0};
    assert_true(function->virtuals.count <= MOST_REGISTERS);
    for (const Instruction *at = function->first->next; machine.output_count < OUTPUTS;) {
        const char *opcode = opcode_of(function, at)->name;
        const Operand *operands = at->operands;
        if (at->opcode == OP_NONE) {
            at = enter(&machine, at->previous->block, at->block);
            continue;
        }
        if (operands[0].kind == OPERAND_BLOCK) {
            bool taken = at->operand_count == 1 || holds(&machine, operands[1].immediate);
            at = taken ? enter(&machine, at->block, operands[0].block) : at->next;
            continue;
        }
        if (!strcmp(opcode, "CMP32rr")) {
            machine.left = value_of(&machine, &operands[0]);
            machine.right = value_of(&machine, &operands[1]);
        } else if (is_virtual(operands[0].reg)) {
            machine.values[virtual_index(operands[0].reg)] = compute(&machine, opcode, operands);
        } else {
            machine.outputs[machine.output_count++] = compute(&machine, opcode, operands);
        }
        at = at->next;
    }
    return machine;
}

typedef struct Watch {
    const char *program;
    Machine first;
    uint32_t splits, commutes, three_address;
} Watch;

static bool check_step(void *context, Function *function, const Step *step) {
    Watch *watch = context;
    Error error = {0};
    if (!verify_function(function, 0, &error))
        fail_msg("%s\nafter: %s\nin:\n%s", error.message, step->text, watch->program);
    if (memcmp(evaluate(function).outputs, watch->first.outputs, sizeof watch->first.outputs) != 0)
        fail_msg("the output changes after: %s\nin:\n%s", step->text, watch->program);
    // With all intervals current, the verifier sees any that the next step wrongly keeps.
    each_virtual (reg, function)
        interval_of(function, reg);
    watch->splits += step->kind == STEP_SPLIT_EDGE;
    watch->commutes += step->kind == STEP_COMMUTE;
    watch->three_address += step->kind == STEP_THREE_ADDRESS;
    return true;
}

static void print_code(Text *text, const Function *function) {
    each_block (block, function)
        each_instruction (instruction, block)
            function->syntax->print_instruction(text, function, instruction, PRINT_FULL);
}

static void check_program(Watch *watch, const char *passes) {
    Fixture fixture = fixture_read("x86-64", "", watch->program);
    Error error = {0};
    Function *unwatched = module_read_function(fixture.module, 0, &error);
    PassOptions options = {.passes = passes, .verify = true};
    watch->first = evaluate(fixture.function);
    function_observe(fixture.function, &(Observer){.context = watch, .step = check_step});
    assert_true(pipeline_run(fixture.function, &options, NULL, NULL, &error));
    assert_true(pipeline_run(unwatched, &options, NULL, NULL, &error));

    Text code = {0};
    print_code(&code, unwatched);
    print_code(&fixture.code, fixture.function);
    assert_string_equal(text_string(&code), text_string(&fixture.code));
    text_free(&code);
    function_free(unwatched);
    fixture_free(&fixture);
}

static void every_step_keeps_the_meaning(void **state) {
    (void)state;
    Writer writer = {.seed = 5};
    Watch watch = {0};
    for (int round = 0; round < PROGRAMS; round++) {
        text_truncate(&writer.text, 0);
        choose_graph(&writer);
        for (uint32_t block = 0; block < writer.count; block++)
            write_block(&writer, block);
        watch.program = writer.text.bytes;
        check_program(&watch, round % 4 ? "phi-elim,two-address" : "two-address,phi-elim");
    }
    assert_true(watch.splits > 20 && watch.commutes > 20 && watch.three_address > 20);
    text_free(&writer.text);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_step_keeps_the_meaning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
