"""Three or more commands or revisions, and variants."""

import pytest

COUNT = ("--mode", "instructions")
VARIANTS = """build: gcc -g -O1 -DSTEPS=$STEPS work.c -o work
modes: [instructions]
variants:
  usual: {env: {STEPS: 100}}
  slow: {env: {STEPS: 120}}
  fast: {build: gcc -g -O1 -DSTEPS=80 work.c -o work}
benchmarks:
  - {name: work, run: ./work 1000}
"""


def verdicts(document):
    return [comparison["verdict"] for comparison in document["comparisons"]]


def test_commands_are_each_judged_against_the_first(tare, compiled, root):
    work = compiled(root / "tests/compare/programs/work.c", "-O1")
    commands = [f"{work} {units}" for units in ("100", "110", "0100", "090")]
    document = tare.json("compare", "--save", "all.tare", *COUNT, "--commands", *commands, status=1)
    assert verdicts(document) == ["regressed", "unchanged", "improved"]
    assert [each["head"]["label"] for each in document["comparisons"]] == commands[1:]
    assert document["comparisons"][0]["benchmarks"][0]["functions"][0]["name"] == "spin"
    assert verdicts(tare.json("show", "all.tare")) == verdicts(document)
    assert len(tare.json("log")["runs"]) == 4


def test_revisions_likewise_and_in_shards(tare, project):
    project.configure("  - {name: a, run: ./work 100}\n  - {name: b, run: ./work 200}")
    commits = []
    for steps in (1000, 900, 1100):
        project.set_steps(steps)
        commits.append(project.commit())
    assert verdicts(tare.json("compare", *commits, status=1)) == ["improved", "regressed"]
    for shard in (1, 2):
        tare("compare", *commits, "--shard", f"{shard}/2", "--save", f"{shard}.tare", status=1)
    merged = tare.json("merge", "1.tare", "2.tare", status=1)
    assert [len(each["benchmarks"]) for each in merged["comparisons"]] == [2, 2]


def test_variants_are_the_sides_of_one_revision(tare, project):
    project.commit({"tare.yml": VARIANTS})
    document = tare.json("compare", status=1)
    assert verdicts(document) == ["regressed", "improved"]
    assert [each["head"]["label"] for each in document["comparisons"]] == ["slow", "fast"]
    assert verdicts(tare.json("run")) == ["regressed", "improved"]
    names = {series["name"] for series in tare.json("log", "*")["history"]}
    assert names == {"work [usual]", "work [slow]", "work [fast]"}
    assert tare.json("compare", "--variant", "usual", "--variant", "fast")["verdict"] == "improved"


def test_two_revisions_are_compared_in_every_variant(tare, project):
    project.commit({"tare.yml": VARIANTS})
    project.write(
        {"work.c": project.SOURCE.replace("units * STEPS", "units * (STEPS == 80 ? 90 : STEPS)")}
    )
    found = {
        each["name"]: each["verdict"]
        for each in tare.json("compare", "main", status=1)["benchmarks"]
    }
    assert found == {
        "work [usual]": "unchanged",
        "work [slow]": "unchanged",
        "work [fast]": "regressed",
    }


@pytest.mark.parametrize(
    "broken, expected",
    [
        ("STEPS: 100", ["failed", "improved"]),
        ("120", ["failed", "improved"]),
        ("80", ["regressed", "failed"]),
    ],
)
def test_a_variant_that_does_not_build_fails_alone(tare, project, broken, expected):
    project.commit({"tare.yml": VARIANTS.replace(broken, broken + "x")})
    assert verdicts(tare.json("compare", status=3)) == expected


@pytest.mark.parametrize(
    "text, message",
    [
        ("variants: [gcc, clang]", "tare.yml:2:11: 'variants' takes a mapping, like {gcc:"),
        ("variants: {gcc: CC=gcc}", "tare.yml:2:17: a variant is a mapping, like {env:"),
        (
            "variants: {gcc: {evn: {CC: gcc}}}",
            "tare.yml:2:18: unknown key 'evn'; did you mean 'env'?",
        ),
        ("variants: {" + ", ".join(f"v{i}: " for i in range(17)) + "}", "more than 16 variants"),
    ],
)
def test_a_wrong_variant_is_located(tare, tmp_path, text, message):
    (tmp_path / "tare.yml").write_text(f"benchmarks: [{{run: 'true'}}]\n{text}\n")
    assert message in tare("list", status=2).stderr


def test_an_unknown_variant_gets_the_nearest_name(tare, project):
    project.commit({"tare.yml": VARIANTS})
    assert "did you mean 'slow'?" in tare("run", "--variant", "sloq", status=2).stderr


def test_a_token_in_a_command_is_not_kept(tare, tmp_path):
    token = "not-a-real-token-1234"
    commands = (f"true {token}", f"true {token} b")
    tare("compare", *COUNT, "--save", "s.tare", "--commands", *commands, env={"API_TOKEN": token})
    for kept in ("s.tare", ".tare/runs.sqlite"):
        assert token.encode() not in (tmp_path / kept).read_bytes()
