"""A small neural network that scores candidates, trained with a softmax over each example's candidates."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from engine.progress import Progress, report_progress

type Matrix = NDArray[np.float32]

_HIDDEN_SIZES = (64, 32)
_BATCH_SIZE = 64
_EPOCH_COUNT = 4
_LEARNING_RATE = 0.004
_WEIGHT_DECAY = 0.05
_MOMENT_DECAYS = (0.9, 0.99)


@dataclass(frozen=True, eq=False)
class CandidateScorer:
    """A multilayer perceptron with ReLU activations, on standardized features."""

    means: Matrix
    scales: Matrix
    weights: list[Matrix]
    biases: list[Matrix]

    def score(self, features: Matrix) -> Matrix:
        """Return the logit of each row of `features`."""
        return self.compute_activations((features - self.means) / self.scales)[-1][:, 0]

    def compute_activations(self, inputs: Matrix) -> list[Matrix]:
        activations = [inputs]
        for layer, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True), start=1):
            outputs = activations[-1] @ weights
            outputs += biases
            activations.append(outputs if layer == len(self.weights) else np.maximum(outputs, 0, out=outputs))
        return activations


def fit_scorer(
    features: Matrix, offsets: Matrix, generator: np.random.Generator, progress: Progress
) -> CandidateScorer:
    """Maximize the softmax probability of each example's first candidate, with AdamW and a linear schedule.

    `features` has the shape (examples, candidates, features), and is standardized in place. `offsets` are added to
    the logits: minus the log of each candidate's sampling probability, or -inf to exclude it.
    """
    example_count, _, feature_count = features.shape
    sample = features[:: example_count // 2_000 + 1].reshape(-1, feature_count)
    sizes = (feature_count, *_HIDDEN_SIZES, 1)
    scorer = CandidateScorer(
        means=sample.mean(axis=0, dtype=np.float64).astype(np.float32),
        scales=np.maximum(sample.std(axis=0, dtype=np.float64), 0.1).astype(np.float32),
        weights=[
            generator.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)
            for inputs, outputs in pairwise(sizes)
        ],
        biases=[np.zeros(outputs, np.float32) for outputs in sizes[1:]],
    )
    features -= scorer.means
    features /= scorer.scales

    parameters = [*scorer.weights, *scorer.biases]
    first_moments = [np.zeros_like(parameter) for parameter in parameters]
    second_moments = [np.zeros_like(parameter) for parameter in parameters]
    order = np.concatenate([generator.permutation(example_count) for _ in range(_EPOCH_COUNT)])
    batches = np.array_split(order, max(len(order) // _BATCH_SIZE, min(len(order) // 8, 200)))
    first_decay, second_decay = _MOMENT_DECAYS
    for step, batch in enumerate(batches, start=1):
        report_progress(progress, step / len(batches))
        rate = _LEARNING_RATE * (1 - (step - 1) / len(batches))
        gradients = compute_gradients(scorer, features[batch], offsets[batch])
        for parameter, gradient, first, second in zip(
            parameters, gradients, first_moments, second_moments, strict=True
        ):
            first += (1 - first_decay) * (gradient - first)
            second += (1 - second_decay) * (gradient**2 - second)
            update = first / (1 - first_decay**step) / (np.sqrt(second / (1 - second_decay**step)) + 1e-8)
            parameter -= rate * (update + _WEIGHT_DECAY * parameter)
    return scorer


def compute_gradients(scorer: CandidateScorer, inputs: Matrix, offsets: Matrix) -> list[Matrix]:
    """Return the gradient of the mean cross-entropy for each of `scorer.weights`, and then each of `scorer.biases`."""
    activations = scorer.compute_activations(inputs.reshape(-1, inputs.shape[-1]))
    errors = softmax(activations[-1].reshape(offsets.shape) + offsets, axis=1)
    errors[:, 0] -= 1
    errors = errors.reshape(-1, 1) / len(offsets)
    weight_gradients: list[Matrix] = []
    bias_gradients: list[Matrix] = []
    for layer in reversed(range(len(scorer.weights))):
        weight_gradients.insert(0, activations[layer].T @ errors)
        bias_gradients.insert(0, np.ones(len(errors), errors.dtype) @ errors)
        if layer:
            errors = errors @ scorer.weights[layer].T
            errors *= activations[layer] > 0
    return [*weight_gradients, *bias_gradients]
