#include "engine/check/cells.h"

#include "engine/target/teaching.h"

enum {
    PIECES = 8,          // the cells of a family: the widest register that is not a tuple
    CONSTANT_CELLS = 12, // enough for four words side by side
};

// A physical register's cells, each as family * PIECES + piece.
typedef struct Layout {
    uint32_t count;
    bool tuple;
    bool clears, promises; // as the idioms say of its index in its family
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

// Pieces grow as they go up, so they cannot tell apart registers that lie side by side, as ARM's
// $s0 and $s1 do in $d0. Each of those is a family of its own here.
static void find_unit_families(Storage *storage) {
    enum { WORD_BITS = 32 };
    const Target *target = storage->target;
    const PhysicalRegister *registers = target->registers.items;
    vector_each (const Unit, unit, &target->units) {
        Register family = unit->family, own = family;
        bool divided = false;
        vector_each (const RegisterSubregister, part, &registers[family].subregisters) {
            const PhysicalRegister *inner = &registers[part->physical];
            divided |= inner->allocatable &&
                       target->subregisters.items[part->subregister].offset >= WORD_BITS;
            if (inner->units.count == 1 && &target->units.items[inner->units.items->unit] == unit)
                own = part->physical;
        }
        vector_push(&storage->unit_families, divided ? own : family);
    }
}

// 0 for a tuple.
static Register family_of(const Storage *storage, Register reg) {
    Register family = 0;
    vector_each (const RegisterUnit, unit, &storage->target->registers.items[reg].units) {
        if (family && family != storage->unit_families.items[unit->unit])
            return 0;
        family = storage->unit_families.items[unit->unit];
    }
    return family;
}

// A divided register in one class with it, or 0. $d16 has no halves, yet its cells must line up
// with $d0's.
static Register divided_peer(const Storage *storage, Register reg) {
    const Target *target = storage->target;
    vector_each (const RegisterClass, candidate, &target->classes) {
        Register first = bits_has(&candidate->members, reg) ? bits_next(&candidate->members, 0) : 0;
        const PhysicalRegister *peer = &target->registers.items[first];
        if (peer->units.count && target->units.items[peer->units.items->unit].family == first &&
            !family_of(storage, first))
            return first;
    }
    return 0;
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

static const Layout *layout_of_register(Storage *storage, Register reg);

// Of a tuple's parts in one family the first is taken, since parts are listed outermost first.
static void add_member(Storage *storage, Register reg, Cells *found) {
    Register family = family_of(storage, reg);
    if (!family)
        return;
    for (uint32_t index = 0; index < found->count; index++)
        if (found->items[index] / PIECES == family)
            return;
    Register model = divided_peer(storage, reg);
    Pieces pieces = model ? (Pieces){0, MINIMUM(layout_of_register(storage, model)->count, PIECES)}
                          : pieces_of(storage->target, family, reg);
    for (uint32_t piece = pieces.first; piece < pieces.end && found->count < MOST_CELLS; piece++)
        found->items[found->count++] = family * PIECES + piece;
}

static const Layout *find_layout(Storage *storage, Register reg) {
    const Target *target = storage->target;
    Cells found = {0};
    add_member(storage, reg, &found);
    bool tuple = !found.count || divided_peer(storage, reg);
    if (!found.count)
        vector_each (const RegisterSubregister, subregister,
                     &target->registers.items[reg].subregisters)
            add_member(storage, subregister->physical, &found);
    // A pair that is described by its units alone.
    if (!found.count)
        vector_each (const RegisterUnit, unit, &target->registers.items[reg].units)
            add_member(storage, storage->unit_families.items[unit->unit], &found);
    Layout *layout = arena_allocate(&storage->arena, sizeof *layout + found.count * sizeof(Cell));
    layout->tuple = tuple;
    const Idioms *idioms = &storage->listings->idioms;
    vector_each (const RegisterSubregister, part,
                 &target->registers.items[tuple ? 0 : found.items[0] / PIECES].subregisters) {
        layout->clears |= part->physical == reg && bits_has(&idioms->clearing, part->subregister);
        layout->promises |=
            part->physical == reg && bits_has(&idioms->promising, part->subregister);
    }
    for (; layout->count < found.count; layout->count++)
        layout->items[layout->count] = found.items[layout->count];
    return storage->layouts.items[reg] = layout;
}

static inline const Layout *layout_of_register(Storage *storage, Register reg) {
    return storage->layouts.items[reg] ? storage->layouts.items[reg] : find_layout(storage, reg);
}

static Cell add_cells(Storage *storage, CellKind kind, uint32_t number, uint32_t count) {
    for (uint32_t position = 0; position < count; position++)
        vector_push(&storage->owners, (CellOwner){(uint8_t)kind, (uint8_t)position, false, number});
    return storage->owners.count - count;
}

Cell storage_add_expression(Storage *storage, uint32_t count) {
    return add_cells(storage, CELL_EXPRESSION, 0, count);
}

static inline Cell family_start(Storage *storage, Side side, Register family) {
    bool constant = storage->target->registers.items[family].constant;
    Cell *first = &storage->families.items[family];
    if (!*first) {
        *first = add_cells(storage, constant ? CELL_CONSTANT : CELL_NAME, family, PIECES);
        if (!constant)
            add_cells(storage, CELL_PLACE, family, PIECES);
    }
    return *first + (side == SIDE_AFTER && !constant ? PIECES : 0);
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
    bool zero = bits_has(&storage->listings->idioms.zero_registers, reg);
    Cell start = 0;
    for (uint32_t index = 0, family = 0; index < layout->count; index++) {
        if (!zero && layout->items[index] / PIECES != family)
            start = family_start(storage, side, family = layout->items[index] / PIECES);
        cells->items[index] = zero ? ZERO : start + layout->items[index] % PIECES;
    }
    cells->count = layout->count;
}

// A virtual register is laid out like any member of its class that has the part.
static Register model_of(const Target *target, const RegisterClass *members, uint32_t subregister) {
    bits_each (member, &members->members)
        if (target_sub_register(target, member, subregister) &&
            !target->registers.items[member].constant)
            return member;
    return 0;
}

static uint32_t count_in_class(Storage *storage, const RegisterClass *members) {
    uint32_t *count = &storage->class_counts.items[members - storage->target->classes.items];
    if (*count)
        return *count;
    Register model = model_of(storage->target, members, 0);
    const Layout *layout = model ? layout_of_register(storage, model) : NULL;
    return *count = !layout ? 1
                    : layout->tuple || !members->spill_size
                        ? layout->count
                        : MINIMUM(layout->count, pieces_in(members->spill_size));
}

static const RegisterClass *class_on(const Storage *storage, Side side, Register reg) {
    return class_of(storage->listings->sides[side].function, reg);
}

// The pieces of its family that an instruction clears as it writes the register.
static Pieces pieces_above(Storage *storage, Register reg) {
    const Layout *layout = layout_of_register(storage, reg);
    if (!layout->clears)
        return (Pieces){0};
    return (Pieces){layout->count, layout_of_register(storage, layout->items[0] / PIECES)->count};
}

// The earlier version's has hidden cells above its own, if SUBREG_TO_REG may count on them.
static Cell virtual_start(Storage *storage, Side side, Register reg) {
    Cell *first = &storage->virtuals[side].items[virtual_index(reg)];
    if (*first)
        return *first;
    const RegisterClass *members = class_on(storage, side, reg);
    uint32_t count = count_in_class(storage, members);
    Register model = model_of(storage->target, members, 0);
    bool hides = side == SIDE_BEFORE && model && layout_of_register(storage, model)->promises;
    Pieces hidden = hides ? pieces_above(storage, model) : (Pieces){0};
    *first = add_cells(storage, side == SIDE_BEFORE ? CELL_NAME : CELL_PLACE, reg,
                       count + hidden.end - hidden.first);
    for (Cell cell = *first + count; cell < storage->owners.count; cell++)
        storage->owners.items[cell].hidden = true;
    return *first;
}

static void add_hidden(Storage *storage, Side side, Register reg, Cells *cells) {
    Cell cell =
        virtual_start(storage, side, reg) + count_in_class(storage, class_on(storage, side, reg));
    for (; cell < storage->owners.count && storage->owners.items[cell].hidden; cell++)
        cells->items[cells->count++] = cell;
}

// Adds the register's cell that lies where this piece does in its model.
static void add_piece(Storage *storage, Side side, Register reg, Register model, uint32_t item,
                      Cells *cells) {
    const Layout *whole = layout_of_register(storage, model);
    uint32_t count = MINIMUM(whole->count, count_in_class(storage, class_on(storage, side, reg)));
    for (uint32_t position = 0; position < count; position++)
        if (whole->items[position] == item)
            cells->items[cells->count++] = virtual_start(storage, side, reg) + position;
}

static void virtual_cells(Storage *storage, Side side, Register reg, uint32_t subregister,
                          Cells *cells) {
    const RegisterClass *members = class_on(storage, side, reg);
    Register model = subregister ? model_of(storage->target, members, subregister) : 0;
    if (!model) {
        set_run(cells, virtual_start(storage, side, reg), count_in_class(storage, members));
        return;
    }
    const Layout *inner =
        layout_of_register(storage, target_sub_register(storage->target, model, subregister));
    for (uint32_t index = 0; index < inner->count; index++)
        add_piece(storage, side, reg, model, inner->items[index], cells);
}

// No cell is smaller than a byte, so a cell for each byte is enough for any register that fits.
static void slot_cells(Storage *storage, uint32_t slot, Cells *cells) {
    uint32_t size = storage->listings->slots.items[slot].size;
    uint32_t count = size ? MINIMUM(MAXIMUM(size, PIECES), MOST_CELLS) : MOST_CELLS / 2;
    if (!storage->slots.items[slot])
        storage->slots.items[slot] = add_cells(storage, CELL_SLOT, slot, count);
    set_run(cells, storage->slots.items[slot], count);
}

// Integers share the cell for a piece in which they agree.
static Cell integer_cell(Storage *storage, int64_t value, uint32_t piece) {
    static const uint8_t shifts[] = {0, 8, 16, 32}, widths[] = {8, 8, 16, 32};
    uint64_t bits = (uint64_t)value >> shifts[piece] & ((UINT64_C(1) << widths[piece]) - 1);
    if (!bits)
        return ZERO;
    uint64_t key = bits << 8 | widths[piece];
    Cell cell = names_find(&storage->integers, (const char *)&key, sizeof key);
    if (cell == NAME_ABSENT)
        names_set(&storage->integers, arena_copy(&storage->arena, &key, sizeof key), sizeof key,
                  cell = add_cells(storage, CELL_CONSTANT, 0, 1));
    return cell;
}

static void constant_cells(Storage *storage, uint32_t number, Cells *cells) {
    const ListedConstant *constant = &storage->listings->constants.items[number];
    Numbers *kept = &storage->constants.items[number];
    uint32_t count = constant->is_integer ? pieces_in(sizeof constant->value) : CONSTANT_CELLS;
    for (uint32_t piece = kept->count; piece < count; piece++)
        vector_push_in(&storage->arena, kept,
                       constant->is_integer ? integer_cell(storage, constant->value, piece)
                                            : add_cells(storage, CELL_CONSTANT, 0, 1));
    memcpy(cells->items, kept->items, count * sizeof(Cell));
    cells->count = count;
}

void cells_of(Storage *storage, Side side, const Operand *operand, uint32_t subregister,
              Cells *cells) {
    Register reg = register_in(operand);
    subregister = subregister ? target_compose(storage->target, operand->subregister, subregister)
                              : operand->subregister;
    cells->count = 0;
    if (operand->kind == OPERAND_STACK)
        slot_cells(storage, operand->number, cells);
    else if (operand->kind == OPERAND_CONSTANT)
        constant_cells(storage, operand->number, cells);
    else if (operand->kind == OPERAND_LOADED)
        set_run(cells, storage->loaded[side], PIECES);
    else if (is_virtual(reg))
        virtual_cells(storage, side, reg, subregister, cells);
    else if (reg)
        physical_cells(storage, side, target_sub_register(storage->target, reg, subregister),
                       cells);
}

void cells_above(Storage *storage, Side side, const Operand *operand, uint32_t subregister,
                 Cells *cells) {
    const Target *target = storage->target;
    Register reg = register_in(operand);
    subregister = target_compose(target, operand->subregister, subregister);
    Register model =
        is_virtual(reg) ? model_of(target, class_on(storage, side, reg), subregister) : reg;
    Register inner = model ? target_sub_register(target, model, subregister) : 0;
    Pieces above = inner ? pieces_above(storage, inner) : (Pieces){0};
    cells->count = 0;
    if (above.first == above.end)
        return;
    Register family = layout_of_register(storage, inner)->items[0] / PIECES;
    for (uint32_t piece = above.first; piece < above.end; piece++) {
        if (is_virtual(reg))
            add_piece(storage, side, reg, model, family * PIECES + piece, cells);
        else
            cells->items[cells->count++] = family_start(storage, side, family) + piece;
    }
    if (is_virtual(reg))
        add_hidden(storage, side, reg, cells);
}

void cells_disturbed(Storage *storage, Side side, const Operand *operand, Cells *cells) {
    const Target *target = storage->target;
    Operand whole = *operand;
    Register reg = register_in(&whole);
    Register family = is_physical(reg) ? family_of(storage, reg) : 0;
    if (family &&
        (layout_of_register(storage, reg)->clears ||
         target->registers.items[family].units.count == target->registers.items[reg].units.count))
        whole.reg = family;
    if (whole.flags & IS_UNDEF ||
        (is_virtual(reg) && !(class_on(storage, side, reg)->lanes &
                              ~target->subregisters.items[whole.subregister].lanes)))
        whole.subregister = 0;
    cells_of(storage, side, &whole, 0, cells);
    if (is_virtual(reg) && !whole.subregister)
        add_hidden(storage, side, reg, cells);
}

void cells_used(Storage *storage, Side side, const Instruction *code, const Operand *operand,
                Cells *cells) {
    const Opcode *opcode = &storage->target->opcodes.items[code->opcode];
    uint32_t index = (uint32_t)(operand - code->operands);
    uint32_t taken =
        opcode->operands && index < opcode->operand_count && operand->kind != OPERAND_STACK
            ? opcode->operands[index].register_class
            : 0;
    const RegisterClass *members = &storage->target->classes.items[taken];
    cells_of(storage, side, operand, 0, cells);
    if (taken && (!is_physical(register_in(operand)) || bits_has(&members->members, operand->reg)))
        cells->count = MINIMUM(cells->count, count_in_class(storage, members));
}

void cells_truncate(Storage *storage, Side side, const Operand *operand, uint32_t bytes,
                    Cells *cells) {
    const Target *target = storage->target;
    Register reg = register_in(operand);
    if (bytes && is_virtual(reg))
        reg = target_sub_register(
            target, model_of(target, class_on(storage, side, reg), operand->subregister),
            operand->subregister);
    if (bytes &&
        (operand->kind == OPERAND_CONSTANT || (reg && !layout_of_register(storage, reg)->tuple)))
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

const Numbers *cells_clobbered(Storage *storage, Side side, uint32_t mask) {
    const Function *function = storage->listings->sides[SIDE_AFTER].function;
    Numbers *cells = &storage->clobbered[side].items[mask];
    if (cells->capacity)
        return cells;
    vector_reserve_in(&storage->arena, cells, PIECES);
    for (Register family = 1; family < storage->families.count; family++) {
        if (!storage->families.items[family])
            continue;
        uint32_t kept = pieces_preserved(function, &function->target->masks.items[mask], family);
        for (uint32_t piece = 0; piece < layout_of_register(storage, family)->count; piece++)
            if (!(kept >> piece & 1))
                vector_push_in(&storage->arena, cells, family_start(storage, side, family) + piece);
    }
    return cells;
}

static void mention_side(Storage *storage, Side side) {
    const CodeListing *listing = &storage->listings->sides[side];
    const Function *function = listing->function;
    Cells cells;
    storage->loaded[side] =
        add_cells(storage, side == SIDE_BEFORE ? CELL_NAME : CELL_PLACE, 0, PIECES);
    vector_extend(&storage->virtuals[side], function->virtuals.count);
    vector_extend(&storage->clobbered[side], storage->target->masks.count);
    vector_each (const CodeAction, action, &listing->actions) {
        each_operand (operand, &action->code) {
            cells_of(storage, side, operand, 0, &cells);
            if (is_virtual(register_in(operand)))
                virtual_start(storage, side, operand->reg);
            else
                cells_above(storage, side, operand, 0, &cells);
        }
    }
    each_block (block, function)
        vector_each (const LiveIn, live_in, &block->live_ins)
            physical_cells(storage, side, live_in->reg, &cells);
    if (function->signature)
        vector_each (const Parameter, parameter, &function->signature->parameters)
            cells_of(storage, side, &(Operand){.reg = parameter->reg}, 0, &cells);
}

void storage_open(Storage *storage, const Listings *listings) {
    const Target *target = listings->target;
    *storage = (Storage){.listings = listings, .target = target};
    find_unit_families(storage);
    vector_extend(&storage->owners, ZERO);
    add_cells(storage, CELL_CONSTANT, 0, 1);
    vector_extend(&storage->families, target->registers.count);
    vector_extend(&storage->layouts, target->registers.count);
    vector_extend(&storage->class_counts, target->classes.count);
    vector_extend(&storage->slots, listings->slots.count);
    vector_extend(&storage->constants, listings->constants.count);
    Cells cells;
    for (uint32_t number = 0; number < listings->constants.count; number++)
        constant_cells(storage, number, &cells);
    for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        mention_side(storage, side);
}

void storage_free(Storage *storage) {
    for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++) {
        vector_free(&storage->virtuals[side]);
        vector_free(&storage->clobbered[side]);
    }
    vector_free(&storage->owners, &storage->families, &storage->unit_families, &storage->slots);
    vector_free(&storage->class_counts, &storage->constants, &storage->layouts);
    names_free(&storage->integers);
    arena_free(&storage->arena);
}

void print_cell(Text *text, const Storage *storage, Cell cell, uint32_t count) {
    CellOwner owner = storage->owners.items[cell];
    const Function *function =
        storage->listings->sides[owner.kind == CELL_NAME ? SIDE_BEFORE : SIDE_AFTER].function;
    if (owner.kind == CELL_SLOT) {
        text_add(text, storage->listings->slots.items[owner.number].name);
        return;
    }
    if (!owner.number) {
        text_add(text, "no register");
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
