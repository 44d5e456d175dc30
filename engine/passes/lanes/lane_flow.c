// An ordinary instruction defines all of its result, and uses all that its operands name. A
// copy-like one only passes lanes on: defined ones forward, and used ones backward. Its masks start
// empty and grow until nothing changes, so a lane that only goes round a loop is in neither.
#include "engine/passes/lanes/lane_flow.h"

static Lanes result_lanes_used(const LaneFlow *flow, const Channel *channel) {
    return channel->hidden ? ALL_LANES
                           : lanes_of(flow, result_register(channel->move))->used & channel->shown;
}

bool channel_is_used(const LaneFlow *flow, const Channel *channel) {
    return result_lanes_used(flow, channel);
}

Lanes channel_gives(const LaneFlow *flow, const Channel *channel) {
    const Target *target = flow->function->target;
    const Operand *source = channel_source(channel);
    if (!operand_reads(source))
        return 0;
    if (channel->crosses)
        return channel->shown;
    Lanes lanes = lanes_in_subregister(target, channel->piece.source_subregister,
                                       lanes_of(flow, source->reg)->defined);
    return lanes_in_whole(target, channel->piece.subregister, lanes) & channel->shown;
}

const Channel *channel_at(const LaneFlow *flow, const Instruction *reader, const Operand *operand) {
    if (!is_virtual(register_in(reader->operands)) || operand == reader->operands)
        return NULL;
    const RegisterLanes *result = lanes_of(flow, reader->operands[0].reg);
    if (result->def != reader || result->first == result->end)
        return NULL;
    // A PHI and a REG_SEQUENCE have a block or a part after each source.
    uint32_t index = (uint32_t)(operand - reader->operands) - 1;
    bool paired = reader->opcode == OP_PHI || reader->opcode == OP_REG_SEQUENCE;
    return &flow->channels.items[result->first + (paired ? index / 2 : index)];
}

Lanes operand_uses(const LaneFlow *flow, const Instruction *reader, const Operand *operand) {
    const Function *function = flow->function;
    if (operand->flags & (IS_DEF | IS_UNDEF | IS_DEBUG) || reader->debug ||
        reader->opcode == OP_KILL)
        return 0;
    const Channel *channel = channel_at(flow, reader, operand);
    Lanes lanes = operand_lanes(function, operand);
    if (channel && !channel->crosses) {
        lanes = lanes_in_subregister(function->target, channel->piece.subregister,
                                     result_lanes_used(flow, channel));
        lanes = lanes_in_whole(function->target, channel->piece.source_subregister, lanes);
    }
    return lanes & class_of(function, operand->reg)->lanes;
}

// SUBREG_TO_REG promises something of the other lanes, and a bitcast is a real instruction.
static bool passes_lanes_on(const Function *function, const Instruction *def,
                            const MovePieces *pieces) {
    const Subregister *subregisters = function->target->subregisters.items;
    vector_each (const MovePiece, piece, pieces)
        if ((piece->subregister && !subregisters[piece->subregister].known) ||
            (piece->source_subregister && !subregisters[piece->source_subregister].known))
            return false;
    return pieces->count && def->opcode != OP_SUBREG_TO_REG && def->opcode != OP_GENERIC_PHI &&
           !is_plain_bitcast(function, def) &&
           !(def->operands[def->operand_count - 1].flags & IS_IMPLICIT);
}

static void add_channels(LaneFlow *flow, Register reg, const MovePieces *pieces) {
    const Function *function = flow->function;
    Instruction *move = lanes_of(flow, reg)->def;
    uint32_t register_class = class_number_of(function, reg);
    vector_each (const MovePiece, piece, pieces) {
        Channel channel = {move, *piece, .shown = piece->lanes & class_of(function, reg)->lanes};
        if (move->opcode == OP_INSERT_SUBREG && piece == pieces->items) {
            channel.hidden = !class_of(function, reg)->covered;
            // $eax has all the lanes of $rax, yet inserting it leaves the top of the base.
            if (channel.shown & ~piece[1].lanes)
                channel.shown &= ~piece[1].lanes;
        }
        Register source = register_in(channel_source(&channel));
        channel.crosses =
            !is_virtual(source) ||
            !share_register_file(
                function->target, &flow->files,
                (ClassSubregister){register_class, piece->subregister},
                (ClassSubregister){class_number_of(function, source), piece->source_subregister});
        if (!channel.crosses)
            vector_push_in(&flow->arena, &lanes_of(flow, source)->channels_from,
                           flow->channels.count);
        vector_push(&flow->channels, channel);
    }
}

// A register that is written twice, or in parts, is taken to have every lane defined and used.
static void start_register(LaneFlow *flow, Register reg, MovePieces *pieces) {
    Function *function = flow->function;
    RegisterLanes *lanes = lanes_of(flow, reg);
    lanes->def = register_whole_def(function, reg);
    lanes->first = flow->channels.count;
    if (lanes->def)
        list_pieces(function, lanes->def, pieces);
    if (!lanes->def)
        lanes->defined = lanes->used = class_of(function, reg)->lanes;
    else if (passes_lanes_on(function, lanes->def, pieces))
        add_channels(flow, reg, pieces);
    else if (lanes->def->opcode != OP_IMPLICIT_DEF)
        lanes->defined = class_of(function, reg)->lanes;
    lanes->end = flow->channels.count;
}

static bool grow(Lanes *lanes, Lanes more) {
    Lanes before = *lanes;
    return (*lanes |= more) != before;
}

// A channel comes back only when a mask gains a lane, so at most once for each.
static void spread(LaneFlow *flow) {
    OWNED Numbers waiting = {0};
    for (uint32_t index = flow->channels.count; index--;)
        vector_push(&waiting, index);
    while (waiting.count) {
        const Channel *channel = &flow->channels.items[vector_pop(&waiting)];
        RegisterLanes *result = lanes_of(flow, result_register(channel->move));
        if (grow(&result->defined, channel_gives(flow, channel)))
            vector_each (uint32_t, onward, &result->channels_from)
                vector_push(&waiting, *onward);
        if (channel->crosses)
            continue;
        RegisterLanes *source = lanes_of(flow, channel_source(channel)->reg);
        if (grow(&source->used, operand_uses(flow, channel->move, channel_source(channel))))
            for (uint32_t index = source->first; index < source->end; index++)
                vector_push(&waiting, index);
    }
}

void lane_flow_solve(LaneFlow *flow) {
    Function *function = flow->function;
    arena_free(&flow->arena);
    flow->channels.count = 0;
    flow->registers = ARENA_NEW(&flow->arena, RegisterLanes, function->virtuals.count);
    OWNED MovePieces pieces = {0};
    each_virtual (reg, function)
        start_register(flow, reg, &pieces);
    each_entry (entry, function)
        each_operand (operand, entry)
            if (is_virtual(register_in(operand)))
                lanes_of(flow, operand->reg)->used |= operand_uses(flow, entry, operand);
    spread(flow);
}

void lane_flow_free(LaneFlow *flow) {
    arena_free(&flow->arena);
    vector_free(&flow->channels, &flow->files);
}
