// Textbook code may leave open which input is which argument, and may mean its `live-in:` and
// `live-out:` as sets. A guess at that must not become a fault, so each order is tried.
#include "engine/driver/answers/answer.h"
#include "engine/driver/answers/arguments.h"
#include "engine/ir/edit.h"

// In instructions checked.
enum { MOST_WORK = 50000, WORK_TO_READ = 20, WORK_TO_RUN = 200 };

typedef struct OrderSearch {
    const AllocatedAnswer *answer;
    const CheckedFunction *checked; // with only the original
    const Progress *progress;
    Routine *routine;
    const Signature *inputs; // NULL if it has a heading
    int64_t work_left;
    bool cancelled;
} OrderSearch;

typedef struct OrderScore {
    Verdict verdict;
    uint32_t findings;
    bool only_at_returns;
} OrderScore;

static bool is_kinder(OrderScore one, OrderScore other) {
    if (one.verdict == other.verdict)
        return one.findings < other.findings;
    return worse_verdict(one.verdict, other.verdict) == other.verdict;
}

static void reorder_results(Function *function, const Numbers *order) {
    each_block (block, function) {
        Instruction *last = block->end->previous;
        if (!has_flag(function, last, OPCODE_RETURN) || last->operand_count < order->count)
            continue;
        OWNED Operands operands = {0};
        for (uint32_t index = 0; index < last->operand_count; index++)
            vector_push(&operands,
                        last->operands[index < order->count ? order->items[index] : index]);
        edit_set_operands(function, last, &operands);
    }
}

// Judges the routine as it stands, with its results in the order `results` unless that is NULL.
// If it is undecided and would beat `rival`, it is run too.
static OrderScore try_order(OrderSearch *search, const Numbers *results, const OrderScore *rival) {
    CheckedFunction trial = *search->checked;
    trial.after = module_read_function(search->answer->code, trial.counterpart, &(Error){0});
    if (!trial.after) {
        search->work_left = 0;
        return (OrderScore){VERDICT_WRONG, UINT32_MAX, false};
    }
    if (results)
        reorder_results(trial.after, results);
    trial.after->progress = search->progress;
    check_code(search->answer, &trial);
    search->work_left -= WORK_TO_READ + MAXIMUM(function_instruction_count(trial.before),
                                                function_instruction_count(trial.after));
    search->cancelled |= trial.after->cancelled;
    OrderScore score = {trial.judgement.verdict, trial.judgement.findings.count, true};
    vector_each (const Finding, finding, &trial.judgement.findings)
        score.only_at_returns &= has_flag(trial.after, finding->at, OPCODE_RETURN);
    if (rival && score.verdict == VERDICT_UNDECIDED && is_kinder(score, *rival)) {
        search->work_left -= WORK_TO_RUN;
        if (find_counterexample(&trial.counterexample, search->answer->problem, trial.before,
                                trial.after))
            score.verdict = VERDICT_WRONG;
    }
    trial.before = NULL;
    checked_function_free(&trial);
    return score;
}

static bool may_go_on(const OrderSearch *search) {
    return search->work_left > 0 && !search->cancelled;
}

// How many arguments the two files put in order. Lists of different lengths do not line up.
static uint32_t count_listed(const OrderSearch *search) {
    uint32_t listed = search->inputs->listed_parameters;
    return listed == search->checked->before->signature->listed_parameters ? listed : 0;
}

static Numbers keep_numbers(Arena *arena, const Numbers *numbers) {
    Numbers kept = {0};
    each_item (uint32_t, number, numbers)
        vector_push_in(arena, &kept, number);
    return kept;
}

// Leaves the routine in the kindest order. False if there are orders that it did not try.
static bool choose_order(OrderSearch *search) {
    ArgumentArrivals *arrivals = &search->routine->arrivals;
    Arena *arena = &search->answer->code->arena;
    const Function *original = search->checked->before;
    ArgumentOrders orders = argument_orders(original, search->inputs, count_listed(search));
    Numbers best_numbers = keep_numbers(arena, &orders.numbers);
    OrderScore best = {VERDICT_WRONG, UINT32_MAX, false};
    arrivals->argument_count = original->signature->parameters.count;
    bool more = has_several_orders(&orders);
    while (more && may_go_on(search)) {
        arrivals->numbers = orders.numbers;
        OrderScore score = try_order(search, NULL, &best);
        if (is_kinder(score, best)) {
            best = score;
            best_numbers = keep_numbers(arena, &orders.numbers);
        }
        more = best.verdict != VERDICT_PROVED && next_argument_order(&orders);
    }
    arrivals->numbers = best_numbers;
    argument_orders_free(&orders);
    return !more;
}

static bool is_right_in_some_live_out_order(OrderSearch *search) {
    OrderScore score = try_order(search, NULL, NULL);
    OWNED Numbers order = {0};
    while (score.only_at_returns && order.count < search->routine->live_out.count) {
        uint32_t next = order.count;
        vector_push(&order, next);
    }
    while (score.verdict != VERDICT_PROVED && may_go_on(search) &&
           next_arrangement(&order, order.count))
        score = try_order(search, &order, NULL);
    return score.verdict == VERDICT_PROVED;
}

static bool is_right_with_lists_as_sets(OrderSearch *search) {
    ArgumentArrivals *arrivals = &search->routine->arrivals;
    bool lists_results = search->routine->live_out.count > 1;
    if (!search->inputs)
        return lists_results && is_right_in_some_live_out_order(search);
    if (!lists_results && !count_listed(search))
        return false;
    Numbers chosen = arrivals->numbers;
    ArgumentOrders orders = argument_orders(search->checked->before, search->inputs, 0);
    arrivals->numbers = orders.numbers;
    bool right;
    do
        right = is_right_in_some_live_out_order(search);
    while (!right && may_go_on(search) && next_argument_order(&orders));
    arrivals->numbers = chosen;
    argument_orders_free(&orders);
    return right;
}

static void doubt_meaning(CheckedFunction *checked, const char *doubt) {
    doubt_reads(&checked->judgement, checked->after, doubt);
    checked->meaning_in_doubt = true;
}

static void ask_for_heading(CheckedFunction *checked) {
    OWNED Text names = {0}, doubt = {0};
    print_parameters(&names, checked->before->signature);
    text_format(&doubt,
                "its arguments may come in too many other orders to try; give it a heading that "
                "says where %s arrive, in that order",
                text_string(&names));
    doubt_meaning(checked, doubt.bytes);
}

static void ask_for_live_out(CheckedFunction *checked, const Routine *original) {
    OWNED Text names = {0}, doubt = {0};
    vector_each (const Term, term, &original->live_out)
        text_add_listed(&names, term->text);
    text_format(&doubt, "it needs a line `live-out:` that says where it leaves %s", names.bytes);
    doubt_meaning(checked, doubt.bytes);
}

// A call from the file could not pass an argument in a register that calls must preserve.
static bool may_start_in_callee_saved(const Module *problem, const CheckedFunction *checked) {
    if (checked->before->signature->saved_by_hand.count)
        return false;
    vector_each (const Statement, statement, &routine_of(problem, checked->index)->statements)
        if (statement->operation == DO_CALL &&
            (problem->functions.count > 1 ||
             !strcmp(statement->terms.items[0].text, checked->before->name)))
            return false;
    return true;
}

static bool returns_values(const Routine *routine) {
    vector_each (const Statement, statement, &routine->statements)
        if (statement->operation == DO_RETURN && statement->terms.count)
            return true;
    return false;
}

bool check_textbook_code(const AllocatedAnswer *answer, const Progress *progress,
                         CheckedFunction *checked, Error *error) {
    Routine *routine = &((Program *)answer->code->source)->routines.items[checked->counterpart];
    const CheckedFunction alone = *checked;
    OrderSearch search = {answer, &alone, progress, routine, .work_left = MOST_WORK};
    Function *unordered = NULL;
    bool tried_all = true;
    if (routine->infers_parameters) {
        routine->arrivals = (ArgumentArrivals){
            .in_slots = true,
            .in_callee_saved = may_start_in_callee_saved(answer->problem, checked)};
        if (!(unordered = module_read_function(answer->code, checked->counterpart, error)))
            return false;
        search.inputs = unordered->signature;
        tried_all = choose_order(&search);
    }
    checked->after = module_read_function(answer->code, checked->counterpart, error);
    if (checked->after && !search.cancelled) {
        checked->after->progress = progress;
        check_code(answer, checked);
        const Routine *original = routine_of(answer->problem, checked->index);
        bool proved = checked->judgement.verdict == VERDICT_PROVED;
        search.work_left = MOST_WORK;
        if (!proved && original->live_out.count && !returns_values(routine))
            ask_for_live_out(checked, original);
        else if (!tried_all)
            ask_for_heading(checked);
        else if (!proved && is_right_with_lists_as_sets(&search))
            doubt_meaning(checked, "it is right only if `live-in:` or `live-out:` lists its places "
                                   "in another order than the original's; use the same order");
    }
    function_free(unordered);
    return checked->after && (!search.cancelled || fail_cancelled(error));
}
