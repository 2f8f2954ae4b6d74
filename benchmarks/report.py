"""Tables in Markdown, and the chart."""

from collections.abc import Iterable, Sequence
from pathlib import Path


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for cells in (heads, ["---", *["--:"] * (len(heads) - 1)], *rows):
        print(f"| {' | '.join(map(str, cells))} |")
    print(flush=True)


def figure(value: float) -> str:
    return f"{value:,.{0 if value >= 10 else 1 if value >= 1 else 2}f}"


def chart(path: Path, names: Sequence[str], panels: dict[str, Sequence[float]]) -> None:
    """One panel of bars for each title, with a bar for each name."""
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 9})
    whole, axes = plt.subplots(1, len(panels), figsize=(10, 2), sharey=True, layout="constrained")
    colours = ["#0b6bcb" if name == "Tool Gateway" else "#a8b0b8" for name in names]
    for each, (title, values) in zip(axes, panels.items(), strict=True):
        each.bar_label(each.barh(names, values, color=colours), [f"{figure(value)} ms" for value in values], padding=3)
        each.set(xticks=[], xlim=(0, max(values) * 1.25))
        each.set_title(title, loc="left", fontsize=9)
        each.spines[["top", "right", "bottom"]].set_visible(False)
    axes[0].invert_yaxis()
    whole.savefig(path, metadata={"Date": None})
