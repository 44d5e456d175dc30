// The allocator's decisions. Greedy and basic share RegAllocBase's loop, which takes one register
// at a time from a queue and calls selectOrSplit(). Neither exports its own methods, so those are
// found through its table of virtual functions.
#include "engine/llvm/watcher/watcher.h"

#include "engine/llvm/watcher/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The same from LLVM 14 to 22. With any other layout llc crashes, or the dumps disagree.
enum {
    BASE_REGISTER_INFO = 8, // RegAllocBase::TRI
    BASE_INTERVALS = 32,    // RegAllocBase::LIS
    INTERVAL_SEGMENTS = 0,
    INTERVAL_SEGMENT_COUNT = 8,
    INTERVAL_REGISTER = 112,
    INTERVAL_WEIGHT = 116,
    EDIT_PARENT = 8, // LiveRangeEdit::Parent
};

// Places among the virtual functions of RegAllocBase, and of Spiller.
enum { METHOD_SPILLER = 4, METHOD_ENQUEUE = 5, METHOD_SELECT = 7, METHOD_SPILL = 3 };

enum { MOST_TRIED = 2048, VIRTUAL_INDEX = INT32_MAX };

typedef enum HookName {
    ALLOCATE,
    TIDY,
    // These are armed only while an allocator runs.
    ENQUEUE,
    SELECT,
    SPILL,
    ASSIGN,
    UNASSIGN,
    MAP,
    CHECK,
    FIND_VICTIMS,
    CHECK_HINT,
    REMOVE_DEAD,
    NEW_SLOT,
    SHARE_SLOT,
    HOOK_COUNT,
} HookName;

typedef struct WatchedTurn {
    Raw interval;
    uint32_t reg;
    uint32_t evictor;
    const char *eviction; // why a register would now be taken back, or NULL
    bool reported;
    uint32_t tried_count;
    struct {
        uint32_t physical, obstacle;
    } tried[MOST_TRIED];
} WatchedTurn;

static Hook hooks[HOOK_COUNT];
static Procedure *print_interval, *print_operand;
static Raw allocator;
static bool begun, editing, assigning;
static int slot;
static WatchedTurn turn;

static uint32_t register_of(Raw interval) {
    return FIELD(uint32_t, interval, INTERVAL_REGISTER) & VIRTUAL_INDEX;
}

static void say_interval(const char *verb, Raw interval) {
    say("%s %%%u %.9g", verb, register_of(interval), FIELD(float, interval, INTERVAL_WEIGHT));
}

// No table of names is exported, but an operand that belongs to no instruction prints as one.
static void say_physical(uint32_t physical) {
    uint32_t operand[8] = {[1] = physical};
    say_also(" ");
    CALL(print_operand, operand, output_open(), FIELD(Raw, allocator, BASE_REGISTER_INFO));
    output_close();
}

// Call before saying anything that follows from the registers that the turn has tried.
static void report_tried(void) {
    if (!turn.interval || turn.reported)
        return;
    turn.reported = true;
    say("tried");
    for (uint32_t index = 0; index < turn.tried_count; index++) {
        say_physical(turn.tried[index].physical);
        say_also(" %u", turn.tried[index].obstacle);
    }
    say_no_more();
}

static void arm_all(bool armed) {
    for (int name = ENQUEUE; name < HOOK_COUNT; name++)
        hook_arm(&hooks[name], armed);
}

// The stand-ins

// A run with nothing to allocate says nothing.
static Raw on_enqueue(PARAMETERS) {
    if (!begun && FIELD(uint32_t, first, INTERVAL_SEGMENT_COUNT)) {
        if (!(begun = dump_beginning(FIELD(Raw, allocator, BASE_INTERVALS)))) {
            arm_all(false);
            return hooks[ENQUEUE].original(ARGUMENTS);
        }
        code_follow(*FIELD(Raw *, first, INTERVAL_SEGMENTS));
    }
    if (begun) {
        say_interval("queue", first);
        say_no_more();
    }
    return hook_call_original(&hooks[ENQUEUE], ARGUMENTS);
}

static Raw on_select(PARAMETERS) {
    if (!begun)
        return hook_call_original(&hooks[SELECT], ARGUMENTS);
    turn.interval = first;
    turn.reg = turn.evictor = register_of(first);
    turn.eviction = "weight";
    turn.reported = false;
    turn.tried_count = 0;
    say_interval("turn", first);
    say_also(" ");
    CALL(print_interval, first, output_open());
    output_close();
    say_no_more();
    Raw result = hook_call_original(&hooks[SELECT], ARGUMENTS);
    report_tried();
    if (code_has_changed()) {
        say("split %%%u", turn.reg);
        say_no_more();
        code_report();
    }
    turn.interval = 0;
    turn.eviction = NULL;
    return result;
}

static Raw on_check(PARAMETERS) {
    Raw obstacle = hook_call_original(&hooks[CHECK], ARGUMENTS);
    uint32_t index = 0;
    while (index < turn.tried_count && turn.tried[index].physical != (uint32_t)second)
        index++;
    if (first == turn.interval && index == turn.tried_count && index < MOST_TRIED) {
        turn.tried[index].physical = (uint32_t)second;
        turn.tried[turn.tried_count++].obstacle = (uint32_t)obstacle;
    }
    return obstacle;
}

// If greedy's advisor finds nobody, only its last chance can still take a register back.
static Raw on_find_victims(PARAMETERS) {
    report_tried();
    Raw physical = hook_call_original(&hooks[FIND_VICTIMS], ARGUMENTS);
    turn.evictor = register_of(first);
    turn.eviction = (uint32_t)physical ? "weight" : "last-chance";
    return physical;
}

static Raw on_check_hint(PARAMETERS) {
    Raw can = hook_call_original(&hooks[CHECK_HINT], ARGUMENTS);
    if ((uint8_t)can) {
        turn.evictor = register_of(first);
        turn.eviction = "hint";
    }
    return can;
}

static Raw on_assign(PARAMETERS) {
    if (begun) {
        report_tried();
        say_interval("assign", first);
        say_physical((uint32_t)second);
        say_no_more();
    }
    // Within a turn, only the last chance assigns.
    if (turn.interval)
        turn.eviction = "last-chance";
    assigning = true;
    Raw result = hook_call_original(&hooks[ASSIGN], ARGUMENTS);
    assigning = false;
    return result;
}

// A part that comes loose after the last turn keeps its register, unknown to the matrix.
static Raw on_map(PARAMETERS) {
    if (begun && !assigning) {
        code_report();
        say("assign %%%u 0", (uint32_t)first & VIRTUAL_INDEX);
        say_physical((uint16_t)second);
        say_no_more();
    }
    return hook_call_original(&hooks[MAP], ARGUMENTS);
}

static Raw on_unassign(PARAMETERS) {
    if (begun) {
        report_tried();
        say_interval("evict", first);
        if (editing || !turn.eviction)
            say_also(editing ? " edit" : " recolour");
        else
            say_also(" %s %%%u", turn.eviction, turn.evictor);
        say_no_more();
    }
    return hook_call_original(&hooks[UNASSIGN], ARGUMENTS);
}

static Raw while_editing(Hook *hook, PARAMETERS) {
    bool was_editing = editing;
    editing = true;
    Raw result = hook_call_original(hook, ARGUMENTS);
    editing = was_editing;
    return result;
}

static Raw on_remove_dead(PARAMETERS) {
    return while_editing(&hooks[REMOVE_DEAD], ARGUMENTS);
}

static Raw on_new_slot(PARAMETERS) {
    Raw result = hook_call_original(&hooks[NEW_SLOT], ARGUMENTS);
    slot = (int)result;
    return result;
}

static Raw on_share_slot(PARAMETERS) {
    slot = (int)second;
    return hook_call_original(&hooks[SHARE_SLOT], ARGUMENTS);
}

static Raw on_spill(PARAMETERS) {
    report_tried();
    uint32_t reg = register_of(FIELD(Raw, first, EDIT_PARENT));
    say_interval("spill", FIELD(Raw, first, EDIT_PARENT));
    say_no_more();
    slot = -1;
    Raw result = while_editing(&hooks[SPILL], ARGUMENTS);
    if (slot >= 0) {
        say("slot %%%u %d", reg, slot);
        say_no_more();
    }
    code_report();
    return result;
}

// A run

static Procedure *method(Raw object, int place) {
    return FIELD(Procedure **, object, 0)[place];
}

static Raw on_allocate(PARAMETERS) {
    allocator = self;
    if (hook_prepare(&hooks[ENQUEUE], method(self, METHOD_ENQUEUE), on_enqueue) &&
        hook_prepare(&hooks[SELECT], method(self, METHOD_SELECT), on_select) &&
        hook_prepare(&hooks[SPILL], method(CALL(method(self, METHOD_SPILLER), self), METHOD_SPILL),
                     on_spill))
        arm_all(true);
    Raw result = hook_call_original(&hooks[ALLOCATE], ARGUMENTS);
    if (begun) {
        say("done");
        say_no_more();
    }
    return result;
}

static Raw on_tidy(PARAMETERS) {
    Raw result = while_editing(&hooks[TIDY], ARGUMENTS);
    arm_all(false);
    if (begun) {
        code_report();
        code_stop_following();
        say("end");
        say_no_more();
    }
    begun = false;
    return result;
}

#define EITHER_INTERVAL(before, after)                                                             \
    before "RKNS_12LiveIntervalE" after " " before "RNS_12LiveIntervalE" after
#define REMOVE_DEAD_SYMBOL                                                                         \
    "_ZN4llvm13LiveRangeEdit17eliminateDeadDefsERNS_15SmallVectorImplIPNS_12MachineInstrEEENS_"    \
    "8ArrayRefINS_8RegisterEEE"
#define ADVISOR "_ZNK4llvm22DefaultEvictionAdvisor"
#define FIXED_SET "RKNS_8SmallSetINS_8RegisterELj16ESt4lessIS"

static const struct {
    HookName name;
    Procedure *stand_in;
    const char *symbols;
} exported[] = {
    {ALLOCATE, on_allocate, "_ZN4llvm12RegAllocBase16allocatePhysRegsEv"},
    {TIDY, on_tidy, "_ZN4llvm12RegAllocBase16postOptimizationEv"},
    {ASSIGN, on_assign, EITHER_INTERVAL("_ZN4llvm13LiveRegMatrix6assignE", "NS_10MCRegisterE")},
    {UNASSIGN, on_unassign, EITHER_INTERVAL("_ZN4llvm13LiveRegMatrix8unassignE", "")},
    {MAP, on_map,
     "_ZN4llvm10VirtRegMap15assignVirt2PhysENS_8RegisterENS_10MCRegisterE "
     "_ZN4llvm10VirtRegMap15assignVirt2PhysENS_8RegisterEt"},
    {CHECK, on_check,
     EITHER_INTERVAL("_ZN4llvm13LiveRegMatrix17checkInterferenceE", "NS_10MCRegisterE")},
    {FIND_VICTIMS, on_find_victims,
     ADVISOR "24tryFindEvictionCandidateERKNS_12LiveIntervalERKNS_15AllocationOrderEh" FIXED_SET
             "8_EEE " ADVISOR
             "24tryFindEvictionCandidateERNS_12LiveIntervalERKNS_15AllocationOrderEh" FIXED_SET
             "7_EEE"},
    {CHECK_HINT, on_check_hint,
     ADVISOR "24canEvictHintInterferenceERKNS_12LiveIntervalENS_10MCRegisterE" FIXED_SET
             "6_EEE " ADVISOR
             "24canEvictHintInterferenceERNS_12LiveIntervalENS_10MCRegisterE" FIXED_SET "5_EEE"},
    {REMOVE_DEAD, on_remove_dead, REMOVE_DEAD_SYMBOL " " REMOVE_DEAD_SYMBOL "PNS_9AAResultsE"},
    {NEW_SLOT, on_new_slot, "_ZN4llvm10VirtRegMap20assignVirt2StackSlotENS_8RegisterE"},
    {SHARE_SLOT, on_share_slot, "_ZN4llvm10VirtRegMap20assignVirt2StackSlotENS_8RegisterEi"},
};

__attribute__((constructor)) static void start(void) {
    output_start();
    const char *tasks = getenv(WATCHER_TASKS);
    dumps_start(tasks ? tasks : "");
    if (!tasks || !strstr(tasks, TASK_DECISIONS))
        return;
    code_start();
    print_interval = find_procedure("_ZNK4llvm12LiveInterval5printERNS_11raw_ostreamE");
    print_operand = find_procedure(PRINT_OPERAND);
    for (size_t row = 0; row < sizeof exported / sizeof *exported; row++)
        hook_prepare(&hooks[exported[row].name], find_procedure(exported[row].symbols),
                     exported[row].stand_in);
    const char *obstacle = hook_obstacle();
    hook_arm(&hooks[ALLOCATE], !obstacle);
    hook_arm(&hooks[TIDY], !obstacle);
    (void)fprintf(stderr, WATCHER_PREFIX "%s%s\n", obstacle ? "lacks " : "ready",
                  obstacle ? obstacle : "");
}
