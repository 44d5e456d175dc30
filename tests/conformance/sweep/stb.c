// The function of stb that FUNCTION names, with those that it calls. It needs no C library: the
// sweep gives empty headers in place of that.
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
void *malloc(size_t), *realloc(void *, size_t), free(void *);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
size_t strlen(const char *);
int abs(int);
double floor(double), ceil(double), sqrt(double), fabs(double), cos(double), acos(double);
double pow(double, double), fmod(double, double);
#define assert(condition) ((void)0)

#define STBRP_STATIC
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb_rect_pack.h>

#define STB_SPRINTF_STATIC
#define STB_SPRINTF_IMPLEMENTATION
#include <stb_sprintf.h>

#define stbtt_uint8 uint8_t
#define stbtt_int8 int8_t
#define stbtt_uint16 uint16_t
#define stbtt_int16 int16_t
#define stbtt_uint32 uint32_t
#define stbtt_int32 int32_t
#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

__typeof__(FUNCTION) *kept = FUNCTION;
