"""A project that goes through rounds. The plan paves 30 ft from a lake, whose protective area is 50 ft wide."""

from shapely import affinity, box

from stormwater_review.core.report.findings_file import read_document
from support import SQUARE, run, submittal

LAKE, TOO_NEAR, CLEAR = box(-100, 0, 0, 500), box(30, 0, 200, 300), box(60, 0, 230, 300)
PAVING = "384-11D(4)(b)[1]|lake"


class Project:
    def __init__(self, folder):
        self.plans, self.folder = folder, folder / "review"

    def plan(self, paving=TOO_NEAR, lake=LAKE, east_ft=0, status="proposed", **facts):
        layers = {
            "SITE": (SQUARE, {"name": "Mill Pond", "land_use": "commercial", "development": "new", **facts}),
            "IMPERVIOUS": (paving, {"status": status, "surface": "parking"}),
            **({"LAKES": (lake, {})} if lake else {}),
        }
        moved = {key: (affinity.translate(shape, east_ft), fields) for key, (shape, fields) in layers.items()}
        return submittal(self.plans / f"plan{len(list(self.plans.iterdir()))}.gpkg", **moved)

    def review(self, **changes):
        plan = self.plan(**changes)
        run("reviewsite", SUBMITTAL=plan, ORDINANCE="wales-384", SKIP_EXHIBIT=True, OUTPUT_FOLDER=self.folder)
        self.document = read_document(self.folder / "findings.json")
        return self

    def issue(self, **given):
        return run("issueletter", **{"REVIEW": self.folder, "OUTCOME": "disapproved", "ADDRESSEE": "Owner", **given})

    def comment(self, number):
        return next(each for each in self.document["comments"] if each["number"] == number)

    @property
    def on_paving(self):
        return next(each for each in self.document["comments"] if PAVING in each["findings"])
