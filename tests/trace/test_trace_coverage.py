"""Every option, property and query name in the installed headers has a type.

Each name is passed to a library that only returns success, so that nothing depends on a device.
"""

import re
import subprocess
from pathlib import Path

import pytest


def header_text(*names):
    source = "".join(f"#include <{name}>\n" for name in names)
    rule = subprocess.run(["cc", "-M", "-xc", "-"], input=source, capture_output=True, text=True)
    paths = [path for path in rule.stdout.split() if path.endswith(tuple(names))]
    return "".join(Path(path).read_text() for path in dict.fromkeys(paths))


@pytest.fixture
def shown(trace, compiled, tmp_path):
    """Makes each call for each `name`, and gives the lines. `memory` is 4096 zeros."""

    def run(header, calls, names=("0",)):
        functions = sorted({function for function, _ in calls})
        (tmp_path / "idle.c").write_text("".join(f"long {f}() {{return 0;}}\n" for f in functions))
        body = "".join(f"({function})({arguments});\n" for function, arguments in calls)
        (tmp_path / "main.c").write_text(
            f"#include <{header}>\nvoid *memory[512];\nlong names[] = {{{', '.join(names)}}};\n"
            f"int main(void) {{ for (int i = 0; i < {len(names)}; i++) {{\n"
            f"long name = names[i];\n{body}}} }}\n"
        )
        library = compiled(tmp_path / "idle.c", "-shared", "-fPIC")
        lines = trace(compiled(tmp_path / "main.c", "-w", library), header=header).lines
        assert len(lines) == len(calls) * len(names)
        return lines

    return run


# What a class of option is given, and how that may then be shown.
NUMBER = ("1L << 40", r"1099511627776|0x10000000000|020000000000000")
CURL_OPTIONS = {
    "LONG": NUMBER,
    "VALUES": NUMBER,
    "OFF_T": NUMBER,
    "STRINGPOINT": ('"text"', r'"text"|<secret>'),
    "SLISTPOINT": ('&(struct curl_slist){"line"}', r'\["line"\]'),
    "BLOB": ('&(struct curl_blob){"ab", 2}', r'&\{data=("ab"|<secret>), len=2, .*'),
    "FUNCTIONPOINT": ("memory", r"function#1"),
    "CBPOINT": ("memory", r"ptr#1"),
    "OBJECTPOINT": ("memory", r'\w+#1|""|\[\]|<256 bytes>'),
}
CURL_INFOS = {
    "STRING": ('&(char *){"word"}', r'&"word"|&ptr#\d'),
    "LONG": ("&(long){-(1L << 40)}", r"&(-1099511627776|0xffffff0000000000|CURL\w+.*)"),
    "OFF_T": ("&(long){1L << 40}", r"&(1099511627776|<timed>)"),
    "DOUBLE": ("&(double){2.5}", r"&(2.5|<timed>)"),
    "SLIST": ('&(void *){&(struct curl_slist){"some"}}', r'&\[("some"|<secret>)\]'),
    "PTR": ("&(void *){memory}", r"&&\{.*"),
    "SOCKET": ("&(int){3}", r"&3"),
}


def test_libcurl(shown):
    text = header_text("curl/curl.h", "curl/multi.h")
    cases = [
        ("curl_multi_setopt" if "MOPT" in name else "curl_easy_setopt", name, *CURL_OPTIONS[kind])
        for name, kind in re.findall(r"\(\s*(CURLM?OPT_\w+),\s*CURLOPTTYPE_(\w+),", text)
    ]
    infos = re.findall(r"(CURLINFO_\w+)(?:\s+CURL_DEP.*)?\s*= CURLINFO_([A-Z_]+)\s*\+", text)
    cases += [("curl_easy_getinfo", name, *CURL_INFOS[kind]) for name, kind in infos]
    shares = re.findall(r"^  (CURLSHOPT_(?!NONE|LAST)\w+)", text, re.M)
    cases += [("curl_share_setopt", name, "2", r"\w+") for name in shares]
    assert len(cases) > 380
    forms = re.findall(r"^  (CURLFORM_(?!NOTHING|OBSOLETE|END|LAST)\w+)", text, re.M)
    calls = [(function, f"0, {name}, {value}") for function, name, value, _ in cases]
    calls += [("curl_formadd", f"0, 0, {name}, 0L, CURLFORM_END") for name in forms]
    lines = shown("curl/curl.h", calls)
    assert not [
        line
        for line, (_, name, _, form) in zip(lines, cases, strict=False)
        if not re.search(rf"={name}, value=({form})\) = ", line)
    ]
    assert len(forms) > 15 and not [line for line in lines if "..." in line]


def test_sqlite(shown):
    text = header_text("sqlite3.h")
    calls = [
        (function, arguments.format(name))
        for prefix, function, arguments in [
            ("CONFIG", "sqlite3_config", "{}, memory, memory, memory"),
            ("DBCONFIG", "sqlite3_db_config", "0, {}, memory, memory, memory"),
            ("VTAB", "sqlite3_vtab_config", "0, {}, 1"),
            ("FCNTL", "sqlite3_file_control", "0, 0, {}, memory"),
            ("SCANSTAT", "sqlite3_stmt_scanstatus", "0, 0, {}, memory"),
        ]
        for name in re.findall(rf"^#define (SQLITE_{prefix}_\w+) +\d", text, re.M)
    ]
    lines = shown("sqlite3.h", calls)
    assert len(lines) > 90 and not [line for line in lines if "..." in line or "=&?" in line]
    takes_nothing = "_OMITTED|PHASETWO|WAL_BLOCK|ZIPVFS|RBU|PDB|ATOMIC_WRITE|CKPT_|RESET_CACHE"
    opaque = [line for line in lines if re.search(r"(arg4|pOut)=ptr#", line)]
    assert not [line for line in opaque if not re.search(takes_nothing, line)]


OPENCL_LISTS = {
    "clCreateContext": "{}, 0, 0, 0, 0, 0",
    "clCreateCommandQueueWithProperties": "0, 0, {}, 0",
    "clCreateSamplerWithProperties": "0, {}, 0",
    "clCreateSubDevices": "0, {}, 0, 0, 0",
    "clCreateBufferWithProperties": "0, {}, 0, 0, 0, 0",
    "clCreateSemaphoreWithPropertiesKHR": "0, {}, 0",
    "clCreateCommandBufferKHR": "0, 0, {}, 0",
    "clImportMemoryARM": "0, 0, {}, 0, 0, 0",
    "clCommandNDRangeKernelKHR": "0, 0, {}, 0, 0, 0, 0, 0, 0, 0, 0, 0",
}
# These have numbers among those of the names, but are answers.
OPENCL_VALUES = (
    r"CL_(COMMAND_(?!BUFFER_)|MEM_OBJECT_|MEM_TYPE_|ADDRESS_|FILTER_|GL_OBJECT_|KHRONOS_|"
    r"KERNEL_ARG_(ADDRESS|ACCESS)_(?!QUALIFIER)|BUFFER_CREATE_|PROGRAM_BINARY_TYPE_|DEVICE_TYPE_|"
    r"MEM_\w*HOST_\w+_QCOM|IMPORT_TYPE_(HOST|DMA|ANDROID)|[A-Z_]*(NORM|SIGNED|FLOAT|DEPTH$|STENCIL)|"
    r"(s?[RGBAx]+|INTENSITY|LUMINANCE|[NY]V\d\d_\w+|[YUV]{4}_INTEL|AVC_\w+|ME_\w+)$)"
)


def test_opencl(shown):
    text = header_text("CL/cl.h", "CL/cl_gl.h", "CL/cl_ext.h")
    defined = re.findall(r"^#define (CL_\w+) +(0x[0-9A-Fa-f]+)\b", text, re.M)
    names = [n for n, v in defined if int(v, 16) >= 0x900 and not re.match(OPENCL_VALUES, n)]
    names += ["CL_IMAGE_DEPTH"]
    queries = dict(re.findall(r"^(cl[GS]et\w*Info\w*)\(([^;]*param_name[^;]*);", text, re.M))
    queries = {**queries, **OPENCL_LISTS}
    assert len(names) > 380 and len(queries) > 35

    def arguments(declared):
        if "{}" in declared:
            return declared.format("(void *)(cl_ulong[]){name, 0x4004000000000000, -1, 0, 0}")
        given = {"param_name": "name", "param_value_size": "56", "param_value": "memory"}
        given["param_value_size_ret"] = "&(size_t){56}"
        return ", ".join(given.get(n, "0") for n in re.findall(r"(\w+)\s*[,)]", declared))

    calls = [(function, arguments(declared)) for function, declared in queries.items()]
    lines = shown("CL/opencl.h", calls, names)
    untyped = ('"' + r"\x00" * 56 + '"', " or ")
    typed = {
        (name, line.split("(")[0])
        for number, name in enumerate(names)
        for line in lines[number * len(calls) :][: len(calls)]
        if not any(sign in line for sign in untyped)
    }
    assert not set(names) - {name for name, _ in typed}

    # Where the header says which query a name belongs to, that one knows it.
    groups = re.findall(r"^/\* (cl_\w+_info\w*) \*/\n(.*?)(?=\n\n|\n/\* cl)", text, re.M | re.S)
    assert not [
        (name, kind)
        for kind, group in groups
        for name in re.findall(r"^#define (CL_\w+) +0x", group, re.M)
        if name in names
        and (takers := [f for f, declared in queries.items() if f"{kind} " in declared])
        and not any((name, function) in typed for function in takers)
    ]
