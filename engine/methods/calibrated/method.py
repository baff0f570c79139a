"""The calibrated method's entry in the registry."""

from dataclasses import replace
from functools import partial

from engine.methods.base import ImageMethod, Pair, Ranker
from engine.methods.calibrated.cache import CalibrationCache
from engine.methods.calibrated.fit import calibration_for
from engine.methods.calibrated.query import CalibratedQuery, Calibration
from engine.search.query import Scoring
from index_config.documents import calibration_name


class Calibrated(ImageMethod):
    name, label = "calibrated", "Pictures alone"

    def scoring(self, pair: Pair) -> Scoring:
        return partial(CalibratedQuery, pair.target.catalogue, self.calibration(pair))

    def ranker(self, pair: Pair) -> Ranker:
        # An evaluation wants the rank of any word, where a lookup wants only the best.
        searcher = replace(pair.searcher, leaders_only=not pair.pictured_only)
        return super().ranker(replace(pair, searcher=searcher))

    def calibration(self, pair: Pair) -> Calibration:
        def fitted() -> Calibration:
            places = pair.reader.backend.statistics if pair.is_whole else ()
            cache = CalibrationCache(places, calibration_name(*pair.codes))
            return calibration_for(pair.source.catalogue, pair.searcher, cache, pair.progress)

        return pair.kept("calibration", fitted)
