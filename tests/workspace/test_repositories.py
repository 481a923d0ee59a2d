"""Git LFS, submodules that come and go, and git inside a tree."""

import shutil

import pytest

LOG = "build: |\n  {} >>{}\nmodes: [instructions]\nbenchmarks: [{{run: {}}}]\n"


@pytest.fixture
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("log") / "log"


@pytest.fixture
def lfs(repository, log):
    """Its data changes in the last commit, and its server has nothing."""
    repository.git("lfs", "install", "--local", "--skip-repo")
    repository.git("config", "lfs.url", (log.parent / "no-server").as_uri())
    attributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n"
    config = LOG.format("(head -qc 3 data.bin || printf no.)", log, "'true'")
    repository.commit({".gitattributes": attributes, "data.bin": "old", "tare.yml": config})
    repository.commit({"data.bin": "new"})
    return repository


def test_lfs_files_are_whole_where_the_users_are(tare, lfs, log):
    tare("compare", "HEAD~1")
    assert log.read_text() == "oldnew"


def test_lfs_files_are_pointers_until_the_user_pulls_them(tare, lfs, log):
    (lfs.path / "data.bin").write_text(lfs.git("show", "HEAD:data.bin") + "\n")
    tare("compare", "HEAD~1", "HEAD")
    lfs.git("lfs", "checkout")
    tare("compare", "HEAD~1", "HEAD")
    assert log.read_text() == "verver" + "oldnew"


def test_an_lfs_file_that_cannot_be_had_stops_only_its_readers(tare, lfs, log):
    config = (lfs.path / "tare.yml").read_text()
    lfs.commit({"tare.yml": config.replace("}]", "}, {run: cat data.bin}]"), "data.bin": "odd"})
    lfs.commit({"data.bin": "new"})
    shutil.rmtree(lfs.path / ".git/lfs/objects")
    document = tare.json("compare", "HEAD~1", status=3)
    assert [each["verdict"] for each in document["benchmarks"]] == ["unchanged", "failed"]
    assert [each["code"] for each in document["diagnostics"]] == ["lfs-missing"]
    assert log.read_text().startswith("no.") and log.read_text().endswith("new")


@pytest.mark.parametrize("commits", [False, True])
@pytest.mark.parametrize("change", ["remove", "vendor"])
def test_a_change_may_remove_or_vendor_a_submodule(
    tare, repository, log, tmp_path_factory, change, commits
):
    library = type(repository)(tmp_path_factory.mktemp("library"))
    library.commit({"text": "old", ".gitattributes": "text -text"})
    repository.git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib"
    )
    config = LOG.format("(cat lib/text || test -e lib || printf gone)", log, "'true'")
    base = repository.commit({"tare.yml": config})
    repository.git("rm", "-q", "lib")
    if change == "vendor":
        repository.write({"lib/text": "new"})
    if commits:
        repository.commit()
    tare("compare", base)
    assert log.read_text() == "old" + ("new" if change == "vendor" else "gone")


def test_a_removed_submodule_that_a_clone_lacks_is_fetched(tare, repository, log, tmp_path_factory):
    library = type(repository)(tmp_path_factory.mktemp("library"))
    library.commit({"text": "old"})
    url = f"../{library.path.name}"
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", url, "lib")
    repository.commit({"tare.yml": LOG.format("cat lib/text", log, "'true'")})
    repository.git("rm", "-q", "lib")
    repository.commit({"lib/text": "new"})
    shutil.rmtree(repository.path / ".git/modules")
    assert "cannot fetch this submodule" in tare("compare", "HEAD~1", status=3).stderr
    tare("compare", "HEAD~1", env={"GIT_ALLOW_PROTOCOL": "file"})
    assert log.read_text() == "newoldnew"


def test_dependencies_inside_a_submodule_are_shared(tare, repository, tmp_path_factory):
    library = type(repository)(tmp_path_factory.mktemp("library"))
    library.commit({".gitignore": "node_modules"})
    repository.git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib"
    )
    config = "modes: [instructions]\nbenchmarks: [{run: cat lib/node_modules/p}]"
    repository.commit({"tare.yml": config, "lib/node_modules/p": ""})
    tare("run")


def test_git_in_a_new_tree_hashes_no_file_and_knows_of_changes(tare, repository, log):
    # git passes each file that it hashes through this filter.
    git = f"git -c 'filter.spy.clean=echo hashed >>{log}; cat' describe --always --dirty"
    files = {".gitattributes": "*.c filter=spy", "a.c": "one", "b.c": "one"}
    repository.commit({"tare.yml": LOG.format(git, log, "'true'"), **files})
    repository.write({"a.c": "two"})
    tare("compare")
    base, head = log.read_text().split()
    assert head == f"{base}-dirty"
