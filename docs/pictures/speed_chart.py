"""Draws speed.svg from the tables of docs/speed.md."""

from math import log10
from pathlib import Path

FOLDER = Path(__file__).parent
COLUMNS = {
    "Times as fast": "One evaluation, beside MuJoCo",
    "Warm ratio": "Warm run, beside the best peer",
}
WIDTH, ROW, ONE, DECADE = 640, 24, 290, 170


def ratios(column):
    """Each row's label and figure, from the first table that has the column."""
    tables = (FOLDER.parent / "speed.md").read_text(encoding="utf-8").split("\n\n")
    table = next(each for each in tables if f"| {column} |" in each)
    heading, _, *rows = (
        [cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines()
    )
    return [(row[0], float(row[heading.index(column)])) for row in rows]


def main():
    parts, y = [], 8
    for column, title in COLUMNS.items():
        y += ROW
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{title}</text>')
        for label, ratio in ratios(column):
            y += ROW
            end = ONE + DECADE * log10(ratio)
            colour = "#2b7bba" if ratio >= 1 else "#c8553d"
            parts += [
                f'<text x="24" y="{y}">{label}</text>',
                f'<path d="M{ONE} {y - 5}H{end:.0f}" stroke="{colour}" stroke-width="15"/>',
                f'<text x="{max(end, ONE) + 6:.0f}" y="{y}">{ratio:g} ×</text>',
            ]
        y += 8
    parts.append(f'<path d="M{ONE} 40V{y}" stroke="#666"/>')
    parts.append(
        f'<text x="{ONE}" y="{y + 18}" fill="#666">Times as fast, on a logarithmic scale</text>'
    )
    (FOLDER / "speed.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 30}"'
        ' font-family="sans-serif" font-size="14"><rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
