"""Long runs on wasm, at default accuracy, against references and theory. Prints a table.

Each module in `validation/` has `checks()`, which yields a claim, the figure and its limit.
Name modules on the command line to run only those.
"""

import sys
from importlib import import_module
from pathlib import Path

FOLDER = Path(__file__).parent
sys.path.insert(0, str(FOLDER.parent / "tests"))


def main(topics):
    failures = 0
    for topic in topics or sorted(path.stem for path in (FOLDER / "validation").glob("[!_]*.py")):
        print(f"\n| {topic.capitalize()} | Measured | Limit |\n|---|---|---|")
        for claim, measured, limit in import_module(f"validation.{topic}").checks():
            holds = measured <= limit
            failures += not holds
            print(
                f"| {claim} | {measured:.2g}{'' if holds else ' **fails**'} | {limit:.2g} |",
                flush=True,
            )
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
