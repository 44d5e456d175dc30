#include "engine/target/teaching.h"

#define CONSTANT "rematerialisable cheap defs=1 operands=word,_"
#define UNARY "defs=1 operands=word,word"
#define BINARY "defs=1 operands=word,word,word"

// In the order of Operation. What can fail has side effects, so that no pass drops it.
static const struct {
    const char *signature, *names;
} opcodes[] = {
    {"terminator branch barrier operands=_", "JUMP"},
    {"terminator branch operands=word,_", "IF"},
    {"terminator branch operands=word,_,word,_", "IF_COMPARE"},
    {"terminator branch barrier operands=word,_,_", "BRANCH"},
    {"terminator barrier return variadic", "RETURN"},
    {"call side-effects variadic", "CALL"},
    {"side-effects variadic", "PRINT"},
    {"stores side-effects operands=word", "PUSH"},
    {"loads defs=1 operands=word,_", "PARAMETER"},
    // Not an IMPLICIT_DEF, which passes may drop: a read of nothing stays one after allocation.
    {"rematerialisable cheap defs=1 operands=word", "UNDEFINED"},
    {"side-effects " UNARY, "CHECKED_COPY"},
    {"side-effects", "NOTHING"},
    {"stores operands=word,_", "SPILL"},
    {"loads defs=1 operands=word,_", "RELOAD"},
    {CONSTANT, "INTEGER BOOLEAN FLOAT CHARACTER"},
    {BINARY, "ADD SUBTRACT MULTIPLY"},
    {"side-effects " BINARY, "DIVIDE REMAINDER"},
    {BINARY, "AND OR XOR SHIFT_LEFT SHIFT_RIGHT EQUAL UNEQUAL LESS AT_MOST GREATER AT_LEAST"},
    {UNARY, "NEGATE"},
    {"loads " BINARY, "READ_CELL"},
    {"stores operands=word,word,word", "WRITE_CELL"},
    {BINARY, "EQ LT LE GT GE"},
    {UNARY, "NOT"},
    {BINARY, "BOTH EITHER FADD FSUB FMUL FDIV FEQ FLT FLE FGT FGE CEQ CLT CLE CGT CGE"},
    {UNARY, "CHAR_TO_INT"},
    {"side-effects " UNARY, "INT_TO_CHAR"},
    {UNARY, "FLOAT_TO_BITS BITS_TO_FLOAT"},
    {"side-effects " UNARY, "ALLOCATE"},
    {"side-effects operands=word", "FREE"},
    {"loads side-effects " UNARY, "LOAD"},
    {"stores side-effects operands=word,word", "STORE"},
    {BINARY, "POINTER_ADD"},
};

// Lists the registers that are callee-saved, or those that are not.
static void add_registers(Text *text, uint32_t count, const Bits *callee_saved, bool saved) {
    for (uint32_t number = 1; number <= count; number++)
        if (bits_has(callee_saved, number) == saved)
            text_format(text, "%sr%u", text->bytes[text->length - 1] == '=' ? "" : ",", number);
}

Target *target_teaching(uint32_t register_count, const Bits *callee_saved, Error *error) {
    OWNED Text text = {0};
    text_add(&text, "passwalk-target 1\ntarget " TEACHING_TARGET " stack-alignment=8\n");
    for (uint32_t number = 1; number <= register_count; number++)
        text_format(&text, "unit r%u family=r%u\nregister r%u units=r%u\n", number, number, number,
                    number);
    // Caller-saved registers come first in the allocation order, as they cost no prologue.
    text_add(&text, "class word allocatable bank=general size=8 alignment=8 members=");
    add_registers(&text, register_count, callee_saved, false);
    add_registers(&text, register_count, callee_saved, true);
    text_add(&text, "\nmask calls usual");
    if (bits_next(callee_saved, 1) <= register_count) {
        text_add(&text, " preserves=");
        add_registers(&text, register_count, callee_saved, true);
    }
    for (size_t index = 0; index < COUNT_OF(opcodes); index++)
        text_format(&text, "\nopcodes %s -> %s", opcodes[index].signature, opcodes[index].names);
    text_add(&text,
             "\njump JUMP\nvariant\nallocate word -> SPILL %0 slot -> RELOAD %0 slot\nend\n");
    return target_parse("the teaching machine", text.bytes, error);
}
