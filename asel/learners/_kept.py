"""A fitted mlr model that stays in R, since sending it to and fro takes longer than a small fit."""

import uuid
import weakref
from typing import Any

from asel.learners.backends._servers import call_r

_released: list[str] = []


class KeptModel:
    """It pickles as R's bytes. If R has crashed meanwhile, the same call and seed fit it again."""

    def __init__(self, **fitting: Any) -> None:
        self._fitting, self._key = fitting, uuid.uuid4().hex
        weakref.finalize(self, _released.append, self._key)
        self._fit()

    def _fit(self) -> None:
        released = [_released.pop() for _ in range(len(_released))]
        call_r("keep_model", key=self._key, fitting=self._fitting, released=released)

    def call(self, function: str, **arguments: Any) -> Any:
        """Call a function of R's whose first argument is the model."""
        result = call_r("with_model", key=self._key, name=function, arguments=arguments)
        if result is None:
            self._fit()
            result = call_r("with_model", key=self._key, name=function, arguments=arguments)
        return result

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return bytes, (self.call("model_bytes"),)
