"""The completions, in the real shells."""

import contextlib
import os
import pty
import select
import subprocess
import tty

import pytest

# What is typed, and the one word that Tab then leaves at the end.
CASES = {
    "tare comp": "compare",
    "tare --vers": "--version",
    "tare help bis": "bisect",
    "tare -C subf": "subfolder",
    "tare -C subfolder cal": "calibrate",
    "tare -C subfolder gc --dry": "--dry-run",
    "tare compare --thr": "--threshold",
    "tare compare topi": "topic",
    "tare compare main --engine ca": "callgrind",
    "tare compare --format=ma": "--format=markdown",
    "tare run --mode time,mem": "time,memory",
    "tare run --stdin inp": "input.txt",
    "tare run -- ./inp": "./input.txt",
    "tare show inp": "input.txt",
    "tare show topi": "topic",
    "tare import --commit topi": "topic",
    "tare convert --to fol": "folded",
    "tare trace --format su": "summary",
    "tare check --typos w": "warn",
    "tare-filecheck --match": "--match-full-lines",
    "tare-filecheck inp": "input.txt",
}

# Ctrl-T appends the line to the file `lines`, and clears it.
BASH_START = r"""
source "$COMPLETIONS/tare"; source "$COMPLETIONS/tare-filecheck"
bind -x '"\C-t": printf "%s\n" "$READLINE_LINE" >>lines; READLINE_LINE='
"""
ZSH_START = r"""
autoload -U compinit; compinit -u -D
fpath+=("$COMPLETIONS"); autoload -U _tare _tare-filecheck
compdef _tare tare; compdef _tare-filecheck tare-filecheck
keep() { print -r -- "$BUFFER" >>lines; BUFFER= }
zle -N keep; bindkey -e '^T' keep
"""


@pytest.fixture
def place(repository, build):
    """The arguments for subprocess.run that start a shell in a small repository."""
    repository.commit({"input.txt": "", "subfolder/file": ""})
    repository.git("branch", "topic")
    home = str(repository.path)
    variables = {"HOME": home, "TERM": "xterm", "COMPLETIONS": str(build / "packaging")}
    return {"cwd": home, "env": {"PATH": os.environ["PATH"], **variables}, "timeout": 120}


def press_tab(shell, lines, place, directory):
    controller, terminal = pty.openpty()
    tty.setraw(terminal)
    options = {name: place[name] for name in ("cwd", "env")}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    with subprocess.Popen(["setsid", "--ctty", *shell], **options, **streams) as process:
        os.close(terminal)
        os.write(controller, "".join(f"{line}\t\x14" for line in lines).encode() + b"exit\n")
        with contextlib.suppress(OSError):  # how a terminal says that the shell has gone
            while select.select([controller], [], [], place["timeout"])[0]:
                os.read(controller, 4096)
        process.kill()
    os.close(controller)
    return (directory / "lines").read_text().splitlines()


def last_words(lines):
    return dict(zip(CASES, (line.split()[-1].rstrip("/,=") for line in lines), strict=True))


def test_bash(place, tmp_path):
    (tmp_path / ".bashrc").write_text(BASH_START)
    assert last_words(press_tab(["bash", "-i"], CASES, place, tmp_path)) == CASES


def test_bash_keeps_a_branch_name_as_text(place, repository, tmp_path):
    repository.git("branch", "odd$(>made)")
    (tmp_path / ".bashrc").write_text(BASH_START)
    (line,) = press_tab(["bash", "-i"], ["tare compare od"], place, tmp_path)
    assert line.strip() == r"tare compare odd\$\(\>made\)"
    assert not (tmp_path / "made").exists()


def test_zsh(place, tmp_path):
    (tmp_path / ".zshrc").write_text(ZSH_START)
    assert last_words(press_tab(["zsh", "-d", "-i"], CASES, place, tmp_path)) == CASES


def test_fish(place):
    script = """source $COMPLETIONS/tare.fish; source $COMPLETIONS/tare-filecheck.fish
        for line in $argv; echo (complete --do-complete $line | cut -f 1)[1]; end"""
    output = subprocess.check_output(["fish", "--no-config", "-c", script, *CASES], **place)
    assert last_words(output.decode().splitlines()) == CASES
