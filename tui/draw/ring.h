// The interference graph as a picture. Nodes stand round an ellipse, so that no edge runs through
// one. A register keeps its seat when it is coalesced or pushed, so a step changes only what it
// did.
#pragma once

#include "tui/draw/nodes.h"
#include "tui/draw/picture.h"

typedef struct RingRequest {
    uint32_t chosen;   // a node to light, or 0
    int width, height; // of the grid that it must fit; 0 for a pen, which takes the room it needs
    bool stack_edges;  // the edges that have left the graph are still drawn, faded
} RingRequest;

// The whole graph if it fits, or else the chosen node's neighbourhood. Empty if it has no node.
Picture ring_picture(InterferenceGraph *graph, RingRequest request);
