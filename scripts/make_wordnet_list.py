"""Makes the word list of the `wordnet` filter from Princeton WordNet 3.0.

    python scripts/make_wordnet_list.py DICT

DICT is the folder that holds index.noun: WordNet's `dict`, or /usr/share/wordnet on Debian.
"""

import gzip
import sys
from pathlib import Path

from vidtag import tag_key

TARGET = Path(__file__).parents[1] / "plugins" / "vidtag_plugins" / "filters" / "wordnet_list"
SOURCES = ("index.noun", "index.verb", "index.adj", "index.adv", "noun.exc")


def main(folder: Path) -> None:
    lines = {name: (folder / name).read_text("ascii").splitlines() for name in SOURCES}
    # Each index opens with the licence, in numbered lines that start with a space.
    licence = [line.strip().partition(" ")[2] for line in lines["index.noun"] if line.startswith(" ")]
    words = {tag_key(line.split()[0]) for part in lines.values() for line in part if not line.startswith(" ")}
    (TARGET / "LICENSE").write_bytes("\n".join([*licence, ""]).encode())
    (TARGET / "words.txt.gz").write_bytes(gzip.compress("\n".join(sorted(words)).encode(), mtime=0))
    print(f"{len(words):,} words")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
