"""Gives each finding the anchor by which a decision finds it again."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ..inputs.layer import Feature
from ..rules.status import Finding
from .outlines import Outliner
from .records import Anchor, AnchoredFeature

_FeatureKey = tuple[str, str, bytes]


def _key(feature: Feature) -> _FeatureKey:
    """Row ids repeat when a layer is joined from several files."""
    return feature.layer, feature.id, feature.geometry.wkb


def anchors_of(findings: Sequence[Finding], outliner: Outliner) -> list[Anchor]:
    verdicts = [each.verdict for each in findings]
    features = {_key(each.about): each.about for each in verdicts if each.about}
    uses_of_name = Counter((each.layer, each["name"] or None) for each in features.values())
    anchored = {
        key: AnchoredFeature(
            layer=each.layer,
            name=each["name"] or None,
            name_is_unique=uses_of_name[each.layer, each["name"] or None] == 1,
            outline=outliner.of_shape(each.geometry),
        )
        for key, each in features.items()
    }
    topics = [
        (each.rule.citation, "" if each.about else each.subject, _key(each.about) if each.about else None)
        for each in verdicts
    ]
    rule_ids = defaultdict(set)
    for each, topic in zip(findings, topics):
        rule_ids[topic].add(each.rule_id)
    return [
        Anchor(
            citation=citation,
            subject=subject,
            rule_id=each.rule_id,
            other_rule_ids=sorted(rule_ids[citation, subject, key] - {each.rule_id}),
            feature=anchored[key] if key else None,
        )
        for each, (citation, subject, key) in zip(findings, topics)
    ]
