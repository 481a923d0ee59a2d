"""Structs, lists and values whose type depends on another; and who made each call."""

import json
import re

import pytest


@pytest.fixture
def depot(trace, compiled, programs):
    def run(*words, flags=(), built_with=(), mapping=programs / "depot.yml", **options):
        library = compiled(programs / "depot.c", "-shared", "-fPIC")
        program = compiled(programs / "depot_user.c", "-w", *built_with, library)
        flags = [*flags, *(["--mapping", mapping] if mapping else [])]
        return trace(program, *words, header=programs / "depot.h", flags=flags, **options)

    return run


CRATE = (
    'code="ABCD", sides=[5, -6], at={x=0.5}, is_open=1, tilt=-3, label="tea", label_length=3,'
    " password=<secret>, items=[{weight=1, colour=DEPOT_RED}, {weight=2, colour=DEPOT_BLUE}], ...}"
)
FORMATTED = [
    'depot_log(level=1, text="%3$s %1$*2$d%% %4$.2s", arg3=-1, arg4=5, arg5="three", arg6="fo")',
    "depot_log(level=1, text=\"%c %#x %zu %.*s %Lg %p %m\", arg3='q', arg4=0xff,"
    ' arg5=18446744073709551615, arg6=1, arg7="n", arg8=1e-4000, arg9=NULL)',
    f'depot_log_list(format="{"%g " * 9}%s", values=[1, 2, 3, 4, 5, 6, 7, 8, 9, "end"])',
]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_what_a_mapping_can_say(depot, compiler):
    result = depot("good", env={"CC": compiler})
    assert (result.stdout, result.stderr) == ("unharmed\n", "")
    assert [line.removesuffix(" = 0") for line in result.lines] == [
        "depot_store(crate=&{flags=DEPOT_FRAGILE|DEPOT_HEAVY, " + CRATE + ")",
        "depot_fit(part=&{tag=DEPOT_TAG_LID, more=&{tag=DEPOT_TAG_STRAP, more=NULL,"
        ' material="hemp"}, size=9})',
        "depot_control(command=DEPOT_RESET)",
        'depot_control(command=DEPOT_SET_NAME, value="north")',
        "depot_control(command=DEPOT_SET_RANGE, low=-1099511627776, high=2.5)",
        "depot_control(command=DEPOT_GET_SIZE, unit=1, size=&42)",
        "depot_control(command=DEPOT_OTHER, ...)",
        "depot_open(flags=DEPOT_HEAVY)",
        "depot_open(flags=DEPOT_HEAVY|DEPOT_CREATE, mode=0644)",
        'depot_join(first="a", values=["b", "c", "d", "e", "f", "g", "h"])',
        "depot_arrange(properties=[DEPOT_KEY_SLOTS=[0, 4], DEPOT_KEY_COLOUR=DEPOT_BLUE, 0x63=5,"
        ' DEPOT_KEY_LABEL="top"])',
        "depot_query(key=DEPOT_KEY_SLOTS, size=16, value=[1, 2, 3], used=NULL)",
        "depot_query(key=DEPOT_KEY_SLOTS, size=16, value=[1, 2, 3], used=&6)",
        "depot_query(key=DEPOT_KEY_SLOTS, size=2, value=&?, used=NULL) = -1",
        "depot_query(key=DEPOT_KEY_COLOUR, size=4, value=&DEPOT_BLUE, used=&1)",
        r'depot_label(names=["x", "y"], data="\x01\x02", size=2)',
        *FORMATTED,
        "depot_weigh(weight=1e+4000, reading={value=0.1, flags=DEPOT_HEAVY}, half=&5e+3999) = 0.1",
    ]


def test_what_the_header_alone_says(depot):
    lines = [line.removesuffix(" = 0") for line in depot("good", mapping=None).lines]
    assert lines[0] == "depot_store(crate=&{flags=3, " + CRATE + ")"
    assert lines[-4:-1] == FORMATTED


def test_json(depot):
    calls = [json.loads(line) for line in depot("good", flags=["--format=json"]).lines]
    last = {call["function"]: call["arguments"] for call in calls}
    assert last["depot_store"]["crate"]["items"][1] == {"weight": 2, "colour": "DEPOT_BLUE"}
    assert last["depot_arrange"]["properties"][0] == {"DEPOT_KEY_SLOTS": [0, 4]}
    assert last["depot_open"]["mode"] == 0o644
    assert last["depot_weigh"]["weight"] == "1e+4000"


@pytest.mark.parametrize("built_with", [[], ["-fsanitize=address"]], ids=["plain", "ASan"])
def test_bad_pointers_and_endless_lists_do_no_harm(depot, built_with):
    result = depot("bad", built_with=built_with, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert (result.stdout, result.stderr) == ("unharmed\n", "")
    pair, item = "DEPOT_KEY_COLOUR=DEPOT_BLUE, ", "{weight=1, colour=DEPOT_RED}"
    assert result.lines[0] == f"depot_arrange(properties=[{pair}DEPOT_KEY_COLOUR=?, ...]) = 0"
    assert result.lines[1] == f"depot_arrange(properties=[{pair * 256}...]) = 0"
    assert result.lines[2].count("weight") <= 4 and result.lines[2].endswith("...]) = 0")
    assert result.lines[3] == f"depot_load(items=[{item}, ...]) = 0"
    assert result.lines[4].count("DEPOT_TAG_LID") == 8 and "more=..." in result.lines[4]
    assert len(result.lines) == 6 + 17 * 15


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_noise_does_no_harm_and_gives_valid_json(depot, seed):
    result = depot("random", seed, flags=["--format=json"])
    assert result.stdout == "unharmed\n"
    assert len([json.loads(line) for line in result.text.split("\n")[:-1]]) == 40 * 15


def test_callers(depot, programs):
    source = (programs / "depot_user.c").read_text().splitlines()
    line = 1 + source.index("    depot_control(DEPOT_RESET);")
    text = depot("good", flags=["--callers"], built_with=["-O1"]).text
    assert re.search(rf"DEPOT_RESET\) = 0 from good \(\S*depot_user.c:{line}\)\n", text)
    events = json.loads(depot("good", flags=["--callers", "--format=timeline"]).text)["traceEvents"]
    assert [event["args"]["caller"]["function"] for event in events[-2:]] == ["log_list", "good"]
    call = json.loads(depot("good", flags=["--callers", "--format=json"]).lines[2])
    assert call["caller"]["line"] == line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "functions: {depot_fit: {part: as nothing *}}",
            "1:31: the header has no type 'nothing *'",
        ),
        ("functions: {depot_fit: {part: struct}}", "does not point to a struct"),
        ("functions: {depot_fit: {...: number}}", "has no parameter '...'"),
        ("functions: {depot_arrange: {properties: list}}", "a list needs a length"),
        ("functions: {depot_arrange: {properties: until END}}", "no constant 'END'"),
        ("functions: {depot_store: {crate: chain}}", "a member that points to the next"),
        ("structs: {depot_crate: {flag: hex}}", "1:25: it has no member 'flag'"),
        ("structs: {depot_crate: {label: bytes(size)}}", "1:32: label: depot_crate has no member"),
        ("choices: {c: {1: hex}}\nfunctions: {depot_open: {...: c}}", "what selects from it"),
        ("choices: {c: {1: c(flags)}}\nfunctions: {depot_open: {...: c(flags)}}", "8 deep"),
    ],
)
def test_mistakes_in_a_mapping(depot, tmp_path, text, message):
    (tmp_path / "m.yml").write_text(text)
    assert message in depot("good", mapping="m.yml", status=2).stderr


def test_a_set_may_be_called_like_a_newer_word(depot, tmp_path):
    (tmp_path / "m.yml").write_text(
        "flags: {list: DEPOT_HEAVY}\nfunctions: {depot_open: {1: list}}"
    )
    assert "depot_open(flags=DEPOT_HEAVY, ...) = 0" in depot("good", mapping="m.yml").lines
