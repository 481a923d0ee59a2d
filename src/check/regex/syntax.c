#include "check/regex/syntax.h"

#include "base/error.h"

// Its functions return a node, or 0 after setting the error.
typedef struct {
    RegexTree *tree;
    Span rest;
    unsigned depth;
    GError **error;
} Parser;

static uint32_t parse_choice(Parser *parser);

static uint32_t refuse(Parser *parser, const char *reason)
{
    fail(parser->error, TARE_ERROR_BAD_DATA, "%s", reason);
    return 0;
}

static uint32_t add_node(RegexTree *tree, RegexNodeKind kind, size_t value)
{
    RegexNode node = {.kind = kind, .value = value};
    g_array_append_val(tree->nodes, node);
    return tree->nodes->len - 1;
}

static uint32_t add_child(RegexTree *tree, uint32_t parent_id, uint32_t child)
{
    RegexNode *parent = regex_node(tree, parent_id);
    regex_node(tree, child)->previous = parent->last_child;
    if (parent->last_child)
        regex_node(tree, parent->last_child)->next = child;
    else
        parent->first_child = child;
    parent->last_child = child;
    return parent_id;
}

static uint32_t add_byte(RegexTree *tree, char byte)
{
    uint32_t id = add_node(tree, NODE_TEXT, tree->text->len);
    regex_node(tree, id)->length = 1;
    g_string_append_c(tree->text, byte);
    tree->matches_newline |= byte == '\n';
    return id;
}

static uint32_t add_set(RegexTree *tree, ByteSet set)
{
    g_array_append_val(tree->sets, set);
    tree->matches_newline |= byte_set_has(&set, '\n');
    return add_node(tree, NODE_SET, tree->sets->len - 1);
}

static uint32_t parse_group(Parser *parser)
{
    RegexTree *tree = parser->tree;
    if (++parser->depth > REGEX_MAX_NESTING) {
        fail(parser->error, TARE_ERROR_UNSUPPORTED, "groups are nested more than %d deep",
             REGEX_MAX_NESTING);
        return 0;
    }
    uint32_t number = ++tree->group_count;
    bool hollow = span_is_empty(parser->rest) || *parser->rest.start == ')';
    uint32_t inside = hollow ? add_node(tree, NODE_SEQUENCE, 0) : parse_choice(parser);
    if (!inside)
        return 0;
    if (!span_take(&parser->rest, ")"))
        return refuse(parser, "'(' is not closed; \\( is a plain one");
    parser->depth--;
    uint32_t group = add_child(tree, add_node(tree, NODE_GROUP, number), inside);
    if (number <= REGEX_MAX_REFERENCE)
        tree->referable[number] = group;
    return group;
}

static uint32_t parse_bracket(Parser *parser)
{
    if (span_take(&parser->rest, "[:<:]]"))
        return add_node(parser->tree, NODE_ASSERTION, AT_WORD_START);
    if (span_take(&parser->rest, "[:>:]]"))
        return add_node(parser->tree, NODE_ASSERTION, AT_WORD_END);
    ByteSet set;
    if (!bracket_parse(&parser->rest, parser->tree->ignore_case, &set, parser->error))
        return 0;
    return add_set(parser->tree, set);
}

static uint32_t parse_escape(Parser *parser)
{
    if (span_is_empty(parser->rest))
        return refuse(parser, "it ends in a backslash; \\\\ is a plain one");
    char byte = *parser->rest.start++;
    if (byte < '1' || byte > '9')
        return add_byte(parser->tree, byte);
    if (!parser->tree->referable[byte - '0'])
        return refuse(parser, "a back-reference comes before the end of its group");
    parser->tree->has_references = true;
    return add_node(parser->tree, NODE_REFERENCE, byte - '0');
}

// A brace that no digit follows is plain text.
static bool starts_repeat(Span rest)
{
    char byte = span_peek(rest);
    return byte == '*' || byte == '+' || byte == '?' ||
           (byte == '{' && span_length(rest) > 1 && is_decimal_digit(rest.start[1]));
}

static uint32_t parse_atom(Parser *parser)
{
    if (starts_repeat(parser->rest))
        return refuse(parser, "a repetition has nothing to repeat");
    char byte = *parser->rest.start++;
    switch (byte) {
    case '(':
        return parse_group(parser);
    case ')':
        return refuse(parser, "')' closes nothing; \\) is a plain one");
    case '[':
        return parse_bracket(parser);
    case '\\':
        return parse_escape(parser);
    case '.':
        return add_set(parser->tree, byte_set_any());
    case '^':
        if (starts_repeat(parser->rest))
            return refuse(parser, "'^' cannot be repeated");
        return add_node(parser->tree, NODE_ASSERTION, AT_LINE_START);
    case '$':
        return add_node(parser->tree, NODE_ASSERTION, AT_LINE_END);
    default:
        return add_byte(parser->tree, byte);
    }
}

static bool parse_bound(Span *rest, uint16_t *bound)
{
    *bound = 0;
    while (is_decimal_digit(span_peek(*rest)) && *bound <= REGEX_MAX_REPEAT)
        *bound = *bound * 10 + (*rest->start++ - '0');
    return *bound <= REGEX_MAX_REPEAT;
}

static bool parse_bounds(Span *rest, uint16_t *fewest, uint16_t *most)
{
    char sign = *rest->start++;
    *fewest = sign == '+';
    *most = sign == '?' ? 1 : REGEX_UNBOUNDED;
    if (sign != '{')
        return true;
    if (!parse_bound(rest, fewest))
        return false;
    if (!span_take(rest, ","))
        *most = *fewest;
    else if (is_decimal_digit(span_peek(*rest)) && !parse_bound(rest, most))
        return false;
    return *fewest <= *most && span_take(rest, "}");
}

static uint32_t parse_piece(Parser *parser)
{
    uint32_t atom = parse_atom(parser);
    if (!atom || !starts_repeat(parser->rest))
        return atom;
    uint32_t id = add_child(parser->tree, add_node(parser->tree, NODE_REPEAT, 0), atom);
    RegexNode *repeat = regex_node(parser->tree, id);
    if (!parse_bounds(&parser->rest, &repeat->fewest, &repeat->most))
        return refuse(parser, "expected a count such as {2}, {2,} or {2,255}; one at the very end "
                              "needs parentheses, as in {{(a{2})}}");
    if (starts_repeat(parser->rest))
        return refuse(parser, "one repetition follows another; there are no lazy ones like .*?");
    return id;
}

// `piece` is the newest node.
static void extend_sequence(RegexTree *tree, uint32_t sequence, uint32_t piece)
{
    const RegexNode *node = regex_node(tree, piece);
    uint32_t last_id = regex_node(tree, sequence)->last_child;
    RegexNode *last = regex_node(tree, last_id);
    if (last_id && node->kind == NODE_TEXT && last->kind == NODE_TEXT &&
        last->value + last->length == node->value) {
        last->length++;
        g_array_set_size(tree->nodes, piece);
    } else if (node->kind != NODE_REPEAT || node->most > 0) {
        add_child(tree, sequence, piece);
    }
}

static uint32_t parse_sequence(Parser *parser)
{
    uint32_t sequence = add_node(parser->tree, NODE_SEQUENCE, 0);
    while (!span_is_empty(parser->rest) && *parser->rest.start != '|' &&
           (*parser->rest.start != ')' || parser->depth == 0)) {
        uint32_t piece = parse_piece(parser);
        if (!piece)
            return 0;
        extend_sequence(parser->tree, sequence, piece);
    }
    if (!regex_node(parser->tree, sequence)->first_child)
        return refuse(parser, "it is empty, or one of its alternatives is");
    return sequence;
}

static uint32_t parse_choice(Parser *parser)
{
    uint32_t branch = parse_sequence(parser);
    if (!branch || !span_starts_with(parser->rest, "|"))
        return branch;
    uint32_t choice = add_child(parser->tree, add_node(parser->tree, NODE_CHOICE, 0), branch);
    while (span_take(&parser->rest, "|")) {
        branch = parse_sequence(parser);
        if (!branch)
            return 0;
        add_child(parser->tree, choice, branch);
    }
    return choice;
}

RegexTree *regex_tree_parse(Span source, bool ignore_case, GError **error)
{
    g_autoptr(RegexTree) tree = g_new0(RegexTree, 1);
    tree->nodes = g_array_sized_new(false, false, sizeof(RegexNode), 16);
    tree->sets = g_array_new(false, false, sizeof(ByteSet));
    tree->text = g_string_new(NULL);
    tree->ignore_case = ignore_case;
    add_node(tree, NODE_SEQUENCE, 0); // occupies the id that means none

    Parser parser = {.tree = tree, .rest = source, .error = error};
    tree->root = parse_choice(&parser);
    return tree->root ? g_steal_pointer(&tree) : NULL;
}

void regex_tree_free(RegexTree *tree)
{
    if (!tree)
        return;
    g_array_unref(tree->nodes);
    g_array_unref(tree->sets);
    g_string_free(tree->text, true);
    g_free(tree);
}
