"""Real libraries, and headers that need more than their name."""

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
    assert result.lines[1] == "deflate(strm=z_stream#1, flush=Z_FINISH) = Z_STREAM_END"
    assert "destLen=&35" in result.lines[3] and result.lines[4].endswith("= Z_DATA_ERROR")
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
