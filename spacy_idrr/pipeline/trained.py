"""All that training gives `discourse_relation`, and the two forms in which that is stored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import spacy
import torch
from spacy.util import registry

from ..calibration import Calibration
from ..errors import IdrrError
from ..models.extractor_model import ExtractorModel, build_clause_extractor_v1
from ..models.relation_model import RelationModel
from ..relations import IMPLICIT
from ..weights import EXTRACTOR_FILE, is_weights, read_weights
from ..weights.adapters import pack_learnt, unpack_learnt


@dataclass
class Trained:
    model: RelationModel
    extractor: ExtractorModel | None = None
    #: The kinds of gold relation to learn from and score.
    kinds: list[str] = field(default_factory=lambda: [IMPLICIT])
    #: False where the corpus marks one kind only, so that its unmarked pairs are no negatives.
    learns_kinds: bool = True
    calibration: Calibration = field(default_factory=Calibration)
    #: Set where the model came with weights, and so may differ from the pipeline's config.
    model_config: dict[str, Any] | None = None
    #: A model to imitate in training. It is not stored.
    teacher: RelationModel | None = None

    def learn_from(self, teacher: "Trained") -> None:
        ours, theirs = self.model.shim, teacher.model.shim
        if ours.hierarchy != theirs.hierarchy or (ours.kinds and theirs.kinds and ours.kinds != theirs.kinds):
            raise IdrrError(
                "The `teacher` has other labels or kinds than the `weights` have for this data. Leave out "
                "`weights`: a new student takes its teacher's."
            )
        self.teacher = teacher.model

    def pack(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The settings and files of a whole component."""
        return self._settings(), {
            **self.model.shim.to_files(),
            **_extractor_files(self.extractor, torch.float32),
        }

    @classmethod
    def unpack(
        cls, settings: Mapping[str, Any], files: Mapping[str, bytes], model: RelationModel
    ) -> "Trained":
        """Into `model`, unless the settings describe their own."""
        trained = cls._without_weights(settings, files, model)
        trained.model.shim.from_files(files)
        return trained

    def export(self, lang: str, model_config: dict[str, Any]) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The settings and files of weights, which leave out a frozen encoder."""
        base, files = pack_learnt(self.model)
        settings = {
            **self._settings(),
            "model": self.model_config or model_config,
            "lang": lang,
            "base": base,
        }
        return settings, {**files, **_extractor_files(self.extractor, torch.float16)}

    @classmethod
    def from_weights(cls, name: str, lang: str | None, base_encoder: str | None) -> "Trained":
        settings, files = read_weights(name, lang)
        # They load in the midst of a user's program, whose random numbers must not depend on when.
        with torch.random.fork_rng(devices=[]):
            trained = cls._without_weights(settings, files, None)
            unpack_learnt(trained.model, settings["base"], files, base_encoder)
        return trained

    def _settings(self) -> dict[str, Any]:
        return {
            "kinds": self.kinds,
            "learns_kinds": self.learns_kinds,
            "calibration": asdict(self.calibration),
            "model": self.model_config,
        }

    @classmethod
    def _without_weights(
        cls, settings: Mapping[str, Any], files: Mapping[str, bytes], model: RelationModel | None
    ) -> "Trained":
        config = settings.get("model")
        return cls(
            model if model is not None and not config else build_model(settings["model"]),
            _read_extractor(files),
            list(settings["kinds"]),
            settings.get("learns_kinds", True),
            Calibration(**settings.get("calibration", {})),
            config,
        )


def build_model(config: Mapping[str, Any]) -> RelationModel:
    return registry.resolve({"model": dict(config)})["model"]


def load_extractor(source: str, lang: str | None) -> ExtractorModel:
    """That of some weights, or of a pipeline with a trained `discourse_arguments`."""
    if is_weights(source):
        found = [_read_extractor(read_weights(source, lang)[1])]
    elif Path(source).is_dir() or spacy.util.is_package(source):
        found = [getattr(pipe, "extractor", None) for _, pipe in spacy.load(source).components]
    else:
        found = []
    for extractor in found:
        if isinstance(extractor, ExtractorModel):
            return extractor
    raise IdrrError(
        f"'{source}' holds no trained extractor. Name weights such as en_gdtb, or a pipeline that was "
        "trained from configs/extractor.cfg."
    )


def _extractor_files(extractor: ExtractorModel | None, dtype: torch.dtype) -> dict[str, bytes]:
    return {} if extractor is None else {EXTRACTOR_FILE: extractor.shim.to_bytes(dtype)}


def _read_extractor(files: Mapping[str, bytes]) -> ExtractorModel | None:
    if EXTRACTOR_FILE not in files:
        return None
    extractor = build_clause_extractor_v1()
    extractor.shim.from_bytes(files[EXTRACTOR_FILE])
    return extractor
