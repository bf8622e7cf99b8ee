"""`explain PACKAGE`, and `explain packages`, which puts all the records into sentences."""

import json

from conftest import ROOT


def test_the_whole_table_has_every_substitute(shell):
    page = shell.run("explain packages --format markdown").out
    assert all(each["reason"] in page for each in json.loads((ROOT / "catalog/substitutes.json").read_text()))


def test_a_made_up_package_is_explained_from_all_three_tables(shell):
    records = {
        "packages": {"name": "fast-fft", "role": "extension", "match": "table", "from": "default", "about": "Quick"},
        "compatibility": {"id": "a", "package": "fast-fft", "versions": "<2", "torch": "2.9", "broken": "it hangs"},
        "substitutes": {"id": "b", "name": "fast-*", "action": "leave-out", "platform": "windows", "reason": "no DLL"},
    }
    for table, record in records.items():
        shell.file(f"site/{table}.json", json.dumps([record | {"source": f"our {table}"}]))
    said = shell.ask("explain Fast_FFT --catalog site").json["package_manual"]
    assert [(each["text"], each["source"]) for each in said] == [
        ("Quick. It is taken from your default index.", "our packages"),
        ("When required on Windows, it is left out, because no DLL.", "our substitutes"),
        ("`<2` does not work with torch `2.9`: it hangs.", "our compatibility"),
    ]
    text = " ".join(shell.run("explain fast-fft --catalog site").out.split())
    assert all(f"{each['text']} Source: {each['source']}" in text for each in said)


def test_a_code_or_a_sentence_that_matches_a_pattern_is_no_package(shell):
    assert "package_manual" not in shell.ask("explain rocm-sdk-skew").json
    shell.run("explain", "tensorrt is what I would like", status=2)
