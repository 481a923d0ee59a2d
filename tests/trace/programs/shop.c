#include "shop.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

struct shop {
    const char *name;
};

shop_t *shop_open(const char *name, enum shop_mode mode)
{
    shop_t *shop = mode ? malloc(sizeof *shop) : NULL;
    if (shop)
        shop->name = name;
    return shop;
}

void shop_close(shop_t *shop)
{
    free(shop);
}

shop_status shop_count(shop_t *shop, size_t *count, const char **owner)
{
    if (!shop)
        return SHOP_CLOSED;
    *count = shop_add(1, 2);
    *owner = shop->name;
    return SHOP_OK;
}

shop_status shop_branch(shop_t *shop, shop_t **branch)
{
    *branch = shop_open(shop->name, SHOP_READ);
    return SHOP_OK;
}

void shop_paint(shop_colour colour, shop_colour *previous, bool twice, char initial)
{
    *previous = twice && initial ? SHOP_GREEN : colour;
}

void shop_set_options(shop_options options)
{
    (void)options;
}

int shop_set_level(int level, const void *data, unsigned size)
{
    return data && size ? level : 0;
}

int(shop_add)(int a, int b)
{
    return a + b;
}

size_t shop_write(const char *text, size_t length)
{
    return text ? length : 0;
}

const char *shop_echo(const char *text)
{
    return text;
}

double shop_mix(float a, double b, long double c, int8_t d, uint16_t e, int64_t f, int g, int h,
                int i, int j)
{
    return a + b + (double)c + d + e + (double)f + g + h + i + j;
}

struct shop_box shop_move(struct shop_box box, shop_point by)
{
    box.corner.x += by.x;
    box.corner.y += by.y;
    return box;
}

long shop_sum(const int values[3], int count, const int more[count])
{
    return values[0] + values[1] + values[2] + more[count - 1];
}

int shop_each(shop_t *shop, shop_visitor *visit)
{
    return visit(shop, 1) + visit(shop, 2);
}

static int add_quietly(int a, int b)
{
    return a + b;
}

int (*shop_adder(void))(int, int)
{
    return add_quietly;
}

int shop_renamed(void)
{
    return 7;
}

int shop_format(char *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = shop_format_list(out, format, arguments);
    va_end(arguments);
    return length;
}

int shop_call_back(void (*call)(void), ...)
{
    call();
    return 1;
}

int shop_format_list(char *out, const char *format, va_list arguments)
{
    return vsprintf(out, format, arguments);
}

int shop_fail(int error_number)
{
    int before = errno;
    errno = error_number;
    return before;
}

int shop_signal(int number)
{
    return raise(number);
}

__asm__(".symver first_version, shop_version@SHOP_1");
int first_version(void)
{
    return 1;
}

__asm__(".symver second_version, shop_version@@SHOP_2");
int second_version(void)
{
    return 2;
}
