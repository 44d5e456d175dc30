#include "engine/target/teaching.h"

#define CONSTANT "rematerialisable cheap defs=1 operands=word,_"
#define UNARY "defs=1 operands=word,word"
#define BINARY "defs=1 operands=word,word,word"
#define TIED "defs=1 operands=word,word:0"

// In the order of Operation. What can fail has side effects, so that no pass drops it.
static const struct {
    const char *signature, *names;
    const char *two_address; // its signature on such a machine, if that differs
} opcodes[] = {
    {"terminator branch barrier operands=_", "JUMP", NULL},
    {"terminator branch operands=word,_", "IF", NULL},
    {"terminator branch operands=word,_,word,_", "IF_COMPARE", NULL},
    {"terminator branch barrier operands=word,_,_", "BRANCH", NULL},
    {"terminator barrier return variadic", "RETURN", NULL},
    {"call side-effects variadic", "CALL", NULL},
    {"side-effects variadic", "PRINT", NULL},
    {"stores side-effects operands=word", "PUSH", NULL},
    {"loads defs=1 operands=word,_", "PARAMETER", NULL},
    // Not an IMPLICIT_DEF, which passes may drop: a read of nothing stays one after allocation.
    {"rematerialisable cheap defs=1 operands=word", "UNDEFINED", NULL},
    {"side-effects " UNARY, "CHECKED_COPY", NULL},
    {"side-effects", "NOTHING", NULL},
    {"stores operands=word,_", "SPILL", NULL},
    {"loads defs=1 operands=word,_", "RELOAD", NULL},
    {"side-effects defs=1 operands=word", "INPUT", NULL},
    {"loads side-effects operands=_", "PRINT_CELL", NULL},
    {CONSTANT, "INTEGER BOOLEAN FLOAT CHARACTER", NULL},
    {BINARY, "ADD SUBTRACT MULTIPLY", TIED ",word"},
    {"side-effects " BINARY, "DIVIDE REMAINDER", NULL},
    {BINARY, "AND OR XOR SHIFT_LEFT SHIFT_RIGHT", TIED ",word"},
    {BINARY, "EQUAL UNEQUAL LESS AT_MOST GREATER AT_LEAST", NULL},
    {UNARY, "NEGATE", TIED},
    {UNARY, "LOW_BYTE", NULL},
    {"loads " BINARY, "READ_CELL", NULL},
    {"stores operands=word,word,word", "WRITE_CELL", NULL},
    {BINARY, "EQ LT LE GT GE", NULL},
    {UNARY, "NOT", NULL},
    {BINARY, "BOTH EITHER FADD FSUB FMUL FDIV FEQ FLT FLE FGT FGE CEQ CLT CLE CGT CGE", NULL},
    {UNARY, "CHAR_TO_INT", NULL},
    {"side-effects " UNARY, "INT_TO_CHAR", NULL},
    {UNARY, "FLOAT_TO_BITS BITS_TO_FLOAT", NULL},
    {"side-effects " UNARY, "ALLOCATE", NULL},
    {"side-effects operands=word", "FREE", NULL},
    {"loads side-effects " UNARY, "LOAD", NULL},
    {"stores side-effects operands=word,word", "STORE", NULL},
    {BINARY, "POINTER_ADD", NULL},
};

// Lists those of the first `count` registers that are callee-saved, or those that are not.
static void add_registers(Text *text, const TeachingMachine *machine, uint32_t count, bool saved) {
    for (uint32_t number = 1; number <= count; number++)
        if (bits_has(&machine->callee_saved, number) == saved)
            text_format(text, "%s%s", text->bytes[text->length - 1] == '=' ? "" : ",",
                        machine->names.items[number - 1]);
}

Target *target_teaching(const TeachingMachine *machine, Error *error) {
    uint32_t count = machine->names.count;
    OWNED Text text = {0};
    text_add(&text, "passwalk-target 1\ntarget " TEACHING_TARGET " stack-alignment=8\n");
    vector_each (const char *, name, &machine->names)
        text_format(&text, "unit %s family=%s\nregister %s units=%s\n", *name, *name, *name, *name);
    text_add(&text, "class word allocatable bank=general size=8 alignment=8 members=");
    add_registers(&text, machine, count, false);
    add_registers(&text, machine, count, true);
    text_add(&text, "\nmask calls usual");
    if (bits_next(&machine->callee_saved, 1) <= count) {
        text_add(&text, " preserves=");
        add_registers(&text, machine, count, true);
    }
    for (size_t index = 0; index < COUNT_OF(opcodes); index++) {
        const char *tied = machine->two_address ? opcodes[index].two_address : NULL;
        text_format(&text, "\nopcodes %s -> %s", tied ? tied : opcodes[index].signature,
                    opcodes[index].names);
    }
    // Caller-saved registers come first in the allocation order, as they cost no prologue.
    text_add(&text, "\njump JUMP\nvariant\nallocate word order=");
    add_registers(&text, machine, machine->allocatable, false);
    add_registers(&text, machine, machine->allocatable, true);
    text_add(&text, " -> SPILL %0 slot -> RELOAD %0 slot\nend\n");
    return target_parse("the teaching machine", text.bytes, error);
}

void print_parameters(Text *text, const Signature *signature) {
    for (uint32_t index = 0; index < signature->parameters.count; index++)
        text_format(text, "%s%s", index ? ", " : "", signature->parameters.items[index].name);
}
