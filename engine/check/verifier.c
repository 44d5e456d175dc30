#include "engine/check/verifier.h"

#include "engine/analysis/flow.h"
#include "engine/analysis/intervals.h"
#include "engine/ir/explain.h"

#include <string.h>

typedef struct Verifier {
    Function *function;
    Error *error;
    Numbers marks;       // by block id
    Numbers phi_blocks;  // by virtual index: 1 + the id of the last block where a PHI defined it
    bool as_llc;         // leave out the rules that only passwalk's passes need
    const Bits *excused; // by virtual index: those that need no def; or NULL
} Verifier;

#define offend(verifier, entry, ...) report(verifier, entry, WORDS(__VA_ARGS__))

static bool report(const Verifier *verifier, const Instruction *entry, const Word *words) {
    Function *function = verifier->function;
    OWNED Text text = {0};
    if (!entry->line && entry->opcode != OP_NONE)
        describe(&text, function, "at {i}, `{}`: ", entry, entry);
    describe_words(&text, function, words);
    fail_at(verifier->error,
            (Location){function->file, entry->line ? entry->line : function->line, 0}, "%s",
            text.bytes);
    return false;
}

// Matches operands against a letter each: d a def, r a register read, v a virtual one, b a block,
// p a part, i an immediate. `repeat` may follow any number of times, then implicit operands.
static bool has_shape(const Instruction *instruction, const char *shape, const char *repeat) {
    each_operand (operand, instruction) {
        if (!*shape && operand->flags & IS_IMPLICIT && !*repeat)
            continue;
        shape = *shape ? shape : repeat;
        bool read = operand->kind == OPERAND_REGISTER && !operand_writes(operand);
        bool immediate = operand->kind == OPERAND_IMMEDIATE;
        if (!((*shape == 'd' && operand_writes(operand) && operand->reg) ||
              (*shape == 'r' && read) || (*shape == 'v' && read && is_virtual(operand->reg)) ||
              (*shape == 'b' && operand->kind == OPERAND_BLOCK) || (*shape == 'i' && immediate) ||
              (*shape == 'p' && (operand->kind == OPERAND_SUBREGISTER || immediate))))
            return false;
        shape++;
    }
    return !*shape;
}

const char *shape_fault(const Instruction *instruction) {
    static const struct {
        const char *shape, *repeat, *fault;
    } shapes[] = {
        [OP_PHI] = {"d", "vb",
                    "a PHI has a result, then a virtual register and a block for each edge"},
        [OP_COPY] = {"dr", "", "a COPY has one result and one source register"},
        [OP_IMPLICIT_DEF] = {"d", "", "an IMPLICIT_DEF has one result and no source"},
        [OP_REG_SEQUENCE] =
            {"drp", "rp",
             "a REG_SEQUENCE has a result, then a register and a %subreg index for each part"},
        [OP_INSERT_SUBREG] = {"drrp", "",
                              "an INSERT_SUBREG has a result, two registers and a %subreg index"},
        [OP_EXTRACT_SUBREG] = {"drp", "",
                               "an EXTRACT_SUBREG has a result, a register and a %subreg index"},
        [OP_SUBREG_TO_REG] =
            {"dirp", "", "a SUBREG_TO_REG has a result, a number, a register and a %subreg index"},
    };
    uint32_t opcode = is_phi(instruction) ? OP_PHI : instruction->opcode;
    if (opcode >= COUNT_OF(shapes) || !shapes[opcode].shape)
        return NULL;
    if (!has_shape(instruction, shapes[opcode].shape, shapes[opcode].repeat))
        return shapes[opcode].fault;
    if (opcode == OP_PHI && (!is_virtual(instruction->operands[0].reg) ||
                             instruction->operands[0].subregister || instruction->bundled))
        return "a PHI defines a whole virtual register, outside any bundle";
    return NULL;
}

static bool verify_phi(Verifier *verifier, const Instruction *phi) {
    const Block *block = phi->block;
    const Instruction *before = phi->previous;
    if (before != block->label && !is_phi(before))
        return offend(verifier, phi, "a PHI must come before all other instructions of its block");
    if (block->label == verifier->function->first && !verifier->as_llc)
        return offend(verifier, phi,
                      "the entry block cannot have a PHI: no edge brings its first value");
    if (!is_kept_phi(phi) && !verifier->as_llc) {
        Register result = phi->operands[0].reg;
        uint32_t *last_block = &verifier->phi_blocks.items[virtual_index(result)];
        if (*last_block == block->id + 1)
            return offend(verifier, phi, "an earlier PHI of this block also defines {r}", result);
        *last_block = block->id + 1;
    }
    // A mark is 1 for a predecessor, and 2 + its source's operand number once it has one.
    uint32_t *marks = verifier->marks.items;
    vector_each (Block *, predecessor, &block->predecessors)
        marks[(*predecessor)->id] = 1;
    for (uint32_t index = 1; index < phi->operand_count; index += 2) {
        const Operand *source = &phi->operands[index];
        uint32_t *mark = &marks[source[1].block->id];
        if (!*mark)
            return offend(verifier, phi, "this PHI names {}, which is not a predecessor of {}",
                          source[1].block, block);
        const Operand *earlier = *mark > 1 ? &phi->operands[*mark - 2] : source;
        if ((earlier->reg != source->reg || earlier->subregister != source->subregister) &&
            operand_reads(earlier) && operand_reads(source) && !verifier->as_llc)
            return offend(verifier, phi, "this PHI has two different sources for {}",
                          source[1].block);
        *mark = index + 2;
    }
    const Flow *flow = flow_of(verifier->function);
    vector_each (Block *, predecessor, &block->predecessors) {
        if (marks[(*predecessor)->id] == 1 && flow->order_position.items[block->id] != UNREACHED)
            return offend(verifier, phi, "this PHI has no source for the edge from {}",
                          *predecessor);
        marks[(*predecessor)->id] = 0;
    }
    return true;
}

// The next instruction of the block to read just what this def of a physical register leaves.
static const Instruction *reader_of(const Function *function, const Instruction *writer,
                                    const Operand *def) {
    for (const Instruction *at = writer; at != writer->block->end; at = at->next) {
        bool overwritten = at->bundled || at->next->bundled;
        each_operand (operand, at) {
            if (operand == def || at->debug || !is_physical(register_in(operand)))
                continue;
            if (at != writer && operand->reg == def->reg && operand_reads(operand) && !at->bundled)
                return at;
            overwritten |=
                operand_writes(operand) && target_overlap(function->target, operand->reg, def->reg);
        }
        if (overwritten)
            break;
    }
    return NULL;
}

// The passes act on these flags, so a false one would have them break the code.
static bool verify_def_flags(const Verifier *verifier, const Instruction *instruction,
                             const Operand *def) {
    const Function *function = verifier->function;
    if (is_virtual(def->reg) && def->flags & IS_EARLY_CLOBBER && !verifier->as_llc)
        each_operand (read, instruction)
            if (register_in(read) == def->reg && !operand_writes(read) && operand_reads(read) &&
                !read->tie && operand_lanes(function, read) & operand_lanes(function, def))
                return offend(verifier, instruction, "{r} is early-clobber, but is read here too",
                              def->reg);
    bool followed = is_physical(def->reg) && def->flags & IS_DEAD && function->target->described &&
                    physical_of(function, def->reg)->known && !is_reserved(function, def->reg) &&
                    !physical_of(function, def->reg)->constant;
    const Instruction *reader = followed ? reader_of(function, instruction, def) : NULL;
    return !reader || offend(verifier, instruction, "{r} is marked dead here, but `{}` reads it",
                             def->reg, reader);
}

// GlobalISel's mark for the start of an invoke counts as a terminator only to keep code from
// being moved past it.
static bool ends_block(const Function *function, const Instruction *instruction) {
    return has_flag(function, instruction, OPCODE_TERMINATOR) && !instruction->bundled &&
           strcmp(opcode_of(function, instruction)->name, "G_INVOKE_REGION_START") != 0;
}

static bool verify_block(Verifier *verifier, const Block *block) {
    const Function *function = verifier->function;
    bool ended = false;
    // LLVM compares branches with successors only in a block whose end it can analyse.
    const Instruction *last = block->end->previous;
    bool opaque = verifier->as_llc && has_flag(function, last, OPCODE_INDIRECT | OPCODE_RETURN);
    each_instruction (instruction, block) {
        if (is_phi(instruction) && !verify_phi(verifier, instruction))
            return false;
        bool terminator = has_flag(function, instruction, OPCODE_TERMINATOR);
        if (ended && !terminator && is_numbered(instruction) &&
            opcode_of(function, instruction)->known)
            return offend(verifier, instruction,
                          "only branches may follow a block's first terminator");
        ended |= ends_block(function, instruction);
        // Another terminator may name a block for its own ends, as CATCHRET does its funclet's.
        bool branches = !opaque && has_flag(function, instruction, OPCODE_BRANCH);
        each_operand (operand, instruction)
            if (branches && operand->kind == OPERAND_BLOCK &&
                !block_has_successor(block, operand->block))
                return offend(verifier, instruction,
                              "this branches to {}, which is not among the successors of {}",
                              operand->block, block);
    }
    return true;
}

static bool def_dominates(Function *function, const Instruction *def, const Instruction *reader,
                          const Operand *read) {
    const Block *block = is_phi(reader) ? read[1].block : reader->block;
    return block == def->block
               ? is_phi(reader) || entry_key(function, def) < entry_key(function, reader)
               : dominates(flow_of(function), def->block, block);
}

// A read is safe if its register's first def dominates it, which is quicker to ask than for the
// interval. Going by instruction, not by register, looks at a wide PHI only once.
static Bits find_doubtful(Function *function) {
    const Instruction **defs = memory_allocate(function->virtuals.count, sizeof(Instruction *));
    each_entry (entry, function)
        each_operand (operand, entry)
            if (is_virtual(register_in(operand)) && operand_writes(operand) && !entry->debug &&
                !defs[virtual_index(operand->reg)])
                defs[virtual_index(operand->reg)] = entry;
    Bits doubtful = {0};
    each_entry (entry, function) {
        each_operand (operand, entry) {
            if (!is_virtual(register_in(operand)) || !operand_reads(operand) || entry->debug)
                continue;
            const Instruction *def = defs[virtual_index(operand->reg)];
            if (!def || !def_dominates(function, def, entry, operand))
                bits_add(&doubtful, virtual_index(operand->reg));
        }
    }
    free((void *)defs);
    return doubtful;
}

static bool verify_reads(const Verifier *verifier, Register reg) {
    Function *function = verifier->function;
    const Interval *interval = interval_of(function, reg);
    if (!interval->undefined_read ||
        (verifier->as_llc && instruction_writes(interval->undefined_read, reg)))
        return true;
    return offend(
        verifier, interval->undefined_read,
        interval->main.values.count
            ? "{r} is read here, but some path from the entry does not define it"
            : "{r} is read here, but nothing defines it; mark the read 'undef' if that is meant",
        reg);
}

static bool verify_blocks(Verifier *verifier) {
    vector_extend(&verifier->marks, verifier->function->blocks.count);
    vector_extend(&verifier->phi_blocks, verifier->function->virtuals.count);
    bool good = true;
    each_block (block, verifier->function)
        good = good && verify_block(verifier, block);
    vector_free(&verifier->marks, &verifier->phi_blocks);
    return good;
}

static bool verify_flow(Verifier *verifier) {
    bool good = verify_blocks(verifier);
    Bits doubtful = good ? find_doubtful(verifier->function) : (Bits){0};
    bits_each (index, &doubtful)
        if (!verifier->excused || !bits_has(verifier->excused, index))
            good = good && verify_reads(verifier, index | VIRTUAL_BIT);
    vector_free(&doubtful);
    return good;
}

static bool verify_code(Verifier *verifier) {
    each_entry (entry, verifier->function)
        each_operand (operand, entry)
            if (operand_writes(operand) && !verify_def_flags(verifier, entry, operand))
                return false;
    return verify_flow(verifier);
}

bool verify_input(Function *function, Error *error) {
    return verify_code(&(Verifier){.function = function, .error = error});
}

bool verify_as_llc(Function *function, bool tracks_liveness, Error *error) {
    Verifier verifier = {.function = function, .error = error, .as_llc = true};
    return tracks_liveness ? verify_code(&verifier) : verify_blocks(&verifier);
}

bool verify_dump(Function *function, const Bits *excused, Error *error) {
    return verify_code(
        &(Verifier){.function = function, .error = error, .as_llc = true, .excused = excused});
}

static bool verify_subregister(const Verifier *verifier, const Instruction *instruction,
                               Register reg, uint32_t subregister) {
    const Function *function = verifier->function;
    if (!subregister || !is_virtual(reg) || !class_of(function, reg)->known)
        return true;
    uint32_t has = virtual_of(function, reg)->register_class;
    return target_class_with_subregister(function->target, has, subregister, 0) == has ||
           offend(verifier, instruction,
                  "{r} has class {c}, where not every register has a part {p}", reg, has,
                  subregister);
}

static bool verify_class(const Verifier *verifier, const Instruction *instruction, uint32_t index) {
    const Function *function = verifier->function;
    const Operand *operand = &instruction->operands[index];
    const Opcode *opcode = opcode_of(function, instruction);
    bool ruled =
        opcode->operands && index < opcode->operand_count && !(operand->flags & IS_IMPLICIT);
    uint32_t needed = ruled ? opcode->operands[index].register_class : 0;
    if (is_physical(operand->reg))
        return !needed || is_reserved(function, operand->reg) ||
               !physical_of(function, operand->reg)->known ||
               bits_has(&function->target->classes.items[needed].members, operand->reg) ||
               offend(verifier, instruction, "{r} is not in class {c}", operand->reg, needed);
    uint32_t has = virtual_of(function, operand->reg)->register_class;
    if (!verify_subregister(verifier, instruction, operand->reg, operand->subregister))
        return false;
    if (!class_of(function, operand->reg)->known || !needed ||
        target_class_with_subregister(function->target, has, operand->subregister, needed) == has)
        return true;
    return offend(verifier, instruction, "{r} has class {c}, but {p} of it must be in class {c}",
                  operand->reg, has, operand->subregister, needed);
}

static bool verify_promises(const Verifier *verifier, const Instruction *instruction,
                            uint32_t promises) {
    const char *fault = is_kept_phi(instruction) ? NULL : shape_fault(instruction);
    if (fault)
        return offend(verifier, instruction, "{}", fault);
    if (promises & PROMISE_NO_PHIS && is_phi(instruction))
        return offend(verifier, instruction, "a PHI is left");
    bool builds = instruction->opcode == OP_REG_SEQUENCE || instruction->opcode == OP_INSERT_SUBREG;
    bool extracts = instruction->opcode == OP_EXTRACT_SUBREG;
    if (promises & PROMISE_TIES_MET && (builds || extracts))
        return offend(verifier, instruction, "this should have become copies");
    each_operand (operand, instruction) {
        if ((builds || extracts) && operand->kind == OPERAND_SUBREGISTER &&
            !verify_subregister(verifier, instruction, instruction->operands[extracts].reg,
                                operand->number))
            return false;
        if (!register_in(operand))
            continue;
        const Operand *partner = operand->tie ? &instruction->operands[operand->tie - 1] : operand;
        if (promises & PROMISE_TIES_MET &&
            (partner->reg != operand->reg || partner->subregister != operand->subregister))
            return offend(verifier, instruction, "{r} and {r} are tied, but differ", operand->reg,
                          partner->reg);
        if (promises & PROMISE_NO_VIRTUALS && is_virtual(operand->reg))
            return offend(verifier, instruction, "{r} is left", operand->reg);
        if (!instruction->debug &&
            !verify_class(verifier, instruction, (uint32_t)(operand - instruction->operands)))
            return false;
    }
    return true;
}

static bool verify_edges(const Verifier *verifier, const Block *block) {
    vector_each (Edge, edge, &block->successors) {
        bool listed = false;
        vector_each (Block *, predecessor, &edge->block->predecessors)
            listed |= *predecessor == block;
        if (!listed)
            return offend(verifier, block->label, "{} lacks its predecessor {}", edge->block,
                          block);
    }
    return true;
}

// Walks the code to check the order keys, the printed numbers and the lists of mentions.
static bool verify_books(const Verifier *verifier) {
    Function *function = verifier->function;
    uint32_t *seen = memory_allocate(function->virtuals.count, sizeof *seen), number = 0;
    bool good = true;
    for (const Instruction *entry = function->first; entry && good; entry = entry->next) {
        if (entry->next && entry_key(function, entry) >= entry_key(function, entry->next))
            good = offend(verifier, entry, "its order key is not below the next one's");
        if (is_numbered(entry) &&
            slot_number(function, slot_at(entry, SLOT_BLOCK)) != number++ * SLOT_DISTANCE)
            good = offend(verifier, entry, "its slot number is wrong");
        each_operand (operand, entry) {
            if (!is_virtual(register_in(operand)))
                continue;
            const Instructions *use_list = register_uses(function, operand->reg);
            uint32_t *count = &seen[virtual_index(operand->reg)];
            if (*count < use_list->count && use_list->items[*count] == entry)
                ++*count;
            else if (!*count || use_list->items[*count - 1] != entry)
                good = offend(verifier, entry, "it is missing from the list of uses of {r}",
                              operand->reg);
        }
    }
    free(seen);
    return good;
}

// An interval that the edits left current must be what a fresh computation gives.
static bool verify_cached_interval(const Verifier *verifier, Register reg) {
    Function *function = verifier->function;
    if (!virtual_of(function, reg)->interval_current)
        return true;
    OWNED Text cached = {0}, fresh = {0};
    print_interval(&cached, function, interval_of(function, reg));
    virtual_of(function, reg)->interval_current = false;
    print_interval(&fresh, function, interval_of(function, reg));
    bool same = !strcmp(cached.bytes, fresh.bytes) ||
                offend(verifier, function->first, "{r} is kept as {}, but is {}", reg, cached.bytes,
                       fresh.bytes);
    return same;
}

bool verify_function(Function *function, uint32_t promises, Error *error) {
    Verifier verifier = {.function = function, .error = error};
    each_block (block, function) {
        if (!verify_edges(&verifier, block))
            return false;
        each_instruction (instruction, block)
            if (!verify_promises(&verifier, instruction, promises))
                return false;
    }
    each_virtual (reg, function)
        if (!verify_cached_interval(&verifier, reg))
            return false;
    return verify_books(&verifier) && verify_flow(&verifier);
}
