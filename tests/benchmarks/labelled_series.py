"""Series whose changes are known: public ones, and simulated ones. Each is (values, changes)."""

import csv
import math
import random


def read(file, column, label):
    """Leaves out the probes that failed. A label on one of them goes to the next value."""
    values, changes = [], set()
    with open(file, newline="") as lines:
        for row in csv.DictReader(lines):
            if row[label] == "1":
                changes.add(len(values))
            if float(row[column]) > 0:
                values.append(float(row[column]))
    return values, sorted(changes)


def student(rng, degrees):
    return rng.gauss(0, 1) / math.sqrt(rng.gammavariate(degrees / 2, 2) / degrees)


def correlated(rng, count):
    value = 0
    return [value := 0.5 * value + 0.87 * student(rng, 3) for _ in range(count)]


def each(draw):
    return lambda rng, count: [draw(rng) for _ in range(count)]


NOISES = {
    "t3": each(lambda rng: student(rng, 3)),
    "t2": each(lambda rng: student(rng, 2)),
    "lognormal": each(lambda rng: rng.lognormvariate(0, 1) - 1),
    "spikes": each(lambda rng: rng.gauss(0, 1) + (rng.random() < 0.05) * rng.expovariate(1 / 20)),
    "correlated": correlated,
}


def simulate(rng, noise, count, steps):
    """Noise of 0.5 to 3%, and steps of 3 to 30%, up or down, at least 10 values apart."""
    changes = []
    while len(changes) < steps:
        place = rng.randrange(10, count - 9)
        if all(abs(place - other) >= 10 for other in changes):
            changes.append(place)
    scale = rng.choice([0.005, 0.01, 0.02, 0.03])
    level, values = 1000.0, []
    for i, draw in enumerate(NOISES[noise](rng, count)):
        if i in changes:
            level *= (1 + 0.03 * 10 ** rng.random()) ** rng.choice([-1, 1])
        values.append(level * max(1 + scale * draw, 0.05))
    return values, sorted(changes)


def sets(data, part):
    """The detector's constants were chosen on the part "tuning" and never on "held-out"."""
    half = slice(0 if part == "tuning" else 1, None, 2)
    rng = random.Random(part)
    files = {name: sorted((data / name).glob("*.csv"))[half] for name in ("rtt", "mozilla-talos")}
    if not all(files.values()):
        raise SystemExit(f"{data} must have the folders rtt and mozilla-talos")
    return {
        "rtt": [read(file, "rtt_ms", "cp") for file in files["rtt"]],
        "talos": [read(file, "value", "expected_alert") for file in files["mozilla-talos"]],
        "steps": [
            simulate(rng, noise, count, rng.randint(1, 4))
            for noise in NOISES
            for count in (100, 300, 1000)
            for _ in range(20)
        ],
        "flat": [
            simulate(rng, noise, count, 0)
            for noise in NOISES
            for count in (30, 100, 300, 1000)
            for _ in range(50)
        ],
    }


def score(series, found, margin=5):
    """Hits, misses and false alarms. Each label and each alarm is matched at most once."""
    hits = 0
    for (_, changes), alarms in zip(series, found, strict=True):
        left = sorted(alarms)
        for change in changes:
            near = [alarm for alarm in left if abs(alarm - change) <= margin]
            if near:
                left.remove(near[0])
                hits += 1
    return hits, sum(len(changes) for _, changes in series) - hits, sum(map(len, found)) - hits
