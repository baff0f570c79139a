"""The results, as Markdown tables and a plot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.measure import Cost
from benchmarks.peers.engines import Engine, Pictolex
from benchmarks.peers.task import Trial

ENOUGH = 0.99
MODES = {"single_ms": "One word at a time", "batch_ms": "In a batch"}


@dataclass(frozen=True)
class Result:
    """`agreements` go with `trials`. `cost` is None if there was no build to measure."""

    engine: Engine
    version: str
    trials: list[Trial]
    agreements: list[float]
    cost: Cost | None
    disk: int

    def settings(self) -> Iterator[tuple[Trial, float]]:
        return zip(self.trials, self.agreements, strict=True)


def tables(results: Sequence[Result]) -> Iterator[str]:
    yield from _head("Engine", "Setting", "ms a word", "In a batch", "Agreement", "Queries")
    for result in results:
        for trial, agreement in result.settings():
            figures = f"{trial.single_ms:,.2f}", f"{trial.batch_ms:,.2f}", f"{agreement:.3f}"
            yield _row(result.engine.name, trial.setting, *figures, len(trial.found))

    yield from _head("Engine", "Version", "Build, s", "Build, CPU s", "Memory, GB", "Disk, GB")
    for result in results:
        cost, memory = result.cost, max(trial.memory for trial in result.trials)
        build = (f"{cost.seconds:,.0f}", f"{cost.cpu_seconds:,.0f}") if cost else ("", "")
        disk = f"{result.disk / 1e9:.2f}" if result.disk else ""
        yield _row(result.engine.name, result.version, *build, f"{memory / 1e9:.2f}", disk)

    families = _families(results)
    if ours := {trial.setting: trial for trial, _ in families.pop(Pictolex.family, [])}:
        yield f"\nHow many times as fast as each peer's fastest setting that reaches {ENOUGH}:"
        yield from _head("Peer", "Default lookup", "Default bulk", "Its best agreement")
        for family, settings in families.items():
            good = [trial for trial, agreement in settings if round(agreement, 9) >= ENOUGH]
            ratios = [
                f"{min(getattr(each, mode) for each in good) / getattr(ours[default], mode):.1f}x"
                if good
                else "none reaches it"
                for mode, default in zip(MODES, (Pictolex.LOOKUP, Pictolex.BULK), strict=True)
            ]
            yield _row(family, *ratios, f"{max(agreement for _, agreement in settings):.3f}")


def plot(results: Sequence[Result], title: str, path: Path) -> None:
    """Every setting is a point, and a line joins those that no other of its engine beats."""
    figure = Figure((10, 4.4), layout="constrained")
    for axes, (mode, heading) in zip(
        figure.subplots(1, 2, sharey=True), MODES.items(), strict=True
    ):
        for marker, (family, settings) in zip("osD^vP", _families(results).items(), strict=False):
            points = sorted((getattr(trial, mode), agreement) for trial, agreement in settings)
            best = [(ms, y) for ms, y in points if all(y > b for a, b in points if a < ms)]
            (dots,) = axes.plot(*zip(*points, strict=True), marker, label=family, clip_on=False)
            axes.plot(*zip(*best, strict=True), color=dots.get_color())
        axes.axhline(ENOUGH, color="grey", linestyle=":")
        axes.set(title=heading, xscale="log", xlabel="ms a word")
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("Top-10 agreement")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=6)
    figure.suptitle(title)
    figure.savefig(path)


def _families(results: Sequence[Result]) -> dict[str, list[tuple[Trial, float]]]:
    families: dict[str, list[tuple[Trial, float]]] = {}
    for result in results:
        families.setdefault(result.engine.family, []).extend(result.settings())
    return families


def _head(*names: str) -> tuple[str, ...]:
    return "", _row(*names), "|---" * len(names) + "|"


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"
