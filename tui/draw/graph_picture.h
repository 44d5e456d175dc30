// The interference graph as a picture: a drawing if that can be clear, or else a matrix, or for a
// large graph one node with its neighbours. A register keeps its seat when it is coalesced or
// pushed, so a step changes only what it did.
#pragma once

#include "tui/draw/embedding.h"
#include "tui/draw/nodes.h"

typedef struct GraphRequest {
    uint32_t chosen;   // a node to light, or 0
    int width, height; // of the grid that it must fit; 0 for a pen, which takes the room it needs
} GraphRequest;

// The caller keeps the embedding from step to step, to save work. The picture is empty if the graph
// has no node, or if the grid has room for neither a clear drawing nor the matrix.
Picture graph_picture(InterferenceGraph *graph, Embedding *embedding, GraphRequest request);
