"""Draws sine-steer.svg."""

import sys
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
sys.path.insert(0, str(FOLDER.parents[1] / "tests"))

from support.vehicle_checks import sine_steer  # noqa: E402

LEFT, WIDTH, HEIGHT, PITCH = 50, 640, 80, 112


def chart(row, title, times, values):
    top, reach = 26 + row * PITCH, float(f"{1.1 * np.abs(values).max():.2g}")
    x, y = LEFT + WIDTH * times / times[-1], top + 0.5 * HEIGHT * (1 - values / reach)
    yield f'<text x="{LEFT}" y="{top - 8}" font-weight="bold">{title}</text>'
    for share in (-1, 0, 1):
        level = top + 0.5 * HEIGHT * (1 - share)
        yield f'<path d="M{LEFT} {level}h{WIDTH}" stroke="#ddd"/>'
        yield f'<text x="{LEFT - 6}" y="{level + 4}" text-anchor="end">{share * reach:g}</text>'
    points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True))
    yield f'<polyline points="{points}" fill="none" stroke="#1463c4" stroke-width="2"/>'


def main():
    times, motion = np.linspace(0, 5, 201), sine_steer()
    sample, centre = motion.at(times), motion.mechanism.bodies[0].com
    R = sample.displacement("Car")[:, :3, :3]
    curves = {
        "Steer (°)": np.degrees(sample.report("Car Driver", "steer")),
        "Yaw rate (°/s)": np.degrees(sample.angular_velocity("Car")[:, 2]),
        "Lateral acceleration (m/s²)": np.sum(sample.acceleration("Car", centre) * R[:, :, 1], 1),
        "Roll (°)": np.degrees(np.arctan2(R[:, 2, 1], R[:, 2, 2])),
    }
    bottom = len(curves) * PITCH + 14
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="710" height="{bottom + 10}"'
        ' font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>'
    ]
    for row, (title, values) in enumerate(curves.items()):
        lines += chart(row, title, times, values)
    for second in range(6):
        x = LEFT + WIDTH * second / 5
        lines.append(f'<text x="{x}" y="{bottom}" text-anchor="middle">{second} s</text>')
    (FOLDER / "sine-steer.svg").write_text("\n".join([*lines, "</svg>\n"]), encoding="utf-8")


if __name__ == "__main__":
    main()
