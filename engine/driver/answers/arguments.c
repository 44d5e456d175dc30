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

typedef struct ArgumentPairing {
    const Signature *original;
    ArgumentOrders orders; // a number of 0 is not settled yet
    NameTable names;       // the original's, each to its argument's number or NO_ARGUMENT
    Bits taken;            // the numbers of the arguments that an input brings
    Bits free;             // those of the others that the original fetches
} ArgumentPairing;

static void survey_original(ArgumentPairing *pairing, const Function *original) {
    const Signature *signature = original->signature;
    for (uint32_t index = 0; index < signature->parameters.count; index++)
        names_intern(&pairing->names, signature->parameters.items[index].name, index + 1);
    each_virtual (reg, original)
        names_intern(&pairing->names, virtual_of(original, reg)->name, NO_ARGUMENT);
    each_entry (entry, original) {
        uint32_t operation = teaching_operation(original->target, entry->opcode);
        uint32_t number = operation == DO_PARAMETER ? (uint32_t)entry->operands[1].immediate : 0;
        if (number && !signature->parameters.items[number - 1].reg)
            bits_add(&pairing->free, number);
        if (operation == DO_SPILL || operation == DO_RELOAD)
            names_intern(&pairing->names, entry->operands[1].text, NO_ARGUMENT);
    }
}

// What `names` has for the name that the input is a version of; 0 if there is none, or several.
static uint32_t named_after(const NameTable *names, const Parameter *input) {
    const char *name = input->name;
    size_t length = strlen(name);
    if (input->in_slot) {
        if (names_find(names, name, length) != NAME_ABSENT)
            return NO_ARGUMENT;
        if (!string_starts_with(name, "M[") || !strstr(name, "loc]"))
            return 0;
        name += strlen("M[");
        length -= strlen("M[loc]");
    }
    uint32_t found = 0;
    for (bool shorter = true; length && shorter; length--) {
        uint32_t number = names_find(names, name, length);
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

// The input brings that argument, unless another does already.
static void settle(ArgumentPairing *pairing, uint32_t input, uint32_t number) {
    bool brings = number != NO_ARGUMENT && !bits_has(&pairing->taken, number);
    pairing->orders.numbers.items[input] = brings ? number : NO_ARGUMENT;
    if (brings) {
        bits_add(&pairing->taken, number);
        bits_remove(&pairing->free, number);
    }
}

// A slot, or a place that the answer's own `live-in:` leaves out.
static bool is_spare(const Signature *inputs, uint32_t index) {
    return inputs->parameters.items[index].in_slot ||
           (inputs->listed_parameters && index >= inputs->listed_parameters);
}

static void pair_by_name_and_list(ArgumentPairing *pairing, const Signature *inputs,
                                  uint32_t listed) {
    const Parameter *items = inputs->parameters.items;
    for (uint32_t index = 0; index < inputs->parameters.count; index++) {
        uint32_t number = items[index].in_slot ? 0 : named_after(&pairing->names, &items[index]);
        if (number)
            settle(pairing, index, number);
    }
    for (uint32_t index = 0; index < inputs->parameters.count; index++) {
        if (pairing->orders.numbers.items[index] || is_spare(inputs, index))
            continue;
        if (index < listed && !bits_has(&pairing->taken, index + 1) &&
            !pairing->original->parameters.items[index].reg)
            settle(pairing, index, index + 1);
        else
            vector_push(&pairing->orders.open, index);
    }
}

static void pair_spares(ArgumentPairing *pairing, const Signature *inputs) {
    ArgumentOrders *orders = &pairing->orders;
    uint32_t unclaimed = bits_count(&pairing->free);
    OWNED Numbers unnamed = {0};
    for (uint32_t index = 0; index < inputs->parameters.count; index++) {
        if (orders->numbers.items[index] || !is_spare(inputs, index))
            continue;
        uint32_t number = named_after(&pairing->names, &inputs->parameters.items[index]);
        bool brings = bits_has(&pairing->free, number) && orders->open.count < unclaimed;
        settle(pairing, index, brings ? number : NO_ARGUMENT);
        unclaimed -= brings;
        if (!number)
            vector_push(&unnamed, index);
    }
    each_item (uint32_t, index, &unnamed)
        if (orders->open.count < unclaimed)
            vector_push(&orders->open, index);
}

ArgumentOrders argument_orders(const Function *original, const Signature *inputs, uint32_t listed) {
    ArgumentPairing pairing = {.original = original->signature};
    ArgumentOrders *orders = &pairing.orders;
    vector_extend(&orders->numbers, inputs->parameters.count);
    survey_original(&pairing, original);
    pair_by_name_and_list(&pairing, inputs, listed);
    pair_spares(&pairing, inputs);
    for (uint32_t number = 1; number <= original->signature->parameters.count; number++)
        if (bits_has(&pairing.free, number))
            vector_push(&orders->pool, number);
    while (orders->pool.count < orders->open.count)
        vector_push(&orders->pool, NO_ARGUMENT);
    take_from_pool(orders);
    names_free(&pairing.names);
    vector_free(&pairing.free, &pairing.taken);
    return *orders;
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
