"""Pairs of releases for bench/cycles.py, of programs that had no part in setting the prices."""

from pathlib import Path

import releases

# As releases.VERSIONS.
VERSIONS = [
    ("jpeg2000-encode", "openjpeg", "2.1.2", "2.5.3", "opj_compress -i {0}/strip.ppm -o out.j2k"),
    ("tiff-lzw", "libtiff", "4.0.9", "4.7.0", "ppm2tiff -c lzw {0}/band.ppm out.tif"),
    ("mp3-encode", "lame", "3.100", "4.0", "lame --quiet -r {0}/text2 -"),
    ("postscript", "ghostscript", "9.22", "10.04.0", "gs -q -dNODISPLAY -dBATCH {0}/sum.ps"),
    ("xslt-sort", "libxslt", "1.1.32", "1.1.43", "xsltproc {0}/sort.xsl {0}/items.xml"),
    ("xml-check", "expat", "2.2.5", "2.7.1", "xmlwf" + " {0}/items.xml" * 12),
    ("cmake-script", "cmake", "3.14.5", "3.30.5", "cmake -P {0}/loop.cmake"),
    ("glpk-simplex", "glpk", "4.61", "5.0", "glpsol --math {0}/assign.mod"),
    ("xxhash", "xxhash", "0.7.2", "0.8.3", "xxhsum" + " {0}/text32" * 12),
    ("pandoc-html", "pandoc", "2.0.5", "2.19.2", "pandoc -f markdown {0}/notes.md"),
]

SCRIPTS = {
    "sum.ps": "/s 0 def 1 1 1000000 { s 31 mul add 1000003 mod /s exch def } for s =",
    "sort.xsl": """<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
<output method="text"/>
<template match="/">
  <for-each select="//item[@size > 100]"><sort select="."/><value-of select="@size"/></for-each>
</template>
</stylesheet>""",
    "items.xml": "<items>{}</items>".format(
        "".join(f'<item size="{i % 997}">name {i * 7919 % 10007}</item>\n' for i in range(30000))
    ),
    "loop.cmake": """
foreach(i RANGE 15000)
  math(EXPR n "${i} * 7 % 13")
  string(REPLACE "1" "one" word "${i}-${n}")
endforeach()""",
    "assign.mod": """
set N := 1..90;
var x{N, N} >= 0;
minimize cost: sum{i in N, j in N} ((i * i * 31 + j * i * 17 + j) mod 101) * x[i, j];
s.t. rows{i in N}: sum{j in N} x[i, j] = 1;
s.t. columns{j in N}: sum{i in N} x[i, j] = 1;
end;""",
    "notes.md": "".join(
        f"# Part {i}\n\nSome *words* and `code`, [here](a{i}).\n\n" for i in range(500)
    ),
}


def pairs(directory: Path) -> dict[str, tuple[str, str]]:
    """As releases.pairs()."""
    inputs = releases.make_inputs(directory)
    pixels = (inputs / "image.ppm").read_bytes().split(b"\n", 3)[3]
    for name, rows in ("strip.ppm", 64), ("band.ppm", 1024):
        (inputs / name).write_bytes(b"P6\n4096 %d\n255\n" % rows + pixels[: rows * 4096 * 3])
    return releases.versions(directory, VERSIONS, SCRIPTS)
