"""Every output layer, declared once: its fields and how it is drawn. Sinks, styles, maps and the reference read
this."""

from .catalogue import OUTPUTS
from .columns import PARCEL_FIGURES
from .records import LINE, POINT, POLYGON, Column, Output, Symbol, Table, by_name

__all__ = ["LINE", "OUTPUTS", "PARCEL_FIGURES", "POINT", "POLYGON", "Column", "Output", "Symbol", "Table", "by_name"]
