"""How arguments and results are shown, from the header alone and with a mapping."""

import subprocess

import pytest


def test_handles_flags_and_outputs(trace, customer):
    assert trace(customer, "handles").lines == [
        "shop_count(shop=NULL, count=&?, owner=&?) = SHOP_CLOSED",
        'shop_open(name="corner", mode=SHOP_READ|SHOP_APPEND|0x40) = shop#1',
        'shop_count(shop=shop#1, count=&3, owner=&"corner") = SHOP_OK',
        "shop_branch(shop=shop#1, branch=&shop#2) = SHOP_OK",
        "shop_close(shop=shop#1)",
        "shop_open(name=NULL, mode=SHOP_WRITE) = shop#3",
        "shop_close(shop=shop#3)",
        "shop_close(shop=shop#2)",
    ]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_each_kind_of_declaration(trace, customer, compiler):
    result = trace(customer, "values", env={"CC": compiler})
    box = "sides[0]=3, sides[1]=4, is_open=1, ..."
    assert result.lines == [
        "shop_paint(colour=SHOP_RED, previous=&SHOP_GREEN, twice=true, initial='q')",
        "shop_set_options(options=SHOP_OPTION_FAST|SHOP_OPTION_WIDE|0x2)",
        "shop_set_level(arg1=2, arg2=ptr#1, size=3) = 2",
        "shop_mix(a=0.1, b=-2.5, c=3, d=-4, e=65535, f=-6, g=7, h=8, i=9, j=10)"
        " = 65559.60000000149",
        f"shop_move(box={{corner.x=1, corner.y=2, {box}}}, by={{x=0.5, y=1}})"
        f" = {{corner.x=1.5, corner.y=3, {box}}}",
        "shop_sum(values=[1, 2, 3], count=2, more=ptr#2) = 11",
        "shop_adder() = function#1",
        "shop_renamed() = 7",
        "shop_add(a=4, b=4) = 8",
    ]
    assert result.stdout == subprocess.check_output([customer, "values"], text=True)
    assert result.stderr.count("shop_double") == result.stderr.count("shop_whisper") == 1


def test_strings_are_escaped_and_bad_pointers_do_no_harm(trace, customer):
    lines = trace(customer, "strings", flags=["--string-limit", "30"]).lines
    assert [line.split(" = ")[0] for line in lines] == [
        'shop_write(text="one", length=3)',
        r'shop_echo(text="tab\t\"é\"\x1b\xff ##\x5bgroup]")',
        'shop_echo(text="xxx"...)',
        "shop_echo(text=ptr#1)",
        "shop_echo(text=-1)",
        f'shop_echo(text="{"x" * 30}"...)',
    ]


MAPPING = """\
enums:
  levél: SHOP_LEVEL_*

types:
  shop_options: hex

functions:
  shop_set_level(level, data): {level: levél, data: bytes(size), return: levél}
  shop_s*:
    more: in(count)
"""


@pytest.mark.parametrize(
    "encoded",
    [MAPPING.encode(), b"\xef\xbb\xbf" + MAPPING.replace("\n", "\r\n").encode().rstrip()],
    ids=["plain", "saved on Windows"],
)
def test_mapping(trace, customer, tmp_path, encoded):
    (tmp_path / "shop.yml").write_bytes(encoded)
    lines = trace(customer, "values", flags=["--mapping", "shop.yml", "--filter", "shop_s*"]).lines
    assert lines == [
        "shop_set_options(options=0x10000000003)",
        r'shop_set_level(level=SHOP_LEVEL_HIGH, data="a\x00\xff", size=3) = SHOP_LEVEL_HIGH',
        "shop_sum(values=[1, 2, 3], count=2, more=[4, 5]) = 11",
    ]


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("function: {}", 2, "m.yml:1:1: unknown section 'function'; did you mean 'functions'?"),
        ("functions: {shop_open: {nmae: string}}", 2, "no parameter 'nmae'; did you mean 'name'?"),
        ("functions: {shop_open: {name: strnig}}", 2, "did you mean 'string'?"),
        ("functions: {shop_add: {a: string}}", 2, "a of shop_add: it is not a pointer"),
        ("functions: {shop_write: {text: bytes}}", 2, "bytes need a length"),
        ("functions: {shop_opne: {}}", 0, "no function 'shop_opne'; did you mean 'shop_open'?"),
    ],
)
def test_mistakes_in_a_mapping(trace, customer, tmp_path, text, status, message):
    (tmp_path / "m.yml").write_text(text)
    assert message in trace(customer, "version", flags=["--mapping", "m.yml"], status=status).stderr


def test_a_mapping_for_another_library_gets_few_warnings(tare, programs, tmp_path):
    names = ", ".join(f"OTHER_{number}" for number in range(100))
    (tmp_path / "m.yml").write_text(f"enums: {{e: [SHOP_LEVEL_HIGH..SHOP_LEVEL_LOW, {names}]}}")
    flags = ["--header", programs / "shop.h", "--mapping", "m.yml", "--filter", "shop_add"]
    lines = tare("trace", *flags, "--list").stderr.splitlines()
    assert len(lines) == 21 and "81 times" in lines[-1]
    assert "no constants in the order 'SHOP_LEVEL_HIGH..SHOP_LEVEL_LOW'" in lines[0]


def test_list_shows_how_each_function_is_read(tare, programs):
    lines = tare("trace", "--header", programs / "shop.h", "--list").stdout.splitlines()
    assert "shop_open(name: string, mode: flags like SHOP_READ) = new handle shop" in lines
    assert "shop_double: not wrapped (defined in the header)" in lines
