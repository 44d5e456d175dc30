// Runs the NEON code whose register tuples the other checks only look at. For AArch64 alone.
#include "../tuples.aarch64.c"
#include "digest.h"

static float pixels[512], sums[64];
static short samples[256], gathered[128];
static unsigned char bytes[128], table[64];
static double values[4] = {1.5, 0.75, -2.25, 0.125};

void observe(float32x4_t value) {
    print_digest("observed", &value, sizeof value);
}

// Through a volatile pointer, so that each is compiled on its own and for any argument.
#define CALL(function, ...) (*(__typeof__(function) *volatile[]){function})(__VA_ARGS__)

static void fill(void) {
    for (int index = 0; index < 512; index++) {
        pixels[index] = (float)(next_random() % 2000) / 16 - 20;
        sums[index % 64] = (float)(next_random() % 100);
        samples[index % 256] = (short)next_random();
        bytes[index % 128] = next_random() % 72;
        table[index % 64] = next_random() % 70;
    }
}

static void run_floats(int count) {
    CALL(rotate_channels, pixels, count);
    observe(CALL(one_channel, pixels + count));
    CALL(change_one_side, pixels + count, count - 6);
    CALL(accumulate, sums, pixels, count);
    print_digest("pixels", pixels, sizeof pixels);
    print_digest("sums", sums, sizeof sums);
    // Only the middle channel is defined in every round, and the last after the first.
    CALL(partly_undefined, pixels, vld1q_f32(sums), count);
    for (int index = 0; index < 4 * count; index++)
        print_digest("defined", &pixels[3 * index + 1], (index < 4 ? 1 : 2) * sizeof(float));
    printf("%a\n", CALL(halves, values, count));
}

static void run_integers(int count) {
    const short *rows[16];
    for (int index = 0; index < 16; index++)
        rows[index] = samples + next_random() % 200;
    CALL(gather_lanes, gathered, rows, count);
    CALL(substitute, bytes, table, count, sizeof bytes);
    print_digest("gathered", gathered, sizeof gathered);
    print_digest("bytes", bytes, sizeof bytes);
}

int main(void) {
    for (int count = 0; count < 12; count++) {
        fill();
        run_floats(count);
        run_integers(count);
    }
    return 0;
}
