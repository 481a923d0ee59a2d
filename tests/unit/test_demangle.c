#include "symbol/demangle.h"
#include "symbol/jit_names.h"

static void check(const char *name, const char *expected)
{
    g_autofree char *plain = demangle(name);
    g_assert_cmpstr(plain, ==, expected);
}

static void test_cplusplus_keeps_its_parameters(void)
{
    check("_ZN3geo4areaERKNS_5ShapeEi", "geo::area(geo::Shape const&, int)");
    check("_ZL4hashPKc", "hash(char const*)");
    check("_Znwm@plt", "operator new(unsigned long)@plt");
}

static void test_rust_loses_its_hash(void)
{
    check("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
    check("_ZN4core3ptr13drop_in_place17h0123456789abcdefE.llvm.9876", "core::ptr::drop_in_place");
    check("_ZN3app9Tree$LT$T5depth17h7f3a9c1e5b2d8046E", "app::Tree<T::depth");
    check("_RNvNtCs1234_7mycrate5parse5token", "mycrate::parse::token");
}

static void test_cplusplus_is_not_taken_for_rust(void)
{
    check("_ZN3foo3barE", "foo::bar");
    check("_ZN3foo17handle_everythingEv", "foo::handle_everything()");
    check("_ZN5a$LT$3barE", "a$LT$::bar");
}

static void test_copies_have_the_name_of_their_function(void)
{
    check("parse.cold", "parse");
    check("parse.part.0.isra.0.cold.12", "parse");
    check("parse.llvm.12345678901234567890", "parse");
    check("_Z5parsei.constprop.3", "parse(int)");
    check("memcpy@@GLIBC_2.14", "memcpy");
    check("memcpy@GLIBC_2.2.5", "memcpy");
}

static void test_other_names_stay(void)
{
    const char *const names[] = {
        "",          "f",        "i",     "_Z",       "_Rate",     "main.main",  "main.clone",
        "a.coldest", "app.part", ".cold", "puts@plt", "user@host", "run a.cold", "main._omp_fn.0"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        check(names[i], names[i]);
}

static void check_generated(const char *name, const char *function, const char *file, uint32_t line)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    g_autoptr(Scripts) scripts = scripts_new(NULL, strings);
    SourceFrame frame = jit_name_describe(name, scripts, strings).frame;
    g_assert_cmpstr(frame.function, ==, function);
    g_assert_cmpstr(frame.function_file, ==, file);
    g_assert_cmpuint(frame.function_line, ==, line);
}

static void test_generated_code_has_one_name_in_every_tier(void)
{
    check_generated("JS:*fib /srv/a.js:2:13", "fib", "/srv/a.js", 2);
    check_generated("JS:~fib /srv/a.js:2:13", "fib", "/srv/a.js", 2);
    check_generated("LazyCompile:^fib /srv/a.js:2", "fib", "/srv/a.js", 2);
    check_generated("JS:*get size /my app/a.js:7:1", "get size", "/my app/a.js", 7);
    check_generated("JS:* file:///my%20app/a.mjs:1:1", "(anonymous)", "/my app/a.mjs", 1);
    check_generated("JS:~read node:fs:40:3", "read", "node:fs", 40);
    check_generated("py::Tree.walk:/srv/a.py", "py::Tree.walk", "/srv/a.py", 0);
    check_generated("long Hot.spin(long)", "long Hot.spin(long)", NULL, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/demangle/cplusplus", test_cplusplus_keeps_its_parameters);
    g_test_add_func("/demangle/rust", test_rust_loses_its_hash);
    g_test_add_func("/demangle/not-rust", test_cplusplus_is_not_taken_for_rust);
    g_test_add_func("/demangle/copies", test_copies_have_the_name_of_their_function);
    g_test_add_func("/demangle/others", test_other_names_stay);
    g_test_add_func("/demangle/generated", test_generated_code_has_one_name_in_every_tier);
    return g_test_run();
}
