"""Simulate particles in a box, with a small vector class."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass


@dataclass
class Vector:
    x: float
    y: float

    def __add__(self, other: Vector) -> Vector:
        return Vector(self.x + other.x, self.y + other.y)

    def __sub__(self, other: Vector) -> Vector:
        return Vector(self.x - other.x, self.y - other.y)

    def __mul__(self, factor: float) -> Vector:
        return Vector(self.x * factor, self.y * factor)

    def length(self) -> float:
        return math.sqrt(self.x**2 + self.y**2)


@dataclass
class Particle:
    place: Vector
    speed: Vector


def step(particles: list[Particle], time: float) -> None:
    for particle in particles:
        force = Vector(0.0, -1.0)
        for other in particles:
            if other is not particle:
                gap = particle.place - other.place
                force = force + gap * (0.01 / (gap.length() + 0.1) ** 3)
        particle.speed = particle.speed + force * time
    for particle in particles:
        particle.place = particle.place + particle.speed * time
        if particle.place.y < 0:
            particle.speed.y = abs(particle.speed.y)


def main() -> None:
    dice = random.Random(6)
    particles = [Particle(Vector(dice.random(), dice.random()), Vector(0.0, 0.0)) for _ in range(100)]
    for _ in range(100):
        step(particles, 0.005)
    print(f"{sum(particle.speed.length() for particle in particles):.4f}")


main()
