"""The calibrated method's entry in the registry."""

from functools import partial

from engine.methods.base import ImageMethod, Pair
from engine.methods.calibrated.cache import CalibrationCache
from engine.methods.calibrated.fit import calibration_for
from engine.methods.calibrated.query import CalibratedQuery
from engine.search.query import Scoring
from index_config.documents import calibration_name


class Calibrated(ImageMethod):
    name = "calibrated"

    def scoring(self, pair: Pair) -> Scoring:
        def fitted() -> Scoring:
            places = pair.reader.backend.statistics if pair.is_whole else ()
            cache = CalibrationCache(places, calibration_name(*pair.codes))
            found = calibration_for(pair.source.catalogue, pair.searcher, cache, pair.progress)
            return partial(CalibratedQuery, pair.target.catalogue, found)

        return pair.kept("calibration", fitted)
