// How lanes and classes relate across a sub-register index.
#pragma once

#include "engine/target/target.h"

// A sub-register numbers its own lanes afresh. These translate a mask between the two.
Lanes lanes_in_whole(const Target *target, uint32_t subregister, Lanes of_subregister);
Lanes lanes_in_subregister(const Target *target, uint32_t subregister, Lanes of_whole);

// The parts that every register of the class has, outermost first.
void list_class_subregisters(const Target *target, uint32_t register_class, Numbers *subregisters);

// One side of a copy.
typedef struct ClassSubregister {
    uint32_t register_class, subregister;
} ClassSubregister;

typedef struct FileAnswer {
    ClassSubregister first, second;
    bool shared;
} FileAnswer;

// The answers that took a search. Zeroed at first; free with vector_free().
typedef VECTOR(FileAnswer) FileAnswers;

// Whether one register could serve both sides, so that a copy between them might go.
bool share_register_file(const Target *target, FileAnswers *known, ClassSubregister first,
                         ClassSubregister second);
