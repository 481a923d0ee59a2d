"""The README's commands work, and its output is what the program prints."""

import os
import re
import shutil
import subprocess

import pytest


@pytest.fixture
def example(repository, root, build, monkeypatch):
    """The repository that scripts/quickstart makes."""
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
    config.write_text(config.read_text().replace("budget: 1s", "budget: 100ms"))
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


def test_the_readme_shows_what_the_quickstart_finds(tare, root, example):
    def shape(text):
        """The lines about instructions, without the figures that depend on the compiler."""
        wanted = (line for line in text.splitlines() if re.search("exact|hash_key|^bench", line))
        return [re.sub(r"[\d,.]*\d", "N", line).split() for line in wanted]

    (shown,) = blocks(root, "console")
    printed = tare("compare", "main", "--mode", "instructions", status=1).stdout
    assert shape(printed) == shape(shown)


def test_links_between_pages_lead_somewhere(root):
    pages = [root / "README.md", *root.glob("docs/*.md"), *root.glob("examples/*.md")]
    assert not [
        (page.name, target)
        for page in pages
        for target in re.findall(r"\]\(([\w./-]+\.(?:md|png))[#)]", page.read_text())
        if not (page.parent / target).exists()
    ]
