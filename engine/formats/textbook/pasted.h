// Code that was copied from a PDF or a slide, with its ligatures, italics, dashes and arrows.
#pragma once

#include "engine/base/text.h"

// Respells the code as it would be typed. It leaves alone the comments, what stands in single
// quotes if `has_characters`, and the characters that are not CHARACTER_PLAIN.
void respell_pasted(Text *text, bool has_characters);

// NFKC would make x2 of both x² and x₂, and 10 of 1⁰.
typedef enum CharacterForm {
    CHARACTER_PLAIN,
    CHARACTER_SUBSCRIPT, // may be part of a name
    CHARACTER_NOTATION,  // raised, circled, a unit or a fraction: it means more than its plain form
} CharacterForm;

CharacterForm character_form(uint32_t code);
