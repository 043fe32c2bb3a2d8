"""What scripts and models can depend on: every algorithm's parameters, values, outputs and fields.

Run it to add what is new to the record that the tests hold us to. It never removes an entry.

python3 tools/dev.py exec python tools/interface_record.py
"""

from qgis.core import QgsProcessingProvider

from stormwater_review.core.base.about import ROOT
from stormwater_review.core.inputs.spec import LAYERS
from stormwater_review.core.results import OUTPUTS
from stormwater_review.processing.provider import StormwaterProvider

RECORD = ROOT / "tests" / "promises" / "interface.txt"


def _names(definition: object) -> list[str]:
    return definition.options() if hasattr(definition, "options") else []


def interface(provider: QgsProcessingProvider) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for algorithm in provider.algorithms():
        name, parameters = algorithm.name(), algorithm.parameterDefinitions()
        found[f"{name} parameters"] = {each.name() for each in parameters}
        found[f"{name} outputs"] = {each.name() for each in algorithm.outputDefinitions()}
        found |= {f"{name} {each.name()} values": set(_names(each)) for each in parameters if _names(each)}
        found |= {f"{name} {sink} fields": set(OUTPUTS[output].columns) for sink, output in algorithm.sinks.items()}
    found |= {f"layer {name} fields": set(output.columns) for name, output in OUTPUTS.items()}
    for name, spec in LAYERS.items():
        found[f"input {name} fields"] = set(spec.by_name)
        found |= {f"input {name}.{field.name} values": set(field.values) for field in spec.fields if field.values}
    return found


def recorded() -> dict[str, set[str]]:
    lines = RECORD.read_text(encoding="utf-8").splitlines() if RECORD.exists() else []
    return {subject: set(names.split()) for subject, _, names in (line.partition(":") for line in lines)}


if __name__ == "__main__":
    provider = StormwaterProvider()
    provider.refreshAlgorithms()
    old, new = recorded(), interface(provider)
    lines = (
        " ".join([f"{subject}:", *sorted(old.get(subject, set()) | new.get(subject, set()))])
        for subject in sorted({*old, *new})
    )
    RECORD.write_text("\n".join(lines) + "\n", encoding="utf-8")
