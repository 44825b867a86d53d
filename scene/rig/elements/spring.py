"""Springs and dampers between two points."""

from typing import Any

from ....solver.elements.spring import Spring
from ....solver.spatial.values import Table
from ...host.parts import Part
from ..builder import Builder
from ..reader import Reader, tidy


def read(part: Part, reader: Reader) -> Spring:
    settings = part.owner.trunnion_spring
    a, b = reader.ends(part, settings)
    return Spring(
        part.name,
        a,
        b,
        point_a=reader.point(part),
        point_b=reader.point(reader.end(part, settings.end)),
        stiffness=tidy(settings.stiffness),
        damping=tidy(settings.damping),
        rest_length=reader.length(settings.rest_length) if settings.use_rest_length else None,
        preload=tidy(settings.preload),
        curve=read_curve(settings.curve),
        damping_curve=read_curve(settings.damping_curve),
    )


def write(spring: Spring, builder: Builder) -> Any:
    empty = builder.empty(spring.name, "SPRING", spring.point_a, spring.a, spring.b)
    settings = empty.trunnion_spring
    builder.refer(settings.a, spring.a)
    builder.refer(settings.b, spring.b)
    settings.end = builder.empty(f"{empty.name} End", "END", spring.point_b, spring.b, spring.a)
    settings.stiffness, settings.damping = spring.stiffness, spring.damping
    settings.preload = spring.preload
    settings.use_rest_length = spring.rest_length is not None
    drawn = (settings.end.location - empty.location).length
    given = spring.rest_length
    settings.rest_length = drawn if given is None else given / builder.scale
    write_curve(settings.curve, spring.curve)
    write_curve(settings.damping_curve, spring.damping_curve)
    return empty


def read_curve(curve: Any) -> Table | None:
    if not curve.points:
        return None
    x, y = zip(*sorted((tidy(point.x), tidy(point.y)) for point in curve.points), strict=True)
    return Table(
        x,
        y,
        interpolation="smooth" if curve.smooth else "linear",
        outside="extrapolate" if curve.extrapolate else "hold",
        noise=tidy(curve.noise),
    )


def write_curve(curve: Any, table: Table | None) -> None:
    if table is None:
        return
    curve.smooth = table.interpolation == "smooth"
    curve.extrapolate = table.outside == "extrapolate"
    curve.noise = table.noise
    for x, y in zip(table.x, table.y, strict=True):
        point = curve.points.add()
        point.x, point.y = x, y
