#include "trace/keywords.h"

static const char *const SPELLINGS[KEYWORD_COUNT] = {
    [KEYWORD_IGNORED] =
        ("extern auto register volatile __volatile __volatile__ restrict __restrict "
         "__restrict__ __extension__ _Noreturn _Thread_local __thread _Nonnull "
         "_Nullable _Null_unspecified"),
    [KEYWORD_CONST] = "const __const __const__",
    [KEYWORD_TYPEDEF] = "typedef",
    [KEYWORD_STATIC] = "static",
    [KEYWORD_INLINE] = "inline __inline __inline__",
    [KEYWORD_ATTRIBUTE] = "__attribute__ __attribute __declspec _Alignas",
    [KEYWORD_ASM] = "asm __asm __asm__",
    [KEYWORD_TYPEOF] = "typeof __typeof __typeof__",
    [KEYWORD_ATOMIC] = "_Atomic",
    [KEYWORD_STRUCT] = "struct",
    [KEYWORD_UNION] = "union",
    [KEYWORD_ENUM] = "enum",
    [KEYWORD_VOID] = "void",
    [KEYWORD_BOOL] = "_Bool",
    [KEYWORD_CHAR] = "char",
    [KEYWORD_SHORT] = "short",
    [KEYWORD_INT] = "int",
    [KEYWORD_LONG] = "long",
    [KEYWORD_SIGNED] = "signed __signed __signed__",
    [KEYWORD_UNSIGNED] = "unsigned",
    [KEYWORD_FLOAT] = "float",
    [KEYWORD_DOUBLE] = "double",
    [KEYWORD_EXOTIC] = ("_Complex __complex__ __int128 __int128_t __uint128_t __float128 __float80 "
                        "__fp16 __bf16 _Decimal32 _Decimal64 _Decimal128 __builtin_va_list"),
    [KEYWORD_EXOTIC_NAME] = "_Float16 _Float32 _Float32x _Float64 _Float64x _Float128",
};

GHashTable *keywords_new(Interner *strings)
{
    GHashTable *keywords = g_hash_table_new(NULL, NULL);
    for (Keyword keyword = KEYWORD_IGNORED; keyword < KEYWORD_COUNT; keyword++) {
        g_auto(GStrv) words = g_strsplit(SPELLINGS[keyword], " ", -1);
        for (char **word = words; *word; word++)
            g_hash_table_insert(keywords, (char *)interner_add(strings, *word),
                                GINT_TO_POINTER(keyword));
    }
    return keywords;
}
