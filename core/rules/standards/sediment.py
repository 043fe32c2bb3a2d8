"""Soil loss from the disturbed land."""

import math
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import shapely

from ...base.entries import Among, Mark, Rule, WrongKey
from ...base.measuring import measured
from ...base.units import SQFT_PER_ACRE, rounded
from ...drainage import claims
from ...drainage.basins import Basin
from ...drainage.comparison import FIGURES, Compared, Result, compare
from ...drainage.conveyances import capacity_cfs, planned, size_needs
from ...drainage.design import BasinInStorm, Design
from ...drainage.discharges import Discharge
from ...drainage.drawn_areas import area_faults
from ...drainage.land_cover import weighted
from ...drainage.method import Storm
from ...drainage.network import Kind, Place
from ...drainage.own_figures import own_cn
from ...drainage.performance import Performance, Range
from ...drainage.releases import PeakLimit, Release, releases, storage_needed_cuft
from ...drainage.remedies import bypass_cfs, remedy
from ...drainage.runoff import CONDITIONS, GIVEN, Catchment, land_use
from ...erosion.soil_loss import DISCLAIMER
from ...hydrology.curve_numbers import as_used
from ...hydrology.devices import DeviceKind, opens_at_ft, own_flow_cfs
from ...hydrology.hydrographs import runoff_coefficient, runoff_in
from ...inputs.facts import QUANTITIES, Facts, Quantity
from ...inputs.layer import Feature
from ...inputs.needs import WHOLE_SURFACE, WIDER_DEM, Need, Needs, NotSupplied, Unavailable, inputs
from ...inputs.site import Site
from ...inputs.spec import LAYERS, TEXTURES, WATERS
from ...inputs.values import key
from ...land.geometry import shapes
from ...land.geometry.borings import Boring, borings_for, highest_groundwater, levels_under
from ...land.geometry.clearances import Clearance, clearances
from ...land.geometry.exclusions import WATER_TABLE, ExclusionZones, KarstDistances, SourceArea, WellDistances, Zone
from ...land.geometry.paving import BUILDINGS, lacks_buildings, paved_after
from ...land.geometry.practices import HALF_ROAD_FT, INFILTRATING, access_routes, may_infiltrate
from ...land.geometry.protective_areas import Encroachment
from ...land.geometry.water_classes import Widths
from ...land.geometry.waters import DELINEATION, MARKED_WETLAND_FT, WHOLE_WETLAND, Basis, Doubt, Water, mapped_edge, standing
from ...land.terrain_study import available
from ..applicability import EXEMPTIONS, check_exemption
from ..checks import EXEMPTION, Check, Comparison, at_least, at_most, flow_within, for_engineer, none_of
from ..packs.conditions import Condition, Truth, evaluate, quantity, with_practice
from ..packs.pack import Asks, Exemption, Lifts
from ..phrases import FOR_ENGINEER, LOWER_BOUND, TEXT, Phrase, Reason, Request, rule_text
from ..standard import NO_INFILTRATION, Figures, Standard, searched
from ..study import Study
from ..tested import is_near, stated

_UNDISTURBED = Phrase("No land is disturbed.")
_LOSS = Phrase(
    "The disturbed land would lose about {mean:,.1f} tons per acre in a year, against a limit of {limit:g}; "
    "{over:acres} are over it."
)
_CUT = Phrase("Controls and a shorter exposure must cut that by {pct:.0f}%.")
_UNSCREENED = Phrase("{sqft:acres} could not be screened.", "")
_SCREENING = Phrase(DISCLAIMER)


@dataclass(frozen=True, kw_only=True)
class Sediment(Standard[None]):
    """Screens soil loss by the USLE against a limit. It is never `met`: a screening of bare ground is not the
    calculation that an ordinance asks for."""

    type_name = "sediment"
    kind, section = "sediment", "Runoff and sediment"

    tons_ac_yr: Annotated[float, "the limit"]

    def is_over(self, tons_ac_yr: float) -> bool:
        return round(tons_ac_yr, 2) > self.tons_ac_yr

    @property
    def whole(self) -> Check:
        return Check(self, subject="screening")

    def compare(self, study: Study, _: None) -> Iterator[Check]:
        pieces = available(study.soil_loss)
        known = [(piece.shape, loss) for piece in pieces if (loss := piece.tons_ac_yr) is not None]
        unknown = [piece for piece in pieces if piece.tons_ac_yr is None]
        needs = [Need("SOILS", "k_factor") if piece.k is None else WIDER_DEM for piece in unknown]
        if not known:
            yield self.whole.wanting(needs) if needs else self.whole.absent(_UNDISTURBED())
            return
        mean = round(sum(shape.area * loss for shape, loss in known) / sum(shape.area for shape, _ in known), 2)
        over = shapes.union(shape for shape, loss in known if self.is_over(loss))
        reasons = [_LOSS(mean=mean, limit=self.tons_ac_yr, over=over.area)]
        if mean > self.tons_ac_yr:
            reasons.append(_CUT(pct=100 * (1 - self.tons_ac_yr / mean)))
        if unknown:
            reasons.append(_UNSCREENED(sqft=sum(piece.shape.area for piece in unknown)))
        check = self.whole.saying(*reasons, _SCREENING()).showing(mean, self.tons_ac_yr, "tons/ac/yr")
        yield check.having(is_target=True, place=over).wanting(needs)
