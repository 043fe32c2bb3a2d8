import pytest
from shapely import box

from stormwater_review.core.base.arrays import objects
from stormwater_review.core.inputs.layer import Layer


def one(layer, **values):
    columns = {field: objects([value]) for field, value in values.items()}
    return Layer(layer, objects(["7"]), objects([box(0, 0, 1, 1)]), columns)


def test_a_declared_field_that_was_not_given_is_unknown():
    streams = one("STREAMS")
    assert (streams.features[0]["flow"], list(streams["flow"]), len(streams.where("flow", None))) == (None, [None], 1)


@pytest.mark.parametrize("field", ["flwo", "flow"])
def test_a_field_that_the_layer_does_not_declare_is_an_error(field):
    lakes = one("LAKES")
    for ask in (lambda: lakes[field], lambda: lakes.where(field, None), lambda: lakes.features[0][field]):
        with pytest.raises(KeyError, match=f"LAKES does not declare the field {field}"):
            ask()


def test_mixed_features_may_ask_for_another_layers_field_but_not_for_a_misspelt_one():
    waters = [*one("STREAMS", flow="piped", name="Mill Race"), *one("CHANNELS")]
    assert [(each.get_optional("flow"), each.name) for each in waters] == [("piped", "Mill Race"), (None, None)]
    with pytest.raises(KeyError, match="flwo"):
        waters[0].get_optional("flwo")
