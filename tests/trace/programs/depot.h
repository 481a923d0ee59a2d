// A library whose values depend on one another, or lie behind pointers.
#pragma once

#include <stdarg.h>
#include <stddef.h>

enum depot_colour { DEPOT_RED, DEPOT_BLUE };
enum depot_command { DEPOT_RESET, DEPOT_SET_NAME, DEPOT_SET_RANGE, DEPOT_GET_SIZE, DEPOT_OTHER };
enum depot_key { DEPOT_KEY_COLOUR = 1, DEPOT_KEY_SLOTS, DEPOT_KEY_LABEL };
enum depot_tag { DEPOT_TAG_LID = 7, DEPOT_TAG_STRAP };

#define DEPOT_FRAGILE 1
#define DEPOT_HEAVY 2
#define DEPOT_CREATE 64

struct depot_item {
    const struct depot_item *next;
    int weight;
    enum depot_colour colour;
};

typedef struct {
    unsigned flags;
    char code[4];
    short sides[2];
    struct {
        float x;
    } at;
    unsigned is_open : 1, : 2;
    int tilt : 30;
    const char *label;
    size_t label_length;
    const char *password;
    const struct depot_item *items;
    union {
        int number;
        double real;
    } extra;
} depot_crate;

struct depot_tree {
    const struct depot_tree *left, *right;
};

struct depot_lid {
    enum depot_tag tag;
    const void *more;
    int size;
};

struct depot_strap {
    enum depot_tag tag;
    const void *more;
    const char *material;
};

struct depot_reading {
    long double value;
    unsigned flags;
};

int depot_store(const depot_crate *crate);
int depot_load(const struct depot_item *items);
int depot_climb(const struct depot_tree *tree);
int depot_fit(const void *part);
int depot_control(enum depot_command command, ...);
int depot_open(int flags, ...);
int depot_join(const char *first, ...);
int depot_arrange(const long *properties);
int depot_query(enum depot_key key, size_t size, void *value, size_t *used);
int depot_label(const char *const *names, const void *data, size_t size);
int depot_log(int level, const char *text, ...) __attribute__((format(printf, 2, 3)));
int depot_log_list(const char *format, va_list values);
long double depot_weigh(long double weight, struct depot_reading reading, long double *half);
