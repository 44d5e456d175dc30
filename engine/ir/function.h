// The one IR: machine instructions with opaque opcodes, in blocks, in a function.
//
// Block labels and instructions are entries of one list in layout order, closed by an end label.
// Entries, blocks and registers keep their ids for ever; ids are never reused. Passes read these
// structures freely, and change them only through edit.h.
#pragma once

#include "engine/target/target.h"

// 0 is no register, a small number a physical one, and the top bit marks a virtual one.
typedef uint32_t Register;
#define VIRTUAL_BIT UINT32_C(0x80000000)

// A point in the code: an entry's id and one of its four slots. Compare with slots.h.
typedef uint32_t Slot;

// Refused beyond this, which also keeps slots and order keys within 32 bits.
enum { MOST_INSTRUCTIONS = 1000000, MOST_OPERANDS = 60000 };

typedef struct Block Block;
typedef struct Instruction Instruction;
typedef struct Function Function;

typedef enum OperandKind {
    OPERAND_REGISTER,
    OPERAND_IMMEDIATE,
    OPERAND_BLOCK,
    OPERAND_SUBREGISTER, // a sub-register index, as REG_SEQUENCE takes
    OPERAND_MASK,        // the registers that a call preserves
    OPERAND_STACK,       // a spill slot, by its number in Function.spill_slots
    OPERAND_TEXT,        // anything that no pass looks into
} OperandKind;

typedef enum OperandFlag {
    IS_DEF = 1 << 0,
    IS_IMPLICIT = 1 << 1,
    IS_UNDEF = 1 << 2,
    IS_EARLY_CLOBBER = 1 << 3,
    IS_DEAD = 1 << 4, // dead and killed are as the input had them; passes ask the intervals
    IS_KILLED = 1 << 5,
    IS_DEBUG = 1 << 6,
    IS_INTERNAL = 1 << 7, // reads a def in its own bundle
    IS_RENAMABLE = 1 << 8,
} OperandFlag;

typedef struct Operand {
    uint8_t kind;
    uint16_t flags;
    uint16_t subregister; // the sub-register index on a register
    uint16_t tie;         // 1 + the index of the operand that must share this one's register, or 0
    union {
        Register reg;
        int64_t immediate;
        Block *block;
        uint32_t number; // of a part, a mask or a spill slot
    };
    const char *text; // all of a text operand; an immediate's comment; a register's type; or NULL
} Operand;

typedef VECTOR(Operand) Operands;

// Why an instruction is there.
typedef enum Role {
    ROLE_INPUT,
    ROLE_JUMP,       // made when an edge was split
    ROLE_PHI_SOURCE, // in a predecessor: gives a PHI's incoming register its value
    ROLE_PHI_RESULT, // where the PHI was: gives its destination the incoming value
    ROLE_TIE_COPY,
    ROLE_PART_COPY, // from REG_SEQUENCE or INSERT_SUBREG
    ROLE_SPLIT,
    ROLE_SPILL,  // a store to a spill slot, or an instruction with one folded in
    ROLE_RELOAD, // a load from one, or an instruction with one folded in
    ROLE_REMATERIALISED,
} Role;

struct Instruction {
    Instruction *previous, *next;
    Block *block; // NULL for the end label
    Operand *operands;
    uint32_t operand_count;
    uint32_t id;
    uint32_t opcode; // OP_NONE for a label
    uint8_t role;
    bool debug;    // takes no slot index and reads nothing
    bool bundled;  // shares the slot index of the instruction before it
    bool folded;   // a spill slot stands where the input had a register
    bool was_copy; // in a log: a COPY became this, the target's own move
    bool removed;
    uint16_t kept_class; // of a kept PHI's value; a join may put its result in a wider register
    const Instruction *origin; // the instruction that it was made for or from, or NULL
    Register subject;          // for a split, spill, reload or rematerialisation: whose it is
    uint32_t line;             // in the input; 0 if a pass made it
    const char *flags;         // "nsw nuw", or NULL
    const char *annotations;   // what follows the operands: "debug-location !7", or NULL
    const char *memory;        // what follows "::", or NULL
};

// Branch probabilities are fractions of this.
#define CERTAIN UINT32_C(0x80000000)

typedef struct Edge {
    Block *block;
    uint32_t probability;
} Edge;

typedef struct LiveIn {
    Register reg;
    Lanes lanes;
} LiveIn;

typedef VECTOR(LiveIn) LiveIns;

struct Block {
    uint32_t id;
    uint32_t number;        // the 7 of bb.7
    const char *name;       // "bb.7"
    const char *title;      // the for.body of bb.7.for.body, or NULL
    const char *attributes; // what stands in parentheses after that, or NULL
    Instruction *label;
    Instruction *end; // the next block's label, or the function's end label
    VECTOR(Edge) successors;
    VECTOR(Block *) predecessors;
    LiveIns live_ins;       // physical registers
    bool has_probabilities; // else its edges' are an even guess
    bool landing_pad;
    bool asm_target; // an asm goto may jump here
    bool address_taken;
    bool removed;
};

typedef VECTOR(Instruction *) Instructions;
typedef VECTOR(Block *) Blocks;

// What an allocator has decided about a register so far.
typedef struct Placement {
    Register assigned;    // a physical register, or 0
    Register alias;       // the register that it is to share with, or 0
    uint32_t spill_slot;  // 1 + the number of the slot that holds it, or 0
    float weight;         // its spill weight; 0 until computed, INFINITY if it cannot be spilled
    const char *worklist; // a string constant, such as "queue"; NULL if it is on none
    uint64_t priority;    // its place there: the greatest comes out first
    const char *stage;    // a string constant, or NULL
    bool spilled;         // its value has left the registers, for a slot or to be computed again
} Placement;

// See use_list.h.
typedef struct UseList {
    Instructions list;
    uint32_t in_order;       // how many of them, from the first
    uint32_t operands, defs; // how many name the register, and write it; these are always right
    uint64_t doubted; // a bit, by its hash, for each instruction that may have ceased to belong
} UseList;

// What the passes ask for most often comes first, and shares a cache line.
typedef struct VirtualRegister {
    // Kept by edit.c and intervals.c. Read through register_uses() and interval_of().
    UseList use_list;
    struct Interval *interval;
    bool interval_current;

    uint32_t register_class; // an unknown class also stands for a GlobalISel bank
    Placement placement;
    const char *name;     // "%7"
    const char *type;     // a GlobalISel type, or NULL
    Register preferred;   // the input's hint, or 0
    Register parent;      // the register that it was made for or split from, or 0
    Register merged_into; // the register that took its place, or 0
    Register variable;  // the one that it is a version or a piece of, and holds the value of; or 0
    Register precolour; // what a problem gives it, or 0
    double cost;        // of spilling it, if the input says; else 0
} VirtualRegister;

typedef struct SpillSlot {
    uint32_t number;          // the 3 of %stack.3
    uint32_t size, alignment; // size 0: it was given up for another
} SpillSlot;

typedef struct JumpTable {
    uint32_t number;
    Blocks blocks;
} JumpTable;

// How code is written in the language that it came in.
typedef enum Detail {
    PRINT_FULL,  // everything, as the input language spells it
    PRINT_BRIEF, // for a narrow screen: no classes, kill flags, implicit operands or annotations
} Detail;

// What to call the things that passes make. Each name is new, and lasts as long as the function.
typedef struct Naming {
    const char *(*name_register)(Function *function, Register parent); // `parent` may be 0
    // For a block after `from`; `to` is NULL unless it splits an edge.
    const char *(*name_block)(Function *function, const Block *from, const Block *to);
    void (*print_slot)(Text *text, uint32_t number);
} Naming;

typedef struct Syntax {
    const char *name;     // "mir"
    const Naming *naming; // NULL: by number, as in MIR
    void (*print_instruction)(Text *text, const Function *function, const Instruction *instruction,
                              Detail detail);
    void (*print_label)(Text *text, const Function *function, const Block *block, Detail detail);
    // For the teaching machine: "+" or "add" for DO_ADD, or NULL if the language has no such word.
    const char *(*operator_name)(uint32_t operation);
} Syntax;

// The pipeline that the input asks for, where the command line does not say. NULL for no wish.
typedef struct Wishes {
    const char *passes, *allocator, *ssa, *liveness, *visit;
    bool late_phis;
} Wishes;

// What a function stands for, if it was read from a problem without code. There is then nothing
// to rewrite, and a spill only marks its name.
typedef enum ProblemKind { NO_PROBLEM, BARE_GRAPH, BARE_INTERVALS } ProblemKind;

// The opcode of each line of LLVM IR, which a log may hold before there is machine code.
#define IR_LINE "IR"

// The passes of a function from a log, which another compiler ran and passwalk only replays.
struct PassOptions;
typedef struct Observed {
    // Stands in for pipeline_run().
    bool (*replay)(Function *function, const struct PassOptions *options, Error *error);
    const char *first_pass;   // the one that left the function as it was read
    const char *summary;      // of the pass that is beginning
    const char *unchanged;    // as one ends: the passes after it that changed nothing, or NULL
    struct SourceMap *source; // if not NULL, takes the source lines that later dumps give
} Observed;

struct Function {
    Arena arena;
    const char *name;
    const char *file;
    uint32_t line;
    const Syntax *syntax;
    const void *source; // what its reader kept for writing it back
    // NULL unless it is for the teaching machine, where registers are a program's variables.
    const struct Signature *signature;
    ProblemKind problem;
    uint32_t input_virtuals; // how many it had when it was read
    Wishes wishes;
    VECTOR(const char *) passes_run; // their names, in order; in the arena
    const char *notices; // what its reader had to assume or found wrong, a line each; or NULL
    const char *flaw;    // why the passes cannot rely on it, though llc reads it; or NULL
    Observed *observed;  // NULL unless it is from a log

    Target *target;
    const Variant *variant;
    Bits reserved; // physical registers
    bool tracks_lanes;
    bool returns_twice;          // it calls setjmp or the like
    bool has_debug_instructions; // or ever had

    Instruction *first, *end; // the entry block's label and the end label
    Instructions entries;     // by id, removed ones too
    Blocks blocks;            // by id, removed ones too; each_block gives layout order
    VECTOR(VirtualRegister) virtuals;
    VECTOR(SpillSlot) spill_slots;
    VECTOR(SpillSlot) stack_objects; // that the input's own frame lists; in the arena
    VECTOR(JumpTable) jump_tables;
    uint32_t next_block_number, next_register_number, next_stack_number;
    NameTable register_names, block_names; // those in use, if the syntax has a Naming

    Numbers order;               // by entry id; see slots.h
    Keys sorting;                // scratch space
    Numbers given_indexes;       // by entry id: 1 + the slot index that LLVM has given it; or empty
    struct Numbering *numbering; // slots.c
    struct Reporter *reporter;   // observer.h; NULL when nobody watches
    const struct Progress *progress;
    bool cancelled;

    struct MemorySsa *memory; // while the updater keeps one

    // What the analyses keep between questions.
    struct Analyses *analyses;
    void (*free_analyses)(struct Analyses *analyses);
    uint32_t graph_version; // rises when a block or an edge is added or removed
    Bits spanning;          // indexes of the virtuals whose current interval crosses a block's end
};

// The loops allow the current instruction to be removed, but not the next.
#define each_block(item, function)                                                                 \
    for (Block *item = (function)->first->block; item; (item) = (item)->end->block)
#define each_instruction(instruction, block)                                                       \
    for (Instruction *instruction = (block)->label->next; (instruction)->opcode != OP_NONE;        \
         (instruction) = (instruction)->next)
#define each_entry(entry, function)                                                                \
    for (Instruction *entry = (function)->first; entry; (entry) = (entry)->next)
#define each_operand(operand, instruction)                                                         \
    for (Operand *operand = (instruction)->operands;                                               \
         (operand) != (instruction)->operands + (instruction)->operand_count; (operand)++)
#define each_phi(phi, block)                                                                       \
    for (Instruction *phi = (block)->label->next; is_phi(phi); (phi) = (phi)->next)
// A PHI's sources. The operand after each names its block.
#define each_source(source, phi)                                                                   \
    for (Operand *source = (phi)->operands + 1; (source) < (phi)->operands + (phi)->operand_count; \
         (source) += 2)
// The instructions of register_uses(), which the body may edit.
#define each_user(user, function, reg)                                                             \
    for (Instruction * user, **user##_at = register_uses(function, reg)->items;                    \
         ((user) = listed_user(function, reg, user##_at)); user##_at++)
// The instruction's operands that name the register.
#define each_use(operand, instruction, reg)                                                        \
    for (Operand *operand = next_use(instruction, (instruction)->operands, reg); operand;          \
         (operand) = next_use(instruction, (operand) + 1, reg))
#define each_virtual(reg, function)                                                                \
    for (Register reg = VIRTUAL_BIT; (reg)-VIRTUAL_BIT < (function)->virtuals.count; (reg)++)

Function *function_new(const char *name, Target *target, const Syntax *syntax);
void function_free(Function *function);

// Instructions that take a slot index.
uint32_t function_instruction_count(const Function *function);

static inline bool is_virtual(Register reg) {
    return reg & VIRTUAL_BIT;
}

static inline bool is_physical(Register reg) {
    return reg && !is_virtual(reg);
}

static inline uint32_t virtual_index(Register reg) {
    return reg & ~VIRTUAL_BIT;
}

// The pointer lasts until the next register is made.
static inline VirtualRegister *virtual_of(const Function *function, Register reg) {
    return &function->virtuals.items[virtual_index(reg)];
}

static inline const RegisterClass *class_of(const Function *function, Register reg) {
    return &function->target->classes.items[virtual_of(function, reg)->register_class];
}

static inline uint32_t class_number_of(const Function *function, Register reg) {
    return virtual_of(function, reg)->register_class;
}

// The physical register that an allocator has given it, or 0.
static inline Register assigned_to(const Function *function, Register reg) {
    return virtual_of(function, reg)->placement.assigned;
}

static inline const PhysicalRegister *physical_of(const Function *function, Register reg) {
    return &function->target->registers.items[reg];
}

static inline bool is_reserved(const Function *function, Register reg) {
    return bits_has(&function->reserved, reg);
}

static inline const Opcode *opcode_of(const Function *function, const Instruction *instruction) {
    return &function->target->opcodes.items[instruction->opcode];
}

static inline bool has_flag(const Function *function, const Instruction *instruction,
                            uint32_t opcode_flags) {
    return opcode_of(function, instruction)->flags & opcode_flags;
}

// A PHI's operands are its destination, then a source and a block for each edge.
static inline bool is_phi(const Instruction *instruction) {
    return instruction->opcode == OP_PHI || instruction->opcode == OP_GENERIC_PHI;
}

// One that `--phi late` has taken into allocation. Its subject is the result that it had then, and
// a physical register or a spill slot may stand for its result and for any source.
static inline bool is_kept_phi(const Instruction *instruction) {
    return is_phi(instruction) && instruction->subject;
}

// The operand's register; 0 if it is some other kind of operand.
static inline Register register_in(const Operand *operand) {
    return operand->kind == OPERAND_REGISTER ? operand->reg : 0;
}

static inline bool operand_writes(const Operand *operand) {
    return operand->flags & IS_DEF;
}

// Writing a part reads the rest, unless the def is marked undef.
static inline bool operand_reads(const Operand *operand) {
    return operand->kind == OPERAND_REGISTER &&
           !(operand->flags & (IS_UNDEF | IS_INTERNAL | IS_DEBUG)) &&
           (!operand_writes(operand) || operand->subregister);
}

// The lanes of its virtual register that an operand names.
static inline Lanes operand_lanes(const Function *function, const Operand *operand) {
    return operand->subregister ? function->target->subregisters.items[operand->subregister].lanes
                                : class_of(function, operand->reg)->lanes;
}

static inline Operand use_of(Register reg, uint32_t subregister) {
    return (Operand){.kind = OPERAND_REGISTER, .reg = reg, .subregister = (uint16_t)subregister};
}

static inline Operand def_of(Register reg, uint32_t subregister) {
    return (Operand){.kind = OPERAND_REGISTER,
                     .flags = IS_DEF,
                     .reg = reg,
                     .subregister = (uint16_t)subregister};
}

static inline Operand block_operand(Block *block) {
    return (Operand){.kind = OPERAND_BLOCK, .block = block};
}

// Of an instruction whose first operand is its def.
static inline Register result_register(const Instruction *def) {
    return def->operands[0].reg;
}

static inline Operand *next_use(const Instruction *instruction, Operand *from, Register reg) {
    for (; from != instruction->operands + instruction->operand_count; from++)
        if (register_in(from) == reg)
            return from;
    return NULL;
}

static inline bool instruction_reads(const Instruction *instruction, Register reg) {
    each_operand (operand, instruction)
        if (operand->reg == reg && operand_reads(operand))
            return true;
    return false;
}

static inline bool instruction_writes(const Instruction *instruction, Register reg) {
    each_operand (operand, instruction)
        if (operand_writes(operand) && register_in(operand) == reg)
            return true;
    return false;
}

static inline bool is_identity_copy(const Instruction *instruction) {
    const Operand *operands = instruction->operands;
    return instruction->opcode == OP_COPY && operands[0].reg == operands[1].reg &&
           operands[0].subregister == operands[1].subregister;
}

// The operand that names a spill slot, or NULL.
const Operand *spill_slot_operand(const Instruction *instruction);
// The call's mask, or NULL.
const Mask *instruction_mask(const Function *function, const Instruction *instruction);

void use_list_update(Function *function, Register reg);

// Every instruction that names the virtual register, debug ones too, once each, in layout order.
// The list lasts until an edit touches the register.
static inline const Instructions *register_uses(Function *function, Register reg) {
    UseList *use_list = &virtual_of(function, reg)->use_list;
    if (use_list->doubted || use_list->in_order < use_list->list.count)
        use_list_update(function, reg);
    return &use_list->list;
}

// This takes no time even after an edit, when the list itself would have to be brought up to date.
static inline uint32_t register_operand_count(const Function *function, Register reg) {
    return virtual_of(function, reg)->use_list.operands;
}

static inline Instruction *listed_user(const Function *function, Register reg, Instruction **at) {
    const Instructions *list = &virtual_of(function, reg)->use_list.list;
    return at && at < list->items + list->count ? *at : NULL;
}

// The instruction that defines it, if there is exactly one.
Instruction *register_only_def(Function *function, Register reg);
// The same, if it also writes the whole register, as in SSA.
Instruction *register_whole_def(Function *function, Register reg);
// The instructions that name it, debug ones aside.
uint32_t register_use_count(Function *function, Register reg);

// Where to insert at the top of a block, and before it branches. Either may be block->end.
Instruction *block_after_phis(const Function *function, const Block *block);
Instruction *block_first_terminator(const Function *function, const Block *block);
// An unconditional branch: the target's jump, with no register to make it conditional.
bool is_plain_jump(const Function *function, const Instruction *instruction);
bool block_falls_through(const Function *function, const Block *block);
bool block_has_successor(const Block *block, const Block *successor);

// "%7", "$eax" or "$noreg".
void print_register(Text *text, const Function *function, Register reg);
// In its own syntax, and in full.
void print_blocks(Text *text, const Function *function);
const char *role_name(Role role);
