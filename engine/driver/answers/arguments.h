// The ways to pair the inputs of an answer that has no heading with the original's arguments.
#pragma once

#include "engine/formats/textbook/program.h"

// Goes to the next arrangement of the first `used` items, in the order of a dictionary. They all
// start sorted. False after the last.
bool next_arrangement(Numbers *items, uint32_t used);

typedef struct ArgumentOrders {
    Numbers numbers; // the order in hand, in the form of ArgumentArrivals.numbers
    Numbers open;    // the inputs that the two files leave open
    Numbers pool;    // the numbers that those may take; the first are the ones that they have
} ArgumentOrders;

// `inputs` has a parameter for each of the answer's inputs. The first order is that of appearance.
// A name such as `a0` or `M[a_loc]` is always `a`, and the first `listed` keep their places. Slots
// bring only the arguments that are too many for the other inputs, so a lost spill stays a fault.
ArgumentOrders argument_orders(const Function *original, const Signature *inputs, uint32_t listed);
void argument_orders_free(ArgumentOrders *orders);
bool has_several_orders(const ArgumentOrders *orders);
// False after the last.
bool next_argument_order(ArgumentOrders *orders);
