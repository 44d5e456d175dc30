// A target description: everything that differs between machines, as data.
//
// Registers, classes, parts, masks and opcodes are numbered by their place in the target's
// vectors. Number 0 of each is "none". A name that the input uses and the description lacks is
// added with `known` false, so that any code can be read and shown; since that may move a
// vector, hold numbers, not pointers, while reading input.
#pragma once

#include "engine/base/bits.h"
#include "engine/base/error.h"
#include "engine/base/names.h"

// A lane is a separately writable piece of a register. The bits are LLVM's.
typedef uint64_t Lanes;
#define ALL_LANES (~(Lanes)0)

// A sub-register index names a part of a register. Index 0 is the whole, with ALL_LANES.
typedef struct Subregister {
    const char *name;
    bool known; // an unknown part has ALL_LANES
    Lanes lanes;
    uint32_t offset, size; // in bits; size 0 when it is not one fixed run of bits
} Subregister;

// A unit is the smallest piece of storage. Two registers overlap if they share a unit.
typedef struct Unit {
    const char *name;
    uint32_t family; // the widest register around it that is not a tuple: $rax for $al's unit
} Unit;

typedef struct RegisterUnit {
    uint32_t unit;
    Lanes lanes; // the lanes of this register that the unit stores
} RegisterUnit;

typedef struct RegisterSubregister {
    uint32_t subregister, physical;
} RegisterSubregister;

typedef struct PhysicalRegister {
    const char *name; // as MIR spells it, without the $
    bool known;       // an unknown register has one unit of its own, and is its own family
    bool constant;    // always reads the same, like a zero register
    bool allocatable; // in some allocatable class
    uint32_t bank;    // only where the target is an outline
    uint8_t cost;     // extra encoding cost of each use
    VECTOR(RegisterUnit) units;
    VECTOR(RegisterSubregister) subregisters; // every sub-register, however deep
} PhysicalRegister;

// An instruction to build from the operands of another: a spill, a commuted form, a folded load.
typedef enum FormOperandKind {
    FORM_OPERAND, // the original's operand number `value`
    FORM_NEGATED, // the same, which must be an immediate above INT32_MIN, negated
    FORM_WIDENED, // a register of the new operand's class that has operand `value` as `subregister`
    FORM_IMMEDIATE, // `value` itself
    FORM_PHYSICAL,  // physical register `value`; 0 is $noreg
    FORM_SLOT,      // the stack slot
    FORM_READS,     // physical register `value`, as an implicit use
    FORM_CLOBBERS,  // physical register `value`, as an implicit def that is dead
} FormOperandKind;

typedef struct FormOperand {
    FormOperandKind kind;
    uint32_t subregister;
    int64_t value;
} FormOperand;

typedef struct Form {
    uint32_t opcode;              // 0: there is no such form
    VECTOR(FormOperand) operands; // all the explicit ones, defs first; then any implicit ones
} Form;

typedef enum RewriteKind {
    REWRITE_COMMUTE,       // the same result, with the tied input swapped for another
    REWRITE_THREE_ADDRESS, // the same result with no tie; it lacks the original's implicit defs
    REWRITE_FOLD,          // the same, with a stack slot in place of some register operands
} RewriteKind;

typedef struct Rewrite {
    RewriteKind kind;
    uint32_t operands;  // a bit for each operand that is swapped or folded
    int32_t when;       // applies only if this operand is the immediate `when_value`; -1: always
    int64_t when_value; //
    uint32_t size;      // fold: the spill size, in bytes, of the register that the slot holds
    Form form;
} Rewrite;

typedef struct RegisterClass {
    const char *name; // lower case, as in MIR
    bool known;       // an unknown class has ALL_LANES, no members and bank 0
    bool allocatable;
    bool has_disjoint_subregisters; // so that tracking its lanes can tell something
    bool covered;  // every bit of its registers is in some part, unlike the top of $rax
    bool scalable; // its size is not known until the program runs
    Lanes lanes;
    uint32_t bank;  // classes that compete for the same registers share a bank
    uint32_t width; // in an outline, how many of the bank's registers a value takes; else 0
    uint32_t priority;
    uint32_t spill_size, spill_alignment; // bytes; never aligned beyond what the stack gives
    Bits members;
    Bits subclasses; // itself included; a lower number is a larger class
} RegisterClass;

// What a class depends on the processor's features for.
typedef struct ClassVariant {
    Numbers order;        // the allocation order, reserved registers included
    Form spill, reload;   // their FORM_OPERAND 0 is the register
    uint32_t spill_class; // the subclass that those two need the register to be in
    uint32_t widest;      // the largest class that a register of this one may grow into
} ClassVariant;

typedef VECTOR(const char *) NameList;

// A feature that a function may have.
typedef struct FeatureTest {
    const char *name;    // as in "target-features", without the +
    NameList implied_by; // features, processors and architectures that bring it with them
    NameList implies;    // features that it cannot do without
} FeatureTest;

// The registers that a stack frame takes.
typedef struct FrameRules {
    Numbers frame_pointer, base_pointer;
    // A call with more bytes of arguments on the stack needs the frame pointer, or makes the frame
    // variable-sized. 0: no call does.
    uint32_t largest_plain_call, largest_fixed_call;
} FrameRules;

// A reserved tuple does not reserve its members: ask about a register, not about its units.
typedef struct Variant {
    FeatureTest feature;          // no name for the first
    uint32_t with;                // an earlier variant whose feature is needed too, or 0
    Bits reserved;                // physical registers, in a function with no frame pointer
    VECTOR(ClassVariant) classes; // by class number, for the known ones
    FrameRules frame;
    Form jump; // the unconditional branch, whose first operand is the block
    // These two are set in a function's own copy.
    uint32_t saved_mask; // what the function must itself preserve; 0 for the usual mask
    uint32_t stack_alignment;
} Variant;

// What about a function may change the registers that it can use.
typedef enum AbiCause {
    ABI_BY_FEATURE, // or a processor
    ABI_BY_ATTRIBUTE,
    ABI_BY_SYSTEM, // a word of the triple
    ABI_BY_NAME,   // as in -target-abi
    ABI_BY_CONVENTION,
    ABI_CAUSES,
} AbiCause;

// A `when` line: what holds for a function that has any of the names.
typedef struct AbiRule {
    AbiCause cause;
    NameList names;
    FeatureTest unless; // in place of `names`: it holds for a function that lacks this
    bool uncovered;     // the description does not hold for such a function
    Bits reserved;
    Bits if_framed;    // also reserved beside the frame pointer
    Bits if_realigned; // also reserved in a frame that is aligned more than the stack
    uint32_t saved_mask, stack_alignment; // 0: as they were
} AbiRule;

// The registers that a call leaves alone.
typedef struct Mask {
    const char *name;
    bool known;
    Bits preserved; // physical registers
} Mask;

typedef enum OpcodeFlag {
    OPCODE_TERMINATOR = 1 << 0,
    OPCODE_BRANCH = 1 << 1,
    OPCODE_INDIRECT = 1 << 2, // a branch through a register or table
    OPCODE_BARRIER = 1 << 3,  // control never reaches the next instruction
    OPCODE_RETURN = 1 << 4,
    OPCODE_CALL = 1 << 5,
    OPCODE_LOADS = 1 << 6,
    OPCODE_STORES = 1 << 7,
    OPCODE_SIDE_EFFECTS = 1 << 8,
    OPCODE_REMATERIALISABLE = 1 << 9,
    OPCODE_CHEAP = 1 << 10, // costs no more than a move
    OPCODE_VARIADIC = 1 << 11,
    OPCODE_DEBUG = 1 << 12, // takes no slot index and reads nothing: DBG_*, PSEUDO_PROBE
    OPCODE_LABEL = 1 << 13, // EH_LABEL, GC_LABEL, ANNOTATION_LABEL, CFI_INSTRUCTION
    OPCODE_BITCAST = 1 << 14,
    OPCODE_MAY_TRAP = 1 << 15, // may raise a floating-point exception
    OPCODE_NOT_DUPLICABLE = 1 << 16,
    OPCODE_JUMP = 1 << 17,         // some variant's unconditional branch
    OPCODE_CALL_SETUP = 1 << 18,   // its first operand counts a call's bytes on the stack
    OPCODE_NOMINAL_DEFS = 1 << 19, // it may leave its implicit defs as they were
    OPCODE_COMMUTABLE = 1 << 20, // LLVM may exchange some of its inputs, with or without a Rewrite
} OpcodeFlag;

typedef struct OperandRule {
    uint16_t register_class; // 0: any
    int8_t tied_to;          // for an input, the def that must use the same register; else -1
    bool early_clobber;
} OperandRule;

typedef struct Opcode {
    const char *name;
    bool known;
    uint32_t flags;
    uint32_t def_count, operand_count; // explicit ones
    const OperandRule *operands;
    const Rewrite *rewrites;
    uint32_t rewrite_count;
    const uint32_t *implicit_defs; // physical registers
    uint32_t implicit_def_count;
} Opcode;

// Every target has these, with these numbers, even one with no description. LLVM's other
// target-independent opcodes that matter to liveness (debug, labels) are always known too.
typedef enum CommonOpcode {
    OP_NONE, // a block's label
    OP_PHI,
    OP_GENERIC_PHI, // G_PHI
    OP_COPY,
    OP_IMPLICIT_DEF,
    OP_KILL,
    OP_REG_SEQUENCE,
    OP_INSERT_SUBREG,
    OP_EXTRACT_SUBREG,
    OP_SUBREG_TO_REG,
    OP_INLINEASM,
    OP_INLINEASM_BR,
    OP_BUNDLE,
    OP_EH_LABEL,
    OP_DBG_VALUE,
    OP_DBG_VALUE_LIST,
    OP_DBG_INSTR_REF,
    OP_DBG_PHI,
    OP_DBG_LABEL,
} CommonOpcode;

typedef struct Target {
    Arena arena;
    const char *name;   // "x86-64"; for an undescribed target, what the input called it, or ""
    const char *triple; // one that llc accepts for it, or NULL
    bool described;
    bool outline;      // not described, but the banks and widths of its classes are known
    bool tracks_lanes; // LLVM tracks sub-register liveness on this target by default
    uint32_t jump;     // the opcode of the first variant's jump
    uint32_t stack_alignment;

    VECTOR(PhysicalRegister) registers;
    VECTOR(Unit) units; // numbered from 0
    VECTOR(Subregister) subregisters;
    VECTOR(RegisterClass) classes;
    VECTOR(const char *) banks; // "general", "vector"; bank 0 is "other"
    VECTOR(Mask) masks;
    VECTOR(Opcode) opcodes;
    VECTOR(Variant) variants; // at least one; the last whose feature a function has applies
    VECTOR(AbiRule) abi_rules;

    uint32_t usual_mask; // that of the C calling convention

    NameTable register_names, subregister_names, class_names, mask_names, opcode_names;
    struct TargetCache *cache; // answers to the queries below
} Target;

// Making one. Each module owns its target.

Target *target_undescribed(const char *name);
Target *target_parse(const char *file, const char *text, Error *error);

// The built-in description for a name or an LLVM triple; NULL if there is none.
Target *target_built_in(const char *name_or_triple);
// The name of the built-in target whose clues are in this code; NULL if there is none.
const char *target_given_away(const char *code);
// Their names in turn; NULL past the last.
const char *target_built_in_name(uint32_t index);
void target_free(Target *target);

// The number for a name, which is added as unknown if need be.

uint32_t target_register(Target *target, const char *name, size_t length);
uint32_t target_subregister(Target *target, const char *name, size_t length);
uint32_t target_class(Target *target, const char *name, size_t length);
uint32_t target_mask(Target *target, const char *name, size_t length);
uint32_t target_opcode(Target *target, const char *name, size_t length);

// Queries. Each returns 0 for "there is none", and is quick enough for an inner loop.

uint32_t target_sub_register(const Target *target, uint32_t physical, uint32_t subregister);
// The member of the class whose `subregister` is `physical`.
uint32_t target_super_register(const Target *target, uint32_t physical, uint32_t subregister,
                               uint32_t register_class);
bool target_overlap(const Target *target, uint32_t physical, uint32_t other);
// Sub-register `inner` of sub-register `outer`. Either may be 0, the whole.
uint32_t target_compose(const Target *target, uint32_t outer, uint32_t inner);
// The largest class inside both.
uint32_t target_common_class(const Target *target, uint32_t first, uint32_t second);
// The largest subclass of `whole` in which every member's `subregister` is in `piece`; with `piece`
// 0, in which every member has one. With `subregister` 0 it is target_common_class.
uint32_t target_class_with_subregister(const Target *target, uint32_t whole, uint32_t subregister,
                                       uint32_t piece);
// `features` is a "target-features" list such as "+avx,-sse4a", or NULL. It may begin with a
// processor or an architecture, written like a feature.
const Variant *target_variant(const Target *target, const char *features);
