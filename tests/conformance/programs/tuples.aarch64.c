// NEON register tuples whose members live and die at different places, across loops, branches
// and calls, so that each lane has a live range of its own.
#include <arm_neon.h>

void observe(float32x4_t value);

void rotate_channels(float *pixels, int count) {
    for (int index = 0; index < count; index++, pixels += 12) {
        float32x4x3_t in = vld3q_f32(pixels);
        float32x4x3_t out = {{in.val[2], in.val[0], vaddq_f32(in.val[1], in.val[0])}};
        vst3q_f32(pixels, out);
    }
}

float32x4_t one_channel(const float *pixels) {
    return vld4q_f32(pixels).val[2];
}

void change_one_side(float *pixels, int which) {
    float32x4x3_t channels = vld3q_f32(pixels);
    if (which > 0) {
        observe(channels.val[0]);
        channels.val[1] = vsqrtq_f32(channels.val[2]);
    } else if (which < -4) {
        channels.val[0] = vld1q_f32(pixels + 40);
    }
    vst3q_f32(pixels, channels);
}

void accumulate(float *sums, const float *pixels, int count) {
    float32x4x4_t total = vld4q_f32(sums);
    for (int index = 0; index < count; index++) {
        float32x4x2_t pair = vld2q_f32(pixels + 8 * index);
        total.val[1] = vfmaq_f32(total.val[1], pair.val[0], pair.val[1]);
        if (pixels[index] > 0) {
            total.val[3] = vmaxq_f32(total.val[3], pair.val[1]);
            vst4q_f32(sums + 16, total);
        }
    }
    vst4q_f32(sums, total);
}

void gather_lanes(short *out, const short *const *rows, int count) {
    int16x4x3_t gathered = vld3_dup_s16(out);
    for (int index = 0; index < count; index++) {
        gathered = vld3_lane_s16(rows[index], gathered, 1);
        if (index & 1)
            gathered = vld3_lane_s16(rows[index] + 9, gathered, 3);
        gathered.val[0] = vqadd_s16(gathered.val[0], gathered.val[2]);
        vst3_lane_s16(out + 3 * index, gathered, 2);
    }
}

void substitute(unsigned char *bytes, const unsigned char *table, int rounds, int count) {
    uint8x16x4_t boxes = vld1q_u8_x4(table);
    for (int round = 0; round < rounds; round++) {
        for (int at = 0; at < count; at += 16)
            vst1q_u8(bytes + at, vqtbl4q_u8(boxes, vld1q_u8(bytes + at)));
        uint8x16x2_t half = {{boxes.val[1], boxes.val[2]}};
        boxes.val[0] = vqtbx2q_u8(boxes.val[0], half, boxes.val[3]);
    }
}

void partly_undefined(float *out, float32x4_t value, int count) {
    float32x4x3_t channels;
    channels.val[1] = value;
    for (int index = 0; index < count; index++) {
        vst3q_f32(out + 12 * index, channels);
        channels.val[2] = vmulq_f32(channels.val[1], value);
    }
}

double halves(const double *values, int count) {
    float64x2x2_t pair = vld2q_f64(values);
    double sum = vgetq_lane_f64(pair.val[0], 0);
    while (count--)
        sum = sum * vgetq_lane_f64(pair.val[1], 0) + vgetq_lane_f64(pair.val[1], 1);
    return sum;
}
