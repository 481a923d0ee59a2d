"""Write a file's bytes as a C array: embed.py INPUT OUTPUT.c"""

import sys
from pathlib import Path

data = Path(sys.argv[1]).read_bytes()
output = Path(sys.argv[2])
name = output.stem.upper()
rows = (",".join(map(str, data[at : at + 32])) + "," for at in range(0, len(data), 32))
output.write_text(
    "#include <stddef.h>\n"
    f"const size_t {name}_SIZE = {len(data)};\n"
    f"const char {name}[] = {{\n" + "\n".join(rows) + "\n0};\n"
)
