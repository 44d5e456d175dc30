#include "db/snapshot/rebuild.h"

#include "db/store/operands.h"
#include "engine/ir/causes.h"
#include "engine/ir/edit.h"
#include "engine/target/teaching.h"

// The target

static void add_registers(Target *target, const Trace *trace) {
    enum { FAMILY_UNITS = 32 };
    OWNED Numbers first_units = {0}; // by family: 1 + the number of its first unit
    vector_extend(&first_units, trace->registers.count);
    for (uint32_t id = 1; id < trace->registers.count; id++) {
        const RegisterRow *row = &trace->registers.items[id].row;
        PhysicalRegister physical = {.name = row->name + (*row->name == '$')};
        for (uint32_t index = 0; index < row->families.count; index++) {
            uint32_t family = row->families.items[index], *first = &first_units.items[family];
            *first = *first ? *first : target->units.count + 1;
            while (target->units.count < *first - 1 + FAMILY_UNITS)
                vector_push(&target->units, (Unit){physical.name, family});
            for (uint32_t bit = 0; bit < FAMILY_UNITS; bit++)
                if (row->units.items[index] >> bit & 1)
                    vector_push_in(&target->arena, &physical.units,
                                   (RegisterUnit){*first - 1 + bit, ALL_LANES});
        }
        vector_push(&target->registers, physical);
    }
}

static void add_classes(Rebuilt *rebuilt, const Trace *trace) {
    Target *target = rebuilt->target;
    vector_each (const SubregisterRow, row, &trace->subregisters)
        vector_push(&target->subregisters, (Subregister){.name = row->name, .lanes = row->lanes});
    vector_extend(&target->classes, trace->classes.count);
    rebuilt->subregisters = memory_allocate(target->classes.count, sizeof(Numbers));
    for (uint32_t id = 1; id < trace->classes.count; id++) {
        const ClassRow *row = &trace->classes.items[id];
        RegisterClass *class = &target->classes.items[id];
        class->name = row->name;
        while (row->bank && strcmp(trace->banks.items[class->bank].name, row->bank) != 0)
            class->bank++;
        vector_each (const uint32_t, member, &row->allocatable)
            bits_add(&class->members, *member);
        vector_each (const uint32_t, subregister, &row->subregisters)
            class->lanes |= trace_subregister(trace, *subregister).lanes;
        class->lanes = class->lanes ? class->lanes : ALL_LANES;
        rebuilt->subregisters[id] = row->subregisters;
    }
}

static void add_masks(Target *target, const Trace *trace) {
    vector_extend(&target->masks, trace->masks.count);
    for (uint32_t id = 1; id < trace->masks.count; id++) {
        Mask *mask = &target->masks.items[id];
        mask->name = trace->masks.items[id].name;
        for (uint32_t reg = 1; mask->name && reg < trace->registers.count; reg++)
            if (register_kind(trace, reg) == REGISTER_PHYSICAL)
                bits_add(&mask->preserved, reg);
        vector_each (const uint32_t, reg, &trace->masks.items[id].clobbered)
            bits_remove(&mask->preserved, *reg);
    }
}

static uint32_t opcode_named(Target *target, const char *name) {
    return target_opcode(target, name, strlen(name));
}

// The teaching machine's opcodes have their meaning by number.
static void add_opcodes(Target *target, const Trace *trace) {
    if (!strcmp(target->name, TEACHING_TARGET)) {
        TeachingMachine least = {.names = {(const char *[]){"r1"}, 1, 1}, .allocatable = 1};
        Target *teaching = target_teaching(&least, &(Error){0});
        vector_each (const Opcode, opcode, &teaching->opcodes)
            opcode_named(target, opcode->name);
        target->jump = teaching->jump;
        target_free(teaching);
    }
    vector_each (const OpcodeRow, row, &trace->opcodes) {
        uint32_t number = opcode_named(target, row->name);
        target->opcodes.items[number].known = strcmp(row->memory, "unknown") != 0;
        target->opcodes.items[number].flags |= row->flags;
    }
}

// The function

Operand place_with_id(const Trace *trace, uint32_t id, uint32_t subregister) {
    RegisterKind kind = register_kind(trace, id);
    if (id && kind == REGISTER_SLOT)
        return (Operand){.kind = OPERAND_STACK, .number = id};
    return use_of(kind == REGISTER_VIRTUAL ? id | VIRTUAL_BIT : id, subregister);
}

static Register register_with_id(const Trace *trace, uint32_t id) {
    return id && register_kind(trace, id) == REGISTER_VIRTUAL ? id | VIRTUAL_BIT : id;
}

static const char *keep(Function *function, const char *start, size_t length) {
    return arena_string(&function->arena, start, length);
}

// An edit gives out the next id, so the lists of entries and blocks are cut to the one wanted.
static void add_block(Function *function, const Snapshot *snapshot, uint32_t id) {
    const BlockRow *row = &snapshot->blocks[id];
    function->blocks.count = id;
    Block *made = edit_new_block(function, NULL, id);
    made->name = keep(function, row->name, strlen(row->name));
    vector_each (const uint32_t, reg, &row->live_ins)
        vector_push_in(&function->arena, &made->live_ins, (LiveIn){*reg, ALL_LANES});
}

static void add_instruction(Function *function, const Snapshot *snapshot, uint32_t position) {
    const Trace *trace = snapshot->trace;
    const InstructionRow *row = &snapshot->lines[position];
    const EntryRow *entry = &trace->entries.items[position].row;
    const char *symbol = row->symbols;
    OWNED VECTOR(Operand) operands = {0};
    each_packed (operand, &row->operands) {
        if (operand.kind == OPERAND_REGISTER) {
            operand.reg = register_with_id(trace, operand.number);
        } else if (operand.kind == OPERAND_TEXT) {
            size_t length = strcspn(symbol, "\n");
            operand.text = keep(function, symbol, length);
            symbol += length + (symbol[length] != '\0');
        }
        vector_push(&operands, operand);
    }
    Instruction model = {.opcode = opcode_named(function->target, row->opcode),
                         .operands = operands.items,
                         .operand_count = operands.count,
                         .bundled = !strcmp(entry->kind, "bundled"),
                         .folded = row->traits & TRAIT_FOLDED,
                         .subject = register_with_id(trace, row->subject),
                         .flags = *symbol ? keep(function, symbol, strlen(symbol)) : NULL,
                         .role = role_named(row->role),
                         .line = entry->line};
    edit_insert(function, function->end, &model);
}

static void add_code(Rebuilt *rebuilt, const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    Function *function = rebuilt->function;
    Instruction *gone = ARENA_NEW(&function->arena, Instruction, 1);
    *gone = (Instruction){.removed = true, .next = function->end};
    while (function->entries.count < trace->positions.count)
        vector_push(&function->entries, gone);
    for (uint32_t id = 0; id < trace->block_count; id++) {
        Block absent = {.id = id, .removed = true, .label = function->end, .end = function->end};
        vector_push(&function->blocks, arena_copy(&function->arena, &absent, sizeof absent));
    }
    for (uint32_t position = 0; position + 1 < trace->entries.count; position++) {
        const TraceEntry *entry = &trace->entries.items[position];
        if (!snapshot_line(snapshot, position) || !snapshot->blocks[entry->row.block].life.until)
            continue;
        function->entries.count = entry->row.id;
        if (entry->label)
            add_block(function, snapshot, entry->row.block);
        else
            add_instruction(function, snapshot, position);
        rebuilt->references[entry->row.id] = unpack_reference(&snapshot->lines[position].reference);
    }
    function->entries.count = trace->positions.count;
    function->blocks.count = trace->block_count;
    vector_extend(&function->order, function->entries.count);
}

// Later blocks come first among the successors, which keeps the reverse post-order close to the
// order of the code.
static void connect_blocks(Function *function, const Snapshot *snapshot) {
    each_entry (entry, function)
        each_operand (operand, entry)
            if (operand->kind == OPERAND_BLOCK)
                operand->block = function->blocks.items[operand->number];
    OWNED Keys targets = {0};
    each_block (block, function) {
        each_item (uint32_t, id, &snapshot->blocks[block->id].successors) {
            uint64_t position = snapshot->trace->positions.items[snapshot->blocks[id].label];
            vector_push(&targets, position << 32 | id);
        }
        keys_sort(&targets);
        while (targets.count)
            edit_add_edge(function, block, function->blocks.items[(uint32_t)vector_pop(&targets)],
                          0);
    }
}

static void add_virtuals(Function *function, const Snapshot *snapshot) {
    const Trace *trace = snapshot->trace;
    vector_extend(&function->virtuals, trace->registers.count);
    vector_extend(&function->spill_slots, trace->registers.count);
    for (uint32_t id = 1; id < trace->registers.count; id++) {
        const VirtualRow *row = &snapshot->virtuals[id];
        function->virtuals.items[id] =
            (VirtualRegister){.name = register_name(trace, id),
                              .register_class = row->class,
                              .parent = register_with_id(trace, row->parent),
                              .merged_into = register_with_id(trace, row->merged_into),
                              .placement = {.assigned = row->assigned,
                                            .spill_slot = row->spill_slot ? row->spill_slot + 1 : 0,
                                            .weight = (float)row->weight}};
    }
}

const Rebuilt *snapshot_rebuild(const Snapshot *snapshot) {
    static const Syntax unprinted = {.name = "trace"};
    static uint32_t built;
    static const Signature no_signature = {0};
    const Trace *trace = snapshot->trace;
    Rebuilt *rebuilt = snapshot->rebuilt;
    if (rebuilt->function && rebuilt->step == snapshot->step)
        return rebuilt;
    if (!rebuilt->target) {
        rebuilt->target = target_undescribed(trace->heading.target);
        rebuilt->references = memory_allocate(trace->positions.count, sizeof(MemoryReference));
        add_registers(rebuilt->target, trace);
        add_classes(rebuilt, trace);
        add_masks(rebuilt->target, trace);
        add_opcodes(rebuilt->target, trace);
    }
    function_free(rebuilt->function);
    rebuilt->function = function_new(trace->heading.function, rebuilt->target, &unprinted);
    rebuilt->function->signature = rebuilt->target->jump ? &no_signature : NULL;
    rebuilt->step = snapshot->step;
    rebuilt->serial = ++built;
    add_virtuals(rebuilt->function, snapshot);
    add_code(rebuilt, snapshot);
    connect_blocks(rebuilt->function, snapshot);
    return rebuilt;
}

const Instruction *rebuilt_entry(const Snapshot *snapshot, uint32_t position) {
    const Function *function = snapshot_rebuild(snapshot)->function;
    for (position++; position--;) {
        const Instruction *entry =
            function->entries.items[snapshot->trace->entries.items[position].row.id];
        if (entry->block)
            return entry;
    }
    return NULL;
}

void rebuilt_free(Rebuilt *rebuilt) {
    function_free(rebuilt->function);
    target_free(rebuilt->target);
    free(rebuilt->references);
    free(rebuilt->subregisters);
    free(rebuilt);
}
