// The interpreter's state, and the calls that its files share.
#pragma once

#include "engine/check/interpreter/interpreter.h"
#include "engine/check/interpreter/operations.h"
#include "engine/ir/explain.h"

// Where a function keeps things in its frame: the registers from cell 1, the spill slots, then
// the virtual registers that have no physical one yet, and last its arguments.
typedef struct FrameLayout {
    Function *function;
    uint32_t *cells; // by virtual register
    uint32_t first_slot, first_own_slot, first_argument, size;
    uint32_t saves; // how many callee-saved registers its prologue saves
    bool takes_input;
} FrameLayout;

typedef struct Frame {
    const FrameLayout *layout;
    uint32_t base;         // in the stack
    const Instruction *at; // being executed
} Frame;

typedef struct Machine {
    Execution *execution;
    Error *error;
    FrameLayout *layouts;
    NameTable functions; // to layouts
    VECTOR(Frame) frames;
    Frame *frame; // the last; NULL once the program has ended
    Values stack;
    Values pushed;            // for the next call, print or return
    uint32_t arguments_taken; // of the run's: those after the parameters are its input
    Heap heap;
    Text line;
} Machine;

// The cell that a register or a spill slot is kept in.
static inline Value *machine_cell(const Machine *machine, const Operand *operand) {
    const FrameLayout *layout = machine->frame->layout;
    uint32_t cell = operand->kind == OPERAND_STACK  ? layout->first_slot + operand->number
                    : operand->kind == OPERAND_TEXT ? layout->first_own_slot + operand->number
                    : is_virtual(operand->reg)      ? layout->cells[virtual_index(operand->reg)]
                                                    : operand->reg;
    return &machine->stack.items[machine->frame->base + cell];
}

// For a copy, which may move nothing.
static inline Value machine_fetch(const Machine *machine, const Operand *operand) {
    return operand->kind == OPERAND_IMMEDIATE
               ? (Value){.kind = VALUE_INTEGER, .number = operand->immediate}
               : *machine_cell(machine, operand);
}

// Fails unless there is a value, and of that kind. VALUE_NOTHING accepts any kind.
bool machine_read(Machine *machine, const Operand *operand, ValueKind kind, Value *value);

// Fails at the current instruction, in the notation of explain().
#define machine_fail(machine, ...) machine_fail_with(machine, WORDS(__VA_ARGS__))
bool machine_fail_with(Machine *machine, const Word *words);

// The type that a call or an alloc gives its result; NULL if the program leaves that out.
const char *declared_type(const Instruction *instruction);
// As kind_of_type(), but fails if there is no such type.
bool machine_kind_of(Machine *machine, const char *type, ValueKind *kind);

void lay_out_frame(FrameLayout *layout, Function *function);
// Enters the function, with what has been pushed as its arguments.
bool machine_enter(Machine *machine, const FrameLayout *layout);
bool machine_call(Machine *machine);
bool machine_return(Machine *machine);
bool machine_print(Machine *machine);
bool machine_print_cell(Machine *machine);
// Takes the run's next argument.
bool machine_input(Machine *machine, Value *value);
