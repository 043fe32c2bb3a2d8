"""Outlet devices against closed forms, and culverts against the dynamic wave of EPA's SWMM."""

import math
from dataclasses import replace

import numpy as np
import pytest
from synthetic_networks import run_swmm

from stormwater_review.core.hydrology.devices import Device, DeviceKind, flow_cfs, opens_at_ft, own_flow_cfs
from stormwater_review.core.hydrology.ponds import Pond, Storage

PIPE = Device(
    name="Pipe", kind=DeviceKind.CULVERT, invert_ft=100, outlet_invert_ft=99.5, diameter_ft=2, length_ft=100, n=0.013
)
ORIFICE = Device(name="Low", kind=DeviceKind.ORIFICE, invert_ft=100, diameter_ft=0.5)
GRATE = Device(name="Rim", kind=DeviceKind.GRATE, invert_ft=100, width_ft=2, height_ft=2)
BROAD = Device(name="Spillway", kind=DeviceKind.BROAD_WEIR, invert_ft=100, length_ft=10, coefficient=2.6)
NOTCH = Device(name="Notch", kind=DeviceKind.V_NOTCH, invert_ft=100, angle_deg=90)
SHARP = Device(name="Weir", kind=DeviceKind.SHARP_WEIR, invert_ft=100, length_ft=6)
EVERY_KIND = [PIPE, replace(PIPE, by_hds5=True), ORIFICE, GRATE, BROAD, NOTCH, SHARP]
BOX = {"diameter_ft": 0, "width_ft": 3, "height_ft": 2}


def cfs(device, level_ft, **changes):
    return own_flow_cfs(replace(device, **changes), np.array([level_ft], dtype=float))[0]


@pytest.mark.parametrize("device", EVERY_KIND, ids=lambda device: device.name)
@pytest.mark.parametrize("tailwater_ft", [100.313, 101.207, 103.011])
def test_nothing_leaves_a_pond_until_it_is_above_the_tailwater(device, tailwater_ft):
    drowned = replace(device, tailwater_ft=tailwater_ft)
    rating = Pond(parts=(Storage((100, 106), (1_000, 1_000), (1, 1)),), devices=(drowned,)).rating
    at, above = np.interp([tailwater_ft, tailwater_ft + 0.05], rating.levels_ft, rating.total_cfs)
    assert at == pytest.approx(0, abs=1e-4) and above > 0
    assert opens_at_ft(drowned, [drowned]) == 100


@pytest.mark.parametrize("device", EVERY_KIND, ids=lambda device: device.name)
def test_water_under_the_outlet_changes_nothing(device):
    levels_ft = np.linspace(99, 106, 71)
    assert own_flow_cfs(replace(device, tailwater_ft=99), levels_ft) == pytest.approx(own_flow_cfs(device, levels_ft))


@pytest.mark.parametrize("device", [ORIFICE, GRATE])
def test_a_drowned_opening_runs_on_the_difference_in_level(device):
    assert cfs(device, 104, tailwater_ft=103) == pytest.approx(0.6 * device.area_sqft * math.sqrt(64.4))


@pytest.mark.parametrize(("device", "share"), [(BROAD, 0.8454), (SHARP, 0.8454), (NOTCH, 0.9278)])
def test_villemonte_at_half_submergence(device, share):
    assert cfs(device, 101, tailwater_ft=100.5) / cfs(device, 101) == pytest.approx(share, abs=1e-4)


@pytest.mark.parametrize(
    ("ends", "head_ft", "effective_ft"),
    [(0, 2, 6), (1, 2, 5.8), (2, 2, 5.6), (2, 5, 5), (2, 20, 3), (None, 1, 5.8), (None, 5, 5.6)],
)
def test_end_contractions_by_francis(ends, head_ft, effective_ft):
    assert cfs(SHARP, 100 + head_ft, end_contractions=ends) == pytest.approx(3.33 * effective_ft * head_ft**1.5)


def test_tailwater_on_a_barrel_drowns_the_orifice_in_its_riser():
    devices = [replace(PIPE, tailwater_ft=103), replace(ORIFICE, through="Pipe")]
    assert flow_cfs(devices[0], devices, np.array([104.0])) == pytest.approx(0.6 * math.pi / 16 * math.sqrt(64.4))


@pytest.mark.parametrize("by_hds5", [False, True])
def test_a_drowned_barrel_follows_the_energy_equation(by_hds5):
    losses = 1 + 0.5 + 29.1 * 0.013**2 * 300 / 0.5 ** (4 / 3)
    expected = math.pi * math.sqrt(64.4 / losses)
    assert cfs(PIPE, 105, tailwater_ft=104, length_ft=300, by_hds5=by_hds5) == pytest.approx(expected, rel=0.001)


def swmm_headwater_ft(tmp_path, pipe, flow_cfs, inlet_code=0, pieces=1):
    """Of a steady flow. With an inlet code, the inlet's equations already hold the entrance loss."""
    inverts = np.linspace(pipe.invert_ft, pipe.outlet_invert_ft, pieces + 1)
    shape = f"CIRCULAR {pipe.diameter_ft} 0" if pipe.diameter_ft else f"RECT_CLOSED {pipe.height_ft} {pipe.width_ft}"
    lines = [
        "[OPTIONS]\nFLOW_UNITS CFS\nFLOW_ROUTING DYNWAVE\nROUTING_STEP 0.5\nSTART_DATE 01/01/2000\nEND_DATE 01/01/2000",
        f"END_TIME 06:00\n[STORAGE]\nN0 {inverts[0]} 30 0 FUNCTIONAL 0 0 300\n[JUNCTIONS]",
        *(f"N{index} {inverts[index]} 30" for index in range(1, pieces)),
        f"[OUTFALLS]\nN{pieces} {inverts[-1]} FREE\n[CONDUITS]",
        *(f"C{index} N{index} N{index + 1} {pipe.length_ft / pieces} {pipe.n} 0 0" for index in range(pieces)),
        "[XSECTIONS]",
        *(f"C{index} {shape} 0 0 1 {0 if index else inlet_code}" for index in range(pieces)),
        f"[LOSSES]\nC0 {0 if inlet_code else pipe.entrance_loss} 0 0\n[INFLOWS]\nN0 FLOW Rise",
        f"[TIMESERIES]\nRise 0 0\nRise 3 {flow_cfs}\nRise 7 {flow_cfs}\n",
    ]
    (tmp_path / "pipe.inp").write_text("\n".join(lines))
    return run_swmm(tmp_path / "pipe.inp")["N0"]["level_ft"]


@pytest.mark.parametrize("flow", [30, 45])
@pytest.mark.parametrize(
    ("shape", "entrance_loss", "code"),
    [({}, 0.2, 2), ({}, 0.5, 1), ({}, 0.9, 6), (BOX, 0.2, 15), (BOX, 0.4, 9), (BOX, 0.5, 10), (BOX, 0.7, 11)],
)
def test_hds5_inlet_control_agrees_with_swmm(tmp_path, shape, entrance_loss, code, flow):
    steep = replace(PIPE, outlet_invert_ft=94, entrance_loss=entrance_loss, by_hds5=True, **shape)
    flow *= steep.area_sqft / math.pi
    assert cfs(steep, swmm_headwater_ft(tmp_path, steep, flow, code)) == pytest.approx(flow, rel=0.02)


@pytest.mark.parametrize(("entrance_loss", "code"), [(0.2, 2), (0.5, 1), (0.9, 6)])
def test_hds5_unsubmerged_pipe_agrees_with_swmm(tmp_path, entrance_loss, code):
    steep = replace(PIPE, outlet_invert_ft=94, entrance_loss=entrance_loss, by_hds5=True)
    assert cfs(steep, swmm_headwater_ft(tmp_path, steep, 8, code)) == pytest.approx(8, rel=0.02)


@pytest.mark.parametrize(("entrance_loss", "k", "m"), [(0.4, 0.026, 1), (0.5, 0.061, 0.75)])
def test_hds5_unsubmerged_box(entrance_loss, k, m):
    """HW / D = Hc / D + K (Q / A D^0.5)^M - 0.5 S. SWMM's headwater is up to 0.2 ft over this equation's."""
    head_ft = 1.5 * (5**2 / 32.2) ** (1 / 3) + 2 * (k * (15 / 6 / 2**0.5) ** m - 0.5 * 0.06)
    found = cfs(PIPE, 100 + head_ft, outlet_invert_ft=94, entrance_loss=entrance_loss, by_hds5=True, **BOX)
    assert found == pytest.approx(15, rel=0.005)


def test_hds5_outlet_control_of_a_long_box():
    """HW = (dc + D) / 2 + (1 + Ke + 29 n^2 L / R^1.33) V^2 / 2g, above the outlet."""
    critical_ft = ((30 / 3) ** 2 / 32.2) ** (1 / 3)
    level_ft = 99.5 + (critical_ft + 2) / 2 + (1.5 + 29 * 0.024**2 * 400 / 0.6**1.33) * 5**2 / 64.4
    assert cfs(PIPE, level_ft, by_hds5=True, n=0.024, length_ft=400, **BOX) == pytest.approx(30, rel=0.005)


@pytest.mark.parametrize("by_hds5", [False, True])
@pytest.mark.parametrize(("rise_ft", "flow"), [(0.2, 0.5), (0.5, 2), (1, 1)])
def test_a_pipe_that_rises_flows_once_the_water_is_over_its_outlet(tmp_path, by_hds5, rise_ft, flow):
    rising = replace(PIPE, outlet_invert_ft=100 + rise_ft, length_ft=60, by_hds5=by_hds5)
    assert opens_at_ft(rising, [rising]) == 100 + rise_ft and cfs(rising, 100 + rise_ft) == 0
    level_ft = swmm_headwater_ft(tmp_path, rising, flow, pieces=5)
    assert cfs(rising, level_ft - 0.3) < flow < cfs(rising, level_ft + 0.3)


@pytest.mark.parametrize("by_hds5", [False, True])
@pytest.mark.parametrize("rise_ft", [0.2, 1, 4])
@pytest.mark.parametrize("head_ft", [0.3, 1.2])
def test_the_outlet_of_a_rising_box_is_a_weir_with_losses(by_hds5, rise_ft, head_ft):
    """The head lies between that of critical flow, and that with the entrance and barrel losses of critical flow."""
    found = cfs(PIPE, 100 + rise_ft + head_ft, outlet_invert_ft=100 + rise_ft, length_ft=20, by_hds5=by_hds5, **BOX)
    critical_ft = ((found / 3) ** 2 / 32.2) ** (1 / 3)
    friction = 29.1 * 0.013**2 * 20 / (3 * critical_ft / (3 + 2 * critical_ft)) ** (4 / 3)
    assert 1.5 * critical_ft < head_ft < (1.5 + (0.5 + friction) / 2) * critical_ft
