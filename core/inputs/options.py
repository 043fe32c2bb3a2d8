"""The settings of a run that are not facts of the project."""

from .spec import LAYERS, PROJECT_FACTS, SUBMITTAL_LAYERS, Field, Kind

_YES_NO = ("yes", "no")
_OPTIONS = (
    Field("rule_pack", "Rule pack of your own (TOML)", Kind.FILE),
    Field("mapping", "Saved mapping of layers, fields and values (TOML)", Kind.FILE),
    Field("decisions", "Engineer's decisions, if not decisions.json in the output folder", Kind.FILE),
    Field("model", "HydroCAD project (.hcp), for what the layers and tables do not give", Kind.FILE),
    Field("source_crs", "Coordinate system of any DXF, or CSV with x and y", Kind.CRS),
    Field("facts", "Facts that the rule pack declares itself (name=value, with commas)"),
    Field("storm_depths", "Rain of storms for which the ordinance prints none (2-year=inches, with commas)"),
    Field("project_name", "Project name"),
    Field(
        "impervious_status",
        "Status of impervious surfaces that give none",
        Kind.CHOICE,
        LAYERS["IMPERVIOUS"].by_name["status"].values,
    ),
    Field("none_present", "Layers of which there are none", Kind.LIST, SUBMITTAL_LAYERS[1:]),
    Field(
        "proposed_z_unit", "Elevation unit of the proposed DEM, if it differs", Kind.CHOICE, ("auto", "feet", "metres")
    ),
    Field("dem_surface", "LandXML surface to use as existing ground"),
    Field("proposed_dem_surface", "LandXML surface to use as proposed ground"),
    Field("snap_ft", "Farthest that an outlet may move (ft; 50 if blank)", Kind.NUMBER),
    Field(
        "kettle_runoff_in",
        "Runoff that a kettle must hold (in; all the rain of the pack's kettle storm if blank)",
        Kind.NUMBER,
        minimum=0.01,
    ),
    Field(
        "channel_ac",
        "Land that a traced flow channel drains (acres; the rule pack's if blank)",
        Kind.NUMBER,
        minimum=0.01,
    ),
    Field("rainfall_in", "Rain of an extra 24-hour storm (in)", Kind.NUMBER),
    Field("rainfall_file", "Record of rain for the average year, by the hour or the day (CSV or SWMM)", Kind.FILE),
    Field("distribution", "Rainfall distribution, if not the rule pack's", Kind.CHOICE, ("mse3", "mse4", "type_ii")),
    Field("sheet_n", "Manning's n for sheet flow (from the cover if blank)", Kind.NUMBER, minimum=0.001),
    Field("channel_n", "Manning's n along mapped streams (0.05 if blank)", Kind.NUMBER, minimum=0.001),
    Field("channel_radius_ft", "Hydraulic radius along mapped streams (ft; 1 if blank)", Kind.NUMBER, minimum=0.01),
    Field("c_factor", "USLE cover factor C (1, bare ground, if blank)", Kind.NUMBER),
    Field("p_factor", "USLE practice factor P (1 if blank)", Kind.NUMBER),
    Field("slope_length_ft", "USLE slope length (ft; from the DEM if blank)", Kind.NUMBER, minimum=1),
    Field("holidays", "Days that the village office is closed (YYYY-MM-DD, with commas)"),
    Field("addressee", "Applicant's name and address, with semicolons between the lines"),
    Field("engineer", "Name of the engineer who signs"),
    Field("letterhead", "The village's letterhead (.docx)", Kind.FILE),
    Field("review", "Folder of a review", Kind.FOLDER),
    Field(
        "outcome",
        "Outcome, which only the engineer chooses",
        Kind.CHOICE,
        ("approved", "approved_with_conditions", "disapproved", "information_requested"),
    ),
    Field("date", "Date (YYYY-MM-DD; today if blank)", Kind.DATE),
    Field("dissolve", "Dissolve into one shape", Kind.BOOLEAN, _YES_NO),
    Field("skip_exhibit", "Leave out exhibit.pdf", Kind.BOOLEAN, _YES_NO),
    Field("redo", "Review every submittal again, changed or not", Kind.BOOLEAN, _YES_NO),
    Field("total_by", "Parcel field to total by"),
    Field(
        "impervious_full_value",
        "Raster value of a wholly impervious cell (1 or 100; detected if blank)",
        Kind.NUMBER,
        minimum=0.001,
    ),
    Field("tile_parcels", "Parcels in a tile (it changes memory and speed, never an answer)", Kind.NUMBER, minimum=1),
    Field("crs", "Coordinate system", Kind.CRS),
)
SETTINGS = {each.name: each for each in (*PROJECT_FACTS, *_OPTIONS)}
