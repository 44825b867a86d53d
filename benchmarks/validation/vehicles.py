"""Trailers and two-wheelers against geometry, theory and the benchmark bicycle."""

from support import other_vehicles as vehicles

TURNS = (("motorcycle", 15, 40), ("motorcycle", 40, 300), ("bicycle", 3, 6), ("bicycle", 6, 12))


def checks():
    for kind in vehicles.TRAINS:
        yield f"Trailer, {kind}: off-tracking on a circle", vehicles.off_tracking(kind), 0.01
    leans = [vehicles.steady_lean(*each) for each in TURNS]
    yield "Two-wheelers: lean in a steady turn (°)", max(abs(a - b) for a, b in leans), 1.0
    weave, capsize = vehicles.stable_speeds()
    yield "Benchmark bicycle: weave speed", abs(weave / 4.292 - 1.0), 0.02
    yield "Benchmark bicycle: capsize speed", abs(capsize / 6.024 - 1.0), 0.02
