"""What the user handed over, before anything is read."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .mappings import Mappings
from .sources import Source


@dataclass(frozen=True)
class RasterFile:
    location: str
    name: str
    path: Path | None = None
    # The CRS that QGIS shows, where the user has set another than the file's.
    crs_wkt: str = ""


@dataclass
class Request:
    layers: dict[str, list[Source]] = field(default_factory=dict)
    rasters: dict[str, RasterFile] = field(default_factory=dict)
    submittal: Path | None = None
    # Project facts and options, by lower-case parameter name.
    settings: dict[str, Any] = field(default_factory=dict)
    mappings: Mappings = field(default_factory=Mappings)
    whitebox: str = ""
    cache: Path | None = None

    def paths(self) -> list[Path]:
        found = [source.path for sources in self.layers.values() for source in sources]
        found += [self.submittal, *(raster.path for raster in self.rasters.values())]
        return [path for path in found if path is not None]
