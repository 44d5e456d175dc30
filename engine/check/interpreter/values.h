// What a register, a stack slot or a memory cell can hold.
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

typedef enum ValueKind {
    VALUE_NOTHING, // `number` is an Absence
    VALUE_INTEGER, // these four are in the order of their constants' Operations
    VALUE_BOOLEAN,
    VALUE_FLOAT,
    VALUE_CHARACTER,
    VALUE_POINTER, // `number` is an offset into the region
    VALUE_CALLERS, // whatever the caller had in callee-saved register `number`
} ValueKind;

typedef enum Absence { NEVER_ASSIGNED, DESTROYED_BY_CALL, NOT_RETURNED, MADE_UNDEFINED } Absence;

typedef struct Value {
    ValueKind kind;
    uint32_t region;
    union {
        int64_t number;
        double real;
    };
} Value;

typedef VECTOR(Value) Values;

// "an int", "a pointer".
const char *value_kind_name(ValueKind kind);
void print_value(Text *text, Value value);
// What values of one of Bril's types are; VALUE_NOTHING for `any`. False if there is no such type.
bool kind_of_type(const char *type, ValueKind *kind);
// Whether two types are the same, where `any` matches all.
bool types_agree(const char *first, const char *second);
// `type` is Bril's name for it, or NULL for an integer. With `any`, the string's form decides.
bool parse_value(const char *string, const char *type, Value *value);
