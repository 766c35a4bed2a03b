"""Saving and opening of project files."""

import os
import struct
import zipfile
import zlib
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

import msgspec

from engine.data.cascades import Cascades
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.data.reposts import RepostLog
from engine.errors import InputError, ParameterName
from engine.forecast.forecaster import Forecaster
from engine.formatting import format_list
from engine.graph.layout import Layout
from engine.io.writers.output import open_output
from engine.opinion.fitted import FittedInfluence
from engine.progress import Progress
from engine.project import parts, schema
from engine.project.archive import ArchivePart, read_archive, simulate_round_trip, write_archive
from engine.project.fits import decode_fit, encode_fit
from engine.project.history_models import decode_forecaster, decode_locator, encode_forecaster, encode_locator
from engine.source.learned.locator import LearnedLocator
from engine.topics.topics import Topics

File = str | os.PathLike[str] | IO[bytes]

_DECODING_ERRORS = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    EOFError,
    OverflowError,
    RuntimeError,
    MemoryError,
)
_CONTENT_TYPES: dict[str, type] = {
    "network": Network,
    "title": str,
    "loaded": Network,
    "ratings": Ratings,
    "cascades": Cascades,
    "log": RepostLog,
    "topics": Topics,
    "layout": Layout,
    "fitted": Mapping,
    "settings": Mapping,
    "forecaster": Forecaster,
    "locator": LearnedLocator,
}


@dataclass(frozen=True, eq=False)
class Project:
    """The contents of a project file. Returned by `open_project`.

    Attributes
    ----------
    network : Network
        The network that the results belong to.
    title : str
        The display name.
    loaded : Network or None
        The network as it was read, if `network` is flipped or without its weights.
    ratings : Ratings or None
        The ratings.
    cascades : Cascades or None
        The observed cascades.
    log : RepostLog or None
        The repost log.
    topics : Topics or None
        The fitted topics.
    layout : Layout or None
        The node positions.
    fitted : mapping of str to FittedInfluence
        Results of `fit_influence`, under names of the caller's choice.
    settings : mapping
        Arbitrary JSON values. The dashboard stores its settings and scenarios here.
    forecaster : Forecaster or None
        A result of `fit_forecaster` on `cascades` or `log`.
    locator : LearnedLocator or None
        A result of `fit_locator` on `cascades` or `log`.
    """

    network: Network
    title: str = ""
    loaded: Network | None = None
    ratings: Ratings | None = None
    cascades: Cascades | None = None
    log: RepostLog | None = None
    topics: Topics | None = None
    layout: Layout | None = None
    fitted: Mapping[str, FittedInfluence] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    forecaster: Forecaster | None = None
    locator: LearnedLocator | None = None


def save_project(file: File, network: Network, *, progress: Progress = None, **contents: Any) -> None:
    """Write a project file.

    Contents that could not be opened again are rejected before anything is written. A file at a path is replaced
    atomically.

    Parameters
    ----------
    file : path or binary file
        The destination. The usual suffix is ".headwater".
    network : Network
        The network. Topics, layouts and fits in `contents` must belong to it.
    progress : callable, optional
        Called with the completed fraction. Returning False raises `Stopped`.
    **contents
        The other fields of `Project`. None selects a field's default.

    Examples
    --------
    >>> import io, networkx as nx
    >>> file = io.BytesIO()
    >>> save_project(file, Network.from_networkx(nx.path_graph(3)), title="Path")
    >>> open_project(file).title
    'Path'
    """
    contents = {name: value for name, value in contents.items() if value is not None}
    _validate_contents({"network": network, **contents})
    try:
        stored_parts = _encode_project(Project(network, **contents))
        _decode_project(simulate_round_trip(stored_parts))
    except InputError:
        raise
    except _DECODING_ERRORS as error:
        raise InputError(
            f"The project was not saved, because it could not be opened again: {error}.",
            code="invalid_project_contents",
        ) from error
    with open_output(file) as stream:
        write_archive(stream, stored_parts, progress)


def _validate_contents(contents: dict[str, Any]) -> None:
    for name, value in contents.items():
        if name not in _CONTENT_TYPES:
            names = format_list(list(_CONTENT_TYPES), max_count=len(_CONTENT_TYPES))
            raise InputError(
                f"save_project has no argument {name!r}. A project holds {names}.", code="invalid_project_contents"
            )
        expected_type = _CONTENT_TYPES[name]
        if not isinstance(value, expected_type):
            raise InputError(
                ParameterName(name),
                f" must be of type {expected_type.__name__}; got {type(value).__name__}.",
                code="invalid_project_contents",
            )
    for name, fitted in contents.get("fitted", {}).items():
        if not (isinstance(name, str) and isinstance(fitted, FittedInfluence)):
            raise InputError(
                ParameterName("fitted"),
                f" must map str names to results of fit_influence; got {name!r}: {type(fitted).__name__}.",
                code="invalid_project_contents",
            )


def open_project(file: File, *, progress: Progress = None) -> Project:
    """Read a project file that `save_project` or the dashboard wrote.

    Parameters
    ----------
    file : path or binary file
        The project file.
    progress : callable, optional
        Called with the completed fraction. Returning False raises `Stopped`.

    Returns
    -------
    Project
        The complete contents. A damaged file, or one from a newer version, raises `InputError` instead.
    """
    with ExitStack() as stack:
        try:
            stream = (
                stack.enter_context(Path(file).expanduser().open("rb")) if isinstance(file, str | os.PathLike) else file
            )
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.", code="unreadable_file") from None
        try:
            return _decode_project(read_archive(stream, progress))
        except InputError:
            raise
        except msgspec.ValidationError as error:
            raise InputError(
                f"The project file is damaged, or a newer version saved it ({error}). Nothing was loaded. "
                "Upgrade Headwater, or use another copy of the file.",
                code="schema_mismatch",
            ) from error
        except (*_DECODING_ERRORS, OSError, zipfile.BadZipFile, zlib.error, struct.error) as error:
            raise InputError(
                "The project file is damaged, and nothing was loaded. Use another copy of it.", code="damaged_project"
            ) from error


def _encode_network(network: Network, log: RepostLog | None) -> ArchivePart:
    """Encode `network`, omitting its link history if that can be derived from `log` on opening."""
    without_history = replace(network, link_history=None)
    is_derivable = log is not None and log.attach_link_history(without_history).link_history is not None
    return parts.encode_network(without_history if is_derivable and not network.is_inferred else network)


def _encode_project(project: Project) -> dict[str, ArchivePart]:
    network = project.network
    log = project.log
    result = {
        schema.PROJECT_PART: ArchivePart.from_records(schema.ProjectValues(project.title, dict(project.settings))),
        schema.NETWORK_PART: _encode_network(network, log),
    }
    if project.loaded is not None and project.loaded is not network:
        result[schema.LOADED_NETWORK_PART] = _encode_network(project.loaded, log)
    if project.ratings is not None:
        result[schema.RATINGS_PART] = parts.encode_ratings(project.ratings)
    if project.cascades is not None:
        result[schema.CASCADES_PART] = parts.encode_cascades(project.cascades)
    if log is not None:
        result[schema.LOG_PART] = parts.encode_log(log)
        if log.network is not (project.loaded or network):
            result[schema.LOG_NETWORK_PART] = _encode_network(log.network, log)
        if log.cascades is not project.cascades:
            result[schema.LOG_CASCADES_PART] = parts.encode_cascades(log.cascades)
    if project.topics is not None:
        network.validate_fingerprint(project.topics.fingerprint, "The topics")
        result[schema.TOPICS_PART] = parts.encode_topics(project.topics)
    if project.layout is not None:
        network.validate_fingerprint(project.layout.fingerprint, "The layout")
        result[schema.LAYOUT_PART] = parts.encode_layout(project.layout)
    for index, (name, fitted) in enumerate(project.fitted.items()):
        network.validate_fingerprint(fitted.network.fingerprint, "The fitted model")
        part = encode_fit(fitted)
        values = schema.NamedFitValues(name=name, fit=part.values)
        result[f"{schema.FIT_PART_PREFIX}{index}"] = ArchivePart(values.to_mapping(), part.arrays)
    history = _select_history(project.cascades, log)
    if project.forecaster is not None:
        result |= encode_forecaster(project.forecaster, history, network)
    if project.locator is not None:
        result[schema.LOCATOR_PART] = encode_locator(project.locator, history, network)
    return result


def _select_history(cascades: Cascades | None, log: RepostLog | None) -> Cascades | None:
    return cascades if log is None else log.cascades


def _decode_project(stored_parts: dict[str, ArchivePart]) -> Project:
    def decode_optional(name: str, decode: Callable[..., Any], *arguments: object) -> Any:
        return decode(stored_parts[name], *arguments) if name in stored_parts else None

    values, _ = stored_parts[schema.PROJECT_PART].to_records(schema.ProjectValues, schema.Empty)
    network = parts.decode_network(stored_parts[schema.NETWORK_PART])
    loaded = decode_optional(schema.LOADED_NETWORK_PART, parts.decode_network)
    cascades = decode_optional(schema.CASCADES_PART, parts.decode_cascades)
    log_network = decode_optional(schema.LOG_NETWORK_PART, parts.decode_network)
    log_cascades = decode_optional(schema.LOG_CASCADES_PART, parts.decode_cascades)
    log = decode_optional(
        schema.LOG_PART,
        parts.decode_log,
        log_network or loaded or network,
        cascades if log_cascades is None else log_cascades,
    )
    if log is not None:
        network = log.attach_link_history(network)
        loaded = loaded and log.attach_link_history(loaded)
        if log_network is None:
            log = replace(log, network=loaded or network)
    history = _select_history(cascades, log)
    has_forecaster = schema.FORECASTER_PART in stored_parts
    return Project(
        network,
        title="" if values.title is None else str(values.title),
        loaded=loaded,
        ratings=decode_optional(schema.RATINGS_PART, parts.decode_ratings),
        cascades=cascades,
        log=log,
        topics=decode_optional(schema.TOPICS_PART, parts.decode_topics, network),
        layout=decode_optional(schema.LAYOUT_PART, parts.decode_layout, network),
        fitted=_decode_fits(stored_parts, network),
        settings=values.settings,
        forecaster=decode_forecaster(stored_parts, history, network) if has_forecaster and history else None,
        locator=decode_optional(schema.LOCATOR_PART, decode_locator, history, network),
    )


def _decode_fits(stored_parts: dict[str, ArchivePart], network: Network) -> dict[str, FittedInfluence]:
    fits = {}
    for part_name, part in stored_parts.items():
        if part_name.startswith(schema.FIT_PART_PREFIX):
            values = msgspec.convert(part.values, schema.NamedFitValues)
            fits[str(values.name)] = decode_fit(ArchivePart(values.fit, part.arrays), network)
    return fits
