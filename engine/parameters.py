"""Declarative parameters, from which validation, forms, snippets and contract tests are derived."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any, ClassVar

from engine.errors import InputError, ParameterName
from engine.formatting import format_list


@dataclass(frozen=True)
class Parameter:
    """The display text and the valid values of a parameter.

    Attributes
    ----------
    label, help : str
        The label and the help text of the parameter's control.
    low, high : float
        The range of valid numbers. If `low` is None, no number is valid.
    low_exclusive : bool
        Whether `low` itself is invalid.
    allows_infinity : bool
        Whether `math.inf` is valid.
    choices : tuple of str
        The valid strings.
    per_link : bool
        Whether a collection with one value per link is valid. The model validates its contents.
    advanced : bool
        Whether forms show the parameter under their advanced settings.
    """

    label: str
    help: str
    low: float | None = None
    high: float = math.inf
    low_exclusive: bool = False
    allows_infinity: bool = False
    choices: tuple[str, ...] = ()
    per_link: bool = False
    advanced: bool = False

    def validate(self, name: str, value: object) -> None:
        """Raise an `InputError` for the parameter `name` if `value` is invalid."""
        if isinstance(value, str):
            is_valid = value in self.choices
        elif isinstance(value, Real):
            is_valid = self.is_in_range(float(value))
        else:
            is_valid = self.per_link and value is not None
        if not is_valid:
            raise InputError(
                ParameterName(name, self.label),
                f" must be {self.describe_range()}; got {value!r}.",
                code="out_of_range",
                values={"value": value, "low": self.low, "high": self.high, "choices": self.choices},
            )

    def is_in_range(self, number: float) -> bool:
        if self.low is None or (math.isinf(number) and not (self.allows_infinity and number > 0)):
            return False
        return self.low <= number <= self.high and not (self.low_exclusive and number == self.low)

    def describe_range(self) -> str:
        """Return the valid values as a phrase.

        >>> Parameter("Probability", "", low=0, high=1, choices=("weighted",)).describe_range()
        "a number >= 0 and <= 1 or 'weighted'"
        """
        alternatives = [repr(choice) for choice in self.choices]
        if self.low is not None:
            bounds = {">" if self.low_exclusive else ">=": self.low, "<=": self.high}
            conditions = [f" {operator} {bound:g}" for operator, bound in bounds.items() if math.isfinite(bound)]
            alternatives.insert(0, "a number" + " and".join(conditions))
        return " or ".join(alternatives)


def parameter(default: object, label: str, help: str, **constraints: Any) -> Any:
    """Declare a field of a `Parameterized` dataclass. `constraints` are the other fields of `Parameter`."""
    return field(default=default, metadata={"parameter": Parameter(label, help, **constraints)})


@dataclass(frozen=True, eq=False)
class Parameterized:
    """Base class of models, locators and opinion methods. Declared parameters are validated on construction.

    Attributes
    ----------
    key : str
        The stable identifier used in arguments, project files and links. A class that sets it is discovered.
    title, summary : str
        The display name and a one-sentence description.
    display_order : int
        The sort key among the classes of one registry.
    """

    key: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    display_order: ClassVar[int] = 1_000

    def __post_init__(self) -> None:
        for name, declaration in self.get_parameters().items():
            declaration.validate(name, getattr(self, name))

    @classmethod
    def get_parameters(cls) -> dict[str, Parameter]:
        """Return the declared parameters by name, in field order."""
        return {entry.name: entry.metadata["parameter"] for entry in fields(cls) if "parameter" in entry.metadata}


def validate_integer(name: str, value: Any, *, low: int, high: float = math.inf) -> int:
    """Return `value` as an int in [`low`, `high`], or raise an `InputError` for the parameter `name`."""
    if not (isinstance(value, Real) and float(value).is_integer() and low <= float(value) <= high):
        bounds = f">= {low:,}" if math.isinf(high) else f"from {low:,} to {high:,.0f}"
        raise InputError(
            ParameterName(name),
            f" must be an integer {bounds}; got {value!r}.",
            code="out_of_range",
            values={"value": value, "low": low, "high": high, "choices": ()},
        )
    return int(float(value))


def validate_choice[T](name: str, value: object, options: Mapping[str, T]) -> T:
    """Return `options[value]`, or raise an `InputError` for the parameter `name`."""
    if not isinstance(value, str) or value not in options:
        raise InputError(
            "Unknown ",
            ParameterName(name),
            f" {value!r}. Choose from {format_list(list(options), max_count=len(options))}.",
            code="unknown_choice",
            values={"value": value, "choices": tuple(options)},
        )
    return options[value]
