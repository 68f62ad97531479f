import json
import resource
import shlex
import subprocess
import sys

import pytest

from tests.planted import CUES, records, write_jsonl


@pytest.fixture
def planted(sidu, tmp_path):
    lines = records(40, tuple(CUES), multi_label=True)
    assert sidu("import", write_jsonl(tmp_path / "p.jsonl", lines), "--project", "P")[0] == 0
    return ["train", "--project", "P"]


def test_a_trained_model_is_evaluated_and_explains_by_its_name(sidu, planted, tiny):
    status, out, err = sidu(*planted, "--base", tiny(), "--name", "Mine", "--spans")
    assert status == 0
    assert "32 documents to train on, 4 to validate and 4 to test; 3 labels" in err
    assert all(words in out for words in ("Subset accuracy", "TF-IDF", "Majority", "Macro F1"))
    _, out, _ = sidu(
        *shlex.split("explain a.txt --model Mine --method passage --label music --json")
    )
    assert (json.loads(out)["model"], list(json.loads(out)["probabilities"])) == (
        "Mine",
        sorted(CUES),
    )


@pytest.mark.parametrize(
    "flags",
    [
        "--merge rain=Outside --merge sleep=Outside --spans --seed 3 --unlabelled skip",
        "--kind finetune --preset sidu-paper --option epochs=1 --option learning-rates=1e-3 "
        "--paragraphs 1 --label music --label rain",
    ],
)
def test_the_cards_command_makes_the_same_model(sidu, planted, tiny, tmp_path, flags):
    (tmp_path / tiny().name).symlink_to(tiny())
    first = json.loads(
        sidu(*planted, "--base", tiny(), "--out", "one/m", "--json", *flags.split())[1]
    )
    again = json.loads(sidu(*shlex.split(first["command"])[1:], "--json")[1])
    assert len(first["labels"]) == 2
    assert again | {"created_at": 0, "seconds": 0} == first | {"created_at": 0, "seconds": 0}


def test_a_colon_between_digits_is_part_of_a_described_labels_name(sidu, tiny):
    described = ["--describe", "ISO 9001:2015: It cites 1:2.", "--describe", "Bad:dull"]
    card = json.loads(sidu("train", "--base", tiny(), "--out", "m", "--json", *described)[1])
    labels = {label["name"]: label["description"] for label in card["labels"]}
    assert labels == {"ISO 9001:2015": "It cites 1:2.", "Bad": "dull"}


def test_described_labels_need_no_project_and_say_that_they_are_not_calibrated(sidu, tiny):
    described = ["--describe", "Good: It is good.", "--describe", "Bad: It is dull.", "--exclusive"]
    status, out, _ = sidu(
        "train", "--kind", "described", "--base", tiny(), "--out", "m", *described
    )
    assert (status, "not calibrated" in out) == (0, True)
    _, out, err = sidu(*shlex.split("explain a.txt --model m --method passage --json"))
    assert sum(json.loads(out)["probabilities"].values()) == pytest.approx(1)
    assert "not calibrated" in err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "either --out DIR, or --name"),
        ("--name ../m", "also its folder's"),
        ("--name contracts", "built-in"),
        ("--out a.txt", "Not a directory"),
        ("--out m --label song", "has no label song"),
        ("--out m --merge music", "LABEL=TOPIC"),
        ("--out m --option epochs=2", "--option is for --kind finetune"),
        ("--out m --kind finetune --spans", "--spans is for --kind passages"),
        ("--out m --kind finetune --option epochs=0", "option epochs"),
        ("--out m --kind finetune --base contracts", "is a passage classifier"),
        ("--out m --base ./nowhere", "not a folder"),
        (
            "--out m --label music --unlabelled skip --merge rain=music --merge sleep=music",
            "single class",
        ),
    ],
)
def test_bad_input_is_one_line_and_leaves_no_model(sidu, planted, tmp_path, flags, words):
    status, out, err = sidu(*planted, *flags.split())
    assert (status, out) == (2, "")
    assert words in err.splitlines()[-1]
    assert not (tmp_path / "m").exists()


def test_a_disk_that_fills_while_fine_tuning_is_named(planted, tiny, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    flags = ["--kind", "finetune", "--base", tiny(hidden_size=64), "--out", "out/m"]
    command = [sys.executable, "-B", "-m", "sidu_workbench", *planted, *flags]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].endswith("File too large")
    assert "Traceback" not in done.stderr
    assert list((tmp_path / "out").iterdir()) == []
