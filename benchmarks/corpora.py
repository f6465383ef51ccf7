"""Fetches the public corpora, checks them, and lays out the splits that the recipes read."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import urlopen

import docred

PREPARED = Path("runs/data")
HOST = "https://raw.githubusercontent.com"
_PRGC = "hy-struggle/PRGC/8bbaf340472d232f09a0b8004457b712e1ff1a66/data"
_PFN = "Coopercoppers/PFN/6173b3e6b048d1307766ee5d2f8178b30d6675b2/data"
FOLDERS = {
    **{name: f"{_PRGC}/{name}" for name in ("WebNLG", "WebNLG-star", "NYT", "NYT-star")},
    "CoNLL04": f"{_PFN}/CONLL04",
    "SciERC": f"{_PFN}/SCIERC",
    "Re-DocRED": "tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data",
}
CHECKSUMS: dict[str, str] = json.loads(Path(__file__).with_name("checksums.json").read_bytes())
NYT_5K = 4500  # of the validation sentences, those that NYT-5k trains on
DOCRED_SPLITS = {"train": slice(760), "validation": slice(760, 800), "test": slice(800, 900)}


class Corpus(NamedTuple):
    folder: str
    match: str = "exact"


CORPORA = {
    "webnlg": Corpus("WebNLG"),
    "webnlg-star": Corpus("WebNLG-star"),
    "nyt": Corpus("NYT"),
    "nyt-star": Corpus("NYT-star"),
    "nyt-5k": Corpus("NYT"),
    "nyt-star-5k": Corpus("NYT-star"),
    "conll04": Corpus("CoNLL04", "typed_span"),
    "scierc": Corpus("SciERC", "typed_span"),
    "re-docred": Corpus("Re-DocRED"),
}


def fetch(name: str, data: Path | None, host: str = HOST) -> bytes:
    """A file such as `WebNLG/test_triples.json`, from `data` or else from its pinned copy."""
    folder, file = name.split("/")
    path = (data or PREPARED / "downloads") / name
    if data is not None or path.exists():
        content = path.read_bytes()
    elif name in _LOCAL_ONLY:
        raise SystemExit(f"{name} cannot be downloaded as one file: see docs/results.md, and pass --data.")
    else:
        with urlopen(f"{host}/{FOLDERS[folder]}/{file}", timeout=60) as response:
            content = response.read()
    found = hashlib.sha256(content).hexdigest()
    if name not in CHECKSUMS:
        print(f"No checksum is on record for {name}. Its SHA-256 is {found}.")
    elif found != CHECKSUMS[name]:
        raise SystemExit(f"{name} is not the pinned file: its SHA-256 is {found}, not {CHECKSUMS[name]}.")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return content


_LOCAL_ONLY = [
    f"Re-DocRED/{file}" for file in ("test_revised_first400.json", "rel_info.json", "unlabelled_documents.txt")
]


def prepare(name: str, data: Path | None = None, host: str = HOST) -> Path:
    """Write a corpus's `train.json`, `validation.json` and `test.json`, and give their folder."""
    source, folder = CORPORA[name].folder, PREPARED / name

    def read(file: str) -> Any:
        return json.loads(fetch(f"{source}/{file}", data, host))

    folder.mkdir(parents=True, exist_ok=True)
    if source == "Re-DocRED":
        documents, names = read("dev_revised.json") + read("test_revised_first400.json"), read("rel_info.json")
        splits = {
            split: [sentence for document in documents[part] for sentence in docred.sentences(document, names)]
            for split, part in DOCRED_SPLITS.items()
        }
        splits |= {"test_documents": documents[DOCRED_SPLITS["test"]], "names": names}
        (folder / "unlabelled.txt").write_bytes(fetch(f"{source}/unlabelled_documents.txt", data, host))
    else:
        held = read("dev_triples.json" if source in ("CoNLL04", "SciERC") else "val_triples.json")
        train, held = (held[:NYT_5K], held[NYT_5K:]) if name.endswith("-5k") else (read("train_triples.json"), held)
        splits = {"train": train, "validation": held, "test": read("test_triples.json")}
    for split, records in splits.items():
        content, path = json.dumps(records).encode(), folder / f"{split}.json"
        if not path.exists() or path.read_bytes() != content:  # another run may be reading it
            path.write_bytes(content)
    return folder
