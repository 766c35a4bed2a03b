"""The settings of the simulated cascade."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from msgspec import Meta

from engine.graph.centrality import find_max_out_degree_node
from engine.parameters import validate_choice
from engine.spread.models.base import Model
from engine.spread.models.polarity_threshold import PolarityThreshold
from engine.spread.models.registry import MODELS
from ui.components.parameter_form import get_parameter_defaults
from ui.state.workspace import Workspace

MAX_RANDOM_SEED = 2**31
LEARNED_MODEL_KEY = "learned_polarity_threshold"  # LT-PS with the weights that the Opinions page fits.
MODEL_CLASSES = MODELS | {LEARNED_MODEL_KEY: PolarityThreshold}
MODEL_TITLES = {key: model_class.title for key, model_class in MODELS.items()}
MODEL_TITLES[LEARNED_MODEL_KEY] = "LT-PS, learned from ratings"

_DEFAULT_MODEL_KEY = next(iter(MODELS))


def get_preset_values(model_class: type[Model], preset: str | None) -> dict[str, Any]:
    """Return the value of every parameter of `model_class` under `preset`. None gives the defaults."""
    overrides = {} if preset is None else model_class.presets[preset]
    return get_parameter_defaults(model_class) | overrides


def _build_default_parameters() -> dict[str, dict[str, Any]]:
    defaults = {
        key: get_preset_values(model_class, model_class.default_preset) for key, model_class in MODEL_CLASSES.items()
    }
    defaults[LEARNED_MODEL_KEY] = {"quality": defaults[LEARNED_MODEL_KEY]["quality"]}  # The fit sets the others.
    return defaults


@dataclass
class CascadeSettings:
    """The model, the item and the sources.

    Attributes
    ----------
    model_parameters
        The parameter values of every model, by model key.
    message, topic_mix
        The item, for a model that uses topics. `topic_mix` is keyed by the topics' automatic names. A `message` of
        None, or a mix of other topics, stands for the main topic of the first source.
    use_manual_mix
        Whether the item is `topic_mix` and not `message`.
    max_infected
        The size at which a continuous-time model stops. It is 0 until `adapt_to_data` has set the defaults.
    random_seed
        None selects a run of typical size.
    """

    model_key: str = _DEFAULT_MODEL_KEY
    model_parameters: dict[str, dict[str, Any]] = field(default_factory=_build_default_parameters)
    message: str | None = None
    use_manual_mix: bool = False
    topic_mix: dict[str, Annotated[float, Meta(ge=0, le=1)]] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    negative_sources: list[str] = field(default_factory=list)
    max_infected: int = 0
    random_seed: Annotated[int, Meta(ge=0, le=MAX_RANDOM_SEED)] | None = None

    def __post_init__(self) -> None:
        """Validate stored values, and fill in the models and parameters that they lack."""
        validate_choice("model", self.model_key, MODEL_CLASSES)
        stored_parameters = self.model_parameters
        self.model_parameters = _build_default_parameters()
        for model_key, values in self.model_parameters.items():
            parameters = MODEL_CLASSES[model_key].get_parameters()
            for name, value in stored_parameters.get(model_key, {}).items():
                if name in values:
                    replace(parameters[name], per_link=False).validate(name, value)  # Widgets show only scalars.
                    values[name] = value

    def adapt_to_data(self, workspace: Workspace) -> None:
        """Set the defaults that depend on the data, and replace values that it does not support."""
        network = workspace.network
        sample = workspace.dataset.sample
        if not self.max_infected:
            self.sources = list(sample.sources) if sample and sample.sources else [find_max_out_degree_node(network)]
            self.message = sample.message if sample else None
            default_size = max(10, min(network.n_nodes // 4, 1_000))
            self.max_infected = sample.max_infected if sample and sample.max_infected else default_size
        self.max_infected = min(max(self.max_infected, 1), network.n_nodes)
        if self.model_key == LEARNED_MODEL_KEY and workspace.dataset.ratings is None:
            self.model_key = self.model_class.key

    @staticmethod
    def format_path(path: tuple[str | int, ...]) -> list[str] | None:
        """Return the display labels of a path into `model_parameters`, or None for any other path."""
        match path:
            case "model_parameters", str(model_key), *names:
                parameters = MODEL_CLASSES[model_key].get_parameters()
                return [MODEL_TITLES[model_key], *(parameters[str(name)].label for name in names)]
        return None

    @property
    def model_class(self) -> type[Model]:
        """The class of the selected model."""
        return MODEL_CLASSES[self.model_key]

    @property
    def uses_topics(self) -> bool:
        """Whether the selected model needs topics and an item."""
        return "topics" in self.model_class.required_inputs

    def get_simulation_arguments(self) -> dict[str, Any]:
        """Return the `sources` and `max_infected` arguments of `engine.simulate`."""
        opinions = dict.fromkeys(self.sources, 1)
        if self.model_class.signed:
            opinions |= dict.fromkeys(self.negative_sources, -1)
        return {
            "sources": opinions if self.model_class.signed else list(opinions),
            "max_infected": None if self.model_class.discrete_time else max(self.max_infected, len(opinions)),
        }

    def toggle_source(self, node: str) -> None:
        """Remove `node` if it is a source of the selected model, and otherwise add it as a positive source."""
        if node in self.get_simulation_arguments()["sources"]:
            self.sources = [source for source in self.sources if source != node]
            self.negative_sources = [source for source in self.negative_sources if source != node]
        else:
            self.sources = [*self.sources, node]

    def advance_random_seed(self) -> None:
        """Select the next random seed."""
        self.random_seed = ((self.random_seed or 0) + 1) % MAX_RANDOM_SEED

    def select_learned_model(self, opinions: dict[str, int], quality: float) -> None:
        """Select the learned model with this `quality`, and the sources in `opinions` (+1 or -1 by id)."""
        self.model_key = LEARNED_MODEL_KEY
        self.model_parameters[LEARNED_MODEL_KEY]["quality"] = round(quality, 2)
        self.sources = [node for node, opinion in opinions.items() if opinion > 0]
        self.negative_sources = [node for node, opinion in opinions.items() if opinion < 0]
