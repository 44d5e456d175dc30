// -print-after-all takes dozens of times as long as compiling. Four things mend that:
//
// - Each dump is buffered, and written as it ends.
// - Most passes leave a function alone, and printing an instruction takes far longer than looking
// at
//   it. So a dump is first printed into a hash, with an instruction's bytes in place of its text.
//   If that is as it was, one word stands for the dump.
// - LLVM numbers a module's unnamed values anew for each dump. Here they are numbered once.
// - Dumps of a function's IR, unless they are wanted, are cut down to its name.
#define _GNU_SOURCE
#include "engine/llvm/watcher/watcher.h"

#include "engine/llvm/watcher/protocol.h"

#include <string.h>

enum {
    FUNCTION_IR = 0,   // MachineFunction::F
    IR_MODULE = 40,    // GlobalValue::Parent
    NODE_PREVIOUS = 0, // a MachineBasicBlock's place in its list, which is a ring
    NODE_NEXT = 8,
    FORMAT_STRING = 8, // format_object::Fmt
    FORMAT_VALUE = 16,
    INSTRUCTION_FIELDS = 16, // what follows a MachineInstr's place in its list
    INSTRUCTION_END = 64,
    INSTRUCTION_OPERANDS = 32,
    INSTRUCTION_OPERAND_COUNT = 40, // its low 24 bits
    OPERAND_SIZE = 32,
    OPERAND_REGISTER = 4,
};

typedef struct StringRef {
    const char *bytes;
    size_t length;
} StringRef;

static Hook print_function, print_block, print_instruction, print_formatted, write_out;
static Hook make_ir_printer, print_value, print_module, print_loop;
static Hook optimiser_prints_before, optimiser_prints_after;
static Procedure *print_operand, *print_intervals, *nulls, *name_of, *is_wanted;
static Procedure *make_tracker, *track_function, *free_tracker;

static Raw tracker[32], tracked; // a ModuleSlotTracker, and its function of the IR
static Raw *asked; // if not NULL, a MachineFunction and its SlotIndexes go here, unprinted
static uint64_t hash, last_hash;
static bool skips_ir, skips_ssa, skipping, has_blocks; // the last two are of the dump in hand

Raw dumps_tracker(void) {
    return (Raw)tracker;
}

static void track(Raw function) {
    Raw ir = FIELD(Raw, function, FUNCTION_IR);
    if (ir == tracked)
        return;
    if (tracked)
        CALL(free_tracker, tracker);
    // Figures need no metadata to have the number that it has in the module.
    CALL(make_tracker, tracker, FIELD(Raw, ir, IR_MODULE), !skips_ssa);
    CALL(track_function, tracker, tracked = ir);
}

static StringRef name_in_ir(Raw value) {
    return ((StringRef(*)(Raw))(void (*)(void))name_of)(value);
}

static void add_to_hash(Raw bytes, size_t length) {
    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word = 0;
        if (length - at >= sizeof word)
            memcpy(&word, (const void *)(bytes + at), sizeof word);
        else
            memcpy(&word, (const void *)(bytes + at), length - at);
        hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 29;
    }
}

// Every stand-in has the same parameters, and these need few of them.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static Raw on_write_out(PARAMETERS) {
    const char *end = memchr((const char *)first, '\n', second);
    if (skips_ssa && end && hash == 1)
        skipping = memmem((const char *)first, (Raw)end - first, ": IsSSA", strlen(": IsSSA"));
    add_to_hash(first, second);
    return 0;
}

// A virtual register's class is kept elsewhere, so a result that is one is printed as usual.
static Raw on_print_instruction(PARAMETERS) {
    Raw operands = FIELD(Raw, self, INSTRUCTION_OPERANDS);
    size_t count = FIELD(uint32_t, self, INSTRUCTION_OPERAND_COUNT) & 0xFFFFFF;
    add_to_hash(self + INSTRUCTION_FIELDS, INSTRUCTION_END - INSTRUCTION_FIELDS);
    add_to_hash(operands, count * OPERAND_SIZE);
    if (count && !FIELD(uint8_t, operands, 0) && FIELD(int32_t, operands, OPERAND_REGISTER) < 0)
        CALL(print_operand, operands, first);
    return 0;
}

// An edge's probability is printed twice, and slowly: as a number, and as its percentage.
static Raw on_print_formatted(PARAMETERS) {
    const char *format = FIELD(const char *, first, FORMAT_STRING);
    if (!strcmp(format, "0x%08x"))
        add_to_hash(first + FORMAT_VALUE, sizeof(uint32_t));
    else if (strcmp(format, "%.2f%%") != 0)
        return hook_call_original(&print_formatted, ARGUMENTS);
    return self;
}

// Arming a hook stalls the processor, so the call for the first block prints them all.
static Raw on_print_block(PARAMETERS) {
    if (has_blocks) {
        output_take_back(); // the empty line that was to come before this one
        return 0;
    }
    has_blocks = true;
    if (hash == 1)
        output_flush(); // the first line, which tells whether to go on
    if (skipping)
        return 0;
    hook_arm(&print_block, false);
    hook_arm(&print_formatted, write_out.armed);
    for (Raw block = self; block != FIELD(Raw, self, NODE_PREVIOUS);
         block = FIELD(Raw, block, NODE_NEXT)) {
        output_bytes("\n", block != self);
        CALL(print_block.original, block, first, tracker, third, fourth);
    }
    hook_arm(&print_formatted, false);
    hook_arm(&print_block, true);
    return 0;
}

static Raw do_nothing(PARAMETERS) {
    return 0;
}

// NOLINTEND(misc-unused-parameters)

static void print_machine_code(Raw function, Raw indexes) {
    track(function);
    has_blocks = false;
    hook_arm(&print_block, true);
    hook_call_original(&print_function, function, output_open(), indexes, 0, 0, 0, 0, 0);
    hook_arm(&print_block, false);
    output_flush();
    output_close();
}

static bool is_repeat(Raw function, Raw indexes) {
    uint64_t before = last_hash;
    hash = 1;
    hook_arm(&print_instruction, true);
    hook_arm(&write_out, true);
    print_machine_code(function, indexes);
    hook_arm(&print_instruction, false);
    hook_arm(&write_out, false);
    return (last_hash = hash) == before;
}

static Raw on_print_function(PARAMETERS) {
    if (asked) {
        asked[0] = self;
        asked[1] = second;
    } else if (!is_output(first)) {
        hook_call_original(&print_function, ARGUMENTS);
    } else if (is_repeat(self, second) || skipping) {
        say(skipping ? "skipped" : "unchanged");
        say_no_more();
    } else {
        print_machine_code(self, second);
    }
    return 0;
}

bool dump_beginning(Raw intervals) {
    Raw answer[2] = {0};
    asked = answer;
    CALL(print_intervals, intervals, CALL(nulls, 0));
    asked = NULL;
    StringRef name = name_in_ir(FIELD(Raw, answer[0], FUNCTION_IR));
    if (!(uint8_t)CALL(is_wanted, name.bytes, name.length))
        return false;
    say("begin");
    say_no_more();
    print_machine_code(answer[0], answer[1]);
    last_hash = 0;
    return true;
}

// LLVM IR

static Raw on_make_ir_printer(PARAMETERS) {
    self = CALL(nulls, 0);
    return hook_call_original(&make_ir_printer, ARGUMENTS);
}

// The name is what tells whose an error is, if it comes before there is any machine code.
static Raw on_print_value(PARAMETERS) {
    if (first != CALL(nulls, 0))
        return hook_call_original(&print_value, ARGUMENTS);
    StringRef name = name_in_ir(self);
    output_open();
    say_also("*** IR Dump After A pass on IR ***\ndefine @\"");
    output_bytes(name.bytes, name.length);
    say_also("\"()");
    say_no_more();
    return 0;
}

static Raw on_print_module(PARAMETERS) {
    if (skips_ir)
        return 0;
    output_open();
    Raw result = hook_call_original(&print_module, ARGUMENTS);
    output_close();
    return result;
}

#define STREAM "ERNS_11raw_ostreamE"
#define STRING "RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"

static const struct {
    Hook *hook;
    Procedure *stand_in;
    bool always; // else only within a dump
    const char *symbols;
} exported[] = {
    {&print_function, on_print_function, true,
     "_ZNK4llvm15MachineFunction5print" STREAM "PKNS_11SlotIndexesE"},
    {&print_block, on_print_block, false,
     "_ZNK4llvm17MachineBasicBlock5print" STREAM "RNS_17ModuleSlotTrackerEPKNS_11SlotIndexesEb"},
    {&print_instruction, on_print_instruction, false, PRINT_INSTRUCTION},
    {&print_formatted, on_print_formatted, false,
     "_ZN4llvm11raw_ostreamlsERKNS_18format_object_baseE"},
    {&write_out, on_write_out, false, "_ZN4llvm14raw_fd_ostream10write_implEPKcm"},
    {&make_ir_printer, on_make_ir_printer, true, "_ZN4llvm23createPrintFunctionPass" STREAM STRING},
    {&print_value, on_print_value, true, "_ZNK4llvm5Value5print" STREAM "b"},
    {&print_module, on_print_module, true,
     "_ZNK4llvm6Module5print" STREAM "PNS_24AssemblyAnnotationWriterEbb"},
    {&print_loop, do_nothing, true,
     "_ZN4llvm9printLoopERNS_4Loop" STREAM STRING " _ZN4llvm9printLoopERKNS_4Loop" STREAM STRING},
    // Only the optimiser's pass manager asks these.
    {&optimiser_prints_before, do_nothing, false, "_ZN4llvm25shouldPrintBeforeSomePassEv"},
    {&optimiser_prints_after, do_nothing, false, "_ZN4llvm24shouldPrintAfterSomePassEv"},
};

void dumps_start(const char *tasks) {
    skips_ir = strstr(tasks, TASK_SKIP_IR);
    skips_ssa = strstr(tasks, TASK_SKIP_SSA);
    print_operand = find_procedure(PRINT_OPERAND);
    print_intervals = find_procedure("_ZNK4llvm13LiveIntervals11printInstrs" STREAM);
    nulls = find_procedure("_ZN4llvm5nullsEv");
    name_of = find_procedure("_ZNK4llvm5Value7getNameEv");
    is_wanted = find_procedure("_ZN4llvm21isFunctionInPrintListENS_9StringRefE");
    make_tracker = find_procedure("_ZN4llvm17ModuleSlotTrackerC1EPKNS_6ModuleEb");
    track_function =
        find_procedure("_ZN4llvm17ModuleSlotTracker19incorporateFunctionERKNS_8FunctionE");
    free_tracker = find_procedure("_ZN4llvm17ModuleSlotTrackerD1Ev");
    size_t count = sizeof exported / sizeof *exported;
    for (size_t row = 0; row < count; row++)
        hook_prepare(exported[row].hook, find_procedure(exported[row].symbols),
                     exported[row].stand_in);
    for (size_t row = 0; row < count; row++)
        hook_arm(exported[row].hook, exported[row].always && !hook_obstacle());
    hook_arm(&optimiser_prints_before, skips_ir && !hook_obstacle());
    hook_arm(&optimiser_prints_after, skips_ir && !hook_obstacle());
    if (strstr(tasks, TASK_KEEP_IR)) {
        hook_arm(&make_ir_printer, false);
        hook_arm(&print_loop, false);
    }
}
