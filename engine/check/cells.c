#include "engine/check/cells.h"

#include "engine/target/teaching.h"

enum { CONSTANT_CELLS = 12 }; // enough for four words side by side

// New cells

static Cell add_cells(Storage *storage, CellKind kind, uint32_t number, uint32_t count) {
    Cell first = storage->owners.count;
    vector_reserve(&storage->owners, first + count);
    for (uint32_t position = 0; position < count; position++)
        storage->owners.items[first + position] =
            (CellOwner){(uint8_t)kind, (uint8_t)position, false, number};
    storage->owners.count += count;
    return first;
}

static CellKind kind_on(Side side) {
    return side == SIDE_BEFORE ? CELL_NAME : CELL_PLACE;
}

Cell storage_add_expression(Storage *storage, uint32_t count) {
    return add_cells(storage, CELL_EXPRESSION, 0, count);
}

static Cell family_start(Storage *storage, Side side, Register family) {
    bool constant = storage->target->registers.items[family].constant;
    Cell *first = &storage->families[family];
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

// Footprints. Their cells are listed, and then kept.

static void list_run(Storage *storage, Cell first, uint32_t count) {
    for (Cell cell = first; cell < first + count; cell++)
        vector_push(&storage->listed, cell);
}

// All that is listed after the first `own` and `above` cells is what it disturbs.
static Footprint *keep_footprint(Storage *storage, uint32_t own, uint32_t above) {
    Numbers *listed = &storage->listed;
    Footprint *made = arena_allocate(&storage->arena, sizeof *made + listed->count * sizeof(Cell));
    made->own = (uint8_t)own;
    made->above = (uint8_t)above;
    made->disturbed = (uint8_t)(listed->count - own - above);
    for (uint32_t index = 0; index < listed->count; index++)
        made->cells[index] = listed->items[index];
    listed->count = 0;
    return made;
}

static void list_again(Storage *storage, uint32_t count) {
    for (uint32_t index = 0; index < count; index++)
        vector_push(&storage->listed, storage->listed.items[index]);
}

// For what is written whole, if at all.
static Footprint *keep_plain_footprint(Storage *storage) {
    uint32_t own = storage->listed.count;
    list_again(storage, own);
    return keep_footprint(storage, own, 0);
}

static void list_physical(Storage *storage, Side side, Register reg, uint32_t subregister) {
    reg = target_sub_register(storage->target, reg, subregister);
    const Layout *layout = layout_of_register(&storage->layouts, reg);
    bool zero = bits_has(&storage->listings->idioms.zero_registers, reg);
    for (uint32_t index = 0; index < layout->count; index++) {
        Cell start = family_start(storage, side, layout->items[index] / PIECES);
        vector_push(&storage->listed, zero ? ZERO : start + layout->items[index] % PIECES);
    }
}

static Footprint *physical_footprint(Storage *storage, Side side, Register reg,
                                     uint32_t subregister) {
    const PhysicalRegister *registers = storage->target->registers.items;
    Layouts *layouts = &storage->layouts;
    list_physical(storage, side, reg, subregister);
    uint32_t own = storage->listed.count;

    Register inner = target_sub_register(storage->target, reg, subregister);
    Pieces above = pieces_above(layouts, inner);
    for (uint32_t piece = above.first; piece < above.end; piece++) {
        Register family = layout_of_register(layouts, inner)->items[0] / PIECES;
        list_run(storage, family_start(storage, side, family) + piece, 1);
    }
    uint32_t cleared = storage->listed.count - own;

    Register family = family_of_register(layouts, reg);
    bool spreads = family && (layout_of_register(layouts, reg)->clears ||
                              registers[family].units.count == registers[reg].units.count);
    list_physical(storage, side, spreads ? family : reg, subregister);
    return keep_footprint(storage, own, cleared);
}

// A virtual register's cells lie together. The earlier version's has hidden ones above its own, if
// SUBREG_TO_REG may count on them.
typedef struct VirtualCells {
    Cell first;
    uint32_t count, hidden;
} VirtualCells;

static VirtualCells add_virtual_cells(Storage *storage, Side side, Register reg) {
    const Function *function = storage->listings->sides[side].function;
    Layouts *layouts = &storage->layouts;
    Register model = model_register(storage->target, class_of(function, reg), 0);
    bool hides = side == SIDE_BEFORE && layout_of_register(layouts, model)->promises;
    Pieces hidden = hides ? pieces_above(layouts, model) : (Pieces){0};
    VirtualCells cells = {.count = pieces_in_class(layouts, class_number_of(function, reg)),
                          .hidden = hidden.end - hidden.first};
    cells.first = add_cells(storage, kind_on(side), reg, cells.count + cells.hidden);
    for (Cell cell = cells.first + cells.count; cell < storage->owners.count; cell++)
        storage->owners.items[cell].hidden = true;
    return cells;
}

// Lists the register's cell that lies where this piece does in its model.
static void list_piece(Storage *storage, VirtualCells cells, Register model, uint32_t piece) {
    const Layout *whole = layout_of_register(&storage->layouts, model);
    for (uint32_t position = 0; position < MINIMUM(whole->count, cells.count); position++)
        if (whole->items[position] == piece)
            vector_push(&storage->listed, cells.first + position);
}

static Footprint *virtual_footprint(Storage *storage, Side side, Register reg,
                                    uint32_t subregister) {
    const Target *target = storage->target;
    const RegisterClass *members = class_of(storage->listings->sides[side].function, reg);
    const Footprint *whole = storage->sides[side].virtuals[virtual_index(reg)];
    VirtualCells cells =
        whole ? (VirtualCells){whole->cells[0], whole->own, (uint32_t)whole->disturbed - whole->own}
              : add_virtual_cells(storage, side, reg);
    Register model = model_register(target, members, subregister);
    Register inner = target_sub_register(target, model, subregister);
    const Layout *layout = layout_of_register(&storage->layouts, inner);
    if (!subregister || !model)
        list_run(storage, cells.first, cells.count);
    for (uint32_t index = 0; subregister && index < layout->count; index++)
        list_piece(storage, cells, model, layout->items[index]);
    uint32_t own = storage->listed.count;

    Pieces above = pieces_above(&storage->layouts, inner);
    for (uint32_t piece = above.first; piece < above.end; piece++)
        list_piece(storage, cells, model, layout->items[0] / PIECES * PIECES + piece);
    if (above.first != above.end)
        list_run(storage, cells.first + cells.count, cells.hidden);
    uint32_t cleared = storage->listed.count - own;

    if (subregister && members->lanes & ~target->subregisters.items[subregister].lanes)
        list_again(storage, own);
    else
        list_run(storage, cells.first, cells.count + cells.hidden);
    return keep_footprint(storage, own, cleared);
}

static const Footprint *register_footprint(Storage *storage, Side side, Register reg,
                                           uint32_t subregister) {
    StorageSide *known = &storage->sides[side];
    Footprint **at =
        is_virtual(reg) ? &known->virtuals[virtual_index(reg)] : &known->physicals[reg];
    if (subregister && !*at)
        register_footprint(storage, side, reg, 0);
    while (*at && (*at)->subregister != subregister)
        at = &(*at)->next;
    if (!*at) {
        *at = is_virtual(reg) ? virtual_footprint(storage, side, reg, subregister)
                              : physical_footprint(storage, side, reg, subregister);
        (*at)->subregister = (uint16_t)subregister;
    }
    return *at;
}

// No cell is smaller than a byte, so a cell for each byte is enough for any register that fits.
static const Footprint *slot_footprint(Storage *storage, uint32_t slot) {
    if (storage->slots[slot])
        return storage->slots[slot];
    uint32_t size = storage->listings->slots.items[slot].size;
    uint32_t count = size ? MINIMUM(MAXIMUM(size, PIECES), MOST_CELLS) : MOST_CELLS / 2;
    list_run(storage, add_cells(storage, CELL_SLOT, slot, count), count);
    return storage->slots[slot] = keep_plain_footprint(storage);
}

static const Footprint *constant_footprint(Storage *storage, const ListedConstant *constant) {
    if (!constant->is_integer)
        list_run(storage, add_cells(storage, CELL_CONSTANT, 0, CONSTANT_CELLS), CONSTANT_CELLS);
    for (uint32_t piece = 0; constant->is_integer && piece < pieces_in(sizeof constant->value);
         piece++)
        list_run(storage, integer_cell(storage, constant->value, piece), 1);
    return keep_plain_footprint(storage);
}

const Footprint *find_footprint(Storage *storage, Side side, const Operand *operand,
                                uint32_t subregister) {
    switch (operand->kind) {
    case OPERAND_REGISTER:
        return register_footprint(storage, side, operand->reg, subregister);
    case OPERAND_STACK:
        return slot_footprint(storage, operand->number);
    case OPERAND_CONSTANT:
        return storage->constants[operand->number];
    case OPERAND_LOADED:
        return storage->sides[side].loaded;
    default:
        return storage->nothing;
    }
}

// What instructions touch

Cells cells_used(Storage *storage, Side side, const Instruction *code, const Operand *operand) {
    const Opcode *opcode = &storage->target->opcodes.items[code->opcode];
    uint32_t index = (uint32_t)(operand - code->operands);
    uint32_t taken =
        opcode->operands && index < opcode->operand_count && operand->kind != OPERAND_STACK
            ? opcode->operands[index].register_class
            : 0;
    Cells cells = cells_of(storage, side, operand, 0);
    if (taken && (!is_physical(register_in(operand)) ||
                  bits_has(&storage->target->classes.items[taken].members, operand->reg))) {
        uint32_t most = pieces_in_class(&storage->layouts, taken);
        cells.count = MINIMUM(cells.count, most);
    }
    return cells;
}

Cells cells_within(Storage *storage, Side side, const Operand *operand, uint32_t bytes,
                   Cells cells) {
    const Target *target = storage->target;
    Register reg = register_in(operand);
    if (!bytes)
        return cells;
    if (is_virtual(reg)) {
        const RegisterClass *members = class_of(storage->listings->sides[side].function, reg);
        reg = target_sub_register(target, model_register(target, members, operand->subregister),
                                  operand->subregister);
    }
    if (operand->kind == OPERAND_CONSTANT ||
        (reg && !layout_of_register(&storage->layouts, reg)->tuple))
        cells.count = MINIMUM(cells.count, pieces_in(bytes));
    return cells;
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

Cells cells_clobbered(Storage *storage, Side side, uint32_t mask) {
    const Function *function = storage->listings->sides[SIDE_AFTER].function;
    Numbers *cells = &storage->sides[side].clobbered[mask];
    if (cells->capacity)
        return (Cells){cells->items, cells->count};
    vector_reserve_in(&storage->arena, cells, PIECES);
    for (Register family = 1; family < storage->target->registers.count; family++) {
        if (!storage->families[family])
            continue;
        uint32_t kept = pieces_preserved(function, &function->target->masks.items[mask], family);
        uint32_t count = layout_of_register(&storage->layouts, family)->count;
        for (uint32_t piece = 0; piece < count; piece++)
            if (!(kept >> piece & 1))
                vector_push_in(&storage->arena, cells, family_start(storage, side, family) + piece);
    }
    return (Cells){cells->items, cells->count};
}

// The whole storage

static void open_side(Storage *storage, Side side) {
    const CodeListing *listing = &storage->listings->sides[side];
    const Function *function = listing->function;
    Arena *arena = &storage->arena;
    list_run(storage, add_cells(storage, kind_on(side), 0, PIECES), PIECES);
    storage->sides[side] = (StorageSide){
        .loaded = keep_plain_footprint(storage),
        .physicals = ARENA_NEW(arena, Footprint *, storage->target->registers.count),
        .virtuals = ARENA_NEW(arena, Footprint *, function->virtuals.count),
        .clobbered = ARENA_NEW(arena, Numbers, storage->target->masks.count),
    };
    vector_each (const CodeAction, action, &listing->actions) {
        each_operand (operand, &action->code)
            if (holds_value(operand))
                footprint_of(storage, side, operand, operand->subregister);
        const Opcode *opcode = opcode_of(function, &action->code);
        for (uint32_t index = 0; index < opcode->implicit_def_count; index++)
            register_footprint(storage, side, opcode->implicit_defs[index], 0);
    }
    each_block (block, function)
        vector_each (const LiveIn, live_in, &block->live_ins)
            register_footprint(storage, side, live_in->reg, 0);
    if (function->signature)
        vector_each (const Parameter, parameter, &function->signature->parameters)
            register_footprint(storage, side, parameter->reg, 0);
}

void storage_open(Storage *storage, const Listings *listings) {
    const Target *target = listings->target;
    Arena *arena = &storage->arena;
    *storage = (Storage){.listings = listings, .target = target};
    layouts_open(&storage->layouts, target, &listings->idioms);
    vector_extend(&storage->owners, ZERO);
    add_cells(storage, CELL_CONSTANT, 0, 1);
    storage->nothing = keep_plain_footprint(storage);
    storage->families = ARENA_NEW(arena, Cell, target->registers.count);
    storage->slots = ARENA_NEW(arena, const Footprint *, listings->slots.count);
    storage->constants = ARENA_NEW(arena, const Footprint *, listings->constants.count);
    for (uint32_t number = 0; number < listings->constants.count; number++)
        storage->constants[number] =
            constant_footprint(storage, &listings->constants.items[number]);
    for (Side side = SIDE_BEFORE; side < SIDE_COUNT; side++)
        open_side(storage, side);
}

void storage_free(Storage *storage) {
    vector_free(&storage->owners, &storage->listed);
    names_free(&storage->integers);
    arena_free(&storage->layouts.arena);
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
