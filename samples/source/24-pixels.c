// Pixels: register tuples (AArch64 NEON)
// LD3 and ST3 work on three neighbouring registers at once, so REG_SEQUENCE builds them from
// parts. Open it with --lanes on to see each lane's own interval.
// target: aarch64

#include <arm_neon.h>

void swap_channels(float *pixels, long count, float gain) {
    for (long at = 0; at < count; at += 12) {
        float32x4x3_t in = vld3q_f32(pixels + at);
        float32x4x3_t out = {{in.val[2], vmulq_n_f32(in.val[1], gain), in.val[0]}};
        vst3q_f32(pixels + at, out);
    }
}
