// A library with one of each kind of declaration that a header may hold.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct shop shop_t;
typedef enum { SHOP_OK, SHOP_CLOSED = -1, SHOP_EMPTY = -2 } shop_status;
enum shop_mode { SHOP_READ = 1, SHOP_WRITE = 2, SHOP_APPEND = 8 };
typedef enum __attribute__((packed)) { SHOP_RED, SHOP_GREEN, SHOP_BLUE } shop_colour;
typedef uint64_t shop_options;

/* shop_options - bitfield */
#define SHOP_OPTION_FAST (1 << 0)
/* reserved (1 << 1) */
#define SHOP_OPTION_WIDE (1ULL << 40)
#define SHOP_OPTION_NOT_A_NUMBER shop_add(1, 2)

/* Without a mapping, nothing ties these to a parameter. */
#define SHOP_LEVEL_LOW 1
#define SHOP_LEVEL_HIGH 2

typedef struct {
    float x, y;
} shop_point;

struct shop_box {
    shop_point corner;
    long sides[2];
    unsigned is_open : 1;
    union {
        int whole;
        float part;
    } weight;
};

struct shop_secret;
typedef int shop_visitor(shop_t *shop, int item);

shop_t *shop_open(const char *name, enum shop_mode mode);
void shop_close(shop_t *shop);
shop_status shop_count(shop_t *shop, size_t *count, const char **owner);
shop_status shop_branch(shop_t *shop, shop_t **branch);
void shop_paint(shop_colour colour, shop_colour *previous, bool twice, char initial);
void shop_set_options(shop_options options);
int shop_set_level(int, const void *, unsigned /* size */);
int shop_add(int a, int b) __attribute__((nothrow));
#define shop_add(a, b) (shop_add)((a), (b))
size_t shop_write(const char *text, size_t length);
const char *shop_echo(const char *text);
double shop_mix(float a, double b, long double c, int8_t d, uint16_t e, int64_t f, int g, int h,
                int i, int j);
struct shop_box shop_move(struct shop_box box, shop_point by);
long shop_sum(const int values[3], int count, const int more[count]);
int shop_each(shop_t *shop, shop_visitor *visit);
int (*shop_adder(void))(int, int);
int shop_renamed(void) __asm__("shop_other_name");
int shop_format(char *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
int shop_call_back(void (*call)(void), ...);
int shop_format_list(char *out, const char *format, va_list arguments);
int shop_fail(int error_number);
int shop_signal(int number);
int shop_version(void);
int shop_absent(void);
void shop_whisper(struct shop_secret secret);

static inline int shop_double(int a)
{
    return shop_add(a, a);
}
