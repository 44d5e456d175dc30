#include "engine/driver/answers/arguments.h"

#include "engine/base/names.h"

static void give_number(ArgumentOrders *orders, Bits *taken, uint32_t index, uint32_t number) {
    orders->numbers.items[index] = number;
    bits_add(taken, number);
}

static void pair_namesakes(ArgumentOrders *orders, Bits *taken, const Signature *before,
                           const Signature *after) {
    NameTable numbers = {0};
    for (uint32_t index = 0; index < before->parameters.count; index++)
        names_intern(&numbers, before->parameters.items[index].name, index + 1);
    for (uint32_t index = 0; index < after->parameters.count; index++) {
        const char *name = after->parameters.items[index].name;
        uint32_t number = names_find(&numbers, name, strlen(name));
        if (number != NAME_ABSENT && !bits_has(taken, number))
            give_number(orders, taken, index, number);
    }
    names_free(&numbers);
}

ArgumentOrders argument_orders(const Signature *before, const Signature *after, uint32_t declared) {
    ArgumentOrders orders = {.inputs = after->parameters.count};
    vector_extend(&orders.numbers, MAXIMUM(before->parameters.count, orders.inputs));
    OWNED Bits taken = {0};
    pair_namesakes(&orders, &taken, before, after);
    for (uint32_t index = 0; index < orders.numbers.count; index++) {
        if (orders.numbers.items[index])
            continue;
        if (index < declared && !bits_has(&taken, index + 1))
            give_number(&orders, &taken, index, index + 1);
        else
            vector_push(&orders.open, index);
    }
    uint32_t number = 1;
    each_item (uint32_t, index, &orders.open) {
        while (bits_has(&taken, number))
            number++;
        give_number(&orders, &taken, index, number);
    }
    return orders;
}

void argument_orders_free(ArgumentOrders *orders) {
    vector_free(&orders->numbers, &orders->open);
}

bool has_several_orders(const ArgumentOrders *orders) {
    return orders->open.count > 1 && orders->open.items[0] < orders->inputs;
}

static uint32_t *open_number(ArgumentOrders *orders, uint32_t at) {
    return &orders->numbers.items[orders->open.items[at]];
}

static void exchange(ArgumentOrders *orders, uint32_t one, uint32_t other) {
    uint32_t number = *open_number(orders, one);
    *open_number(orders, one) = *open_number(orders, other);
    *open_number(orders, other) = number;
}

static void reverse_from(ArgumentOrders *orders, uint32_t first) {
    for (uint32_t end = orders->open.count; first + 1 < end; first++, end--)
        exchange(orders, first, end - 1);
}

// In the order of a dictionary.
bool next_argument_order(ArgumentOrders *orders) {
    if (!has_several_orders(orders))
        return false;
    // The order of the unread arguments is of no account, so go straight to their last.
    uint32_t unread = orders->open.count;
    while (orders->open.items[unread - 1] >= orders->inputs)
        unread--;
    reverse_from(orders, unread);
    uint32_t falling = orders->open.count - 1;
    while (falling && *open_number(orders, falling - 1) > *open_number(orders, falling))
        falling--;
    if (!falling)
        return false;
    uint32_t larger = orders->open.count - 1;
    while (*open_number(orders, larger) < *open_number(orders, falling - 1))
        larger--;
    exchange(orders, falling - 1, larger);
    reverse_from(orders, falling);
    return true;
}

void print_arguments_taken(Text *text, const Signature *before, const Signature *after) {
    for (uint32_t index = 0; index < before->parameters.count; index++) {
        const char *name = before->parameters.items[index].name;
        const char *input = after->parameters.items[index].name;
        if (strcmp(input, UNREAD_PARAMETER) != 0 && strcmp(input, name) != 0)
            text_format(text, "%s`%s` in %s", text->length ? ", " : "", name, input);
    }
}
