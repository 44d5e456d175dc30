#include "engine/driver/answers/arguments.h"

#include "engine/base/names.h"

static void exchange(uint32_t *one, uint32_t *other) {
    uint32_t kept = *one;
    *one = *other;
    *other = kept;
}

static void reverse_from(Numbers *items, uint32_t first) {
    for (uint32_t end = items->count; first + 1 < end; first++, end--)
        exchange(&items->items[first], &items->items[end - 1]);
}

bool next_arrangement(Numbers *items, uint32_t used) {
    // The order of the rest is of no account, so go straight to their last.
    reverse_from(items, used);
    uint32_t *at = items->items, falling = MAXIMUM(items->count, 1) - 1;
    while (falling && at[falling - 1] >= at[falling])
        falling--;
    if (!falling)
        return false;
    uint32_t larger = items->count - 1;
    while (at[larger] <= at[falling - 1])
        larger--;
    exchange(&at[falling - 1], &at[larger]);
    reverse_from(items, falling);
    return true;
}

// The number of the argument that the input is named after; 0 if there is none, or several.
static uint32_t named_after(const NameTable *numbers, const Parameter *input) {
    const char *name = input->name;
    size_t length = strlen(name);
    if (input->in_slot) {
        if (!string_starts_with(name, "M[") || !strstr(name, "loc]"))
            return 0;
        name += strlen("M[");
        length -= strlen("M[loc]");
    }
    uint32_t found = 0;
    for (bool shorter = true; length && shorter; length--) {
        uint32_t number = names_find(numbers, name, length);
        if (number != NAME_ABSENT && found)
            return 0;
        found = number == NAME_ABSENT ? found : number;
        shorter = !input->reg && strchr(input->in_slot ? "_" : "0123456789_.'", name[length - 1]);
    }
    return found;
}

static void take_from_pool(ArgumentOrders *orders) {
    for (uint32_t index = 0; index < orders->open.count; index++)
        orders->numbers.items[orders->open.items[index]] = orders->pool.items[index];
}

static void pair_by_name(Numbers *numbers, Bits *taken, const Signature *original,
                         const Signature *inputs) {
    NameTable names = {0};
    for (uint32_t index = 0; index < original->parameters.count; index++)
        names_intern(&names, original->parameters.items[index].name, index + 1);
    vector_each (const Parameter, input, &inputs->parameters) {
        uint32_t number = named_after(&names, input);
        vector_push(numbers, bits_has(taken, number) ? 0 : number);
        bits_add(taken, number);
    }
    names_free(&names);
}

ArgumentOrders argument_orders(const Signature *original, const Signature *inputs,
                               uint32_t listed) {
    ArgumentOrders orders = {0};
    OWNED Bits taken = {0};
    pair_by_name(&orders.numbers, &taken, original, inputs);
    // What the original takes in a register arrives nowhere else.
    for (uint32_t index = 0; index < original->parameters.count; index++)
        if (original->parameters.items[index].reg)
            bits_add(&taken, index + 1);
    for (uint32_t index = 0; index < orders.numbers.count; index++) {
        if (orders.numbers.items[index])
            continue;
        if (index < listed && !bits_has(&taken, index + 1))
            bits_add(&taken, orders.numbers.items[index] = index + 1);
        else
            vector_push(&orders.open, index);
    }
    for (uint32_t number = 1; number <= original->parameters.count; number++)
        if (!bits_has(&taken, number))
            vector_push(&orders.pool, number);
    while (orders.pool.count < orders.open.count)
        vector_push(&orders.pool, NO_ARGUMENT);
    take_from_pool(&orders);
    return orders;
}

void argument_orders_free(ArgumentOrders *orders) {
    vector_free(&orders->numbers, &orders->open, &orders->pool);
}

bool has_several_orders(const ArgumentOrders *orders) {
    each_item (uint32_t, number, &orders->pool)
        if (number != orders->pool.items[0])
            return orders->open.count;
    return false;
}

bool next_argument_order(ArgumentOrders *orders) {
    bool more = next_arrangement(&orders->pool, orders->open.count);
    take_from_pool(orders);
    return more;
}

void print_arrivals(Text *text, const Signature *original, const Signature *answer) {
    for (uint32_t index = 0; index < original->parameters.count; index++) {
        const char *name = original->parameters.items[index].name;
        const char *input = answer->parameters.items[index].name;
        if (strcmp(input, UNREAD_PARAMETER) != 0 && strcmp(input, name) != 0)
            text_format(text, "%s`%s` in %s", text->length ? ", " : "", name, input);
    }
}
