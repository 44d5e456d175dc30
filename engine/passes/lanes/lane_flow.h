// Which lanes of each virtual register are defined, and which are used.
#pragma once

#include "engine/analysis/pieces.h"
#include "engine/target/lanes.h"

// One input of a copy-like instruction, through which lanes flow in both directions.
typedef struct Channel {
    Instruction *move;
    MovePiece piece;
    Lanes shown;  // the lanes of the result that it fills
    bool crosses; // to another register file, whose lanes mean something else
    bool hidden;  // it may fill bits that no lane stands for, so all of it counts as used
} Channel;

typedef struct RegisterLanes {
    Lanes defined, used;
    Instruction *def;      // NULL unless it has one def, which writes all of it
    uint32_t first, end;   // the channels into it
    Numbers channels_from; // in the flow's arena
} RegisterLanes;

typedef struct LaneFlow {
    Function *function;
    Arena arena;
    RegisterLanes *registers; // by virtual index
    VECTOR(Channel) channels;
    FileAnswers files;
} LaneFlow;

// Solves it afresh. Only `function` need be set.
void lane_flow_solve(LaneFlow *flow);
void lane_flow_free(LaneFlow *flow);

static inline RegisterLanes *lanes_of(const LaneFlow *flow, Register reg) {
    return &flow->registers[virtual_index(reg)];
}

static inline const Operand *channel_source(const Channel *channel) {
    return &channel->move->operands[channel->piece.source];
}

// The channel whose source this operand is, or NULL.
const Channel *channel_at(const LaneFlow *flow, const Instruction *reader, const Operand *operand);
// The lanes of the result that the channel defines.
Lanes channel_gives(const LaneFlow *flow, const Channel *channel);
// Whether anything uses what it gives.
bool channel_is_used(const LaneFlow *flow, const Channel *channel);
// The lanes of its virtual register that an operand uses.
Lanes operand_uses(const LaneFlow *flow, const Instruction *reader, const Operand *operand);
