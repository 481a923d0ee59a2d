"""The commands of the README and the tutorial work, and print what those pages show."""

import os
import platform
import re
import shutil
import subprocess

import pytest

FIGURE = r"(?<![\w.])\d[\d,]*(?:\.\d+)?"


@pytest.fixture
def example(repository, root, build, monkeypatch):
    """A repository like the one that scripts/quickstart makes."""
    shutil.copytree(root / "examples/c", repository.path, dirs_exist_ok=True)
    repository.commit({".gitignore": "*.html\n*.gz\n"})
    repository.git("checkout", "-qb", "stir")
    repository.git("apply", "slowdown.patch")
    repository.commit()
    monkeypatch.setenv("TARE_SOURCE", str(root))
    monkeypatch.setenv("TARE_LIBS", str(build / "libtare.a"))
    monkeypatch.setenv("PATH", f"{build}:{os.environ['PATH']}")
    return repository.path


def blocks(root, language):
    return re.findall(rf"```{language}\n(.*?)```", (root / "README.md").read_text(), re.DOTALL)


def test_every_command_in_the_readme_runs(root, example):
    config = example / "tare.yml"
    # So short a budget leaves the clock too few pairs to have a say in what `bisect` finds.
    settings = "budget: 100ms\ngate: [instructions]"
    config.write_text(config.read_text().replace("budget: 1s", settings))
    lines = [line for block in blocks(root, "sh") for line in block.splitlines()]
    commands = [line for line in lines if line.startswith("tare ")]
    assert len(commands) >= 10
    for command in commands:
        fresh = example / "fresh"
        fresh.mkdir(exist_ok=True)
        result = subprocess.run(
            command,
            shell=True,
            cwd=fresh if command.startswith("tare init") else example,
            capture_output=True,
            text=True,
        )
        allowed = (0, 1) if command.startswith("tare compare") else (0,)
        assert result.returncode in allowed, f"{command}\n{result.stdout}{result.stderr}"


def assert_shows(shown, printed, tolerance):
    """Each line shown is printed, in order, with figures no further off than another compiler
    would make them. "..." stands for any lines, and hashes are not compared."""

    def split(line):
        line = " ".join(re.sub(r"\([0-9a-f]{7}\b", "(", line).split())
        figures = [float(figure.replace(",", "")) for figure in re.findall(FIGURE, line)]
        return re.sub(FIGURE, "N", line), figures

    rest = map(split, printed.splitlines())
    for line in shown.splitlines():
        words, figures = split(line)
        assert words in ("", "...") or (words, pytest.approx(figures, rel=tolerance)) in rest, (
            f"not printed: {line}\n{printed}"
        )


def test_the_readme_shows_what_the_quickstart_finds(root, build, tmp_path):
    """In a checkout that is built already. The figures are those of Debian 12's gcc on x86-64."""
    (tmp_path / "scripts").mkdir()
    links = {"build": build, "scripts/build": shutil.which("true")}
    links |= {name: root / name for name in ("examples", "include", "scripts/quickstart")}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    printed = subprocess.check_output(["scripts/quickstart"], cwd=tmp_path, text=True)
    shown = next(block for block in blocks(root, "console") if "hash_key" in block)
    compiler = subprocess.check_output(["cc", "--version"], text=True) + platform.machine()
    is_same_compiler = "Debian 12.2" in compiler and compiler.endswith("x86_64")
    assert_shows(shown, printed, 0.001 if is_same_compiler else 1)


def test_the_tutorial_works_word_for_word(root, build, tmp_path):
    shutil.copytree(root / "examples/go", tmp_path / "tare/examples/go")
    directory = tmp_path / "tare"
    environment = os.environ | {"PATH": f"{build}:{os.environ['PATH']}"}
    options = {
        "env": environment,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
        "text": True,
    }
    page = (root / "docs/tutorial.md").read_text()
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "sh":
            subprocess.run(["sh", "-ec", block], cwd=directory, check=True, **options)
            directory = tmp_path / "words"
        elif language == "go":
            source = directory / "words.go"
            source.write_text(re.sub(r"(?s)func isSeparator.*?\n}\n", block, source.read_text()))
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            result = subprocess.run(["sh", "-c", command], cwd=directory, **options)
            assert result.returncode == ("regressed" in shown), result.stdout
            assert_shows(shown, result.stdout, 0.25)
    words = ["tare", "diff", "1", "2", "--format", "github"]
    annotated = subprocess.run(words, cwd=directory, **options)
    assert "::error file=words.go,line=5," in annotated.stdout


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere(root):
    pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("examples/*.md")]
    assert not [
        (page.name, name, anchor)
        for page in pages
        for name, anchor in re.findall(
            r"\]\(([\w./-]+\.(?:md|png))?(?:#([\w-]+))?\)", page.read_text()
        )
        if not (target := page.parent / (name or page.name)).exists()
        or (anchor and anchor not in anchors(target))
    ]
