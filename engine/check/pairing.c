// Which of the earlier version's work each piece of the later one's is. It is the one that it can
// be read as, and whose inputs it gets. If there is none, the next one that it can be read as is
// taken to be meant, and its reads are the errors.
#include "engine/check/proof.h"

// So many tasks are always tried; more only while the proof's patience lasts.
enum { NEARBY = 16 };

// The later version's work, as one of the tasks.
typedef struct TaskMatch {
    Task *task;
    const Reading *reading;
    uint32_t misreads;
} TaskMatch;

// The earlier version

static bool keeps_in_step(const Proof *proof) {
    const RegionSide *sides = proof->region->sides;
    return !proof->searches && sides[SIDE_BEFORE].work == sides[SIDE_AFTER].work;
}

static Token first_token(Proof *proof, const Task *task, uint32_t operand) {
    TokenRun run = proof->runs.items[task->operands + operand];
    return run.count ? state_leader(&proof->state, proof->tokens.items[run.first]) : 0;
}

// A bit for each of two inputs to exchange, so that `a + b` and `b + a` read alike; or 0.
static uint32_t inputs_out_of_order(Proof *proof, const Task *task) {
    uint32_t pair = exchangeable_inputs(&proof->listings, &task->action->code);
    uint32_t later = pair & (pair - 1);
    return later && first_token(proof, task, (uint32_t)__builtin_ctz(pair)) >
                        first_token(proof, task, (uint32_t)__builtin_ctz(later))
               ? pair
               : 0;
}

// Tasks that compute the same from the same get the same tokens, so either will do for both.
static uint32_t number_results(Proof *proof, const Task *task) {
    const Instruction *code = &task->action->code;
    uint32_t own = (uint32_t)(task - proof->tasks.items);
    if (task->action->effect || keeps_in_step(proof))
        return own;
    Text *key = &proof->key;
    text_truncate(key, 0);
    uint32_t head[] = {code->opcode, task->action->loads ? task->epoch : 0};
    text_add_bytes(key, (const char *)head, sizeof head);
    uint32_t exchanged = inputs_out_of_order(proof, task);
    for (uint32_t place = 0; place < code->operand_count; place++) {
        uint32_t bit = place < 32 ? exchanged & 1U << place : 0;
        const Operand *operand =
            &code->operands[bit ? (uint32_t)__builtin_ctz(exchanged ^ bit) : place];
        TokenRun run = run_of(proof, task, operand);
        text_add_bytes(key, (const char *)&run.count, sizeof run.count);
        if (!holds_value(operand))
            add_operand_key(key, operand);
        for (uint32_t index = 0; !operand_writes(operand) && index < run.count; index++) {
            Token leader = state_leader(&proof->state, proof->tokens.items[run.first + index]);
            text_add_bytes(key, (const char *)&leader, sizeof leader);
        }
    }
    uint32_t first = names_find(&proof->results, key->bytes, key->length);
    if (first == NAME_ABSENT)
        names_set(&proof->results, arena_copy(&proof->result_keys, key->bytes, key->length),
                  key->length, own);
    return first == NAME_ABSENT ? own : first;
}

static void give_results(Proof *proof, const Task *task) {
    const Instruction *code = &task->action->code;
    const Task *twin = &proof->tasks.items[task->same_as];
    Token *tokens = proof->tokens.items;
    uint32_t expression =
        proof->expressions.count
            ? proof->expression_of.items[action_index(&proof->listings, SIDE_BEFORE, task->action)]
            : 0;
    each_operand (result, code) {
        if (!operand_writes(result))
            continue;
        TokenRun run = run_of(proof, task, result);
        uint32_t twins = proof->runs.items[twin->operands + (result - code->operands)].first;
        Cell kept = expression && result == code->operands
                        ? proof->expressions.items[expression - 1].first
                        : 0;
        for (uint32_t piece = 0; piece < run.count; piece++) {
            Token token = twin != task ? tokens[twins + piece]
                          : kept       ? state_token(&proof->state, kept + piece)
                                       : state_new_tokens(&proof->state, 1);
            tokens[run.first + piece] = token;
            if (kept && twin != task)
                state_stage(&proof->state, kept + piece, token);
        }
    }
}

void add_task(Proof *proof, const CodeAction *work) {
    vector_push(&proof->tasks,
                (Task){.action = work, .operands = proof->runs.count, .epoch = proof->effects});
    proof->effects += work->effect;
    vector_reserve(&proof->runs, proof->runs.count + work->code.operand_count);
    each_operand (operand, &work->code) {
        bool counts = holds_value(operand) && !(operand->flags & IS_MARKER) &&
                      (operand_writes(operand) || !(operand->flags & IS_UNDEF));
        Cells cells =
            counts ? cells_used(&proof->storage, SIDE_BEFORE, &work->code, operand) : (Cells){0};
        uint32_t first = proof->tokens.count;
        proof->runs.items[proof->runs.count++] = (TokenRun){first, cells.count};
        vector_reserve(&proof->tokens, first + cells.count);
        for (uint32_t index = 0; index < cells.count; index++)
            proof->tokens.items[first + index] = state_token(&proof->state, cells.items[index]);
        proof->tokens.count = first + cells.count;
    }
    Task *task = &vector_last(&proof->tasks);
    task->same_as = number_results(proof, task);
    give_results(proof, task);
}

// Trying one task

// A constant that a move to a reserved register takes is none of its operands.
static TokenRun wanted_by(Proof *proof, const Task *task, const Operand *operand) {
    if (operand != task->action->from || operand->kind != OPERAND_CONSTANT)
        return run_of(proof, task, operand);
    Cells cells = cells_of(&proof->storage, SIDE_BEFORE, operand, 0);
    TokenRun run = {proof->tokens.count,
                    MINIMUM(cells.count, run_of(proof, task, task->action->to).count)};
    for (uint32_t index = 0; index < run.count; index++)
        vector_push(&proof->tokens, cells.items[index]);
    return run;
}

// Fills in the misread, if the pair is one.
static bool misreads(Proof *proof, const Task *task, const OperandPair *pair, Misread *misread) {
    if (!is_read(pair))
        return false;
    TokenRun run = wanted_by(proof, task, pair->before);
    Cells places = cells_read(proof, pair);
    for (uint32_t index = 0; index < run.count; index++) {
        Token wanted = proof->tokens.items[run.first + index];
        Cell place = index < places.count ? places.items[index] : NO_VALUE;
        Token held = state_token(&proof->state, place);
        if (state_gives(&proof->state, held, wanted))
            continue;
        *misread = (Misread){.original = task->action,
                             .wanted = wanted,
                             .held = held,
                             .place = place,
                             .width = run.count - index,
                             .partly = index > 0,
                             .operand = pair->after};
        return true;
    }
    return false;
}

static CachedReadings *cached_for(const Proof *proof, const CodeAction *work) {
    return &proof->cached_readings[action_index(&proof->listings, SIDE_AFTER, work)];
}

static void cache_readings(Proof *proof, const Task *task, const CodeAction *work) {
    CachedReadings *cached = cached_for(proof, work);
    cached->original = task->action;
    cached->readings = find_readings(&proof->listings, task->action, work, &proof->arena);
    cached->complete = true;
}

// Effects keep their order, and a load its place among them.
static bool may_be_now(const Proof *proof, const Task *task) {
    return task->action->effect ? !task->done && task->epoch >= proof->epoch
                                : !task->action->loads || task->epoch == proof->epoch;
}

// With no reading, the work cannot be that task. Another number in the code is no slip of the
// allocation, but may be another way to compute the same.
static TaskMatch best_reading(Proof *proof, Task *task, const CodeAction *work,
                              const Reading *reading) {
    TaskMatch best = {task, NULL, UINT32_MAX};
    bool is_last = work == vector_last(&proof->region->sides[SIDE_AFTER].actions) &&
                   task->action == vector_last(&proof->region->sides[SIDE_BEFORE].actions);
    for (; reading && best.misreads; reading = reading->next) {
        uint32_t count = 0;
        bool fits = is_last || !reading->inverts;
        for (const OperandPair *pair = reading->pairs; pair < reading->pairs + reading->count;
             pair++) {
            Misread unused;
            bool wrong = misreads(proof, task, pair, &unused);
            count += wrong;
            fits &= !wrong || (pair->before->kind != OPERAND_CONSTANT &&
                               pair->after->kind != OPERAND_CONSTANT);
        }
        if (fits && count < best.misreads)
            best = (TaskMatch){task, reading, count};
    }
    return best;
}

static TaskMatch match_task(Proof *proof, Task *task, const CodeAction *work) {
    CachedReadings *cached = cached_for(proof, work);
    if (!cached->original)
        *cached = (CachedReadings){
            .original = task->action,
            .readings = find_plain_reading(&proof->listings, task->action, work, &proof->arena)};
    if (cached->original != task->action)
        return best_reading(proof, task, work,
                            find_readings(&proof->listings, task->action, work, &proof->scratch));
    TaskMatch best = best_reading(proof, task, work, cached->readings);
    if (!best.misreads || cached->complete)
        return best;
    cache_readings(proof, task, work);
    return best_reading(proof, task, work, cached->readings);
}

static TaskMatch try_task(Proof *proof, Task *task, const CodeAction *work) {
    return may_be_now(proof, task) ? match_task(proof, task, work) : (TaskMatch){0};
}

// Searching

static bool has_patience(Proof *proof, uint32_t distance) {
    return distance < NEARBY || proof->patience-- > 0;
}

static uint32_t effects_left(const Proof *proof, const CodeAction *work) {
    const RegionSide *side = &proof->region->sides[SIDE_AFTER];
    uint32_t count = 0;
    for (uint32_t index = side->actions.count; side->actions.items[--index] != work;)
        count +=
            side->actions.items[index]->kind == ACTION_WORK && side->actions.items[index]->effect;
    return count + 1;
}

// Whether an effect that lies beyond others may be meant, as it is if those were left out.
static bool may_skip_to(Proof *proof, const Task *task, const CodeAction *work) {
    if (!task->action->effect || task->epoch == proof->epoch)
        return true;
    proof->patience -= proof->region->sides[SIDE_AFTER].actions.count;
    return proof->patience > 0 && proof->effects - task->epoch >= effects_left(proof, work);
}

// Tries the tasks that are yet to be done, onward from the last and then back. `likeliest` gets the
// first that the work can be read as.
static TaskMatch search_undone(Proof *proof, const CodeAction *work, TaskMatch *likeliest) {
    Task *tasks = proof->tasks.items;
    for (int step = 1; step >= -1; step -= 2) {
        uint32_t distance = 0;
        for (uint32_t index = proof->next_task - (step < 0);
             index < proof->tasks.count && has_patience(proof, distance++);
             index += (uint32_t)step) {
            if (tasks[index].done)
                continue;
            TaskMatch found = try_task(proof, &tasks[index], work);
            if (!found.reading || !may_skip_to(proof, &tasks[index], work))
                continue;
            if (!found.misreads)
                return found;
            *likeliest = likeliest->reading ? *likeliest : found;
        }
    }
    return (TaskMatch){0};
}

static TaskMatch search_done(Proof *proof, const CodeAction *work) {
    uint32_t distance = 0;
    for (uint32_t index = proof->done_end; index-- > 0 && has_patience(proof, distance++);) {
        Task *task = &proof->tasks.items[index];
        if (!task->done || task->action->effect)
            continue;
        TaskMatch found = try_task(proof, task, work);
        if (found.reading && !found.misreads)
            return found;
    }
    return (TaskMatch){0};
}

// Taking one

static void report_misreads(Proof *proof, const TaskMatch *found, const CodeAction *work) {
    const Reading *reading = found->reading;
    const Operand *reported = NULL;
    for (const OperandPair *pair = reading->pairs; pair < reading->pairs + reading->count; pair++) {
        Misread misread;
        if (!misreads(proof, found->task, pair, &misread) ||
            (reported && register_in(reported) == register_in(pair->before)))
            continue;
        reported = pair->before;
        const char *place = operand_name(proof, SIDE_AFTER, pair->after);
        Finding *finding = report(proof, FINDING_READ, work->source, found->task->action->source,
                                  "{} reads {} for `{}`", mention(proof, work->source), place,
                                  operand_name(proof, SIDE_BEFORE, pair->before));
        if (!finding)
            continue;
        finding->wanted = register_in(pair->before);
        finding->place = place;
        misread.finding = proof->judgement.findings.count - 1;
        misread.region = proof->region;
        misread.moment = proof->state.history->count;
        vector_push(&proof->misreads, misread);
    }
}

// Whether a scheduler could move it past an effect, knowing more of memory than the checker does.
static bool may_be_scheduled(const Proof *proof, const CodeAction *action) {
    return (action->effect || action->loads) && !action->to &&
           !has_flag(version_of(proof, SIDE_BEFORE), &action->code,
                     OPCODE_CALL | OPCODE_SIDE_EFFECTS | OPCODE_TERMINATOR);
}

// Work that misreads as the task in turn may be just right as one out of turn.
static void doubt_order(Proof *proof, Task *taken, const CodeAction *work) {
    enum { FURTHEST = 256 };
    Task *last = taken + MINIMUM(&vector_last(&proof->tasks) - taken, FURTHEST);
    for (Task *task = taken + 1; task <= last && !proof->doubtful && !proof->judgement.unlisted;
         task++) {
        if (task->done || !may_be_scheduled(proof, task->action))
            continue;
        TaskMatch found = match_task(proof, task, work);
        if (found.reading && !found.misreads)
            report(proof, FINDING_UNPAIRED, work->source, task->action->source,
                   "{} may be the original's `{}`, done out of turn", mention(proof, work->source),
                   quote(proof, SIDE_BEFORE, task->action->source));
    }
}

// Whether the description says what exchanging these two operands gives.
static bool knows_exchange(const Opcode *opcode, const Instruction *code, const Operand *one,
                           const Operand *other) {
    for (uint32_t index = 0; index < opcode->rewrite_count; index++) {
        const Rewrite *rewrite = &opcode->rewrites[index];
        uint32_t exchanged = 0;
        for (uint32_t at = 0; at < MINIMUM(code->operand_count, 32); at++)
            exchanged |= (uint32_t)(one == &code->operands[at] || other == &code->operands[at])
                         << at;
        if (rewrite->kind == REWRITE_COMMUTE && rewrite->operands == exchanged &&
            (rewrite->when < 0 || ((uint32_t)rewrite->when < code->operand_count &&
                                   code->operands[rewrite->when].immediate == rewrite->when_value)))
            return true;
    }
    return false;
}

// Whether it gets the right inputs in another order, and LLVM can commute it in some way that the
// description does not spell out.
static bool may_be_commuted(Proof *proof, const TaskMatch *found) {
    const Instruction *code = &found->task->action->code;
    const Opcode *opcode = opcode_of(version_of(proof, SIDE_BEFORE), code);
    const OperandPair *pairs = found->reading->pairs, *end = pairs + found->reading->count;
    Misread unused;
    if ((opcode->known && !(opcode->flags & OPCODE_COMMUTABLE)) ||
        idiom_of(&proof->listings, code->opcode)->flags & IDIOM_SELECTS)
        return false;
    for (const OperandPair *pair = pairs; pair < end; pair++) {
        bool supplied = !misreads(proof, found->task, pair, &unused);
        for (const OperandPair *other = pairs; !supplied && other < end; other++) {
            OperandPair crossed = *other;
            crossed.before = pair->before;
            supplied = misreads(proof, found->task, other, &unused) &&
                       !misreads(proof, found->task, &crossed, &unused) &&
                       !knows_exchange(opcode, code, pair->before, other->before);
        }
        if (!supplied)
            return false;
    }
    return true;
}

static void count_paired(Tally *tally, const TaskMatch *found) {
    for (uint32_t index = 0; index < found->reading->count; index++)
        tally->reads += is_read(&found->reading->pairs[index]);
    *(found->task->done ? &tally->repeats : &tally->kept) += 1;
}

static void take(Proof *proof, const TaskMatch *found, const CodeAction *work) {
    Task *task = found->task;
    proof->faultless &= !found->misreads;
    if (is_judging(proof)) {
        if (found->misreads)
            report_misreads(proof, found, work);
        check_paired(proof, task, work, found->reading);
        count_paired(tally_of(proof), found);
        if (task->blamed)
            report(proof, FINDING_UNPAIRED, work->source, task->action->source,
                   "both {} and an earlier line may be meant for `{}`",
                   mention(proof, work->source), quote(proof, SIDE_BEFORE, task->action->source));
        if (found->misreads && may_be_scheduled(proof, task->action))
            doubt_order(proof, task, work);
        if (found->misreads && may_be_commuted(proof, found))
            report(proof, FINDING_UNDESCRIBED, work->source, task->action->source,
                   "{} exchanges two inputs, and the description does not say how {} commutes",
                   mention(proof, work->source),
                   proof->listings.target->opcodes.items[task->action->code.opcode].name);
        if (proof->phase == PHASE_REPORTING && (found->misreads || task->done))
            vector_push(&proof->unexplained, (Unexplained){work, proof->region});
    }
    if (found->misreads)
        bits_add(&proof->assuming, proof->region->number);
    if (!task->done) {
        proof->next_task = (uint32_t)(task - proof->tasks.items) + 1;
        proof->epoch = task->action->effect ? task->epoch + 1 : proof->epoch;
        task->blamed = found->misreads;
        task->done = true;
        proof->done_end = MAXIMUM(proof->done_end, proof->next_task);
    }
    stage_masks(proof, SIDE_AFTER, work);
    commit_writes(proof, SIDE_AFTER, work);
    CachedReadings *cached = cached_for(proof, work);
    if (!cached->taken && cached->original != task->action)
        cache_readings(proof, task, work);
    cached->taken = true;
}

static void stage_results(Proof *proof, const TaskMatch *found, const CodeAction *work) {
    const Reading *reading = found->reading;
    stage_losses(proof, SIDE_AFTER, work);
    for (const OperandPair *pair = reading->pairs; pair < reading->pairs + reading->count; pair++) {
        if (!operand_writes(pair->before))
            continue;
        stage_tokens(proof, cells_of(&proof->storage, SIDE_AFTER, pair->after, pair->subregister),
                     run_of(proof, found->task, pair->before));
    }
}

static void give_up(Proof *proof, const CodeAction *work) {
    check_added(proof, work);
    stage_masks(proof, SIDE_AFTER, work);
    stage_losses(proof, SIDE_AFTER, work);
    proof->faultless = false;
    if (proof->phase != PHASE_REPORTING)
        return;
    vector_push(&proof->unexplained, (Unexplained){work, proof->region});
    report_unpaired(proof, work);
}

const CodeAction *pair_work(Proof *proof, const CodeAction *work) {
    TaskMatch likeliest = {0}, found = {0};
    if (proof->scratch.chunk)
        arena_free(&proof->scratch);
    if (keeps_in_step(proof) && proof->next_task < proof->tasks.count &&
        !proof->tasks.items[proof->next_task].done)
        found = try_task(proof, &proof->tasks.items[proof->next_task], work);
    if (!found.reading || !may_skip_to(proof, found.task, work))
        found = search_undone(proof, work, &likeliest);
    if (!found.reading && !work->effect)
        found = search_done(proof, work);
    if (!found.reading && repeat_expression(proof, work))
        return NULL;
    found = found.reading ? found : likeliest;
    if (!found.reading) {
        if (!repeat_in_vain(proof, work))
            give_up(proof, work);
        return NULL;
    }
    take(proof, &found, work);
    if (found.task->action ==
        proof->listings.sides[SIDE_BEFORE].blocks[found.task->action->code.block->id].throwing)
        leave_region(proof, found.task->action);
    stage_results(proof, &found, work);
    return found.task->action;
}

void close_tasks(Proof *proof) {
    vector_each (const Task, task, &proof->tasks)
        proof->tasks.items[task->same_as].done |= task->done;
    vector_each (const Task, task, &proof->tasks) {
        if (!is_judging(proof) || proof->tasks.items[task->same_as].done)
            continue;
        const Instruction *original = task->action->source;
        const Block *block = proof->region->sides[SIDE_AFTER].head;
        tally_of(proof)->dropped++;
        if (!task->action->effect && proof->phase == PHASE_REPORTING)
            vector_push(&proof->undone, (Undone){task->action, block});
        if (task->action->effect)
            report(proof, FINDING_LOST_EFFECT, block->label, original,
                   "the original's `{}` has an effect, yet {} leaves it out",
                   quote(proof, SIDE_BEFORE, original), block);
    }
    proof->tasks.count = proof->runs.count = proof->tokens.count = 0;
    proof->next_task = proof->done_end = proof->epoch = proof->effects = 0;
    names_free(&proof->results);
    arena_free(&proof->result_keys);
    arena_free(&proof->scratch);
}
