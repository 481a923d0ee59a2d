"""--expect never passes on nothing."""

import pytest


@pytest.fixture
def expect(trace, customer, tmp_path):
    def run(checks, *command, flags=(), **options):
        (tmp_path / "calls.check").write_text(checks + "\n")
        words = command or (customer, "handles")
        return trace(*words, flags=["--expect", "calls.check", *flags], **options)

    return run


@pytest.mark.parametrize(
    "directive",
    [
        "CHECK-NOT: shop_cuont(",
        "CHECK-NOT: shop_cuont",
        "CHECK: shop_cuont(shop=NULL",
        "CHECK-DAG{LITERAL}: shop_cuont(",
        "CHECK-NOT: {{^ *}}shop_cuont({{.*}}",
        "CHECK-NOT: {{^}} shop_cuont{{.*}} = SHOP_OK",
        "CHECK-NOT: {{shop_add|shop_cuont}}(",
        "CHECK-NOT: shop_{{add|cuont}}",
        r"CHECK-NOT: {{shop_(add|cuont)\(}}",
    ],
)
def test_a_misspelt_function_is_refused_before_the_run(expect, directive):
    result = expect(f"COM: shop_nothing(\n{directive}", "echo", "ran", status=2)
    assert result.stdout == ""
    assert "calls.check:2: the header has no function 'shop_cuont'" in result.stderr
    assert "did you mean 'shop_count'?" in result.stderr


@pytest.mark.parametrize("directive", ["CHECK-NOT: frobnicate(", "CHECK: shop_cuont"])
def test_a_word_that_is_neither_a_function_nor_in_the_trace(expect, directive):
    assert "the header has no function" in expect(directive, status=2).stderr


@pytest.mark.parametrize("name", ["shop_count(", "shop_count", "_count(", "shop_cou"])
@pytest.mark.parametrize("flags", [["--filter", "*open"], ["--exclude", "*count"]])
def test_a_function_that_a_filter_dropped(expect, name, flags):
    assert "leaves out shop_count" in expect(f"CHECK-NOT: {name}", flags=flags, status=2).stderr


def test_a_function_that_is_not_wrapped(expect):
    message = expect("CHECK-NOT: shop_double(", status=2).stderr
    assert "shop_double is not wrapped (defined in the header)" in message


def test_other_words_are_not_taken_for_functions(expect):
    words = [
        "SHOP_OPTION_WIDE",
        "shop_nope=3",
        "shop#9",
        '"{{.*}}shop_cuont(',
        "a count(*)",
        "oops",
    ]
    negatives = "".join(
        f"CHECK-NOT: {word}\n" for word in [*words, "shop_{{.*}}dd(", "shop_add{{.*}}f("]
    )
    expect(f"CHECK: corner\n{negatives}CHECK: {{{{[a-z_]+}}}}close(")


def test_a_program_that_was_not_traced(expect, compiled, programs):
    program = compiled(programs / "zlib_user.c", "-l:libz.a")
    message = expect("CHECK-NOT: deflate(", program, header="zlib.h", status=2).stderr
    assert "calls.check was not checked" in message and "linked statically" in message
    expect("CHECK-NOT: shop_add(", "true", status=2)


def test_an_empty_trace_counts_if_the_filter_emptied_it(expect):
    expect("CHECK-NOT: shop_add(", flags=["--filter", "shop_add"])
