"""What all segments of a pack share, and what stays fixed between compactions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from engine.pack.columns import ColumnWriter, StoredColumns
from engine.pack.fill import Fill
from engine.pack.projection import Projection, Tier


@dataclass(frozen=True)
class Basis:
    name: str
    projection: Projection
    fill: Fill

    @classmethod
    def read(cls, name: str, columns: StoredColumns) -> Self:
        projection = Projection(columns["mean"], {tier: columns[f"{tier}_axes"] for tier in Tier})
        return cls(name, projection, Fill(columns["probes"], float(columns["slope"][0])))

    def write(self, pack_folder: Path) -> None:
        writer = ColumnWriter(pack_folder / self.name)
        writer.append(mean=self.projection.mean)
        writer.append(**{f"{tier}_axes": axes for tier, axes in self.projection.axes.items()})
        writer.append(probes=self.fill.probes, slope=np.array([self.fill.slope]))
        writer.seal()
