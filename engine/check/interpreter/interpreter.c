#include "engine/check/interpreter/machine.h"

#include <string.h>

enum { STEPS_BETWEEN_REPORTS = 1 << 14 };

static uint32_t source_line(const Instruction *instruction) {
    while (!instruction->line && instruction->origin)
        instruction = instruction->origin;
    return instruction->line;
}

bool machine_fail_with(Machine *machine, const Word *words) {
    Function *function = machine->frame->layout->function;
    const Instruction *at = machine->frame->at;
    OWNED Text text = {0};
    describe(&text, function, "in {}, at `{}`: ", function->name, at);
    describe_words(&text, function, words);
    uint32_t line = source_line(at);
    fail_at(machine->error, (Location){function->file, line ? line : function->line, 0}, "%s",
            text.bytes);
    return false;
}

bool machine_read(Machine *machine, const Operand *operand, ValueKind kind, Value *value) {
    static const char *const absences[] = {
        [NEVER_ASSIGNED] = "no value has been assigned on this path",
        [DESTROYED_BY_CALL] = "a call has destroyed it",
        [NOT_RETURNED] = "the call returned no value",
        [MADE_UNDEFINED] = "it is undef, which may only be copied",
    };
    *value = machine_fetch(machine, operand);
    const Execution *execution = machine->execution;
    bool is_value = value->kind != VALUE_NOTHING && value->kind != VALUE_CALLERS;
    if (execution->read)
        execution->read(execution->context, machine->frame->at, is_value ? &value->number : NULL);
    if (value->kind == VALUE_NOTHING)
        return machine_fail(machine, "{r} holds nothing: {}", operand->reg,
                            absences[value->number]);
    if (value->kind == VALUE_CALLERS)
        return machine_fail(machine, "{r} holds {}", operand->reg, value_kind_name(value->kind));
    return !kind || value->kind == kind ||
           machine_fail(machine, "{r} holds {}, not {}", operand->reg, value_kind_name(value->kind),
                        value_kind_name(kind));
}

const char *declared_type(const Instruction *instruction) {
    each_operand (operand, instruction)
        if (operand->kind == OPERAND_TEXT && operand->flags & IS_IMPLICIT)
            return operand->text;
    return NULL;
}

bool machine_kind_of(Machine *machine, const char *type, ValueKind *kind) {
    return kind_of_type(type, kind) ||
           machine_fail(machine, "the type {} is none of int, bool, float, char, ptr<...> and any",
                        type);
}

// A region takes only values of the type that its alloc names.
static bool type_region(Machine *machine, Value pointer) {
    const char *type = declared_type(machine->frame->at);
    if (!type)
        return true;
    if (!string_starts_with(type, "ptr<"))
        return machine_fail(machine, "alloc gives a pointer, so its type is ptr<...>, not {}",
                            type);
    OWNED Text element = {0};
    text_add_bytes(&element, type + strlen("ptr<"), strlen(type) - strlen("ptr<>"));
    return machine_kind_of(machine, text_string(&element),
                           &machine->heap.regions.items[pointer.region].kind);
}

// All the block's PHIs read before any writes. Leaves the machine at the last of them.
static void take_edge(Machine *machine, const Block *from, const Block *to) {
    uint32_t first = machine->pushed.count;
    for (const Instruction *phi = to->label->next; is_phi(phi); phi = phi->next) {
        const Operand *source = &phi->operands[1];
        while (source[1].block != from)
            source += 2;
        Value value = machine_fetch(machine, source);
        vector_push(&machine->pushed, value);
    }
    const Instruction *at = to->label;
    for (uint32_t index = first; index < machine->pushed.count; index++) {
        at = at->next;
        *machine_cell(machine, at->operands) = machine->pushed.items[index];
    }
    machine->execution->counts.phis += machine->pushed.count - first;
    machine->pushed.count = first;
    machine->frame->at = at;
}

static bool compute(Machine *machine, Operation operation) {
    const Instruction *at = machine->frame->at;
    Value inputs[MOST_INPUTS] = {0}, result;
    const Opcode *opcode = opcode_of(machine->frame->layout->function, at);
    for (uint32_t index = 0; index < opcode->operand_count - opcode->def_count; index++) {
        ValueKind kind = operation == DO_STORE && index
                             ? machine->heap.regions.items[inputs[0].region].kind
                             : input_kind(operation, index);
        if (!machine_read(machine, &at->operands[opcode->def_count + index], kind, &inputs[index]))
            return false;
    }
    const char *fault = operate(&machine->heap, operation, inputs, at->line, &result);
    if (fault)
        return machine_fail(machine, "{}", fault);
    if (opcode->def_count)
        *machine_cell(machine, at->operands) = result;
    return operation != DO_ALLOCATE || type_region(machine, result);
}

static bool branch(Machine *machine, Operation operation) {
    const Instruction *at = machine->frame->at;
    const Operand *operands = at->operands;
    Value inputs[MOST_INPUTS] = {0};
    ValueKind kind = operation == DO_BRANCH && machine->frame->layout->function->signature->typed
                         ? VALUE_BOOLEAN
                         : VALUE_INTEGER;
    if (operands->kind == OPERAND_TEXT ? !machine_input(machine, inputs)
                                       : !machine_read(machine, operands, kind, inputs))
        return false;
    Value condition = inputs[0];
    if (operation == DO_IF_COMPARE) {
        if (!machine_read(machine, &operands[2], VALUE_INTEGER, &inputs[1]))
            return false;
        operate(&machine->heap, (Operation)operands[1].immediate, inputs, 0, &condition);
    }
    if (condition.number)
        take_edge(machine, at->block, operands[operation == DO_IF_COMPARE ? 3 : 1].block);
    else if (operation == DO_BRANCH)
        take_edge(machine, at->block, operands[2].block);
    return true;
}

// What an instruction that only moves a value into its first operand moves there.
static Value moved_value(const Machine *machine, uint32_t operation, const Operand *operands) {
    const Frame *frame = machine->frame;
    switch (operation) {
    case DO_PARAMETER:
        return machine->stack
            .items[frame->base + frame->layout->first_argument + operands[1].immediate - 1];
    case DO_INTEGER:
    case DO_BOOLEAN:
    case DO_FLOAT:
    case DO_CHARACTER:
        return (Value){.kind = VALUE_INTEGER + (operation - DO_INTEGER),
                       .number = operands[1].immediate};
    case DO_UNDEFINED:
        return (Value){.number = frame->at->flags ? MADE_UNDEFINED : NEVER_ASSIGNED};
    case OP_IMPLICIT_DEF:
        return (Value){0};
    default:
        return machine_fetch(machine, &operands[frame->at->operand_count > 1]);
    }
}

static void report_touch(const Machine *machine, uint32_t operation) {
    const Instruction *at = machine->frame->at;
    const Operand *address = &at->operands[operation == DO_READ_CELL || operation == DO_LOAD];
    uint32_t region = 0;
    uint64_t cell;
    if (operation == DO_SPILL || operation == DO_RELOAD) {
        region = SPILL_REGION;
        cell = at->operands[1].number;
    } else if (operation == DO_READ_CELL || operation == DO_WRITE_CELL) {
        cell = (uint64_t)machine_fetch(machine, address).number +
               (uint64_t)machine_fetch(machine, address + 1).number;
    } else if (operation == DO_LOAD || operation == DO_STORE) {
        region = machine_fetch(machine, address).region + 1;
        cell = (uint64_t)machine_fetch(machine, address).number;
    } else {
        return;
    }
    machine->execution->touch(machine->execution->context, machine->frame->layout->function, at,
                              region, (int64_t)cell);
}

static bool execute(Machine *machine) {
    const Instruction *at = machine->frame->at;
    const Operand *operands = at->operands;
    uint32_t operation = teaching_operation(machine->frame->layout->function->target, at->opcode);
    Counts *counts = &machine->execution->counts;
    counts->instructions += operation != OP_IMPLICIT_DEF && operation != OP_KILL;
    counts->copies += operation == OP_COPY || operation == DO_CHECKED_COPY;
    counts->spills += operation == DO_SPILL;
    counts->reloads += operation == DO_RELOAD;
    if (machine->execution->touch)
        report_touch(machine, operation);
    Value value;
    switch (operation) {
    case DO_JUMP:
        take_edge(machine, at->block, operands[0].block);
        return true;
    case DO_IF:
    case DO_IF_COMPARE:
    case DO_BRANCH:
        return branch(machine, operation);
    case DO_RETURN:
        return machine_return(machine);
    case DO_CALL:
        return machine_call(machine);
    case DO_PRINT:
        return machine_print(machine);
    case DO_PRINT_CELL:
        return machine_print_cell(machine);
    case DO_INPUT:
        return machine_input(machine, machine_cell(machine, operands));
    case DO_PUSH:
        if (!machine_read(machine, operands, VALUE_NOTHING, &value))
            return false;
        vector_push(&machine->pushed, value);
        return true;
    case DO_CHECKED_COPY:
        value = machine_fetch(machine, &operands[1]);
        if (!value.kind && value.number == NEVER_ASSIGNED)
            return machine_read(machine, &operands[1], VALUE_NOTHING, &value);
        *machine_cell(machine, operands) = value;
        return true;
    case DO_NOTHING:
        return true;
    case DO_SPILL:
        *machine_cell(machine, &operands[1]) = machine_fetch(machine, operands);
        return true;
    default:
        if (operation >= DO_ADD)
            return compute(machine, operation);
        *machine_cell(machine, operands) = moved_value(machine, operation, operands);
        return true;
    }
}

static bool run_to_end(Machine *machine) {
    for (uint64_t steps = 0; machine->frame; steps++) {
        if (steps % STEPS_BETWEEN_REPORTS == 0 &&
            !progress_continue(machine->execution->progress, "running", steps, 0))
            return fail_cancelled(machine->error);
        const Instruction *last = machine->frame->at, *next = last->next;
        if (next->opcode == OP_NONE) {
            take_edge(machine, last->block, next->block);
            continue;
        }
        machine->frame->at = next;
        if (!execute(machine))
            return false;
    }
    const HeapRegion *leak = heap_leak(&machine->heap);
    return !leak ||
           fail_at(machine->error, (Location){machine->layouts->function->file, leak->line, 0},
                   "the program ends without freeing the memory that is allocated here");
}

static bool fail_argument_count(const Function *function, uint32_t given, Error *error) {
    const Signature *signature = function->signature;
    OWNED Text names = {0};
    print_parameters(&names, signature);
    fail_usage(error, "%s(%s) takes %u argument%s, not %u", function->name, text_string(&names),
               signature->parameters.count, signature->parameters.count == 1 ? "" : "s", given);
    return false;
}

static bool push_arguments(Machine *machine, const Function *function, bool takes_input) {
    const Execution *execution = machine->execution;
    uint32_t count = machine->arguments_taken = function->signature->parameters.count;
    if (takes_input ? execution->argument_count < count : execution->argument_count != count)
        return fail_argument_count(function, execution->argument_count, machine->error);
    for (uint32_t index = 0; index < count; index++) {
        const Parameter *parameter = &function->signature->parameters.items[index];
        Value value;
        if (!parse_value(execution->arguments[index], parameter->type, &value))
            return fail_usage(machine->error, "the argument for %s must be of type %s, not '%s'",
                              parameter->name, parameter->type ? parameter->type : "int",
                              execution->arguments[index]);
        vector_push(&machine->pushed, value);
    }
    return true;
}

bool interpret(Function *const *functions, uint32_t count, Execution *execution, Error *error) {
    Machine machine = {.execution = execution,
                       .error = error,
                       .layouts = memory_allocate(count, sizeof(FrameLayout))};
    bool takes_input = false;
    for (uint32_t index = 0; index < count; index++) {
        const char *name = functions[index]->name;
        lay_out_frame(&machine.layouts[index], functions[index]);
        takes_input |= machine.layouts[index].takes_input;
        names_set(&machine.functions, name, strlen(name), index);
    }
    const char *name = execution->start ? execution->start : "main";
    uint32_t start = names_find(&machine.functions, name, strlen(name));
    start = start == NAME_ABSENT ? 0 : start;
    execution->counts = (Counts){0};
    bool done = push_arguments(&machine, functions[start], takes_input) &&
                machine_enter(&machine, &machine.layouts[start]) && run_to_end(&machine);

    for (uint32_t index = 0; index < count; index++)
        free(machine.layouts[index].cells);
    free(machine.layouts);
    names_free(&machine.functions);
    vector_free(&machine.frames, &machine.stack, &machine.pushed);
    heap_free(&machine.heap);
    text_free(&machine.line);
    return done;
}
