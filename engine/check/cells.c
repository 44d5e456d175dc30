#include "engine/check/cells.h"

enum { PIECES = 8 }; // the cells of a family: the widest register that is not a tuple

// A physical register's cells, each as family * PIECES + piece.
typedef struct Layout {
    uint32_t count;
    bool tuple;
    uint32_t items[];
} Layout;

typedef struct Pieces {
    uint32_t first, end;
} Pieces;

static uint32_t piece_at(uint32_t byte) {
    return byte ? MINIMUM(32 - (uint32_t)__builtin_clz(byte), PIECES - 1) : 0;
}

static uint32_t pieces_in(uint32_t bytes) {
    return piece_at(MAXIMUM(bytes, 1) - 1) + 1;
}

// 0 for a tuple.
static Register family_of(const Target *target, Register reg) {
    Register family = 0;
    vector_each (const RegisterUnit, unit, &target->registers.items[reg].units) {
        if (family && family != target->units.items[unit->unit].family)
            return 0;
        family = target->units.items[unit->unit].family;
    }
    return family;
}

static Pieces pieces_of_subregister(const Target *target, uint32_t number) {
    const Subregister *subregister = &target->subregisters.items[number];
    if (!subregister->size)
        return (Pieces){0, 1};
    return (Pieces){piece_at(subregister->offset / 8),
                    pieces_in((subregister->offset + subregister->size + 7) / 8)};
}

static Pieces pieces_of(const Target *target, Register family, Register reg) {
    Pieces whole = {0, 1};
    vector_each (const RegisterSubregister, subregister,
                 &target->registers.items[family].subregisters) {
        Pieces pieces = pieces_of_subregister(target, subregister->subregister);
        if (subregister->physical == reg)
            return pieces;
        whole.end = MAXIMUM(whole.end, pieces.end);
    }
    vector_each (const RegisterClass, candidate, &target->classes)
        if (bits_has(&candidate->members, family))
            whole.end = MAXIMUM(whole.end, pieces_in(candidate->spill_size));
    return whole;
}

// Of a tuple's parts in one family the first is taken, since parts are listed outermost first.
static void add_member(const Target *target, Register reg, Cells *found) {
    Register family = family_of(target, reg);
    if (!family)
        return;
    for (uint32_t index = 0; index < found->count; index++)
        if (found->items[index] / PIECES == family)
            return;
    Pieces pieces = pieces_of(target, family, reg);
    for (uint32_t piece = pieces.first; piece < pieces.end && found->count < MOST_CELLS; piece++)
        found->items[found->count++] = family * PIECES + piece;
}

static const Layout *layout_of_register(Storage *storage, Register reg) {
    if (storage->layouts.items[reg])
        return storage->layouts.items[reg];
    const Target *target = storage->function->target;
    Cells found = {0};
    add_member(target, reg, &found);
    bool tuple = !found.count;
    if (tuple)
        vector_each (const RegisterSubregister, subregister,
                     &target->registers.items[reg].subregisters)
            add_member(target, subregister->physical, &found);
    // A pair that is described by its units alone.
    if (!found.count)
        vector_each (const RegisterUnit, unit, &target->registers.items[reg].units)
            add_member(target, target->units.items[unit->unit].family, &found);
    Layout *layout = arena_allocate(&storage->arena, sizeof *layout + found.count * sizeof(Cell));
    layout->tuple = tuple;
    for (; layout->count < found.count; layout->count++)
        layout->items[layout->count] = found.items[layout->count];
    return storage->layouts.items[reg] = layout;
}

static Cell add_cells(Storage *storage, CellKind kind, uint32_t number, uint32_t count) {
    for (uint32_t position = 0; position < count; position++)
        vector_push(&storage->owners, (CellOwner){(uint8_t)kind, (uint8_t)position, number});
    return storage->owners.count - count;
}

Cell storage_add_constant(Storage *storage, uint32_t count) {
    return add_cells(storage, CELL_CONSTANT, 0, count);
}

static Cell family_start(Storage *storage, Side side, Register family) {
    bool constant = physical_of(storage->function, family)->constant;
    Cell *first = &storage->families.items[family];
    if (!*first) {
        *first = add_cells(storage, constant ? CELL_CONSTANT : CELL_NAME, family, PIECES);
        if (!constant)
            add_cells(storage, CELL_PLACE, family, PIECES);
    }
    return *first + (side == SIDE_FINAL && !constant ? PIECES : 0);
}

Cell cell_twin(const Storage *storage, Cell name) {
    return is_physical(storage->owners.items[name].number) ? name + PIECES : NO_VALUE;
}

static void set_run(Cells *cells, Cell first, uint32_t count) {
    for (cells->count = 0; cells->count < count; cells->count++)
        cells->items[cells->count] = first + cells->count;
}

static void physical_cells(Storage *storage, Side side, Register reg, Cells *cells) {
    const Layout *layout = layout_of_register(storage, reg);
    cells->count = layout->count;
    for (uint32_t index = 0; index < layout->count; index++)
        cells->items[index] = family_start(storage, side, layout->items[index] / PIECES) +
                              layout->items[index] % PIECES;
}

// A virtual register is laid out like any member of its class that has the part.
static Register model_of(const Target *target, const RegisterClass *members, uint32_t subregister) {
    bits_each (member, &members->members)
        if (target_sub_register(target, member, subregister))
            return member;
    return 0;
}

static uint32_t count_in_class(Storage *storage, const RegisterClass *members) {
    Register model = model_of(storage->function->target, members, 0);
    if (!model)
        return 1;
    const Layout *layout = layout_of_register(storage, model);
    return layout->tuple || !members->spill_size
               ? layout->count
               : MINIMUM(layout->count, pieces_in(members->spill_size));
}

static const RegisterClass *class_on(const Storage *storage, Side side, Register reg) {
    if (side == SIDE_FINAL)
        return class_of(storage->function, reg);
    uint32_t number = storage->witness->classes.items[virtual_index(reg)];
    return &storage->function->target->classes.items[number];
}

static void virtual_cells(Storage *storage, Side side, Register reg, uint32_t subregister,
                          Cells *cells) {
    const Target *target = storage->function->target;
    const RegisterClass *members = class_on(storage, side, reg);
    uint32_t count = count_in_class(storage, members);
    Cell *first = &storage->virtuals[side].items[virtual_index(reg)];
    if (!*first)
        *first = add_cells(storage, side == SIDE_INPUT ? CELL_NAME : CELL_PLACE, reg, count);
    Register model = subregister ? model_of(target, members, subregister) : 0;
    if (!model) {
        set_run(cells, *first, count);
        return;
    }
    const Layout *whole = layout_of_register(storage, model);
    const Layout *inner =
        layout_of_register(storage, target_sub_register(target, model, subregister));
    cells->count = 0;
    for (uint32_t index = 0; index < inner->count; index++)
        for (uint32_t position = 0; position < MINIMUM(count, whole->count); position++)
            if (whole->items[position] == inner->items[index])
                cells->items[cells->count++] = *first + position;
}

// No cell is smaller than a byte, so a cell for each byte is enough for any register that fits.
static void slot_cells(Storage *storage, uint32_t slot, Cells *cells) {
    uint32_t size = storage->function->spill_slots.items[slot].size;
    uint32_t count = size ? MINIMUM(size, MOST_CELLS) : PIECES;
    if (!storage->slots.items[slot])
        storage->slots.items[slot] = add_cells(storage, CELL_SLOT, slot, count);
    set_run(cells, storage->slots.items[slot], count);
}

Operand operand_placed(const Function *function, const Operand *operand) {
    Operand placed = *operand;
    Register reg = register_in(operand);
    if (is_virtual(reg) && virtual_of(function, reg)->placement.assigned)
        reg = virtual_of(function, reg)->placement.assigned;
    Register inner =
        is_physical(reg) ? target_sub_register(function->target, reg, placed.subregister) : 0;
    if (inner) {
        placed.reg = inner;
        placed.subregister = 0;
    }
    return placed;
}

void cells_of(Storage *storage, Side side, const Operand *operand, uint32_t subregister,
              Cells *cells) {
    const Target *target = storage->function->target;
    Operand placed = side == SIDE_FINAL ? operand_placed(storage->function, operand) : *operand;
    Register reg = register_in(&placed);
    subregister = target_compose(target, placed.subregister, subregister);
    cells->count = 0;
    if (placed.kind == OPERAND_STACK && side == SIDE_FINAL)
        slot_cells(storage, placed.number, cells);
    else if (is_virtual(reg))
        virtual_cells(storage, side, reg, subregister, cells);
    else if (reg)
        physical_cells(storage, side, target_sub_register(target, reg, subregister), cells);
}

void cells_disturbed(Storage *storage, Side side, const Operand *operand, Cells *cells) {
    const Function *function = storage->function;
    Operand whole = side == SIDE_FINAL ? operand_placed(function, operand) : *operand;
    Register reg = register_in(&whole);
    Register family = is_physical(reg) ? family_of(function->target, reg) : 0;
    if (family &&
        physical_of(function, family)->units.count == physical_of(function, reg)->units.count)
        whole.reg = family;
    if (whole.flags & IS_UNDEF ||
        (is_virtual(reg) && !(class_on(storage, side, reg)->lanes &
                              ~function->target->subregisters.items[whole.subregister].lanes)))
        whole.subregister = 0;
    cells_of(storage, side, &whole, 0, cells);
}

void cells_looked_at(Storage *storage, const Instruction *input, const Operand *operand,
                     Cells *cells) {
    const Opcode *opcode = opcode_of(storage->function, input);
    uint32_t index = (uint32_t)(operand - input->operands);
    uint32_t taken = opcode->operands && index < opcode->operand_count && is_virtual(operand->reg)
                         ? opcode->operands[index].register_class
                         : 0;
    cells_of(storage, SIDE_INPUT, operand, 0, cells);
    if (taken) {
        uint32_t count = count_in_class(storage, &storage->function->target->classes.items[taken]);
        cells->count = MINIMUM(cells->count, count);
    }
}

void cells_truncate(const Storage *storage, const Operand *operand, uint32_t bytes, Cells *cells) {
    const Function *function = storage->function;
    Operand placed = operand_placed(function, operand);
    Register reg = register_in(&placed);
    if (is_virtual(reg))
        reg = target_sub_register(
            function->target,
            model_of(function->target, class_of(function, reg), placed.subregister),
            placed.subregister);
    if (bytes && reg && family_of(function->target, reg))
        cells->count = MINIMUM(cells->count, pieces_in(bytes));
}

// A bit for each piece. What is never handed out, such as the stack pointer, survives any call.
static uint32_t pieces_preserved(const Function *function, const Mask *mask, Register family) {
    const PhysicalRegister *whole = physical_of(function, family);
    bool usable = whole->allocatable && !is_reserved(function, family);
    bool fixed = is_reserved(function, family) || whole->constant;
    uint32_t preserved = bits_has(&mask->preserved, family) ? UINT32_MAX : 0;
    vector_each (const RegisterSubregister, subregister, &whole->subregisters) {
        Pieces pieces = pieces_of_subregister(function->target, subregister->subregister);
        if (bits_has(&mask->preserved, subregister->physical))
            preserved |= (1U << pieces.end) - (1U << pieces.first);
        usable |= physical_of(function, subregister->physical)->allocatable &&
                  !is_reserved(function, subregister->physical);
    }
    return fixed && !usable ? UINT32_MAX : preserved;
}

const Numbers *cells_clobbered(Storage *storage, uint32_t mask) {
    const Function *function = storage->function;
    Numbers *cells = &storage->clobbered.items[mask];
    if (cells->capacity)
        return cells;
    vector_reserve_in(&storage->arena, cells, PIECES);
    for (Register family = 1; family < storage->families.count; family++) {
        if (!storage->families.items[family])
            continue;
        uint32_t kept = pieces_preserved(function, &function->target->masks.items[mask], family);
        for (uint32_t piece = 0; piece < layout_of_register(storage, family)->count; piece++)
            for (Side side = SIDE_INPUT; side <= SIDE_FINAL && !(kept >> piece & 1); side++)
                vector_push_in(&storage->arena, cells, family_start(storage, side, family) + piece);
    }
    return cells;
}

static void mention(Storage *storage, Side side, const Instruction *instruction) {
    Cells cells;
    each_operand (operand, instruction)
        cells_of(storage, side, operand, 0, &cells);
}

void storage_open(Storage *storage, const Function *function, const Witness *witness) {
    *storage = (Storage){.function = function, .witness = witness};
    vector_extend(&storage->owners, FIRST_CELL);
    vector_extend(&storage->virtuals[SIDE_INPUT], witness->classes.count);
    vector_extend(&storage->virtuals[SIDE_FINAL], function->virtuals.count);
    vector_extend(&storage->families, function->target->registers.count);
    vector_extend(&storage->layouts, function->target->registers.count);
    vector_extend(&storage->slots, function->spill_slots.count);
    vector_extend(&storage->clobbered, function->target->masks.count);
    vector_each (const Instruction, instruction, &witness->code)
        mention(storage, SIDE_INPUT, instruction);
    each_entry (entry, function)
        mention(storage, SIDE_FINAL, entry);
    Cells cells;
    vector_each (const WitnessBlock, block, &witness->blocks)
        vector_each (const LiveIn, live_in, &block->live_ins)
            physical_cells(storage, SIDE_INPUT, live_in->reg, &cells);
}

void storage_free(Storage *storage) {
    vector_free(&storage->owners);
    vector_free(&storage->virtuals[SIDE_INPUT]);
    vector_free(&storage->virtuals[SIDE_FINAL]);
    vector_free(&storage->families);
    vector_free(&storage->layouts);
    vector_free(&storage->slots);
    vector_free(&storage->clobbered);
    arena_free(&storage->arena);
}

void print_cell(Text *text, const Storage *storage, Cell cell, uint32_t count) {
    const Function *function = storage->function;
    CellOwner owner = storage->owners.items[cell];
    if (owner.kind == CELL_SLOT) {
        text_format(text, "%%stack.%u", function->spill_slots.items[owner.number].number);
        return;
    }
    if (!owner.number) {
        text_add(text, "a constant");
        return;
    }
    Register reg = owner.number;
    uint32_t end = PIECES;
    for (uint32_t index = 0; is_physical(owner.number) &&
                             index < physical_of(function, owner.number)->subregisters.count;
         index++) {
        RegisterSubregister subregister =
            physical_of(function, owner.number)->subregisters.items[index];
        Pieces pieces = pieces_of_subregister(function->target, subregister.subregister);
        if (pieces.first <= owner.position && pieces.end >= owner.position + count &&
            pieces.end <= end && physical_of(function, subregister.physical)->allocatable) {
            reg = subregister.physical;
            end = pieces.end;
        }
    }
    print_register(text, function, reg);
}
