// How lanes and classes relate across a sub-register index.
#pragma once

#include "engine/target/target.h"

// A register's `part` numbers its own lanes afresh. These translate a mask between the two.
Lanes lanes_in_whole(const Target *target, uint32_t part, Lanes of_part);
Lanes lanes_in_part(const Target *target, uint32_t part, Lanes of_whole);

// The parts that every register of the class has, outermost first.
void list_class_parts(const Target *target, uint32_t register_class, Numbers *parts);

// One side of a copy.
typedef struct ClassPart {
    uint32_t register_class, part;
} ClassPart;

typedef struct FileAnswer {
    ClassPart first, second;
    bool shared;
} FileAnswer;

// The answers that took a search. Zeroed at first; free with vector_free().
typedef VECTOR(FileAnswer) FileAnswers;

// Whether one register could serve both sides, so that a copy between them might go.
bool share_register_file(const Target *target, FileAnswers *known, ClassPart first,
                         ClassPart second);
