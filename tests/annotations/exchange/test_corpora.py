import ast
import csv
import io
import json
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.exchange.formats.common.options import Options
from annotations.exchange.formats.common.quotes import QuoteFinder
from annotations.exchange.formats.corpora.cuad import split_of
from annotations.exchange.importing.record_sources import path_source
from annotations.exchange.records import UNNAMED_AUTHOR, Remarks
from sidu_core import SiduError
from sidu_core.models.card import read_learnt_from
from sidu_core.models.sources import local_folder
from sidu_core.text.freezing import freeze, text_hash


def read(path, wanted_format=None):
    remarks = Remarks()
    return list(path_source(path, options=Options(wanted_format))(remarks)), "\n".join(
        remarks.lines()
    )


def quoted(record):
    return [(span.label, record.text[span.start : span.end]) for span in record.spans]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder


def find(text, *quotes):
    finder = QuoteFinder("doc", text, remarks := Remarks())
    spans = [span for pieces in quotes for span in finder.spans(pieces, "L", UNNAMED_AUTHOR)]
    return spans, "\n".join(remarks.lines())


def test_an_ambiguous_quote_is_counted_and_marked_on_its_span():
    spans, remarks = find("MANY. MA pays. MA leaves.", ["MA"], ["MA"], ["MA"], ["gone"])
    assert [(span.start, span.note) for span in spans] == [
        (at, "Ambiguous: this quote occurs 2 times in the text.") for at in (6, 15)
    ]
    assert "marked where they first occur: 3" in remarks
    assert "their text lacks them: 1" in remarks


def test_an_ambiguous_piece_goes_beside_the_rest_of_its_quote():
    spans, remarks = find(
        "The fee is due. Far, far away. The fee is refunded.", ["The fee", "refunded"]
    )
    assert [span.start for span in spans] == [31, 42]
    assert "nearest to their other pieces: 1" in remarks


@settings(max_examples=60)
@given(st.lists(st.text("aß😀ÉİΣ.“", min_size=1, max_size=4), min_size=3, max_size=8), st.data())
def test_a_quote_is_found_whatever_its_whitespace(words, data):
    text = freeze("\n ".join(f"{word}{number}x" for number, word in enumerate(words)))
    first = data.draw(st.integers(0, len(words) - 2))
    wanted = text.split()[first : first + 2]
    [span], remarks = find(text, ["\xa0".join(wanted)])
    assert (text[span.start : span.end].split(), remarks) == (wanted, "")


def test_case_and_punctuation_are_ignored_only_as_a_last_resort():
    text = "So: the claim, fails. Die Straße ist zu. so the claim fails"
    spans, remarks = find(text, ["so the claim fails"], ["DIE STRASSE, IST ZU"])
    assert [(span.start, span.end) for span in spans] == [(41, 59), (22, 39)]
    assert remarks == "Quotes that match only if case and punctuation are ignored: 1 (doc)"
    [span], remarks = find("A nonexclusive right", ["exclusive"])
    assert span.note == "This quote matches only inside a word."


CUAD = {
    "master_clauses.csv": "Filename,Parties,Parties-Answer,Audit Rights,Audit Rights- Answer\n"
    "A&B Café .PDF',\"['Acme', 'Zed']\",x,\"['Zed may <omitted> the books.']\",Yes\n"
    "Lost.pdf,[],,[],No\n",
    "full_contract_txt/Part_I/A_B Cafe.txt": "😀 Acme hires.\r\nZed may always audit the\r\nbooks.",
    "full_contract_txt/Extra.txt": "No row.",
}


def test_cuad_matches_names_splits_quotes_and_reports_the_rest(tmp_path):
    [record], remarks = read(write(tmp_path, CUAD))
    assert quoted(record) == [
        ("Parties", "Acme"),
        ("Parties", "Zed"),
        ("Audit Rights", "Zed may"),
        ("Audit Rights", "the\nbooks."),
    ]
    assert [label.name for label in record.scheme] == ["Parties", "Audit Rights"]
    assert "its text is missing: 1 (Lost.pdf)" in remarks
    assert "no row for them: 1 (Extra.txt)" in remarks


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("['Acme', 'Zed']", "Acme", "line 2: Parties: the cell 'Acme' is not a list"),
        ("Lost.pdf,[],,[],No\n", "Lost.pdf,[]", "line 3: it has 2 cells for 5 columns"),
        ("Lost.pdf,[],,[],No\n", 'Lost.pdf,"[', "the table is damaged"),
        ("Filename", "File", "no column Filename"),
    ],
)
def test_a_damaged_cuad_table_is_refused(tmp_path, old, new, words):
    table = CUAD["master_clauses.csv"].replace(old, new)
    with pytest.raises(SiduError, match=words):
        read(write(tmp_path, CUAD | {"master_clauses.csv": table}))


def test_the_real_cuad_whose_test_contracts_the_built_in_model_never_saw(data):
    records, remarks = read(data / "cuad.zip")
    with zipfile.ZipFile(data / "cuad.zip") as archive:
        rows = list(
            csv.DictReader(io.StringIO(archive.read("CUAD_v1/master_clauses.csv").decode()))
        )
    assert (len(records), len(records[0].scheme)) == (len(rows), 41)
    assert all(label.description for label in records[0].scheme)
    assert "skipped" not in remarks
    for record, row in zip(records, rows, strict=True):
        quotes = "".join(ast.literal_eval(row["Insurance"])).replace("<omitted>", "")
        found = "".join(text for label, text in quoted(record) if label == "Insurance")
        assert "".join(found.split()) == "".join(quotes.split())
    learnt = read_learnt_from(local_folder("contracts"))
    trained_on = {record.text for record in records if record.split == "train"}
    roles = {(r.text in trained_on or r.split, learnt.role_of(text_hash(r.text))) for r in records}
    assert roles == {(True, "train"), ("val", "val"), ("test", None)}


def test_cuads_split_is_fixed_by_name():
    splits = [split_of(f"Contract {number}") for number in range(2000)]
    shares = [splits.count(split) / 2000 for split in ("train", "val", "test")]
    assert shares == pytest.approx([0.7, 0.1, 0.2], abs=0.03)


def nli(indices):
    verdicts = {"h": {"choice": "Contradiction", "spans": indices}, "i": {"choice": "NotMentioned"}}
    agreement = {"file_name": "a.pdf", "text": "😀 One.\r\nNo copies.", "spans": [[0, 6], [8, 18]]}
    labels = {key: {"short_description": key.upper(), "hypothesis": "So."} for key in "hi"}
    documents = [agreement | {"annotation_sets": [{"annotations": verdicts}]}]
    return json.dumps({"documents": documents, "labels": labels})


def test_contract_nli_keeps_the_evidence_of_a_contradiction(tmp_path):
    [record], _ = read(write(tmp_path, {"dev.json": nli([1])}) / "dev.json")
    assert (record.split, quoted(record)) == ("val", [("H (contradicted)", "No copies.")])
    assert list(record.labels.values()) == [["H (contradicted)"]]
    with pytest.raises(SiduError, match="document 1: it has no span number -1"):
        read(write(tmp_path, {"dev.json": nli([-1])}))


def test_the_real_contract_nli(data):
    records, _ = read(data / "contract-nli")
    first = json.loads((data / "contract-nli" / "dev.json").read_bytes())["documents"][0]
    places = first["annotation_sets"][0]["annotations"]["nda-11"]["spans"]
    expected = [first["text"][slice(*first["spans"][index])] for index in places]
    assert [
        text for name, text in quoted(records[0]) if name == "No reverse engineering"
    ] == expected
    assert (len(records), len(records[0].scheme)) == (61, 34)


def test_zaidans_tags_become_spans(tmp_path):
    files = {
        "withRats_neg/negR_001.txt": "😀 it is <NEG> dull </NEG> and <NEG> long , slow </NEG>",
        "withRats_pos/pos_900.txt": "fine",
        "noRats_neg/neg_001.txt": "it is dull",
    }
    (tagged, plain), remarks = read(write(tmp_path, files))
    assert tagged.text == "😀 it is dull and long , slow"
    assert quoted(tagged) == [("NEG", "dull"), ("NEG", "long , slow")]
    assert (list(plain.labels.values()), plain.spans) == ([["POS"]], [])
    assert "Copies without rationales skipped: 1" in remarks


@pytest.mark.parametrize("text", ["a <NEG> b", "a </NEG> b", "<NEG> a </POS>", "<NEG> <NEG> a"])
def test_unpaired_tags_are_refused(tmp_path, text):
    with pytest.raises(SiduError, match=r"negR_001.txt: .*(no partner|never closed)"):
        read(write(tmp_path, {"negR_001.txt": text}))


def test_the_real_tagged_reviews(data):
    records, _ = read(data / "zaidan-tagged.zip")
    with zipfile.ZipFile(data / "zaidan-tagged.zip") as archive:
        tagged = archive.read("withRats_neg/negR_000.txt").decode()
    expected = [part.split("</NEG>")[0].strip() for part in tagged.split("<NEG>")[1:]]
    [record] = (record for record in records if record.name == "negR_000.txt")
    assert [text for _, text in quoted(record)] == expected
    assert (len(records), sum(len(record.spans) for record in records)) == (44, 381)


@pytest.fixture
def asylex(tmp_path):
    texts = {
        "2002canlii7.txt": "A Roma family applied. The claim is ACCEPTED.",
        "2009canlii7.txt": "Another matter. It is rejected.",
        "2004canlii8.txt": "He is a Chinese Christian from Romania.",
        "2004canlii9.txt": "One twin.",
        "2005canlii9.txt": "The other twin.",
    }
    with tarfile.open(tmp_path / "cases_anonymized_txt_raw.tar.gz", "w:gz") as archive:
        for name, text in texts.items():
            entry = tarfile.TarInfo(f"cases_anonymised_raw_text/{name}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    tables = {
        "outcome_train_test/test_dataset_gold.csv": ";decisionID;decision_outcome\n0;7.0;1\n1;;0\n",
        "outcome_train_test/train_dataset_silver.csv": "decisionID;decision_outcome\n"
        "7;0\n8;2\n9;0\n10;0\n",
        "determination_label_extracted_sentences.csv": "decisionID;"
        "extracted_sentences_determination\n7;['the claim is accepted']\n7;['not there']\nx1;[]\n",
        "main_and_case_cover_all_entities_inferred.csv": "decisionID;Text;NORP\n"
        "8;he is a chinese christian;['chinese', 'Christian']\n8;from romania;['romanian']\n"
        "9;one twin;['Roma']\n9;the other twin;['Indian']\n",
    }
    return write(tmp_path, tables)


def test_asylex_outcomes_are_peoples_only_where_they_are_gold(asylex):
    (gold, silver), remarks = read(asylex)
    assert (gold.name, gold.split, silver.split) == ("2002canlii7.txt", "test", "train")
    given = [{who.is_model: names for who, names in r.labels.items()} for r in (gold, silver)]
    assert given == [{False: ["Granted"], True: ["Rejected"]}, {True: ["Uncertain"]}]
    assert quoted(gold) == [("Granted", "The claim is ACCEPTED")]
    assert gold.spans[0].author.is_model
    for words in (
        "not a number: 2",
        "several texts equally: 1",
        "missing or empty: 1",
        "lacks them: 1",
    ):
        assert words in remarks
    assert "asylex-norp" in remarks


def test_asylex_norp_is_model_labelled(asylex):
    (record, *twins), _ = read(asylex, "asylex-norp")
    assert [list(twin.labels.values()) for twin in twins] == [[["roma"]], [["indian"]]]
    assert quoted(record) == [
        (name, "He is a Chinese Christian") for name in ("chinese", "christian")
    ]
    assert [author.is_model for author in record.labels] == [True]
