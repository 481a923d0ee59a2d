"""completions.py SHELL PROGRAM OUTPUT: writes completions from the .help files beside OUTPUT."""

import re
import sys
from pathlib import Path
from shlex import quote

from help_text import Flag, Help, Kind, read_program

REVISIONS = "git for-each-ref --format='%(refname:short)' 2>/dev/null"

# The flags that may come before a command. The overview has no list of them.
LEADING_FLAGS = [
    Flag("-C DIR", "run as if started there"),
    Flag("--help", "show the commands"),
    Flag("--version", "show the version"),
]


def flags_of(page: Help) -> list[Flag]:
    """Without a second form of the same flag."""
    flags = LEADING_FLAGS if page.commands else page.flags
    return [flag for index, flag in enumerate(flags) if flag.names != flags[index - 1].names]


def bash_table(page: Help) -> list[str]:
    lines = ["case $2 in"]
    for flag in flags_of(page):
        if flag.value:
            choices = f" choices={quote(' '.join(flag.choices))}" if flag.choices else ""
            lines.append(f"{' | '.join(flag.names)}) kinds={flag.kind.value}{choices} ;;")
    words = [*page.commands, *(name for flag in flags_of(page) for name in flag.names)]
    kinds = ["revision"] * page.takes_revisions + ["file"] * page.takes_files
    operands = "" if page.commands else " ".join(kinds)
    return [*lines, f"*) words={quote(' '.join(words))} kinds={quote(operands)} ;;", "esac"]


def bash(program: Help) -> str:
    lines = ["case $1 in"]
    for pattern, page in [*program.commands.items(), ("*", program)]:
        lines += [f"{pattern})", *(f"    {line}" for line in [*bash_table(page), ";;"])]
    template = Path(__file__).with_name("completion.bash").read_text()
    text = template.replace("_PROGRAM", "_" + program.name.replace("-", "_"))
    return text.replace("PROGRAM", program.name).replace(
        "# TABLES", "\n    ".join([*lines, "esac"])
    )


def zsh_escape(text: str) -> str:
    return re.sub(r"([][:\\])", r"\\\1", text)


def zsh_arguments(page: Help, revisions: str) -> list[str]:
    """The specifications for _arguments. `revisions` names the function that completes those."""
    specifications = []
    for flag in flags_of(page):
        action = {
            Kind.TEXT: " ",
            Kind.FILE: "_files",
            Kind.DIRECTORY: "_files -/",
            Kind.REVISION: revisions,
            Kind.CHOICE: f"({' '.join(flag.choices)})",
            Kind.CHOICES: f"_values -s , choice {' '.join(flag.choices)}",
        }[flag.kind]
        value = f":{zsh_escape(flag.value)}:{action}" if flag.value else ""
        for name in flag.names:
            joiner = "=" if value and name.startswith("--") else ""
            specifications.append(f"*{name}{joiner}[{zsh_escape(flag.description)}]{value}")
    actions = [revisions] * page.takes_revisions + ["_files"] * page.takes_files
    if page.commands:
        specifications += [":command:->command", "*::argument:->argument"]
    elif actions:
        alternatives = " ".join(f"{action.strip('_')}::{action}" for action in actions)
        specifications.append("*:operand:_alternative " + alternatives.replace(":", r"\:"))
    return [quote(specification) for specification in specifications]


def zsh(program: Help) -> str:
    revisions = f"_{program.name}_revisions"

    def arguments(page: Help) -> str:
        return " \\\n    ".join(["_arguments -S", *zsh_arguments(page, revisions)])

    lines = [f"#compdef {program.name}", ""]
    if not program.commands:
        return "\n".join([*lines, arguments(program), ""])
    commands = [quote(f"{name}:{page.summary}") for name, page in program.commands.items()]
    lines += [
        f'{revisions}() {{ compadd "$@" -- HEAD ${{(f)"$({REVISIONS})"}} }}',
        "local context state state_descr line",
        "local -A opt_args",
        "local -a commands=(\n    " + "\n    ".join(commands) + "\n)",
        arguments(program) + " && return",
        "[[ $state == argument && $words[1] != help ]] || { _describe command commands; return }",
        "case $words[1] in",
        *(f"{name}) {arguments(page)} ;;" for name, page in program.commands.items()),
        "esac",
    ]
    return "\n".join([*lines, ""])


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"


def fish_arguments(page: Help) -> list[str]:
    """What follows `complete -c PROGRAM -n CONDITION` on each line."""
    revisions = fish_quote(f"HEAD ({REVISIONS})")
    lines = []
    for flag in flags_of(page):
        choices = " ".join(flag.choices)
        value = {
            Kind.TEXT: "-x",
            Kind.FILE: "-r -F",
            Kind.DIRECTORY: "-x -a '(__fish_complete_directories)'",
            Kind.REVISION: f"-x -a {revisions}",
            Kind.CHOICE: f"-x -a '{choices}'",
            Kind.CHOICES: "-x -a " + fish_quote(f"(__fish_append , {choices})"),
        }[flag.kind]
        words = [
            f"-l {name[2:]}" if name[1] == "-" else f"-{'s' if len(name) == 2 else 'o'} {name[1:]}"
            for name in flag.names
        ]
        words += [value] * bool(flag.value) + ["-d", fish_quote(flag.description)]
        lines.append(" ".join(words))
    for name, command in page.commands.items():
        lines.append(f"-a {name} -d {fish_quote(command.summary)}")
    if page.takes_revisions:
        lines.append(f"-a {revisions}")
    if page.commands or not page.takes_files:
        lines.append("-f")
    return lines


def fish(program: Help) -> str:
    start = f"complete -c {program.name}"
    if not program.commands:
        return "".join(f"{start} {arguments}\n" for arguments in fish_arguments(program))
    function = f"__fish_{program.name}_command_is"
    lines = [
        f"function {function} --argument-names wanted",
        "    argparse --ignore-unknown C= store= -- (commandline -opc)[2..] 2>/dev/null",
        "    set -l words (string match --invert help -- $argv)",
        '    test "$words[1]" = "$wanted"',
        "end",
    ]
    for name, page in [("", program), *program.commands.items()]:
        condition = fish_quote(f"{function} {name}".strip())
        lines += [f"{start} -n {condition} {arguments}" for arguments in fish_arguments(page)]
    return "\n".join([*lines, ""])


def main(shell: str, program: str, output: Path) -> None:
    write = {"bash": bash, "zsh": zsh, "fish": fish}[shell]
    output.write_text(write(read_program(output.parent, program)), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
