// The arguments of a printf format. The format is read whole before any argument is, since
// "%2$s %1$d" takes them out of order and each one's place depends on the types before it.
#include "walker.h"

enum { MAX_ARGUMENTS = 64, LONGEST_FORMAT = 1 << 16, NO_PRECISION = -1 };

typedef struct {
    bool is_used;
    uint8_t conversion;
    uint8_t precision_position; // of the argument that gives it, from 1; or 0
    int32_t precision;          // the most bytes of a string that are read
    uintptr_t address;
} Argument;

typedef struct {
    Walker *walker;
    uintptr_t at, end;
    uint64_t string_letters;
    unsigned last_position, count;
    Argument arguments[MAX_ARGUMENTS];
} Scanner;

// Negative if the format cannot be read on.
static int peek(Scanner *scanner)
{
    uint64_t byte = 0;
    return scanner->at < scanner->end && walker_read(scanner->walker, scanner->at, 1, &byte)
               ? (int)byte
               : -1;
}

static bool is_among(int byte, const char *bytes)
{
    while (*bytes && *bytes != byte)
        bytes++;
    return *bytes;
}

static bool take_any(Scanner *scanner, const char *bytes)
{
    int byte = peek(scanner);
    bool is_there = is_among(byte, bytes) && !(letter_bit((char)byte) & scanner->string_letters);
    scanner->at += is_there;
    return is_there;
}

static int32_t take_number(Scanner *scanner)
{
    int32_t number = 0;
    for (int digit; (digit = peek(scanner)) >= '0' && digit <= '9'; scanner->at++)
        number = number < INT32_MAX / 16 ? 10 * number + digit - '0' : number;
    return number;
}

// "3$", or 0 if there is none.
static unsigned take_position(Scanner *scanner)
{
    uintptr_t start = scanner->at;
    unsigned position = take_number(scanner);
    if (position && take_any(scanner, "$"))
        return position;
    scanner->at = start;
    return 0;
}

// Returns its position, or 0 if there are too many.
static unsigned note(Scanner *scanner, unsigned position, Argument argument)
{
    position = position ?: ++scanner->last_position;
    if (position > MAX_ARGUMENTS)
        return 0;
    argument.is_used = true;
    scanner->arguments[position - 1] = argument;
    scanner->count = position > scanner->count ? position : scanner->count;
    return position;
}

// For a width or a precision that is "*".
static unsigned note_star(Scanner *scanner)
{
    return note(scanner, take_position(scanner), (Argument){.conversion = CONVERSION_INT});
}

// Negative for a letter that is not understood.
static int classify(const Scanner *scanner, int letter, bool is_long, bool is_long_double)
{
    if (letter_bit((char)letter) & scanner->string_letters || letter == 's')
        return is_long ? CONVERSION_POINTER : CONVERSION_STRING;
    if (is_among(letter, "di"))
        return is_long ? CONVERSION_LONG : CONVERSION_INT;
    if (is_among(letter, "uobB"))
        return is_long ? CONVERSION_UNSIGNED_LONG : CONVERSION_UNSIGNED;
    if (is_among(letter, "xX"))
        return is_long ? CONVERSION_HEX_LONG : CONVERSION_HEX;
    if (is_among(letter, "cC"))
        return is_long || letter == 'C' ? CONVERSION_INT : CONVERSION_CHARACTER;
    if (is_among(letter, "aAeEfFgG"))
        return is_long_double ? CONVERSION_LONG_DOUBLE : CONVERSION_DOUBLE;
    return is_among(letter, "pnS") ? CONVERSION_POINTER : -1;
}

// After the "%". The flags include SQLite's "," and "!".
static bool scan_conversion(Scanner *scanner)
{
    unsigned position = take_position(scanner);
    Argument argument = {.precision = NO_PRECISION};
    while (take_any(scanner, "-+ #0'I,!"))
        continue;
    if (take_any(scanner, "*") && !note_star(scanner))
        return false;
    take_number(scanner);
    if (take_any(scanner, ".")) {
        if (!take_any(scanner, "*"))
            argument.precision = take_number(scanner);
        else if (!(argument.precision_position = note_star(scanner)))
            return false;
    }
    bool is_long = false, is_long_double = peek(scanner) == 'L';
    while (take_any(scanner, "h"))
        continue;
    while (take_any(scanner, "lLqjzZt"))
        is_long = true;
    if (take_any(scanner, "%m"))
        return true;
    int conversion = classify(scanner, peek(scanner), is_long, is_long_double);
    scanner->at++;
    argument.conversion = conversion;
    return conversion >= 0 && note(scanner, position, argument);
}

// Returns whether it understood the format to its end.
static bool scan(Scanner *scanner)
{
    for (int byte; (byte = peek(scanner)) > 0;) {
        scanner->at++;
        if (byte == '%' && !scan_conversion(scanner))
            return false;
    }
    return peek(scanner) == 0;
}

static void add_argument(Scanner *scanner, const Step *step, const Argument *argument)
{
    Walker *walker = scanner->walker;
    uint64_t text = 0, precision = argument->precision;
    if (argument->conversion != CONVERSION_STRING ||
        !walker_read(walker, argument->address, sizeof text, &text)) {
        walker_add_number(walker, step, argument->address);
        return;
    }
    if (argument->precision_position)
        walker_read(walker, scanner->arguments[argument->precision_position - 1].address,
                    sizeof(int), &precision);
    walker_add_text(walker, step, text, (int32_t)precision);
}

void walker_add_formatted(Walker *walker, const Step *step, uintptr_t format, Place *place)
{
    Scanner scanner = {walker, format, format + LONGEST_FORMAT, step->constant};
    bool is_whole = scan(&scanner);
    const Step *conversions = &walker->steps[step->inner];
    unsigned count = 0;
    for (; count < scanner.count && scanner.arguments[count].is_used; count++) {
        Argument *argument = &scanner.arguments[count];
        argument->address = place_take(place, &conversions[argument->conversion]);
    }

    if (!step->is_inline)
        walker_add(walker, ITEM_LIST, step, 0);
    for (unsigned i = 0; i < count; i++) {
        if (step->is_inline)
            walker_add_word(walker, ITEM_NAME, step, i);
        add_argument(&scanner, &conversions[scanner.arguments[i].conversion],
                     &scanner.arguments[i]);
    }
    walker_add_end(walker, step, !is_whole || count < scanner.count);
}
