// The colours of registers. Colour follows the value until allocation begins, and then the physical
// register.
#pragma once

#include "db/snapshot/snapshot.h"
#include "tui/draw/line.h"

Style physical_style(const Trace *trace, uint32_t reg);
Style segment_style(const Snapshot *snapshot, const LiveSegment *segment);
Style register_style(const Snapshot *snapshot, uint32_t reg);
// Its name, ready to be clicked, and lit if it is the selected register or of its family.
void add_register_name(Line *line, const Trace *trace, uint32_t reg, Style style,
                       uint32_t selected);
