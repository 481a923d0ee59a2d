"""The JSON Schema of tare.yml, held against tare's own reader."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "packaging/tare.schema.json").read_text())
DEFINITIONS = SCHEMA["definitions"]
READER = (ROOT / "src/config/keys.c").read_text()


def problems(text):
    validator = jsonschema.Draft7Validator(SCHEMA)
    return [error.message for error in validator.iter_errors(yaml.safe_load(text))]


def test_is_a_schema():
    jsonschema.Draft7Validator.check_schema(SCHEMA)


@pytest.mark.parametrize(
    "places, schema",
    [
        ("PLACE_TOP|ANYWHERE", SCHEMA),
        ("PLACE_BENCHMARK|ANYWHERE", DEFINITIONS["benchmark"]),
        ("PLACE_SERVICE", DEFINITIONS["service"]),
        (r"\w+ \| PLACE_VARIANT", DEFINITIONS["variant"]),
    ],
    ids=["top", "benchmark", "service", "variant"],
)
def test_has_the_readers_keys(places, schema):
    assert set(schema["properties"]) == set(re.findall(rf'\{{"(\w+)", (?:{places})\b', READER))


def test_has_the_readers_metrics(tare, tmp_path):
    (tmp_path / "tare.yml").write_text(entry("limits: {zzzzzzzzzzzz: 1}"))
    offered = tare("list", status=2).stderr.split("expected one of: ")[1].strip().split(", ")
    assert set(DEFINITIONS["metric"]["enum"]) == set(offered)


def test_accepts_the_examples_the_documented_files_and_a_new_one(tare, tmp_path):
    (tmp_path / "go.mod").write_text("module a\n")
    (tmp_path / "a_test.go").write_text("func BenchmarkA(b *testing.B) {}\n")
    tare("init")
    files = [tmp_path / "tare.yml", *ROOT.glob("examples/*/tare.yml")]
    texts = [file.read_text() for file in files]
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        blocks = re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
        texts += [block for block in blocks if re.search("(?m)^benchmarks:", block)]
    assert len(texts) > len(files) > 1
    for text in texts:
        assert problems(text) == [], text


def entry(keys):
    return f"benchmarks: [{{run: ./a, {keys}}}]"


RIGHT = [
    "x-base: &base {gate: no}\nbenchmarks: [{run: 'true', <<: *base}]",
    "build: [a, b]\nshare: data\nincremental: 'yes'\nrenamed: {a: b}\n" + entry("name: 7"),
    entry("env: {A: 1, B: , C: text}, timeout: 2.5 min, budget: 500ms, pairing: in-turn"),
    entry("modes: time, thresholds: {peak_rss: .5%, values: {latency: 10%}}"),
    entry("modes: 'time, memory', env: , skip_objects: ['libc*'], shell: true"),
    entry("name: 'a/{n}', matrix: {n: [1, two]}, service: {run: s, ready: [r]}"),
    entry("gate: [instructions], limits: {instructions: 2M, peak_heap: 64MB}, same_output: yes"),
    "variants: {a: , b: {env: {CC: clang}, build: make}}\nbenchmarks: [{size: a.so}]",
]
WRONG = [
    "build: make",
    "benchmarks: []",
    "benchmarks: [./a]",
    "benchmarks: [{name: a}]",
    "benchmarks: [{run: [./a, b]}]",
    "benchmarks: [{run: ''}]",
    "stdin: file\n" + entry("name: a"),
    entry("suite: ./b"),
    entry("build: make"),
    entry("treshold: 1%"),
    entry("timeout: 10"),
    entry("budget: 5 days"),
    entry("modes: [speed]"),
    entry("modes: []"),
    entry("gate: maybe"),
    entry("gate: [speed]"),
    entry("limits: {speed: 1}"),
    entry("limits: {instructions: many}"),
    entry("size: a.so"),
    entry("harness: mine"),
    "variants: {a: {run: b}}\n" + entry("name: a"),
    entry("pairing: both"),
    entry("thresholds: {time: 3}"),
    entry("thresholds: {speed: 3%}"),
    entry("thresholds: {values: 3%}"),
    entry("env: [A=1]"),
    entry("env: {A=1: }"),
    entry("service: {run: ./server}"),
    entry("name: '{n}', matrix: {n: 1}"),
    entry("name: '{port}', matrix: {port: [1]}"),
]


@pytest.mark.parametrize("text", RIGHT + WRONG)
def test_agrees_with_the_reader(text, tare, tmp_path):
    (tmp_path / "tare.yml").write_text(text + "\n")
    tare("list", status=0 if text in RIGHT else 2)
    assert (problems(text) == []) == (text in RIGHT)
