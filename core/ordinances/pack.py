"""The shape of a rule pack. The loader checks a TOML file against these classes, field by field."""

from dataclasses import dataclass, field
from typing import Literal

FORMAT = 1
# The pack of the single tools whose rules only Wales has.
DEFAULT_PACK = "wales-384"
Under = Literal["erosion_control", "stormwater_management"]


@dataclass(frozen=True, kw_only=True)
class Condition:
    """One comparison of a fact, or `all` or `any` of other conditions. A limit may name another fact."""

    fact: str = ""
    at_least: float | str | None = None
    more_than: float | str | None = None
    at_most: float | str | None = None
    less_than: float | str | None = None
    one_of: tuple[str, ...] = ()
    none_of: tuple[str, ...] = ()
    all: tuple["Condition", ...] = ()
    any: tuple["Condition", ...] = ()

    def comparisons(self) -> list[tuple[str, float | str]]:
        limits = ((name, getattr(self, name)) for name in ("at_least", "more_than", "at_most", "less_than"))
        return [(name, limit) for name, limit in limits if limit is not None]

    def leaves(self) -> list["Condition"]:
        return [self] if self.fact else [leaf for each in (*self.all, *self.any) for leaf in each.leaves()]


@dataclass(frozen=True, kw_only=True)
class Rule:
    citation: str
    title: str
    text: str = ""
    reading: str = ""


@dataclass(frozen=True, kw_only=True)
class ConditionalRule(Rule, Condition):
    pass


@dataclass(frozen=True, kw_only=True)
class Trigger(ConditionalRule):
    official: bool = False
    needs_decision_when: Condition | None = None


@dataclass(frozen=True, kw_only=True)
class Exemption(ConditionalRule):
    """With no `applies_to`, an exemption among the pack's own lifts every determination."""

    applies_to: tuple[Under, ...] = ()
    discretionary: bool = False
    needs_decision_when: Condition | None = None


@dataclass(frozen=True, kw_only=True)
class Determination(Rule):
    triggers: tuple[Trigger, ...]


@dataclass(frozen=True, kw_only=True)
class Width(Rule):
    width_ft: float
    # Names of waters, or types of wetland, that take this width.
    names: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class WetlandWidth(Rule):
    share: float
    min_ft: float
    max_ft: float
    names: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ChannelWidth(Rule):
    width_ft: float
    more_than_ac: float


@dataclass(frozen=True, kw_only=True)
class TopOfChannel(Rule):
    slope_pct: float
    run_ft: float
    max_cell_ft: float
    centreline_allowance_ft: float


@dataclass(frozen=True, kw_only=True)
class ProtectiveAreas:
    resource_water: Width
    stream: Width
    lake: Width
    wetland: Width
    highly_susceptible: Width
    less_susceptible: WetlandWidth
    flow_channel: ChannelWidth
    top_of_channel: TopOfChannel
    paving: Rule
    vegetation: Rule
    crossings: Rule
    exemptions: tuple[Exemption, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SourceAreaExclusion(Rule):
    kind: Literal["tier1", "tier2_storage", "fueling", "contaminated"]
    applies_to: str
    covers: Condition | None = None
    needs_decision_when: Condition | None = None
    # Whether it is the area's runoff that earns no credit, wherever it is infiltrated.
    follows_runoff: bool = False


@dataclass(frozen=True, kw_only=True)
class KarstExclusion(Rule):
    upgradient_ft: float
    around_ft: float
    applies_to: str


@dataclass(frozen=True, kw_only=True)
class WellExclusion(Rule):
    community_ft: float
    private_ft: float
    applies_to: str
    covers: Condition


@dataclass(frozen=True, kw_only=True)
class Exclusions(Rule):
    source_areas: tuple[SourceAreaExclusion, ...]
    karst: KarstExclusion
    wells: WellExclusion


@dataclass(frozen=True, kw_only=True)
class InfiltrationRow(Condition):
    title: str
    infiltrate_pct: float
    area_cap_pct: float


@dataclass(frozen=True, kw_only=True)
class StormShare(ConditionalRule):
    storm: str
    share_pct: float


@dataclass(frozen=True, kw_only=True)
class SlowSoil(Rule):
    less_than_inhr: float


@dataclass(frozen=True, kw_only=True)
class FineSoil(Rule):
    textures: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SeparationRow(Condition):
    title: str
    min_ft: float


@dataclass(frozen=True, kw_only=True)
class Separation(Rule):
    boring_within_ft: float
    rows: tuple[SeparationRow, ...]


@dataclass(frozen=True, kw_only=True)
class Infiltration(Rule):
    rows: tuple[InfiltrationRow, ...]
    storm_share: StormShare
    pretreatment: ConditionalRule
    slow_soil: SlowSoil
    fine_soil: FineSoil
    separation: Separation


@dataclass(frozen=True, kw_only=True)
class Storm:
    name: str
    rain_in: float
    # The storm whose existing peak is this storm's allowed release rate.
    release_to: str = ""


@dataclass(frozen=True, kw_only=True)
class SoilGroups:
    a: float
    b: float
    c: float
    d: float


@dataclass(frozen=True, kw_only=True)
class Hydrology(Rule):
    distribution: Literal["mse3", "mse4", "type_ii"]
    storms: tuple[Storm, ...]
    sheet_flow_storm: str
    kettle_storm: str
    good_condition_before: bool
    cropland_cn: SoilGroups | None = None
    peaks: Rule
    watershed_boundaries: Rule
    large_channels: Rule

    def rain_in(self, storm: str) -> float:
        return next(each.rain_in for each in self.storms if each.name == storm)


@dataclass(frozen=True, kw_only=True)
class Setback(Rule):
    """Practices of some kinds keep `min_ft` from other features, or with 0 stay outside them."""

    under: Under
    practices: Condition
    clear_of: tuple[
        Literal["STREAMS", "LAKES", "WETLANDS", "FLOODPLAINS", "CORRIDORS", "ROADS", "DITCHES", "BUILDINGS"], ...
    ]
    min_ft: float


@dataclass(frozen=True, kw_only=True)
class Access(Rule):
    practices: Condition
    min_ft: float


@dataclass(frozen=True, kw_only=True)
class SteepSlopes(Rule):
    run_per_rise: float


@dataclass(frozen=True, kw_only=True)
class Sediment(Rule):
    tons_ac_yr: float


@dataclass(frozen=True, kw_only=True)
class NearbyWaters(Rule):
    within_ft: float


@dataclass(frozen=True, kw_only=True)
class Siting:
    setbacks: tuple[Setback, ...] = ()
    access: Access | None = None
    hydric_soils: Rule | None = None
    steep_slopes: SteepSlopes | None = None
    runoff_coefficient: Rule | None = None
    wetland_acreage: Rule | None = None
    nearby_waters: NearbyWaters | None = None
    technical_exemptions: tuple[Exemption, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Obligation(ConditionalRule):
    """`shown_by` are the layers that supply a map item. With no condition it is always owed."""

    group: Literal["plan", "map", "target", "deadline", "assurance", "duty"]
    under: Under | None = None
    shown_by: tuple[str, ...] = ()
    working_days: int | None = None
    plus_pct: float | None = None


@dataclass(frozen=True, kw_only=True)
class Exhibit(Rule):
    max_ft_per_inch: float
    contour_ft: float
    grid: bool = False
    # A closer scale for some projects.
    closer_when: Condition | None = None
    closer_ft_per_inch: float | None = None


@dataclass(frozen=True, kw_only=True)
class Section:
    citation: str
    title: str
    treatment: Literal["computed", "listed", "outside"]
    reason: str


@dataclass(frozen=True, kw_only=True)
class Pack:
    id: str
    title: str
    official: str
    format: int = FORMAT
    erosion_control: Determination | None = None
    stormwater_management: Determination | None = None
    exemptions: tuple[Exemption, ...] = ()
    protective_areas: ProtectiveAreas | None = None
    exclusions: Exclusions | None = None
    infiltration: Infiltration | None = None
    hydrology: Hydrology | None = None
    sediment: Sediment | None = None
    siting: Siting = field(default_factory=Siting)
    obligations: tuple[Obligation, ...] = ()
    exhibit: Exhibit | None = None
    sections: tuple[Section, ...] = ()
    sha256: str = ""

    @property
    def determinations(self) -> dict[str, Determination]:
        both = {"erosion_control": self.erosion_control, "stormwater_management": self.stormwater_management}
        return {name: each for name, each in both.items() if each}
