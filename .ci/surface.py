"""Records the public Rust surface in crates/surface.txt, or with --check fails if it has changed.

The workspace warns of any `pub` item that is not reachable, so every one in the source is public.
A line may be added to the record; one that is changed or removed breaks somebody's program.
"""

import difflib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

CRATES = Path(__file__).resolve().parent.parent / "crates"
RECORD = CRATES / "surface.txt"
FUNCTION = re.compile(r"^( *)(pub (?:const )?fn [^{]*)\{", re.MULTILINE)
OTHER = re.compile(r"^( *)(pub (?:const(?! fn)|type) [^=]*|pub (?:struct|enum|trait) \w+)", re.MULTILINE)
IMPL = re.compile(r"^impl\b([^{]*)\{", re.MULTILINE)
ENUM = re.compile(r"^pub enum (\w+)[^{]*\{(.*?)^\}|^keywords! \{.*?^    (\w+) \{(.*?)^    \}", re.M | re.S)


def tidy(text: str) -> str:
    return re.sub(r"\( |,? \)", lambda found: found[0].strip(", "), " ".join(text.split())).rstrip(",")


def items(source: str, public: set[str]) -> Iterator[str]:
    blocks = list(IMPL.finditer(source))
    for found in [*FUNCTION.finditer(source), *OTHER.finditer(source)]:
        owners = [block[1] for block in blocks if found[1] and block.start() < found.start()]
        if "$" not in found[2]:
            yield "".join(f"{tidy(owner)}: " for owner in owners[-1:]) + tidy(found[2])
    for block in blocks:
        if (target := re.search(r" for &?(\w+)", block[1])) and target[1] in public:
            yield f"impl {tidy(block[1])}"
    for found in ENUM.finditer(source):
        for variant in re.findall(r"^ +(\w.*),$", found[2] or found[4], re.MULTILINE):
            yield f"{found[1] or found[3]}::{variant}"


def surface() -> Iterator[str]:
    for crate in ["kstep", "kstep-cli", "kstep-io", "kstep-plot"]:
        sources = [path.read_text(encoding="utf-8") for path in (CRATES / crate / "src").rglob("*.rs")]
        public = set(re.findall(r"^pub (?:struct|enum) (\w+)", "".join(sources), re.MULTILINE))
        yield from sorted({f"{crate}  {item}\n" for source in sources for item in items(source, public)})


if __name__ == "__main__":
    if "--check" not in sys.argv:
        RECORD.write_text("".join(surface()), encoding="utf-8")
    recorded = RECORD.read_text(encoding="utf-8").splitlines(keepends=True)
    if changes := "".join(difflib.unified_diff(recorded, list(surface()), "recorded", "now", n=0)):
        sys.exit(f"{changes}The public surface has changed. If that is meant, run python .ci/surface.py")
