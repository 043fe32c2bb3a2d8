"""The order of day and month comes from the record itself, or the record is refused."""

from datetime import datetime

import pytest

from stormwater_review.core.errors import ReviewError
from stormwater_review.core.inputs.formats.rain import read_rain


def first_moment(folder, *dates):
    (folder / "rain.csv").write_text("date,rain_in\n" + "".join(f"{date},1\n" for date in dates))
    return next(iter(read_rain(folder / "rain.csv").depths_in))


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (("4/5/2025", "4/13/2025"), datetime(2025, 4, 5)),
        (("04/05/2025", "13/05/2025"), datetime(2025, 5, 4)),
        (("4/5/2025 7:00", "4/5/2025 8:00", "30/5/2025 14:00:00"), datetime(2025, 5, 4, 7)),
        (("5/5/2025",), datetime(2025, 5, 5)),
    ],
)
def test_a_day_past_the_twelfth_settles_the_order(tmp_path, dates, expected):
    assert first_moment(tmp_path, *dates) == expected


@pytest.mark.parametrize("dates", [("4/5/2025", "5/5/2025"), ("4/5/2025", "2025-05-20"), ("13/4/2025", "4/14/2025")])
def test_an_order_that_is_not_shown_is_refused(tmp_path, dates):
    with pytest.raises(ReviewError, match=r"day or the month comes first.*year first"):
        first_moment(tmp_path, *dates)
