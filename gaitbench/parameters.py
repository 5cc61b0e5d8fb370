"""Typed, validated parameters, shared by the three contracts."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import GaitbenchError, nearest_hint


class Parameters(BaseModel):
    """Annotated class attributes are parameters: `--set` reaches them and results record them.

    A string below a parameter is its help text. Instances never change.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
    )

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise AttributeError(
                f"self.{name} cannot be set, as each stage may run in another process. "
                "Return what `fit` learns: `embed` and `match` receive it as `model`"
            )
        super().__setattr__(name, value)


P = TypeVar("P", bound=Parameters)


def validated(model: type[P], values: Mapping[str, Any], owner: str) -> P:
    """An instance with these values, or else an error that says what is wrong with the first."""
    try:
        return model.model_validate(values)
    except ValidationError as errors:
        problem = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
    name = str(problem["loc"][0]) if problem["loc"] else ""
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "extra_forbidden":
        hint = nearest_hint(name, model.model_fields)
        raise GaitbenchError(f"{owner} has no parameter '{name}'. {hint}")
    if problem["type"] == "missing":
        raise GaitbenchError(f"{owner} needs a value for '{name}'.")
    subject = f"{name}={problem['input']} is not valid for {owner}" if name else owner
    raise GaitbenchError(f"{subject}: {message[:1].lower()}{message[1:]}.")
