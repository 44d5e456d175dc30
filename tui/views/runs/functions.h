// The order of the list of functions. Scene.function_order is a FigureKind, or one of these.
#pragma once

#include "tui/views/view.h"

enum { ORDER_OF_NAMES = FIGURE_KINDS, ORDER_OF_FILE, FUNCTION_ORDERS };

const char *function_order_name(uint32_t order);
