"""`tare compare` on revisions: trees, reuse, dependencies, and leaving the repository alone."""

import subprocess

import pytest


def verdicts(document):
    return {benchmark["name"]: benchmark["verdict"] for benchmark in document["benchmarks"]}


def ratio(document):
    return document["benchmarks"][0]["metrics"]["instructions"]["ratio"]


def repository_state(path):
    files = (file for file in sorted(path.rglob("*")) if ".tare" not in file.parts)
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files if file.is_file()}


def test_uncommitted_slowdown_is_found_and_nothing_changes(tare, project):
    project.set_steps(1100)
    project.write({"staged": "a", "untracked": "b"})
    project.git("add", "staged")
    before = repository_state(project.path)

    document = tare.json("compare", status=1)

    assert document["verdict"] == "regressed"
    assert ratio(document) == pytest.approx(1.1, abs=0.01)
    culprit = document["benchmarks"][0]["functions"][0]
    assert (culprit["name"], culprit["file"]) == ("spin", "work.c") and "main" in culprit["path"]
    assert repository_state(project.path) == before
    assert ".tare" not in project.git("status", "--porcelain")


def test_builds_are_reused_in_trees_of_equal_length(tare, project):
    project.write({"README": "one"})
    tare("compare")
    base, head = project.builds()
    assert base != head and len(base) == len(head)

    tare("compare")
    assert len(project.builds()) == 2
    project.write({"README": "another"})
    tare("compare")
    assert len(project.builds()) == 3
    tare("compare", env={"CFLAGS": "-O3"})
    assert len(project.builds()) == 5


def test_a_build_that_misses_a_header_change_cannot_hide_it(tare, project):
    project.commit(
        {
            "tare.yml": "build: make\nmodes: [instructions]\nbenchmarks: [{run: ./work}]",
            "Makefile": "work: work.c\n\tgcc -O1 -include steps.h work.c -o work\n",
            "steps.h": "#define STEPS 1000\n",
        }
    )
    for steps in (1000, 1001, 1002, 1003, 1004):
        project.write({"steps.h": f"#define STEPS {steps}\n"})
        assert (ratio(tare.json("compare")) == 1) == (steps == 1000)


def test_incremental_builds_keep_their_outputs(tare, project, trees):
    config = "build: echo x >>built\nincremental: true\nmodes: [instructions]\nbenchmarks:\n"
    project.commit({"tare.yml": config + "- {run: cat built gone}", "gone": ""})
    project.write({"extra": ""})
    tare("run")
    (project.path / "extra").unlink()
    tare("run")
    (tree,) = trees()
    assert (tree / "built").read_text() == "x\nx\n"
    assert not (tree / "extra").exists()


def test_what_a_benchmark_leaves_in_a_tree_is_gone_next_time(tare, project):
    project.configure("  - {name: a, run: ./work 1, setup: mkdir made}")
    tare("run")
    tare("run")
    assert len(project.builds()) == 1


def test_default_base_is_the_merge_base(tare, project):
    first = project.git("rev-parse", "HEAD")
    project.set_steps(2000)
    project.commit()
    project.git("checkout", "-qb", "topic", first)
    project.commit({"README": "words"})
    document = tare.json("compare")
    assert (document["base"]["commit"], ratio(document)) == (first, 1)
    assert tare.json("compare", "topic", "main", status=1)["head"]["label"] == "main"


def test_a_base_without_the_benchmark_gives_added(tare, project):
    project.configure("  - {name: work, run: ./work 10}\n  - {name: new, run: ./new.sh}")
    project.write({"new.sh": "#!/bin/sh\n"})
    assert verdicts(tare.json("compare")) == {"work": "unchanged", "new": "added"}

    project.git("rm", "-q", "--cached", "tare.yml")
    project.git("commit", "-qm", "no configuration")
    assert verdicts(tare.json("compare")) == {"work": "unchanged", "new": "added"}


def test_a_base_that_crashes_is_not_added(tare, project):
    project.configure("  - {name: a, run: ./a.sh}")
    project.commit({"a.sh": "#!/bin/sh\nexit 7\n"})
    project.write({"a.sh": "#!/bin/sh\n"})
    (benchmark,) = tare.json("compare", status=3)["benchmarks"]
    assert benchmark["error"] == "On the base side: exited with status 7"


def test_a_failed_build_is_shown_once(tare, project):
    project.configure("  - {name: a, run: ./work 1}\n  - {name: b, run: ./work 2}")
    project.write({"work.c": "not C at all"})
    assert tare("compare", status=3).stdout.count("the build exited with status 1") == 1


def test_a_failed_build_shows_the_error_that_warnings_follow(tare, project):
    project.configure("  - {name: a, run: ./work 1}")
    warnings = "".join(f"int *warned{i} = {i + 1};\n" for i in range(40))
    project.write({"work.c": "int a = missing;\n" + warnings})
    shown = tare("compare", status=3).stdout
    assert "work.c:1:9: error: " in shown
    assert "warned39 " in shown
    assert "warned3 " not in shown


@pytest.mark.parametrize("base", [["main"], ["origin/main"], ["HEAD~1"], []])
def test_a_shallow_clone_is_given_the_fetch_command_that_mends_it(tare, project, base):
    project.git("checkout", "-qb", "topic")
    project.commit({"README": "words"})
    clone = project.path / "clone"
    project.git("checkout", "-q", "main")
    project.git("clone", "-q", "--depth=1", "--branch=topic", f"file://{project.path}", clone)

    fetch = tare("compare", *base, cwd=clone, status=2).stderr.splitlines()[-1].strip()
    assert fetch.startswith("git fetch ")
    subprocess.run(fetch, shell=True, cwd=clone, check=True, capture_output=True)
    assert ratio(tare.json("compare", *base, cwd=clone)) == 1


def test_each_side_has_its_own_version_of_a_submodule(tare, project, tmp_path_factory):
    library = type(project).__base__(tmp_path_factory.mktemp("library"))
    library.commit({"steps.h": "#define STEPS 1000\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    project.commit({"work.c": '#include "lib/steps.h"\n' + project.SOURCE})
    project.write({"lib/steps.h": "#define STEPS 2000\n"})
    assert ratio(tare.json("compare", status=1)) > 1.9

    project.git("-C", "lib", "commit", "-qam", "slower")
    project.commit()
    project.git("submodule", "deinit", "-q", "lib")
    assert ratio(tare.json("compare", "HEAD~1", "HEAD", status=1)) > 1.9


def test_ignored_dependencies_lead_to_each_sides_own_sources(tare, project):
    project.configure("  - {name: a, run: .venv/bin/tool}", top="share: [data]")
    project.commit({".gitignore": "work\nnode_modules\n.venv\ndata\n", "package/units": "1000"})
    script = f"#!/bin/sh\nexec '{project.path}/work' $(cat node_modules/package/units data/none)\n"
    project.write(
        {".venv/pyvenv.cfg": "", ".venv/bin/tool": script, "node_modules/x": "", "data/none": ""}
    )
    (project.path / "node_modules/package").symlink_to("../package")
    project.write({"package/units": "3000"})
    assert ratio(tare.json("compare", status=1)) > 2
    assert (project.path / ".venv/bin/tool").read_text() == script


def test_a_build_may_empty_node_modules_without_harm(tare, project):
    config = "build: rm node_modules/*\nmodes: [instructions]\nbenchmarks: [{run: 'true'}]"
    project.commit({".gitignore": "node_modules\n", "tare.yml": config, "node_modules/x": "kept"})
    tare("compare")
    assert (project.path / "node_modules/x").read_text() == "kept"


def test_an_ignored_input_gets_the_cure(tare, project):
    project.configure("  - {name: a, run: cat big.bin}")
    project.commit({".gitignore": "work\n*.bin\n", "big.bin": "x"})
    assert "list it under `share`" in tare("run", status=3).stderr


def test_a_project_in_a_subdirectory_with_accents_and_spaces(tare, project):
    config = "modes: [instructions]\nbuild: git describe --tags >v\nbenchmarks: [{run: cat v é}]"
    project.commit({"sub dir é/tare.yml": config, "sub dir é/é": "", "sub dir é/deeper/x": ""})
    project.git("tag", "v1")
    assert ratio(tare.json("compare", "-C", "sub dir é/deeper")) == 1


def test_a_trailer_accepts_a_regression_up_to_its_limit(tare, project):
    project.set_steps(1100)
    project.commit(message="Check more\n\nTare-Accept: wo* up to 5%")
    assert "larger than commit" in tare("compare", "HEAD~1", status=1).stderr

    project.git("commit", "-q", "--amend", "-m", "Check more\n\nTare-Accept: wo* up to 15%")
    document = tare.json("compare", "HEAD~1")
    assert verdicts(document) == {"work": "regressed"}
    assert "up to 15%" in document["benchmarks"][0]["accepted"]

    project.set_steps(1200)
    project.commit()
    tare("compare", "HEAD~1", status=1)


def test_gate_and_thresholds(tare, project):
    project.set_steps(1100)
    project.configure("  - {name: a, run: ./work, gate: false}")
    assert verdicts(tare.json("compare")) == {"a": "regressed"}
    project.configure("  - {name: a, run: ./work, thresholds: {instructions: 20%}}")
    assert verdicts(tare.json("compare")) == {"a": "unchanged"}
    tare("compare", "--threshold", "5%", status=1)


def test_shards_merge_though_results_pile_up_in_the_work_tree(tare, project):
    project.configure("  - {name: a, run: ./work 1}\n  - {name: b, run: ./work 2}")
    for shard in (1, 2):
        tare("compare", "--shard", f"{shard}/2", "--save", f"{shard}.tare", "-o", f"{shard}.txt")
    assert verdicts(tare.json("merge", "1.tare", "2.tare")) == {"a": "unchanged", "b": "unchanged"}


def test_redirected_output_and_saved_runs_are_no_change(tare, project):
    tare("run", "--save", "first.tare")
    with (project.path / "report.txt").open("w") as report:
        tare("run", capture_output=False, stdout=report)
    assert "with changes" not in (project.path / "report.txt").read_text()
    assert len(project.builds()) == 1


def test_ranges_mean_what_they_do_to_git_diff(tare, project):
    first = project.git("rev-parse", "HEAD")
    second = project.commit()
    project.git("checkout", "-qb", "topic", first)
    topic = project.commit({"README": "words"})
    for word, ends in [("main..topic", [second, topic]), ("main...", [first, topic])]:
        document = tare.json("compare", word)
        assert [document[side]["commit"] for side in ("base", "head")] == ends
    assert "--commands" in tare("compare", "./work.c", "./work.c", status=2).stderr


def test_a_change_may_bring_a_benchmark_that_the_build_names(tare, project):
    config = project.path / "tare.yml"
    text = config.read_text().replace("-o work", "-o work && cp new.sh new")
    project.write({"tare.yml": text + "  - {name: new, run: ./new}\n", "new.sh": "#!/bin/sh\n"})
    document = tare.json("compare")
    assert verdicts(document) == {"work": "unchanged", "new": "added"}
    assert [diagnostic["code"] for diagnostic in document["diagnostics"]] == ["new-benchmark"]

    project.git("rm", "-q", "--cached", "-f", "tare.yml")
    project.git("commit", "-qm", "no configuration")
    assert verdicts(tare.json("compare")) == {"work": "added", "new": "added"}
    project.commit()
    assert verdicts(tare.json("compare", "HEAD~1", "HEAD")) == {"work": "added", "new": "added"}


def test_a_broken_base_without_a_tare_yml_still_fails(tare, project):
    project.git("rm", "-q", "--cached", "tare.yml")
    project.write({"work.c": "not C at all"})
    project.git("commit", "-qam", "broken")
    project.set_steps(1000)
    assert verdicts(tare.json("compare", status=3)) == {"work": "failed"}


def test_common_slips_in_an_entry_are_named(tare, project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside").name
    entries = [
        "{name: bare, run: work}",
        "{name: lost, run: 'true', directory: nowhere}",
        f"{{name: outside, run: ls ../{outside}}}",
        '{name: script, run: "false\\ntrue", shell: true}',
        "{name: unexpanded, run: 'true', env: {A: $HOME}}",
    ]
    project.configure("\n".join(f"  - {entry}" for entry in entries))
    result = tare("run", status=3)
    for words in ("write ./work", "its directory nowhere does not exist", "script failed"):
        assert words in result.stdout
    for words in ("leads out of the repository", "a $ under `env`"):
        assert words in result.stderr


def test_the_only_branch_is_the_default_whatever_its_name(tare, project):
    project.git("branch", "-m", "develop")
    assert tare.json("compare")["base"]["label"] == "HEAD"
    project.git("checkout", "-qb", "topic")
    assert "name the base" in tare("compare", status=2).stderr
