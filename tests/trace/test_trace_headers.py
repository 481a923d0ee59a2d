"""Real libraries, and headers that need more than their name."""

import json
import os
import re

import pytest


def test_opencl(trace, compiled, programs):
    program = compiled(programs / "opencl_user.c", "-lOpenCL")
    first, second = (trace(program, header="CL/cl.h") for _ in range(2))
    assert first.stdout == "42\n"
    assert first.text == second.text
    assert (
        "clCreateBuffer(context=context#1, flags=CL_MEM_READ_WRITE|CL_MEM_ALLOC_HOST_PTR,"
        " size=4096, host_ptr=NULL, errcode_ret=&CL_SUCCESS) = mem#1"
    ) in first.lines
    assert "clReleaseMemObject(memobj=NULL) = CL_INVALID_MEM_OBJECT" in first.lines
    assert "global_work_size=[1024]" in first.text and "event_wait_list=[event#1]" in first.text
    for value in (
        "platforms=[platform#1], ",
        "properties=[CL_CONTEXT_PLATFORM=platform#1]",
        "properties=[CL_QUEUE_PROPERTIES=CL_QUEUE_PROFILING_ENABLE]",
        "param_value=&?, param_value_size_ret=NULL) = CL_INVALID_VALUE",
        'strings=["kernel void twice(',
        "arg_value=&mem#1)",
        "arg_value=&2 or 1073741824)",
        "ptr=<4096 bytes>",
        "param_value=&<timed>",
        "host_ptr=<32 pixels>",
        "ptr=<6 pixels>",
        "ptr=<48 bytes>",
        "user_data=user_data#1",
        "image_desc=&{image_type=CL_MEM_OBJECT_IMAGE2D, image_width=8, image_height=4,",
        "param_value=&{image_channel_order=CL_RGBA, image_channel_data_type=CL_FLOAT}",
    ):
        assert value in first.text
    assert re.search(r"ITEM_SIZES, param_value_size=64, param_value=\[\d+, \d+, \d+\],", first.text)
    assert "..." not in first.text and "=buffer" not in first.text


def test_libcurl(trace, compiled, programs, tmp_path):
    program = compiled(programs / "curl_user.c", "-lcurl")
    (tmp_path / "page").write_text("hello\n")
    words = [program, f"file://{tmp_path}/page"]
    first, second = (trace(*words, header="curl/curl.h") for _ in range(2))
    assert (first.stdout, first.stderr, first.text) == ("hello\n", "", second.text)
    for value in (
        f'option=CURLOPT_URL, value="file://{tmp_path}/page")',
        "option=CURLOPT_VERBOSE, value=0)",
        "value=CURLAUTH_BASIC|CURLAUTH_DIGEST)",
        "value=CURL_SSLVERSION_TLSv1_2|CURL_SSLVERSION_MAX_TLSv1_3)",
        'value=["Authorization: <secret>", "Accept: */*"])',
        "option=CURLOPT_PASSWORD, value=<secret>)",
        'value="https://<secret>@host.invalid/?page=2&api_key=<secret>")',
        r'value="{\"user\": \"ann\", \"password\": \"<secret>\"}")',
        "value=&{data=<secret>, len=11, flags=CURL_BLOB_COPY})",
        'values=[CURLFORM_COPYNAME="token", CURLFORM_COPYCONTENTS=<secret>])',
        "info=CURLINFO_SIZE_DOWNLOAD_T, value=&6)",
        "= &{msg=CURLMSG_DONE, easy_handle=CURL#1, data=CURLE_OK}",
    ):
        assert value in first.text
    assert "..." not in first.text and "=buffer" not in first.text and "hush" not in first.text
    assert "hush" not in trace(*words, header="curl/curl.h", flags=["--format=json"]).text
    alone = trace(*words, header="curl/curl.h", flags=["--filter=*escape"]).lines
    assert alone == ["curl_easy_escape(handle=CURL#1, string=<secret>, length=0) = <secret>"]
    shown = trace(*words, header="curl/curl.h", flags=["--show-secrets"]).text
    assert 'value="hush a/b")' in shown and "<secret>" not in shown


def test_sqlite(trace, compiled, programs):
    program = compiled(programs / "sqlite_user.c", "-lsqlite3")
    first, second = (trace(program, header="sqlite3.h") for _ in range(2))
    assert first.text == second.text
    for value in (
        "(op=SQLITE_CONFIG_SINGLETHREAD) =",
        "(op=SQLITE_CONFIG_MMAP_SIZE, usual=0, largest=8589934592)",
        "op=SQLITE_DBCONFIG_ENABLE_FKEY, value=1, result=&1)",
        'op=SQLITE_FCNTL_VFSNAME, arg4=&"unix")',
        "arg2=\"it's\", arg3=NULL, arg4=-5, arg5=\"x\") = \"select 'it''s', NULL, -5, ?1 as x,",
        r'column=4) = "\x00\xff"',
        'value="é€", length=-1',
        'sqlite3_column_text16(stmt=sqlite3_stmt#1, column=3) = "é€"',
    ):
        assert value in first.text
    assert "..." not in first.text and "buffer" not in first.text


def test_the_sqlite_shell(trace):
    result = trace("sqlite3", "-init", "/dev/null", ":memory:", "select 6 * 7", header="sqlite3.h")
    assert result.stdout == "42\n"
    assert "flags=SQLITE_OPEN_READWRITE|SQLITE_OPEN_CREATE" in result.text
    assert [line for line in result.lines if line.startswith("sqlite3_step")] == [
        "sqlite3_step(stmt=sqlite3_stmt#1) = SQLITE_ROW",
        "sqlite3_step(stmt=sqlite3_stmt#1) = SQLITE_DONE",
    ]
    assert 'sqlite3_column_text(stmt=sqlite3_stmt#1, column=0) = "42"' in result.lines


def test_zlib(trace, compiled, programs):
    program = compiled(programs / "zlib_user.c", "-D_FILE_OFFSET_BITS=64", "-lz")
    result = trace(program, header="zlib.h")
    assert (result.stdout, result.stderr) == ("line 1\n", "")
    assert "level=Z_BEST_COMPRESSION" in result.lines[0]
    assert result.lines[1:3] == [
        'deflate(strm=z_stream#1{next_in="to and fro, to and fro, to and fro\\x00", avail_in=35,'
        " total_in=0, next_out=<100 bytes>, avail_out=100, total_out=0, msg=NULL,"
        " zalloc=function#1, zfree=function#2, opaque=NULL}, flush=Z_FINISH) = Z_STREAM_END",
        "deflateEnd(strm=z_stream#1) = Z_OK",
    ]
    as_json = trace(program, header="zlib.h", flags=["--format=json"]).lines[1]
    stream = json.loads(as_json)["arguments"]["strm"]
    assert (stream["handle"], stream["members"]["avail_in"]) == ("z_stream#1", 35)
    assert "destLen=&35" in result.lines[3] and result.lines[4].endswith("= Z_DATA_ERROR")
    assert 'dest="to and fro, to and fro, to and fro\\x00"' in result.lines[3]
    assert 'arg3="line", arg4=1) = 7' in result.text and "=buffer" not in result.text
    assert 'gzopen64(path="line.gz", mode="r") = gzFile#2' in result.lines
    assert r'gzgets(file=gzFile#2, buf="line 1\n", len=100) = "line 1\n"' in result.lines


@pytest.mark.parametrize(
    ("header", "prefix", "least"),
    [("expat.h", "XML_", 60), ("png.h", "png_", 240), ("elfutils/libdw.h", "dwarf_", 120)],
)
def test_every_function_is_wrapped_and_no_other_librarys(tare, header, prefix, least):
    result = tare("trace", "--header", header, "--list")
    lines = result.stdout.splitlines()
    assert len(lines) >= least and all(line.startswith(prefix) for line in lines)
    assert "not wrapped" not in result.stdout


def test_the_c_library_itself(trace, customer):
    others = [word for name in ("string.h", "stdio.h", "unistd.h") for word in ("--header", name)]
    result = trace(customer, "children", header="stdlib.h", flags=others)
    assert result.stdout == "2\n"
    assert sum(line.startswith("fork()") for line in result.lines) == 2
    assert "malloc(size=8) = ptr#" in result.text


def listed(tare, *flags, **options):
    result = tare("trace", *flags, "--list", **options)
    return [line.split("(")[0] for line in result.stdout.splitlines()] or result.stderr


def test_an_umbrella_header_brings_its_siblings_only(tare, tmp_path):
    (tmp_path / "kit").mkdir()
    (tmp_path / "kit/all.h").write_text("#include <zlib.h>\n#include <kit/part.h>\nint a(FILE *f);")
    (tmp_path / "kit/part.h").write_text("int b(void);\n")
    assert listed(tare, "--header", "kit/all.h") == ["a", "b"]

    (tmp_path / "kit/part.h").write_text("int c(void);\n")
    assert listed(tare, "--header", "kit/all.h") == ["a", "c"]


def test_a_header_that_only_includes_the_librarys(tare, tmp_path):
    (tmp_path / "device.h").write_text("#include <CL/cl.h>\n")
    listing = tare("trace", "--header", "device.h", "--filter", "clCreateBuffer", "--list").stdout
    assert "flags: flags like CL_MEM_READ_WRITE" in listing


def test_flags_for_the_compiler(tare, tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "far/width.h").write_text("#if WIDTH != 8\n#error set WIDTH\n#endif\n")
    (tmp_path / "needy.h").write_text("#include <width.h>\nint narrow(void);\n")
    header = ["--header", "needy.h"]
    assert "with -I" in listed(tare, *header, status=2)
    assert "set WIDTH" in listed(tare, *header, "-I", "far", status=2)
    assert listed(tare, *header, "-Ifar", "-DWIDTH=8") == ["narrow"]
    assert listed(tare, *header, "--cflags", "-I far -DWIDTH=8") == ["narrow"]


def test_headers_that_cannot_be_used(tare, tmp_path):
    (tmp_path / "broken.h").write_text("int fine(void);\nint broken(nothing x);\n")
    (tmp_path / "empty.h").write_text("#include <stdio.h>\ntypedef int only;\n")
    message = listed(tare, "--header", "broken.h", status=2)
    assert "does not compile as C" in message and "broken.h:2:" in message
    assert "declares no function" in listed(tare, "--header", "empty.h", status=2)
    assert "cannot find the header absent.h" in listed(tare, "--header", "absent.h", status=2)


@pytest.fixture
def own_library(compiled, tmp_path):
    """Builds a library and a program from their sources, which both see api.h."""

    def build(header, library, main):
        (tmp_path / "api.h").write_bytes(header)
        (tmp_path / "library.c").write_text(f'#include "api.h"\n{library}')
        (tmp_path / "main.c").write_text(f'#include "api.h"\nint main(void) {{ {main} }}')
        return compiled(tmp_path / "main.c", compiled(tmp_path / "library.c", "-shared", "-fPIC"))

    return build


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_header_with_accents_saved_on_windows(trace, own_library, compiler):
    text = "\ufeffenum goût { SALÉ, SUCRÉ };\r\n\r\nint café(enum goût goût, const char * /* @ */);"
    program = own_library(
        text.encode().replace(b"@", "légende".encode("latin-1")),
        "int café(enum goût a, const char *b) { return 7; }",
        'café(SUCRÉ, "\\xc2\\x85");',
    )
    result = trace(program, header="api.h", flags=["--format", "json"], env={"CC": compiler})
    call = json.loads(result.text)
    assert (call["function"], call["result"]) == ("café", 7)
    assert call["arguments"] == {"goût": "SUCRÉ", "arg2": "\x85"}


def test_an_output_as_long_as_the_result_and_a_large_set(trace, own_library, tmp_path):
    names = "".join(f"#define N_{i} {i - 50}\n#define N_BAD_{i} absent_{i}\n" for i in range(100))
    program = own_library(
        f"{names}int fill(void **items, int kind);".encode(),
        "int fill(void **items, int kind) { return 3; }",
        "void *items[] = {items, items + 1, 0}; fill(items, -7); fill(items, 50);",
    )
    mapping = "enums: {n: N_*}\nfunctions: {fill: {items: out(return), kind: n}}"
    (tmp_path / "api.yml").write_text(mapping)
    assert trace(
        program, header="api.h", flags=["--mapping=api.yml"], env={"CC": "clang"}
    ).lines == [
        "fill(items=[ptr#1, ptr#2, NULL], kind=N_43) = 3",
        "fill(items=[ptr#1, ptr#2, NULL], kind=50) = 3",
    ]


def test_a_huge_header_or_mapping(tare, tmp_path):
    (tmp_path / "huge").touch()
    os.truncate(tmp_path / "huge", 4 << 30)
    for flags in (["--header=./huge"], ["--header=zlib.h", "--mapping=huge"]):
        assert "larger than the limit" in listed(tare, *flags, status=2, capped=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("int " + "(" * 257 + "f" + ")" * 257 + "(void);", "the limit of 256 deep"),
        ("int f(void);" + ";" * 4_000_000, "the limit of 4 million tokens"),
        ("".join(f"void f{i}();" for i in range(65536)), "the limit of 65535 functions"),
    ],
    ids=["nesting", "tokens", "functions"],
)
def test_a_header_past_a_limit(tare, tmp_path, text, message):
    (tmp_path / "api.h").write_text(text)
    assert message in listed(tare, "--header=api.h", status=2, capped=True, env={"CC": "gcc"})


def test_too_many_globs(tare, tmp_path):
    macros = "".join(f"#define N{i} 1\n" for i in range(10000))
    (tmp_path / "api.h").write_text(f"{macros}int f(void);")
    (tmp_path / "api.yml").write_text(f"enums: {{e: [{'x*, ' * 3000}]}}")
    message = listed(tare, "--header=api.h", "--mapping=api.yml", status=2, capped=True)
    assert "the limit of 30 million comparisons" in message


def test_a_string_cannot_turn_the_line_around(trace, own_library):
    program = own_library(
        b"int say(const char *text);",
        "int say(const char *text) { return 7; }",
        'say("a\\xe2\\x80\\xaez");',
    )
    text = trace(program, header="api.h").text
    assert text.isascii() and text.startswith('say(text="a\\') and 'z") = 7' in text


def test_only_public_inline_functions_are_warned_of(tare, tmp_path):
    names = ["_kit_check", "kit_grow_internal", "kit__step", "round_up", "kit_size"]
    inline = "".join(f"static inline int {name}(void) {{ return 1; }}\n" for name in names)
    (tmp_path / "bits.h").write_text("static inline int kit_swap(void) { return 1; }\n")
    (tmp_path / "kit.h").write_text(f'#include "bits.h"\nint kit_open(void);\n{inline}')
    names.append("kit_swap")
    warning = tare("trace", "--header=kit.h", "--list").stderr
    assert [name for name in names if name in warning] == ["kit_size"]
    assert "round_up" in tare("trace", "--header=kit.h", "--filter=round_up", "--list").stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("api.h", 'namespace kit { int f(); }\nextern "C" int g(int);'),
        ("api.h", "#include <vector>\nint f(std::vector<int> v);"),
        ("api.h", 'extern "C" {\nint g(int);\n}'),
        ("api.h", "int f(int &count);"),
        ("api.h", "#ifdef __cplusplus\nint f(int &count);\n#endif"),
        ("api.hpp", "int f(int count);"),
    ],
)
def test_a_cpp_header_is_refused_with_the_cure(tare, tmp_path, name, text):
    (tmp_path / name).write_text(text + "\n")
    message = listed(tare, "--header", name, status=2)
    assert "C++" in message and 'extern "C" part' in message


def test_any_number_of_secrets_is_masked_in_other_calls(trace, own_library):
    program = own_library(
        b"#include <stdio.h>\nvoid say(const char *text); void enter(const char *password);",
        "void say(const char *text) {} void enter(const char *password) {}",
        'for (int i = 0; i < 5000; i++) { char s[30]; sprintf(s, "is hush%d", i);'
        " say(s); enter(s + 3); }",
    )
    lines = trace(program, header="api.h", flags=["--filter=say"]).lines
    assert lines == ['say(text="is <secret>")'] * 5000
