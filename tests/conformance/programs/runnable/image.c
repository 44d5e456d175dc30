// Draws a picture, writes it in five formats with stb_image_write and reads each with stb_image.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_GIF
#define STBI_NO_HDR
#define STBI_NO_PIC
#define STBI_NO_PSD
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include "digest.h"

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { WIDTH = 150, HEIGHT = 100 };

static unsigned char picture[HEIGHT][WIDTH][4], file[1 << 17];
static int file_size;

static void append(void *context, void *bytes, int count) {
    memcpy(file + file_size, bytes, count);
    file_size += count;
}

static void read_back(const char *format) {
    print_digest(format, file, file_size);
    for (int wanted = 1; wanted <= 4; wanted++) {
        int width, height, channels;
        stbi_uc *read = stbi_load_from_memory(file, file_size, &width, &height, &channels, wanted);
        if (!read)
            exit(1);
        print_digest("  read", read, (size_t)width * height * wanted);
        stbi_image_free(read);
    }
    file_size = 0;
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int channel = 0; channel < 4; channel++)
                picture[y][x][channel] = (x / 16 + y / 16) % 2 ? x * channel + y * y / 40
                                                               : 60 * channel + next_random() % 9;
    stbi_write_png_to_func(append, NULL, WIDTH, HEIGHT, 4, picture, 0);
    read_back("png");
    stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, 4, picture, 95);
    read_back("fine jpeg");
    stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, 4, picture, 40);
    read_back("subsampled jpeg");
    stbi_write_bmp_to_func(append, NULL, WIDTH, HEIGHT, 4, picture);
    read_back("bmp");
    stbi_write_tga_to_func(append, NULL, WIDTH, HEIGHT, 4, picture);
    read_back("tga");
    return 0;
}
