// Draws an installed font with stb_truetype: bitmaps, distance fields and an atlas.
#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#include "digest.h"

#include <stb/stb_truetype.h>

enum { ATLAS = 256, LETTERS = 95 };

static unsigned char file[1 << 20], atlas[ATLAS * ATLAS];
static stbtt_fontinfo font;

static void draw(int letter, float size) {
    int width, height, left, top;
    float scale = stbtt_ScaleForPixelHeight(&font, size);
    unsigned char *pixels = stbtt_GetCodepointBitmapSubpixel(&font, scale, scale, 0.3f, 0.6f,
                                                             letter, &width, &height, &left, &top);
    printf("%d at %d, %d, kerned %d; ", letter, left, top,
           stbtt_GetCodepointKernAdvance(&font, 'A', letter));
    print_digest("bitmap", pixels, (size_t)width * height);
    stbtt_FreeBitmap(pixels, NULL);
}

static void draw_distances(int letter) {
    int width, height;
    unsigned char *pixels = stbtt_GetCodepointSDF(&font, stbtt_ScaleForPixelHeight(&font, 20),
                                                  letter, 3, 128, 30, &width, &height, NULL, NULL);
    print_digest("distances", pixels, (size_t)width * height);
    stbtt_FreeSDF(pixels, NULL);
}

static void pack(void) {
    static stbtt_packedchar places[LETTERS];
    stbtt_pack_context context;
    stbtt_PackBegin(&context, atlas, ATLAS, ATLAS, 0, 1, NULL);
    stbtt_PackSetOversampling(&context, 2, 2);
    stbtt_PackFontRange(&context, file, 0, 14, ' ', LETTERS, places);
    stbtt_PackEnd(&context);
    print_digest("atlas", atlas, sizeof atlas);
    print_digest("places", places, sizeof places);
}

int main(void) {
    FILE *stream = fopen("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", "rb");
    if (!stream || !fread(file, 1, sizeof file, stream) || !stbtt_InitFont(&font, file, 0))
        return 1;
    for (int letter = '!'; letter < 0x180; letter++)
        draw(letter, 12 + letter % 60);
    for (const char *letter = "S&g@"; *letter; letter++)
        draw_distances(*letter);
    pack();
    return 0;
}
