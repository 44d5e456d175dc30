// The calling convention. Each frame has its own copy of the registers, which stands for the
// prologue that saves the callee-saved ones; the rest are destroyed when a call returns.
#include "engine/check/interpreter/machine.h"

#include <string.h>

static bool takes_input(const Function *function, const Instruction *instruction) {
    uint32_t operation = teaching_operation(function->target, instruction->opcode);
    const Operand *operands = instruction->operands;
    return operation == DO_INPUT || (operation == DO_IF && operands->kind == OPERAND_TEXT) ||
           (operation == DO_CALL && !strcmp(operands[operand_writes(operands)].text, "read_int"));
}

void lay_out_frame(FrameLayout *layout, Function *function) {
    const Target *target = function->target;
    *layout =
        (FrameLayout){.function = function,
                      .cells = memory_allocate(function->virtuals.count, sizeof(uint32_t)),
                      .first_slot = target->registers.count,
                      .first_own_slot = target->registers.count + function->spill_slots.count};
    uint32_t next = layout->first_own_slot + function->signature->own_slots;
    OWNED Bits saved = {0};
    each_entry (entry, function) {
        layout->takes_input |= takes_input(function, entry);
        each_operand (operand, entry) {
            Register reg = register_in(operand);
            if (is_virtual(reg)) {
                uint32_t *cell = &layout->cells[virtual_index(reg)];
                reg = virtual_of(function, reg)->placement.assigned;
                *cell = *cell ? *cell : reg ? reg : next++;
            }
            if (reg && operand_writes(operand) && is_callee_saved(target, reg) &&
                !numbers_contain(&function->signature->saved_by_hand, reg))
                bits_add(&saved, reg);
        }
    }
    layout->first_argument = next;
    layout->size = next + function->signature->parameters.count;
    layout->saves = bits_count(&saved);
}

static bool check_argument_types(Machine *machine, const Function *callee) {
    for (uint32_t index = 0; index < machine->pushed.count; index++) {
        const Parameter *parameter = &callee->signature->parameters.items[index];
        ValueKind given = machine->pushed.items[index].kind, wanted;
        if (!machine_kind_of(machine, parameter->type, &wanted))
            return false;
        if (wanted && given != wanted)
            return machine_fail(machine, "the argument for {} is {}, but {} takes the type {}",
                                parameter->name, value_kind_name(given), callee->name,
                                parameter->type);
    }
    return true;
}

// The call, the callee's heading and what it has returned must all agree.
static bool check_result_type(Machine *machine, const Function *callee) {
    const Instruction *call = machine->frame->at;
    const char *promised = callee->signature->result_type, *taken = declared_type(call);
    ValueKind given = machine->pushed.count ? machine->pushed.items[0].kind : VALUE_NOTHING, wanted;
    if (!promised && given)
        return machine_fail(machine, "{} has no result type, but returned {}", callee->name,
                            value_kind_name(given));
    if (!promised)
        return !operand_writes(call->operands) ||
               machine_fail(machine, "{} has no result, so the call cannot have a destination",
                            callee->name);
    if (!machine_kind_of(machine, promised, &wanted))
        return false;
    if (!given || (wanted && given != wanted))
        return machine_fail(machine, "{} has the result type {}, but returned {}", callee->name,
                            promised, value_kind_name(given));
    if (!operand_writes(call->operands))
        return machine_fail(machine, "{} has a result, so the call needs a destination",
                            callee->name);
    if (!taken)
        return true;
    if (!types_agree(taken, promised))
        return machine_fail(machine, "{} has the result type {}, not {}", callee->name, promised,
                            taken);
    return machine_kind_of(machine, taken, &wanted) &&
           (!wanted || given == wanted ||
            machine_fail(machine, "{} returned {}, where the type {} is wanted", callee->name,
                         value_kind_name(given), taken));
}

bool machine_enter(Machine *machine, const FrameLayout *layout) {
    const Signature *signature = layout->function->signature;
    uint32_t base = machine->stack.count;
    if (machine->pushed.count != signature->parameters.count)
        return machine_fail(machine, "{} takes {n argument}, not {}", layout->function->name,
                            signature->parameters.count, machine->pushed.count);
    if (machine->frame && signature->typed && !check_argument_types(machine, layout->function))
        return false;
    if (machine->frame &&
        (machine->frames.count == MOST_CALL_DEPTH || base + layout->size > MOST_STACK_VALUES))
        return machine_fail(machine, "the stack is full after {} nested calls; does {} ever stop?",
                            machine->frames.count, layout->function->name);
    vector_extend(&machine->stack, base + layout->size);
    Value *cells = machine->stack.items + base;
    for (uint32_t index = 0; index < machine->pushed.count; index++) {
        const Parameter *parameter = &signature->parameters.items[index];
        uint32_t cell = parameter->reg       ? parameter->reg
                        : parameter->in_slot ? layout->first_own_slot + parameter->slot
                                             : layout->first_argument + index;
        cells[cell] = machine->pushed.items[index];
    }
    vector_each (const Register, reg, &signature->saved_by_hand)
        cells[*reg] = (Value){.kind = VALUE_CALLERS, .number = *reg};
    machine->pushed.count = 0;
    machine->execution->counts.saves += layout->saves;
    vector_push(&machine->frames, (Frame){layout, base, layout->function->first});
    machine->frame = &vector_last(&machine->frames);
    return true;
}

// Pushes the instruction's own values after any that were pushed ahead of it.
static bool push_operands(Machine *machine, bool returning) {
    each_operand (operand, machine->frame->at) {
        if ((operand->kind != OPERAND_REGISTER && operand->kind != OPERAND_IMMEDIATE) ||
            operand->flags & (IS_DEF | IS_IMPLICIT))
            continue;
        // A return may name what it has put back; that is no result.
        ValueKind kind = machine_fetch(machine, operand).kind;
        if (returning && kind == VALUE_CALLERS)
            continue;
        // x86's own return, which has a spelling, reads %rax whether or not there is a result.
        if (returning && !kind && machine->frame->at->flags)
            continue;
        Value value;
        if (!machine_read(machine, operand, VALUE_NOTHING, &value))
            return false;
        vector_push(&machine->pushed, value);
    }
    return true;
}

static bool write_pushed(Machine *machine) {
    Text *line = &machine->line;
    text_truncate(line, 0);
    vector_each (const Value, value, &machine->pushed) {
        text_add(line, value == machine->pushed.items ? "" : " ");
        print_value(line, *value);
    }
    text_add_character(line, '\n');
    machine->pushed.count = 0;
    return machine->execution->write(machine->execution->context, line, machine->error);
}

bool machine_print(Machine *machine) {
    return push_operands(machine, false) && write_pushed(machine);
}

bool machine_print_cell(Machine *machine) {
    int64_t number = heap_read_cell(&machine->heap, machine->frame->at->operands->immediate);
    vector_push(&machine->pushed, (Value){.kind = VALUE_INTEGER, .number = number});
    return write_pushed(machine);
}

bool machine_input(Machine *machine, Value *value) {
    const Execution *execution = machine->execution;
    if (machine->arguments_taken == execution->argument_count)
        return machine_fail(machine, "this takes the run's next argument, and there is none left");
    const char *argument = execution->arguments[machine->arguments_taken++];
    return parse_value(argument, NULL, value) ||
           machine_fail(machine, "the input must be a whole number, not '{}'", argument);
}

// Gives the call what was pushed as its result.
static void finish_call(Machine *machine) {
    const Function *caller = machine->frame->layout->function;
    const Instruction *call = machine->frame->at;
    for (Register reg = 1; reg < caller->target->registers.count; reg++)
        if (!is_callee_saved(caller->target, reg))
            machine->stack.items[machine->frame->base + reg] = (Value){.number = DESTROYED_BY_CALL};
    if (operand_writes(call->operands))
        *machine_cell(machine, call->operands) =
            machine->pushed.count ? machine->pushed.items[0] : (Value){.number = NOT_RETURNED};
    machine->pushed.count = 0;
}

// Siek's book has these two in its run-time library.
static bool call_library(Machine *machine, const char *name) {
    bool reads = !strcmp(name, "read_int");
    if (machine->frame->layout->function->signature->typed ||
        (!reads && strcmp(name, "print_int") != 0))
        return machine_fail(machine, "the file has no function {}", name);
    Value value;
    if (reads ? !machine_input(machine, &value) : !machine_print(machine))
        return false;
    machine->pushed.count = 0;
    if (reads)
        vector_push(&machine->pushed, value);
    finish_call(machine);
    return true;
}

bool machine_call(Machine *machine) {
    const Operand *operands = machine->frame->at->operands;
    const char *name = operands[operand_writes(operands)].text;
    uint32_t callee = names_find(&machine->functions, name, strlen(name));
    if (callee == NAME_ABSENT)
        return call_library(machine, name);
    return push_operands(machine, false) && machine_enter(machine, &machine->layouts[callee]);
}

static bool check_saved_by_hand(Machine *machine) {
    const Frame *frame = machine->frame;
    vector_each (const Register, reg, &frame->layout->function->signature->saved_by_hand) {
        Value value = machine->stack.items[frame->base + *reg];
        if (value.kind != VALUE_CALLERS || value.number != *reg)
            return machine_fail(machine, "{r} is callee-saved, and has not been put back", *reg);
    }
    return true;
}

bool machine_return(Machine *machine) {
    if (!push_operands(machine, true) || !check_saved_by_hand(machine))
        return false;
    const Function *callee = machine->frame->layout->function;
    machine->stack.count = vector_pop(&machine->frames).base;
    machine->frame = machine->frames.count ? &vector_last(&machine->frames) : NULL;
    if (!machine->frame)
        return callee->signature->hides_results || !machine->pushed.count || write_pushed(machine);
    if (callee->signature->typed && !check_result_type(machine, callee))
        return false;
    finish_call(machine);
    return true;
}
