"""Answers on matplotlib's axes. The engine chooses what is drawn, as it does for a file."""

from __future__ import annotations

import io
from typing import Any

from . import _native

_MOST_NAMES = 40


def draw_on(ax: Any, answer: _native.Answer, style: dict[str, Any]) -> None:
    """Draw with matplotlib's own lines, images and bars. Panels, a graph or a tornado become one image."""
    sketch = answer.sketch(style)
    if sketch is None:
        from matplotlib.image import imread

        ax.imshow(imread(io.BytesIO(answer.png(style))))
        ax.set_axis_off()
        return
    {"curves": _curves, "paths": _paths, "map": _map, "bars": _bars}[sketch["kind"]](ax, sketch)
    ax.set_title(_plain(sketch["title"]))
    for axis, label, names in zip((ax.xaxis, ax.yaxis), sketch["labels"], sketch["names"], strict=True):
        axis.set_label_text(_plain(label))
        if names:
            places = range(0, len(names), -(-len(names) // _MOST_NAMES))
            axis.set_ticks(places, [_plain(names[place]) for place in places])


def _plain(words: str) -> str:
    """Text in which matplotlib finds no formula."""
    return words.replace("$", r"\$")


def _label(name: str) -> str | None:
    """A legend leaves out a label that starts with an underscore."""
    return " " * name.startswith("_") + _plain(name) or None


def _curves(ax: Any, sketch: dict[str, Any]) -> None:
    lines = [ax.plot(*zip(*points, strict=True), label=_label(name))[0] for name, points in sketch["lines"]]
    for line, band in zip(lines, sketch["intervals"], strict=False):
        if band:
            ax.fill_between(*zip(*band, strict=True), color=line.get_color(), alpha=0.18, linewidth=0)
    for is_log, set_scale in zip(sketch["is_log"], (ax.set_xscale, ax.set_yscale), strict=True):
        if is_log:
            set_scale("log")
    if any(name for name, _ in sketch["lines"]):
        ax.legend()


def _paths(ax: Any, sketch: dict[str, Any]) -> None:
    _curves(ax, sketch)
    ax.set_aspect("equal")
    ax.yaxis.set_inverted(True)


def _map(ax: Any, sketch: dict[str, Any]) -> None:
    (left, right), (top, bottom) = sketch["edges"]
    _, is_log = sketch["is_log"]
    image = ax.imshow(sketch["values"], extent=(left, right, bottom, top), norm="log" if is_log else None)
    ax.figure.colorbar(image, ax=ax, label=sketch["quantity"])


def _bars(ax: Any, sketch: dict[str, Any]) -> None:
    (lengths,) = sketch["values"]
    _, is_log = sketch["is_log"]
    ax.barh(range(len(lengths)), lengths, log=is_log)
    for ((place, lower, upper),) in sketch["intervals"]:
        ax.plot([lower, upper], [place, place], color="black", marker="|")
    ax.yaxis.set_inverted(True)
