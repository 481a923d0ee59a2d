"""Random cases over the whole of FileCheck's language, valid and not.

Each generator takes a random.Random. Patterns are mostly derived from the input, so that many
cases pass and the others fail late, where the subtle rules are.
"""

import re

from check_oracle import Case

WORDS = ["a", "b", "ab", "Ab", "foo", "r1", "r2", "7", "8", "10", "-3", "0x1f", "1F", "007", "(x)"]
ODD_WORDS = ["\0", "\xe9", "\xff", "\r", "[[", "{{", "a|b", "\\", "$", "*", "\t", "  ", "\v"]
SWITCHES = [
    "--strict-whitespace",
    "--match-full-lines",
    "--ignore-case",
    "--enable-var-scope",
    "--allow-deprecated-dag-overlap",
    "--allow-empty",
    "--allow-unused-prefixes",
    "-v",
    "-vv",
    "--color",
    "--dump-input=always",
    "--dump-input=never",
    "--dump-input-filter=annotation-full",
]
FORMATS = [
    "",
    "",
    "",
    "%u,",
    "%d,",
    "%x,",
    "%X,",
    "%#x,",
    "%.3u,",
    "%.2x,",
    "%#.4X,",
    "%.2,",
    "%.2d,",
]


def chance(rng, probability):
    return rng.random() < probability


def damage(rng, text, alphabet):
    """Inserts, deletes or replaces one character."""
    at = rng.randrange(len(text) + 1)
    return text[:at] + rng.choice(["", *alphabet]) + text[at + rng.randrange(2) :]


def escape(text):
    return re.sub(r"([\\^$.\[\]|()*+?{}])", r"\\\1", text)


def regex(rng, depth=2):
    def atom():
        if depth and chance(rng, 0.25):
            return f"({regex(rng, depth - 1)})"
        return rng.choice(
            [*"aaabbbc..", "[ab]", "[^a]", "[a-c]", "[[:space:]]", "[[:alpha:]]", " ", "\\.", "A"]
        )

    def piece():
        if chance(rng, 0.08):
            return rng.choice(["^", "$"])
        return atom() + rng.choice(["", "", "", "", "*", "+", "?", "{2}", "{0,2}", "{1,}"])

    branches = rng.choice([1, 1, 1, 2, 3])
    return "|".join("".join(piece() for _ in range(rng.randint(1, 2))) for _ in range(branches))


def regex_syntax(rng):
    tokens = [*"ab()|*+?{}[]^$.\\-,019:=", "[[:digit:]]", "[:alpha:]", "[.a.]", "[.space.]"]
    tokens += ["[=a=]", "[a-z]", "{1,2}", "{0}", "\\1", "(a)", "[^", "\xe9", "{256}"]
    source = "".join(rng.choices(tokens, k=rng.randint(1, 6)))
    text = "".join(rng.choices("ab-]{},1^\\ \n\xe9", k=12))
    return Case(f"CHECK: {{{{{source}}}}}\n", text, rng.choice([[], ["--ignore-case"]]))


def captures(rng):
    """Where a match lies and what it captures show in whether later directives pass."""
    line = "".join(rng.choices("aaabbbc. A\n", k=rng.randint(6, 18)))
    # Enough text before the line brings in the DFA.
    text = rng.choice(["", "", "z" * 1100, "z\n" * 600]) + line
    parts = [rng.choice(["[[X:%s]]", "{{(%s)}}"]) % regex(rng, 1) for _ in range(rng.randrange(2))]
    parts.insert(rng.randint(0, len(parts)), f"[[X:{regex(rng, rng.randrange(3))}]]")
    parts.insert(rng.randint(0, len(parts)), rng.choice(["", "", "", "a", "b", "{{[[:<:]]}}b"]))
    pieces = {line[start:end] for start in range(len(line)) for end in range(len(line) + 1)}
    offered = "".join(f"<{piece}>" for piece in sorted(pieces) if chance(rng, 0.7))
    follower = rng.choice(["", "", "", "", "CHECK-NOT: b\n", "CHECK-SAME: {{[ab]}}\n"])
    return Case(
        f"CHECK: {''.join(parts)}\n{follower}CHECK-LABEL: ===\nCHECK: <[[X]]>\n",
        f"{text}==={offered}\n",
        rng.choice([[], [], ["--ignore-case"]]),
    )


def back_references(rng):
    simple = ["a", "b", "[ab]+", "a*", ".", "a|b", "ab?", ".*", "[a-c]{2}", "ab|a"]
    parts = [f"[[X:{rng.choice(simple)}]]", rng.choice(["", " ", "{{.*}}", "[[Y:b*]]"]), "[[X]]"]
    parts += rng.choice([[], ["c"], ["{{$}}"], ["[[X]]"], ["{{a|c}}"]])
    follower = rng.choice(["", "CHECK: [[X]]\n", "CHECK-NOT: c\n"])
    text = "".join(rng.choices("aaabbbcA \n", k=rng.randint(6, 30)))
    return Case(f"CHECK: {''.join(parts)}\n{follower}", text, rng.choice([[], ["--ignore-case"]]))


def expression(rng, values, depth=2):
    """Its text, and its value if it has one."""
    if depth == 0 or chance(rng, 0.3):
        if chance(rng, 0.5):
            name = rng.choice(sorted(values))
            return name, values[name]
        value = rng.choice([0, 1, 2, 9, 255, 2**63 - 1, 2**63, 2**64, 10**30])
        sign = rng.choice([1, 1, 1, -1])
        spelt = rng.choice(["%d", "%d", "0x%x", "0X%X", "0%o"]) % value
        return "-" * (sign < 0) + spelt, sign * value
    left, first = expression(rng, values, depth - 1)
    right, second = expression(rng, values, depth - 1)
    quotient = abs(first) // abs(second or 1) * (1 if (first < 0) == (second < 0) else -1)
    return rng.choice(
        [
            (f"{left}+({right})", first + second),
            (f"{left} - ( {right} )", first - second),
            (f"add({left},{right})", first + second),
            (f"sub ({left}, {right})", first - second),
            (f"mul({left}, {right})", first * second),
            (f"div({left}, {right})", quotient),
            (f"min({left}, {right})", min(first, second)),
            (f"max({left}, {right})", max(first, second)),
        ]
    )


def spell(value, form):
    precision = int(re.sub(r"\D", "", form) or 0)
    digits = format(abs(value), next((letter for letter in "xX" if letter in form), "d"))
    return "-" * (value < 0) + "0x" * ("#" in form) + digits.zfill(precision)


def numbers(rng):
    form = rng.choice(FORMATS)
    values = {"N": rng.choice([0, 5, 26, 4095, 2**64 + 1, -4]), "D": rng.choice([1, 12, -2])}
    source, value = expression(rng, {**values, "@LINE": 2} if chance(rng, 0.2) else values)
    shown = rng.choice(["", rng.choice(FORMATS), "%d,"])
    block = shown + rng.choice(["", "", "R:", " R : == ", "==", "N:"]) + source
    definition = f"-D#{form if chance(rng, 0.8) else ''}D={values['D']}"
    if chance(rng, 0.25):
        block = damage(rng, block, "(),:%#.+-=@$ 0x*")
    if chance(rng, 0.1):
        definition = "-D" + damage(rng, definition[2:], "(),:%#=@ ")
    last = "CHECK: ([[#R+1]])\n" * ("R" in block)
    return Case(
        f"CHECK: <[[#{form}N:]]>\nCHECK-NEXT: <[[#{block}]]>\n{last}",
        f"<{spell(values['N'], form)}>\n<{spell(value, shown or form)}>\n"
        f"({spell(value + 1, shown or form)})\n",
        [definition, *rng.choice([[], [], ["--ignore-case"]])],
    )


def input_lines(rng):
    def word():
        return rng.choice(ODD_WORDS if chance(rng, 0.03) else WORDS)

    return [
        rng.choice(["", "", " ", "\t"]) + " ".join(word() for _ in range(rng.randint(1, 3)))
        if chance(rng, 0.92)
        else ""
        for _ in range(rng.randint(2, 8))
    ]


def pattern_for(rng, line):
    def part(word):
        name = rng.choice(["V", "W", "$G"])
        number = rng.choice(["N", "M", "$H"])
        if chance(rng, 0.7):
            return word
        if word.isdigit() and chance(rng, 0.7):
            return rng.choice(
                [f"[[#{number}:]]", f"[[#{number}]]", f"[[#{number}+1]]", "[[#]]", "[[@LINE+5]]"]
            )
        return rng.choice(
            [
                "{{.*}}",
                "{{[^ ]+}}",
                f"{{{{{escape(word)}|zz}}}}",
                f"[[{name}:[^ ]+]]",
                f"[[{name}]]",
            ]
        )

    words = line.split(" ")
    if chance(rng, 0.4):
        start = rng.randrange(len(words))
        words = words[start : start + rng.randint(1, 2)]
    pattern = " ".join(map(part, words)).strip() or "{{.}}"
    variants = ["{{^}}" + pattern, pattern + "{{$}}", pattern.replace("a", "A")]
    return rng.choice([pattern] * 12 + variants)


def directives_for(rng, lines):
    """Pairs of suffix and pattern."""
    directives = []
    for line in lines:
        if chance(rng, 0.2):
            directives.append(("-NOT", pattern_for(rng, rng.choice([*WORDS, "zz", "zz", "zz"]))))
        if not line:
            directives += [("-EMPTY", "")] * bool(directives)
        elif chance(rng, 0.85):
            suffixes = ["", "", "-DAG", "-DAG", "-DAG", "-LABEL", f"-COUNT-{rng.randint(1, 2)}"]
            suffix = rng.choice(suffixes + ["-NEXT"] * 3 * bool(directives))
            plain = suffix == "-LABEL" and chance(rng, 0.9)
            if " " in line.strip() and chance(rng, 0.15):
                first, rest = line.strip().split(" ", 1)
                directives += [(suffix, first), ("-SAME", pattern_for(rng, rest))]
            else:
                modifier = "{LITERAL}" * chance(rng, 0.05)
                directives.append((suffix + modifier, line if plain else pattern_for(rng, line)))
    for index in range(len(directives) - 1):
        if directives[index][0] == directives[index + 1][0] == "-DAG" and chance(rng, 0.6):
            directives[index : index + 2] = directives[index + 1], directives[index]
    return directives


def whole_files(rng):
    lines = input_lines(rng)
    prefixes = rng.choice([["CHECK"]] * 4 + [["A", "A-B"], ["CHECK", "X_1"]])
    checks = []
    for suffix, pattern in directives_for(rng, lines):
        lead = rng.choice(["", "", "; ", "// ", "x ", "COM: " * chance(rng, 0.2)])
        line = f"{lead}{rng.choice(prefixes)}{suffix}:{rng.choice(['', ' ', ' ', '  '])}{pattern}"
        checks.append(damage(rng, line, "[]{}:-_#@\\ \r\0") if chance(rng, 0.04) else line)

    flags = [switch for switch in SWITCHES if chance(rng, 0.12)]
    if prefixes != ["CHECK"]:
        flags += [f"--check-prefixes={','.join(prefixes)}", "--allow-unused-prefixes"]
    if chance(rng, 0.15):
        flags.append(f"--implicit-check-not={damage(rng, pattern_for(rng, 'foo 7'), '[{ ]')}")
    if chance(rng, 0.7):
        flags += rng.sample(
            ["-DV=a", "-DW=foo", "-D$G=b", "-D#N=7", "-D#M=7", "-D#$H=8", "-DV="], 5
        )
    ends = ["\n"] * 5 + ["\r\n"]
    return Case(
        rng.choice(ends).join(checks) + "\n" * chance(rng, 0.9),
        rng.choice(ends).join(lines) + "\n" * chance(rng, 0.9),
        flags,
    )


def scopes(rng):
    uses = ["[[V:.]]", "[[V]]", "[[$G:.]]", "[[$G]]", "[[#N:]]", "[[#N]]", "[[#$H:]]", "[[#$H]]"]
    checks = []
    for _ in range(rng.randint(2, 7)):
        suffix = rng.choice(["", "", "", "-DAG", "-LABEL", "-LABEL"])
        checks.append(f"CHECK{suffix}: {'L' if suffix == '-LABEL' else 'v' + rng.choice(uses)}\n")
    flags = rng.sample(["-DV=1", "-D$G=1", "-D#N=1", "-D#$H=1", "-v"], 4)
    return Case("".join(checks), ("v1 " * 7 + "\nL\n") * 8, [*flags, "--enable-var-scope"])


def recurring_dags(rng):
    """A few patterns in turn, whose long matches are discarded for claims that come and go."""
    text = "".join(rng.choices(["a", "a", "b", "c", "d", "\n"], k=rng.randint(20, 60)))
    choices = ["a", "b", "c", "d", "ab", "{{a.*d|a}}", "{{a[abc]*d|b}}", "{{[ab].*c|d}}", "{{b*}}"]
    choices += ["[[V:[ab]]]", "[[V]]", "[[V]][[V:.]]", "{{a..|c}}"]
    patterns = rng.choices(rng.sample(choices, 4), k=rng.randint(4, 14))
    checks = "".join(f"CHECK-DAG: {pattern}\n" for pattern in patterns)
    return Case(f"{checks}CHECK-NOT: {rng.choice('abcdz')}\n", text, ["-DV=a"])


def dag_groups(rng):
    """Many overlapping matches; with padding, enough text and patterns to bring in the index."""
    text = "".join(rng.choices(["a", "b", "ab", "c", " ", "\n", "abcabcab", "B"], k=40))
    checks = []
    for _ in range(rng.randint(2, 14)):
        start = rng.randrange(len(text))
        piece = text[start : start + rng.choice([1, 2, 3, 5, 9])].split("\n")[0].strip() or "a"
        pattern = rng.choice([piece] * 6 + ["{{^}}a", "{{b*}}", piece + "{{.?}}", "[[V:[bc]]]a"])
        suffix = rng.choice(["-DAG"] * 24 + ["", "-NOT"])
        checks += [f"CHECK{suffix}: {pattern}{'z' * (suffix == '-NOT')}\n"] * rng.choice(
            [1, 1, 1, 3]
        )
    padding = "-\n" * rng.choice([0, 20_000])
    flags = rng.choice([[], [], ["--ignore-case"], ["--allow-deprecated-dag-overlap"], ["-vv"]])
    if chance(rng, 0.3):
        checks.append(f"CHECK-NOT: {rng.choice(['abca', 'B', 'c'])}\n")
    return Case("".join(checks), rng.choice([padding + text, text + padding]), flags)


def directive_syntax(rng):
    tokens = ["CHECK", "CHECK", "A", "COM", "RUN", "-", "-", "_", ":", ":", ": a", ": z", " ", "\n"]
    tokens += ["-NEXT", "-NOT", "-DAG", "-SAME", "-EMPTY", "-LABEL", "-COUNT-", "2", "0", "NEXT"]
    tokens += [
        "{LITERAL}",
        "{",
        "}",
        "LITERAL",
        ",",
        "[[",
        "]]",
        "]",
        "{{",
        "}}",
        "@LINE",
        "#",
        "V",
    ]
    lines = ["CHECK" + "".join(rng.choices(tokens, k=rng.randint(1, 5))) for _ in range(2)]
    flags = rng.choice(
        [[], [], ["--check-prefixes=CHECK,CHECK-A"], ["--comment-prefixes=CHECK-N,A"]]
    )
    checks = rng.choice(["", "CHECK: a\n", "CHECK: a\n"]) + "\n".join(lines)
    return Case(checks + "\n" * chance(rng, 0.7), "a a\na\n\n", flags)


def command_lines(rng):
    values = {
        "check-prefix": ["CHECK", "A", "", "A,CHECK", "RUN", "1"],
        "check-prefixes": ["CHECK,A", "A,", "A,A", "A!", "CHECK,B"],
        "comment-prefixes": ["A", "CHECK", "", "X,Y"],
        "implicit-check-not": ["b", "z", "", "{{", "[[V]]", "[[V:]]]x", "[[@LINE]]"],
        "input-file": ["input", "-", "checks", "missing", ".", "/dev/null"],
        "dump-input": ["help", "always", "never", "fail", "", "sometimes"],
        "dump-input-filter": ["all", "error", "annotation", "errors"],
        "dump-input-context": ["0", "3", "0x10", "-1", "09", "4294967296", "x", ""],
        "rng-seed": ["1", "x"],
    }
    loose = ["-DV=a", "-DV", "-D=a", "-D", "-D#N=1", "-D#V=1", "-DN=1", "-D1=1", "-vvv", "-vDV=b"]
    loose += [
        "--",
        "-",
        "extra",
        "--help",
        "-h",
        "--version",
        "--version=1",
        "--bogus",
        "---v",
        "@x",
    ]
    words = []
    for _ in range(rng.randint(1, 3)):
        dashes = rng.choice(["-", "--"])
        name = rng.choice(sorted(values))
        value = rng.choice(values[name])
        switch = rng.choice(SWITCHES).lstrip("-")
        words += rng.choice(
            [
                [f"{dashes}{name}={value}"],
                [dashes + name, value],
                [dashes + switch + rng.choice(["", "", "=true", "=0", "=", "=False", "=no"])],
                [rng.choice([*loose, dashes + name])],
            ]
        )
    split = rng.choice([0, 0, 1, len(words)])
    options = " ".join(rng.choice(["%s", "'%s'", '"%s"']) % word for word in words[:split])
    return Case(
        "CHECK: a\nA: b\n", rng.choice(["a b\n", "a b\n", "A\n", ""]), words[split:], options
    )


GENERATORS = [
    whole_files,
    regex_syntax,
    captures,
    back_references,
    numbers,
    scopes,
    dag_groups,
    recurring_dags,
    directive_syntax,
    command_lines,
]
