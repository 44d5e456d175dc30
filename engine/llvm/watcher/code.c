// What a decision did to the code. LLVM keeps a list with an entry for each slot index, from which
// none is ever removed. That list is compared with a copy, and the instructions whose register
// operands have been touched are printed again.
#include "engine/llvm/watcher/watcher.h"

#include <stdlib.h>
#include <string.h>

// llvm::IndexListEntry. The list is a ring, whose head lies just before index 0.
typedef struct IndexEntry {
    const struct IndexEntry *previous, *next;
    Raw instruction; // 0 for a block's start, and once it is removed
    uint32_t index;
} IndexEntry;

enum {
    OPERAND_PARENT = 8,   // MachineOperand::ParentMI
    INSTRUCTION_NEXT = 8, // of an ilist_node
    SLOT_BITS = 7,        // of a SlotIndex; the rest is its entry's address
};

typedef struct Remembered {
    const IndexEntry *entry;
    Raw instruction;
    uint32_t index, followers; // those after it in its bundle
} Remembered;

typedef struct Copy {
    Remembered *items; // the last entry first
    size_t count, capacity;
} Copy;

static Procedure *print_instruction, *bundle_size;
static Hook add_operand, remove_operand;
static const IndexEntry *head;
static Copy copy, spare;

// The instructions touched since the last report, in a hash table with open addressing. Addresses
// differ from run to run, so the set must be exact for the log not to.
static struct {
    Raw *items;
    size_t count, capacity;
} touched;

// Where the instruction is, or belongs.
static Raw *find_touched(Raw instruction) {
    for (size_t at = instruction * UINT64_C(0x9E3779B97F4A7C15) >> 32;; at++) {
        Raw *item = &touched.items[at & (touched.capacity - 1)];
        if (!*item || *item == instruction)
            return item;
    }
}

static void make_room_to_touch(void) {
    enum { LEAST_CAPACITY = 1024, SPARSENESS = 16 };
    Raw *old = touched.items;
    size_t left = touched.capacity;
    if (touched.count < touched.capacity / SPARSENESS)
        return;
    touched.capacity = left ? 4 * left : LEAST_CAPACITY;
    if (!(touched.items = calloc(touched.capacity, sizeof *old)))
        abort();
    while (left--)
        if (old[left])
            *find_touched(old[left]) = old[left];
    free(old);
}

static void touch(Raw operand) {
    Raw instruction = FIELD(Raw, operand, OPERAND_PARENT);
    make_room_to_touch();
    Raw *item = find_touched(instruction);
    touched.count += !*item;
    *item = instruction;
}

static Raw on_add_operand(PARAMETERS) {
    touch(first);
    return hook_call_original(&add_operand, ARGUMENTS);
}

static Raw on_remove_operand(PARAMETERS) {
    touch(first);
    return hook_call_original(&remove_operand, ARGUMENTS);
}

static bool is_touched(const Remembered *known) {
    Raw member = known->instruction;
    for (uint32_t left = known->followers; left && !*find_touched(member); left--)
        member = FIELD(Raw, member, INSTRUCTION_NEXT);
    return *find_touched(member);
}

static Remembered remember(const IndexEntry *entry) {
    return (Remembered){entry, entry->instruction, entry->index,
                        entry->instruction ? (uint32_t)CALL(bundle_size, entry->instruction) : 0};
}

static void keep(Copy *into, Remembered item) {
    if (into->count == into->capacity) {
        into->capacity = 2 * into->capacity + 1024;
        if (!(into->items = realloc(into->items, into->capacity * sizeof item)))
            abort();
    }
    into->items[into->count++] = item;
}

static void say_instruction(const char *verb, const Remembered *item) {
    Raw member = item->instruction;
    for (uint32_t done = 0; done <= item->followers; done++) {
        say("%s %u ", done ? "bundled" : verb, item->index);
        CALL(print_instruction, member, output_open(), dumps_tracker(), true, false, false, false,
             NULL);
        output_close();
        say_no_more();
        member = FIELD(Raw, member, INSTRUCTION_NEXT);
    }
}

// `known` is NULL for a new entry.
static Remembered report_entry(const IndexEntry *entry, const Remembered *known) {
    if (known && known->index != entry->index) {
        say("renumber %u %u", known->index, entry->index);
        say_no_more();
    }
    Raw before = known ? known->instruction : 0;
    if (known && before == entry->instruction && !(before && is_touched(known)))
        return (Remembered){entry, before, entry->index, known->followers};
    Remembered item = remember(entry);
    if (entry->instruction) {
        say_instruction(before ? "change" : "insert", &item);
    } else if (before) {
        say("remove %u", entry->index);
        say_no_more();
    }
    return item;
}

// Indexes only ever grow, so going backwards no two are the same at any point.
void code_report(void) {
    if (!touched.count)
        return;
    output_open();
    size_t place = spare.count = 0;
    for (const IndexEntry *entry = head->previous; entry != head; entry = entry->previous) {
        bool known = place < copy.count && copy.items[place].entry == entry;
        keep(&spare, report_entry(entry, known ? &copy.items[place++] : NULL));
    }
    output_close();
    Copy older = copy;
    copy = spare;
    spare = older;
    free(touched.items);
    memset(&touched, 0, sizeof touched);
}

bool code_has_changed(void) {
    return touched.count;
}

void code_follow(Raw slot) {
    for (head = (const IndexEntry *)(slot & ~(Raw)SLOT_BITS); head->index;)
        head = head->previous;
    head = head->previous;
    copy.count = 0;
    for (const IndexEntry *entry = head->previous; entry != head; entry = entry->previous)
        keep(&copy, remember(entry));
    hook_arm(&add_operand, true);
    hook_arm(&remove_operand, true);
}

void code_stop_following(void) {
    hook_arm(&add_operand, false);
    hook_arm(&remove_operand, false);
}

void code_start(void) {
    print_instruction = find_procedure(PRINT_INSTRUCTION);
    bundle_size = find_procedure("_ZNK4llvm12MachineInstr13getBundleSizeEv");
    hook_prepare(&add_operand,
                 find_procedure(
                     "_ZN4llvm19MachineRegisterInfo22addRegOperandToUseListEPNS_14MachineOperandE"),
                 on_add_operand);
    hook_prepare(
        &remove_operand,
        find_procedure(
            "_ZN4llvm19MachineRegisterInfo27removeRegOperandFromUseListEPNS_14MachineOperandE"),
        on_remove_operand);
}
