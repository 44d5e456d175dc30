// What the checker has found, in the user's words, and the verdict that follows.
#include "engine/check/proof.h"

enum { MOST_BLOCKS_SHOWN = 12 };

static const char *keep_description(Arena *arena, Function *function, const Word *words) {
    Text text = {0};
    describe_words(&text, function, words);
    return text_keep(&text, arena);
}

#define keep(proof, side, ...)                                                                     \
    keep_description(&(proof)->judgement.arena, version_of(proof, side), WORDS(__VA_ARGS__))

const char *quote(Proof *proof, Side side, const Instruction *instruction) {
    return keep(proof, side, "{}", instruction);
}

const char *mention(Proof *proof, const Instruction *instruction) {
    return instruction->line ? keep(proof, SIDE_AFTER, "line {}", instruction->line)
                             : keep(proof, SIDE_AFTER, "`{}`", instruction);
}

const char *on_line(Proof *proof, const Instruction *instruction) {
    return instruction->line ? keep(proof, SIDE_AFTER, " on line {}", instruction->line) : "";
}

const char *operand_name(Proof *proof, Side side, const Operand *operand) {
    if (operand->kind == OPERAND_STACK)
        return keep(proof, side, "{}", proof->listings.slots.items[operand->number].name);
    if (operand->kind == OPERAND_CONSTANT)
        return "a constant";
    if (operand->kind == OPERAND_LOADED)
        return "memory";
    return operand->subregister ? keep(proof, side, "{r}.{p}", operand->reg, operand->subregister)
                                : keep(proof, side, "{r}", operand->reg);
}

static Finding *add_finding(Judgement *judgement, Function *after, Finding finding,
                            const Word *words) {
    if (judgement->findings.count == MOST_FINDINGS) {
        judgement->unlisted++;
        return NULL;
    }
    const Instruction *lined = finding.at;
    while (!lined->line && lined->origin && lined->origin != lined)
        lined = lined->origin;
    if (!lined->line && lined->opcode == OP_NONE && lined->next)
        lined = lined->next;
    finding.line = lined->line ? lined->line : after->line;
    finding.sentence = keep_description(&judgement->arena, after, words);
    vector_push_in(&judgement->arena, &judgement->findings, finding);
    return &vector_last(&judgement->findings);
}

Finding *report_words(Proof *proof, FindingKind kind, const Instruction *at,
                      const Instruction *original, const Word *words) {
    proof->doubtful |= is_doubt(kind);
    return add_finding(&proof->judgement, version_of(proof, SIDE_AFTER),
                       (Finding){.kind = kind, .at = at, .original = original}, words);
}

void report_unpaired(Proof *proof, const CodeAction *work) {
    report(proof, FINDING_UNPAIRED, work->source, NULL,
           "`{}`{} is nothing that the original does there, and no copy, spill or reload",
           work->source, on_line(proof, work->source));
}

// Doubts that matter only once the proof has failed

static bool is_dead(const Bits *read, const CodeAction *action) {
    each_operand (operand, &action->code)
        if (operand_writes(operand) && !(operand->flags & (IS_DEAD | IS_MARKER)) &&
            (!is_virtual(operand->reg) || bits_has(read, virtual_index(operand->reg))))
            return false;
    return true;
}

static void doubt_undone(Proof *proof) {
    OWNED Bits read = {0};
    vector_each (const CodeAction, action, &proof->listings.sides[SIDE_BEFORE].actions)
        each_operand (operand, &action->code)
            if (is_virtual(register_in(operand)) && !operand_writes(operand))
                bits_add(&read, virtual_index(operand->reg));
    vector_each (const Undone, undone, &proof->undone) {
        const CodeAction *action = undone->action;
        uint32_t expression =
            proof->expressions.count
                ? proof->expression_of.items[action_index(&proof->listings, SIDE_BEFORE, action)]
                : 0;
        if (!is_dead(&read, action) &&
            !(expression && proof->expressions.items[expression - 1].repeated))
            report(proof, FINDING_UNPAIRED, undone->block->label, action->source,
                   "nothing in {} does the work of the original's `{}`", undone->block,
                   quote(proof, SIDE_BEFORE, action->source));
    }
}

static void doubt_names(Proof *proof) {
    const Target *target = proof->listings.target;
    vector_each (const ListedConstant, constant, &proof->listings.constants)
        if (constant->is_new)
            report(proof, FINDING_UNPAIRED, constant->source, NULL,
                   "`{}`{} may be another way to make one of the original's constants",
                   constant->source, on_line(proof, constant->source));
    vector_each (const CodeAction, action, &proof->listings.sides[SIDE_AFTER].actions) {
        const Mask *mask = instruction_mask(version_of(proof, SIDE_AFTER), &action->code);
        const Opcode *opcode = &target->opcodes.items[action->code.opcode];
        if (!opcode->known || (mask && !mask->known)) {
            report(proof, FINDING_UNDESCRIBED, action->source, NULL, "the description lacks {}",
                   opcode->known ? mask->name : opcode->name);
            return;
        }
    }
}

void doubt_failure(Proof *proof) {
    if (!proof->judgement.findings.count)
        return;
    each_item (const CodeAction *, work, &proof->vain)
        report_unpaired(proof, work);
    doubt_undone(proof);
    doubt_names(proof);
}

// The verdict

// A broken rule of the machine is an error however the instructions are paired.
static bool rests_on_pairing(FindingKind kind) {
    return kind == FINDING_READ || kind == FINDING_LOST_EFFECT || kind == FINDING_FIXED ||
           kind == FINDING_EARLY_CLOBBER || kind == FINDING_SHARED_RESULT;
}

static uint32_t rank_of(const Finding *finding) {
    return finding->certain ? 0 : is_doubt(finding->kind) ? 1 : 2;
}

static void put_in_order(Judgement *judgement) {
    const Finding *found = judgement->findings.items;
    OWNED Keys order = {0};
    vector_each (const Finding, finding, &judgement->findings)
        vector_push(&order, (uint64_t)rank_of(finding) << 60 | (uint64_t)finding->line << 16 |
                                (uint64_t)(finding - found));
    keys_sort(&order);
    judgement->findings.items = ARENA_NEW(&judgement->arena, Finding, order.count);
    judgement->findings.capacity = order.count;
    for (uint32_t index = 0; index < order.count; index++)
        judgement->findings.items[index] = found[(uint16_t)order.items[index]];
    judgement->verdict = !order.count                           ? VERDICT_PROVED
                         : judgement->findings.items[0].certain ? VERDICT_WRONG
                                                                : VERDICT_UNDECIDED;
}

void reach_verdict(Proof *proof) {
    Judgement *judgement = &proof->judgement;
    vector_each (Finding, finding, &judgement->findings)
        finding->certain =
            !is_doubt(finding->kind) && !(proof->doubtful && rests_on_pairing(finding->kind));
    put_in_order(judgement);
}

void require_allocation(Judgement *judgement, Function *after, const Bits *excused) {
    OWNED Bits reported = {0};
    bits_copy(&reported, excused);
    each_entry (entry, after) {
        each_operand (operand, entry) {
            Register reg = entry->debug ? 0 : register_in(operand);
            if (!is_virtual(reg) || virtual_of(after, reg)->placement.assigned ||
                bits_has(&reported, virtual_index(reg)))
                continue;
            bits_add(&reported, virtual_index(reg));
            add_finding(
                judgement, after,
                (Finding){.kind = FINDING_UNALLOCATED, .certain = true, .at = entry},
                WORDS("line {} has `{r}`, which is no register of the machine", entry->line, reg));
        }
    }
    put_in_order(judgement);
}

void doubt_reads(Judgement *judgement, Function *after, const char *doubt) {
    vector_each (Finding, finding, &judgement->findings)
        finding->certain &= finding->kind != FINDING_READ;
    add_finding(judgement, after, (Finding){.kind = FINDING_UNDESCRIBED, .at = after->first},
                WORDS("{}", doubt));
    put_in_order(judgement);
}

// For showing

static bool same_owner(const Storage *storage, Cell one, Cell other) {
    return storage->owners.items[one].kind == storage->owners.items[other].kind &&
           storage->owners.items[one].number == storage->owners.items[other].number;
}

// Where the first cell of each virtual register is.
void note_whereabouts(Proof *proof, uint32_t reads) {
    const Storage *storage = &proof->storage;
    const Knowledge *known = &proof->known[proof->region->number];
    const Facts *facts = &known->values;
    Arena *arena = &proof->judgement.arena;
    ProvedBlock proved = {.block = proof->region->sides[SIDE_AFTER].head, .reads = reads};
    for (uint32_t first = 0, end = 0; first < facts->count && proved.values.count <= MOST_ROWS;
         first = end) {
        Cell name = facts->items[first].name;
        uint32_t width = 0;
        for (; end < facts->count && same_owner(storage, facts->items[end].name, name); end++)
            if (!storage->owners.items[facts->items[end].name].hidden)
                width = facts->items[end].name - name + 1;
        if (!is_virtual(storage->owners.items[name].number) ||
            facts->items[first].place == ANY_VALUE)
            continue;
        Text places = {0};
        for (uint32_t index = first; index < end && facts->items[index].name == name; index++) {
            if (cell_kind(storage, facts->items[index].place) == CELL_EXPRESSION)
                continue;
            text_add(&places, places.length ? ", " : "");
            print_cell(&places, storage, facts->items[index].place, width);
        }
        vector_push_in(
            arena, &proved.values,
            (Whereabouts){storage->owners.items[name].number, text_keep(&places, arena)});
    }
    vector_push_in(arena, &proof->judgement.blocks, proved);
}

void judgement_free(Judgement *judgement) {
    arena_free(&judgement->arena);
    *judgement = (Judgement){0};
}

const char *verdict_name(Verdict verdict) {
    static const char *const names[] = {"proved", "wrong", "undecided"};
    return names[verdict];
}

void print_finding(Text *text, const Finding *finding) {
    const Blocks *path = &finding->path;
    text_add(text, finding->sentence);
    for (uint32_t index = 0; path->count > 1 && index < path->count; index++) {
        bool hidden = index >= MOST_BLOCKS_SHOWN / 2 && index + MOST_BLOCKS_SHOWN / 2 < path->count;
        if (hidden && index > MOST_BLOCKS_SHOWN / 2)
            continue;
        text_add(text, index ? " -> " : ", on the path ");
        text_add(text, hidden ? "..." : path->items[index]->name);
    }
}
