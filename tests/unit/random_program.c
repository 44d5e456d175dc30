#include "tests/unit/random_program.h"

#include "tests/unit/fixture.h"

enum { MOST_FUNCTIONS = 3, MOST_BLOCKS = 8, MOST_VARIABLES = 14, MOST_PARAMETERS = 9 };

typedef struct Writer {
    Text *text;
    uint64_t seed;
    uint32_t function_count, parameter_counts[MOST_FUNCTIONS];
    bool precoloured, saves_by_hand, reads_nothing;

    uint32_t function, block_count, variable_count;
    // By block. Each goes on to the next, or to `exit`, unless it branches first.
    uint32_t branch_targets[MOST_BLOCKS];
} Writer;

static uint32_t below(Writer *writer, uint32_t limit) {
    return fixture_random(&writer->seed, limit);
}

static void write_variable(Writer *writer, const char *after) {
    text_format(writer->text, "v%u%s", below(writer, writer->variable_count), after);
}

static void write_value(Writer *writer, const char *after) {
    if (below(writer, 6))
        write_variable(writer, after);
    else
        text_format(writer->text, "%d%s", (int)below(writer, 200) - 100, after);
}

static void write_values(Writer *writer, uint32_t count, const char *after) {
    for (; count; count--)
        write_value(writer, count > 1 ? ", " : "");
    text_add(writer->text, after);
}

// Functions call only later ones.
static void write_call(Writer *writer) {
    uint32_t later = writer->function_count - writer->function - 1;
    if (!later)
        return;
    uint32_t callee = writer->function + 1 + below(writer, later);
    if (below(writer, 4))
        write_variable(writer, " = ");
    text_format(writer->text, "f%u(", callee);
    write_values(writer, writer->parameter_counts[callee], ")\n");
}

static void write_arithmetic(Writer *writer) {
    static const char *const operators[] = {" + ", " + ", " - ", " * ",  " ^ ",  " ^ ",
                                            " | ", " & ", " < ", " != ", " << ", " >> "};
    write_variable(writer, " = ");
    write_value(writer, operators[below(writer, COUNT_OF(operators))]);
    write_value(writer, "\n");
}

static void write_precoloured(Writer *writer) {
    text_add(writer->text, "$r1 = ");
    write_value(writer, below(writer, 2) ? "\n$r1 = twice($r1)\n" : "\n");
    write_variable(writer, " = $r1 - ");
    write_value(writer, "\n");
}

static void write_statement(Writer *writer) {
    uint32_t choice = below(writer, 20);
    if (choice < 4) {
        write_variable(writer, " = ");
        write_value(writer, "\n");
    } else if (choice < 6) {
        write_call(writer);
    } else if (choice == 6) {
        text_add(writer->text, "print ");
        write_values(writer, 1 + below(writer, MOST_PARAMETERS), "\n");
    } else if (choice == 7) {
        text_add(writer->text, "cell = ");
        write_variable(writer, " % 3\nM[cell + 1] = ");
        write_value(writer, "\n");
        write_variable(writer, " = M[cell]\n");
    } else if (choice == 8) {
        text_add(writer->text, "maybe = ");
        write_value(writer, "\n");
    } else if (choice == 9 && writer->precoloured) {
        write_precoloured(writer);
    } else {
        write_arithmetic(writer);
    }
}

// On each edge, the PHIs rotate some variables among themselves, but for a stray source.
static void write_phis(Writer *writer, uint32_t block) {
    uint32_t count = below(writer, 2) ? 0 : 1 + below(writer, MINIMUM(writer->variable_count, 5));
    uint32_t turns[MOST_BLOCKS];
    for (uint32_t from = 0; from < writer->block_count; from++)
        turns[from] = below(writer, 5);
    for (uint32_t phi = 0; phi < count; phi++) {
        const char *before = "";
        text_format(writer->text, "v%u = phi(", phi);
        for (uint32_t from = 0; from < writer->block_count; from++) {
            if (from + 1 != block && writer->branch_targets[from] != block)
                continue;
            text_add(writer->text, before);
            if (below(writer, 8))
                text_format(writer->text, "v%u", (phi + turns[from]) % count);
            else
                write_value(writer, "");
            text_format(writer->text, ": L%u", from);
            before = ", ";
        }
        text_add(writer->text, ")\n");
    }
}

static void write_block(Writer *writer, uint32_t block) {
    text_format(writer->text, "L%u:\n", block);
    if (block)
        write_phis(writer, block);
    for (uint32_t left = below(writer, 7); left; left--)
        write_statement(writer);
    uint32_t target = writer->branch_targets[block];
    if (target && target <= block && below(writer, 2)) {
        text_format(writer->text, "fuel = fuel - 1\nif fuel > 0 goto L%u\n", target);
    } else if (target) {
        if (target <= block)
            text_add(writer->text, "fuel = fuel - 1\nif fuel < 0 goto exit\n");
        text_add(writer->text, "if ");
        write_variable(writer, below(writer, 2) ? " < " : " >= ");
        write_value(writer, "");
        text_format(writer->text, " goto L%u\n", target);
    }
    if (block + 1 < writer->block_count && !below(writer, 3))
        text_format(writer->text, "goto L%u\n", block + 1);
}

static void write_function(Writer *writer) {
    uint32_t parameters = writer->parameter_counts[writer->function];
    writer->block_count = 2 + below(writer, MOST_BLOCKS - 1);
    writer->variable_count = 2 + below(writer, MOST_VARIABLES - 1);
    for (uint32_t block = 0; block < writer->block_count; block++)
        writer->branch_targets[block] = below(writer, writer->block_count); // 0: it has none

    text_format(writer->text, "func f%u(", writer->function);
    for (uint32_t index = 0; index < parameters; index++)
        text_format(writer->text, "%sv%u", index ? ", " : "", index);
    text_format(writer->text, "):\n%sfuel = %u\n", writer->saves_by_hand ? "kept = $r2\n" : "",
                2 + below(writer, 5));
    for (uint32_t index = parameters; index < writer->variable_count; index++)
        if (index && below(writer, 3))
            text_format(writer->text, "v%u = v%u + %u\n", index, below(writer, index), index);
        else
            text_format(writer->text, "v%u = %u\n", index, below(writer, 1000));
    for (uint32_t block = 0; block < writer->block_count; block++)
        write_block(writer, block);

    text_add(writer->text, "exit:\nsum = 0\nunread = maybe\n");
    for (uint32_t index = 0; index < writer->variable_count; index++)
        if (below(writer, 5))
            text_format(writer->text, "sum = sum * 31\nsum = sum + v%u\n", index);
    text_format(writer->text, "%s%sreturn sum, ", writer->reads_nothing ? "print unread\n" : "",
                writer->saves_by_hand ? "$r2 = kept\n" : "");
    write_values(writer, 1 + below(writer, 4), "\n");
}

void random_program(Text *text, uint64_t seed) {
    static const char *const conventions[] = {"", "", ".callee-saved none\n",
                                              ".callee-saved $r2, $r3, $r5\n"};
    Writer writer = {.text = text, .seed = seed * UINT64_C(0x9E3779B97F4A7C15)};
    uint32_t convention = below(&writer, COUNT_OF(conventions));
    text_add(text, conventions[convention]);
    writer.saves_by_hand = convention == COUNT_OF(conventions) - 1 && below(&writer, 2);
    writer.precoloured = !below(&writer, 3);
    writer.reads_nothing = !below(&writer, 16);
    writer.function_count = 1 + below(&writer, MOST_FUNCTIONS);
    for (uint32_t index = 0; index < writer.function_count; index++)
        writer.parameter_counts[index] = index ? below(&writer, MOST_PARAMETERS + 1) : 2;
    for (; writer.function < writer.function_count; writer.function++)
        write_function(&writer);
    if (writer.precoloured)
        text_add(text, "func twice($r1):\nx = $r1 + $r1\nreturn x\n");
}

bool keep_printed(void *output, const Text *line, Error *error) {
    (void)error;
    text_add(output, line->bytes);
    return true;
}
