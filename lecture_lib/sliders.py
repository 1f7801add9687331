"""Sliders that redraw a figure."""

import gc
import inspect
import io
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from lecture_lib.liveness import when_stale
from lecture_lib.messages import show_widget


def slider(draw: Callable[..., Any], panels: int = 1, **choices: Iterable[Any]) -> None:
    """Show `draw(*axes, **values)` under one slider for each keyword, which lists its values.

    A slider starts at the default that `draw` gives its argument. That first picture is also
    saved with the notebook, for readers who have no kernel.
    """
    import ipywidgets
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from PIL import Image

    from lecture_lib.plots import figure_size

    figure = Figure(figsize=figure_size(panels), layout="constrained")
    canvas = FigureCanvasAgg(figure)
    axes = figure.subplots(1, panels, squeeze=False)[0]

    @lru_cache(maxsize=256)
    def picture(*values: Any) -> bytes:
        for ax in axes:
            ax.clear()
        draw(*axes, **dict(zip(choices, values)))
        canvas.draw()
        figure.set_layout_engine("none")  # laid out once: quicker, and the axes hold still
        png = io.BytesIO()
        size, pixels = canvas.get_width_height(), bytes(canvas.buffer_rgba())
        Image.frombytes("RGBA", size, pixels).convert("RGB").save(png, "png", compress_level=1)
        return png.getvalue()

    controls = []
    for name, given in choices.items():
        values = list(given)
        start = inspect.signature(draw).parameters[name].default
        controls.append(
            ipywidgets.SelectionSlider(
                options=[(_label(value), value) for value in values],
                index=_nearest(values, start),
                description=name,
                continuous_update=False,
                style={"description_width": "7em"},
                layout={"width": "28em"},
            )
        )
    image = ipywidgets.Image(value=picture(*(c.value for c in controls)), format="png")
    image.layout.width = f"{canvas.get_width_height()[0]}px"
    errors = ipywidgets.Output()
    # Or the garbage collector walks through every library mid-redraw, which doubles its time.
    gc.collect()
    gc.freeze()

    @errors.capture(clear_output=True)
    def redraw(_: Any) -> None:
        image.value = picture(*(control.value for control in controls))

    for control in controls:
        control.observe(redraw, "value")
    note = ipywidgets.Label()

    def retire(why: str) -> None:
        for control in controls:
            control.disabled = True
        note.value = why

    when_stale(retire)
    still = {"image/png": bytes(image.value), "text/plain": "Run this cell to use its sliders."}
    show_widget(ipywidgets.VBox([*controls, note, image, errors]), still)


def _label(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _nearest(values: list[Any], start: Any) -> int:
    if isinstance(start, int | float):
        return min(range(len(values)), key=lambda index: abs(values[index] - start))
    return values.index(start) if start in values else 0
