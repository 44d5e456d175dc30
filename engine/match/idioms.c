#include "engine/match/idioms.h"

#include "engine/target/teaching.h"

// A name may have a partner after a slash. One that the description lacks is passed over.
typedef struct IdiomRow {
    uint32_t flags;
    int16_t number;
    const char *names;
} IdiomRow;

static const IdiomRow x86_rows[] = {
    {IDIOM_MOVE, 0,
     "MOV8rr MOV8rr_NOREX MOV16rr MOV32rr MOV64rr MOVAPSrr MOVAPDrr MOVDQArr VMOVAPSrr VMOVAPDrr "
     "VMOVDQArr VMOVAPSYrr VMOVAPDYrr VMOVDQAYrr"},
    {IDIOM_SWAP, 0, "XCHG8rr XCHG16rr XCHG32rr XCHG64rr"},
    {IDIOM_XOR, 0, "XOR32rr XOR64rr XORPSrr PXORrr"},
    {IDIOM_LOAD, 1, "MOV8rm_NOREX"},
    {IDIOM_STORE, 1, "MOV8mr_NOREX"},
    {IDIOM_LOAD, 16,
     "MOVUPSrm MOVAPDrm MOVUPDrm MOVDQArm MOVDQUrm VMOVUPSrm VMOVAPDrm VMOVUPDrm VMOVDQArm "
     "VMOVDQUrm"},
    {IDIOM_STORE, 16,
     "MOVUPSmr MOVAPDmr MOVUPDmr MOVDQAmr MOVDQUmr VMOVUPSmr VMOVAPDmr VMOVUPDmr VMOVDQAmr "
     "VMOVDQUmr"},
    {IDIOM_LOAD, 32, "VMOVUPSYrm VMOVAPDYrm VMOVUPDYrm VMOVDQAYrm VMOVDQUYrm"},
    {IDIOM_STORE, 32, "VMOVUPSYmr VMOVAPDYmr VMOVUPDYmr VMOVDQAYmr VMOVDQUYmr"},
    {IDIOM_INTEGER, 0, "MOV32r0 MOV8ri MOV16ri MOV32ri MOV64ri MOV64ri32"},
    {IDIOM_INTEGER, 1, "MOV32r1"},
    {IDIOM_INTEGER, -1, "MOV32r_1"},
    {IDIOM_INTEGER | IDIOM_UNSIGNED, 0, "MOV32ri64"},
    {IDIOM_INTEGER | IDIOM_STORE, 1, "MOV8mi"},
    {IDIOM_INTEGER | IDIOM_STORE, 2, "MOV16mi"},
    {IDIOM_INTEGER | IDIOM_STORE, 4, "MOV32mi"},
    {IDIOM_INTEGER | IDIOM_STORE, 8, "MOV64mi32"},
    {IDIOM_PARITY, 0, "JCC_1"},
    {IDIOM_FOLDS, 8, "CALL64r/CALL64m JMP64r/JMP64m TCRETURNri64/TCRETURNmi64 PUSH64r/PUSH64rmm"},
    {IDIOM_FOLDS, 4, "CALL32r/CALL32m JMP32r/JMP32m TCRETURNri/TCRETURNmi PUSH32r/PUSH32rmm"},
    {IDIOM_FUNNELS, 16, "SHLD16rri8/SHRD16rri8"},
    {IDIOM_FUNNELS, 32, "SHLD32rri8/SHRD32rri8"},
    {IDIOM_FUNNELS, 64, "SHLD64rri8/SHRD64rri8"},
    {IDIOM_NARROW, 0,
     "ADD32ri8/ADD32ri ADD64ri8/ADD64ri32 ADD32ri8_DB/ADD32ri ADD64ri8_DB/ADD64ri32"},
    {IDIOM_NARROW, 1,
     "ADD8rr/ADD32rr ADD8ri/ADD32ri ADD8rr_DB/ADD32rr ADD8ri_DB/ADD32ri INC8r/INC32r DEC8r/DEC32r "
     "SHL8ri/SHL32ri"},
    {IDIOM_NARROW, 2,
     "ADD16rr/ADD32rr ADD16ri/ADD32ri ADD16ri8/ADD32ri ADD16rr_DB/ADD32rr ADD16ri_DB/ADD32ri "
     "INC16r/INC32r DEC16r/DEC32r SHL16ri/SHL32ri"},
    {0},
};

static const IdiomRow aarch64_rows[] = {
    {IDIOM_INTEGER, 0, "MOVi32imm MOVi64imm"},
    {IDIOM_COMMUTES | IDIOM_XOR, 0, "EORWrr EORXrr"},
    {IDIOM_COMMUTES, 0,
     "ADDWrr ADDXrr ANDWrr ANDXrr ORRWrr ORRXrr FADDSrr FADDDrr FMULSrr FMULDrr"},
    {IDIOM_PARITY, 0, "Bcc"},
    {IDIOM_OPPOSITE, 0, "CBZW/CBNZW CBZX/CBNZX TBZW/TBNZW TBZX/TBNZX"},
    {0},
};

static const IdiomRow arm_rows[] = {
    {IDIOM_COMMUTES, 0,
     "ADDrr ANDrr ORRrr EORrr MUL t2ADDrr t2ANDrr t2ORRrr t2EORrr t2MUL tADDrr tAND tORR tEOR tMUL "
     "ADCrr t2ADCrr tADC VADDS VADDD VMULS VMULD"},
    {IDIOM_SELECTS, 0, "MOVCCr t2MOVCCr"},
    {IDIOM_PARITY, 0, "Bcc t2Bcc tBcc"},
    {0},
};

static const IdiomRow riscv_rows[] = {
    {IDIOM_COMMUTES | IDIOM_XOR, 0, "XOR"},
    {IDIOM_COMMUTES, 0, "ADD ADDW AND OR MUL MULW MULH MULHU FADD_S FADD_D FMUL_S FMUL_D"},
    {IDIOM_OPPOSITE | IDIOM_COMMUTES, 0, "BEQ/BNE"},
    {IDIOM_OPPOSITE, 0, "BLT/BGE BLTU/BGEU"},
    {IDIOM_FOLDS, 1, "ANDI/LBU SEXT_B/LB"},
    {IDIOM_FOLDS, 2, "SEXT_H/LH ZEXT_H_RV64/LHU ZEXT_H_RV32/LHU"},
    {IDIOM_FOLDS, 4, "ADDIW/LW"},
    {0},
};

static const IdiomRow teaching_rows[] = {
    {IDIOM_MOVE, 0, "CHECKED_COPY"},
    {IDIOM_INTEGER, 0, "INTEGER"},
    {IDIOM_COMMUTES | IDIOM_XOR, 0, "XOR"},
    {IDIOM_COMMUTES, 0,
     "ADD MULTIPLY AND OR EQUAL UNEQUAL READ_CELL WRITE_CELL EQ BOTH EITHER FADD FMUL FEQ CEQ "
     "LESS/GREATER AT_MOST/AT_LEAST LT/GT LE/GE FLT/FGT FLE/FGE CLT/CGT CLE/CGE"},
    {IDIOM_COMPARES, 0, "IF_COMPARE"},
    {IDIOM_UNDEFINED, 0, "UNDEFINED"},
    {IDIOM_ARGUMENT, 0, "PARAMETER"},
    {IDIOM_NOTHING, 0, "NOTHING"},
    {0},
};

typedef struct MachineIdioms {
    const char *opcode; // one that tells the family, whatever a description calls its target
    const IdiomRow *rows;
    const char *zero_registers, *clearing, *promising, *narrow[3];
    uint32_t address_width;
} MachineIdioms;

// On AArch64, SUBREG_TO_REG also widens a scalar to a vector of which only that lane is read.
static const MachineIdioms machines[] = {
    {.opcode = "MOV32rr",
     .rows = x86_rows,
     .clearing = "sub_32bit sub_xmm sub_ymm",
     .promising = "sub_32bit sub_xmm sub_ymm",
     .narrow = {NULL, "sub_8bit", "sub_16bit"},
     .address_width = 5},
    {.opcode = "MOVi64imm",
     .rows = aarch64_rows,
     .zero_registers = "wzr xzr",
     .clearing = "sub_32 bsub hsub ssub dsub",
     .promising = "sub_32"},
    {.opcode = "t2MOVi", .rows = arm_rows},
    {.opcode = "C_ADDIW", .rows = riscv_rows, .zero_registers = "x0"},
    {.opcode = "IF_COMPARE", .rows = teaching_rows},
};

// The number of the name at `*at`, or 0. Moves on to the next name.
static uint32_t take_name(const NameTable *table, const char **at) {
    size_t length = strcspn(*at, " /");
    uint32_t number = names_find(table, *at, length);
    *at += length + ((*at)[length] != '\0');
    return number == NAME_ABSENT ? 0 : number;
}

static void add_names(Bits *set, const NameTable *table, const char *names) {
    while (names && *names)
        bits_add(set, take_name(table, &names));
    bits_remove(set, 0);
}

// A target has thousands of opcodes, and no family has more idioms than a byte can number.
static void add_idiom(Idioms *idioms, uint32_t opcode, Idiom idiom) {
    if (idioms->listed.count > UINT8_MAX)
        return;
    idioms->places[opcode] = (uint8_t)idioms->listed.count;
    vector_push(&idioms->listed, idiom);
}

static void add_row(Idioms *idioms, const Target *target, const IdiomRow *row) {
    for (const char *at = row->names; *at;) {
        uint32_t opcode = take_name(&target->opcode_names, &at);
        uint32_t partner = at[-1] == '/' ? take_name(&target->opcode_names, &at) : opcode;
        if (!opcode || !partner)
            continue;
        add_idiom(idioms, opcode, (Idiom){row->flags, row->number, partner});
        if (partner != opcode && !(row->flags & (IDIOM_NARROW | IDIOM_FOLDS)))
            add_idiom(idioms, partner, (Idiom){row->flags, row->number, opcode});
    }
}

uint32_t quiet_zero_opcode(const Target *target, uint32_t opcode) {
    const char *quiet = "MOV32ri";
    return strcmp(target->opcodes.items[opcode].name, "MOV32r0")
               ? 0
               : take_name(&target->opcode_names, &quiet);
}

void idioms_open(Idioms *idioms, const Target *target) {
    *idioms = (Idioms){.places = memory_allocate(target->opcodes.count, sizeof(uint8_t)),
                       .numbers_are_values = !strcmp(target->name, TEACHING_TARGET)};
    add_idiom(idioms, OP_NONE, (Idiom){0});
    add_idiom(idioms, OP_IMPLICIT_DEF, (Idiom){.flags = IDIOM_UNDEFINED});
    array_each (const MachineIdioms, machine, machines) {
        const char *telling = machine->opcode;
        uint32_t opcode = take_name(&target->opcode_names, &telling);
        if (!opcode || !target->opcodes.items[opcode].known)
            continue;
        for (const IdiomRow *row = machine->rows; row->names; row++)
            add_row(idioms, target, row);
        add_names(&idioms->zero_registers, &target->register_names, machine->zero_registers);
        add_names(&idioms->clearing, &target->subregister_names, machine->clearing);
        add_names(&idioms->promising, &target->subregister_names, machine->promising);
        for (size_t bytes = 0; bytes < COUNT_OF(machine->narrow); bytes++) {
            const char *name = machine->narrow[bytes];
            idioms->narrow[bytes] = name ? take_name(&target->subregister_names, &name) : 0;
        }
        idioms->address_width = machine->address_width;
    }
}

void idioms_free(Idioms *idioms) {
    free(idioms->places);
    vector_free(&idioms->listed, &idioms->zero_registers, &idioms->clearing, &idioms->promising);
}
