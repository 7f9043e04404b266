"""asel beside the rows of ASlib's 2014 table that LLAMA still reproduces, as Markdown."""

import asel
from benchmarks.common import reference, shared

if __name__ == "__main__":
    print(
        "| Scenario | Selector | Published PAR10 | asel's PAR10 | Success | MCP |\n|---|---|--:|--:|--:|--:|"
    )
    worst = 0
    for name, published in reference("published-2014.csv").query("exact").groupby("scenario"):
        options = {"average": "instances", "all_features": True, "impute": "all", "jobs": 2}
        table = asel.benchmark(shared("aslib", name), list(published["model"]), **options).table
        for theirs, ours in zip(published.itertuples(), table.itertuples(), strict=True):
            print(
                f"| {name} | `{ours.model}` | {theirs.par10:.6f} | {ours.par10:.6f} | {ours.success:.4f} | {ours.mcp:.3f} |"
            )
            for metric in ("success", "par10", "mcp"):
                worst = max(
                    worst,
                    abs(getattr(ours, metric) - getattr(theirs, metric)) / (getattr(theirs, metric) or 1),
                )
    print(f"\nThe largest relative difference in success, PAR10 or MCP is {worst:.0e}.")
