"""The largest input that asel accepts. ASlib's largest has about 10,000 instances, 500 features and 70 algorithms."""

from asel.common._errors import InputError

LIMITS = {
    "bytes": 500_000_000,
    "bytes of description": 2_000_000,
    "bytes of a TOML file": 100_000_000,
    "bytes of results": 20_000_000_000,
    "bytes of a selector": 4_000_000_000,
    "rows": 10_000_000,
    "instances": 250_000,
    "rows of features": 250_000,
    "features": 10_000,
    "algorithms": 1_000,
    "feature values": 100_000_000,
    "runs": 10_000_000,
    "slots": 50_000_000,
    "split rows": 100_000_000,
    "levels of YAML nesting": 20,
    "YAML aliases": 100,
    "characters in a model name": 2_000,
}


def check_limit(what: str, count: int, where: object) -> None:
    if count > LIMITS[what]:
        raise InputError(f"{where}: more than {LIMITS[what]:,} {what}, which is asel's limit.")
