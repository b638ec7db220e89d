"""Everything that `edgefs train` can be told, with the papers' presets, and the run that it describes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

from edgefs.episodes import LabelledSet
from edgefs.errors import EdgefsError
from edgefs.train.amgs import Amgs, AmgsSettings, Update
from edgefs.train.checkpoint import Checkpoint
from edgefs.train.distill import Distillation
from edgefs.train.episodic import EpisodeSettings, Episodic
from edgefs.train.loop import Schedule
from edgefs.train.masked_tokens import FineTuning
from edgefs.train.sources import limit_tokens, open_checkpoint
from edgefs.train.tart import Tart, TartSettings
from edgefs.train.tart_paper import Distance, PaperSettings, PaperTart
from edgefs.train.transformer import TransformerEncoder
from edgefs.train.word_encoder import word_encoder, word_vectors

# Both papers: 100 episodes an epoch at a constant rate, until 20 epochs bring no gain.
PAPERS = {"ways": 5, "shots": (5,), "queries": 25, "max_epochs": 1000, "decay": False}
PRESETS: dict[tuple[str, str], dict[str, Any]] = {
    ("tart", "device"): {},
    ("tart", "paper"): PAPERS | {"head": "paper"},
    # Validating fine-tunes once an episode, so it costs more than training does.
    ("amgs", "device"): {"ways": 10, "shots": (1, 2), "validation_episodes": 20, "test_steps": 10},
    ("amgs", "paper"): PAPERS | {"encoder": "google-bert/bert-base-uncased", "max_tokens": 32},
}
# The first is the rate of AMGS's paper, and the second that of TART's code.
TRANSFORMER_RATE, NEW_BILSTM_RATE, TRAINED_BILSTM_RATE = 2e-5, 1e-3, 3e-4
ONLY_FOR = {
    "tart": ("head", "distance", "drr_weight"),
    "amgs": ("update", "inner_steps", "inner_rate", "test_steps", "mtp_weight"),
}


@dataclass(frozen=True)
class Recipe(EpisodeSettings):
    """A field is the option of the same name."""

    method: Literal["tart", "amgs"] = "tart"
    encoder: str | None = None
    embeddings: str | None = None
    pooling: Literal["words", "states"] = "words"
    frozen_table: bool = False
    max_tokens: int | None = None

    max_epochs: int = 10
    patience: int = Schedule.patience
    rate: float | None = None
    decay: bool = True

    head: Literal["device", "paper", "prototypes"] = "device"
    distance: Distance = PaperSettings.distance
    drr_weight: float = PaperSettings.drr_weight

    update: Update = AmgsSettings.update
    inner_steps: int = AmgsSettings.inner_steps
    inner_rate: float = FineTuning.inner_rate
    test_steps: int = FineTuning.test_steps
    mtp_weight: float = FineTuning.mtp_weight

    @classmethod
    def of(cls, method: str, preset: str, **options: Any) -> "Recipe":
        """The preset, changed by the options that are not None. One that would do nothing is refused."""
        given = {name: value for name, value in options.items() if value is not None}
        values: dict[str, Any] = {"method": method} | PRESETS[method, preset] | given
        if "embeddings" in given:
            values = {"frozen_table": preset == "paper"} | values | {"encoder": given.get("encoder")}
        if values.get("head") == "prototypes":
            values = {"distance": "euclidean", "drr_weight": 0.0} | values
        recipe = cls(**values)
        other = "amgs" if method == "tart" else "tart"
        needs = dict.fromkeys(ONLY_FOR[other], f"--method {other}")
        if recipe.head == "device" and method == "tart":
            needs["distance"] = "--head paper or --head prototypes"
        if not recipe.embeddings:
            needs["pooling"] = "--embeddings"
        if unmet := sorted(given.keys() & needs.keys()):
            raise EdgefsError(f"--{unmet[0].replace('_', '-')} needs {needs[unmet[0]]}")
        if recipe.embeddings and recipe.encoder:
            raise EdgefsError("--embeddings starts a new BiLSTM, so it cannot go with --encoder")
        if preset == "paper" and not (recipe.embeddings or recipe.encoder):
            raise EdgefsError("TART as published needs --embeddings (it used wiki.en.vec), or an --encoder")
        return recipe

    def start(self, texts: Sequence[str]) -> Checkpoint:
        """The encoder before training. `texts` say which word vectors to keep."""
        if self.embeddings:
            vectors = word_vectors(self.embeddings, texts)
            checkpoint = Checkpoint.untrained(word_encoder(vectors, self.pooling))
        else:
            checkpoint = open_checkpoint(self.encoder)
        if isinstance(checkpoint.encoder, TransformerEncoder):
            checkpoint.encoder.check_exportable()
        if self.max_tokens:
            limit_tokens(checkpoint.encoder, self.max_tokens)
        checkpoint.encoder.token_table.requires_grad_(not self.frozen_table)
        return checkpoint

    def objective(
        self,
        start: Checkpoint,
        training: LabelledSet,
        validation: LabelledSet,
        rehearsal: Distillation | None = None,
    ) -> Episodic:
        if self.method == "amgs":
            return Amgs(
                start,
                training,
                validation,
                AmgsSettings(**self._values_of(AmgsSettings), fine_tuning=self.fine_tuning()),
            )
        if self.head == "device":
            return Tart(start, training, validation, TartSettings(**self._values_of(TartSettings)), rehearsal)
        settings = PaperSettings(**self._values_of(PaperSettings), transform=self.head == "paper")
        return PaperTart(start, training, validation, settings)

    def fine_tuning(self) -> FineTuning:
        return FineTuning(**self._values_of(FineTuning))

    def schedule(self, start: Checkpoint) -> Schedule:
        if isinstance(start.encoder, TransformerEncoder):
            rate = TRANSFORMER_RATE
        else:
            rate = NEW_BILSTM_RATE if self.embeddings else TRAINED_BILSTM_RATE
        return Schedule(
            self.max_epochs, rate if self.rate is None else self.rate, self.patience, self.decay, self.seed
        )

    def _values_of(self, settings: Any) -> dict[str, Any]:
        return {
            field.name: getattr(self, field.name) for field in fields(settings) if field.name in vars(self)
        }
