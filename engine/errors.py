"""The engine's exceptions, and the structured messages that errors and diagnostics carry."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ParameterName:
    """A parameter's name inside a message. `label` is its display label, if the parameter declares one."""

    name: str
    label: str = ""

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Argument:
    """A keyword argument that a message tells the user to set. A `value` of None leaves the value to the user.

    >>> str(Argument("dayfirst", True)), str(Argument("weight"))
    ('dayfirst=True', 'weight=')
    """

    name: str
    value: bool | int | float | str | None = None

    def __str__(self) -> str:
        return f"{self.name}={'' if self.value is None else repr(self.value)}"


type ParameterReference = ParameterName | Argument
type MessagePart = str | ParameterReference
# A str is always literal, so it may contain user text.
type Message = MessagePart | tuple[Message, ...]


def flatten_message(message: Message) -> tuple[MessagePart, ...]:
    """Return the parts of `message` in order, without nesting."""
    if isinstance(message, tuple):
        return tuple(part for child in message for part in flatten_message(child))
    return (message,)


def format_message(message: Message, format_reference: Callable[[ParameterReference], str] = str) -> str:
    """Return `message` as text. By default, parameters appear as they are written in Python.

    >>> format_message(("Set ", join_arguments(["user", "item", "time"]), "."))
    'Set user=, item= and time=.'
    """
    return "".join(part if isinstance(part, str) else format_reference(part) for part in flatten_message(message))


def get_parameter_names(message: Message) -> tuple[str, ...]:
    """Return the distinct names of the parameters that `message` references."""
    return tuple(dict.fromkeys(part.name for part in flatten_message(message) if not isinstance(part, str)))


def join_arguments(names: Sequence[str]) -> Message:
    """Return an `Argument` for each of `names`, separated by commas and a final "and"."""
    separators = [", "] * (len(names) - 2) + [" and ", ""]
    return tuple(zip(map(Argument, names), separators[-len(names) :], strict=True))


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message names the cause and the correction.

    Branch on the attributes, never on the text. `copy.copy` and `pickle` preserve them and drop the traceback.

    Attributes
    ----------
    code : str
        A stable identifier of the cause.
    parameters : tuple of str
        The parameters that can correct the error: those in the message, and those passed as `parameters`.
    file : str
        The name of the file that caused the error, or "".
    values : dict
        The values that describe the cause, such as the limits of a range.
    message : tuple
        The message as literal text and parameter references, without the file name.

    Examples
    --------
    >>> error = InputError(ParameterName("k"), " must be positive.", code="out_of_range", values={"value": 0})
    >>> str(error), error.parameters
    ('k must be positive.', ('k',))
    """

    def __init__(
        self,
        *message: Message,
        code: str = "invalid_input",
        parameters: Iterable[str] = (),
        file: str = "",
        values: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__()
        self.message = flatten_message(message)
        self.code = code
        self.parameters = tuple(dict.fromkeys([*get_parameter_names(message), *parameters]))
        self.values = dict(values or {})
        self.set_file(file)

    def set_file(self, file: str) -> None:
        """Attribute the error to `file`, whose name then prefixes `str(error)`."""
        self.file = file
        text = format_message(self.message)
        self.args = (f"{file}: {text}" if file else text,)


class Stopped(Exception):
    """A `progress` callback returned False, which cancels the call.

    Examples
    --------
    >>> import engine, networkx as nx
    >>> try:
    ...     engine.community_topics(engine.Network.from_networkx(nx.path_graph(3)), progress=lambda fraction: False)
    ... except engine.Stopped:
    ...     print("canceled")
    canceled
    """
