"""The Okabe-Ito colours, which the colour-blind can tell apart. Hatches and dashes carry the meaning in greyscale."""

BLUE = "#0072b2"
SKY = "#56b4e9"
GREEN = "#009e73"
ORANGE = "#e69f00"
RED = "#d55e00"
PURPLE = "#cc79a7"
YELLOW = "#f0e442"

INK = "#1a1a1a"
GREY = "#777777"
BROWN = "#a58963"
