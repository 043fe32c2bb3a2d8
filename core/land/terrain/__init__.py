"""Measures the ground: flow, subwatersheds, top of channel and earthwork."""
