// The checker accepts every sample's allocation, and rejects it with a fault put in. Each kind of
// fault is put in turn at every site where it is certain to change what some instruction reads.
#include "engine/check/check.h"
#include "engine/driver/formats.h"
#include "engine/driver/pipeline.h"
#include "engine/ir/copy.h"
#include "engine/ir/edit.h"
#include "engine/match/listing.h"
#include "tui/session/input.h"

#include "tests/unit/fixture.h"

#define ASSIGNING "phi-elim,two-address,coalesce,allocate"
#define ALL_PASSES ASSIGNING ",rewrite"

// Returns whether the instruction is a site for the fault, and if so puts it in.
typedef bool Spoil(Function *function, Instruction *at);

typedef struct Fault {
    const char *before, *after; // passes
    Spoil *spoil;
} Fault;

static void run_passes(Function *function, const char *passes, uint32_t limit) {
    Error error = {0};
    PassOptions options = {.passes = passes, .register_limit = limit};
    if (!pipeline_run(function, &options, NULL, NULL, &error))
        fail_msg("%s: %s", function->name, error.message);
}

// Puts the fault at the first site from entry `*id` on. Returns false if there is none.
static bool try_site(Module *module, const Fault *fault, uint32_t limit, uint32_t *id) {
    Error error = {0};
    Function *function = module_read_function(module, 0, &error);
    Function *input = function_copy(function);
    run_passes(function, fault->before, limit);
    Judgement judgement = check(input, function);
    if (judgement.verdict != VERDICT_PROVED)
        fail_msg("%s", judgement.findings.items->sentence);
    judgement_free(&judgement);
    bool found = false;
    for (; !found && *id < function->entries.count; ++*id) {
        Instruction *at = function->entries.items[*id];
        found = !at->removed && at->opcode != OP_NONE && fault->spoil(function, at);
    }
    run_passes(function, fault->after, limit);
    judgement = check(input, function);
    if (found && judgement.verdict != VERDICT_WRONG)
        fail_msg("%s, -k %u: the fault at entry %u is missed", function->name, limit, *id - 1);
    if (found)
        assert_int_equal(judgement.findings.items->kind, FINDING_READ);
    judgement_free(&judgement);
    function_free(input);
    function_free(function);
    return found;
}

static void check_fault(Fault fault) {
    uint32_t sites = 0;
    const EmbeddedFile *file;
    for (uint32_t sample = 0; (file = sample_at(sample)); sample++) {
        // Scalable vectors are not allocated.
        if (!strstr(file->path, ".mir") || strstr(file->text, "vscale"))
            continue;
        Error error = {0};
        Module *module = module_open_text(file->path, file->text, file->length, &(InputOptions){0},
                                          NULL, &error);
        assert_non_null(module);
        for (uint32_t limit = 0; limit <= 4; limit += 4)
            for (uint32_t id = 0; try_site(module, &fault, limit, &id);)
                sites++;
        module_free(module);
    }
    assert_true(sites > 0);
}

static bool touches(const Function *function, const Operand *operand, Register physical) {
    Register reg = register_in(operand);
    reg = is_virtual(reg) ? virtual_of(function, reg)->placement.assigned : reg;
    return reg && target_overlap(function->target, reg, physical);
}

// A register of the class that the code leaves alone, and that `mask`, if any, clobbers.
static Register spare_register(const Function *function, uint32_t register_class,
                               const Mask *mask) {
    vector_each (const Register, reg, &function->variant->classes.items[register_class].order) {
        bool taken = is_reserved(function, *reg) || (mask && bits_has(&mask->preserved, *reg));
        each_entry (entry, function)
            each_operand (operand, entry)
                taken |= touches(function, operand, *reg);
        if (!taken)
            return *reg;
    }
    return 0;
}

static bool read_a_spare_register(Function *function, Instruction *at) {
    const Opcode *opcode = opcode_of(function, at);
    for (uint32_t index = 0; at->role == ROLE_INPUT && opcode->operands &&
                             index < MINIMUM(opcode->operand_count, at->operand_count);
         index++) {
        Operand read = at->operands[index];
        uint32_t register_class = opcode->operands[index].register_class;
        if (!operand_reads(&read) || !(read.flags & IS_RENAMABLE) || read.tie || !register_class)
            continue;
        if (!(read.reg = spare_register(function, register_class, NULL)))
            return false;
        edit_operand(function, at, index, read);
        return true;
    }
    return false;
}

static void a_wrong_register(void **state) {
    (void)state;
    check_fault((Fault){ALL_PASSES, "none", read_a_spare_register});
}

static Operand *slot_in(const Instruction *instruction) {
    each_operand (operand, instruction)
        if (operand->kind == OPERAND_STACK)
            return operand;
    return NULL;
}

// A reload of its own, into a register in which its block has since computed something.
static bool drop_a_reload(Function *function, Instruction *at) {
    if (at->role != ROLE_RELOAD || at->line || !operand_writes(at->operands))
        return false;
    for (const Instruction *above = at->previous; above->opcode != OP_NONE; above = above->previous)
        each_operand (operand, above) {
            if (!operand_writes(operand) || !touches(function, operand, at->operands[0].reg))
                continue;
            if (above->role != ROLE_INPUT || above->opcode == OP_COPY)
                return false;
            edit_remove(function, at);
            return true;
        }
    return false;
}

static void a_dropped_reload(void **state) {
    (void)state;
    check_fault((Fault){ALL_PASSES, "none", drop_a_reload});
}

static bool is_only_store(const Function *function, const Instruction *at) {
    if (at->role != ROLE_SPILL || at->line)
        return false;
    each_entry (entry, function)
        if (entry != at && slot_in(entry) && slot_in(entry)->number == slot_in(at)->number &&
            has_flag(function, entry, OPCODE_STORES))
            return false;
    return true;
}

static bool drop_a_spill(Function *function, Instruction *at) {
    if (!is_only_store(function, at))
        return false;
    edit_remove(function, at);
    return true;
}

static void a_dropped_spill(void **state) {
    (void)state;
    check_fault((Fault){ALL_PASSES, "none", drop_a_spill});
}

// Two values that are stored one after the other, with no load between.
static bool share_a_slot(Function *function, Instruction *at) {
    const Instruction *next = at->next;
    while (next->opcode != OP_NONE && !slot_in(next))
        next = next->next;
    if (!is_only_store(function, at) || next->opcode != at->opcode ||
        !is_only_store(function, next))
        return false;
    uint32_t kept = slot_in(at)->number, given_up = slot_in(next)->number;
    each_entry (entry, function)
        if (slot_in(entry) && slot_in(entry)->number == given_up)
            slot_in(entry)->number = kept;
    return true;
}

static void a_shared_slot(void **state) {
    (void)state;
    check_fault((Fault){ALL_PASSES, "none", share_a_slot});
}

static const Mask *call_above(const Function *function, const Instruction *at, Register reg) {
    for (at = at->previous; at->opcode != OP_NONE && !instruction_writes(at, reg);
         at = at->previous)
        if (instruction_mask(function, at))
            return instruction_mask(function, at);
    return NULL;
}

static bool assign_a_clobbered_register(Function *function, Instruction *at) {
    each_operand (operand, at) {
        Register reg = register_in(operand);
        const Mask *mask =
            is_virtual(reg) && operand_reads(operand) ? call_above(function, at, reg) : NULL;
        Register spare =
            mask ? spare_register(function, virtual_of(function, reg)->register_class, mask) : 0;
        if (spare) {
            edit_placement(function, reg)->assigned = spare;
            return true;
        }
    }
    return false;
}

static void a_value_left_in_a_clobbered_register(void **state) {
    (void)state;
    check_fault((Fault){ASSIGNING, "rewrite", assign_a_clobbered_register});
}

static bool is_computed(Function *function, const Operand *operand) {
    const Instruction *def = is_virtual(register_in(operand)) && operand_reads(operand)
                                 ? register_only_def(function, operand->reg)
                                 : NULL;
    return def && !is_move(function, def);
}

// Two results that one instruction reads together.
static bool join_two_inputs(Function *function, Instruction *at) {
    each_operand (one, at)
        each_operand (other, at)
            if (!is_move(function, at) && is_computed(function, one) &&
                is_computed(function, other) && one->reg != other->reg &&
                class_of(function, one->reg) == class_of(function, other->reg)) {
                edit_merge_register(function, one->reg, other->reg, 0);
                return true;
            }
    return false;
}

static void a_wrong_join(void **state) {
    (void)state;
    check_fault((Fault){"phi-elim", "two-address,coalesce,allocate,rewrite", join_two_inputs});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_register),
        cmocka_unit_test(a_dropped_reload),
        cmocka_unit_test(a_dropped_spill),
        cmocka_unit_test(a_shared_slot),
        cmocka_unit_test(a_value_left_in_a_clobbered_register),
        cmocka_unit_test(a_wrong_join),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
