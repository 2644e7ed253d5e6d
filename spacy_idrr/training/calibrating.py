"""Fitting a calibration to an uncalibrated model's predictions on held-out data."""

from collections.abc import Sequence

import numpy

from ..calibration import Calibration, fit_curve, fit_temperature
from ..hierarchy import Hierarchy
from .analysis import GoldPair
from .text_scores import Annotated, confidence_outcomes, judge

# With fewer outcomes, a fit would be mostly noise.
_LEAST = 10


def fit_calibration(
    pairs: Sequence[GoldPair], documents: Sequence[Annotated], hierarchy: Hierarchy, kinds: Sequence[str]
) -> Calibration:
    """Temperatures come from the gold pairs, and curves from the relations found in raw text."""
    calibration = Calibration()
    for marked in (False, True):
        own = [pair for pair in pairs if bool(pair[0].connective_parts) == marked]
        calibration.temperatures[marked] = _fit_temperature(own, hierarchy)
    verdicts = list(judge(documents, hierarchy, kinds))
    for each in verdicts:
        relation = each.relation
        if relation.sense is not None and relation.confidence is not None:
            level = [level for level in hierarchy.sense_levels if level in relation.labels][-1]
            scores = relation.scores[level]
            log_probs = numpy.log(numpy.array([list(scores.values())]).clip(1e-9))
            softened = calibration.soften(log_probs, bool(relation.connective_parts))[0]
            # What the model will say once the temperature is in place.
            relation.confidence *= softened[list(scores).index(relation.sense)] / scores[relation.sense]
    for kind in kinds:
        outcomes = confidence_outcomes(each for each in verdicts if each.relation.kind == kind)
        if len(outcomes) >= _LEAST:
            calibration.curves[kind] = fit_curve(outcomes)
    return calibration


def _fit_temperature(pairs: Sequence[GoldPair], hierarchy: Hierarchy) -> float:
    """At the deepest level of senses that the gold relations have."""
    for level in reversed(hierarchy.sense_levels or hierarchy.levels):
        names, probabilities, is_gold = hierarchy.labels[level], [], []
        for gold, predicted in pairs:
            labels = {hierarchy.restrict(path).get(level) for path in gold.label_paths}
            if labels.intersection(names):
                probabilities.append([predicted.scores[level][name] for name in names])
                is_gold.append([name in labels for name in names])
        if len(is_gold) >= _LEAST:
            return fit_temperature(numpy.array(probabilities), numpy.array(is_gold))
    return 1.0
