// An answer with no heading does not say which of the original's arguments each of its inputs is.
// It is right if it is right in any order, so the orders are gone through one by one.
#pragma once

#include "engine/formats/textbook/program.h"

typedef struct ArgumentOrders {
    Numbers numbers; // the order in hand, in the form of Routine.argument_numbers
    Numbers open;    // the indexes in `numbers` that the two files leave open, rising
    uint32_t inputs; // how many of `numbers` belong to inputs of the answer; the rest are unread
} ArgumentOrders;

// Starts with the order of appearance. A name that both have is the same argument, and failing
// that the first `declared` parameters keep their places.
ArgumentOrders argument_orders(const Signature *before, const Signature *after, uint32_t declared);
void argument_orders_free(ArgumentOrders *orders);
bool has_several_orders(const ArgumentOrders *orders);
// False after the last.
bool next_argument_order(ArgumentOrders *orders);

// As "`a` in $r2, `b` in $r1".
void print_arguments_taken(Text *text, const Signature *before, const Signature *after);
