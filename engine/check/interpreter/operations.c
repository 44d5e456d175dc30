#include "engine/check/interpreter/operations.h"

#include "engine/base/utf8.h"

ValueKind input_kind(Operation operation, uint32_t index) {
    if (operation >= DO_NOT && operation <= DO_EITHER)
        return VALUE_BOOLEAN;
    if ((operation >= DO_FADD && operation <= DO_FGE) || operation == DO_FLOAT_TO_BITS)
        return VALUE_FLOAT;
    if (operation >= DO_CEQ && operation <= DO_CHAR_TO_INT)
        return VALUE_CHARACTER;
    if (operation >= DO_FREE && !index)
        return VALUE_POINTER;
    return VALUE_INTEGER;
}

// Sums and products are unsigned, so that they wrap.
static int64_t compute_integer(Operation operation, int64_t left, int64_t right) {
    switch (operation) {
    case DO_ADD:
        return (int64_t)((uint64_t)left + (uint64_t)right);
    case DO_SUBTRACT:
        return (int64_t)((uint64_t)left - (uint64_t)right);
    case DO_MULTIPLY:
        return (int64_t)((uint64_t)left * (uint64_t)right);
    case DO_NEGATE:
        return (int64_t)(0 - (uint64_t)left);
    case DO_DIVIDE:
        return right == -1 ? compute_integer(DO_NEGATE, left, 0) : left / right;
    case DO_REMAINDER:
        return right == -1 ? 0 : left % right;
    case DO_AND:
    case DO_BOTH:
        return left & right;
    case DO_OR:
    case DO_EITHER:
        return left | right;
    case DO_XOR:
        return left ^ right;
    case DO_LOW_BYTE:
        return left & UINT8_MAX;
    case DO_NOT:
        return !left;
    case DO_SHIFT_LEFT:
        return (int64_t)((uint64_t)left << (right & 63));
    case DO_SHIFT_RIGHT:
        return left >> (right & 63);
    case DO_EQUAL:
    case DO_EQ:
    case DO_CEQ:
        return left == right;
    case DO_UNEQUAL:
        return left != right;
    case DO_LESS:
    case DO_LT:
    case DO_CLT:
        return left < right;
    case DO_AT_MOST:
    case DO_LE:
    case DO_CLE:
        return left <= right;
    case DO_GREATER:
    case DO_GT:
    case DO_CGT:
        return left > right;
    default:
        return left >= right;
    }
}

static Value real(double number) {
    return (Value){.kind = VALUE_FLOAT, .real = number};
}

static Value truth(bool holds) {
    return (Value){.kind = VALUE_BOOLEAN, .number = holds};
}

static Value compute_float(Operation operation, double left, double right) {
    switch (operation) {
    case DO_FADD:
        return real(left + right);
    case DO_FSUB:
        return real(left - right);
    case DO_FMUL:
        return real(left * right);
    case DO_FDIV:
        return real(left / right);
    case DO_FEQ:
        return truth(left == right);
    case DO_FLT:
        return truth(left < right);
    case DO_FLE:
        return truth(left <= right);
    case DO_FGT:
        return truth(left > right);
    default:
        return truth(left >= right);
    }
}

static const char *use_pointer(Heap *heap, Operation operation, const Value *inputs,
                               Value *result) {
    if (operation == DO_FREE)
        return heap_free_region(heap, inputs[0]);
    if (operation == DO_POINTER_ADD) {
        *result = inputs[0];
        result->number = compute_integer(DO_ADD, inputs[0].number, inputs[1].number);
        return NULL;
    }
    Value *cell;
    const char *fault = heap_find(heap, inputs[0], &cell);
    if (fault)
        return fault;
    if (operation == DO_STORE)
        *cell = inputs[1];
    *result = *cell;
    return cell->kind == VALUE_NOTHING ? "nothing has been stored in that cell" : NULL;
}

const char *operate(Heap *heap, Operation operation, const Value *inputs, uint32_t line,
                    Value *result) {
    int64_t left = inputs[0].number, right = inputs[1].number;
    *result = (Value){.kind = VALUE_INTEGER, .number = left};
    switch (operation) {
    case DO_READ_CELL:
        result->number = heap_read_cell(heap, compute_integer(DO_ADD, left, right));
        return NULL;
    case DO_WRITE_CELL:
        return heap_write_cell(heap, compute_integer(DO_ADD, left, right), inputs[2].number);
    case DO_CHAR_TO_INT:
    case DO_FLOAT_TO_BITS:
        return NULL;
    case DO_BITS_TO_FLOAT:
        result->kind = VALUE_FLOAT;
        return NULL;
    case DO_INT_TO_CHAR:
        result->kind = VALUE_CHARACTER;
        return is_unicode_character(left) ? NULL : "no Unicode character has that number";
    case DO_ALLOCATE:
        return heap_new_region(heap, left, line, result);
    default:
        break;
    }
    if (operation >= DO_FREE)
        return use_pointer(heap, operation, inputs, result);
    if ((operation == DO_DIVIDE || operation == DO_REMAINDER) && !right)
        return "division by zero";
    if (operation >= DO_FADD && operation <= DO_FGE)
        *result = compute_float(operation, inputs[0].real, inputs[1].real);
    else if (operation >= DO_EQ)
        *result = truth(compute_integer(operation, left, right));
    else
        result->number = compute_integer(operation, left, right);
    return NULL;
}
