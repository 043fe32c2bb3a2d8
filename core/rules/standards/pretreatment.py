"""Runoff that must be treated before it is infiltrated."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from ...drainage.design import Design
from ...drainage.network import Kind
from ...inputs.layer import Feature
from ...land.geometry import shapes
from ...land.geometry.practices import may_infiltrate
from ..checks import Check, at_least
from ..packs.conditions import Condition
from ..phrases import Phrase, rule_text
from ..standard import NO_INFILTRATION, Standard
from ..study import Study

_NOT_NEEDED = Phrase("{Its} runoff needs no pretreatment.")
_THROUGH = Phrase("All of its parking and road runoff first passes through {names:list}.")
_PRETREATS = ("detention", "swale", "filter_strip")


def _pretreated_by(study: Study, design: Design, practice: Feature) -> list[str]:
    """The practices that its runoff comes through; none if any parking or road reaches it directly."""
    network, found = design.proposed, []
    pretreats = {each.label for each in study.practices if each["kind"] in _PRETREATS}
    traffic = shapes.union(each.geometry for each in study.standing_paving("parking", "road", None))
    direct = [each for each in network.places if each.name == practice.label and each.kind is not Kind.AREA]
    for place in direct:  # which grows
        for source in (link.source for link in network.links if link.target == place):
            if source in network.areas:
                land = network.areas[source].shed.shape
                if traffic.is_empty or land.is_empty or land.intersection(traffic).area > shapes.SLIVER_SQFT:
                    return []
            elif source.name not in pretreats:
                direct.append(source)
            elif design.areas(network, source):
                found.append(source.name)
    return found


@dataclass(frozen=True, kw_only=True)
class Pretreatment(Standard[Feature]):
    """Parking and road runoff passes through another practice before it reaches an infiltration practice. Where the
    network does not show that, it goes to the engineer, with `text`."""

    type_name = "pretreatment"
    kind, section = "infiltration", "Infiltration"
    if_none = NO_INFILTRATION

    practices: Annotated[Condition, "the infiltration practices that need it"]

    def subjects(self, study: Study) -> list[Feature]:
        return may_infiltrate(study.practices_under(None))

    def compare(self, study: Study, practice: Feature) -> Iterator[Check]:
        check, covered = Check.on(self, practice), study.covers(self.practices, practice)
        if not covered.holds:
            yield check.wanting(covered.needs) if covered.holds is None else check.absent(_NOT_NEEDED())
            return
        names = _pretreated_by(study, design, practice) if isinstance(design := study.routing.design, Design) else []
        check = check.saying(_THROUGH(names=names)) if names else check
        yield check.comparing(at_least(len(names), 1, rule_text(self)).discretionary())
